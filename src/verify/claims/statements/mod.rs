//! Checks what an answer says with no figure: directions, superlatives, ranks and names.

mod directions;
mod fractions;
mod multiples;
mod names;
mod order;
mod quantifiers;
mod ranks;
mod thresholds;
mod trends;

use std::ops::Range;

use self::thresholds::Threshold;
use super::evidence::{Evidence, Point};
use super::named::Named;
use super::prose::{Opening, Prose};
use super::series::Series;
use super::superlative::superlative_at;
use super::text::Text;
use super::traced::Traced;
use crate::domain::Objected;
use crate::language::lexicon::WordList;

/// An answer, with the cells that its figures were bound to.
pub struct Reader<'a> {
    prose: &'a Prose<'a>,
    evidence: &'a Evidence,
    /// What the question names, where the answer names nothing of the sort.
    asked: &'a [&'a Named],
    question: &'a Prose<'a>,
    /// Each with the index of its figure's first word, in the order of the text.
    cited: Vec<(usize, Point)>,
    /// The first words of the figures that were calculated.
    calculated: Vec<usize>,
    /// The cells that changes and ratios were calculated from.
    compared: Vec<Point>,
    /// In the order of the text.
    thresholds: Vec<Threshold>,
}

impl<'a> Reader<'a> {
    /// `traced` has an item for each claim of the answer.
    pub fn new(
        answer: &'a Text,
        question: &'a Prose,
        asked: &'a [&'a Named],
        traced: &[Traced],
        evidence: &'a Evidence,
    ) -> Self {
        let mut reader = Self {
            prose: &answer.prose,
            evidence,
            asked,
            question,
            cited: Vec::new(),
            calculated: Vec::new(),
            compared: Vec::new(),
            thresholds: Vec::new(),
        };
        for (index, traced) in traced.iter().enumerate() {
            let word = answer.first_word(index);
            reader.cited.extend(traced.point.map(|point| (word, point)));
            reader
                .thresholds
                .extend(Threshold::of(answer, index, traced));
            if !traced.operands.is_empty() {
                reader.calculated.push(word);
            }
            if traced.operands.len() == 2 {
                reader.compared.extend(&traced.operands);
            }
        }
        reader
    }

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
        if self.has_wrong_multiple(words.clone()) || self.has_wrong_fraction(words.clone()) {
            return Some(Objected::Multiple);
        }
        if self.lists_rows_out_of_order(words.clone())
            || self.miscounts_rows_beyond(words.clone())
            || self.wrongly_outweighs_the_rest(words.clone())
        {
            return Some(Objected::Rank);
        }
        for index in words {
            if prose.has(prose.clause_around(index), WordList::Negation) {
                continue;
            }
            if self.has_wrong_rank(index) {
                return Some(Objected::Rank);
            }
            if self.has_wrong_direction(index) {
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

    fn has_superlative_in(&self, mut words: Range<usize>) -> bool {
        words.any(|index| superlative_at(self.prose, index).is_some())
    }

    /// The series that a passage is about: those that it names, else those that its sentence cites, else any.
    fn series_in(&self, passage: Range<usize>) -> Vec<usize> {
        let all = &self.evidence.series;
        let words = self.prose.plain(passage.clone());
        let most_words = all.iter().map(|series| series.words_named(&words)).max();
        let cited = self.cited_in(self.prose.sentence_around(passage.start));
        let is_meant = |series: &Series| match most_words {
            None | Some(0) => {
                let is_like = |point: &Point| all[point.series].measures_same_as(series);
                cited.is_empty() || cited.iter().any(is_like)
            }
            // One word names a measure, which may be in several columns.
            Some(1) => {
                let mut named = all.iter().filter(|other| other.is_named_by(&words));
                named.any(|named| named.measures_same_as(series))
                    || series.has_source_named_by(&words)
            }
            Some(count) => series.words_named(&words) == count,
        };
        (0..all.len())
            .filter(|&index| is_meant(&all[index]))
            .collect()
    }

    /// Whether it names some rows of a result, and not all of them.
    fn tells_rows_apart(&self, named: &Named) -> bool {
        self.evidence.results.iter().any(|rows| {
            let matching = rows.tags.iter().filter(|tags| named.matches(tags));
            (1..rows.tags.len()).contains(&matching.count())
        })
    }

    /// `None` if it names no row of the series, or several.
    fn cell_of_only_row(&self, named: &Named, series: usize) -> Option<Point> {
        let rows = &self.evidence.rows_of(series).tags;
        let points = self.evidence.points(series);
        let mut matching = points.filter(|point| named.matches(&rows[point.row]));
        let only = matching.next();
        only.filter(|_| matching.next().is_none())
    }

    fn points_in(&self, passage: Range<usize>) -> Vec<Point> {
        let series = self.series_in(passage).into_iter();
        series
            .flat_map(|series| self.evidence.points(series))
            .collect()
    }
}
