//! Checks the shares that are said in words, such as « plus de la moitié » and "a third".

use std::ops::Range;

use super::Reader;
use super::multiples::least_meant;
use crate::language::lexicon::{self, WordList};
use crate::verify::claims::evidence::Point;

const DENOMINATORS: [(WordList, f64); 3] = [
    (WordList::Half, 2.0),
    (WordList::Third, 3.0),
    (WordList::Fourth, 4.0),
];

impl Reader<'_> {
    /// Whether a fraction overstates the share of the one row that leads to it, in every column.
    pub(super) fn has_wrong_fraction(&self, sentence: Range<usize>) -> bool {
        let prose = self.prose;
        let fraction_at = |index: usize| Some((index, self.fraction_at(index)?));
        let Some((index, fraction)) = sentence.clone().find_map(fraction_at) else {
            return false;
        };
        let clause = prose.clause_around(index);
        let Some(least) = least_meant(prose, index, fraction) else {
            return false;
        };
        // With a second name, the subject is several rows, or the whole is one.
        let mut named = prose
            .named_in(sentence.start..clause.end)
            .filter(|named| self.tells_rows_apart(named));
        let (Some(subject), None) = (named.next(), named.next()) else {
            return false;
        };
        let is_share_of_subject = (clause.start..index).contains(&subject.words.start)
            && prose.has(subject.words.end..index, WordList::Share)
            && !prose.has_any(
                clause,
                &[
                    WordList::Rise,
                    WordList::Fall,
                    WordList::Gap,
                    WordList::OtherRow,
                ],
            );
        if !is_share_of_subject || self.evidence.results.len() > 1 {
            return false;
        }

        let series = 0..self.evidence.series.len();
        let cells: Vec<_> = series
            .filter_map(|series| self.cell_of_only_row(subject, series))
            .collect();
        let shares: Vec<_> = cells
            .iter()
            .flat_map(|&cell| self.shares_of(cell, &cells))
            .collect();
        !shares.is_empty() && shares.iter().all(|&share| share < least)
    }

    fn fraction_at(&self, index: usize) -> Option<f64> {
        let prose = self.prose;
        let (_, denominator) = DENOMINATORS
            .iter()
            .find(|(list, _)| prose.is(index, *list))?;
        let previous = &prose.words[index.checked_sub(1)?].folded;
        // "The second half" is a period.
        if lexicon::ordinal(previous).is_some() {
            return None;
        }
        Some(lexicon::small_number(previous).unwrap_or(1) as f64 / denominator)
    }

    /// What a cell may be as a share: of its column, of a total in its row, or as it stands.
    fn shares_of(&self, cell: Point, row: &[Point]) -> Vec<f64> {
        const PERCENT: f64 = 100.0;
        let evidence = self.evidence;
        let series = &evidence.series[cell.series];
        let value = evidence.value(cell).unwrap_or_default();
        if series.is_share() {
            return vec![if value > 1.0 { value / PERCENT } else { value }];
        }
        if !series.is_additive() {
            return Vec::new();
        }
        // The sum of a result that was cut is too small, which only makes the share larger.
        let mut wholes = vec![series.values.iter().flatten().sum()];
        let totals = row
            .iter()
            .filter(|&&other| other != cell && evidence.measure_the_same(other, cell));
        wholes.extend(
            totals
                .filter_map(|&other| evidence.value(other))
                .filter(|&whole| whole > value),
        );
        wholes.into_iter().map(|whole| value / whole).collect()
    }
}
