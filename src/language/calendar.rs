//! Reads the names of months, and writes dates in words.

use std::collections::HashMap;
use std::sync::LazyLock;

use jiff::civil::Date;

use super::lexicon::{english, french, other};
use crate::domain::Language;
use crate::domain::instant::without_zone;
use crate::domain::text::folded_words;

const ISO_DATE_LENGTH: usize = "2023-08-23".len();
const MIDNIGHT: &str = "00:00:00";

/// The month, from 1 to 12, that a folded word names in full.
pub fn month(word: &str) -> Option<i8> {
    static NAMES: LazyLock<HashMap<String, i8>> = LazyLock::new(|| {
        index_months(&[
            french::MONTH_NAMES,
            english::MONTH_NAMES,
            other::MONTH_NAMES,
        ])
    });
    NAMES.get(word).copied()
}

/// Like [`month`], but also reads abbreviations, which are unambiguous beside a day or a year.
pub fn month_in_date(word: &str) -> Option<i8> {
    static ABBREVIATIONS: LazyLock<HashMap<String, i8>> = LazyLock::new(|| {
        index_months(&[french::MONTH_ABBREVIATIONS, english::MONTH_ABBREVIATIONS])
    });
    month(word).or_else(|| ABBREVIATIONS.get(word).copied())
}

/// The English for a folded word that names a day of the week in French.
pub fn english_weekday(word: &str) -> Option<&'static str> {
    let position = french::WEEKDAY_NAMES
        .iter()
        .position(|&name| name == word)?;
    Some(english::WEEKDAY_NAMES[position])
}

/// The day of the week that a folded word names, in the singular or the plural. Monday is 1 and Sunday is 7.
pub fn iso_weekday(word: &str) -> Option<u8> {
    let singular = word.strip_suffix('s').unwrap_or(word);
    let names = french::WEEKDAY_NAMES.iter().zip(english::WEEKDAY_NAMES);
    let mut numbered = [7, 1, 2, 3, 4, 5, 6].into_iter().zip(names);
    numbered
        .find_map(|(day, (&french, english))| [french, english].contains(&singular).then_some(day))
}

/// Maps each folded name to the number of its month.
fn index_months(languages: &[[&str; 12]]) -> HashMap<String, i8> {
    let mut months = HashMap::new();
    for language in languages {
        for (number, names) in (1..).zip(language) {
            for name in folded_words(names) {
                months.insert(name, number);
            }
        }
    }
    months
}

/// The name of a month from 1 to 12.
pub fn month_name(month: i8, language: Language) -> Option<&'static str> {
    let names = match language {
        Language::French => french::MONTH_NAMES,
        Language::English => english::MONTH_NAMES,
    };
    let index = usize::try_from(month).ok()?.checked_sub(1)?;
    names.get(index).copied()
}

/// The French for a day of the week that an engine has named in English.
pub fn french_weekday(name: &str) -> Option<&'static str> {
    let mut names = english::WEEKDAY_NAMES.iter();
    let position = names.position(|english| english.eq_ignore_ascii_case(name))?;
    Some(french::WEEKDAY_NAMES[position])
}

/// Writes an ISO date as « 23 août 2023 », followed by its time unless that is midnight.
pub fn in_words(iso: &str, language: Language) -> Option<String> {
    // A time in another zone than UTC is that of the data's own clock.
    let iso = if iso.ends_with('Z') {
        iso
    } else {
        without_zone(iso)
    };
    let (date, time) = iso.split_once('T').unwrap_or((iso, MIDNIGHT));
    if date.len() != ISO_DATE_LENGTH {
        return None;
    }
    let date: Date = date.parse().ok()?;
    let day = match (date.day(), language) {
        (1, Language::French) => "1er".to_owned(),
        (day, _) => day.to_string(),
    };
    let month = month_name(date.month(), language)?;
    let date = format!("{day} {month} {}", date.year());
    if time == MIDNIGHT {
        return Some(date);
    }
    Some(format!("{date} {}", time.replace('Z', " UTC")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn months_are_read_in_several_languages_and_abbreviated_only_in_dates() {
        assert_eq!(["aout", "august", "agosto"].map(month), [Some(8); 3]);
        assert_eq!(["fevr", "feb"].map(month_in_date), [Some(2); 2]);
        assert_eq!(month("sept"), None);
    }
}
