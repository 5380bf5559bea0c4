//! A doubt about some cells of a result.

use super::prober::Skipped;
use crate::domain::{CellRef, Doubt};

/// What one part of a check gives.
pub type Outcome = Result<Vec<Finding>, Skipped>;

#[derive(Clone)]
pub struct Finding {
    pub doubt: Doubt,
    /// A query that lists the stored rows concerned.
    pub rows_sql: Option<String>,
    /// The columns of the result that it bears on. Empty for all of them.
    pub columns: Vec<usize>,
    /// `None` for all the rows.
    pub row: Option<usize>,
    /// The cell is itself a comparison of periods.
    pub compares_periods: bool,
    /// The rows are periods that the query made up, so their labels cannot be read as dates.
    pub has_own_periods: bool,
    /// The columns that count the rows or the days which there are. An answer that cites one gives the warning itself.
    pub told_by: Vec<usize>,
}

impl Finding {
    /// One that bears on the whole result.
    pub fn new(doubt: Doubt) -> Self {
        Self {
            doubt,
            rows_sql: None,
            columns: Vec::new(),
            row: None,
            compares_periods: false,
            has_own_periods: false,
            told_by: Vec::new(),
        }
    }

    pub fn covers_row(&self, row: usize) -> bool {
        self.row.is_none_or(|own| own == row)
    }

    pub fn covers(&self, cell: CellRef) -> bool {
        self.covers_row(cell.row)
            && (self.columns.is_empty() || self.columns.contains(&cell.column))
    }
}
