//! What the text around a figure holds: the rows that it names, the cells that it cites, and its other figures.

use std::ops::Range;

use super::calculations::Operand;
use super::evidence::Point;
use super::named::Named;
use super::prose::Prose;
use super::series::Tags;
use super::text::Text;
use super::traced::Traced;
use crate::domain::{Operation, Origin};
use crate::language::lexicon::{self, WordList};

/// How many figures or names on each side of one can be its operands.
pub const NEIGHBOURS: usize = 6;
/// How many sentences or lines back a calculated figure can still be an operand.
const RECENT_SENTENCES: usize = 2;
/// A longer question is not read further for each figure.
pub const MAX_QUESTION_WORDS: usize = 40;

#[derive(Default)]
pub struct Surroundings<'a> {
    /// The cells that its sentence cites, the nearest first.
    pub cited: Vec<Point>,
    /// Those of the sentences before, or of the list that follows if there are none.
    pub cited_earlier: Vec<Point>,
    /// Those that it cites after the figure, which may be its parts.
    pub cited_next: Vec<Point>,
    /// The cells of each figure nearby that is a sum.
    pub added_up: Vec<Vec<Point>>,
    pub named: Vec<&'a Named>,
    /// In the sentence before, and in the question.
    pub named_earlier: Vec<&'a Named>,
    /// Figures nearby that have a source and are no cell.
    pub figures: Vec<Operand>,
    /// The small numbers of its sentence and of the question, such as the five of « les cinq premiers ».
    pub counts: Vec<usize>,
    /// Those of its sentence and of the one before, such as the twelve of "the 12th".
    pub ordinals: Vec<usize>,
    /// A figure nearby is a ratio, so that this one may be the same ratio for another row.
    pub has_ratio: bool,
    /// Another figure of its sentence is a change, so that this one may be another row's.
    pub has_change: bool,
    /// The question asks for a difference or a change.
    pub asks_gap: bool,
    /// The sentence or the question speaks of a year, a month, a week or a day.
    pub speaks_of_period: bool,
    /// The question gives a quantity, such as a number of guests, that a price may be multiplied by.
    pub asks_what_if: bool,
}

impl<'a> Surroundings<'a> {
    /// Around the answer's claim at `index`. `traced` has an item for each claim.
    pub fn new(answer: &'a Text, question: &'a Text, traced: &[Traced], index: usize) -> Self {
        let mut around = Self::default();
        around.add_names(answer, index);
        around.add_figures(answer, traced, index);
        around.add_counts(answer, traced, index);
        around.add_question(question);
        around
    }

    pub fn names_all(&self, rows: &[Tags]) -> bool {
        let is_named = |tags: &Tags| {
            let mut named = self.named.iter().chain(&self.named_earlier);
            named.any(|named| named.is_name() && named.matches(tags))
        };
        rows.iter().all(is_named)
    }

    fn add_names(&mut self, answer: &'a Text, index: usize) {
        let prose = &answer.prose;
        let sentence = answer.sentence_of(index);
        let in_sentence = prose.named_in(prose.words_of_sentence(sentence));
        self.speaks_of_period = has_period_word(prose, prose.words_of_sentence(sentence));
        self.named.extend(in_sentence.take(2 * NEIGHBOURS));
        if let Some(header) = answer.clause_of(index).header.clone() {
            self.named.extend(prose.named_in(prose.words_of(header)));
        }
        if let Some(previous) = sentence.checked_sub(1) {
            let named = prose.named_in(prose.words_of_sentence(previous));
            self.named_earlier.extend(named.take(NEIGHBOURS));
        }
    }

