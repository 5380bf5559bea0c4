//! Reads the text of a number, with its sign, its unit, its groups of thousands and its exponent.

use super::{ByMark, Number, Unit};
use crate::import::cell::{Cell, Origin};

/// An `i128` holds any number of this many digits.
const MAX_DIGITS: usize = 38;
/// An `i64` holds any number of this many digits.
const MAX_PLAIN_BYTES: usize = 18;
const MAX_GROUPS: usize = 14;
/// With [`MAX_DIGITS`], this keeps a number within the range of a float.
const MAX_EXPONENT: u16 = 269;
const MIN_TELEPHONE_DIGITS: u8 = 10;
const UNIT_SIGNS: [(&str, Unit); 9] = [
    ("€", Unit::Euro),
    ("%", Unit::Percent),
    ("$", Unit::Dollar),
    ("£", Unit::Pound),
    ("¥", Unit::Yen),
    ("円", Unit::Yen),
    ("EUR", Unit::Euro),
    ("USD", Unit::Dollar),
    ("CHF", Unit::SwissFranc),
];

/// A short cut for most numbers: digits, and at most one mark that cannot be taken for thousands.
#[inline(always)]
pub fn read_plain(bytes: &[u8], origin: Origin) -> Option<Number> {
    let (sign, bytes) = match bytes {
        [b'-', magnitude @ ..] if !magnitude.is_empty() => (-1, magnitude),
        _ => (1, bytes),
    };
    let has_leading_zero = matches!(bytes, [b'0', b'0'..=b'9', ..]);
    if bytes.len() > MAX_PLAIN_BYTES || has_leading_zero {
        return None;
    }
    let mut digits = 0_i64;
    let mut mark_index = None;
    for (index, &byte) in bytes.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits * 10 + i64::from(byte - b'0'),
            b'.' | b',' if mark_index.is_none() => mark_index = Some(index),
            _ => return None,
        }
    }
    let mut scales = ByMark {
        point: Some(0),
        comma: Some(0),
    };
    if let Some(index) = mark_index {
        let decimals = (bytes.len() - index - 1) as i16;
        // Three digits after a mark may be thousands.
        if decimals == 0 || decimals == 3 {
            return None;
        }
        scales = match bytes[index] {
            b'.' => ByMark {
                point: Some(decimals),
                comma: None,
            },
            _ => ByMark {
                point: None,
                comma: Some(decimals),
            },
        };
    }
    let is_typed = origin == Origin::Typed;
    if is_typed {
        scales.comma = None;
    }
    Some(Number {
        digits: (sign * digits).into(),
        scales,
        unit: None,
        is_typed,
        has_doubled_mark: false,
    })
}

pub fn read(text: &str, origin: Origin) -> Option<Cell> {
    let is_typed = origin == Origin::Typed;
    let Amount {
        magnitude,
        sign,
        unit,
    } = Amount::split(text);
    let groups = Groups::scan(magnitude)?;
    let exponent = groups.exponent(origin)?;
    let has_doubled_mark = groups.has_doubled_mark();
    let mut scales = ByMark {
        point: groups.scale(b'.', exponent),
        comma: if has_doubled_mark {
            Some(2)
        } else {
            groups.scale(b',', exponent)
        },
    };
    if scales.point.is_none() && scales.comma.is_none() {
        return None;
    }

    let first_length = groups.lengths[0];
    let has_leading_zero = first_length > 1 && magnitude.starts_with('0');
    let is_telephone =
        text.starts_with('+') && groups.count == 1 && first_length >= MIN_TELEPHONE_DIGITS;
    if has_leading_zero || is_telephone {
        return Some(Cell::Code);
    }
    if is_typed {
        scales.comma = None;
    }
    let digits = if sign == Some(Sign::Minus) {
        -groups.digits
    } else {
        groups.digits
    };
    Some(Cell::Number(Number {
        digits,
        scales,
        unit,
        is_typed,
        has_doubled_mark,
    }))
}

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Plus,
    Minus,
}

/// The text of a number, with its sign and its unit taken off.
struct Amount<'a> {
    magnitude: &'a str,
    sign: Option<Sign>,
    unit: Option<Unit>,
}

impl<'a> Amount<'a> {
    fn split(text: &'a str) -> Self {
        let mut amount = Self {
            magnitude: text,
            sign: None,
            unit: None,
        };
        if matches!(text.as_bytes(), [b'0'..=b'9', .., b'0'..=b'9']) {
            return amount;
        }
        // The unit may be outside the sign or inside it.
        amount.take_unit();
        amount.take_sign();
        if amount.sign.is_some() && amount.unit.is_none() {
            amount.take_unit();
        }
        amount
    }

