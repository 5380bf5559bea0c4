//! A figure of an answer with the words around it, which say how it is meant.

use std::ops::{Range, RangeInclusive};

use super::rounding::{Bound, Precision};
use crate::domain::text::folded_words;
use crate::language::lexicon::WordList;
use crate::language::mentions::{Date, Mention, Mentioned, Number, Reading};

/// How far before and after a figure its neighbouring words are looked for.
const BYTES_BEFORE: usize = 40;
const BYTES_AFTER: usize = 12;
/// Only this much of a longer sentence is read on each side, so that the cost of a figure is bounded.
const MAX_HALF_SENTENCE_BYTES: usize = 300;
/// Spaces, and the stars of Markdown's emphasis.
const PADDING: [char; 4] = [' ', '\u{a0}', '\u{202f}', '*'];
pub const SENTENCE_BREAKS: [&str; 4] = ["\n", ". ", "! ", "? "];

pub struct Claim<'a> {
    /// The whole answer.
    text: &'a str,
    mention: Mention,
    /// The words just before the figure, folded, the nearest first.
    words_before: Vec<String>,
}

impl<'a> Claim<'a> {
    pub fn new(text: &'a str, mention: Mention) -> Self {
        let start = mention.range.start;
        let from = text.floor_char_boundary(start.saturating_sub(BYTES_BEFORE));
        let mut words_before = folded_words(&text[from..start]);
        words_before.reverse();
        Self {
            text,
            mention,
            words_before,
        }
    }

    pub fn range(&self) -> Range<usize> {
        self.mention.range.clone()
    }

    pub fn value(&self) -> &Mentioned {
        &self.mention.value
    }

    pub fn number(&self) -> Option<&Number> {
        match self.value() {
            Mentioned::Number(number) => Some(number),
            Mentioned::Date(_) | Mentioned::Time { .. } => None,
        }
    }

