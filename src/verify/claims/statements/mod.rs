//! Checks what an answer says with no figure: directions, superlatives, ranks and names.

mod directions;
mod names;
mod ranks;

use std::ops::Range;

use super::cues::direction_at;
use super::evidence::{Evidence, Point};
use super::named::Named;
use super::prose::{Opening, Prose};
use crate::domain::Objected;
use crate::language::lexicon::WordList;

/// An answer, with the cells that its figures were bound to.
pub struct Reader<'a> {
    pub prose: &'a Prose<'a>,
    pub evidence: &'a Evidence,
    /// What the question names, where the answer names nothing of the sort.
    pub asked: &'a [&'a Named],
    pub question: &'a str,
    /// Each with the index of its figure's first word, in the order of the text.
    pub cited: &'a [(usize, Point)],
    /// The first words of the figures that were calculated.
    pub calculated: &'a [usize],
    /// The cells that changes and ratios were calculated from.
    pub compared: &'a [Point],
}

impl Reader<'_> {
    /// What the rows contradict in a sentence, if anything.
    pub fn objection(&self, sentence: usize) -> Option<Objected> {
        let prose = self.prose;
        let words = prose.words_of_sentence(sentence);
        let is_question = prose.gap_before(words.end).contains('?');
        let is_in_table = prose.clauses[prose.sentences[sentence].start]
            .header
            .is_some();
        if is_question || is_in_table || prose.has(words.clone(), WordList::Hypothesis) {
            return None;
        }
        if self.gives_absent_name(words.clone()) {
            return Some(Objected::Name);
        }
        if self.has_wrong_multiple(words.clone()) {
            return Some(Objected::Multiple);
        }
        if self.lists_rows_out_of_order(words.clone()) {
            return Some(Objected::Rank);
        }
        for index in words.clone() {
            let clause = prose.clauses[prose.clause_of(index)].words.clone();
            if prose.has(clause, WordList::Negation) {
                continue;
            }
            if self.has_wrong_rank(index, words.clone()) {
                return Some(Objected::Rank);
            }
            if direction_at(prose, index)
                .is_some_and(|direction| self.has_wrong_direction(index, direction, words.clone()))
            {
                return Some(Objected::Direction);
            }
        }
        None
    }

    fn cited_in(&self, words: Range<usize>) -> Vec<Point> {
        let start = self.cited.partition_point(|(word, _)| *word < words.start);
        let within = self.cited[start..]
            .iter()
            .take_while(|(word, _)| *word < words.end);
        within.map(|(_, point)| *point).collect()
    }

    fn has_calculation_in(&self, words: Range<usize>) -> bool {
        let next = self.calculated.partition_point(|word| *word < words.start);
        self.calculated
            .get(next)
            .is_some_and(|word| *word < words.end)
    }

    /// The words from the last contrast or figure before a word to the next contrast.
    fn passage_around(&self, index: usize) -> Range<usize> {
        let prose = self.prose;
        let own = prose.clause_of(index);
        let sentence = prose.sentences[prose.clauses[own].sentence].clone();
        let turns_away = |clause: usize| {
            prose.clauses[clause].opening == Opening::Contrast
                || prose.is(prose.clauses[clause].words.start, WordList::And)
        };
        let start = (sentence.start..=own)
            .rfind(|&clause| turns_away(clause))
            .unwrap_or(sentence.start);
        let end = (own + 1..sentence.end)
            .find(|&clause| turns_away(clause))
            .unwrap_or(sentence.end);
        prose.words_of(start..end)
    }

    /// The series that a passage is about: those that it names, or else any.
    fn series_in(&self, words: Range<usize>) -> Vec<usize> {
        let series = &self.evidence.series;
        let plain = self.prose.plain(words);
        let named: Vec<_> = (0..series.len())
            .filter(|&index| series[index].is_named_by(&plain))
            .collect();
        let best = series
            .iter()
            .map(|series| series.words_named(&plain))
            .max()
            .unwrap_or_default();
        let is_like_best = |index: usize| {
            named.iter().any(|&own| {
                series[own].words_named(&plain) == best
                    && series[own].measures_same_as(&series[index])
                    && (own == index || best == 1)
            })
        };
        let is_like_named = |&index: &usize| {
            named.is_empty()
                || is_like_best(index)
                || (best == 1 && series[index].has_source_named_by(&plain))
        };
        (0..series.len()).filter(is_like_named).collect()
    }
}
