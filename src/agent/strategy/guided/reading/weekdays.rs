//! The condition for the days of the week that a question names, such as « le samedi » or "from Monday to Friday".

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::carried::Carried;
use super::periods::fields_for;
use super::{Condition, Text};
use crate::language::calendar::iso_weekday;
use crate::language::lexicon::WordList;
use crate::sql::DUCKDB;

const WEEK: RangeInclusive<u8> = 1..=7;
const WEEKEND: RangeInclusive<u8> = 6..=7;
const WORKING_DAYS: RangeInclusive<u8> = 1..=5;

pub fn read(text: &mut Text, carried: &Carried) -> Option<Condition> {
    // Each engine numbers the days in its own way.
    if text.knowledge.dialect.name != DUCKDB.name {
        return None;
    }
    let mut days = BTreeSet::new();
    let mut ranges = Vec::new();
    for position in 0..text.words.len() {
        let Some((named, length)) = named_at(text, position) else {
            continue;
        };
        let range = text.words[position].range.start..text.words[position + length - 1].range.end;
        if text.is_free(&range) {
            days.extend(named);
            ranges.push(range);
        }
    }
    // « Sauf le samedi » excludes a day, and « sans retard le samedi » does not.
    let mut before = text.before(ranges.first()?.start, 2);
    before.retain(|word| !WordList::StopWord.contains(word));
    if WordList::Excluding.contains_any(before.last()) {
        days = WEEK.filter(|day| !days.contains(day)).collect();
    }
    // « En semaine ou le week-end » asks for a breakdown, and not for a filter.
    if days.is_empty() || days.len() == WEEK.len() {
        return None;
    }

    let days: Vec<_> = days.iter().map(u8::to_string).collect();
    let mut fields = fields_for(text, carried);
    fields.retain(|&field| text.view.column(field).is_date());
    let choices = fields.iter().map(|&field| {
        let date = text.view.field_sql(field);
        format!("isodow({date}) IN ({})", days.join(", "))
    });
    let condition = Condition::among(choices.collect(), &fields, true)?;
    text.taken.extend(ranges);
    Some(condition)
}

/// The days that the words from a position name, and how many words that takes.
fn named_at(text: &Text, position: usize) -> Option<(RangeInclusive<u8>, usize)> {
    let word = |offset: usize| {
        let word = text.words.get(position + offset);
        word.map_or("", |word| word.folded.as_str())
    };
    let previous = text.before(text.words[position].range.start, 1);
    // « Samedi 3 mai » and « le week-end dernier » are not every week's.
    let is_one_week = |next: &str| {
        let is_day_of_month = next.starts_with(char::is_numeric) && next.len() <= "1er".len();
        is_day_of_month
            || WordList::Last.contains(next)
            || WordList::Last.contains_any(&previous)
            || WordList::This.contains_any(&previous)
    };
    let phrase = |list: WordList| {
        let one_word = list.contains(word(0)).then_some(1);
        one_word.or(list.contains_phrase(word(0), word(1)).then_some(2))
    };
    let (days, length) = if let Some(length) = phrase(WordList::Weekend) {
        (WEEKEND, length)
    } else if let Some(length) = phrase(WordList::WorkingDays) {
        (WORKING_DAYS, length)
    } else {
        let first = iso_weekday(word(0))?;
        match iso_weekday(word(2)) {
            Some(last) if WordList::UpTo.contains(word(1)) && first < last => (first..=last, 3),
            _ => (first..=first, 1),
        }
    };
    (!is_one_week(word(length))).then_some((days, length))
}