    /// Its sentence, or its line of a list or a table.
    pub fn sentence(&self) -> &'a str {
        sentence_around(self.text, self.range())
    }

    /// The exact values that these readings of the figure can stand for: one interval for each.
    pub fn intervals_of(&self, readings: &[Reading]) -> Vec<RangeInclusive<f64>> {
        let precision = Precision {
            is_approximate: self.is_approximate(),
            is_year: self.number().and_then(Number::year).is_some(),
            bound: self.bound(),
        };
        let interval = |&reading| precision.interval(reading);
        readings.iter().map(interval).collect()
    }

    /// Whether the figure is a fair way to write `value`, whatever its sign.
    pub fn could_mean(&self, value: f64) -> bool {
        let readings = self.number().map_or(&[][..], |number| &number.readings);
        self.intervals_of(readings)
            .iter()
            .any(|interval| interval.contains(&value.abs()))
    }

    /// Whether the figure is a fair way to write some reading of another number.
    pub fn could_mean_number(&self, other: &Number) -> bool {
        other
            .readings
            .iter()
            .any(|reading| self.could_mean(reading.value))
    }

    pub fn is_approximate(&self) -> bool {
        self.follows_within(2, WordList::Approximately) || self.text_before().ends_with(['~', '≈'])
    }

    /// Whether the figure is the year of a date, or its day, like the 3 in « du 3 au 14 août ».
    pub fn is_part_of(&self, date: &Date) -> bool {
        let Some(number) = self.number() else {
            return false;
        };
        if date.year.is_some_and(|year| number.year() == Some(year)) {
            return true;
        }
        let has_no_unit = number.unit.is_empty() || WordList::RangeConnector.contains(&number.unit);
        let opens_range =
            self.follows(WordList::Between) || self.text_after().starts_with(['-', '–']);
        let is_written_as_day =
            has_no_unit && (opens_range || self.follows(WordList::BeforeDayOfMonth));
        is_written_as_day
            && date
                .day
                .is_some_and(|day| number.integer() == Some(day.into()))
    }

    /// Whether its sentence states a threshold or a choice, as the conditions of a query do.
    pub fn states_a_condition(&self) -> bool {
        self.follows(WordList::NumberedThing)
            || self.sentence().contains(['<', '>', '≤', '≥', '='])
            || self.sentence_has(WordList::Condition)
    }

    /// Whether it is a total, as in « il y a 20 villes ». A result that was cut short cannot support one.
    pub fn states_a_total(&self) -> bool {
        self.follows_within(3, WordList::BeforeTotalCount)
    }

    /// Whether it is the start or the end of a period, as both dates are in « du 1er mai au 30 juin ».
    pub fn bounds_a_period(&self) -> bool {
        let opens_range = self.follows_within(2, WordList::BeforeRangeStart)
            && self.precedes(WordList::RangeConnector);
        let precedes_dash = self.text_after().trim_start().starts_with(['–', '→']);
        opens_range || precedes_dash || self.follows_within(2, WordList::BeforeRangeBound)
    }

    pub fn is_in_a_range(&self) -> bool {
        self.bounds_a_period() || self.precedes(WordList::RangeConnector)
    }

    /// Whether its sentence warns of a fault in the data.
    pub fn is_in_a_warning(&self) -> bool {
        let warnings = [
            WordList::Incomplete,
            WordList::Unfilled,
            WordList::Unmatched,
            WordList::Spelling,
        ];
        warnings.into_iter().any(|list| self.sentence_has(list))
    }

    pub fn is_rank(&self) -> bool {
        let before = self.text_before();
        let before_bar = before.strip_suffix('|');
        let starts_table_row =
            before_bar.is_some_and(|rest| rest.is_empty() || rest.ends_with('\n'));
        let follows_number_sign = before.ends_with(['#', '°']);
        starts_table_row || follows_number_sign || self.follows(WordList::BeforeRank)
    }

    pub fn bound(&self) -> Option<Bound> {
        let is_filler = |word: &&String| {
            WordList::DefiniteArticle.contains(word)
                || WordList::ThresholdNoun.contains(word)
                || WordList::All.contains(word)
        };
        let mut words = self.words_before.iter().filter(|word| !is_filler(word));
        let nearest = words.next()?;
        let comparative = if WordList::Than.contains(nearest) {
            words.next()
        } else {
            None
        };
        let is = |alone: WordList, before_than: WordList| {
            alone.contains(nearest)
                || comparative
                    .is_some_and(|word| before_than.contains(word) || alone.contains(word))
        };
        if is(WordList::Over, WordList::MoreBeforeThan) {
            Some(Bound::MoreThan)
        } else {
            is(WordList::Under, WordList::LessBeforeThan).then_some(Bound::LessThan)
        }
    }

    /// Whether the word just before the figure is in the list.
    pub fn follows(&self, list: WordList) -> bool {
        self.follows_within(1, list)
    }

    /// Whether one of the last `words` words before the figure is in the list.
    fn follows_within(&self, words: usize, list: WordList) -> bool {
        list.contains_any(self.words_before.iter().take(words))
    }

    /// Whether the word just after the figure is in the list.
    fn precedes(&self, list: WordList) -> bool {
        let end = self.mention.range.end;
        let after = &self.text[end..self.text.ceil_char_boundary(end + BYTES_AFTER)];
        folded_words(after)
            .first()
            .is_some_and(|word| list.contains(word))
    }

    fn sentence_has(&self, list: WordList) -> bool {
        list.contains_any(folded_words(self.sentence()))
    }

    pub fn text(&self) -> &'a str {
        &self.text[self.range()]
    }

    pub fn text_after(&self) -> &'a str {
        &self.text[self.mention.range.end..]
    }

    pub fn text_before(&self) -> &str {
        self.text[..self.mention.range.start].trim_end_matches(PADDING)
    }
}

/// The sentence or the line that holds a part of a text.
pub fn sentence_around(text: &str, part: Range<usize>) -> &str {
    let mut start = text.floor_char_boundary(part.start.saturating_sub(MAX_HALF_SENTENCE_BYTES));
    let mut end = text.ceil_char_boundary(part.end + MAX_HALF_SENTENCE_BYTES);
    for mark in SENTENCE_BREAKS {
        if let Some(index) = text[start..part.start].rfind(mark) {
            start += index + mark.len();
        }
        if let Some(distance) = text[part.end..end].find(mark) {
            end = part.end + distance;
        }
    }
    &text[start..end]
}
