//! Finds the months and the years in a question, a title or a name, and writes others in their place, in the same style.

use std::ops::Range;

use super::calendar;
use super::column_names::capitalised;
use super::lexicon::{WordList, english, french};
use super::when::When;
use crate::domain::text::{Word, folded_words, words};
use crate::domain::{Language, Month, Months};

const YEARS: std::ops::RangeInclusive<i32> = 1900..=2100;
const CENTURY: i32 = 2000;
const ELIDED_MONTHS: [i32; 3] = [4, 8, 10];

/// A period of a query, and what has become of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    pub from: Months,
    pub to: Months,
}

/// A month as a text writes it, such as « novembre », `nov.-26`, `2026_11` or `202611`.
pub struct MonthName {
    /// In bytes.
    range: Range<usize>,
    pub number: i32,
    year: Option<(Range<usize>, i32)>,
}

type Edit = (Range<usize>, String);

impl MonthName {
    pub fn all(text: &str) -> Vec<Self> {
        let words = words(text);
        (0..words.len())
            .filter_map(|index| Self::at(text, &words, index))
            .collect()
    }

    /// `None` unless the text names exactly one month.
    pub fn only(text: &str) -> Option<Self> {
        let mut all = Self::all(text);
        all.pop().filter(|_| all.is_empty())
    }

    fn at(text: &str, words: &[Word], index: usize) -> Option<Self> {
        let word = &words[index];
        let gap = |one: &Word, next: &Word| &text[one.range.end..next.range.start];
        let previous = index.checked_sub(1).map(|previous| &words[previous]);
        let next = words.get(index + 1);
        let with_range = |word: &Word, year| (word.range.clone(), year);
        let long_year = |word: &Word| year_in(&word.folded).map(|year| with_range(word, year));

        if let Some(number) = calendar::month_in_date(&word.folded) {
            let year = next.and_then(|next| match (gap(word, next), next.folded.parse::<i32>()) {
                ("-" | ".-" | "_" | "/", Ok(short)) if next.folded.len() == 2 => {
                    Some(with_range(next, CENTURY + short))
                }
                (gap, _) => long_year(next).filter(|_| gap.len() <= ". ".len()),
            });
            // In a sentence, « sept » is a number.
            let is_certain = calendar::month(&word.folded).is_some()
                || year.is_some()
                || !text.contains(' ')
                || text[word.range.end..].starts_with('.');
            return is_certain.then(|| Self {
                range: word.range.clone(),
                number: number.into(),
                year,
            });
        }
        let digits = &text[word.range.clone()];
        if let Some((year, month)) = digits
            .split_at_checked("YYYY".len())
            .filter(|(_, month)| month.len() == 2)
        {
            let middle = word.range.start + year.len();
            return Some(Self {
                range: middle..word.range.end,
                number: month_in(month)?,
                year: Some((word.range.start..middle, year_in(year)?)),
            });
        }
        let is_tied = |gap: &str| ["-", "_", "/"].contains(&gap);
        let before = previous
            .filter(|previous| is_tied(gap(previous, word)))
            .and_then(long_year);
        let after = next
            .filter(|next| is_tied(gap(word, next)))
            .and_then(long_year);
        Some(Self {
            range: word.range.clone(),
            number: month_in(digits)?,
            year: Some(before.or(after)?),
        })
    }

    pub fn month(&self) -> Option<Month> {
        self.year
            .as_ref()
            .map(|(_, year)| Month::new(*year, self.number))
    }

    /// The words of the text that are not this month, which its namesakes of other months share.
    pub fn rest(&self, text: &str) -> Vec<String> {
        let mut edits = vec![(self.range.clone(), " ".into())];
        edits.extend(
            self.year
                .iter()
                .map(|(range, _)| (range.clone(), " ".into())),
        );
        folded_words(&edited(text, edits))
    }

    /// The text with another month in the place of this one.
    pub fn replaced(&self, text: &str, month: Month, language: Language) -> String {
        edited(text, self.edits(text, month, language))
    }

