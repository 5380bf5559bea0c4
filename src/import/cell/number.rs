//! Numbers as people write them. Only the column can say which mark is the decimal one, so both readings are kept.

use super::Cell;

const MAX_DIGITS: usize = 38;
const MAX_GROUPS: usize = 14;
const UNITS: [(&str, char); 9] = [
    ("€", '€'),
    ("%", '%'),
    ("$", '$'),
    ("£", '£'),
    ("¥", '¥'),
    ("円", '¥'),
    ("EUR", '€'),
    ("USD", '$'),
    ("CHF", '₣'),
];

/// The decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    pub digits: i128,
    /// How many of the digits are decimals, if the mark is a point; `None` if it cannot be.
    pub with_point: Option<i16>,
    pub with_comma: Option<i16>,
    pub unit: Option<char>,
    /// A workbook's own number, which says nothing of how its text cells are written.
    pub is_typed: bool,
    /// `4,417,08`: commas for the thousands and for the decimals.
    pub has_doubled_mark: bool,
}

impl Number {
    pub fn is_ambiguous(&self) -> bool {
        self.with_point
            .zip(self.with_comma)
            .is_some_and(|(point, comma)| point != comma)
    }

    /// A number that has one reading gets it, whatever the column's mark.
    pub fn scale(&self, mark: Mark) -> i16 {
        match mark {
            Mark::Point => self.with_point.or(self.with_comma),
            Mark::Comma => self.with_comma.or(self.with_point),
        }
        .unwrap_or_default()
    }

    #[inline]
    pub fn value(&self, mark: Mark) -> f64 {
        const POWERS: [f64; 16] = [
            1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
        ];
        let scale = self.scale(mark);
        match (i64::try_from(self.digits), POWERS.get(scale as usize)) {
            // Both are exact, so the quotient is the nearest float.
            (Ok(digits), Some(power)) if digits.unsigned_abs() < 1 << 53 => digits as f64 / power,
            _ => self.long_value(scale),
        }
    }

    #[cold]
    fn long_value(&self, scale: i16) -> f64 {
        format!("{}e{}", self.digits, -scale)
            .parse()
            .unwrap_or(f64::NAN)
    }

    pub fn whole(&self) -> Option<i128> {
        (self.scale(Mark::Point) == 0 && self.scale(Mark::Comma) == 0).then_some(self.digits)
    }
}

/// A short cut for most numbers: digits, and at most one mark that cannot be taken for thousands.
#[inline]
pub fn plain(bytes: &[u8], is_typed: bool) -> Option<Cell> {
    let (mut digits, mut mark) = (0_u64, None);
    for (index, &byte) in bytes
        .get(..19)
        .is_none()
        .then_some(bytes)?
        .iter()
        .enumerate()
    {
        match byte {
            b'0'..=b'9' => digits = digits * 10 + u64::from(byte - b'0'),
            b'.' | b',' if mark.is_none() => mark = Some((byte, (bytes.len() - index - 1) as i16)),
            _ => return None,
        }
    }
    let (with_point, with_comma) = match mark {
        _ if matches!(bytes, [b'0', b'0'..=b'9', ..]) => return None,
        None => (Some(0), Some(0).filter(|_| !is_typed)),
        Some((_, 0 | 3)) => return None,
        Some((b'.', decimals)) => (Some(decimals), None),
        Some((_, decimals)) => (None, Some(decimals).filter(|_| !is_typed)),
    };
    Some(Cell::Number(Number {
        digits: digits.into(),
        with_point,
        with_comma,
        unit: None,
        is_typed,
        has_doubled_mark: false,
    }))
}

