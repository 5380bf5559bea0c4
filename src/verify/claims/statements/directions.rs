//! Checks the trends and the comparisons that are said in words.

use std::ops::Range;

use super::Reader;
use crate::language::lexicon::WordList;
use crate::verify::claims::direction::{Direction, direction_at};
use crate::verify::claims::evidence::Point;
use crate::verify::claims::named::Named;
use crate::verify::claims::prose::Opening;

/// No more cells than this are set against each other, since every pair of them is tried.
pub const MAX_COMPARED_CELLS: usize = 120;

/// A cell, and the one that it is said to be above or below.
#[derive(Clone, Copy)]
pub struct Compared {
    pub subject: Point,
    pub base: Point,
}

impl Reader<'_> {
    pub(super) fn has_wrong_direction(&self, index: usize) -> bool {
        let Some(direction) = direction_at(self.prose, index) else {
            return false;
        };
        if !self.can_settle(index, direction) {
            return false;
        }
        if direction.is_trend() && self.breaks_steady_trend(index, direction) {
            return true;
        }
        let pairs = if direction.is_trend() {
            self.changes_meant(index)
        } else {
            self.rows_compared(index)
        };
        // A rate or a delay may « progresser » by falling.
        let may_mean_better = |pair: &Compared| {
            let series = &self.evidence.series[pair.subject.series];
            self.prose.is(index, WordList::Improves) && !series.is_additive()
        };
        if direction.is_trend()
            && self.is_said_of_all_rows(index)
            && self.has_exception(&pairs, direction.is_up)
        {
            return true;
        }
        let is_sole = direction.is_trend() && self.is_said_of_one_row_only(index);
        let is_fair = |pair: &Compared| {
            let is_shared = is_sole && self.another_row_goes(*pair, direction.is_up, index);
            (self.goes(*pair, direction.is_up) && !is_shared) || may_mean_better(pair)
        };
        !pairs.is_empty() && !pairs.iter().any(is_fair)
    }

    /// Whether it is for the rows to say if the word is right.
    fn can_settle(&self, index: usize, direction: Direction) -> bool {
        let prose = self.prose;
        let passage = self.passage_around(index);
        // The direction of a figure was checked with that figure.
        let is_change = |point: &Point| self.evidence.series[point.series].is_change();
        let has_own_figure = self.has_calculation_in(passage.clone())
            || self.cited_in(passage.clone()).iter().any(is_change);
        let is_cause = prose.has(prose.sentence_around(index).start..index, WordList::Cause);
        let mut others = passage
            .clone()
            .filter_map(|other| direction_at(prose, other));
        let goes_both_ways =
            others.any(|other| other.kind == direction.kind && other.is_up != direction.is_up);
        // « L'essentiel de la hausse » speaks of a change that is known, and not of the period that it names.
        let is_known = prose.follows(index, WordList::DefiniteArticle)
            && prose.follows(index - 1, WordList::Of);
        // No column holds the gap that narrows.
        let is_of_gap = prose.has(prose.clause_around(index).start..index, WordList::Gap);
        !has_own_figure
            && !is_of_gap
            && !is_cause
            && !is_known
            && !goes_both_ways
            && !self.has_superlative_in(passage)
    }

    pub(super) fn goes(&self, pair: Compared, is_up: bool) -> bool {
        let subject = self.evidence.value(pair.subject);
        let base = self.evidence.value(pair.base);
        if is_up {
            subject > base
        } else {
            subject < base
        }
    }

    /// The cells of the two rows in « Brest a reçu plus de pluie que Limoges ».
    fn rows_compared(&self, index: usize) -> Vec<Compared> {
        let prose = self.prose;
        let clause = &prose.clauses[prose.clause_of(index)];
        // Being ahead can mean being lower, as for a delay.
        if prose.is(index, WordList::Ahead) || clause.has_figure {
            return Vec::new();
        }
        let named = |words: Range<usize>, is_reference: bool| -> Vec<&Named> {
            let all = prose.named_in(words);
            all.filter(|named| named.is_reference == is_reference)
                .collect()
        };
        let subject_names = named(self.clause_with_subject(index), false);
        let base_names = named(index..clause.words.end, true);
        let points = self.points_in(clause.words.clone());
        let bases = self.told_apart(&points, &base_names, &subject_names);

        let mut pairs = Vec::new();
        for subject in self.told_apart(&points, &subject_names, &base_names) {
            for &base in &bases {
                if base != subject && self.evidence.measure_the_same(subject, base) {
                    pairs.push(Compared { subject, base });
                }
            }
        }
        pairs
    }

    /// In « Brest (1 153 mm) est plus arrosée que Nice », a parenthesis parts the subject from its clause.
    fn clause_with_subject(&self, index: usize) -> Range<usize> {
        let prose = self.prose;
        let own = prose.clause_of(index);
        let words = prose.clause_around(index);
        let is_parted = own > 1
            && prose.clauses[own - 1].opening == Opening::Parenthesis
            && prose.clauses[own].opening == Opening::Continuation
            && prose.gap_before(words.start).trim_end().ends_with(')')
            && prose.named_in(words.start..index).next().is_none();
        if is_parted {
            prose.words_of(own - 2..own + 1)
        } else {
            words
        }
    }

    /// The cells that have one of the `wanted` names, and lack one of the `others`.
    fn told_apart(&self, points: &[Point], wanted: &[&Named], others: &[&Named]) -> Vec<Point> {
        let is_wanted = |&point: &Point| {
            let tags = self.evidence.tags(point);
            wanted.iter().any(|named| named.matches(&tags))
                && others.iter().any(|named| !named.matches(&tags))
        };
        let found = points.iter().copied().filter(is_wanted);
        found.take(MAX_COMPARED_CELLS).collect()
    }
}
