//! Checks the rows that were loaded against the total that the file gives for them.

use super::layout::Layout;
use super::row::Row;
use super::sums::Gap;
use super::total_labels::TotalLabel;
use super::totals::{Totals, strongest_label};
use crate::domain::{Remark, RemarkKind};

/// The rows of totals that no record has followed so far.
#[derive(Default)]
pub struct LastTotals {
    rows: Vec<Row>,
    has_subtotals: bool,
}

/// No more than this many levels of totals end a table.
const MAX_LAST_TOTALS: usize = 10;

impl LastTotals {
    pub fn add(&mut self, total: &Row) {
        if self.rows.len() < MAX_LAST_TOTALS {
            self.rows.push(total.clone());
        }
    }

    /// A record has come, so the totals before it were those of groups.
    #[inline]
    pub fn clear(&mut self) {
        self.has_subtotals |= !self.rows.is_empty();
        self.rows.clear();
    }

    pub fn reconcile(&self, totals: &Totals, layout: &Layout) -> Vec<Remark> {
        let gaps_of = |total: &Row| {
            let mut gaps = totals.gaps(total);
            gaps.retain(|gap| layout.roles.amounts.contains(&gap.column));
            gaps
        };
        let agreeing = |total: &&Row| gaps_of(total).iter().any(|gap| gap.excess == 0.0);
        let Some(total) = self.rows.iter().find(agreeing).or(self.grand_total()) else {
            return Vec::new();
        };
        let mut gaps = gaps_of(total);
        if gaps.iter().any(|gap| gap.is_near) {
            gaps.retain(|gap| gap.is_near);
        }
        let remark = |gap: &Gap| {
            let kind = match gap.excess == 0.0 {
                true => RemarkKind::TotalAgrees,
                false => RemarkKind::TotalDiffers,
            };
            let name = layout.name_in_header(gap.column).cloned();
            let name = name.unwrap_or_else(|| format!("column_{}", gap.column + 1));
            let mut remark = Remark::new(kind, &name);
            remark.add(total.line, total.text(gap.column));
            remark.excess = gap.excess;
            remark
        };
        // One agreement is enough to show. A table of months would otherwise have twelve.
        let agreement = gaps.iter().find(|gap| gap.excess == 0.0);
        let differences = gaps.iter().filter(|gap| gap.excess != 0.0);
        let mut remarks: Vec<_> = differences.map(remark).collect();
        if remarks.is_empty() {
            remarks.extend(agreement.map(remark));
        }
        remarks
    }

    /// After subtotals, a lone last total is that of the last group.
    fn grand_total(&self) -> Option<&Row> {
        let is_plain = |row: &&Row| matches!(strongest_label(row), Some((TotalLabel::Plain, _)));
        match self.has_subtotals {
            true => self.rows.iter().skip(1).rfind(is_plain),
            false => self.rows.first(),
        }
    }
}
