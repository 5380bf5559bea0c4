//! Reads the text of a date, a time, or both.

use std::ops::RangeInclusive;

use jiff::civil::Date;

use super::{ByOrder, LIKELY_YEARS, MICROSECONDS_PER_SECOND, Moment};
use crate::domain::text::folded_words;
use crate::import::cell::Cell;
use crate::language::calendar;

/// The 1st of January 1970, when that of the year 1 is day 1.
const DAYS_TO_EPOCH: i32 = 719_163;
/// As in spreadsheets on Windows, 49 is 2049 and 50 is 1950.
const FIRST_YEAR_OF_LAST_CENTURY: i32 = 50;
/// No date or time is written in fewer bytes, or in more.
const TEXT_LENGTHS: RangeInclusive<usize> = 4..=40;
const LAST_LATIN_LETTER: char = '\u{24f}';

/// A short cut for most dates, which are written like `2024-12-31` or `31/12/2024`.
#[inline(always)]
pub fn read_plain(bytes: &[u8]) -> Option<Moment> {
    match bytes {
        [_, _, _, _, b'-', _, _, b'-', _, _] => {
            let year = value_of(&bytes[..4])?;
            let month = value_of(&bytes[5..7])?;
            let day = value_of(&bytes[8..])?;
            days_since_epoch(year, month, day).map(Moment::certain)
        }
        [_, _, b'/', _, _, b'/', _, _, _, _] => {
            let first = value_of(&bytes[..2])?;
            let second = value_of(&bytes[3..5])?;
            let year = value_of(&bytes[6..])?;
            let days = ByOrder {
                day_first: days_since_epoch(year, second, first),
                month_first: days_since_epoch(year, first, second),
                year_first: None,
            };
            (days != ByOrder::default()).then_some(Moment::uncertain(days))
        }
        _ => None,
    }
}

pub fn read(text: &str) -> Option<Cell> {
    if !TEXT_LENGTHS.contains(&text.len()) {
        return None;
    }
    let mut scanner = Scanner { rest: text };
    let Some(mut moment) = scanner.date() else {
        return read_time_alone(text);
    };
    if !scanner.is_at_end() {
        if !scanner.skip_any(&['T', ' ', ',', 'à']) {
            return None;
        }
        moment.time = scanner.time()?;
    }
    if !scanner.is_at_end() {
        moment.offset = Some(scanner.zone_offset()?);
    }
    let is_real_date = moment.days != ByOrder::default();
    if is_real_date {
        Some(Cell::Moment(moment))
    } else {
        None
    }
}

/// Such as `20240115`. Only its column can tell that it is not a number.
pub fn read_compact(text: &str) -> Option<Cell> {
    let bytes: &[u8; 8] = text.as_bytes().try_into().ok()?;
    let year = value_of(&bytes[..4]).filter(is_likely_year)?;
    let days = days_since_epoch(year, value_of(&bytes[4..6])?, value_of(&bytes[6..])?)?;
    Some(Cell::Moment(Moment::certain(days)))
}

/// The first day of a month such as `janv.-24`, `March 2024` or `03/2024`.
pub fn read_month(text: &str) -> Option<Cell> {
    let mut scanner = Scanner { rest: text };
    let first = scanner.field()?;
    let separator = scanner.separator()?;
    let digits = scanner.digits(4).filter(|_| scanner.is_at_end())?;
    let has_dash_or_slash = separator.contains(['-', '/']);
    let month = match first {
        // "March 12" is a day.
        Field::Word(name) if digits.length == 4 || has_dash_or_slash => {
            calendar::month_in_date(folded_words(name).first()?)?.into()
        }
        Field::Number(month) if month.length == 2 && digits.length == 4 && has_dash_or_slash => {
            month.value
        }
        _ => return None,
    };
    let year = digits.as_year().filter(is_likely_year)?;
    let days = days_since_epoch(year, month, 1)?;
    Some(Cell::Moment(Moment::certain(days)))
}

