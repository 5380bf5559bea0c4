//! Finds where a text names rows: by their labels, by other values of the same columns, or by periods.

use std::ops::Range;

use super::evidence::{Evidence, name_key};
use crate::domain::text::Word;
use crate::language::calendar;
use crate::language::lexicon::WordList;
use crate::language::mentions::{Date, Mention, Mentioned};
use crate::language::spelling::key;
use crate::language::stemming::stem;
use crate::language::units::{Unit, name_words};
use crate::language::when::When;
use crate::source::values::ValueIndex;

const MAX_WORDS_IN_NAME: usize = 10;
/// A shorter word must be written with a capital to be a name, or it could be an article.
const MIN_LOWER_CASE_BYTES: usize = 3;
/// How many words before a name can make it the thing that another is compared with.
const REFERENCE_LOOKBACK: usize = 4;

#[derive(Clone, Debug)]
pub struct Named {
    /// Indexes in the words of the text.
    pub words: Range<usize>,
    pub subject: Subject,
    /// It is what something else is compared with, as in « devant Brest ».
    pub is_reference: bool,
}

#[derive(Clone, Debug)]
pub enum Subject {
    /// Any of these, which are indexes in [`Evidence::names`].
    Names(Vec<usize>),
    /// A stored value of this dimension, which no result has.
    Absent(String),
    /// From the first to the last. They are the same for one period.
    Periods(When, When),
}

impl Named {
    /// What sort of thing it names. `None` for a period.
    pub fn dimension(&self, evidence: &Evidence) -> Option<String> {
        match &self.subject {
            Subject::Names(names) => Some(evidence.names[*names.first()?].dimension.clone()),
            Subject::Absent(dimension) => Some(dimension.clone()),
            Subject::Periods(..) => None,
        }
    }

    pub fn is_range(&self) -> bool {
        matches!(self.subject, Subject::Periods(first, last) if first != last)
    }
}

pub struct Finder<'a> {
    pub text: &'a str,
    pub words: &'a [Word],
    pub mentions: &'a [Mention],
    pub evidence: &'a Evidence,
    pub values: &'a ValueIndex,
}

