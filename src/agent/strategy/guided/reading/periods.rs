//! The condition for the period of a question, on each column that could hold it.

use super::carried::Carried;
use super::sql::{day_of, holds_years};
use super::things::named_parts;
use super::{Condition, Text};
use crate::agent::view::{Field, View, name_words};
use crate::domain::Operator;
use crate::language::lexicon::WordList;
use crate::language::mentions::mentions;
use crate::language::stemming::{Stems, stems};
use crate::language::timespan::{Timespan, days, months, moved};
use crate::language::when::When;

const MIN_ROOT_BYTES: usize = 4;
/// As far as the year is in « clients arrivés en 2024 ».
const MAX_WORDS_FROM_NOUN: usize = 3;

/// The period that the message names, or else the one that it keeps or moves.
pub fn read(text: &mut Text, named: Option<Timespan>, carried: &Carried) -> Option<Condition> {
    let view = text.view;
    let timespan = match (named, carried.when) {
        (Some(named), Some(earlier)) => named.completed_by(earlier),
        (Some(named), None) => named,
        (None, Some(earlier)) => match moved(earlier, text.message) {
            Some(when) => {
                // The « deux » of « deux ans plus tôt » is no threshold.
                text.taken
                    .extend(mentions(text.message).into_iter().map(|found| found.range));
                Timespan::Among(vec![when])
            }
            None => Timespan::Among(vec![earlier]),
        },
        (None, None) => return carried.other_period.clone(),
    };
    let fields = fields_for(text, carried);
    let choices: Vec<_> = fields
        .iter()
        .filter_map(|&field| sql(view, field, &timespan))
        .collect();
    if choices.is_empty() {
        // With no column for it, a year may be a plain number.
        text.taken.clear();
        return None;
    }
    Some(Condition {
        hint: (choices.len() == 1).then(|| choices[0].clone()),
        is_certain: true,
        is_evident: false,
        choices,
        fields,
    })
}

/// The columns that a period may be on. A follow-up stays on those of the previous answer.
pub fn fields_for(text: &Text, carried: &Carried) -> Vec<Field> {
    if carried.dates.is_empty() {
        period_fields(text)
    } else {
        carried.dates.clone()
    }
}

/// Whether the period is that of what happened, and not that of the things that it happened to. It is theirs in « les
/// clients arrivés en 2024 », and wherever the date of their arrival is named.
pub fn dates_events(text: &Text) -> bool {
    !is_said_of(text, |date| text.view.is_start_date(date))
}

/// Whether the period is that of the rows that are added up, and not that of the project or the order that they belong to.
pub fn dates_measures(text: &Text) -> bool {
    !is_said_of(text, |date| text.view.is_referred_to(date.part))
}

/// Whether the message names one of some dates, or has its period just after the name of their table.
fn is_said_of(text: &Text, is_among: impl Fn(Field) -> bool) -> bool {
    let view = text.view;
    let period_start = text.taken.first().map_or(0, |period| period.start);
    let position = text
        .words
        .partition_point(|word| word.range.end <= period_start);
    let is_near = |noun: usize| (1..=MAX_WORDS_FROM_NOUN).contains(&position.saturating_sub(noun));
    let follows_things = named_parts(text)
        .into_iter()
        .any(|(noun, part)| is_near(noun) && view.first_date(part).is_some_and(&is_among));
    let said = stems(text.message);
    let mut dates = view.fields().filter(|&field| view.column(field).is_date());
    follows_things || dates.any(|date| is_among(date) && names_date(&said, view, date))
}

/// See [`super::Reading::compared_periods`].
pub fn compared(text: &Text, timespan: Option<Timespan>) -> Vec<[String; 2]> {
    let view = text.view;
    let mut pair = match timespan {
        Some(Timespan::Between(first, last)) => [first, last],
        Some(Timespan::Among(periods)) if periods.len() == 2 => [periods[0], periods[1]],
        _ => return Vec::new(),
    };
    pair.sort();
    let both = |field| Some([within(view, field, pair[0])?, within(view, field, pair[1])?]);
    period_fields(text).into_iter().filter_map(both).collect()
}

