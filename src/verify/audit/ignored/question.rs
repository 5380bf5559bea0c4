//! Finds the stored values and the periods that a question names.

use std::ops::Range;

use jiff::civil::Date;

use crate::domain::Grain;
use crate::domain::text::{Word, words};
use crate::language::fiscal::FiscalPeriod;
use crate::language::lexicon::WordList;
use crate::language::mentions::overlap;
use crate::language::periods::{Span, periods};
use crate::language::seasons::Season;
use crate::language::spelling::key;
use crate::language::stemming::without_inflection;
use crate::language::when::When;
use crate::source::values::{StoredValue, ValueIndex};

/// A real question has fewer conditions than this.
pub const MAX_CONDITIONS: usize = 12;
/// How many words before a value can turn it into one to leave out.
const LOOKBACK: usize = 4;
const ENDINGS: [&str; 6] = ["", "e", "s", "es", "ee", "ees"];
/// A shorter word is too like others to be matched without its ending.
const MIN_INFLECTED_BYTES: usize = 4;
/// A shorter word is a part of the grammar, and no value.
const MIN_WORD_BYTES: usize = 3;
const YEAR_JOINERS: [char; 3] = ['-', '–', '/'];
const BOUNDS: [WordList; 4] = [
    WordList::Before,
    WordList::After,
    WordList::Since,
    WordList::Excluding,
];
/// A question has these words whether or not the data holds them too.
const ORDINARY_WORDS: [WordList; 15] = {
    use WordList::*;
    [
        StopWord,
        CommonWord,
        MeanWord,
        SumWord,
        High,
        Low,
        OtherRow,
        Rise,
        Fall,
        Request,
        Leads,
        Ordinary,
        UsualHeader,
        Greater,
        Lesser,
    ]
};

pub enum Wanted {
    Value(WantedValue),
    Period(WantedPeriod),
    Fiscal(FiscalPeriod),
}

pub struct WantedValue {
    /// The columns that hold it.
    pub stored: Vec<StoredValue>,
    /// It is written as a proper name, so it counts even in a table that the query does not read.
    pub is_name: bool,
    pub is_excluded: bool,
}

pub struct WantedPeriod {
    pub when: When,
    /// It only bounds the wanted period, as in « avant 2020 ».
    pub is_bound: bool,
    /// It is counted from today.
    pub is_relative: bool,
}

pub struct Question<'a> {
    text: &'a str,
    words: Vec<Word>,
}

impl<'a> Question<'a> {
    pub fn new(text: &'a str) -> Self {
        let words = words(text);
        Self { text, words }
    }

    /// Each with its bytes in the question.
    pub fn conditions(
        &self,
        today: Date,
        values: &ValueIndex,
        is_schema_word: &dyn Fn(&str) -> bool,
    ) -> Vec<(Range<usize>, Wanted)> {
        let mut named = self.values(values);
        named.retain(|(range, _)| !self.is_ordinary(range, is_schema_word));
        let mut periods = self.periods(today);
        periods.truncate(MAX_CONDITIONS);
        // « Cuvée 1912 » is a name.
        periods.retain(|(period, _)| {
            let holds_it = |name: &Range<usize>| overlap(name, period) && name.len() > period.len();
            !named.iter().any(|(name, _)| holds_it(name))
        });

        let mut found = Vec::new();
        for (range, when) in periods.iter().cloned() {
            let period = WantedPeriod {
                when,
                is_bound: self.is_bound(&range),
                is_relative: !self.text[range.clone()].contains(char::is_numeric),
            };
            found.push((range, Wanted::Period(period)));
        }
        for (range, stored) in named.into_iter().take(MAX_CONDITIONS) {
            let is_period = periods.iter().any(|(period, _)| overlap(period, &range));
            if is_period || self.is_included(&range) {
                continue;
            }
            let value = WantedValue {
                stored,
                is_name: range.start > 0
                    && self.text[range.clone()].starts_with(char::is_uppercase),
                is_excluded: self.follows(&range, WordList::Excluding),
            };
            found.push((range, Wanted::Value(value)));
        }
        found
    }

