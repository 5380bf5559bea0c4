//! Finds dates and times, written in digits or with the month in words.

use std::str::FromStr;
use std::sync::LazyLock;

use regex::{Captures, Match, Regex};

use super::{Date, Mention, Mentioned, merged};
use crate::domain::text::folded_words;
use crate::language::calendar;

/// Two-digit years from this one up are in the 1900s: 69 is 2069, and 70 is 1970.
const TWO_DIGIT_YEAR_PIVOT: i16 = 70;

/// Where the matches of two patterns overlap, the earlier pattern wins.
static PATTERNS: LazyLock<[Regex; 9]> = LazyLock::new(|| {
    let edge = r"(?-u:\b)";
    let space = "[ \u{a0}\u{202f}]";
    let day = "(?<day>[0-9]{1,2})";
    let ordinal = r"(?:er|ᵉʳ|st|nd|rd|th|\.)?";
    let month = "(?<month>[0-9]{1,2})";
    let name = r"(?<month_name>[A-Za-zÀ-ÿ]{3,10})\.?";
    let year = "(?<year>(?:19|20)[0-9]{2})";
    let any_year = "(?<year>[0-9]{4})";
    let hour = "(?<hour>[0-9]{1,2})";
    let minute = "(?<minute>[0-5][0-9])";
    let seconds = r":[0-9]{2}(?:\.[0-9]+)?Z?";
    let patterns = [
        // 2023-08-23
        format!("{edge}{any_year}[-/](?<month>[0-9]{{2}})[-/](?<day>[0-9]{{2}})"),
        // 23/08/2023
        format!("{edge}{day}[-/.]{month}[-/.]{any_year}{edge}"),
        // 23/08/23
        format!("{edge}{day}/{month}/(?<year>[0-9]{{2}}){edge}"),
        // 23/08
        format!("{edge}(?<day>[0-9]{{2}})/(?<month>[0-9]{{2}}){edge}"),
        // 1er août 2023, 23rd of August, 23 de agosto de 2023
        format!("{edge}{day}{ordinal}{space}(?:of |de )?{name}(?:,?{space}(?:de )?{year}{edge})?"),
        // August 23rd, 2023
        format!("{name}{space}{day}(?:st|nd|rd|th)?{edge}(?:,?{space}{year}{edge})?"),
        // août 2023
        format!("{name}{space}(?:de |of )?{year}{edge}"),
        // 2023-08
        format!("{edge}{year}-(?<month>0[1-9]|1[0-2]){edge}"),
        // 14:05, 14 h 05, T14:05:00Z
        format!("(?:{edge}|T){hour}(?::|{space}?h{space}?){minute}(?:{seconds}|{edge})"),
    ];
    patterns.map(|pattern| Regex::new(&pattern).expect("a valid pattern"))
});

/// The dates and times in the order of the text, with no overlap.
pub fn find_dates_and_times(text: &str) -> Vec<Mention> {
    let mut found = Vec::new();
    for pattern in PATTERNS.iter() {
        let mut matches = Vec::new();
        for captures in pattern.captures_iter(text) {
            let Some(value) = time(&captures).or_else(|| date(&captures, text)) else {
                continue;
            };
            let whole = captures.get_match();
            // The full stop after a month may be the end of the sentence, so it is left out.
            let length = whole.as_str().trim_end_matches('.').len();
            let range = whole.start()..whole.start() + length;
            matches.push(Mention { range, value });
        }
        found = merged(found, matches);
    }
    found
}

fn time(captures: &Captures) -> Option<Mentioned> {
    Some(Mentioned::Time {
        hour: parse_group(captures, "hour")?,
        minute: parse_group(captures, "minute")?,
    })
}

fn date(captures: &Captures, text: &str) -> Option<Mentioned> {
    let year = parse_group(captures, "year").map(with_century);
    let day = parse_group(captures, "day");
    let month = match captures.name("month_name") {
        Some(name) if is_false_match(captures, name, text) => return None,
        Some(name) => calendar::month_in_date(folded_words(name.as_str()).first()?)?,
        None if year.is_none() && may_be_fraction(captures, text) => return None,
        None => parse_group(captures, "month")?,
    };
    let mut readings = vec![Date { year, month, day }];
    if can_swap_day_and_month(captures) {
        readings.push(Date {
            year,
            month: day?,
            day: Some(month),
        });
    }
    readings.retain(is_possible);
    if readings.is_empty() {
        return None;
    }
    Some(Mentioned::Date(readings))
}

fn parse_group<T: FromStr>(captures: &Captures, group: &str) -> Option<T> {
    captures.name(group)?.as_str().parse().ok()
}

fn with_century(year: i16) -> i16 {
    match year {
        ..TWO_DIGIT_YEAR_PIVOT => 2000 + year,
        TWO_DIGIT_YEAR_PIVOT..100 => 1900 + year,
        _ => year,
    }
}

/// Whether a number only happens to stand beside the name of a month.
fn is_false_match(captures: &Captures, month_name: Match, text: &str) -> bool {
    // Only English puts the day last, and it capitalises months: « en août 23 jours » is no date.
    let day = captures.name("day");
    let day_is_last = day.is_some_and(|day| day.start() > month_name.start());
    if day_is_last && !month_name.as_str().starts_with(char::is_uppercase) {
        return true;
    }
    // Nor are "12.5 May" and "May 12.5".
    let whole = captures.get_match();
    let has_year = captures.name("year").is_some();
    ends_with_whole_part(&text[..whole.start()])
        || (!has_year && starts_with_decimals(&text[whole.end()..]))
}

/// `10/12` may be a score, which is neither padded with a zero nor above its scale.
fn may_be_fraction(captures: &Captures, text: &str) -> bool {
    let whole = captures.get_match();
    let (first, second) = (&captures["day"], &captures["month"]);
    let is_padded = first.starts_with('0') || second.starts_with('0');
    (!is_padded && first <= second)
        || ends_with_whole_part(&text[..whole.start()])
        || starts_with_decimals(&text[whole.end()..])
}

/// Whether a text ends like `12.`
fn ends_with_whole_part(text: &str) -> bool {
    text.strip_suffix(['.', ','])
        .is_some_and(|rest| rest.ends_with(|last: char| last.is_ascii_digit()))
}

/// Whether a text starts like `.5`
fn starts_with_decimals(text: &str) -> bool {
    text.strip_prefix(['.', ','])
        .is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
}

/// Whether a date is all digits with the year last, an order that Americans read month first.
fn can_swap_day_and_month(captures: &Captures) -> bool {
    match (captures.name("day"), captures.name("month")) {
        (Some(day), Some(month)) => day.start() < month.start(),
        _ => false,
    }
}

fn is_possible(date: &Date) -> bool {
    (1..=12).contains(&date.month) && date.day.is_none_or(|day| (1..=31).contains(&day))
}