/// A row is dated by its table's first date, unless the message names another, as « livrées » does.
fn period_fields(text: &Text) -> Vec<Field> {
    let view = text.view;
    let all: Vec<_> = view
        .fields()
        .filter(|&field| view.column(field).is_date() || holds_years(view, field))
        .collect();
    // In « créés en 2025 et pas encore clos », the last word is not about the period.
    let end = text
        .taken
        .first()
        .map_or(text.message.len(), |period| period.end);
    let said = stems(&text.message[..end]);
    let is_named = |field: &&Field| names_date(&said, view, **field);
    let mut fields = Vec::new();
    for of_table in all.chunk_by(|one, other| one.part == other.part) {
        let named: Vec<_> = of_table[1..].iter().filter(is_named).collect();
        if named.is_empty() || is_named(&&of_table[0]) {
            fields.push(of_table[0]);
        }
        if named.is_empty() && text.has(WordList::Ending) {
            fields.extend(&of_table[1..]);
        }
        fields.extend(named);
    }
    fields
}

/// Whether some stems have a word of a date's name, other than « date » itself.
fn names_date(said: &Stems, view: &View, date: Field) -> bool {
    let is_said = |word: &String| {
        !WordList::DateColumn.contains(word) && said.iter().any(|said| shares_root(said, word))
    };
    name_words(&view.column(date).name).iter().any(is_said)
}

/// Whether a stem and a word are of one family, as those of « livrée » and « livraison » are.
fn shares_root(stem: &str, word: &str) -> bool {
    stem == word || (stem.len() >= MIN_ROOT_BYTES && word.starts_with(stem))
}

fn sql(view: &View, field: Field, timespan: &Timespan) -> Option<String> {
    let name = view.field_sql(field);
    let is_date = view.column(field).is_date();
    let year = if is_date {
        format!("year({name})")
    } else {
        name.clone()
    };
    let only_year = |when: &When| when.year.filter(|_| when.half.is_none());
    match timespan {
        Timespan::Among(periods) if periods.len() == 1 => within(view, field, periods[0]),
        Timespan::Among(periods) => {
            if let Some(years) = periods.iter().map(only_year).collect::<Option<Vec<_>>>() {
                let years: Vec<_> = years.iter().map(i16::to_string).collect();
                return Some(format!("{year} IN ({})", years.join(", ")));
            }
            let each: Option<Vec<_>> = periods
                .iter()
                .map(|&when| within(view, field, when))
                .collect();
            Some(format!("({})", each?.join(" OR ")))
        }
        Timespan::Between(first, last) => match (only_year(first), only_year(last)) {
            (Some(first), Some(last)) => Some(format!("{year} BETWEEN {first} AND {last}")),
            _ if !is_date => None,
            _ if first.year.is_none() && first.day.is_none() => Some(format!(
                "month({name}) BETWEEN {} AND {}",
                months(*first).0,
                months(*last).1
            )),
            _ => {
                let [first, last] =
                    [days(*first)?.0, days(*last)?.1].map(|day| view.date_literal(day));
                Some(format!(
                    "{} BETWEEN {first} AND {last}",
                    day_of(view, field)
                ))
            }
        },
        Timespan::EachYear(part, years) => Some(format!(
            "{year} BETWEEN {} AND {} AND {}",
            years.start(),
            years.end(),
            within(view, field, *part)?
        )),
        Timespan::Bounded(operator, when) => {
            let symbol = operator.symbol();
            if let Some(bound) = only_year(when) {
                return Some(format!("{year} {symbol} {bound}"));
            }
            let (first, last) = days(*when).filter(|_| is_date)?;
            let day = if matches!(operator, Operator::AtLeast | Operator::Below) {
                first
            } else {
                last
            };
            Some(format!(
                "{} {symbol} {}",
                day_of(view, field),
                view.date_literal(day)
            ))
        }
    }
}

fn within(view: &View, field: Field, when: When) -> Option<String> {
    let name = view.field_sql(field);
    if !view.column(field).is_date() {
        let year = when.year.filter(|_| when.half.is_none())?;
        return Some(format!("{name} = {year}"));
    }
    if let Some((day, _)) = when.day.and(days(when)) {
        return Some(format!(
            "{} = {}",
            day_of(view, field),
            view.date_literal(day)
        ));
    }
    let (first_month, last_month) = months(when);
    let part_of_year = match (when.half, when.quarter, when.month) {
        (_, _, Some(month)) => Some(format!("month({name}) = {month}")),
        (_, Some(quarter), _) => Some(format!("quarter({name}) = {quarter}")),
        (Some(_), ..) => Some(format!(
            "month({name}) BETWEEN {first_month} AND {last_month}"
        )),
        _ => None,
    };
    let year = when.year.map(|year| format!("year({name}) = {year}"));
    let day = when.day.map(|day| format!("day({name}) = {day}"));
    Some(
        [year, part_of_year, day]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" AND "),
    )
}