    fn add_figures(&mut self, answer: &Text, traced: &[Traced], index: usize) {
        let sentence = answer.sentence_of(index);
        let is_in_table = answer.clause_of(index).header.is_some();
        let mut cited_later = Vec::new();
        for other in nearest_first(index, traced.len()) {
            let its_sentence = answer.sentence_of(other);
            let neighbour = &traced[other];
            let point = neighbour.cited_cell();
            if its_sentence == sentence {
                self.cited.extend(point.or(neighbour.subject));
                self.cited_next.extend(point.filter(|_| other > index));
                self.has_change |= neighbour.operation() == Some(Operation::Change);
            } else if other < index {
                self.cited_earlier.extend(point.or(neighbour.subject));
            } else {
                cited_later.extend(point);
            }

            if neighbour.operation() == Some(Operation::Sum) {
                self.added_up.push(neighbour.operands.clone());
            }

            let is_percent = answer.claims[other]
                .number()
                .is_some_and(|number| number.unit == "%");
            self.has_ratio |= neighbour.operation() == Some(Operation::Ratio) && !is_percent;

            let distance = sentence.abs_diff(its_sentence);
            if let Some(operand) = &neighbour.as_operand
                && distance <= RECENT_SENTENCES
                && self.figures.len() < NEIGHBOURS
            {
                // The other lines of a table are about other rows.
                let is_aside = its_sentence > sentence || (is_in_table && distance > 0);
                self.figures
                    .push(operand.seen_from(distance + usize::from(is_aside)));
            }
        }
        if self.cited_earlier.is_empty() {
            self.cited_earlier = cited_later;
        }
    }

    /// A number in digits counts rows only if it was traced as that, or if the person wrote it.
    fn add_counts(&mut self, answer: &Text, traced: &[Traced], index: usize) {
        let prose = &answer.prose;
        let sentence = answer.sentence_of(index);
        let words = &prose.words[prose.words_of_sentence(sentence)];
        let spelled = words
            .iter()
            .filter_map(|word| lexicon::small_number(&word.folded));
        self.counts.extend(spelled.take(NEIGHBOURS));
        if prose.has(prose.words_of_sentence(sentence), WordList::Trio) {
            self.counts.push(3);
        }
        let start = prose.words_of_sentence(sentence.saturating_sub(1)).start;
        let lately = &prose.words[start..prose.words_of_sentence(sentence).end];
        let ordinals = lately
            .iter()
            .filter_map(|word| lexicon::ordinal(&word.folded));
        self.ordinals.extend(ordinals.take(NEIGHBOURS));
        for other in nearest_first(index, traced.len()) {
            let origin = traced[other].figure.origin;
            if answer.sentence_of(other) == sentence
                && matches!(
                    origin,
                    Some(Origin::RowCount | Origin::Message | Origin::Filter)
                )
            {
                self.counts
                    .extend(small_count(&prose.words[answer.first_word(other)].folded));
            }
        }
    }

    fn add_question(&mut self, question: &'a Text) {
        let prose = &question.prose;
        self.named_earlier
            .extend(prose.named.iter().take(NEIGHBOURS));
        let words = 0..prose.words.len().min(MAX_QUESTION_WORDS);
        self.has_ratio |= prose.has(words.clone(), WordList::Ratio);
        self.speaks_of_period |= has_period_word(prose, words.clone());
        self.asks_gap = prose.has_any(
            words.clone(),
            &[WordList::Gap, WordList::Rise, WordList::Fall],
        );
        let counts = prose.words[words]
            .iter()
            .filter_map(|word| small_count(&word.folded));
        self.counts.extend(counts.take(NEIGHBOURS));

        for quantity in question.quantities().take(NEIGHBOURS) {
            self.figures
                .push(Operand::figure(quantity.value, &quantity).seen_from(0));
            self.asks_what_if = true;
        }
    }
}

fn has_period_word(prose: &Prose, words: Range<usize>) -> bool {
    use WordList::{DayUnit, MonthUnit, Periodic, WeekUnit, YearUnit};
    let lists = [DayUnit, WeekUnit, MonthUnit, YearUnit, Periodic];
    lists.iter().any(|list| prose.has(words.clone(), *list))
}

/// The indexes of the claims around one. More of them count before it than after it.
fn nearest_first(index: usize, count: usize) -> Vec<usize> {
    let around = index.saturating_sub(2 * NEIGHBOURS)..count.min(index + NEIGHBOURS + 1);
    let mut others: Vec<_> = around.filter(|&other| other != index).collect();
    others.sort_by_key(|other| other.abs_diff(index));
    others
}

/// The number from two to ten that a word spells, or the small one that it writes in digits.
fn small_count(word: &str) -> Option<usize> {
    let in_digits = word.parse().ok().filter(|count| (2..100).contains(count));
    lexicon::small_number(word).or(in_digits)
}
