//! The tables that a question names, and what it wants of each. A small model confuses a customer, an order and a
//! line of an order.

use super::Text;
use crate::agent::view::{Field, name_words};
use crate::domain::text::Word;
use crate::language::lexicon::{WordList, small_number};
use crate::language::stemming::singular;

/// Each is a part of the view.
#[derive(Default)]
pub struct Things {
    pub counted: Vec<usize>,
    /// What is counted is the values of this column.
    pub counted_values: Option<Field>,
    /// The result should have a row for each.
    pub asked_for: Option<usize>,
    /// The result is the mean of a total for each.
    pub averaged: Option<usize>,
    /// It asks for the largest or the smallest, as in « notre plus grosse commande ».
    pub ranked: Option<usize>,
    /// Those that are named after the first, of which a thing may have none.
    pub related: Vec<usize>,
}

impl Things {
    pub fn read(text: &Text) -> Self {
        let mut things = Self::default();
        let mut first = None;
        for (index, part) in named_parts(text)
            .into_iter()
            .filter(|_| !text.view.is_one_table())
        {
            let before = &text.words[..index];
            things.related.extend(first.is_some().then_some(part));
            first.get_or_insert(part);
            let follows = |list: WordList| {
                before
                    .last()
                    .is_some_and(|word| list.contains(&word.folded))
            };
            if is_counted(before) && !follows_an_amount(text, index) {
                things.counted.push(part);
            } else if (text.has(WordList::OnAverage) && follows(WordList::PerUnit))
                || (text.has(WordList::AsksAverage) && follows(WordList::One))
            {
                things.averaged = Some(part);
            } else if text.has_superlative() && is_beside_a_size(text, index) {
                things.ranked = Some(part);
            } else if follows(WordList::AsksGroups) || opens_question(before) {
                things.asked_for = things.asked_for.or(Some(part));
            }
        }
        things.counted_values = counted_column(text).filter(|_| things.counted.is_empty());
        things
    }

    pub fn hints(&self, text: &Text) -> Vec<String> {
        let view = text.view;
        let label = self
            .asked_for
            .or(self.ranked)
            .and_then(|part| view.labels(part).pop());
        let counts = self
            .counted
            .iter()
            .map(|&part| format!("count({}.*)", view.part_sql(part)));
        let mut hints: Vec<_> = label
            .map(|label| view.field_sql(label))
            .into_iter()
            .chain(counts)
            .collect();
        hints.extend(
            self.counted_values
                .map(|field| format!("count(DISTINCT {})", view.field_sql(field))),
        );
        if let ([part], true) = (&self.related[..], text.has(WordList::NoneAtAll)) {
            hints.push(format!(
                "NOT EXISTS (SELECT * FROM {})",
                view.part_sql(*part)
            ));
        }
        hints
    }
}

/// « Combien de villes » counts the values of a column.
fn counted_column(text: &Text) -> Option<Field> {
    let view = text.view;
    let is_count = |word: &Word| WordList::AsksCount.contains(&word.folded);
    let after = text.words.iter().skip_while(|word| !is_count(word)).skip(1);
    let noun = after.take(3).find(|word| {
        !WordList::Of.contains(&word.folded) && !WordList::Distinct.contains(&word.folded)
    })?;
    let is_it = |field: &Field| matches!(&name_words(&view.column(*field).name)[..], [name] if singular(name) == singular(&noun.folded));
    view.fields()
        .filter(|&field| view.column(field).is_text() && !view.is_measure(field))
        .find(is_it)
}

/// Each place where a part is named in full, as the position of its first word.
pub fn named_parts(text: &Text) -> Vec<(usize, usize)> {
    let said: Vec<_> = text
        .words
        .iter()
        .map(|word| singular(&word.folded))
        .collect();
    let mut named = Vec::new();
    for (part, described) in text.view.parts.iter().enumerate() {
        let name: Vec<_> = name_words(&described.name)
            .iter()
            .map(|word| singular(word))
            .collect();
        let position =
            (0..said.len()).rfind(|&start| !name.is_empty() && said[start..].starts_with(&name));
        named.extend(
            position
                .filter(|&start| text.is_free(&text.words[start].range))
                .map(|start| (start, part)),
        );
    }
    named.sort();
    named
}

/// Whether the noun at this position follows an adjective such as « grosse » or "smallest".
fn is_beside_a_size(text: &Text, position: usize) -> bool {
    let sizes = [
        WordList::High,
        WordList::Low,
        WordList::Highest,
        WordList::Lowest,
    ];
    let previous = text.words[..position].last();
    previous.is_some_and(|word| {
        sizes
            .iter()
            .any(|list| list.contains_any([&word.folded, word.folded.trim_end_matches('s')]))
    })
}

/// As in « combien de », « le plus de » and "more than 3".
pub fn is_counted(before: &[Word]) -> bool {
    let mut earlier = before.iter().rev().map(|word| word.folded.as_str());
    let Some(word) = earlier.find(|word| !["de", "d", "of"].contains(word)) else {
        return false;
    };
    let is_number = word.parse::<u32>().is_ok() || small_number(word).is_some() || word == "one";
    let is_compared = is_number
        && earlier
            .next()
            .is_some_and(|word| !WordList::BeforeRankingLength.contains(word));
    is_compared
        || [
            WordList::AsksCount,
            WordList::More,
            WordList::Less,
            WordList::MostOrLeast,
        ]
        .iter()
        .any(|list| list.contains(word))
}

/// « 500 € de ventes » counts no sales.
fn follows_an_amount(text: &Text, position: usize) -> bool {
    let before = &text.words[..position];
    let number = before
        .iter()
        .rfind(|word| !WordList::Of.contains(&word.folded));
    number.is_some_and(|number| {
        text.message[number.range.end..text.words[position].range.start].contains(['€', '$', '£'])
    })
}

/// Whether they are only such words as « quels sont les » or "find the name of the".
fn opens_question(words: &[Word]) -> bool {
    let is_opening = |word: &Word| {
        let lists = [
            WordList::StopWord,
            WordList::Request,
            WordList::BeforeRankingLength,
            WordList::AsksName,
            WordList::Sorting,
        ];
        word.folded.parse::<u32>().is_ok()
            || small_number(&word.folded).is_some()
            || lists.iter().any(|list| list.contains(&word.folded))
    };
    !words.is_empty()
        && words.iter().all(is_opening)
        && !words
            .iter()
            .any(|word| WordList::AsksCount.contains(&word.folded))
}

/// Whether a message is such as "How many are there?", with no noun of its own.
pub fn counts_the_same(text: &Text) -> bool {
    let position = text
        .words
        .iter()
        .position(|word| WordList::AsksCount.contains(&word.folded));
    let after = position.map(|position| {
        text.words[position + 1..]
            .iter()
            .find(|word| !WordList::Of.contains(&word.folded))
    });
    let is_no_noun = |word: &Word| {
        [
            WordList::StopWord,
            WordList::PointsBack,
            WordList::BackReference,
        ]
        .iter()
        .any(|list| list.contains(&word.folded))
    };
    after.is_some_and(|next| next.is_none_or(is_no_noun))
}
