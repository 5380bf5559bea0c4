//! Numbers that count the rows of a result, or give a rank among them.

use super::claim::Claim;
use crate::domain::Table;
use crate::language::mentions::Number;

#[derive(Clone, Default)]
pub struct RowCounts(Vec<RowCount>);

#[derive(Clone)]
struct RowCount {
    rows: usize,
    /// No row was left out, so the count may be stated as a total.
    is_total: bool,
}

impl RowCounts {
    pub fn add_result(&mut self, table: &Table) {
        self.0.push(RowCount {
            rows: table.rows.len(),
            is_total: !table.truncated && !table.limit_reached,
        });
    }

    /// Adds a number of rows that the person may have asked for.
    pub fn add_requested(&mut self, rows: usize) {
        self.0.push(RowCount {
            rows,
            is_total: false,
        });
    }

    pub fn support(&self, claim: &Claim, number: &Number) -> bool {
        if number.has_symbol() {
            return false;
        }
        let Some(Ok(claimed)) = number.integer().map(usize::try_from) else {
            return false;
        };
        self.0.iter().any(|count| count.supports(claim, claimed))
    }
}

impl RowCount {
    fn supports(&self, claim: &Claim, claimed: usize) -> bool {
        let is_count = claimed == self.rows && (self.is_total || !claim.states_a_total());
        let is_rank = (1..=self.rows).contains(&claimed) && claim.is_rank();
        is_count || is_rank
    }
}
