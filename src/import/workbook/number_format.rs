//! What a cell's number format says of its value: its unit, or its leading zeros.

use crate::import::cell::Unit;

/// A sign comes before any other that it contains.
const SIGNS: [(&str, Unit); 12] = [
    ("k€", Unit::ThousandEuros),
    ("K€", Unit::ThousandEuros),
    ("M€", Unit::MillionEuros),
    ("€", Unit::Euro),
    ("EUR", Unit::Euro),
    ("£", Unit::Pound),
    ("GBP", Unit::Pound),
    ("¥", Unit::Yen),
    ("CHF", Unit::SwissFranc),
    ("USD", Unit::Dollar),
    ("$", Unit::Dollar),
    ("%", Unit::Percent),
];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NumberFormat {
    pub unit: Option<Unit>,
    /// Zeros are put in front of a whole number that has fewer digits.
    pub min_digits: usize,
    /// It shows thousands or millions of what the cell holds.
    pub is_scaled: bool,
}

impl NumberFormat {
    pub fn parse(code: &str) -> Self {
        let (pattern, text) = split(code);
        let is_scaled = pattern.ends_with(',');
        let unit = match unit_in(&text) {
            _ if pattern.contains('%') => Some(Unit::Fraction),
            Some(Unit::ThousandEuros | Unit::MillionEuros) if is_scaled => Some(Unit::Euro),
            unit => unit,
        };
        let is_padded =
            pattern.starts_with('0') && pattern.bytes().all(|byte| b"0#".contains(&byte));
        Self {
            min_digits: if is_padded && unit.is_none() && pattern.len() > 1 {
                pattern.len()
            } else {
                0
            },
            unit,
            is_scaled,
        }
    }
}

pub fn unit_in(text: &str) -> Option<Unit> {
    let (_, unit) = SIGNS.iter().find(|(sign, _)| text.contains(sign))?;
    Some(*unit)
}

/// The part of a code for positive numbers, as its pattern of digits and the text that is shown around them.
fn split(code: &str) -> (String, String) {
    let mut pattern = String::new();
    let mut text = String::new();
    let mut letters = code.chars();
    while let Some(letter) = letters.next() {
        match letter {
            ';' => break,
            '"' => text.extend(letters.by_ref().take_while(|letter| *letter != '"')),
            '\\' => text.extend(letters.next()),
            // `_€` leaves the room that a sign would take.
            '_' | '*' => {
                letters.next();
            }
            '[' => {
                let inside: String = letters
                    .by_ref()
                    .take_while(|letter| *letter != ']')
                    .collect();
                // As in `[$€-40C]`, where a locale follows the sign.
                let sign = inside
                    .strip_prefix('$')
                    .and_then(|rest| rest.split('-').next());
                text += sign.unwrap_or_default();
            }
            '0' | '#' | '?' | '.' | ',' | '%' | '/' | '@' => pattern.push(letter),
            _ => text.push(letter),
        }
    }
    (pattern, text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_gives_its_unit_and_its_zeros() {
        for (code, unit, min_digits) in [
            ("General", None, 0),
            ("0", None, 0),
            ("0.0%", Some(Unit::Fraction), 0),
            ("0\" %\"", Some(Unit::Percent), 0),
            (
                "#,##0.00\\ \"€\";[Red]\\-#,##0.00\\ \"€\"",
                Some(Unit::Euro),
                0,
            ),
            ("_-* #,##0\\ _€_-", None, 0),
            ("[$$-409]#,##0", Some(Unit::Dollar), 0),
            ("[$-409]0.00", None, 0),
            ("0 \"k€\"", Some(Unit::ThousandEuros), 0),
            ("#,##0, \"k€\"", Some(Unit::Euro), 0),
            ("00000", None, 5),
            ("0#\" \"##\" \"##\" \"##\" \"##", None, 10),
        ] {
            let format = NumberFormat::parse(code);
            assert_eq!(
                (format.unit, format.min_digits),
                (unit, min_digits),
                "{code}"
            );
        }
    }
}
