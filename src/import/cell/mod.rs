//! What a cell's text could be, before anything is known of its column.

mod date;
mod number;

pub use self::date::{Moment, Order, is_month};
pub use self::number::{Mark, Number};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    Empty,
    Missing(Missing),
    Number(Number),
    /// Digits that would lose something as a number, such as `01400`.
    Code,
    /// Such as `< 0,03`: it belongs among numbers, and is not one.
    Bound,
    Moment(Moment),
    /// Microseconds since midnight.
    Time(i64),
    Boolean(bool),
    Text,
}

/// How surely a mark means that there is no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Missing {
    Always,
    /// `NA` is also Namibia, and `-` a grade.
    UnlessCode,
    /// Only among numbers or dates.
    UnlessText,
}

const ALWAYS_MISSING: &[&str] = &["null", "n/a", "\\n", "(null)", "(vide)", "(blank)"];
const SPREADSHEET_ERRORS: &[&str] = &[
    "#n/a", "#div/0!", "#value!", "#valeur!", "#ref!", "#name?", "#nom?", "#num!", "#nombre!",
    "#null!", "#nul!",
];
const MISSING_UNLESS_CODE: &[&str] = &["na", "-", "–", "—", "--"];
const MISSING_UNLESS_TEXT: &[&str] = &[
    "nan", "nat", "none", "nil", "nd", "n.d.", "n.d", "n/d", "nc", "n.c.", "n.c", "n/c", "n.a.",
    "ns", "n.s.", "s.o.", "so", ".", "..", "...", "…", "?", "///", ":",
];

impl Cell {
    /// `is_typed` is for a workbook's own numbers, which are written here with a decimal point.
    #[inline]
    pub fn read(text: &str, is_typed: bool) -> Self {
        let bytes = text.as_bytes();
        let Some(first) = bytes.first() else {
            return Self::Empty;
        };
        // 0xc3 begins the accented letters, for which asking Unicode is slow.
        let is_word = (*first == 0xc3 || text.starts_with(char::is_alphabetic))
            && !text.starts_with("CHF")
            && !text.starts_with("EUR");
        let value = match first.to_ascii_lowercase() {
            _ if !is_word => date::iso(bytes)
                .or_else(|| number::plain(bytes, is_typed))
                .or_else(|| number::read(text, is_typed))
                .or_else(|| date::read(text)),
            // Most texts go no further, by their first letter: it begins no month, then no word that we know.
            b'j' | b'f' | b'm' | b'a' | b's' | b'o' | b'n' | b'd'
                if bytes[bytes.len() - 1].is_ascii_digit() =>
            {
                date::read(text)
            }
            b'n' | b's' | b't' | b'v' | b'f' if text.len() <= 6 => None,
            _ => return Self::Text,
        };
        value.unwrap_or_else(|| {
            if text.len() > 16 {
                Self::Text
            } else {
                Self::of_word(text)
            }
        })
    }

    fn of_word(text: &str) -> Self {
        let is_in = |marks: &[&str]| marks.iter().any(|mark| mark.eq_ignore_ascii_case(text));
        let bounded = || {
            text.strip_prefix(['<', '>', '≤', '≥'])
                .map(|rest| rest.trim_start_matches(['=', ' ']))
        };
        if is_in(ALWAYS_MISSING) || (text.starts_with('#') && is_in(SPREADSHEET_ERRORS)) {
            Self::Missing(Missing::Always)
        } else if text.len() <= 3 && is_in(MISSING_UNLESS_CODE) {
            Self::Missing(Missing::UnlessCode)
        } else if text.len() <= 4 && is_in(MISSING_UNLESS_TEXT) {
            Self::Missing(Missing::UnlessText)
        } else if is_in(&["true", "vrai", "false", "faux"]) {
            Self::Boolean(!text.starts_with(['f', 'F']))
        } else if is_in(&["traces", "trace"])
            || bounded().is_some_and(|rest| number::read(rest, false).is_some())
        {
            Self::Bound
        } else {
            Self::Text
        }
    }

    pub fn is_blank(&self) -> bool {
        matches!(self, Self::Empty | Self::Missing(_))
    }
}

#[cfg(test)]
mod tests;
