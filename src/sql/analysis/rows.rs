//! What is known of the rows of a table, a CTE or a subquery.

use super::block::Operand;
use super::meaning::Meaning;
use super::stored::StoredColumn;
use crate::domain::Filter;

#[derive(Clone, Default)]
pub struct Rows {
    /// `None` if its columns are unknown.
    pub outputs: Option<Vec<Output>>,
    /// The conditions that all its rows meet.
    pub filters: Vec<Filter>,
    pub unique_columns: Option<Vec<String>>,
    pub is_single_row: bool,
    pub is_limited: bool,
    pub order: Option<Order>,
    /// The block whose joined rows these are, one for one.
    pub joined_in: Option<usize>,
}

#[derive(Clone, Default)]
pub struct Output {
    pub name: String,
    pub has_alias: bool,
    pub meaning: Meaning,
    /// Its expression, in the block that gives it.
    pub operand: Operand,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Order {
    /// `None` if the rows are sorted by something that the result does not show.
    pub column: Option<usize>,
    pub is_descending: bool,
}

impl Rows {
    /// The stored table that its first column comes from.
    pub fn first_table(&self) -> Option<String> {
        let first = self.outputs.as_ref()?.first()?;
        Some(first.meaning.sources.first()?.table.clone())
    }

    pub fn stored_columns(&self) -> Vec<(String, StoredColumn)> {
        let stored =
            |output: &Output| Some((output.name.clone(), output.meaning.stored()?.clone()));
        self.outputs.iter().flatten().filter_map(stored).collect()
    }

    pub fn output(&self, name: &str) -> Option<&Output> {
        let mut outputs = self.outputs.iter().flatten();
        outputs.find(|output| output.name.eq_ignore_ascii_case(name))
    }
}
