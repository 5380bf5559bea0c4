//! Checks how many rows are beyond a threshold, as in « quatre agences sur six dépassent 60 % ».

use std::ops::Range;

use super::Reader;
use crate::language::lexicon::{self, WordList};
use crate::verify::claims::evidence::Point;
use crate::verify::claims::rounding::Bound;
use crate::verify::claims::text::Text;
use crate::verify::claims::traced::Traced;

/// With one of these, the sentence is about some of the rows.
const HEDGES: [WordList; 3] = [WordList::Narrowing, WordList::Negation, WordList::OtherRow];

pub struct Threshold {
    /// The first word of its figure.
    word: usize,
    value: f64,
    bound: Bound,
    /// A cell that is beyond it.
    cell: Point,
}

impl Threshold {
    pub fn of(answer: &Text, claim: usize, traced: &Traced) -> Option<Self> {
        let bound = answer.claims[claim].bound()?;
        let cell = match traced.operands[..] {
            [] => traced.point?,
            [only] => only,
            _ => return None,
        };
        Some(Self {
            word: answer.first_word(claim),
            value: answer.quantity(claim)?.value,
            bound,
            cell,
        })
    }
}

impl Reader<'_> {
    pub(super) fn miscounts_rows_beyond(&self, sentence: Range<usize>) -> bool {
        let evidence = self.evidence;
        let next = self
            .thresholds
            .partition_point(|own| own.word < sentence.start);
        let Some(threshold) = self
            .thresholds
            .get(next)
            .filter(|own| own.word < sentence.end)
        else {
            return false;
        };
        let series = threshold.cell.series;
        let Some(stated) = self.stated_count(threshold.word, series) else {
            return false;
        };
        // Otherwise the figure was converted from another unit.
        let value = evidence.value(threshold.cell).unwrap_or_default();
        let has_same_unit = (value / 2.0..=value * 2.0).contains(&threshold.value);
        if !has_same_unit || self.prose.has_any(sentence.start..threshold.word, &HEDGES) {
            return false;
        }

        let values = || evidence.series[series].values.iter().flatten();
        let is_beyond = |value: &&f64| match threshold.bound {
            Bound::MoreThan => **value > threshold.value,
            Bound::LessThan => **value < threshold.value,
        };
        let beyond = values().filter(is_beyond).count();
        let ties = values().filter(|&&value| value == threshold.value).count();
        !(beyond..=beyond + ties).contains(&stated)
    }

    /// How many of all the rows the clause speaks of: "four of the six", or "the only".
    fn stated_count(&self, figure: usize, series: usize) -> Option<usize> {
        let prose = self.prose;
        let rows = self.evidence.rows_of(series);
        let lead = prose.clause_around(figure).start..figure;
        let words = prose.plain(lead.clone()).into_iter();
        let counts: Vec<_> = words.filter_map(lexicon::small_number).collect();
        if let [count, total] = counts[..] {
            return (total == rows.tags.len()).then_some(count);
        }
        let only = prose.find(lead, WordList::Only)?;
        // With periods or several labels, it may be alone among some of the rows.
        let is_alone = counts.is_empty()
            && rows.is_one_list()
            && prose.follows(only, WordList::DefiniteArticle)
            && prose.named_in(prose.sentence_around(figure)).count() == 1;
        is_alone.then_some(1)
    }
}
