//! Numbers as people write them. Only the column can say which mark is the decimal one, so both readings are kept.

mod parse;

use std::ops::Index;

pub use self::parse::{read, read_plain};
use crate::domain::FRACTION;

/// A float holds every integer up to this one.
pub const MAX_EXACT_FLOAT: u64 = 1 << 53;
const POWERS_OF_TEN: [f64; 16] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

/// One value for each decimal mark.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ByMark<T> {
    pub point: T,
    pub comma: T,
}

impl<T> Index<DecimalMark> for ByMark<T> {
    type Output = T;

    fn index(&self, mark: DecimalMark) -> &T {
        match mark {
            DecimalMark::Point => &self.point,
            DecimalMark::Comma => &self.comma,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Euro,
    Percent,
    Dollar,
    Pound,
    Yen,
    SwissFranc,
    ThousandEuros,
    MillionEuros,
    /// Of a workbook's percentage, which it shows as 12.5 % and stores as 0.125.
    Fraction,
    Hour,
}

impl Unit {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Euro => "€",
            Self::Percent => "%",
            Self::Dollar => "$",
            Self::Pound => "£",
            Self::Yen => "¥",
            Self::SwissFranc => "CHF",
            Self::ThousandEuros => "k€",
            Self::MillionEuros => "M€",
            Self::Fraction => FRACTION,
            Self::Hour => "h",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    /// All its digits with its sign, without the marks between them.
    pub digits: i128,
    /// How many of the digits are decimals under each mark, or `None` if it cannot be read with that mark.
    pub scales: ByMark<Option<i16>>,
    pub unit: Option<Unit>,
    /// A workbook's own number, which says nothing of how its text cells are written.
    pub is_typed: bool,
    /// As in `4,417,08`, where commas mark both the thousands and the decimals.
    pub has_doubled_mark: bool,
}

impl Number {
    /// A number that was worked out, and so has one reading.
    pub fn computed(digits: i128, scale: i16, unit: Option<Unit>) -> Self {
        Self {
            digits,
            scales: ByMark {
                point: Some(scale),
                comma: None,
            },
            unit,
            is_typed: true,
            has_doubled_mark: false,
        }
    }

    pub fn is_ambiguous(&self) -> bool {
        matches!(self.scales, ByMark { point: Some(point), comma: Some(comma) } if point != comma)
    }

    /// How many of the digits are decimals. A number that has only one reading gets it, whatever the column's mark.
    pub fn scale(&self, mark: DecimalMark) -> i16 {
        let ByMark { point, comma } = self.scales;
        let scale = match mark {
            DecimalMark::Point => point.or(comma),
            DecimalMark::Comma => comma.or(point),
        };
        scale.unwrap_or(0)
    }

    #[inline]
    pub fn value(&self, mark: DecimalMark) -> f64 {
        let scale = self.scale(mark);
        if let Ok(digits) = i64::try_from(self.digits)
            && digits.unsigned_abs() < MAX_EXACT_FLOAT
            && let Some(power) = POWERS_OF_TEN.get(scale as usize)
        {
            // Both are exact, so the quotient is the nearest float.
            return digits as f64 / power;
        }
        self.parsed_value(scale)
    }

    #[cold]
    fn parsed_value(&self, scale: i16) -> f64 {
        format!("{}e{}", self.digits, -scale)
            .parse()
            .unwrap_or(f64::NAN)
    }

    /// Its value, if it is an integer under both marks.
    pub fn whole(&self) -> Option<i128> {
        let is_whole = self.scale(DecimalMark::Point) == 0 && self.scale(DecimalMark::Comma) == 0;
        if is_whole { Some(self.digits) } else { None }
    }
}