    /// As in « avant 2020 », and for each year of « la saison 2024-2025 ».
    fn is_bound(&self, range: &Range<usize>) -> bool {
        let is_joined = self.text[..range.start].ends_with(YEAR_JOINERS)
            || self.text[range.end..].starts_with(YEAR_JOINERS);
        is_joined || BOUNDS.iter().any(|&list| self.follows(range, list))
    }

    fn periods(&self, today: Date) -> Vec<(Range<usize>, When)> {
        let mut found = Vec::new();
        for period in periods(self.text, today) {
            let when = match period.span {
                Span::Day(day) => When::around(day, Grain::Day),
                Span::Month(month) => When::month(month),
                Span::Year(year) => When::year(year),
            };
            found.push((period.range, when));
        }
        for index in 0..self.words.len() {
            found.extend(self.season_at(index));
            found.extend(self.quarter_at(index));
        }
        found
    }

    fn season_at(&self, index: usize) -> Option<(Range<usize>, When)> {
        let word = &self.words[index];
        let previous = &self.words[index.checked_sub(1)?];
        let season = Season::named(&previous.folded, &word.folded)?;
        // The middle month is in the season however that is defined.
        Some((word.range.clone(), When::month(season.months()[1])))
    }

    fn quarter_at(&self, index: usize) -> Option<(Range<usize>, When)> {
        let words = &self.words[index..];
        let next: Vec<_> = words.iter().take(2).map(|word| &word.folded).collect();
        let (when, length) = When::starting(&next)?;
        let is_quarter = when.quarter.is_some() && when.month.is_none();
        is_quarter.then(|| (words[0].range.start..words[length - 1].range.end, when))
    }

    fn values(&self, values: &ValueIndex) -> Vec<(Range<usize>, Vec<StoredValue>)> {
        let mut found = Vec::new();
        for mention in values.exact_mentions(self.text) {
            // « CA en » is not Caen.
            let count = |text: &str| words(text).len();
            if count(&self.text[mention.range.clone()]) == 1 || count(&mention.stored.value) > 1 {
                found.push((mention.range, values.with_key(&key(&mention.stored.value))));
            }
        }
        for word in &self.words {
            if found.len() >= MAX_CONDITIONS {
                break;
            }
            let is_known = found.iter().any(|(range, _)| overlap(range, &word.range));
            let stored = inflections(&word.folded, values);
            if !is_known && !stored.is_empty() {
                found.push((word.range.clone(), stored));
            }
        }
        found
    }

    fn is_ordinary(&self, range: &Range<usize>, is_schema_word: &dyn Fn(&str) -> bool) -> bool {
        let mut words = self.words.iter().filter(|word| overlap(&word.range, range));
        words.all(|word| {
            let is_listed = ORDINARY_WORDS
                .iter()
                .any(|list| list.contains(&word.folded));
            is_listed || is_schema_word(&word.folded)
        })
    }

    /// « Résiliés compris » asks for no condition.
    fn is_included(&self, range: &Range<usize>) -> bool {
        let next = self.words.iter().find(|word| word.range.start >= range.end);
        self.follows(range, WordList::Including)
            || next.is_some_and(|word| WordList::Including.contains(&word.folded))
    }

    /// Whether one of the few words before these bytes is in the list.
    fn follows(&self, range: &Range<usize>, list: WordList) -> bool {
        let end = self
            .words
            .partition_point(|word| word.range.end <= range.start);
        let before = &self.words[end.saturating_sub(LOOKBACK)..end];
        before.iter().any(|word| list.contains(&word.folded))
    }
}

/// « Les commandes annulées » names the status `annulée`.
fn inflections(word: &str, values: &ValueIndex) -> Vec<StoredValue> {
    let mut stored = Vec::new();
    if word.len() >= MIN_INFLECTED_BYTES {
        let root = without_inflection(word);
        for ending in ENDINGS {
            stored.extend(values.with_key(&format!("{root}{ending}")));
        }
    } else if word.len() >= MIN_WORD_BYTES {
        stored = values.with_key(word);
    }
    // A code in capitals, such as `NAM`, is not a word.
    stored.retain(|stored| stored.value.contains(char::is_lowercase));
    stored
}
