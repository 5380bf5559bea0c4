//! A change between two periods that an answer shows, and that can be broken down.

use serde::{Deserialize, Serialize};

use super::CellRef;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// The cell of its later figure.
    pub cell: CellRef,
    pub before: CalendarPeriod,
    pub after: CalendarPeriod,
    /// The labels of its rows, if they have any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub group: Vec<String>,
}

/// A part is `None` when the period does not fix it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CalendarPeriod {
    pub year: Option<i16>,
    pub quarter: Option<i8>,
    pub month: Option<i8>,
}
