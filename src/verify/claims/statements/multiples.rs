//! Checks the multiples that are said in words, such as « le double » and "three times".

use std::ops::Range;

use super::Reader;
use crate::language::lexicon::{self, WordList};
use crate::verify::claims::evidence::Point;
use crate::verify::claims::named::Named;
use crate::verify::claims::prose::Prose;

/// « Près du double » is fair from this share of it.
const NEARLY: f64 = 0.8;
/// How far before a multiple or a fraction « plus de » or « moins de » is looked for.
const WORDS_BEFORE: usize = 4;

impl Reader<'_> {
    /// Whether a multiple overstates the ratio of the two cells that the sentence cites or names.
    pub(super) fn has_wrong_multiple(&self, sentence: Range<usize>) -> bool {
        let prose = self.prose;
        let evidence = self.evidence;
        let cited = self.cited_in(sentence.clone());
        let compared = if cited.is_empty() {
            self.cells_named_in(sentence.clone())
        } else {
            cited.clone()
        };
        let [one, other] = compared[..] else {
            return false;
        };
        let multiple_at = |index: usize| Some((index, self.multiple_at(index)?));
        let Some((index, factor)) = sentence.clone().find_map(multiple_at) else {
            return false;
        };
        let Some(least) = least_meant(prose, index, factor) else {
            return false;
        };
        let is_third_row = |named: &Named| {
            !named.matches(&evidence.tags(one)) && !named.matches(&evidence.tags(other))
        };
        // In "that is nearly double", the subject is in the sentence before.
        let lead = sentence.start..index;
        let has_subject =
            !self.cited_in(lead.clone()).is_empty() || prose.named_in(lead).next().is_some();
        // After both figures, it may be about other rows or another measure.
        let has_other_cells = evidence
            .all_points()
            .any(|point| point != one && point != other);
        let may_be_elsewhere = !has_subject
            || (has_other_cells
                && !cited.is_empty()
                && self.cited_in(index..sentence.end).is_empty())
            || prose.named_in(sentence).any(is_third_row);
        if one.series != other.series || may_be_elsewhere {
            return false;
        }

        let [one, other] = [one, other].map(|point| evidence.value(point).unwrap_or_default());
        let ratio = one.max(other) / one.min(other);
        ratio > 0.0 && ratio < least
    }

    /// The cell of each row that the words name, if the results measure only one thing.
    fn cells_named_in(&self, words: Range<usize>) -> Vec<Point> {
        if self.evidence.series.len() != 1 || self.has_calculation_in(words.clone()) {
            return Vec::new();
        }
        let named = self.prose.named_in(words);
        named
            .filter_map(|named| self.cell_of_only_row(named, 0))
            .collect()
    }

    fn multiple_at(&self, index: usize) -> Option<f64> {
        let prose = self.prose;
        if prose.is(index, WordList::Double) {
            return Some(2.0);
        }
        if prose.is(index, WordList::Triple) {
            return Some(3.0);
        }
        let count = lexicon::small_number(&prose.words[index].folded)?;
        prose
            .is(index + 1, WordList::TimesUnit)
            .then_some(count as f64)
    }
}

/// The lowest ratio for which the word at an index is fair. `None` if the sentence sets no such bound.
pub(super) fn least_meant(prose: &Prose, index: usize, ratio: f64) -> Option<f64> {
    let sentence = prose.sentence_around(index);
    let before = index.saturating_sub(WORDS_BEFORE).max(sentence.start)..index;
    if prose.has(sentence, WordList::Negation)
        || prose.has_any(before.clone(), &[WordList::LessBeforeThan, WordList::Under])
    {
        return None;
    }
    if prose.has_any(before, &[WordList::MoreBeforeThan, WordList::Over]) {
        return Some(ratio);
    }
    Some(ratio * NEARLY)
}
