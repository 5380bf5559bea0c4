//! Finds the numbers, dates and times in a text, however French or English writes them.

mod dates;
mod in_digits;
mod in_words;
mod numeral;
mod units;

use std::ops::{Range, RangeInclusive};

/// Whole numbers in this range can be years.
const PLAUSIBLE_YEARS: RangeInclusive<i64> = 1900..=2100;
/// Below this, a float holds every whole number exactly.
const EXACT_INTEGER_LIMIT: f64 = 1e15;
const UNIT_SYMBOLS: &[&str] = &[
    "%", "°", "€", "$", "£", "¥", "mm", "cm", "m", "km", "kg", "g", "t", "h", "hpa",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    /// Where it is in the text, in bytes.
    pub range: Range<usize>,
    pub value: Mentioned,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mentioned {
    Number(Number),
    /// Each date that the text can mean. For `03/04/2024`, 3 April comes before 4 March.
    Date(Vec<Date>),
    Time {
        hour: i8,
        minute: i8,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Date {
    pub year: Option<i16>,
    pub month: i8,
    pub day: Option<i8>,
}

/// A number without its sign, because words can carry the sign: « une baisse de 3 » states -3.
#[derive(Clone, Debug, PartialEq)]
pub struct Number {
    /// Each value that the text can mean. `1,234` has two. So has « 2 millions », because the
    /// column that it comes from may already count in millions.
    pub readings: Vec<Reading>,
    /// What its scale word multiplies it by, or 1. The readings that apply it come first.
    pub scale: f64,
    /// Its thousands are set apart, which those of a year never are.
    pub is_grouped: bool,
    /// Its digits, with no separator or decimal mark.
    pub digits: String,
    /// The symbol or the folded word that follows it, such as `%`, `°` or `jours`.
    pub unit: String,
}

/// One value that a written number can mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    pub value: f64,
    /// What its last digit is worth: 0.1 for `42.4`.
    pub step: f64,
}

impl Number {
    /// The readings that apply its scale word.
    pub fn scaled_readings(&self) -> &[Reading] {
        if self.scale == 1.0 {
            &self.readings
        } else {
            &self.readings[..self.readings.len() / 2]
        }
    }

    /// Where `1,234` is known not to have decimals.
    pub fn keep_thousands_reading(&mut self) {
        if self.scaled_readings().len() == 2 {
            self.readings = self.readings.iter().copied().step_by(2).collect();
        }
    }

    /// Its value, if it can only be read as a whole number.
    pub fn integer(&self) -> Option<i64> {
        match self.readings[..] {
            [Reading { value, step: 1.0 }] if value < EXACT_INTEGER_LIMIT => Some(value as i64),
            _ => None,
        }
    }

    /// Whether its unit is the symbol of a currency or a measure, rather than just the next word.
    pub fn has_symbol(&self) -> bool {
        UNIT_SYMBOLS.contains(&self.unit.as_str())
    }

    /// Its value, if it can be a year.
    pub fn year(&self) -> Option<i16> {
        let value = self.integer()?;
        if self.has_symbol() || self.is_grouped || !PLAUSIBLE_YEARS.contains(&value) {
            return None;
        }
        Some(value as i16)
    }
}

/// The mentions in the order of the text, with no overlap. Ranks (« 3e »), list markers and codes
/// (`T1`, `FAC-12`) are left out.
pub fn mentions(text: &str) -> Vec<Mention> {
    merged(mentions_with_digits(text), in_words::find_numbers(text))
}

/// Finds the dates and times first, then the numbers in the gaps between them.
fn mentions_with_digits(text: &str) -> Vec<Mention> {
    let mut found = Vec::new();
    if !text.contains(numeral::is_digit) {
        return found;
    }
    let mut gap_start = 0;
    for date in dates::find_dates_and_times(text) {
        found.extend(in_digits::find_numbers(text, gap_start..date.range.start));
        gap_start = date.range.end;
        found.push(date);
    }
    found.extend(in_digits::find_numbers(text, gap_start..text.len()));
    found
}

/// Adds the mentions that overlap none of the first ones. Both lists are in the order of the text, as the result is.
fn merged(mut first: Vec<Mention>, mut others: Vec<Mention>) -> Vec<Mention> {
    others.retain(|other| {
        let next = first.partition_point(|kept| kept.range.end <= other.range.start);
        first
            .get(next)
            .is_none_or(|kept| !overlap(&kept.range, &other.range))
    });
    first.extend(others);
    first.sort_by_key(|mention| mention.range.start);
    first
}

pub fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::domain::Language;
    use crate::language::numbers;
    use crate::testing::seeded;

    fn found(text: &str) -> Vec<&str> {
        mentions(text)
            .into_iter()
            .map(|mention| &text[mention.range])
            .collect()
    }

    #[test]
    fn each_figure_is_found_whole() {
        for (text, expected) in [
            (
                "Il a fait -4,5 °C le 1er février 2012.",
                &["-4,5", "1er février 2012"][..],
            ),
            (
                "En 2023 120 jours, soit 1 234 567,8 mm",
                &["2023", "120", "1 234 567,8"],
            ),
            (
                "On August 23rd, 2023 at 14:05: $1,234.50",
                &["August 23rd, 2023", "14:05", "1,234.50"],
            ),
            (
                "le 05/01 et le 20/10 : 10/12, puis 7,05/10",
                &["05/01", "20/10", "10", "12", "7,05", "10"],
            ),
            ("de 12°C-35°C", &["12", "35"]),
            (
                "2010-2015, puis 1,2 million et 50k€",
                &["2010", "2015", "1,2 million", "50k"],
            ),
            ("1. Nice, 3e au T1, CO2, FAC-2024-7\n2) 12km", &["12"]),
            (
                "en août 23 jours ; mars 2020 ; 2023-08-23T14:05:00",
                &["23", "mars 2020", "2023-08-23", "T14:05:00"],
            ),
            (
                "quarante-deux jours, deux villes, cinq pour cent, twenty one",
                &["quarante-deux", "twenty one"],
            ),
            ("最高気温は４２.４度", &["４２.４"]),
        ] {
            assert_eq!(found(text), expected);
        }
    }

    /// Pieces of numbers and dates, mixed with any other character.
    const NUMBER_LIKE_TEXT: &str = "([0-9]{1,4}|[ .,/:hTé万−\u{202f}-]|mai |vingt |k|\\PC){0,16}";

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn a_number_that_we_write_is_read_back(cents in 0_u64..10_000_000_000, is_french: bool) {
            let language = if is_french { Language::French } else { Language::English };
            let plain = format!("{}.{:02}", cents / 100, cents % 100);
            let text = format!("Total : {} €.", numbers::localised(&plain, language));
            let [Mention { value: Mentioned::Number(number), .. }] = &mentions(&text)[..] else {
                panic!("{text}")
            };
            prop_assert_eq!(number.readings[0].value, cents as f64 / 100.0);
        }

        #[test]
        fn mentions_never_overlap_or_split_a_character(text in NUMBER_LIKE_TEXT) {
            let mut previous_end = 0;
            for Mention { range, .. } in mentions(&text) {
                prop_assert!(previous_end <= range.start, "{range:?}");
                previous_end = range.end;
                prop_assert!(text.get(range).is_some_and(|figure| !figure.is_empty()));
            }
        }
    }
}