fn is_likely_year(year: &i32) -> bool {
    u16::try_from(*year).is_ok_and(|year| LIKELY_YEARS.contains(&year))
}

fn read_time_alone(text: &str) -> Option<Cell> {
    let mut scanner = Scanner { rest: text };
    let time = scanner.time()?;
    if scanner.is_at_end() {
        Some(Cell::Time(time))
    } else {
        None
    }
}

#[inline]
fn days_since_epoch(year: i32, month: i32, day: i32) -> Option<i32> {
    if year <= 0 {
        return None;
    }
    let date = Date::new(
        year.try_into().ok()?,
        month.try_into().ok()?,
        day.try_into().ok()?,
    )
    .ok()?;
    // Subtracting one date from another takes several times as long.
    let past_years = year - 1;
    let leap_days = past_years / 4 - past_years / 100 + past_years / 400;
    Some(past_years * 365 + leap_days + i32::from(date.day_of_year()) - DAYS_TO_EPOCH)
}

fn value_of(digits: &[u8]) -> Option<i32> {
    let mut value = 0;
    for digit in digits {
        if !digit.is_ascii_digit() {
            return None;
        }
        value = value * 10 + i32::from(digit - b'0');
    }
    Some(value)
}

#[derive(Clone, Copy)]
struct Digits {
    value: i32,
    /// How many digits it was written with.
    length: usize,
}

impl Digits {
    fn may_be_day_or_month(self) -> bool {
        self.length <= 2
    }

    fn as_year(self) -> Option<i32> {
        match self.length {
            2 if self.value < FIRST_YEAR_OF_LAST_CENTURY => Some(2000 + self.value),
            2 => Some(1900 + self.value),
            4 => Some(self.value),
            _ => None,
        }
    }
}

/// One of the three parts of a date.
enum Field<'a> {
    Number(Digits),
    Word(&'a str),
}

/// Such as `3 avr. 2024` or `Apr 3, 2024`.
fn date_with_month_name(day: Digits, month_name: &str, year: Digits) -> Option<Moment> {
    if !day.may_be_day_or_month() {
        return None;
    }
    let full_year = year.as_year()?;
    let month = calendar::month_in_date(folded_words(month_name).first()?)?;
    let days = days_since_epoch(full_year, month.into(), day.value)?;
    Some(Moment {
        has_short_year: year.length == 2,
        ..Moment::certain(days)
    })
}

/// Such as `2024/04/03` or `03.04.24`.
fn numeric_date(
    [first, second, third]: [Digits; 3],
    [separator, next_separator]: [&str; 2],
) -> Option<Moment> {
    let has_usual_separators = separator == next_separator && matches!(separator, "/" | "-" | ".");
    if !second.may_be_day_or_month() {
        return None;
    }
    if first.length == 4
        && third.may_be_day_or_month()
        && (has_usual_separators || separator == "年")
    {
        return days_since_epoch(first.value, second.value, third.value).map(Moment::certain);
    }
    let has_short_year = third.length == 2;
    // Such as 1.2.10.
    let is_version = separator == "." && has_short_year && (first.length < 2 || second.length < 2);
    if !first.may_be_day_or_month() || !has_usual_separators || is_version {
        return None;
    }
    let year = third.as_year()?;
    let year_first = match first.as_year() {
        Some(year) if has_short_year => days_since_epoch(year, second.value, third.value),
        _ => None,
    };
    let days = ByOrder {
        day_first: days_since_epoch(year, second.value, first.value),
        month_first: days_since_epoch(year, first.value, second.value),
        year_first,
    };
    Some(Moment {
        has_short_year,
        ..Moment::uncertain(days)
    })
}

struct Scanner<'a> {
    rest: &'a str,
}

impl<'a> Scanner<'a> {
    fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self
            .rest
            .find(|letter| !is_wanted(letter))
            .unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    /// Returns whether there was anything to skip.
    fn skip_any(&mut self, letters: &[char]) -> bool {
        !self
            .take_while(|letter| letters.contains(&letter))
            .is_empty()
    }

