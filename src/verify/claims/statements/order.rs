//! Checks the order in which a sentence lists rows.

use std::ops::Range;

use super::Reader;
use crate::language::lexicon::WordList;
use crate::verify::claims::named::Named;

/// With one of these, the rows may be listed by something that no column holds.
const OTHER_ORDERS: [WordList; 8] = [
    WordList::Narrowing,
    WordList::Negation,
    WordList::Rise,
    WordList::Fall,
    WordList::Gap,
    WordList::AsksGroups,
    WordList::Proportion,
    WordList::Opposition,
];

impl Reader<'_> {
    /// Whether « A, suivi de B, puis de C » follows no column of the result.
    pub(super) fn lists_rows_out_of_order(&self, sentence: Range<usize>) -> bool {
        let prose = self.prose;
        let Some(link) = prose.find(sentence.clone(), WordList::Precedes) else {
            return false;
        };
        if prose.has_any(sentence.clone(), &OTHER_ORDERS)
            || self.has_calculation_in(sentence.clone())
        {
            return false;
        }
        let mut is_listed = false;
        for series in 0..self.evidence.series.len() {
            let value = |named: &Named| {
                let cell = self.cell_of_only_row(named, series);
                self.evidence.value(cell.filter(|_| named.is_name())?)
            };
            let leader = prose.named_in(sentence.start..link).rev().find_map(value);
            let followers = prose.named_in(link..sentence.end).filter_map(value);
            let listed: Vec<_> = leader.into_iter().chain(followers).collect();
            if listed.len() > 1 {
                if self.is_a_ranking(&listed, series) {
                    return false;
                }
                is_listed = true;
            }
        }
        is_listed
    }

    fn is_a_ranking(&self, values: &[f64], series: usize) -> bool {
        let falls = values.is_sorted_by(|one, next| one >= next);
        let rises = values.is_sorted();
        // With two rows, either order is that of some ranking, unless the query chose one.
        match self.evidence.order_by(series).filter(|_| values.len() == 2) {
            Some(order) if order.is_descending => falls,
            Some(_) => rises,
            None => falls || rises,
        }
    }
}
