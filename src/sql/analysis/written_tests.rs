//! A comparison with constants, as it is written and with its place in the query.

use super::meaning::Meaning;
use crate::domain::Operator;

pub struct WrittenTest {
    pub sql: String,
    pub subject_sql: String,
    pub subject: Meaning,
    /// The date that the subject is a part of, as SQL.
    pub date_sql: Option<String>,
    pub operator: Operator,
    pub values: Vec<WrittenValue>,
    pub place: Place,
}

pub struct WrittenValue {
    /// Without its quotes.
    pub text: String,
    /// With its type, if it has one.
    pub sql: String,
    /// That of its first byte in the query.
    pub position: usize,
    /// As in `DATE '2026-11-01' + INTERVAL 1 MONTH`.
    pub added_months: i32,
}

/// Where a test is among the conditions of a query.
#[derive(Clone, Default)]
pub struct Place {
    pub block: usize,
    /// A number for its clause, then one for each alternative of an OR that it is in. Tests that have the same path
    /// are joined by AND. It is empty for a test that filters nothing, such as one that chooses a label.
    pub path: Vec<usize>,
    pub is_in_where: bool,
}

impl WrittenTest {
    /// How far away another test is, if it bounds the rows of this one too. It is 0 if they are joined by AND.
    pub fn distance_to(&self, other: &Self) -> Option<usize> {
        let (own, other) = (&self.place, &other.place);
        let bounds_whole_block = other.is_in_where && other.path.len() == 1;
        if own.path == other.path && own.block == other.block {
            Some(0)
        } else if !other.path.is_empty() && own.path.starts_with(&other.path) {
            Some(1)
        } else if own.block == other.block {
            bounds_whole_block.then_some(2)
        } else {
            bounds_whole_block.then_some(3)
        }
    }
}

#[derive(Default)]
pub struct WrittenTests {
    pub found: Vec<WrittenTest>,
    pub(super) place: Place,
    pub(super) branches: usize,
}
