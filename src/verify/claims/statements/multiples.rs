//! Checks the multiples that are said in words, such as « le double » and "three times".

use std::ops::Range;

use super::Reader;
use crate::language::lexicon::{self, WordList};
use crate::verify::claims::named::Named;

/// « Près du double » is fair from this share of it.
const NEARLY: f64 = 0.8;
/// How far before a multiple « plus de » or « moins de » is looked for.
const WORDS_BEFORE: usize = 3;

impl Reader<'_> {
    /// Whether a multiple overstates the ratio of the two cells that the sentence cites.
    pub(super) fn has_wrong_multiple(&self, sentence: Range<usize>) -> bool {
        let prose = self.prose;
        let evidence = self.evidence;
        let [one, other] = self.cited_in(sentence.clone())[..] else {
            return false;
        };
        let multiple_at = |index: usize| Some((index, self.multiple_at(index)?));
        let Some((index, factor)) = sentence.clone().find_map(multiple_at) else {
            return false;
        };
        let before = index.saturating_sub(WORDS_BEFORE).max(sentence.start)..index;
        let is_hedged = prose.has(sentence.clone(), WordList::Negation)
            || prose.has(before.clone(), WordList::LessBeforeThan);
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
            || (has_other_cells && self.cited_in(index..sentence.end).is_empty())
            || prose.named_in(sentence).any(is_third_row);
        if one.series != other.series || is_hedged || may_be_elsewhere {
            return false;
        }

        let least = if prose.has(before, WordList::MoreBeforeThan) {
            factor
        } else {
            factor * NEARLY
        };
        let [one, other] = [one, other].map(|point| evidence.value(point).unwrap_or_default());
        let ratio = one.max(other) / one.min(other);
        ratio > 0.0 && ratio < least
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
