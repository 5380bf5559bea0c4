//! What the numbers of a question are: thresholds, the length of a ranking, or codes.

use std::ops::Range;

use super::things::named_parts;
use super::{Condition, Shape, Text};
use crate::domain::Operator;
use crate::language::lexicon::{WordList, small_number};
use crate::language::mentions::{Mentioned, Number, mentions};

/// How many words around a number can say how it compares, as in "lower than or equal to".
const LOOKBACK: usize = 5;
const LOOKAHEAD: usize = 3;
/// A larger number is not the length of a ranking.
const MAX_LIMIT: i64 = 1000;
const ALL_OPERATORS: [Operator; 6] = [
    Operator::Is,
    Operator::IsNot,
    Operator::Above,
    Operator::AtLeast,
    Operator::Below,
    Operator::AtMost,
];

/// A test of some column or aggregate, which the model chooses.
#[derive(Clone, Debug, PartialEq)]
pub struct Threshold {
    /// Each way to write it, such as `>= 20`.
    pub tests: Vec<String>,
    pub is_certain: bool,
    /// The name of a table follows the number, as in « plus de dix commandes ».
    pub is_on_count: bool,
}

#[derive(Default)]
pub struct Numbers {
    pub thresholds: Vec<Threshold>,
    pub limit: Option<u64>,
    /// Numbers that a column of text holds, such as postcodes.
    pub codes: Vec<Condition>,
}

struct Found {
    range: Range<usize>,
    /// As SQL.
    value: String,
    number: Option<Number>,
}

pub fn read(text: &mut Text, shape: Shape) -> Numbers {
    let mut numbers = Numbers::default();
    let mut found = find(text).into_iter().peekable();
    let tables = named_parts(text);
    let in_words = text
        .words
        .array_windows()
        .filter(|[before, _]| WordList::BeforeRankingLength.contains(&before.folded));
    let length = in_words
        .filter_map(|[_, word]| small_number(&word.folded))
        .next();
    numbers.limit = length.filter(|_| shape.ranks).map(|length| length as u64);
    while let Some(Found {
        range,
        value,
        number,
    }) = found.next()
    {
        let before = text.before(range.start, LOOKBACK);
        let after = text.after(range.end, LOOKAHEAD);
        let next_is =
            |list: WordList, next: &Found| list.contains_any(text.before(next.range.start, 1));
        let next_word = text
            .words
            .partition_point(|word| word.range.start < range.end);
        let is_on_count =
            !text.view.is_one_table() && tables.iter().any(|&(position, _)| position == next_word);
        let mut add = |tests, is_certain: bool| {
            numbers.thresholds.push(Threshold {
                is_on_count: is_on_count && is_certain,
                tests,
                is_certain,
            });
        };

        if before
            .last()
            .is_some_and(|word| WordList::Between.contains(word))
            && let Some(end) = found.next_if(|next| next_is(WordList::And, next))
        {
            add(vec![format!("BETWEEN {value} AND {}", end.value)], true);
        } else if let Some(operator) = comparison(&before, &after) {
            // « Pas plus de 20 » turns the comparison round, and the model can tell what is denied.
            let operators =
                std::iter::once(operator).chain(shape.negates.then(|| operator.opposite()));
            add(
                operators
                    .map(|operator| format!("{} {value}", operator.symbol()))
                    .collect(),
                true,
            );
        } else if let Some(other) = found.next_if(|next| next_is(WordList::Or, next)) {
            add(vec![format!("IN ({value}, {})", other.value)], true);
        } else if let Some(number) = number {
            if let Some(limit) = ranking_length(&number, &before).filter(|_| shape.ranks) {
                numbers.limit = Some(limit);
            } else if let Some(code) = super::values::code(text, &text.message[range]) {
                numbers.codes.push(code);
            } else {
                add(
                    ALL_OPERATORS
                        .map(|operator| format!("{} {value}", operator.symbol()))
                        .into(),
                    false,
                );
            }
        }
    }
    numbers
}

fn find(text: &Text) -> Vec<Found> {
    let mut found = Vec::new();
    for mention in mentions(text.message)
        .into_iter()
        .filter(|mention| text.is_free(&mention.range))
    {
        if let Mentioned::Number(number) = mention.value
            && let Some(reading) = number.readings.first()
        {
            let is_negative = text.message[mention.range.clone()].starts_with(['-', '−']);
            found.push(Found {
                range: mention.range,
                value: format!("{}{}", if is_negative { "-" } else { "" }, reading.value),
                number: Some(number),
            });
        }
    }
    // « Un » is a number only in a comparison, such as « plus d'un ».
    for word in text
        .words
        .iter()
        .filter(|word| WordList::One.contains(&word.folded))
    {
        let before = text.before(word.range.start, 2);
        let is_compared = match before[..] {
            [first, second] => {
                WordList::AtLeast.contains_phrase(first, second)
                    || (WordList::Than.contains(second) && comparison(&before, &[]).is_some())
            }
            _ => false,
        };
        if is_compared && found.iter().all(|known| known.range != word.range) {
            found.push(Found {
                range: word.range.clone(),
                value: "1".into(),
                number: None,
            });
        }
    }
    found.sort_by_key(|found| found.range.start);
    found
}

/// The operator that the words around a number stand for.
fn comparison(before: &[&str], after: &[&str]) -> Option<Operator> {
    let near = &before[before.len().saturating_sub(3)..];
    let has_phrase = |words: &[&str], list: WordList| {
        words
            .windows(2)
            .any(|pair| list.contains_phrase(pair[0], pair[1]))
    };
    let is_last = |list: WordList| near.last().is_some_and(|word| list.contains(word));
    if has_phrase(near, WordList::AtLeast)
        || has_phrase(after, WordList::OrMore)
        || is_last(WordList::AtLeast)
    {
        return Some(Operator::AtLeast);
    }
    if has_phrase(near, WordList::AtMost)
        || has_phrase(after, WordList::OrLess)
        || is_last(WordList::AtMost)
    {
        return Some(Operator::AtMost);
    }
    let is_included = WordList::Equal.contains_any(near);
    let reach = if is_included { before } else { near };
    let (index, word) = reach
        .iter()
        .enumerate()
        .rfind(|(_, word)| WordList::Above.contains(word) || WordList::Below.contains(word))?;
    // In « le plus vendu des 12 », « plus » makes a superlative.
    let is_adverb = WordList::More.contains(word) || WordList::Less.contains(word);
    if is_adverb && !WordList::Than.contains_all(&reach[index + 1..]) {
        return None;
    }
    Some(match (WordList::Above.contains(word), is_included) {
        (true, false) => Operator::Above,
        (true, true) => Operator::AtLeast,
        (false, false) => Operator::Below,
        (false, true) => Operator::AtMost,
    })
}

/// As in « top 5 » and « les trois premiers ».
fn ranking_length(number: &Number, before: &[&str]) -> Option<u64> {
    let length = number
        .integer()
        .filter(|length| (1..=MAX_LIMIT).contains(length) && !number.has_symbol())?;
    before
        .last()
        .is_none_or(|word| WordList::BeforeRankingLength.contains(word))
        .then_some(length.unsigned_abs())
}
