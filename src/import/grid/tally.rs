//! Counts what the cells of each column could be.

use std::ops::Range;

use jiff::Timestamp;
use jiff::tz::Offset;

use super::row::Row;
use crate::domain::{Remark, RemarkKind};
use crate::import::Result;
use crate::import::cell::{
    ByMark, ByOrder, Cell, DateOrder, DecimalMark, Missing, Moment, Number, Unit,
};
use crate::import::problem::check_width;

/// A float keeps any number that has this many digits.
pub const SAFE_FLOAT_DIGITS: i16 = 15;
/// The years 1954 to 2091, as a spreadsheet counts days.
pub const SERIAL_DAYS: Range<f64> = 20_000.0..70_000.0;
const LIKELY_YEARS: Range<i128> = 1950..2100;
/// A column is plainly text once its texts outnumber its other values by this many.
const DECISIVE_TEXTS: u64 = 1000;

pub struct Tallies {
    pub columns: Vec<Tally>,
    max_columns: usize,
}

impl Tallies {
    pub fn new(width: usize, max_columns: usize) -> Self {
        Self {
            columns: vec![Tally::new(); width],
            max_columns,
        }
    }

    /// A row that is wider than those before it adds columns.
    pub fn add(&mut self, rows: &[Row]) -> Result<()> {
        for row in rows {
            if row.cells.len() > self.columns.len() && row.width() > self.columns.len() {
                check_width(row.width(), self.max_columns)?;
                self.columns.resize(row.width(), Tally::new());
            }
        }
        for (index, tally) in self.columns.iter_mut().enumerate() {
            for row in rows {
                tally.add(Place { row, index });
            }
        }
        Ok(())
    }
}

/// Where a cell is. Its text is fetched only when it is needed, which is seldom.
#[derive(Clone, Copy)]
struct Place<'a> {
    row: &'a Row,
    index: usize,
}

impl<'a> Place<'a> {
    #[inline]
    fn text(self) -> &'a str {
        self.row.text(self.index)
    }
}

#[derive(Clone)]
pub struct Tally {
    /// The cells that are neither empty nor marked as missing.
    pub values: u64,
    pub missing_marks: u64,
    pub numbers: Numbers,
    pub dates: Dates,
    pub times: u64,
    pub booleans: u64,
    pub bounds: u64,
    pub codes: u64,
    /// Such as `2A`, which suggests that the numbers beside it are codes too.
    pub has_lettered_code: bool,
    /// In bytes.
    pub longest: usize,
    pub has_lower_case: bool,
    /// The cells that are plain text.
    pub texts: Remark,
}

#[derive(Clone, Default)]
pub struct Numbers {
    pub count: u64,
    /// How many can be read with that mark and not with the other.
    pub only_with: ByMark<u64>,
    /// Whether any has decimals when it is read with that mark.
    pub has_fraction: ByMark<bool>,
    /// The first that the two marks read differently.
    pub ambiguous: Option<String>,
    /// Those that are written like `4,417,08`.
    pub doubled_marks: Option<Remark>,
    /// The most digits that one has. Numbers that a float keeps for certain are not counted.
    pub most_digits: i16,
    /// The same, for the digits before the decimal mark.
    pub most_whole_digits: i16,
    pub most_decimals: i16,
    /// Whether the digits of one are too many for an `i64`.
    pub overflows: bool,
    pub units: Vec<Unit>,
    pub with_unit: u64,
    /// How many could be a spreadsheet's count of days.
    pub serial_dates: u64,
    /// How many could be a month, such as `10.2024`.
    pub months: u64,
    pub outline: OutlineNumbers,
}

/// Whether numbers such as `1.1` and `1.10` are those of the chapters of an outline.
#[derive(Clone, Default)]
pub struct OutlineNumbers {
    is_ruled_out: bool,
    /// A bit for each chapter that has a section of one digit.
    with_short_section: u128,
    /// The same, for a section such as 10 or 20.
    with_round_section: u128,
}