    /// Returns whether the prefix was there.
    fn skip(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn digits(&mut self, max_length: usize) -> Option<Digits> {
        let text = self.take_while(|letter| letter.is_ascii_digit());
        if text.is_empty() || text.len() > max_length {
            return None;
        }
        Some(Digits {
            value: value_of(text.as_bytes())?,
            length: text.len(),
        })
    }

    fn field(&mut self) -> Option<Field<'a>> {
        let word = self.take_while(|letter| letter.is_alphabetic() && letter <= LAST_LATIN_LETTER);
        if word.is_empty() {
            self.digits(4).map(Field::Number)
        } else {
            Some(Field::Word(word))
        }
    }

    fn separator(&mut self) -> Option<&'a str> {
        // As in « 1er août ».
        self.skip("er");
        let separator =
            self.take_while(|letter| matches!(letter, '/' | '-' | '.' | ' ' | ',' | '年' | '月'));
        if separator.is_empty() {
            None
        } else {
            Some(separator)
        }
    }

    fn date(&mut self) -> Option<Moment> {
        use Field::{Number, Word};
        let first = self.field()?;
        let separator = self.separator()?;
        let second = self.field()?;
        let next_separator = self.separator()?;
        let third = self.field()?;
        self.skip("日");
        match (first, second, third) {
            (Number(first), Number(second), Number(third)) => {
                numeric_date([first, second, third], [separator, next_separator])
            }
            (Number(day), Word(month), Number(year)) | (Word(month), Number(day), Number(year)) => {
                date_with_month_name(day, month, year)
            }
            _ => None,
        }
    }

    fn minutes_or_seconds(&mut self) -> Option<i64> {
        let Digits { value, length } = self.digits(2)?;
        if length == 2 && value < 60 {
            Some(value.into())
        } else {
            None
        }
    }

    /// The decimals of a second, in microseconds.
    fn fraction(&mut self) -> Option<i64> {
        let Digits { value, length } = self.digits(9)?;
        Some(i64::from(value) * MICROSECONDS_PER_SECOND / 10_i64.pow(length as u32))
    }

    /// In microseconds since midnight.
    fn time(&mut self) -> Option<i64> {
        let mut hour = i64::from(self.digits(2)?.value);
        if !self.skip(":") {
            return None;
        }
        let minute = self.minutes_or_seconds()?;
        let second = if self.skip(":") {
            self.minutes_or_seconds()?
        } else {
            0
        };
        let fraction = if self.skip(".") { self.fraction()? } else { 0 };
        self.skip_any(&[' ', '\u{202f}']);
        if self.skip("AM") || self.skip("am") {
            hour %= 12;
        } else if self.skip("PM") || self.skip("pm") {
            hour = hour % 12 + 12;
        }
        if hour >= 24 {
            return None;
        }
        Some((hour * 3600 + minute * 60 + second) * MICROSECONDS_PER_SECOND + fraction)
    }

    /// Reads all that is left as a zone, and gives its offset in minutes.
    fn zone_offset(&mut self) -> Option<i16> {
        if matches!(self.rest, "Z" | "UTC") {
            return Some(0);
        }
        let is_negative = self.skip("-");
        if !is_negative && !self.skip("+") {
            return None;
        }
        let digits = self.digits(4)?;
        let mut hours = i64::from(digits.value);
        let mut minutes = 0;
        if digits.length == 4 {
            // As in `+0530`.
            minutes = hours % 100;
            hours /= 100;
        } else if self.skip(":") {
            minutes = self.minutes_or_seconds()?;
        }
        if !self.is_at_end() || hours >= 24 {
            return None;
        }
        let offset = i16::try_from(hours * 60 + minutes).ok()?;
        Some(if is_negative { -offset } else { offset })
    }
}
