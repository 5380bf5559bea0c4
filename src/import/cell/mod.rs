//! What a cell's text could be, before anything is known of its column.

mod date;
mod duration;
mod number;
#[cfg(test)]
mod tests;

pub use self::date::{
    ByOrder, DateOrder, MICROSECONDS_PER_DAY, MICROSECONDS_PER_SECOND, Moment, SECONDS_PER_DAY,
    is_month, read_compact, read_month,
};
pub use self::duration::Duration;
pub use self::number::{ByMark, DecimalMark, MAX_EXACT_FLOAT, Number, Unit};
use crate::language::lexicon::WordList;

/// The first byte of the accented letters of Western languages, in UTF-8.
pub const ACCENTED_LETTER_START: u8 = 0xc3;
// These spare most texts any search in the lexicon. A test checks that they let all of its words through.
const MONTH_INITIALS: &[u8] = b"jfmasond";
const KEYWORD_INITIALS: &[u8] = b"nstvf";
const LONGEST_KEYWORD: usize = 6;
const LONGEST_MISSING_UNLESS_CODE: usize = 3;
const LONGEST_MISSING_UNLESS_TEXT: usize = 4;
/// Anything longer that is not a number or a date is text.
const LONGEST_SPECIAL_VALUE: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    Empty,
    Missing(Missing),
    Number(Number),
    /// Digits that would lose something as a number, such as `01400`.
    Code,
    /// Such as `< 0,03`. It belongs among numbers, and is not one.
    Bound,
    Moment(Moment),
    /// Microseconds since midnight.
    Time(i64),
    Boolean(bool),
    Text,
}

/// When a mark such as `N/A` means that there is no value, from the surest to the least sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Missing {
    Always,
    /// `NA` is also Namibia, and `-` is also a grade.
    UnlessCode,
    /// Only among numbers or dates.
    UnlessText,
}

/// Where a cell's text comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// The file holds it as text.
    Text,
    /// It is a workbook's own number or date, which we wrote out, with a decimal point.
    Typed,
    /// The same, with a format that gives it a unit. A currency's sign follows the number, after a space.
    Formatted(Unit),
    /// It is empty, because a merged cell to its left covers it.
    Merged,
}

impl Cell {
    pub fn of_text(text: &str) -> Self {
        Self::read(text, Origin::Text)
    }

    #[inline]
    pub fn read(text: &str, origin: Origin) -> Self {
        let Some(initial) = text.as_bytes().first().map(u8::to_ascii_lowercase) else {
            return Self::Empty;
        };
        if let Origin::Formatted(unit) = origin {
            return Self::formatted(text, unit);
        }
        if !begins_with_word(text) {
            return date::read_iso(text.as_bytes())
                .or_else(|| number::read_plain(text.as_bytes(), origin))
                .or_else(|| number::read(text, origin))
                .or_else(|| date::read(text))
                .unwrap_or_else(|| Self::special_value_or_text(text));
        }
        let ends_with_digit = text.as_bytes().last().is_some_and(u8::is_ascii_digit);
        if ends_with_digit && MONTH_INITIALS.contains(&initial) {
            date::read(text).unwrap_or_else(|| Self::special_value_or_text(text))
        } else if text.len() <= LONGEST_KEYWORD && KEYWORD_INITIALS.contains(&initial) {
            Self::special_value_or_text(text)
        } else {
            Self::Text
        }
    }

    #[cold]
    fn formatted(text: &str, unit: Unit) -> Self {
        let digits = text.split(' ').next().unwrap_or(text);
        match Self::read(digits, Origin::Typed) {
            Self::Number(number) => Self::Number(Number {
                unit: Some(unit),
                ..number
            }),
            other => other,
        }
    }

    fn special_value_or_text(text: &str) -> Self {
        if text.len() > LONGEST_SPECIAL_VALUE {
            return Self::Text;
        }
        let is_in = |list: WordList| list.contains_ignoring_case(text);
        if is_in(WordList::AlwaysMissing)
            || (text.starts_with('#') && is_in(WordList::SpreadsheetError))
        {
            Self::Missing(Missing::Always)
        } else if text.len() <= LONGEST_MISSING_UNLESS_CODE && is_in(WordList::MissingUnlessCode) {
            Self::Missing(Missing::UnlessCode)
        } else if text.len() <= LONGEST_MISSING_UNLESS_TEXT && is_in(WordList::MissingUnlessText) {
            Self::Missing(Missing::UnlessText)
        } else if is_in(WordList::True) {
            Self::Boolean(true)
        } else if is_in(WordList::False) {
            Self::Boolean(false)
        } else if is_in(WordList::TraceAmount) || is_inequality(text) {
            Self::Bound
        } else {
            Self::Text
        }
    }

    pub fn is_blank(&self) -> bool {
        matches!(self, Self::Empty | Self::Missing(_))
    }
}

/// The code of a currency is not counted as a word, since it may begin a number.
#[inline]
fn begins_with_word(text: &str) -> bool {
    // Asking Unicode about an accented letter is slow.
    let is_accented = text.as_bytes().first() == Some(&ACCENTED_LETTER_START);
    (is_accented || text.starts_with(char::is_alphabetic))
        && !text.starts_with("CHF")
        && !text.starts_with("EUR")
}

fn is_inequality(text: &str) -> bool {
    let Some(rest) = text.strip_prefix(['<', '>', '≤', '≥']) else {
        return false;
    };
    number::read(rest.trim_start_matches(['=', ' ']), Origin::Text).is_some()
}
