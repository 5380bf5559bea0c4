//! Turns a follow-up that only changes values, such as « Et pour Metz ? », into a whole question.

use std::cmp::Reverse;
use std::ops::Range;

use super::knowledge::Linked;
use crate::domain::text::{Word, folded_words, words};
use crate::language::intent::is_one_word_superlative;
use crate::language::lexicon::WordList;
use crate::language::mentions::{Mention, Mentioned, mentions, overlap};
use crate::language::periods::Span;

/// A part of a question that a follow-up can replace.
struct Slot<'a> {
    kind: SlotKind<'a>,
    range: Range<usize>,
    text: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
enum SlotKind<'a> {
    StoredValue {
        column: &'a str,
    },
    Day,
    Month,
    Year,
    Number,
    /// The « moins » of « le moins », or "lowest".
    Extreme,
    /// The « type de client » of « par type de client ».
    Breakdown,
}

fn slots<'a>(message: &'a Linked) -> Vec<Slot<'a>> {
    let slot = |kind, range: &Range<usize>| Slot {
        kind,
        range: range.clone(),
        text: &message.text[range.clone()],
    };
    let mut slots = Vec::new();
    for value in &message.values {
        let column = &value.stored.column;
        slots.push(slot(SlotKind::StoredValue { column }, &value.range));
    }
    for period in &message.periods {
        let kind = match period.span {
            Span::Day(_) => SlotKind::Day,
            Span::Month(_) => SlotKind::Month,
            Span::Year(_) => SlotKind::Year,
        };
        slots.push(slot(kind, &period.range));
    }
    for Mention { range, value } in mentions(message.text) {
        let is_taken = slots.iter().any(|taken| overlap(&taken.range, &range));
        if matches!(value, Mentioned::Number(_)) && !is_taken {
            slots.push(slot(SlotKind::Number, &range));
        }
    }
    let words = words(message.text);
    for [article, word] in words.array_windows() {
        let is_adverb = [WordList::More, WordList::Less, WordList::MostOrLeast]
            .iter()
            .any(|list| list.contains(&word.folded));
        if WordList::DefiniteArticle.contains(&article.folded)
            && (is_adverb || is_one_word_superlative(&word.folded))
        {
            slots.push(slot(SlotKind::Extreme, &word.range));
        }
    }
    for start in 0..words.len() {
        if let Some(range) = breakdown(&words[start..], &slots) {
            slots.push(slot(SlotKind::Breakdown, &range));
        }
    }
    slots
}

/// The place of the noun, if the words start like « par région ».
fn breakdown(words: &[Word], taken: &[Slot]) -> Option<Range<usize>> {
    // « Par rapport à » compares, and « par Durand » filters.
    let is_noun = |word: &Word| {
        let lists = [WordList::StopWord, WordList::CommonWord, WordList::Change];
        !lists.iter().any(|list| list.contains(&word.folded))
            && !taken.iter().any(|slot| overlap(&slot.range, &word.range))
    };
    let [opening, noun, rest @ ..] = words else {
        return None;
    };
    if !WordList::BeforeBreakdown.contains(&opening.folded) || !is_noun(noun) {
        return None;
    }
    let last = match rest {
        [of, other, ..] if WordList::Of.contains(&of.folded) && is_noun(other) => other,
        _ => noun,
    };
    Some(noun.range.start..last.range.end)
}

/// The previous question, with the values of the message in place of those of the same kind.
/// `None` if the message says anything more, or if it is unclear which value it replaces.
pub fn by_substitution(previous: &Linked, message: &Linked) -> Option<String> {
    let old_slots = slots(previous);
    let new_slots = slots(message);
    if new_slots.is_empty() || !only_gives_values(previous, message, &new_slots) {
        return None;
    }
    let mut replacements = Vec::new();
    for slot in &new_slots {
        let old = only_slot_of_kind(&old_slots, slot.kind)?;
        let new = only_slot_of_kind(&new_slots, slot.kind)?;
        replacements.push((old, new));
    }
    // "The most expensive" cannot become "the cheapest expensive".
    if replacements.iter().any(|(old, new)| {
        is_one_word_superlative(old.text) != is_one_word_superlative(new.text)
            && old.kind == SlotKind::Extreme
    }) {
        return None;
    }
    // Replacing from the end keeps the earlier ranges valid.
    replacements.sort_by_key(|(old, _)| Reverse(old.range.start));
    let mut question = previous.text.to_owned();
    for (old, new) in replacements {
        question.replace_range(old.range.clone(), new.text);
    }
    Some(question)
}

/// Whether the message has nothing but filler words around its slots.
fn only_gives_values(previous: &Linked, message: &Linked, slots: &[Slot]) -> bool {
    let mut rest = message.text.to_owned();
    for slot in slots {
        rest.replace_range(slot.range.clone(), &" ".repeat(slot.range.len()));
    }
    // A new number or superlative can come with words of the previous question, such as its unit.
    let has_number = slots
        .iter()
        .any(|slot| matches!(slot.kind, SlotKind::Number | SlotKind::Extreme));
    let previous_words = folded_words(previous.text);
    // As in « pour la région Corse » and « par mois ».
    let introduces = |word: &String, slot: &Slot| match slot.kind {
        SlotKind::StoredValue { column } => folded_words(column).contains(word),
        SlotKind::Breakdown => WordList::BeforeBreakdown.contains(word),
        _ => false,
    };
    folded_words(&rest).iter().all(|word| {
        WordList::FollowUpFiller.contains(word)
            || (has_number && previous_words.contains(word))
            || slots.iter().any(|slot| introduces(word, slot))
    })
}

fn only_slot_of_kind<'a>(slots: &'a [Slot], kind: SlotKind) -> Option<&'a Slot<'a>> {
    let matching: Vec<_> = slots.iter().filter(|slot| slot.kind == kind).collect();
    match matching[..] {
        [only] => Some(only),
        _ => None,
    }
}
