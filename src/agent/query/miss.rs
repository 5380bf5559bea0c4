//! A condition of a query that no stored row meets.

use crate::source::values::StoredValue;

/// It holds stored values, so only `Disclosure` may show it to a model.
#[derive(Debug)]
pub enum Miss {
    /// A text column lacks the value that the query names.
    Value {
        column: String,
        written: String,
        /// The column's values that are most like the written one.
        nearest: Vec<String>,
        /// Values of other columns that are spelled like the written one.
        elsewhere: Vec<StoredValue>,
    },
    /// No value of a column of numbers or dates meets the condition.
    Range {
        /// As SQL.
        condition: String,
        column: String,
        /// The column's smallest value.
        first: String,
        /// The column's largest value.
        last: String,
        /// The column holds dates or years.
        is_period: bool,
    },
}

impl Miss {
    /// The values of the column itself that the model may be told about.
    pub fn stored_values(&self) -> Vec<&String> {
        match self {
            Self::Value { nearest, .. } => nearest.iter().collect(),
            Self::Range { first, last, .. } => vec![first, last],
        }
    }

    /// Whether data is missing. Having no row for a town or a year is an absence of data, but having no day above
    /// 50 degrees is a true zero.
    pub fn is_absence(&self) -> bool {
        match self {
            Self::Value { .. } => true,
            Self::Range { is_period, .. } => *is_period,
        }
    }
}