    fn edits(&self, text: &str, month: Month, language: Language) -> Vec<Edit> {
        let written = &text[self.range.clone()];
        let mut edits: Vec<Edit> = self
            .year
            .iter()
            .map(|(range, _)| year_edit(range, month.year()))
            .collect();
        if written.starts_with(|letter: char| letter.is_ascii_digit()) {
            edits.push((self.range.clone(), format!("{:02}", month.number())));
            return edits;
        }
        let mut name = name_like(written, month.number(), language);
        // A name in SQL that has no accent may have no quotes either.
        if text.is_ascii() && text.contains('_') {
            name = name
                .replace('é', "e")
                .replace('û', "u")
                .replace('É', "E")
                .replace('Û', "U");
        }
        edits.push((self.range.clone(), name));
        edits.extend(self.edit_before(text, month));
        edits
    }

    /// « d'octobre » becomes « de novembre », and « le 30 novembre » becomes « le 31 décembre ».
    fn edit_before(&self, text: &str, month: Month) -> Option<Edit> {
        let previous = words(&text[..self.range.start]).pop()?;
        let (start, gap) = (
            previous.range.start,
            &text[previous.range.end..self.range.start],
        );
        if matches!(
            (previous.folded.as_str(), gap),
            ("de", " ") | ("d", "'" | "’")
        ) {
            let ending = if ELIDED_MONTHS.contains(&month.number()) {
                "'"
            } else {
                "e "
            };
            return Some((start + 1..self.range.start, ending.into()));
        }
        let own = self
            .month()
            .unwrap_or(Month::new(month.year(), self.number));
        let is_last_day = gap == " " && previous.folded == own.last_day().day().to_string();
        is_last_day.then(|| (previous.range, month.last_day().day().to_string()))
    }
}

pub fn year_in(digits: &str) -> Option<i32> {
    digits
        .parse()
        .ok()
        .filter(|year| digits.len() == "YYYY".len() && YEARS.contains(year))
}

fn month_in(digits: &str) -> Option<i32> {
    digits
        .parse()
        .ok()
        .filter(|month| digits.len() == "MM".len() && (1..=12).contains(month))
}

/// A year of two digits stays one.
fn year_edit(range: &Range<usize>, year: i32) -> Edit {
    match range.len() {
        2 => (range.clone(), format!("{:02}", year % 100)),
        _ => (range.clone(), year.to_string()),
    }
}

/// The name of a month, in the language, the length and the case of another.
fn name_like(written: &str, number: i32, language: Language) -> String {
    let folded = folded_words(written).concat();
    let is_in = |names: [&str; 12]| {
        names
            .iter()
            .any(|name| folded_words(name).contains(&folded))
    };
    let is_french = is_in(french::MONTH_NAMES) || is_in(french::MONTH_ABBREVIATIONS);
    let is_english = is_in(english::MONTH_NAMES) || is_in(english::MONTH_ABBREVIATIONS);
    let language = match (is_french, is_english) {
        (true, false) => Language::French,
        (false, true) => Language::English,
        _ => language,
    };
    let index = number as usize - 1;
    let name = match (language, calendar::month(&folded).is_some()) {
        (Language::French, true) => french::MONTH_NAMES[index],
        (Language::French, false) => french::SHORT_MONTH_NAMES[index].trim_end_matches('.'),
        (Language::English, true) => english::MONTH_NAMES[index],
        (Language::English, false) => &english::MONTH_NAMES[index][..3],
    };
    match (
        written.starts_with(char::is_uppercase),
        written.contains(char::is_lowercase),
    ) {
        (true, false) => name.to_uppercase(),
        (true, true) => capitalised(name),
        _ => name.to_lowercase(),
    }
}

/// Applies edits that may be in any order. One that overlaps an earlier one is dropped.
pub fn edited(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    let mut result = String::new();
    let mut copied_up_to = 0;
    for (range, replacement) in edits {
        if let Some(before) = text.get(copied_up_to..range.start) {
            result += before;
            result += &replacement;
            copied_up_to = range.end;
        }
    }
    result + &text[copied_up_to..]
}

/// Words a text for the periods that its query has moved to. A period that the query does not have is left alone.
pub struct Rewording<'a> {
    /// The shortest first, and among those the latest.
    pub moves: &'a [Move],
    pub first_month: i32,
    pub language: Language,
}

