//! What a question gives for its query: the conditions that it names or keeps, its numbers, and its shape.
//!
//! The hints that come with the question and the grammar of the reply are both made from this.

mod carried;
mod demonyms;
mod glossary;
mod measures;
mod names;
mod numbers;
mod periods;
mod seasons;
mod shape;
mod sql;
mod text;
mod things;
mod values;
mod weekdays;

use jiff::civil::Date;

use self::carried::Carried;
pub use self::numbers::Threshold;
use self::shape::{Shape, shape, wishes};
use self::text::Text;
use self::things::Things;
use crate::agent::context::knowledge::Knowledge;
use crate::agent::view::{Field, View, Wishes};
use crate::domain::Turn;
use crate::domain::text::words;
use crate::language::fiscal::fiscal_periods;
use crate::language::lexicon::WordList;
use crate::language::timespan::{Timespan, named_periods};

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

    /// `None` if there is no choice.
    fn among(choices: Vec<String>, fields: &[Field], is_certain: bool) -> Option<Self> {
        Some(Self {
            hint: Some(choices.first()?.clone()),
            fields: fields.to_vec(),
            is_evident: false,
            choices,
            is_certain,
        })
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

/// A message, and what it follows.
#[derive(Clone, Copy)]
pub struct Asked<'a> {
    pub message: &'a str,
    /// The message with the questions that it continues.
    pub whole: &'a str,
    /// Those questions, unless the message only swaps some of their words.
    pub earlier: Option<&'a str>,
    /// The turn whose conditions it starts from.
    pub previous: Option<&'a Turn>,
    pub today: Date,
}

impl Reading {
    pub fn of(knowledge: &Knowledge, view: &View, asked: Asked) -> Self {
        let fiscal =
            |message| fiscal_periods(message, knowledge.notes.fiscal_year_starts, asked.today);
        let timespan_of = |message| Timespan::with_fiscal(message, &fiscal(message), asked.today);
        let text_of = |message| Text {
            knowledge,
            view,
            message,
            words: words(message),
            taken: named_periods(message, asked.today)
                .into_iter()
                .map(|(range, _)| range)
                .chain(fiscal(message).into_iter().map(|period| period.range))
                .collect(),
        };
        let mut text = text_of(asked.message);
        let mut whole = text_of(asked.whole);
        let mut reading = Self {
            shape: shape(&whole),
            ..Self::default()
        };
        let carried = Carried::from(knowledge, view, asked.previous);

        let timespan = timespan_of(asked.message);
        let period = periods::read(&mut text, timespan.clone(), &carried);
        reading.conditions = values::read(&mut text);
        // The line of filters does not say the days of the week, so a follow-up finds them in the earlier question.
        let weekdays =
            weekdays::read(&mut text, &carried).or_else(|| weekdays::read(&mut whole, &carried));
        reading.conditions.extend(names::read(&mut text));
        reading.conditions.extend(weekdays);
        let season = seasons::read(&mut text, timespan.as_ref(), &carried);
        reading.conditions.extend(season);
        glossary::read(&mut reading, &text, &whole, asked.earlier);
        if reading.measures.is_empty() {
            reading.measures = measures::read(&whole);
        }
        reading.durations = measures::durations(&whole);
        let numbers = numbers::read(&mut text, reading.shape);
        reading.conditions.extend(numbers.codes);
        reading.thresholds = numbers.thresholds;
        reading.limit = numbers.limit;
        reading.shape.may_compare_measures &=
            reading.thresholds.is_empty() && asked.previous.is_none();
        if asked.previous.is_some() {
            let earlier = numbers::read(&mut whole, reading.shape);
            reading.keep_earlier_numbers(&text, earlier, &carried);
        }
        reading.guesses = values::guesses(&text, &reading.conditions);
        // A message that only changes the conditions asks for the same things as before.
        reading.only_filters =
            asked.previous.is_some() && (asked.earlier.is_none() || text.only_filters());
        reading.wishes = wishes(&text, &whole, &reading);
        if !reading.only_filters && text.has(WordList::AsksWhichOne) && !text.has_superlative() {
            reading.wishes.extreme = carried.extreme;
        }
        let has_new_period = carried.dates.is_empty() && timespan.is_some();
        reading.wishes.dates_events = has_new_period && periods::dates_events(&text);
        reading.wishes.dates_measures = has_new_period && periods::dates_measures(&text);
        // « Après mai » and « l'année d'avant » are periods.
        reading.shape.may_compare_dates &=
            !reading.only_filters && !matches!(timespan, Some(Timespan::Bounded(..)));
        reading.read_subject(&text, &whole);
        carried.add_to(&mut reading, &text);
        // A follow-up's period may differ from the one that the model reads in the earlier question.
        let is_evident = asked.previous.is_none();
        reading.conditions.extend(period.map(|period| Condition {
            is_evident,
            ..period
        }));

        if whole.has(WordList::Change) {
            let timespan = timespan_of(asked.whole);
            // « L'évolution de 2015 à 2020 » may be a series.
            let is_pair = matches!(timespan, Some(Timespan::Among(_)))
                || whole.has(WordList::ByHowMuch)
                || reading.shape.takes_share
                || (whole.has_superlative()
                    && (whole.has(WordList::Rise) || whole.has(WordList::Fall)));
            reading.compared_periods = periods::compared(&whole, timespan);
            reading.shape.needs_change = is_pair && !reading.compared_periods.is_empty();
        }
        reading.conditions.truncate(MAX_CONDITIONS);
        reading.thresholds.truncate(MAX_THRESHOLDS);
        reading
    }

