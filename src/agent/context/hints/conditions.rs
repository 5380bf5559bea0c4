//! Writes the SQL conditions that a question implies, on values, names, amounts and periods.

use std::ops::Range;

use crate::agent::context::knowledge::{Knowledge, Linked};
use crate::domain::text::{Word, folded_words, words};
use crate::domain::{Column, DatePart};
use crate::language::lexicon::WordList;
use crate::language::mentions::{Mention, Mentioned, mentions};
use crate::language::periods::{Period, Span};

/// A shorter word with a capital is not taken for a name.
const MIN_NAME_BYTES: usize = 3;
/// How many words before a number are searched for a comparison.
const COMPARISON_LOOKBACK: usize = 3;

/// A condition for each value in the message whose stored spelling the model may see.
pub fn on_stored_values(knowledge: &Knowledge, message: &Linked) -> Vec<String> {
    let mut conditions = Vec::new();
    for value in &message.values {
        let mut stored = value.stored.clone();
        // A value that is only near may be another one, so the person is asked if the typed one finds nothing.
        if value.is_misspelled {
            stored.value = message.text[value.range.clone()].into();
        }
        conditions.extend(knowledge.disclosure.spelling(&stored));
    }
    conditions
}

/// A condition for each name whose stored spelling is hidden or unknown. Without one, a small
/// model drops the filter and answers for the whole table.
///
/// The name is compared, as it was typed, with the first text column. If that is the wrong column,
/// the diagnosis of the query finds the right one, or reports that there is none.
pub fn on_typed_names(knowledge: &Knowledge, message: &Linked) -> Vec<String> {
    let Some(column) = all_columns(knowledge).find(|column| column.is_text()) else {
        return Vec::new();
    };
    let hidden_names = message
        .values
        .iter()
        .filter(|value| knowledge.disclosure.spelling(&value.stored).is_none())
        .map(|value| value.range.clone());
    let column = knowledge.dialect.identifier(&column.name);
    let mut conditions = Vec::new();
    for range in hidden_names.chain(unknown_names(knowledge, message)) {
        let name = knowledge.dialect.literal(&message.text[range]);
        conditions.push(format!("{column} = {name}"));
    }
    conditions
}

/// The runs of capitalised words that follow a preposition and match nothing in the data.
fn unknown_names(knowledge: &Knowledge, message: &Linked) -> Vec<Range<usize>> {
    let all_words = words(message.text);
    let unlinked_words = words(&message.rest());
    let is_part_of_name = |word: &&Word| {
        word.is_capitalised
            && word.folded.len() >= MIN_NAME_BYTES
            && unlinked_words.contains(word)
            && !knowledge.vocabulary.knows(&word.folded)
    };
    let mut names = Vec::new();
    for (index, word) in all_words.iter().enumerate() {
        if !WordList::BeforeCapitalisedName.contains(&word.folded) {
            continue;
        }
        let following = &all_words[index + 1..];
        if let Some(last) = following.iter().take_while(is_part_of_name).last() {
            names.push(following[0].range.start..last.range.end);
        }
    }
    names
}

/// `> 20` for « plus de 20 », if the text has exactly one such comparison.
pub fn threshold(text: &str) -> Option<String> {
    let mentions = mentions(text);
    let comparisons = mentions
        .iter()
        .filter_map(|mention| comparison(text, mention));
    exactly_one(comparisons)
}

fn comparison(text: &str, mention: &Mention) -> Option<String> {
    let Mentioned::Number(number) = &mention.value else {
        return None;
    };
    let operator = comparison_operator(&folded_words(&text[..mention.range.start]))?;
    let is_negative = text[mention.range.clone()].starts_with(['-', '−']);
    let sign = if is_negative { "-" } else { "" };
    let value = number.readings.first()?.value;
    Some(format!("{operator} {sign}{value}"))
}

/// The operator that the words before a number stand for.
fn comparison_operator(before: &[String]) -> Option<&'static str> {
    let nearest = &before[before.len().saturating_sub(COMPARISON_LOOKBACK)..];
    let ends_with_at_least = match nearest {
        [.., first, second] => WordList::AtLeast.contains_phrase(first, second),
        _ => false,
    };
    if ends_with_at_least || WordList::AtLeast.contains_any(nearest) {
        Some(">=")
    } else if WordList::Above.contains_any(nearest) {
        Some(">")
    } else if WordList::Below.contains_any(nearest) {
        Some("<")
    } else {
        None
    }
}

/// The conditions for the periods of the message. There are none if there is any doubt about the
/// column, or about how the periods combine.
pub fn on_periods(knowledge: &Knowledge, message: &Linked) -> Vec<String> {
    let Some(column) = only_date_column(knowledge) else {
        return Vec::new();
    };
    let Some(first) = message.periods.first() else {
        return Vec::new();
    };
    let dialect = knowledge.dialect;
    let date = dialect.identifier(&column.name);
    let year_of_date = dialect.date_part(DatePart::Year, &date);
    let month_of_date = dialect.date_part(DatePart::Month, &date);
    let open_bound = open_bound_operator(message, first);
    let operator = open_bound.unwrap_or("=");

    let spans: Vec<_> = message.periods.iter().map(|period| period.span).collect();
    match spans[..] {
        [Span::Day(day)] => {
            let day = dialect.date_literal(day);
            if column.sql_type == "DATE" {
                vec![format!("{date} {operator} {day}")]
            } else {
                vec![format!("CAST({date} AS DATE) {operator} {day}")]
            }
        }
        [Span::Year(year)] => vec![format!("{year_of_date} {operator} {year}")],
        // The remaining shapes would be wrong after "since", "after" or "before".
        _ if open_bound.is_some() => Vec::new(),
        [Span::Month(month)] => vec![format!("{month_of_date} = {month}")],
        [Span::Month(month), Span::Year(year)] | [Span::Year(year), Span::Month(month)] => vec![
            format!("{year_of_date} = {year}"),
            format!("{month_of_date} = {month}"),
        ],
        [Span::Year(from), Span::Year(to)] if names_a_range(message) => {
            vec![format!("{year_of_date} BETWEEN {from} AND {to}")]
        }
        _ => Vec::new(),
    }
}

/// The operator for a period that follows "since", "after" or "before".
fn open_bound_operator(message: &Linked, period: &Period) -> Option<&'static str> {
    if follows(message, period, WordList::Since) {
        Some(">=")
    } else if follows(message, period, WordList::After) {
        Some(">")
    } else if follows(message, period, WordList::Before) {
        Some("<")
    } else {
        None
    }
}

/// Whether the message has two periods that are the ends of a range.
fn names_a_range(message: &Linked) -> bool {
    let [start, end] = &message.periods[..] else {
        return false;
    };
    follows(message, start, WordList::Between) || follows(message, end, WordList::To)
}

fn follows(message: &Linked, period: &Period, list: WordList) -> bool {
    let before = folded_words(&message.text[..period.range.start]);
    before.last().is_some_and(|word| list.contains(word))
}

/// The date column, if the whole schema has exactly one.
pub fn only_date_column(knowledge: &Knowledge) -> Option<&Column> {
    exactly_one(all_columns(knowledge).filter(|column| column.is_date()))
}

fn all_columns(knowledge: &Knowledge) -> impl Iterator<Item = &Column> {
    knowledge.schema.columns().map(|(_, column)| column)
}

fn exactly_one<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    match items.next() {
        Some(_) => None,
        None => Some(first),
    }
}