impl OutlineNumbers {
    #[inline]
    fn add(&mut self, number: &Number, place: Place) {
        // A chapter alone changes nothing, and a column of small integers would have all its texts read.
        let is_chapter = number.scales.point == Some(0)
            && number.unit.is_none()
            && (0..u128::BITS.into()).contains(&number.digits);
        if self.is_ruled_out || is_chapter {
            return;
        }
        let text = place.text();
        let (chapter, section) = text.split_once('.').unwrap_or((text, ""));
        let chapter = chapter.parse().ok().and_then(|bit| 1_u128.checked_shl(bit));
        match (chapter, section.as_bytes()) {
            (Some(chapter), [b'1'..=b'9']) => self.with_short_section |= chapter,
            (Some(chapter), [b'1'..=b'3', b'0']) => self.with_round_section |= chapter,
            (Some(_), [] | [b'1'..=b'3', b'1'..=b'9']) => {}
            // Such as the 05 or the 50 of a price.
            _ => self.is_ruled_out = true,
        }
    }

    pub fn is_likely(&self) -> bool {
        !self.is_ruled_out && self.with_short_section & self.with_round_section != 0
    }
}

#[derive(Clone, Default)]
pub struct Dates {
    pub count: u64,
    /// How many are written in a way that does not show their order.
    pub uncertain: u64,
    /// How many are real dates in that order.
    pub valid: ByOrder<u64>,
    /// The first that is another day if its month comes first.
    pub ambiguous: Option<String>,
    /// The first whose year has two digits, with its text.
    pub short_year: Option<(String, Moment)>,
    pub has_time: bool,
    /// The lowest and the highest of their offsets from UTC.
    pub offsets: Option<(i16, i16)>,
    /// Their first and last year, as long as all are in January when the day comes first.
    pub januaries: Option<(i16, i16)>,
}

impl Tally {
    fn new() -> Self {
        Self {
            values: 0,
            missing_marks: 0,
            numbers: Numbers::default(),
            dates: Dates::default(),
            times: 0,
            booleans: 0,
            bounds: 0,
            codes: 0,
            has_lettered_code: false,
            longest: 0,
            has_lower_case: false,
            texts: Remark::new(RemarkKind::Strays, ""),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.values == 0 && self.missing_marks == 0
    }

    #[inline]
    fn add(&mut self, place: Place) {
        let length = place.row.text_length(place.index);
        match place.row.cell(place.index) {
            Cell::Empty => return,
            Cell::Missing(missing) => {
                self.missing_marks += 1;
                if *missing == Missing::UnlessText {
                    self.longest = self.longest.max(length);
                }
                return;
            }
            Cell::Number(number) => self.numbers.add(number, place),
            Cell::Moment(moment) => self.dates.add(moment, place),
            Cell::Time(_) => self.times += 1,
            Cell::Boolean(_) => self.booleans += 1,
            Cell::Bound => self.bounds += 1,
            Cell::Code => self.codes += 1,
            Cell::Text => self.add_text(place),
        }
        self.values += 1;
        self.longest = self.longest.max(length);
    }

    #[inline]
    fn add_text(&mut self, place: Place) {
        // Codes no longer matter once the column is plainly text, and looking for them takes time.
        let is_plainly_text = self.texts.count * 2 >= self.values + DECISIVE_TEXTS;
        if is_plainly_text && self.has_lower_case {
            self.texts.count += 1;
            return;
        }
        let text = place.text();
        if !self.has_lettered_code && !is_plainly_text {
            self.has_lettered_code =
                text.bytes().any(|byte| byte.is_ascii_digit()) && !text.contains(' ');
        }
        if !self.has_lower_case {
            self.has_lower_case = text.contains(char::is_lowercase);
        }
        self.texts.add(place.row.line, text);
    }
}

impl Numbers {
    #[inline]
    fn add(&mut self, number: &Number, place: Place) {
        self.count += 1;
        if !number.is_typed {
            self.note_mark(number, place);
        }
        self.note_digits(number);
        self.outline.add(number, place);
        if let Some(unit) = number.unit {
            self.with_unit += 1;
            if !self.units.contains(&unit) {
                self.units.push(unit);
            }
        } else if SERIAL_DAYS.contains(&number.value(DecimalMark::Point)) {
            self.serial_dates += 1;
        }
        if may_be_month(number) {
            self.months += 1;
        }
        if number.has_doubled_mark {
            let remark = self
                .doubled_marks
                .get_or_insert_with(|| Remark::new(RemarkKind::DoubledMark, ""));
            remark.add(place.row.line, place.text());
        }
    }

