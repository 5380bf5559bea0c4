//! What a question gives for its query: the conditions that it names or keeps, its numbers, and its shape.
//!
//! The hints that come with the question and the grammar of the reply are both made from this.

mod carried;
mod measures;
mod names;
mod numbers;
mod periods;
mod things;
mod values;

use std::ops::Range;

use jiff::civil::Date;

use self::carried::Carried;
pub use self::numbers::Threshold;
use self::things::Things;
use crate::agent::context::knowledge::Knowledge;
use crate::agent::context::linking::Term;
use crate::agent::view::{Field, View, Wishes, name_words};
use crate::domain::text::{Word, folded_words, words};
use crate::domain::{DatePart, Turn};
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
    /// The glossary's other meanings, as they are written, and the tables that the question names.
    meanings: Vec<String>,
    /// For each column of dates, a condition for the earlier of two periods and one for the later.
    pub compared_periods: Vec<[String; 2]>,
    /// The parts of which something may have no row.
    pub related: Vec<usize>,
    /// Conditions that only the model can tell are meant.
    pub guesses: Vec<String>,
    /// The message is a follow-up that gives conditions, and nothing else.
    pub only_filters: bool,
    pub shape: Shape,
    pub wishes: Wishes,
}

/// The forms that the wording leaves room for.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    pub ranks: bool,
    pub sorts: bool,
    pub takes_share: bool,
    /// Nothing but a share would answer it.
    pub needs_share: bool,
    /// Nothing but the change between two periods would.
    pub needs_change: bool,
    pub may_mean_zero: bool,
    pub is_intricate: bool,
    /// It is neither in French nor in English, so its words tell nothing.
    pub is_foreign: bool,
    pub averages: bool,
    pub compares: bool,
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
    /// The question says it plainly, and a grammar forces it.
    is_evident: bool,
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
            is_evident: false,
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
        self.words[end.saturating_sub(count)..end]
            .iter()
            .map(|word| word.folded.as_str())
            .collect()
    }

    fn after(&self, offset: usize, count: usize) -> Vec<&str> {
        let following = self.words.iter().filter(|word| word.range.start >= offset);
        following
            .take(count)
            .map(|word| word.folded.as_str())
            .collect()
    }

    /// How many words are neither about the columns nor about how to show the result.
    fn unknown_words(&self) -> usize {
        let is_known = |word: &str| {
            let lists = [
                WordList::StopWord,
                WordList::FollowUpFiller,
                WordList::CommonWord,
                WordList::QuestionWord,
                WordList::Request,
                WordList::Turnover,
            ];
            lists.iter().any(|list| list.contains(word)) || self.knowledge.vocabulary.knows(word)
        };
        self.words
            .iter()
            .filter(|word| self.is_free(&word.range) && !is_known(&word.folded))
            .count()
    }

    fn only_filters(&self) -> bool {
        let is_filler = |word: &str| {
            let lists = [
                WordList::FollowUpFiller,
                WordList::BeforeFilter,
                WordList::Earlier,
                WordList::Later,
            ];
            lists.iter().any(|list| list.contains(word))
        };
        self.words
            .iter()
            .all(|word| !self.is_free(&word.range) || is_filler(&word.folded))
    }

    fn has(&self, list: WordList) -> bool {
        let is_phrase =
            |[first, second]: &[Word; 2]| list.contains_phrase(&first.folded, &second.folded);
        list.contains_any(self.words.iter().map(|word| &word.folded))
            || self.words.array_windows().any(is_phrase)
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
            taken: named_periods(message, asked.today)
                .into_iter()
                .map(|(range, _)| range)
                .collect(),
        };
        let mut text = text_of(asked.message);
        let mut whole = text_of(asked.whole);
        let mut reading = Self {
            shape: shape(&whole),
            ..Self::default()
        };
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
        reading.guesses = values::guesses(&text, &reading.conditions);
        reading.wishes = wishes(&text, &whole, reading.shape);
        // A message that only changes the conditions asks for the same things as before.
        reading.only_filters = asked.previous.is_some() && text.only_filters();
        let subject = if reading.only_filters { &whole } else { &text };
        let mut things = Things::read(subject);
        let first_named = |text| things::named_parts(text).first().map(|&(_, part)| part);
        reading.wishes.subject = first_named(&text).or(first_named(&whole));
        let has_measure = !reading.measures.is_empty() || !reading.meanings.is_empty();
        let measures = if has_measure {
            Vec::new()
        } else {
            measures::named(subject, reading.wishes.subject)
        };
        if reading.shape.needs_share && !has_measure && measures.is_empty() {
            things.counted.extend(first_named(subject));
        }
        if things.counted.is_empty() && things::counts_the_same(&text) {
            things.counted.extend(Things::read(&whole).asked_for);
        }
        if reading.shape.needs_share && view.is_one_table() && !has_measure && measures.is_empty() {
            reading.meanings.push("count(*)".into());
        }
        reading.related = Things::read(&whole).related;
        reading.meanings.extend(things.hints(subject));
        if let ([part], true) = (&things.related[..], subject.has(WordList::NoneAtAll)) {
            reading.meanings.push(format!(
                "NOT EXISTS (SELECT * FROM {})",
                view.part_sql(*part)
            ));
        }
        reading.meanings.extend(measures);
        reading.wishes.counted_values = things.counted_values;
        reading.wishes.each = things.asked_for;
        reading.wishes.mean_per = things.averaged;
        reading.wishes.counted = things.counted.first().copied();
        carried.add_to(&mut reading, &text);
        // A follow-up's period may differ from the one that the model reads in the earlier question.
        let is_evident = asked.previous.is_none();
        reading.conditions.extend(period.map(|period| Condition {
            is_evident,
            ..period
        }));

        if whole.has(WordList::Change) {
            let timespan = Timespan::of(asked.whole, asked.today);
            // « L'évolution de 2015 à 2020 » may be a series.
            let is_pair = matches!(timespan, Some(Timespan::Among(_)))
                || whole.has(WordList::ByHowMuch)
                || reading.shape.takes_share;
            reading.compared_periods = periods::compared(&whole, timespan);
            reading.shape.needs_change = is_pair && !reading.compared_periods.is_empty();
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
        let vocabulary = &whole.knowledge.vocabulary;
        let is_order = |term: &&Term| term.meaning.starts_with("ORDER BY");
        let own = vocabulary.terms(text.message);
        let mut terms = vocabulary.terms(whole.message);
        // « Et la plus froide ? » takes back the order of the earlier question.
        if own.iter().any(is_order) {
            terms.retain(|term| {
                !is_order(term) || own.iter().any(|own| own.meaning == term.meaning)
            });
        }
        for term in terms {
            match whole.view.flat_expression(&term.meaning) {
                Some(sql) if is_condition(&term.meaning, whole.knowledge.dialect) => {
                    self.conditions.push(Condition::only(
                        sql,
                        None,
                        term.is_quoted_in(text.message),
                    ));
                }
                Some(sql) => self.measures.push(sql),
                None => self.meanings.push(term.meaning.clone()),
            }
        }
    }

    /// Fragments of SQL that the question calls for. A small model copies well, and reasons badly.
    ///
    /// Each takes half a second to read, so there is none for what is evident.
    pub fn hints(&self, has_grammar: bool) -> Vec<String> {
        let unforced = self
            .conditions
            .iter()
            .filter(|condition| !has_grammar || !condition.is_evident);
        let conditions = unforced.filter_map(|condition| condition.hint.clone());
        self.measures
            .iter()
            .chain(&self.meanings)
            .cloned()
            .chain(conditions)
            .collect()
    }
}

