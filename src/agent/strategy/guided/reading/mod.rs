//! What a question gives for its query: the conditions that it names or keeps, its numbers, and its shape.
//!
//! The hints that come with the question and the grammar of the reply are both made from this.

mod carried;
mod measures;
mod names;
mod numbers;
mod periods;
mod values;

use std::ops::Range;

use jiff::civil::Date;

use self::carried::Carried;
pub use self::numbers::Threshold;
use crate::agent::context::knowledge::Knowledge;
use crate::agent::view::{Field, View, Wishes};
use crate::domain::text::{Word, folded_words, words};
use crate::domain::Turn;
use crate::language::detection::is_foreign;
use crate::language::intent;
use crate::language::lexicon::WordList;
use crate::language::mentions::overlap;
use crate::language::timespan::{Timespan, named_periods};
use crate::sql::tree::is_condition;

/// Past this many, conditions are left to free SQL, so that a pasted list cannot make a huge grammar.
const MAX_CONDITIONS: usize = 8;
const MAX_THRESHOLDS: usize = 3;

#[derive(Default)]
pub struct Reading {
    pub conditions: Vec<Condition>,
    pub thresholds: Vec<Threshold>,
    /// How many rows of a ranking the question asks for.
    pub limit: Option<u64>,
    /// The expressions for the terms that it uses.
    pub measures: Vec<String>,
    /// The differences between dates that it may ask for.
    pub durations: Vec<String>,
    /// The glossary's other meanings, as they are written.
    meanings: Vec<String>,
    /// For each column of dates, a condition for the earlier of two periods and one for the later.
    pub compared_periods: Vec<[String; 2]>,
    pub shape: Shape,
    pub wishes: Wishes,
}

/// The forms that the wording leaves room for.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    pub ranks: bool,
    pub takes_share: bool,
    pub averages: bool,
    pub negates: bool,
    pub has_alternatives: bool,
}

/// One thing that the rows must meet.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// Each way to write it on the view, the likeliest first.
    pub choices: Vec<String>,
    /// If not, the words that it comes from may mean something else.
    pub is_certain: bool,
    /// What the model is told.
    hint: Option<String>,
    /// The columns that it may be about.
    fields: Vec<Field>,
}

impl Condition {
    pub fn is_about(&self, field: Field) -> bool {
        self.fields.contains(&field)
    }

    fn only(sql: String, field: Option<Field>, is_certain: bool) -> Self {
        Self {
            hint: Some(sql.clone()),
            choices: vec![sql],
            fields: field.into_iter().collect(),
            is_certain,
        }
    }
}

/// A message while it is read. Each part of it gives one thing at most.
struct Text<'a> {
    knowledge: &'a Knowledge,
    view: &'a View,
    message: &'a str,
    words: Vec<Word>,
    taken: Vec<Range<usize>>,
}

impl Text<'_> {
    fn is_free(&self, range: &Range<usize>) -> bool {
        !self.taken.iter().any(|taken| overlap(taken, range))
    }

    /// Up to `count` folded words before a place.
    fn before(&self, offset: usize, count: usize) -> Vec<&str> {
        let end = self.words.partition_point(|word| word.range.end <= offset);
        self.words[end.saturating_sub(count)..end].iter().map(|word| word.folded.as_str()).collect()
    }

    fn after(&self, offset: usize, count: usize) -> Vec<&str> {
        let following = self.words.iter().filter(|word| word.range.start >= offset);
        following.take(count).map(|word| word.folded.as_str()).collect()
    }

    fn has(&self, list: WordList) -> bool {
        list.contains_any(self.words.iter().map(|word| &word.folded))
    }
}

/// A message, and what it follows.
#[derive(Clone, Copy)]
pub struct Asked<'a> {
    pub message: &'a str,
    /// The message with the questions that it continues.
    pub whole: &'a str,
    /// The turn whose conditions it starts from.
    pub previous: Option<&'a Turn>,
    pub today: Date,
}

impl Reading {
    pub fn of(knowledge: &Knowledge, view: &View, asked: Asked) -> Self {
        let text_of = |message| Text {
            knowledge,
            view,
            message,
            words: words(message),
            taken: named_periods(message, asked.today).into_iter().map(|(range, _)| range).collect(),
        };
        let mut text = text_of(asked.message);
        let mut whole = text_of(asked.whole);
        let mut reading = Self {
            shape: shape(&whole),
            ..Self::default()
        };
        reading.wishes.one_winner = reading.shape.ranks && !whole.has(WordList::AsksGroups);
        let carried = Carried::from(knowledge, view, asked.previous);

        let timespan = Timespan::of(asked.message, asked.today);
        let period = periods::read(&mut text, timespan, &carried);
        reading.conditions = values::read(&mut text);
        reading.read_glossary(&whole, &text);
        if reading.measures.is_empty() {
            reading.measures = measures::read(&whole);
        }
        reading.durations = measures::durations(&whole);
        let numbers = numbers::read(&mut text, reading.shape);
        reading.conditions.extend(numbers.codes);
        reading.thresholds = numbers.thresholds;
        reading.limit = numbers.limit;
        if asked.previous.is_some() {
            reading.keep_earlier_numbers(numbers::read(&mut whole, reading.shape), &carried);
        }
        carried.add_to(&mut reading, &text);
        reading.conditions.extend(period);

        if whole.has(WordList::Change) {
            let timespan = Timespan::of(asked.whole, asked.today);
            reading.compared_periods = periods::compared(&whole, timespan);
        }
        reading.conditions.truncate(MAX_CONDITIONS);
        reading.thresholds.truncate(MAX_THRESHOLDS);
        reading
    }

    /// A ranking keeps its length, and a follow-up may ask again for a threshold that no filter holds.
    fn keep_earlier_numbers(&mut self, earlier: numbers::Numbers, carried: &Carried) {
        self.limit = self.limit.or(earlier.limit);
        if self.thresholds.is_empty() {
            self.thresholds.extend(carried.on_groups.iter().cloned());
        }
    }

    /// A term is a certain condition only where the message has it word for word, as « jours de gel ».
    fn read_glossary(&mut self, whole: &Text, text: &Text) {
        for term in whole.knowledge.vocabulary.terms(whole.message) {
            match whole.view.flat_expression(&term.meaning) {
                Some(sql) if is_condition(&term.meaning, whole.knowledge.dialect) => {
                    self.conditions.push(Condition::only(sql, None, term.is_quoted_in(text.message)));
                }
                Some(sql) => self.measures.push(sql),
                None => self.meanings.push(term.meaning.clone()),
            }
        }
    }

    /// Fragments of SQL that the question calls for. A small model copies well, and reasons badly.
    ///
    /// Each takes half a second to read, so there is none for a condition that the grammar forces anyway.
    pub fn hints(&self, has_grammar: bool) -> Vec<String> {
        let unforced = self.conditions.iter().filter(|condition| !has_grammar || !condition.is_certain);
        let conditions = unforced.filter_map(|condition| condition.hint.clone());
        self.measures.iter().chain(&self.meanings).cloned().chain(conditions).collect()
    }
}

fn shape(text: &Text) -> Shape {
    // In another language, no form is ruled out.
    let may_have = |list| is_foreign(text.message) || text.has(list);
    Shape {
        ranks: is_foreign(text.message) || intent::has_superlative(&folded_words(text.message)),
        takes_share: may_have(WordList::AsksShare) || text.message.contains('%'),
        averages: may_have(WordList::AsksAverage),
        negates: may_have(WordList::Negation) || text.has(WordList::Without),
        has_alternatives: text.has(WordList::Or),
    }
}
