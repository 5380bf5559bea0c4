//! Dates and times as people write them. Only the column can say whether the day or the month comes first.

use jiff::civil::Date;

use super::Cell;
use crate::domain::text::folded_words;
use crate::language::calendar;

/// As spreadsheets on Windows do: 49 is 2049, and 50 is 1950.
const FIRST_OLD_YEAR: i32 = 50;
const SECOND: i64 = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Day,
    Month,
    Year,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    /// Days since 1970, under each [`Order`] that gives a real date.
    pub days: [Option<i32>; 3],
    /// Microseconds since midnight, less the zone's offset.
    pub time: i64,
    pub is_zoned: bool,
    pub has_short_year: bool,
    /// Written so that the order cannot be doubted.
    pub is_certain: bool,
}

impl Moment {
    fn certain(day: i32) -> Self {
        Self {
            days: [Some(day); 3],
            time: 0,
            is_zoned: false,
            has_short_year: false,
            is_certain: true,
        }
    }

    pub fn microseconds(&self, order: Order) -> Option<i64> {
        Some(i64::from(self.days[order as usize]?) * 86_400 * SECOND + self.time)
    }
}

fn day_number(year: i32, month: i32, day: i32) -> Option<i32> {
    let date = Date::new(
        year.try_into().ok()?,
        month.try_into().ok()?,
        day.try_into().ok()?,
    )
    .ok()?;
    (date.duration_since(Date::constant(1970, 1, 1)).as_secs() / 86_400)
        .try_into()
        .ok()
        .filter(|_| year > 0)
}

fn digits(bytes: &[u8]) -> Option<i32> {
    bytes.iter().try_fold(0, |sum, byte| {
        byte.is_ascii_digit()
            .then(|| sum * 10 + i32::from(byte - b'0'))
    })
}

/// `2024-12-31` alone, which is most dates and worth a short cut.
#[inline]
pub fn iso(bytes: &[u8]) -> Option<Cell> {
    let [_, _, _, _, b'-', _, _, b'-', _, _] = bytes else {
        return None;
    };
    let day = day_number(
        digits(&bytes[..4])?,
        digits(&bytes[5..7])?,
        digits(&bytes[8..])?,
    )?;
    Some(Cell::Moment(Moment::certain(day)))
}

pub fn read(text: &str) -> Option<Cell> {
    (4..=40).contains(&text.len()).then_some(())?;
    let mut scanner = Scanner(text);
    let Some(mut moment) = scanner.date() else {
        let mut scanner = Scanner(text);
        return scanner
            .time()
            .filter(|_| scanner.0.is_empty())
            .map(Cell::Time);
    };
    if !scanner.0.is_empty() {
        scanner.skip(&['T', ' ', ',', 'à']).then_some(())?;
        moment.time = scanner.time()?;
        moment.is_zoned = !scanner.0.is_empty();
        moment.time -= if moment.is_zoned {
            scanner.offset()?
        } else {
            0
        };
    }
    moment
        .days
        .iter()
        .any(Option::is_some)
        .then_some(Cell::Moment(moment))
}

/// Whether a text is a month, with or without its year: `janvier`, `janv-25`, `2025-01`, `01/2025`.
pub fn is_month(text: &str) -> bool {
    let number = |word: &str| word.parse::<u16>().ok();
    let is_pair = |year: &str, month: &str| {
        number(year).is_some_and(|year| (1900..=2100).contains(&year))
            && month.len() == 2
            && number(month).is_some_and(|month| (1..=12).contains(&month))
    };
    let is_name = |word: &str| calendar::month_in_date(word).is_some();
    match &folded_words(text)[..] {
        [name] => is_name(name),
        [one, other] if is_name(one) => number(other).is_some(),
        [one, other] if is_name(other) => number(one).is_some_and(|year| year >= 1900),
        [one, other] => text.contains(['-', '/']) && (is_pair(one, other) || is_pair(other, one)),
        _ => false,
    }
}

enum Field<'a> {
    /// Its value, and how many digits it was written with.
    Digits(i32, usize),
    Word(&'a str),
}

struct Scanner<'a>(&'a str);

impl<'a> Scanner<'a> {
    fn take(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.0.split_at(
            self.0
                .find(|letter| !is_wanted(letter))
                .unwrap_or(self.0.len()),
        );
        self.0 = rest;
        taken
    }

    fn skip(&mut self, letters: &[char]) -> bool {
        !self.take(|letter| letters.contains(&letter)).is_empty()
    }

