//! A figure of an answer with the words around it, which say how it is meant.

use std::ops::{Range, RangeInclusive};

use super::rounding::{Bound, Precision};
use crate::domain::text::folded_words;
use crate::language::lexicon::WordList;
use crate::language::mentions::{Date, Mention, Mentioned, Number};

/// How far before and after a figure its neighbouring words are looked for.
const BYTES_BEFORE: usize = 40;
const BYTES_AFTER: usize = 12;
/// Spaces, and the stars of Markdown's emphasis.
const PADDING: [char; 4] = [' ', '\u{a0}', '\u{202f}', '*'];
const SENTENCE_BREAKS: [&str; 4] = ["\n", ". ", "! ", "? "];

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

    /// The exact values that the figure can stand for: one interval for each way to read it.
    pub fn intervals(&self) -> Vec<RangeInclusive<f64>> {
        let Some(number) = self.number() else {
            return Vec::new();
        };
        let precision = Precision {
            is_approximate: self.is_approximate(),
            is_year: number.year().is_some(),
            bound: self.bound(),
        };
        number
            .readings
            .iter()
            .map(|&reading| precision.interval(reading))
            .collect()
    }

    /// Whether the figure is a fair way to write `value`, whatever its sign.
    pub fn could_mean(&self, value: f64) -> bool {
        self.intervals()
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
        let is_written_as_day = has_no_unit && self.follows(WordList::BeforeDayOfMonth);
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

    /// Whether it is a temperature that cannot be negative. « Une baisse de 3 °C » may state -3, but « il a fait
    /// 3 °C » does not.
    pub fn is_positive_temperature(&self) -> bool {
        let is_temperature = self.number().is_some_and(|number| number.unit == "°");
        let has_minus_sign = self.text[self.range()].starts_with(['-', '−'])
            || self.text_before().ends_with(['-', '−', '–']);
        is_temperature && !has_minus_sign && !self.sentence_has(WordList::Negative)
    }

    /// Whether it is the start or the end of a period, as both dates are in « du 1er mai au 30 juin ».
    pub fn bounds_a_period(&self) -> bool {
        let opens_range = self.follows_within(2, WordList::BeforeRangeStart)
            && self.precedes(WordList::RangeConnector);
        opens_range || self.follows_within(2, WordList::BeforeRangeBound)
    }

    pub fn is_rank(&self) -> bool {
        let line_before = self.text_before().rsplit('\n').next().unwrap_or_default();
        let starts_table_row = line_before.trim() == "|";
        let follows_number_sign = line_before.ends_with(['#', '°']);
        starts_table_row || follows_number_sign || self.follows(WordList::BeforeRank)
    }

    fn bound(&self) -> Option<Bound> {
        let follows_than = self.follows(WordList::Than);
        let follows_more_than = follows_than && self.follows_within(2, WordList::MoreBeforeThan);
        if follows_more_than || self.follows(WordList::Over) {
            return Some(Bound::MoreThan);
        }
        let follows_less_than = follows_than && self.follows_within(2, WordList::LessBeforeThan);
        if follows_less_than || self.follows(WordList::Under) {
            return Some(Bound::LessThan);
        }
        None
    }

    /// Whether the word just before the figure is in the list.
    fn follows(&self, list: WordList) -> bool {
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

    fn text_before(&self) -> &str {
        self.text[..self.mention.range.start].trim_end_matches(PADDING)
    }
}

/// The sentence or the line that holds a part of a text.
pub fn sentence_around(text: &str, part: Range<usize>) -> &str {
    let mut start = 0;
    let mut end = text.len();
    for mark in SENTENCE_BREAKS {
        if let Some(index) = text[..part.start].rfind(mark) {
            start = start.max(index + mark.len());
        }
        if let Some(distance) = text[part.end..].find(mark) {
            end = end.min(part.end + distance);
        }
    }
    &text[start..end]
}