    fn note_mark(&mut self, number: &Number, place: Place) {
        match number.scales {
            ByMark {
                point: Some(_),
                comma: None,
            } => self.only_with.point += 1,
            ByMark {
                point: None,
                comma: Some(_),
            } => self.only_with.comma += 1,
            _ if self.ambiguous.is_none() && number.is_ambiguous() => {
                self.ambiguous = Some(place.text().into())
            }
            _ => {}
        }
    }

    fn note_digits(&mut self, number: &Number) {
        const FIRST_LONG_NUMBER: u128 = 10_u128.pow(SAFE_FLOAT_DIGITS as u32);
        let with_point = number.scale(DecimalMark::Point);
        let with_comma = number.scale(DecimalMark::Comma);
        // Writing these only when they change is much quicker.
        if with_point != 0 && !self.has_fraction.point {
            self.has_fraction.point = true;
        }
        if with_comma != 0 && !self.has_fraction.comma {
            self.has_fraction.comma = true;
        }
        if with_point.max(with_comma) > self.most_decimals {
            self.most_decimals = with_point.max(with_comma);
        }

        let magnitude = number.digits.unsigned_abs();
        // An exponent can make it negative.
        let fewest_decimals = with_point.min(with_comma);
        if magnitude >= FIRST_LONG_NUMBER || fewest_decimals < 0 {
            let digit_count = magnitude.checked_ilog10().map_or(1, |log| log as i16 + 1);
            self.most_digits = self.most_digits.max(digit_count);
            self.most_whole_digits = self.most_whole_digits.max(digit_count - fewest_decimals);
            self.overflows |= i64::try_from(number.digits).is_err();
        }
    }
}

fn may_be_month(number: &Number) -> bool {
    if number.scales.point != Some(4) {
        return false;
    }
    let month = number.digits / 10_000;
    let year = number.digits % 10_000;
    (1..=12).contains(&month) && LIKELY_YEARS.contains(&year)
}

impl Dates {
    fn add(&mut self, moment: &Moment, place: Place) {
        self.count += 1;
        if !moment.is_certain {
            self.uncertain += 1;
        }
        if moment.days.day_first.is_some() {
            self.valid.day_first += 1;
        }
        if moment.days.month_first.is_some() {
            self.valid.month_first += 1;
        }
        if moment.days.year_first.is_some() {
            self.valid.year_first += 1;
        }
        if self.ambiguous.is_none() && moment.is_ambiguous() {
            self.ambiguous = Some(place.text().into());
        }
        if self.short_year.is_none() && moment.has_short_year {
            self.short_year = Some((place.text().into(), *moment));
        }
        self.has_time |= moment.time != 0;
        if let Some(offset) = moment.offset {
            self.offsets = Some(widened(self.offsets, offset));
        }
        if self.count == 1 || self.januaries.is_some() {
            self.januaries = year_if_january(moment).map(|year| widened(self.januaries, year));
        }
    }
}

fn widened(bounds: Option<(i16, i16)>, value: i16) -> (i16, i16) {
    let (lowest, highest) = bounds.unwrap_or((value, value));
    (lowest.min(value), highest.max(value))
}

fn year_if_january(moment: &Moment) -> Option<i16> {
    let timestamp = Timestamp::from_microsecond(moment.microseconds(DateOrder::DayFirst)?).ok()?;
    let date = Offset::UTC.to_datetime(timestamp);
    (date.month() == 1).then_some(date.year())
}