pub fn read(text: &str, is_typed: bool) -> Option<Cell> {
    let is_bare = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_digit);
    let (core, is_negative, unit) =
        match is_bare(text.as_bytes().first()) && is_bare(text.as_bytes().last()) {
            true => (text, false, None),
            false => undressed(text),
        };
    let Groups {
        digits,
        lengths,
        marks,
        count,
        rest,
    } = Groups::scan(core)?;
    let (lengths, marks) = (&lengths[..count], &marks[..count - 1]);
    let exponent = match rest.strip_prefix(['e', 'E']) {
        _ if rest.is_empty() => 0,
        // A bare `12E45` is more often a reference.
        Some(power) if is_typed || !marks.is_empty() || power.starts_with(['+', '-']) => power
            .parse::<i16>()
            .ok()
            .filter(|power| power.unsigned_abs() < 270)?,
        _ => return None,
    };

    let are_thousands = |lengths: &[u8], marks: &[u8]| {
        marks.is_empty()
            || (marks.iter().all(|mark| *mark == marks[0])
                && (1..=3).contains(&lengths[0])
                && !core.starts_with(['0', '０'])
                && lengths[1..].iter().all(|length| *length == 3))
    };
    let scale = |decimal: u8| match marks.split_last() {
        Some((last, others)) if *last == decimal => (!others.contains(&decimal)
            && are_thousands(&lengths[..count - 1], others))
        .then(|| i16::from(lengths[count - 1]) - exponent),
        _ => (!marks.contains(&decimal)
            && are_thousands(lengths, marks)
            && (rest.is_empty() || marks.is_empty()))
        .then_some(-exponent),
    };
    let has_doubled_mark = count > 2
        && marks.iter().all(|mark| *mark == b',')
        && lengths[count - 1] == 2
        && are_thousands(&lengths[..count - 1], &marks[1..]);
    let (with_point, with_comma) = (
        scale(b'.'),
        if has_doubled_mark {
            Some(2)
        } else {
            scale(b',')
        },
    );
    with_point.or(with_comma)?;

    let is_telephone = text.starts_with('+') && count == 1 && lengths[0] >= 10;
    if (lengths[0] > 1 && core.starts_with('0')) || is_telephone {
        return Some(Cell::Code);
    }
    let (digits, with_comma) = (
        if is_negative { -digits } else { digits },
        with_comma.filter(|_| !is_typed),
    );
    Some(Cell::Number(Number {
        digits,
        with_point,
        with_comma,
        unit,
        is_typed,
        has_doubled_mark,
    }))
}

/// The text without its sign, its accountant's brackets and its unit.
fn undressed(text: &str) -> (&str, bool, Option<char>) {
    let (mut core, mut is_negative, mut is_signed, mut unit) = (text, false, false, None);
    // The unit may be inside or outside the sign.
    for _ in 0..2 {
        if unit.is_none() {
            let without = |&(sign, unit): &(&str, char)| {
                Some((
                    core.strip_suffix(sign)
                        .or_else(|| core.strip_prefix(sign))?
                        .trim(),
                    Some(unit),
                ))
            };
            (core, unit) = UNITS.iter().find_map(without).unwrap_or((core, None));
        }
        let bracketed = || core.strip_prefix('(')?.strip_suffix(')');
        let negated = core
            .strip_prefix(['-', '−', '–'])
            .or_else(|| core.strip_suffix('-'))
            .or_else(bracketed);
        if let Some(rest) = negated
            .or_else(|| core.strip_prefix('+'))
            .filter(|_| !is_signed)
        {
            (core, is_negative, is_signed) = (rest.trim(), negated.is_some(), true);
        }
    }
    (core, is_negative, unit)
}

/// Runs of digits, and the marks between them.
struct Groups<'a> {
    digits: i128,
    lengths: [u8; MAX_GROUPS],
    marks: [u8; MAX_GROUPS],
    count: usize,
    rest: &'a str,
}

impl<'a> Groups<'a> {
    fn scan(core: &'a str) -> Option<Self> {
        let mut groups = Self {
            digits: 0,
            lengths: [0; MAX_GROUPS],
            marks: [0; MAX_GROUPS],
            count: 1,
            rest: "",
        };
        let mut total = 0;
        for (index, letter) in core.char_indices() {
            let mark = match letter {
                '0'..='9' | '０'..='９' if total < MAX_DIGITS => {
                    // Both ranges begin at a multiple of 16.
                    groups.digits = groups.digits * 10 + i128::from(u32::from(letter) & 0xf);
                    groups.lengths[groups.count - 1] += 1;
                    total += 1;
                    continue;
                }
                '.' | '．' => b'.',
                ',' | '，' => b',',
                ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’' => b' ',
                'e' | 'E' => {
                    groups.rest = &core[index..];
                    break;
                }
                _ => return None,
            };
            (groups.count < MAX_GROUPS).then_some(())?;
            groups.marks[groups.count - 1] = mark;
            groups.count += 1;
        }
        (groups.lengths[groups.count - 1] > 0).then_some(groups)
    }
}