    fn eat(&mut self, start: &str) -> bool {
        self.0
            .strip_prefix(start)
            .map(|rest| self.0 = rest)
            .is_some()
    }

    fn number(&mut self, longest: usize) -> Option<(i32, usize)> {
        let run = self.take(|letter| letter.is_ascii_digit());
        (1..=longest)
            .contains(&run.len())
            .then(|| Some((digits(run.as_bytes())?, run.len())))?
    }

    fn field(&mut self) -> Option<Field<'a>> {
        match self.take(|letter| letter.is_alphabetic() && letter < '\u{250}') {
            "" => self
                .number(4)
                .map(|(value, length)| Field::Digits(value, length)),
            word => Some(Field::Word(word)),
        }
    }

    fn separator(&mut self) -> Option<&'a str> {
        self.eat("er");
        Some(self.take(|letter| matches!(letter, '/' | '-' | '.' | ' ' | ',' | '年' | '月')))
            .filter(|mark| !mark.is_empty())
    }

    fn date(&mut self) -> Option<Moment> {
        use Field::{Digits, Word};
        let fields = (
            self.field()?,
            self.separator()?,
            self.field()?,
            self.separator()?,
            self.field()?,
        );
        self.eat("日");
        let full = |year: i32, length| match length {
            2 if year < FIRST_OLD_YEAR => 2000 + year,
            2 => 1900 + year,
            _ => year,
        };
        let are_alike = |one: &str, other: &str| one == other && matches!(one, "/" | "-" | ".");
        match fields {
            (Digits(year, 4), one, Digits(month, ..=2), other, Digits(day, ..=2))
                if are_alike(one, other) || one == "年" =>
            {
                day_number(year, month, day).map(Moment::certain)
            }
            (Digits(day, ..=2), _, Word(name), _, Digits(year, length @ (2 | 4)))
            | (Word(name), _, Digits(day, ..=2), _, Digits(year, length @ (2 | 4))) => {
                let month = calendar::month_in_date(folded_words(name).first()?)?;
                let day = day_number(full(year, length), month.into(), day)?;
                Some(Moment {
                    has_short_year: length == 2,
                    ..Moment::certain(day)
                })
            }
            (
                Digits(first, a @ ..=2),
                one,
                Digits(second, b @ ..=2),
                other,
                Digits(third, length @ (2 | 4)),
            ) => {
                // 1.2.10 is a version.
                (are_alike(one, other) && (one != "." || length == 4 || a + b == 4))
                    .then_some(())?;
                let year = full(third, length);
                let year_first =
                    day_number(full(first, 2), second, third).filter(|_| length == 2 && a == 2);
                let days = [
                    day_number(year, second, first),
                    day_number(year, first, second),
                    year_first,
                ];
                Some(Moment {
                    days,
                    time: 0,
                    is_zoned: false,
                    has_short_year: length == 2,
                    is_certain: false,
                })
            }
            _ => None,
        }
    }

    fn sixtieths(&mut self) -> Option<i64> {
        self.number(2)
            .filter(|&(value, length)| length == 2 && value < 60)
            .map(|(value, _)| value.into())
    }

    fn time(&mut self) -> Option<i64> {
        let mut hour = i64::from(self.number(2)?.0);
        let minute = self.eat(":").then(|| self.sixtieths())??;
        let second = if self.eat(":") { self.sixtieths()? } else { 0 };
        let (fraction, places) = if self.eat(".") {
            self.number(9)?
        } else {
            (0, 0)
        };
        self.skip(&[' ', '\u{202f}']);
        if self.eat("AM") || self.eat("am") {
            hour %= 12;
        } else if self.eat("PM") || self.eat("pm") {
            hour = hour % 12 + 12;
        }
        let fraction = i64::from(fraction) * SECOND / 10_i64.pow(places.try_into().ok()?);
        (hour < 24).then_some((hour * 3600 + minute * 60 + second) * SECOND + fraction)
    }

    /// All that is left, as a zone.
    fn offset(&mut self) -> Option<i64> {
        if matches!(self.0, "Z" | "UTC") {
            return Some(0);
        }
        let sign = if self.eat("-") {
            -1
        } else {
            self.eat("+").then_some(1)?
        };
        let (hours, minutes) = match self.number(4)? {
            (both, 4) => (both / 100, i64::from(both % 100)),
            (hours, _) => (hours, if self.eat(":") { self.sixtieths()? } else { 0 }),
        };
        (self.0.is_empty() && hours < 24)
            .then_some(sign * (i64::from(hours) * 60 + minutes) * 60 * SECOND)
    }
}