    /// Finds the things and the measures that the question is about.
    fn read_subject(&mut self, text: &Text, whole: &Text) {
        let view = text.view;
        let asking = if self.only_filters { whole } else { text };
        let mut things = Things::read(asking);
        let mut all_things = Things::read(whole);
        things.averaged = measures::basket(asking).or(things.averaged);
        all_things.averaged = measures::basket(whole).or(all_things.averaged);
        let first_named = |text| things::named_parts(text).first().map(|&(_, part)| part);
        let subject = first_named(text).or(first_named(whole));

        let has_term = !self.measures.is_empty() || !self.meanings.is_empty();
        let measures = if has_term {
            Vec::new()
        } else {
            measures::named(asking, subject)
        };
        // A share that names no measure is a share of rows.
        if self.shape.needs_share && !has_term && measures.is_empty() {
            things.counted.extend(first_named(asking));
            self.meanings
                .extend(view.is_one_table().then(|| "count(*)".into()));
        }
        if things.counted.is_empty() && things::counts_the_same(text) {
            things.counted.extend(all_things.asked_for);
        }
        // « Et selon la région ? » asks for the same figure.
        let only_breaks_down = text.has(WordList::BeforeBreakdown) && measures.is_empty();
        self.meanings.extend(things.hints(asking));
        self.meanings.extend(measures);
        self.related = all_things.related;
        self.wishes = Wishes {
            subject,
            counted: things.counted.first().copied(),
            counted_values: things.counted_values,
            each: things.asked_for,
            mean_per: things
                .averaged
                .or(all_things.averaged.filter(|_| only_breaks_down)),
            ranked: things
                .ranked
                .or(all_things.ranked.filter(|_| !text.has_superlative())),
            ..self.wishes
        };
    }

    /// A ranking keeps its length, and a follow-up may ask again for a threshold that no filter holds.
    fn keep_earlier_numbers(&mut self, text: &Text, earlier: numbers::Numbers, carried: &Carried) {
        let asks_for_one = text.has_superlative() && text.has(WordList::AsksWhichOne);
        if !asks_for_one && !text.has(WordList::NoneAtAll) {
            self.limit = self.limit.or(earlier.limit);
        }
        if self.thresholds.is_empty() {
            self.thresholds.extend(carried.on_groups.iter().cloned());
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
