//! Finds the numbers, dates and times in a text, however French or English writes them.

mod dates;
mod numbers;

use std::ops::Range;

use self::dates::dates_and_times;
use self::numbers::{digit, numbers, spelled_numbers};
use crate::domain::text::is_among;

#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    pub range: Range<usize>,
    pub value: Mentioned,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mentioned {
    Number(Number),
    /// `03/04/2024` has two readings, the day-first one first.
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

/// Signs are left out, since « une baisse de 3 » states -3.
#[derive(Clone, Debug, PartialEq)]
pub struct Number {
    /// `1,234` has two, and so has « 2 millions », whose column may already count in millions.
    pub readings: Vec<Reading>,
    pub digits: String,
    /// The symbol or the folded word that follows it, such as `%`, `°` or `jours`.
    pub unit: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    pub value: f64,
    /// What its last digit is worth.
    pub step: f64,
}

impl Number {
    pub fn is_percent(&self) -> bool {
        self.unit == "%"
    }

    /// Its value, if it is written as a whole number in only one way.
    pub fn integer(&self) -> Option<i64> {
        match self.readings[..] {
            [Reading { value, step: 1.0 }] if value < 1e15 => Some(value as i64),
            _ => None,
        }
    }

    pub fn has_symbol(&self) -> bool {
        is_among(&self.unit, "% ° € $ £ ¥ mm cm m km kg g t h hpa")
    }

    pub fn year(&self) -> Option<i16> {
        self.integer()
            .filter(|year| (1900..=2100).contains(year) && !self.has_symbol())
            .map(|year| year as i16)
    }
}

/// In the order of the text. Ranks (« 3e »), list markers and codes (`T1`, `FAC-12`) are not figures.
pub fn mentions(text: &str) -> Vec<Mention> {
    let mut found = Vec::new();
    if text.contains(|letter| digit(letter).is_some()) {
        let (mut position, dates) = (0, dates_and_times(text));
        for date in dates {
            numbers(text, position..date.range.start, &mut found);
            position = date.range.end;
            found.push(date);
        }
        numbers(text, position..text.len(), &mut found);
    }
    let is_free = |spelled: &Mention| {
        !found
            .iter()
            .any(|other| overlap(&other.range, &spelled.range))
    };
    let spelled: Vec<_> = spelled_numbers(text).into_iter().filter(is_free).collect();
    found.extend(spelled);
    found.sort_by_key(|mention| mention.range.start);
    found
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

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn a_number_that_we_write_is_read_back(cents in 0_u64..10_000_000_000, is_french: bool) {
            let language = if is_french { Language::French } else { Language::English };
            let text = format!("Total : {} €.", numbers::localised(&format!("{}.{:02}", cents / 100, cents % 100), language));
            let [Mention { value: Mentioned::Number(number), .. }] = &mentions(&text)[..] else { panic!("{text}") };
            prop_assert_eq!(number.readings[0].value, cents as f64 / 100.0);
        }

        #[test]
        fn mentions_never_overlap_or_split_a_character(text in "([0-9]{1,4}|[ .,/:hTé万−\u{202f}-]|mai |vingt |k|\\PC){0,16}") {
            let ranges: Vec<_> = mentions(&text).into_iter().map(|mention| mention.range).collect();
            prop_assert!(ranges.iter().all(|range| text.get(range.clone()).is_some_and(|figure| !figure.is_empty())));
            prop_assert!(ranges.windows(2).all(|pair| pair[0].end <= pair[1].start), "{ranges:?}");
        }
    }
}
