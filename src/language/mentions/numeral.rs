//! Reads the digits of one number, with its thousands separators and its decimal mark.

use super::Reading;

/// The zero of the Latin, full-width, Arabic, Persian and Devanagari digits.
const ZEROS: [char; 5] = ['0', '０', '٠', '۰', '०'];
/// These can also separate thousands.
const DECIMAL_MARKS: [char; 2] = ['.', ','];
/// Spaces and apostrophes, which can only separate thousands.
const GROUPING_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
const GROUP_DIGITS: usize = 3;
/// With many more decimals, what the last one is worth would round to zero.
const MAX_STEP_DECIMALS: usize = 300;

/// A number as it is written, such as `1 234,5`.
pub struct Numeral {
    /// In bytes.
    pub length: usize,
    /// In ASCII, with no separator or decimal mark.
    pub digits: String,
    /// How many of the digits follow the decimal mark.
    decimals: usize,
    thousands_separators: Vec<char>,
}

impl Numeral {
    /// Reads the number that `text` starts with.
    pub fn read(text: &str) -> Self {
        let first_group = DigitRun::read(text);
        let can_have_groups =
            first_group.digits.len() <= GROUP_DIGITS && !first_group.digits.starts_with('0');
        let mut numeral = Self {
            length: first_group.length,
            digits: first_group.digits,
            decimals: 0,
            thousands_separators: Vec::new(),
        };
        while let Some((mark, group)) = next_group(&text[numeral.length..]) {
            if can_have_groups && numeral.is_thousands_group(mark, &group) {
                numeral.thousands_separators.push(mark);
                numeral.append(mark, &group);
                continue;
            }
            if DECIMAL_MARKS.contains(&mark) {
                numeral.decimals = group.digits.len();
                numeral.append(mark, &group);
            }
            break;
        }
        numeral
    }

    /// A number keeps to one separator, except that spaces and apostrophes can be mixed.
    fn is_thousands_group(&self, mark: char, group: &DigitRun) -> bool {
        if group.digits.len() != GROUP_DIGITS {
            return false;
        }
        let Some(first) = self.thousands_separators.first() else {
            return true;
        };
        *first == mark || (GROUPING_MARKS.contains(first) && GROUPING_MARKS.contains(&mark))
    }

    fn append(&mut self, mark: char, group: &DigitRun) {
        self.length += mark.len_utf8() + group.length;
        self.digits += &group.digits;
    }

    pub fn is_grouped(&self) -> bool {
        !self.thousands_separators.is_empty()
    }

    /// The values that it can mean. `1,234` is either 1234 or 1.234.
    pub fn readings(&self) -> Vec<Reading> {
        match self.thousands_separators[..] {
            [mark] if self.decimals == 0 && DECIMAL_MARKS.contains(&mark) => {
                vec![self.with_decimals(0), self.with_decimals(GROUP_DIGITS)]
            }
            _ => vec![self.with_decimals(self.decimals)],
        }
    }

    fn with_decimals(&self, decimals: usize) -> Reading {
        let scientific = format!("{}e-{decimals}", self.digits);
        let exponent = -(decimals.min(MAX_STEP_DECIMALS) as i32);
        Reading {
            value: scientific.parse().unwrap_or(f64::INFINITY),
            step: 10_f64.powi(exponent),
        }
    }
}

/// The mark that `text` starts with and the digits after it, if it has both.
fn next_group(text: &str) -> Option<(char, DigitRun)> {
    let mark = text.chars().next()?;
    if !DECIMAL_MARKS.contains(&mark) && !GROUPING_MARKS.contains(&mark) {
        return None;
    }
    let group = DigitRun::read(&text[mark.len_utf8()..]);
    if group.digits.is_empty() {
        return None;
    }
    Some((mark, group))
}

/// Digits with nothing between them.
struct DigitRun {
    /// In bytes, as they are written.
    length: usize,
    /// In ASCII.
    digits: String,
}

impl DigitRun {
    fn read(text: &str) -> Self {
        let rest = text.trim_start_matches(is_digit);
        let length = text.len() - rest.len();
        let digits = text[..length].chars().filter_map(to_ascii_digit).collect();
        Self { length, digits }
    }
}

pub fn is_digit(character: char) -> bool {
    to_ascii_digit(character).is_some()
}

fn to_ascii_digit(character: char) -> Option<char> {
    ZEROS.into_iter().find_map(|zero| {
        let value = u32::from(character).checked_sub(u32::from(zero))?;
        char::from_digit(value, 10)
    })
}
