//! Hints for the tables that a question names. A small model confuses a customer, an order and a line of an order.

use super::Text;
use crate::agent::view::name_words;
use crate::domain::text::Word;
use crate::language::lexicon::WordList;
use crate::language::stemming::singular;

pub fn hints(text: &Text) -> Vec<String> {
    let view = text.view;
    let mut hints = Vec::new();
    for (index, part) in named_parts(text).into_iter().filter(|_| !view.is_one_table()) {
        let before = &text.words[..index];
        if is_counted(before) {
            hints.push(format!("count({}.*)", view.part_sql(part)));
        } else if is_asked_for(before) {
            hints.extend(view.labels(part).last().map(|&label| view.field_sql(label)));
        }
    }
    hints.dedup();
    hints
}

/// Each part that is named in full, with the position of its first word.
fn named_parts(text: &Text) -> Vec<(usize, usize)> {
    let said: Vec<_> = text.words.iter().map(|word| singular(&word.folded)).collect();
    let mut named = Vec::new();
    for (part, described) in text.view.parts.iter().enumerate() {
        let name: Vec<_> = name_words(&described.name).iter().map(|word| singular(word)).collect();
        let position = (0..said.len()).find(|&start| !name.is_empty() && said[start..].starts_with(&name));
        named.extend(position.filter(|&start| text.is_free(&text.words[start].range)).map(|start| (start, part)));
    }
    named.sort();
    named
}

/// As in « combien de », « le plus de » and "more than 3".
fn is_counted(before: &[Word]) -> bool {
    let mut earlier = before.iter().rev().map(|word| word.folded.as_str());
    let Some(word) = earlier.find(|word| !["de", "d", "of"].contains(word)) else {
        return false;
    };
    let is_compared = word.parse::<u32>().is_ok() && earlier.next().is_some_and(|word| !WordList::BeforeRankingLength.contains(word));
    is_compared || [WordList::AsksCount, WordList::More, WordList::Less, WordList::MostOrLeast].iter().any(|list| list.contains(word))
}

/// As in « par client », or when nothing but « quels sont les » comes first.
fn is_asked_for(before: &[Word]) -> bool {
    let opens_question = |word: &Word| {
        let lists = [WordList::StopWord, WordList::Request, WordList::BeforeRankingLength];
        word.folded.parse::<u32>().is_ok() || lists.iter().any(|list| list.contains(&word.folded))
    };
    let is_group = before.last().is_some_and(|word| WordList::AsksGroups.contains(&word.folded));
    is_group || (!before.is_empty() && before.iter().all(opens_question))
}