    fn take_unit(&mut self) {
        let text = self.magnitude;
        for (sign, unit) in UNIT_SIGNS {
            if let Some(rest) = text.strip_suffix(sign).or_else(|| text.strip_prefix(sign)) {
                self.magnitude = rest.trim();
                self.unit = Some(unit);
                return;
            }
        }
    }

    /// Accountants write a negative amount as `12-` or `(12)`.
    fn take_sign(&mut self) {
        let text = self.magnitude;
        let negated = text
            .strip_prefix(['-', '−', '–'])
            .or_else(|| text.strip_suffix('-'))
            .or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
        if let Some(rest) = negated {
            self.magnitude = rest.trim();
            self.sign = Some(Sign::Minus);
        } else if let Some(rest) = text.strip_prefix('+') {
            self.magnitude = rest.trim();
            self.sign = Some(Sign::Plus);
        }
    }
}

/// Runs of digits, and the marks between them. The arrays spare an allocation for each cell.
struct Groups<'a> {
    text: &'a str,
    digits: i128,
    count: usize,
    lengths: [u8; MAX_GROUPS],
    /// The point, comma or space that follows each group but the last.
    marks: [u8; MAX_GROUPS],
    /// What follows an `e`.
    exponent: Option<&'a str>,
}

impl<'a> Groups<'a> {
    fn scan(text: &'a str) -> Option<Self> {
        let mut groups = Self {
            text,
            digits: 0,
            count: 1,
            lengths: [0; MAX_GROUPS],
            marks: [0; MAX_GROUPS],
            exponent: None,
        };
        let mut digit_count = 0;
        for (index, letter) in text.char_indices() {
            let mark = match letter {
                '0'..='9' | '０'..='９' if digit_count < MAX_DIGITS => {
                    // Both ranges begin at a multiple of 16.
                    groups.digits = groups.digits * 10 + i128::from(u32::from(letter) % 16);
                    groups.lengths[groups.count - 1] += 1;
                    digit_count += 1;
                    continue;
                }
                '.' | '．' => b'.',
                ',' | '，' => b',',
                ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’' => b' ',
                'e' | 'E' => {
                    groups.exponent = Some(&text[index + 1..]);
                    break;
                }
                _ => return None,
            };
            if groups.count == MAX_GROUPS {
                return None;
            }
            groups.marks[groups.count - 1] = mark;
            groups.count += 1;
        }
        if groups.last_length() == 0 {
            return None;
        }
        Some(groups)
    }

    fn marks(&self) -> &[u8] {
        &self.marks[..self.count - 1]
    }

    fn last_length(&self) -> u8 {
        self.lengths[self.count - 1]
    }

    /// 0 if none is written, and `None` if what is written is not an exponent.
    fn exponent(&self, origin: Origin) -> Option<i16> {
        let Some(text) = self.exponent else {
            return Some(0);
        };
        // A bare `12E45` is more often a reference.
        if origin != Origin::Typed && self.count == 1 && !text.starts_with(['+', '-']) {
            return None;
        }
        text.parse()
            .ok()
            .filter(|exponent: &i16| exponent.unsigned_abs() <= MAX_EXPONENT)
    }

    /// How many digits are decimals if `decimal_mark` is the decimal mark, or `None` if it cannot be.
    fn scale(&self, decimal_mark: u8, exponent: i16) -> Option<i16> {
        let marks = self.marks();
        let is_valid;
        let decimals;
        match marks.iter().position(|mark| *mark == decimal_mark) {
            Some(index) => {
                is_valid = index == marks.len() - 1 && self.are_thousands(self.count - 1);
                decimals = self.last_length();
            }
            None => {
                is_valid =
                    self.are_thousands(self.count) && (self.exponent.is_none() || marks.is_empty());
                decimals = 0;
            }
        }
        if is_valid {
            Some(i16::from(decimals) - exponent)
        } else {
            None
        }
    }

    /// Whether the first `count` groups make an integer, such as `1234` or `1 234`.
    fn are_thousands(&self, count: usize) -> bool {
        if count == 1 {
            return true;
        }
        self.marks[..count - 1]
            .iter()
            .all(|mark| *mark == self.marks[0])
            && (1..=3).contains(&self.lengths[0])
            && !self.text.starts_with(['0', '０'])
            && self.lengths[1..count].iter().all(|length| *length == 3)
    }

    fn has_doubled_mark(&self) -> bool {
        self.count > 2
            && self.marks().iter().all(|mark| *mark == b',')
            && self.last_length() == 2
            && self.are_thousands(self.count - 1)
    }
}
