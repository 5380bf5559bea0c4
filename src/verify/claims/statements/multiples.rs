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
/// Words which say that changes or ratios are compared, which no column may hold.
const DERIVED: [WordList; 4] = [
    WordList::Rise,
    WordList::Fall,
    WordList::AsksGroups,
    WordList::Proportion,
];

impl Reader<'_> {
    /// Whether a multiple overstates the ratio of the two cells that the sentence cites or names.
    pub(super) fn has_wrong_multiple(&self, sentence: Range<usize>) -> bool {
        let multiple_at = |index: usize| Some((index, self.multiple_at(index)?));
        let Some((index, factor)) = sentence.clone().find_map(multiple_at) else {
            return false;
        };
        let Some(least) = least_meant(self.prose, index, factor) else {
            return false;
        };
        let pairs = match self.cited_in(sentence.clone())[..] {
            [] => self.pairs_named_in(sentence, index),
            [one, other] if self.is_about_pair(index, [one, other]) => vec![[one, other]],
            _ => Vec::new(),
        };
        let is_smaller = |pair: &[Point; 2]| {
            let [one, other] = pair.map(|point| self.evidence.value(point).unwrap_or_default());
            let ratio = one.max(other) / one.min(other);
            ratio > 0.0 && ratio < least
        };
        !pairs.is_empty() && pairs.iter().all(is_smaller)
    }

    /// Whether the multiple at an index is that of the two cells which its sentence cites.
    fn is_about_pair(&self, index: usize, pair: [Point; 2]) -> bool {
        let prose = self.prose;
        let evidence = self.evidence;
        let sentence = prose.sentence_around(index);
        let is_third_row = |named: &Named| {
            !pair
                .iter()
                .any(|&point| named.matches(&evidence.tags(point)))
        };
        // In "that is nearly double", the subject is in the sentence before.
        let lead = sentence.start..index;
        let has_subject =
            !self.cited_in(lead.clone()).is_empty() || prose.named_in(lead).next().is_some();
        // After both figures, it may be about other rows or another measure.
        let may_be_elsewhere = self.cited_in(index..sentence.end).is_empty()
            && evidence.all_points().any(|point| !pair.contains(&point));
        pair[0].series == pair[1].series
            && has_subject
            && !may_be_elsewhere
            && !prose.named_in(sentence).any(is_third_row)
    }

    /// For each column that the sentence may be about, the cells of the two rows that it names.
    fn pairs_named_in(&self, sentence: Range<usize>, index: usize) -> Vec<[Point; 2]> {
        let prose = self.prose;
        let named: Vec<_> = prose
            .named_in(sentence.clone())
            .flat_map(Named::ends)
            .filter(|named| self.tells_rows_apart(named))
            .collect();
        let [one, other] = &named[..] else {
            return Vec::new();
        };
        // With both names after it, the subject is a third row, unless those are the ends of a trend.
        let has_subject = one.words.start < index || one.is_period();
        let is_derived =
            prose.has_any(sentence.clone(), &DERIVED) || self.has_calculation_in(sentence.clone());
        if !has_subject || is_derived {
            return Vec::new();
        }
        let pair_in = |series: usize| {
            Some([
                self.cell_of_only_row(one, series)?,
                self.cell_of_only_row(other, series)?,
            ])
        };
        let pairs: Option<Vec<_>> = self.series_in(sentence).into_iter().map(pair_in).collect();
        pairs.unwrap_or_default()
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
