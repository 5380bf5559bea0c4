//! Turns « Et pour Metz ? » into a whole question, for models that cannot follow a conversation.

use std::mem::discriminant;
use std::ops::Range;

use super::knowledge::Linked;
use super::linking::stems;
use crate::domain::text::{folded_words, is_among, one_line};
use crate::language::mentions::{Mentioned, mentions, overlap};
use crate::language::periods::Span;
use crate::model::Message;

/// All that a follow-up may hold besides its new values, for them to be swapped in with no model.
const FILLER: &str = "et puis pour a au aux en de d du des le la l les dans sur chez meme question chose pareil idem alors \
    maintenant plutot avec mois annee and what how about for in at on the same now then with";

/// The earlier question with the message's values in place of those of the same kind. `None` if there is more to it.
pub fn by_substitution(previous: &Linked, message: &Linked) -> Option<String> {
    let (old, new) = (slots(previous), slots(message));
    let mut rest = message.text.to_owned();
    new.iter()
        .for_each(|(_, range)| rest.replace_range(range.clone(), &" ".repeat(range.len())));
    let units: Vec<_> = folded_words(previous.text);
    let has_number = new.iter().any(|(kind, _)| *kind == Kind::Number);
    if new.is_empty()
        || !folded_words(&rest)
            .iter()
            .all(|word| is_among(word, FILLER) || (has_number && units.contains(word)))
    {
        return None;
    }
    let mut edits = Vec::new();
    for (kind, range) in &new {
        let (mut matching, is_alone) = (
            old.iter().filter(|(other, _)| other == kind),
            new.iter().filter(|(other, _)| other == kind).count() == 1,
        );
        let (_, place) = matching
            .next()
            .filter(|_| is_alone && matching.next().is_none())?;
        edits.push((place.clone(), &message.text[range.clone()]));
    }
    edits.sort_by_key(|(place, _)| std::cmp::Reverse(place.start));
    Some(
        edits
            .into_iter()
            .fold(previous.text.to_owned(), |text, (place, value)| {
                format!("{}{value}{}", &text[..place.start], &text[place.end..])
            }),
    )
}

#[derive(PartialEq)]
enum Kind<'a> {
    Column(&'a str),
    Period(std::mem::Discriminant<Span>),
    Number,
}

fn slots<'a>(message: &'a Linked) -> Vec<(Kind<'a>, Range<usize>)> {
    let values = message
        .values
        .iter()
        .map(|value| (Kind::Column(&value.stored.column), value.range.clone()));
    let mut slots: Vec<_> = values
        .chain(message.periods.iter().map(|period| {
            (
                Kind::Period(discriminant(&period.span)),
                period.range.clone(),
            )
        }))
        .collect();
    for mention in mentions(message.text) {
        if matches!(mention.value, Mentioned::Number(_))
            && !slots
                .iter()
                .any(|(_, range)| overlap(range, &mention.range))
        {
            slots.push((Kind::Number, mention.range));
        }
    }
    slots
}

const EXAMPLES: [[&str; 3]; 4] = [
    [
        "Combien de colis livrés à Pau en 2016 ?",
        "Et pour Reims en avril ?",
        "Combien de colis livrés à Reims en avril 2016 ?",
    ],
    [
        "Quel est le prix moyen à Metz ?",
        "Et le stock total ?",
        "Quel est le stock total à Metz ?",
    ],
    [
        "Quelle est la plus grosse facture à Vannes ?",
        "Quand ça ?",
        "À quelle date est la plus grosse facture à Vannes ?",
    ],
    [
        "Quel magasin vend le plus de livres ?",
        "Et celui qui en vend le moins ?",
        "Quel magasin vend le moins de livres ?",
    ],
];

/// The examples come right before the task: a small model does not follow ones that are far up the prompt.
pub fn request(previous: &str, message: &str) -> Vec<Message> {
    let task = |previous: &str, message: &str| {
        Message::User(format!(
            "Previous: {previous}\nNew: {message}\nRewrite the new question in full."
        ))
    };
    let examples = EXAMPLES.iter().flat_map(|[previous, message, whole]| {
        [task(previous, message), Message::assistant(*whole)]
    });
    examples.chain([task(previous, message)]).collect()
}

/// The model's rewriting, unless it lost part of the message or brought in a value from nowhere. Failing that, the two
/// questions are put end to end.
pub fn checked(rewritten: &Linked, previous: &Linked, message: &Linked) -> String {
    let kept = stems(rewritten.text);
    let is_whole = stems(message.text)
        .iter()
        .all(|stem| kept.contains(stem) || is_among(stem, OPTIONAL));
    let known = folded_words(&format!("{} {}", previous.text, message.text));
    let is_known = |(_, range): &(Kind, Range<usize>)| {
        folded_words(&rewritten.text[range.clone()])
            .iter()
            .all(|word| known.contains(word))
    };
    let is_kept = |(_, range): &(Kind, Range<usize>)| {
        rewritten
            .text
            .to_lowercase()
            .contains(&message.text[range.clone()].to_lowercase())
    };
    let is_sound =
        is_whole && slots(rewritten).iter().all(is_known) && slots(message).iter().all(is_kept);
    let is_one_question =
        !rewritten.text.contains('\n') && rewritten.text.len() > message.text.len() / 2;
    if is_sound && is_one_question {
        rewritten.text.replace('？', "?")
    } else {
        one_line(&format!("{} {}", previous.text, message.text))
    }
}

/// « Et quand ? » adds a question word and nothing else, which a small model's rewriting only blurs.
pub fn only_asks_for_more(message: &Linked) -> bool {
    slots(message).is_empty()
        && stems(message.text)
            .iter()
            .all(|stem| is_among(stem, OPTIONAL))
}

/// Stems that a good rewriting may drop or replace.
const OPTIONAL: &str = "mem meme quest chos parei idem alor maint pluto cel cell celui ceu ca cela cett ces quand jour dat \
    ann anne ba bas and about sam now then that when day ther";