impl Rewording<'_> {
    pub fn apply(&self, text: &str) -> String {
        let words = words(text);
        let mut edits = Vec::new();
        let mut years_of_months = Vec::new();
        for name in MonthName::all(text) {
            years_of_months.extend(name.year.iter().map(|(range, _)| range.start));
            if let Some(month) = self.month(&name) {
                edits.extend(name.edits(text, month, self.language));
            }
        }
        for (index, word) in words.iter().enumerate() {
            edits.extend(self.part_of_year(&words[index..], text));
            if !years_of_months.contains(&word.range.start) {
                edits.extend(self.years(text, &words, index));
            }
        }
        // An edit that changes nothing must not hide one that does.
        edits.retain(|(range, replacement)| text[range.clone()] != *replacement);
        edited(text, edits)
    }

    fn month(&self, name: &MonthName) -> Option<Month> {
        let is_named = |month: Month| {
            month.number() == name.number && name.month().is_none_or(|named| named == month)
        };
        let lasts = self
            .moves
            .iter()
            .map(|moved| (moved.from.last, moved.to.last));
        let firsts = self
            .moves
            .iter()
            .map(|moved| (moved.from.first, moved.to.first));
        lasts
            .chain(firsts)
            .find(|(from, _)| is_named(*from))
            .map(|(_, to)| to)
    }

    /// A quarter or a half is counted on from the one that is written, whatever the calendar.
    fn part_of_year(&self, words: &[Word], text: &str) -> Option<Edit> {
        let folded: Vec<_> = words.iter().take(2).map(|word| &word.folded).collect();
        let (when, length) = When::starting(&folded).filter(|(when, _)| when.month.is_none())?;
        let (rank, months, letter) = match (when.quarter, when.half?, self.language) {
            (Some(quarter), _, Language::French) => (quarter, 3, "T"),
            (Some(quarter), _, Language::English) => (quarter, 3, "Q"),
            (None, half, Language::French) => (half, 6, "S"),
            (None, half, Language::English) => (half, 6, "H"),
        };
        let moved = self
            .moves
            .first()
            .filter(|moved| moved.from.count() % months == 0 && moved.from != moved.to)?;
        let rank = (i32::from(rank) - 1 + (moved.to.last - moved.from.last) / months)
            .rem_euclid(12 / months)
            + 1;
        let range = words[0].range.start..words[length - 1].range.end;
        let letter = if length == 1 {
            text.get(range.start..=range.start)?
        } else {
            letter
        };
        Some((range, format!("{letter}{rank}")))
    }

    /// The edits for a year by itself, or for a fiscal one such as `2026-27`.
    fn years(&self, text: &str, words: &[Word], index: usize) -> Vec<Edit> {
        let word = &words[index];
        let Some(year) = year_in(&word.folded) else {
            return Vec::new();
        };
        let end = words.get(index + 1).filter(|next| {
            ["-", "/", "_"].contains(&&text[word.range.end..next.range.start])
                && next
                    .folded
                    .parse::<i32>()
                    .is_ok_and(|end| end % 100 == (year + 1) % 100)
        });
        let is_fiscal = end.is_some()
            || words[..index]
                .last()
                .is_some_and(|previous| WordList::FiscalYear.contains(&previous.folded));
        let in_fiscal_years = self.moves.iter().map(|moved| {
            [moved.from.last, moved.to.last].map(|month| month.start_of_year(self.first_month))
        });
        let lasts = self
            .moves
            .iter()
            .map(|moved| [moved.from.last, moved.to.last]);
        let firsts = self
            .moves
            .iter()
            .map(|moved| [moved.from.first, moved.to.first]);
        let candidates: Vec<_> = match is_fiscal {
            true if self.first_month == 1 => firsts.rev().collect(),
            true => in_fiscal_years.collect(),
            false
                if self.first_month != 1
                    && self.moves.iter().all(|moved| moved.from.count() % 3 == 0) =>
            {
                in_fiscal_years.chain(lasts).collect()
            }
            false => lasts.chain(firsts).collect(),
        };
        let Some([_, to]) = candidates.into_iter().find(|[from, _]| from.year() == year) else {
            return Vec::new();
        };
        let end = end.map(|end| year_edit(&end.range, to.year() + 1));
        [year_edit(&word.range, to.year())]
            .into_iter()
            .chain(end)
            .collect()
    }
}
