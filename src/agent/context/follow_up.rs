//! Turns a follow-up such as « Et pour Metz ? » into a whole question, for models that cannot
//! follow a conversation.
//!
//! When the follow-up only changes values, [`by_substitution`] needs no model. Otherwise the model
//! is sent a [`request`] to rewrite it, and its reply is [`checked`].

use std::cmp::Reverse;
use std::ops::Range;

use super::knowledge::Linked;
use crate::domain::text::{folded_words, one_line};
use crate::language::lexicon::WordList;
use crate::language::mentions::{Mention, Mentioned, mentions, overlap};
use crate::language::periods::Span;
use crate::language::stemming::stems;
use crate::model::Message;

/// A part of a question that a follow-up can replace.
struct Slot<'a> {
    kind: SlotKind<'a>,
    range: Range<usize>,
    text: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
enum SlotKind<'a> {
    StoredValue { column: &'a str },
    Day,
    Month,
    Year,
    Number,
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
    slots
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
    // A new number can come with words of the previous question, such as its unit.
    let has_number = slots.iter().any(|slot| slot.kind == SlotKind::Number);
    let previous_words = folded_words(previous.text);
    folded_words(&rest).iter().all(|word| {
        WordList::FollowUpFiller.contains(word) || (has_number && previous_words.contains(word))
    })
}

fn only_slot_of_kind<'a>(slots: &'a [Slot], kind: SlotKind) -> Option<&'a Slot<'a>> {
    let matching: Vec<_> = slots.iter().filter(|slot| slot.kind == kind).collect();
    match matching[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// Whether a message only adds a question word, as « Et quand ? » does. A small model would only
/// make it less clear by rewriting it.
pub fn only_asks_for_more(message: &Linked) -> bool {
    slots(message).is_empty() && stems(message.text).iter().all(|stem| is_optional(stem))
}

fn is_optional(stem: &str) -> bool {
    WordList::OptionalStem.contains(stem)
}

struct RewritingExample {
    previous: &'static str,
    follow_up: &'static str,
    rewritten: &'static str,
}

const EXAMPLES: [RewritingExample; 4] = [
    RewritingExample {
        previous: "Combien de colis livrés à Pau en 2016 ?",
        follow_up: "Et pour Reims en avril ?",
        rewritten: "Combien de colis livrés à Reims en avril 2016 ?",
    },
    RewritingExample {
        previous: "Quel est le prix moyen à Metz ?",
        follow_up: "Et le stock total ?",
        rewritten: "Quel est le stock total à Metz ?",
    },
    RewritingExample {
        previous: "Quelle est la plus grosse facture à Vannes ?",
        follow_up: "Quand ça ?",
        rewritten: "À quelle date est la plus grosse facture à Vannes ?",
    },
    RewritingExample {
        previous: "Quel magasin vend le plus de livres ?",
        follow_up: "Et celui qui en vend le moins ?",
        rewritten: "Quel magasin vend le moins de livres ?",
    },
];

/// The messages that ask a model to rewrite a follow-up. The examples come right before the task,
/// because a small model does not follow examples that are far up the prompt.
pub fn request(previous: &str, message: &str) -> Vec<Message> {
    let mut messages = Vec::new();
    for example in &EXAMPLES {
        messages.push(rewriting_task(example.previous, example.follow_up));
        messages.push(Message::assistant(example.rewritten));
    }
    messages.push(rewriting_task(previous, message));
    messages
}

fn rewriting_task(previous: &str, follow_up: &str) -> Message {
    Message::User(format!(
        "Previous: {previous}\nNew: {follow_up}\nRewrite the new question in full."
    ))
}

/// The question as the model rewrote it, unless it lost part of the message or invented a value.
/// In that case, the two questions put end to end.
pub fn checked(rewritten: &Linked, previous: &Linked, message: &Linked) -> String {
    let both_questions = format!("{} {}", previous.text, message.text);
    let is_faithful = looks_like_one_question(rewritten, message)
        && keeps_words(rewritten, message)
        && keeps_values(rewritten, message)
        && takes_values_from(rewritten, &both_questions);
    if is_faithful {
        rewritten.text.replace('？', "?")
    } else {
        one_line(&both_questions)
    }
}

fn looks_like_one_question(rewritten: &Linked, message: &Linked) -> bool {
    !rewritten.text.contains('\n') && rewritten.text.len() > message.text.len() / 2
}

fn keeps_words(rewritten: &Linked, message: &Linked) -> bool {
    let kept = stems(rewritten.text);
    stems(message.text)
        .difference(&kept)
        .all(|lost| is_optional(lost))
}

fn keeps_values(rewritten: &Linked, message: &Linked) -> bool {
    let rewritten = rewritten.text.to_lowercase();
    slots(message)
        .iter()
        .all(|slot| rewritten.contains(&slot.text.to_lowercase()))
}

fn takes_values_from(rewritten: &Linked, source: &str) -> bool {
    let known_words = folded_words(source);
    slots(rewritten)
        .iter()
        .flat_map(|slot| folded_words(slot.text))
        .all(|word| known_words.contains(&word))
}
