//! What a cell's text could be, before anything is known of its column.

mod date;
mod duration;
mod keyword;
mod number;
#[cfg(test)]
mod tests;

pub use self::date::{
    ByOrder, DateOrder, MICROSECONDS_PER_DAY, MICROSECONDS_PER_SECOND, Moment, SECONDS_PER_DAY,
    is_month, read_compact, read_month,
};
pub use self::duration::Duration;
pub use self::number::{ByMark, DecimalMark, MAX_EXACT_FLOAT, Number, Unit};

/// The first byte of the accented letters of Western languages, in UTF-8.
pub const ACCENTED_LETTER_START: u8 = 0xc3;
/// Spares most texts from being read as dates.
const MONTH_INITIALS: &[u8] = b"jfmasond";
/// Anything longer that is not a number or a date is text.
const LONGEST_BOUND: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
// A tag of its own is quicker to test than one that is packed into the values.
#[repr(u8)]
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

    pub fn read(text: &str, origin: Origin) -> Self {
        let mut cell = Self::Empty;
        cell.set(text, origin);
        cell
    }

    /// Reads a text in place. Moving a cell that was just built takes as long as reading it.
    #[inline(always)]
    pub fn set(&mut self, text: &str, origin: Origin) {
        let bytes = text.as_bytes();
        if bytes.is_empty() {
            *self = Self::Empty;
        } else if let Origin::Formatted(unit) = origin {
            *self = Self::formatted(text, unit);
        } else if begins_with_word(text) {
            self.set_words(text);
        } else if let Some(moment) = date::read_plain(bytes) {
            *self = Self::Moment(moment);
        } else if let Some(number) = number::read_plain(bytes, origin) {
            *self = Self::Number(number);
        } else {
            *self = Self::of_digits_or_signs(text, origin);
        }
    }

    #[inline]
    fn set_words(&mut self, text: &str) {
        let may_be_date = matches!(
            text.as_bytes(),
            [initial, .., b'0'..=b'9'] if MONTH_INITIALS.contains(&initial.to_ascii_lowercase())
        );
        if may_be_date && let Some(date) = date::read(text) {
            *self = date;
        } else if let Some(keyword) = keyword::read(text) {
            *self = *keyword;
        } else {
            *self = Self::Text;
        }
    }

    #[inline(never)]
    fn of_digits_or_signs(text: &str, origin: Origin) -> Self {
        number::read(text, origin)
            .or_else(|| date::read(text))
            .or_else(|| keyword::read(text).copied())
            .unwrap_or(if is_bound(text) {
                Self::Bound
            } else {
                Self::Text
            })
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

fn is_bound(text: &str) -> bool {
    let Some(rest) = text.strip_prefix(['<', '>', '≤', '≥']) else {
        return false;
    };
    let figure = rest.trim_start_matches(['=', ' ']);
    text.len() <= LONGEST_BOUND && number::read(figure, Origin::Text).is_some()
}
