//! A query with its result, and whether it applies a value that the question names.

use super::question::WantedValue;
use crate::domain::text::folded_words;
use crate::domain::{Role, Schema, Table, Value};
use crate::language::numbers::is_code;
use crate::language::spelling::key;
use crate::language::units::name_words;
use crate::language::when::iso_day;
use crate::source::values::StoredValue;
use crate::sql::analysis::{Analysis, Meaning};

/// A shorter constant is a part of too many values.
const MIN_FRAGMENT_BYTES: usize = 3;
/// A longer text is a description, and not a label.
const MAX_LABEL_BYTES: usize = 60;

pub struct Query<'a> {
    pub analysis: &'a Analysis,
    pub table: &'a Table,
    pub schema: &'a Schema,
    pub meanings: Vec<Meaning>,
}

/// What a query does with a condition.
#[derive(PartialEq)]
pub enum Use {
    Applied,
    Ignored,
    /// The condition has nothing to do with the tables that the query reads.
    Unrelated,
}

impl Query<'_> {
    pub fn use_of_value(&self, wanted: &WantedValue) -> Use {
        // A condition that names the other values does as well, unless one proper name is asked for.
        let takes_any_condition = wanted.is_excluded || !wanted.is_name;
        let is_applied = |stored: &StoredValue| {
            self.writes(stored)
                || self.shows(stored)
                || self.splits_by(stored)
                || (takes_any_condition && self.has_condition_on(&stored.column))
        };
        let is_read = |stored: &StoredValue| self.tables().any(|table| table == stored.table);
        if wanted
            .stored
            .iter()
            .any(|stored| is_applied(stored) || self.may_use_code_of(stored))
        {
            Use::Applied
        } else if wanted.is_name || wanted.stored.iter().any(is_read) {
            Use::Ignored
        } else {
            Use::Unrelated
        }
    }

    /// Whether a label of the result has this word, as « Noël 2024 » has a year.
    pub fn has_label_with(&self, word: &str) -> bool {
        let word = key(word);
        let mut labels = self.table.rows.iter().flatten().filter_map(Value::as_str);
        labels.any(|label| {
            label.len() <= MAX_LABEL_BYTES
                && folded_words(label).contains(&word)
                && iso_day(label).is_none()
        })
    }

    /// Whether it has a condition on a key of the value's table, which may stand for the value.
    fn may_use_code_of(&self, stored: &StoredValue) -> bool {
        let columns = self
            .schema
            .table(&stored.table)
            .into_iter()
            .flat_map(|table| &table.columns);
        let mut codes = columns
            .map(|described| &described.column)
            .filter(|column| is_code(column));
        codes.any(|code| self.has_condition_on(&code.name))
    }

    pub fn tables(&self) -> impl Iterator<Item = &str> {
        self.analysis.tables()
    }

    /// Whether a constant is the value, holds it or is a part of it.
    fn writes(&self, stored: &StoredValue) -> bool {
        let wanted = key(&stored.value);
        self.analysis.constants.iter().any(|constant| {
            let constant = key(constant);
            let is_part = constant.len() >= MIN_FRAGMENT_BYTES && wanted.contains(&constant);
            is_part || constant.contains(&wanted)
        })
    }

    /// Whether the result has the value, or is labelled by its column.
    fn shows(&self, stored: &StoredValue) -> bool {
        let meanings = self.meanings.iter();
        let labels = meanings.filter(|meaning| meaning.role != Role::Measure);
        let mut sources = labels.flat_map(|meaning| &meaning.sources);
        let mut cells = self.table.rows.iter().flatten();
        sources.any(|source| source.column.name.eq_ignore_ascii_case(&stored.column))
            || cells.any(|cell| cell.as_str() == Some(&stored.value))
    }

    /// Whether it groups by a flag of its own that is named after the value, such as `is_late`.
    fn splits_by(&self, stored: &StoredValue) -> bool {
        let wanted = key(&stored.value);
        let mut columns = self.table.columns.iter().zip(&self.meanings);
        columns.any(|(column, meaning)| {
            !meaning.group_keys.is_empty() && name_words(&column.name).contains(&wanted)
        })
    }

    fn has_condition_on(&self, column: &str) -> bool {
        self.analysis.predicates().any(|(_, predicate)| {
            let mut inputs = predicate.condition.inputs.iter();
            predicate.filter.is_some()
                && inputs.any(|input| input.name.eq_ignore_ascii_case(column))
        })
    }
}
