//! The names of months, to read and write dates in French and English.

use crate::domain::Language;
use crate::domain::text::is_among;

const FRENCH: [&str; 12] = [
    "janvier",
    "février",
    "mars",
    "avril",
    "mai",
    "juin",
    "juillet",
    "août",
    "septembre",
    "octobre",
    "novembre",
    "décembre",
];
const ENGLISH: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// Folded. Spanish, German and Italian are read too, so that their dates are checked as dates.
const NAMES: [&str; 12] = [
    "janvier january enero januar gennaio",
    "fevrier february febrero februar febbraio",
    "mars march marzo marz",
    "avril april abril aprile",
    "mai may mayo maggio",
    "juin june junio juni giugno",
    "juillet july julio juli luglio",
    "aout august agosto",
    "septembre september septiembre settembre",
    "octobre october octubre oktober ottobre",
    "novembre november noviembre",
    "decembre december diciembre dezember dicembre",
];
const ABBREVIATIONS: [&str; 12] = [
    "jan janv",
    "feb fev fevr",
    "mar",
    "apr avr",
    "",
    "jun",
    "jul juil",
    "aug",
    "sep sept",
    "oct",
    "nov",
    "dec",
];

/// From 1 to 12, for a folded word.
pub fn month(word: &str) -> Option<i8> {
    position(word, NAMES)
}

/// Beside a day or a year, an abbreviation is a month too.
pub fn month_in_date(word: &str) -> Option<i8> {
    month(word).or_else(|| position(word, ABBREVIATIONS))
}

fn position(word: &str, names: [&str; 12]) -> Option<i8> {
    (1..)
        .zip(names)
        .find(|(_, names)| is_among(word, names))
        .map(|(number, _)| number)
}

pub fn month_name(month: i8, language: Language) -> Option<&'static str> {
    let names = if language == Language::French {
        FRENCH
    } else {
        ENGLISH
    };
    names
        .get(usize::try_from(month).ok()?.checked_sub(1)?)
        .copied()
}

/// « 23 août 2023 » for an ISO date, followed by its time unless that is midnight.
pub fn in_words(iso: &str, language: Language) -> Option<String> {
    let (date, time) = iso.split_once('T').unwrap_or((iso, "00:00:00"));
    let date: jiff::civil::Date = date.parse().ok().filter(|_| date.len() == 10)?;
    let day = if date.day() == 1 && language == Language::French {
        "1er".into()
    } else {
        date.day().to_string()
    };
    let time = if time == "00:00:00" {
        String::new()
    } else {
        format!(" {}", time.replace('Z', " UTC"))
    };
    Some(format!(
        "{day} {} {}{time}",
        month_name(date.month(), language)?,
        date.year()
    ))
}
