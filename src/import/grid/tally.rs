//! Counts what a column's cells could be.

use crate::domain::{Remark, RemarkKind};
use crate::import::cell::{Cell, Mark, Missing, Moment, Number};

/// A float keeps any number of so many.
pub const SHORT_DIGITS: u32 = 15;
/// 1954 to 2091, as a spreadsheet counts days.
pub const SERIAL_DAYS: std::ops::Range<f64> = 20_000.0..70_000.0;

#[derive(Clone)]
pub struct Tally {
    /// Missing marks apart.
    pub values: u64,
    pub marks: u64,
    pub numbers: Numbers,
    pub dates: Dates,
    pub times: u64,
    pub booleans: u64,
    pub bounds: u64,
    pub codes: u64,
    /// Such as `2A`, among numbers that may be codes too.
    pub has_lettered_code: bool,
    pub longest: usize,
    pub has_lower_case: bool,
    /// The cells that are plain text.
    pub texts: Remark,
}

#[derive(Clone, Default)]
pub struct Numbers {
    pub count: u64,
    /// By [`Mark`]: those that can be read with it alone, and those that have decimals when read with it.
    pub only_with: [u64; 2],
    pub has_fraction: [bool; 2],
    /// The first that the two marks read differently.
    pub ambiguous: Option<String>,
    pub doubled: Option<Remark>,
    /// The most digits that one has: in all, before its decimal mark, and after. The first two ignore short numbers.
    pub most_digits: i16,
    pub most_whole_digits: i16,
    pub most_decimals: i16,
    pub overflows: bool,
    pub units: Vec<char>,
    pub with_unit: u64,
    pub serials: u64,
    /// Such as `10.2024`.
    pub months: u64,
}

#[derive(Clone, Default)]
pub struct Dates {
    pub count: u64,
    pub uncertain: u64,
    /// By [`super::super::cell::Order`].
    pub valid: [u64; 3],
    /// The first that is another day if its month comes first.
    pub ambiguous: Option<String>,
    pub short_year: Option<(String, Moment)>,
    pub has_time: bool,
    pub is_zoned: bool,
}

impl Default for Tally {
    fn default() -> Self {
        let (numbers, dates, texts) = (
            Numbers::default(),
            Dates::default(),
            Remark::new(RemarkKind::Strays, ""),
        );
        let (
            values,
            marks,
            times,
            booleans,
            bounds,
            codes,
            has_lettered_code,
            longest,
            has_lower_case,
        ) = Default::default();
        Self {
            values,
            marks,
            numbers,
            dates,
            times,
            booleans,
            bounds,
            codes,
            has_lettered_code,
            longest,
            has_lower_case,
            texts,
        }
    }
}

impl Tally {
    #[inline]
    pub fn add(&mut self, cell: &Cell, text: &str, line: u64) {
        match cell {
            Cell::Empty => return,
            Cell::Missing(missing) => {
                self.marks += 1;
                if *missing == Missing::UnlessText {
                    self.longest = self.longest.max(text.len());
                }
                return;
            }
            Cell::Number(number) => self.numbers.add(number, text, line),
            Cell::Moment(moment) => self.dates.add(moment, text),
            Cell::Time(_) => self.times += 1,
            Cell::Boolean(_) => self.booleans += 1,
            Cell::Bound => self.bounds += 1,
            Cell::Code => self.codes += 1,
            Cell::Text => {
                // It no longer matters once the column is plainly text.
                self.has_lettered_code = self.has_lettered_code
                    || (self.texts.count * 2 < self.values + 1000
                        && text.bytes().any(|byte| byte.is_ascii_digit())
                        && !text.contains(' '));
                self.has_lower_case = self.has_lower_case || text.contains(char::is_lowercase);
                self.texts.add(line, text);
            }
        }
        self.values += 1;
        self.longest = self.longest.max(text.len());
    }
}

impl Numbers {
    fn add(&mut self, number: &Number, text: &str, line: u64) {
        self.count += 1;
        match (number.with_point, number.with_comma) {
            _ if number.is_typed => {}
            (Some(_), None) => self.only_with[Mark::Point as usize] += 1,
            (None, Some(_)) => self.only_with[Mark::Comma as usize] += 1,
            _ if self.ambiguous.is_none() && number.is_ambiguous() => {
                self.ambiguous = Some(text.into())
            }
            _ => {}
        }
        let scales = [number.scale(Mark::Point), number.scale(Mark::Comma)];
        self.has_fraction = [
            self.has_fraction[0] || scales[0] != 0,
            self.has_fraction[1] || scales[1] != 0,
        ];
        self.most_decimals = self.most_decimals.max(scales[0].max(scales[1]));
        if number.digits.unsigned_abs() >= 10_u128.pow(SHORT_DIGITS) || scales[0].min(scales[1]) < 0
        {
            let length = number
                .digits
                .unsigned_abs()
                .checked_ilog10()
                .map_or(1, |log| log as i16 + 1);
            self.most_digits = self.most_digits.max(length);
            self.most_whole_digits = self
                .most_whole_digits
                .max(length - scales[0].min(scales[1]));
            self.overflows |= i64::try_from(number.digits).is_err();
        }
        self.serials +=
            u64::from(number.unit.is_none() && SERIAL_DAYS.contains(&number.value(Mark::Point)));
        if number.with_point == Some(4) {
            let (month, year) = (number.digits / 10_000, number.digits % 10_000);
            self.months += u64::from((1..=12).contains(&month) && (1950..2100).contains(&year));
        }
        if let Some(unit) = number.unit {
            self.with_unit += 1;
            if !self.units.contains(&unit) {
                self.units.push(unit);
            }
        }
        if number.has_doubled_mark {
            self.doubled
                .get_or_insert_with(|| Remark::new(RemarkKind::DoubledMark, ""))
                .add(line, text);
        }
    }
}

impl Dates {
    fn add(&mut self, moment: &Moment, text: &str) {
        self.count += 1;
        self.uncertain += u64::from(!moment.is_certain);
        for (valid, day) in self.valid.iter_mut().zip(moment.days) {
            *valid += u64::from(day.is_some());
        }
        if self.ambiguous.is_none()
            && moment.days[0]
                .zip(moment.days[1])
                .is_some_and(|(one, other)| one != other)
        {
            self.ambiguous = Some(text.into());
        }
        if moment.has_short_year && self.short_year.is_none() {
            self.short_year = Some((text.into(), *moment));
        }
        self.has_time |= moment.time != 0;
        self.is_zoned |= moment.is_zoned;
    }
}
