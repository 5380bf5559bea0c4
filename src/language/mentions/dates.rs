//! Dates and times, in digits or with the month in words.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Date, Mention, Mentioned, overlap};
use crate::domain::text::folded_words;
use crate::language::calendar;

static FORMS: LazyLock<[Regex; 8]> = LazyLock::new(|| {
    let (day, month, year) = (
        "(?<d>[0-9]{1,2})",
        r"(?<m>[A-Za-zÀ-ÿ]{3,10})\.?",
        "(?<y>(?:19|20)[0-9]{2})",
    );
    let (edge, space, rank) = (
        r"(?-u:\b)",
        "[ \u{a0}\u{202f}]",
        r"(?:er|ᵉʳ|st|nd|rd|th|\.)?",
    );
    [
        format!("{edge}(?<y>[0-9]{{4}})[-/](?<n>[0-9]{{2}})[-/](?<d>[0-9]{{2}})"),
        format!("{edge}{day}[-/.](?<n>[0-9]{{1,2}})[-/.](?<y>[0-9]{{4}}){edge}"),
        format!("{edge}{day}/(?<n>[0-9]{{1,2}})/(?<y>[0-9]{{2}}){edge}"),
        format!("{edge}{day}{rank}{space}(?:of |de )?{month}(?:,?{space}(?:de )?{year}{edge})?"),
        format!("{month}{space}{day}(?:st|nd|rd|th)?{edge}(?:,?{space}{year}{edge})?"),
        format!("{month}{space}(?:de |of )?{year}{edge}"),
        format!("{edge}{year}-(?<n>0[1-9]|1[0-2]){edge}"),
        format!("(?:{edge}|T)(?<h>[0-9]{{1,2}})(?::|{space}?h{space}?)(?<i>[0-5][0-9])(?::[0-9]{{2}}(?:\\.[0-9]+)?Z?|{edge})"),
    ]
    .map(|form| Regex::new(&form).expect("a valid pattern"))
});

pub fn dates_and_times(text: &str) -> Vec<Mention> {
    let mut found: Vec<Mention> = Vec::new();
    for captures in FORMS.iter().flat_map(|form| form.captures_iter(text)) {
        let whole = captures.get_match();
        // The full stop of an abbreviation may as well end the sentence.
        let range = whole.start()..whole.start() + whole.as_str().trim_end_matches('.').len();
        if let Some(value) = date_or_time(&captures, text)
            .filter(|_| !found.iter().any(|other| overlap(&other.range, &range)))
        {
            found.push(Mention { range, value });
        }
    }
    found.sort_by_key(|mention| mention.range.start);
    found
}

fn date_or_time(captures: &Captures, text: &str) -> Option<Mentioned> {
    let small = |name| {
        captures
            .name(name)
            .and_then(|part| part.as_str().parse::<i8>().ok())
    };
    if let Some((hour, minute)) = small("h").zip(small("i")) {
        return Some(Mentioned::Time { hour, minute });
    }
    let year = captures
        .name("y")
        .and_then(|year| year.as_str().parse::<i16>().ok());
    let (year, day) = (
        year.map(|year| {
            if year < 100 {
                year + if year < 70 { 2000 } else { 1900 }
            } else {
                year
            }
        }),
        small("d"),
    );
    let readings = match (captures.name("m"), captures.name("d")) {
        (Some(name), day_text) => {
            let (before, after) = (
                &text[..captures.get_match().start()],
                &text[captures.get_match().end()..],
            );
            // "August 23" is English, so « en août 23 jours » is not a date; and nor is "12.5 May" or "May 12.5".
            let is_french_order = day_text.is_some_and(|day| day.start() > name.start())
                && !name.as_str().starts_with(char::is_uppercase);
            let is_decimal = |side: Option<&str>| {
                side.is_some_and(|side| side.starts_with(|letter: char| letter.is_ascii_digit()))
            };
            let follows_decimal = before
                .strip_suffix(['.', ','])
                .is_some_and(|rest| rest.ends_with(|letter: char| letter.is_ascii_digit()));
            if is_french_order
                || follows_decimal
                || (year.is_none() && is_decimal(after.strip_prefix(['.', ','])))
            {
                return None;
            }
            vec![(
                calendar::month_in_date(folded_words(name.as_str()).first()?)?,
                day,
            )]
        }
        (None, Some(day_text)) if day_text.start() == captures.get_match().start() => {
            vec![(small("n")?, day), (day?, small("n"))]
        }
        (None, _) => vec![(small("n")?, day)],
    };
    let is_real = |&(month, day): &(i8, Option<i8>)| {
        (1..=12).contains(&month) && day.is_none_or(|day| (1..=31).contains(&day))
    };
    let dates: Vec<_> = readings
        .into_iter()
        .filter(is_real)
        .map(|(month, day)| Date { year, month, day })
        .collect();
    (!dates.is_empty()).then_some(Mentioned::Date(dates))
}