impl Finder<'_> {
    /// In the order of the text, with no overlap.
    pub fn find(&self) -> Vec<Named> {
        let mut found: Vec<Named> = Vec::new();
        let mut index = 0;
        while index < self.words.len() {
            let Some((subject, end)) = self.subject_at(index) else {
                index += 1;
                continue;
            };
            let named = Named {
                words: index..end,
                is_reference: self.is_reference(index, found.last()),
                subject,
            };
            index = end;
            if !found
                .last_mut()
                .is_some_and(|last| self.extend_period(last, &named))
            {
                found.push(named);
            }
        }
        found
    }

    /// What is named from a word on, and the index of the word that follows.
    fn subject_at(&self, start: usize) -> Option<(Subject, usize)> {
        // « Go » and « M » may be stored values, but after a number they are its unit.
        let follows_number = start > 0 && self.mention_at(start - 1).is_some_and(|mention| matches!(&mention.value, Mentioned::Number(number) if number.year().is_none()));
        let is_unit = || {
            let number_end = self.words[start - 1].range.end;
            let unit = Unit::starting(&self.text[number_end..]);
            unit.is_some_and(|(_, length)| number_end + length > self.words[start].range.start)
        };
        if follows_number && is_unit() {
            return None;
        }
        let period = self
            .period_at(start)
            .map(|(when, end)| (Subject::Periods(when, when), end));
        let candidates = [period, self.absent_name_at(start), self.name_at(start)];
        // The longest wins, and the last of those that tie.
        let longest = candidates.into_iter().flatten().max_by_key(|(_, end)| *end);
        longest.or_else(|| self.part_of_name_at(start))
    }

    fn phrases(&self, start: usize) -> impl Iterator<Item = (usize, Vec<&str>)> {
        let last_end = self.words.len().min(start + MAX_WORDS_IN_NAME);
        (start + 1..=last_end).rev().map(move |end| {
            let words = self.words[start..end].iter();
            (end, words.map(|word| word.folded.as_str()).collect())
        })
    }

    fn name_at(&self, start: usize) -> Option<(Subject, usize)> {
        self.phrases(start).find_map(|(end, phrase)| {
            let mut names = self.evidence.by_key.get(&name_key(&phrase))?.clone();
            if end == start + 1 {
                names.retain(|&name| self.may_be_whole_name(start, name));
            }
            (!names.is_empty()).then_some((Subject::Names(names), end))
        })
    }

    fn may_be_whole_name(&self, index: usize, name: usize) -> bool {
        let word = &self.words[index];
        let name = &self.evidence.names[name];
        if name.is_number {
            return self.is_numbered_thing(index, &name.dimension);
        }
        let is_common =
            word.folded.len() < MIN_LOWER_CASE_BYTES || WordList::StopWord.contains(&word.folded);
        let has_digit = word.folded.contains(char::is_numeric);
        !is_common || has_digit || (word.is_capitalised && !self.opens_sentence(index))
    }

    /// As in « client 102 », « n° 102 » or the first cell of a table's row.
    fn is_numbered_thing(&self, index: usize, dimension: &str) -> bool {
        let word = &self.words[index];
        let is_whole_number = self
            .mention_at(index)
            .is_none_or(|mention| mention.range == word.range);
        let before = self.text[..word.range.start].trim_end_matches([' ', '*', '\u{a0}']);
        let opens_row = before
            .strip_suffix('|')
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('\n'));
        let follows_noun = index.checked_sub(1).is_some_and(|previous| {
            let previous = stem(&self.words[previous].folded);
            name_words(dimension)
                .iter()
                .any(|own| stem(own) == previous)
        });
        is_whole_number
            && (opens_row
                || before.ends_with(['#', '°'])
                || (follows_noun && before.ends_with(char::is_alphabetic)))
    }

    /// One word of a longer name, such as a first name.
    fn part_of_name_at(&self, index: usize) -> Option<(Subject, usize)> {
        let word = &self.words[index];
        let is_distinctive = word.is_capitalised
            && word.folded.len() >= MIN_LOWER_CASE_BYTES
            && !WordList::StopWord.contains(&word.folded);
        let names = self
            .evidence
            .by_word
            .get(&word.folded)
            .filter(|_| is_distinctive)?;
        Some((Subject::Names(names.clone()), index + 1))
    }

    fn absent_name_at(&self, start: usize) -> Option<(Subject, usize)> {
        if !self.words[start].is_capitalised
            || WordList::StopWord.contains(&self.words[start].folded)
        {
            return None;
        }
        self.phrases(start).find_map(|(end, phrase)| {
            let stored = self.values.with_key(&key(&phrase.join(" ")));
            let dimensions = stored.iter().map(|stored| stored.column.to_lowercase());
            let is_known = |dimension: &String| {
                let mut results = self.evidence.results.iter();
                results.any(|rows| rows.dimensions.contains(dimension))
                    || self
                        .evidence
                        .names
                        .iter()
                        .any(|name| name.cell.is_none() && name.dimension == *dimension)
            };
            let is_partly_named = phrase
                .iter()
                .all(|word| self.evidence.by_word.contains_key(*word));
            let dimension = dimensions
                .into_iter()
                .find(is_known)
                .filter(|_| !is_partly_named)?;
            Some((Subject::Absent(dimension), end))
        })
    }

    fn period_at(&self, start: usize) -> Option<(When, usize)> {
        let word = &self.words[start];
        let after = &self.text[word.range.end..];
        match self
            .mention_at(start)
            .map(|mention| (&mention.value, &mention.range))
        {
            Some((Mentioned::Date(readings), range)) => {
                let length = self.words[start..]
                    .iter()
                    .take_while(|word| word.range.start < range.end)
                    .count();
                // `03/04/2024` could be in either month.
                let when = match &readings[..] {
                    [first, second] if first.month != second.month => When::year(first.year?),
                    _ => when_of(readings.first()?),
                };
                return Some((when, start + length));
            }
            Some((Mentioned::Number(number), _)) => {
                let year = number.year()?;
                // « 1950 commandes » is a count.
                let is_measured = || {
                    self.evidence
                        .all_points()
                        .any(|point| self.evidence.value(point) == Some(year.into()))
                };
                let is_count = number.unit.ends_with('s')
                    && !WordList::StopWord.contains(&number.unit)
                    && is_measured();
                return (!is_count).then_some((When::year(year), start + 1));
            }
            Some(_) => return None,
            None => {}
        }
        // "May" is the month only with a capital.
        if word.folded == "may" && !word.is_capitalised {
            return None;
        }
        let next: Vec<_> = self.words[start..]
            .iter()
            .take(2)
            .map(|word| &word.folded)
            .collect();
        if let Some((when, length)) = When::starting(&next) {
            return Some((when, start + length));
        }
        let looks_abbreviated =
            after.starts_with('.') || (word.is_capitalised && !self.opens_sentence(start));
        let month = calendar::month_in_date(&word.folded).filter(|_| looks_abbreviated)?;
        Some((When::month(month), start + 1))
    }

    /// Joins « T3 » and « 2024 » into one period, or « janvier » and « mars » into a range. Says whether it did.
    fn extend_period(&self, last: &mut Named, next: &Named) -> bool {
        let (Subject::Periods(first, end), &Subject::Periods(added, _)) =
            (&mut last.subject, &next.subject)
        else {
            return false;
        };
        let between = &self.words[last.words.end..next.words.start];
        let gap = self.text
            [self.words[last.words.end - 1].range.end..self.words[next.words.start].range.start]
            .trim_matches([' ', '*', '\u{a0}']);
        let follows_between = last
            .words
            .start
            .checked_sub(1)
            .is_some_and(|index| WordList::Between.contains(&self.words[index].folded));
        let is_range = match between {
            [] => ["-", "–", "/"].contains(&gap),
            [word] if WordList::And.contains(&word.folded) => follows_between,
            [word] => WordList::RangeConnector.contains(&word.folded) && !gap.contains(','),
            _ => false,
        };
        let is_adjacent = gap.is_empty() || WordList::Of.contains(gap);
        if is_range {
            *end = added;
        } else if is_adjacent && end.agrees_with(added) {
            *end = end.with(added);
        } else {
            return false;
        }
        // In « de mai à juin 2024 », the year is that of both.
        first.year = first.year.or(end.year);
        if !is_range && first.agrees_with(*end) {
            *first = *end;
        }
        last.words.end = next.words.end;
        true
    }

    fn is_reference(&self, start: usize, previous: Option<&Named>) -> bool {
        for index in (start.saturating_sub(REFERENCE_LOOKBACK)..start).rev() {
            if self.opens_sentence(index + 1) {
                return false;
            }
            // The second of « devant Brest et Nice » is one too.
            if let Some(previous) = previous.filter(|previous| previous.words.contains(&index)) {
                return previous.is_reference;
            }
            let word = &self.words[index].folded;
            if WordList::Reference.contains(word) {
                // « Tandis que » compares nothing.
                return index == 0 || !WordList::Contrast.contains(&self.words[index - 1].folded);
            }
            let gap = &self.text[self.words[index].range.end..self.words[index + 1].range.start];
            if self.mention_at(index).is_some()
                || gap.contains([',', ';', ':', '(', ')', '|'])
                || WordList::ClauseBreak.contains(word) && !WordList::And.contains(word)
            {
                return false;
            }
        }
        false
    }

    fn mention_at(&self, index: usize) -> Option<&Mention> {
        let start = self.words[index].range.start;
        let next = self
            .mentions
            .partition_point(|mention| mention.range.end <= start);
        self.mentions
            .get(next)
            .filter(|mention| mention.range.start <= start)
    }

    fn opens_sentence(&self, index: usize) -> bool {
        let Some(previous) = index.checked_sub(1) else {
            return true;
        };
        let gap = &self.text[self.words[previous].range.end..self.words[index].range.start];
        gap.contains(['.', '!', '?']) || (gap.contains('\n') && !gap.contains(['|', '-', '*']))
    }
}

fn when_of(date: &Date) -> When {
    When {
        year: date.year,
        day: date.day,
        ..When::month(date.month)
    }
}