fn shape(text: &Text) -> Shape {
    // In another language, no form is ruled out.
    let may_have = |list| is_foreign(text.message) || text.has(list);
    let is_superlative = intent::has_superlative(&folded_words(text.message));
    let has_sign_alone = text
        .message
        .split('%')
        .rev()
        .skip(1)
        .any(|before| !before.trim_end().ends_with(char::is_numeric));
    let asks_percentage = text.has(WordList::AsksPercentage) || has_sign_alone;
    let is_share_in_a_name = |word: &Word| {
        let in_name = |field| {
            let words = name_words(&text.view.column(field).name);
            words.contains(&word.folded)
                && (WordList::RatioColumn.contains_any(&words)
                    || words.iter().any(|word| word == "pct"))
        };
        text.view.fields().any(in_name)
    };
    Shape {
        ranks: is_foreign(text.message) || is_superlative,
        takes_share: may_have(WordList::AsksShare) || text.message.contains('%'),
        needs_share: asks_percentage && !text.words.iter().any(is_share_in_a_name),
        sorts: may_have(WordList::Sorting),
        needs_change: false,
        may_mean_zero: may_have(WordList::Zero) || text.has(WordList::NoneAtAll),
        is_intricate: may_have(WordList::Intricate)
            || (is_superlative && text.has(WordList::AsksGroups)),
        is_foreign: is_foreign(text.message),
        averages: may_have(WordList::AsksAverage),
        compares: may_have(WordList::Above) || text.has(WordList::Below),
        negates: may_have(WordList::Negation) || text.has(WordList::Without),
        has_alternatives: text.has(WordList::Or),
    }
}

fn wishes(text: &Text, whole: &Text, shape: Shape) -> Wishes {
    let grains = [
        (WordList::EachMonth, DatePart::Month),
        (WordList::EachQuarter, DatePart::Quarter),
        (WordList::EachYear, DatePart::Year),
    ];
    let grain_in = |text: &Text| {
        grains
            .into_iter()
            .find_map(|(list, grain)| text.has(list).then_some(grain))
    };
    let grain = grain_in(text).or(grain_in(whole));
    let summaries = [(WordList::AsksAverage, "avg"), (WordList::AsksTotal, "sum")];
    let summary = summaries
        .into_iter()
        .find(|&(list, _)| text.has(list) || (text.only_filters() && whole.has(list)));
    Wishes {
        one_winner: shape.ranks && !whole.has(WordList::AsksGroups),
        one_event: whole.has(WordList::OneEvent),
        has_none: whole.has(WordList::NoneAtAll),
        whole_rows: !text.has(WordList::AsksName),
        summary: summary
            .map(|(_, function)| function)
            .filter(|_| !whole.has(WordList::AsksGroups) && !whole.has(WordList::Every)),
        grain,
        mean_per_period: grain
            .filter(|_| whole.has(WordList::OnAverage) && whole.has(WordList::AsksTotal)),
        ..Wishes::default()
    }
}
