//! Decides whether a message is a follow-up, and makes a whole question of it.
//!
//! The model is never asked to do that, because a small one merges the two questions.

use crate::agent::context::follow_up;
use crate::agent::context::turn::TurnContext;
use crate::domain::Turn;
use crate::domain::text::{Word, folded_words, one_line, words};
use crate::language::intent;
use crate::language::lexicon::WordList;
use crate::language::stemming::singular;

/// The oldest of a long run of follow-ups are dropped.
const MAX_EARLIER_BYTES: usize = 400;

pub struct FollowUp<'a> {
    pub previous: &'a Turn,
    pub whole_question: String,
    /// The questions that it continues, unless swapping values in them was enough to make the whole one.
    pub earlier: Option<String>,
}

/// `None` if the message stands by itself.
pub fn follow_up<'a>(turn: &TurnContext<'a>) -> Option<FollowUp<'a>> {
    let previous = previous_turn(turn)?;
    let earlier = if turn.knowledge.disclosure.may_recall(previous) {
        previous.whole_question()
    } else {
        &previous.question
    };
    let earlier =
        &earlier[earlier.ceil_char_boundary(earlier.len().saturating_sub(MAX_EARLIER_BYTES))..];
    let message = turn.link(turn.question.text);
    if let Some(whole_question) = follow_up::by_substitution(&turn.link(earlier), &message) {
        return Some(FollowUp {
            previous,
            whole_question,
            earlier: None,
        });
    }
    continues(turn).then(|| FollowUp {
        previous,
        whole_question: one_line(&format!("{earlier} {}", message.text)),
        earlier: Some(one_line(earlier)),
    })
}

/// The latest turn about the data.
fn previous_turn<'a>(turn: &TurnContext<'a>) -> Option<&'a Turn> {
    turn.question.earlier.iter().rev().find(|earlier| {
        // A query that the person edited may have a title in place of a question.
        let has_title = earlier.given_sql.is_some()
            && !turn.knowledge.is_about_data(&turn.link(&earlier.question));
        !has_title && (!earlier.steps.is_empty() || earlier.restated.is_some())
    })
}

fn continues(turn: &TurnContext) -> bool {
    let message = turn.question.text;
    let knowledge = turn.knowledge;
    let is_about_data = knowledge.is_about_data(&turn.link(message));
    if !is_about_data
        && (intent::is_personal(message) || !intent::asks_something(message))
        && !intent::points_back(message)
    {
        return false;
    }
    if intent::is_courtesy(message) {
        return false;
    }
    // « Effectif par service ? » is short, and says what it is about.
    let words = folded_words(message);
    let names_subject = words
        .first()
        .is_some_and(|word| knowledge.vocabulary.knows(word));
    intent::points_back(&without_own_possessives(turn))
        || (intent::is_fragment(message) && !names_subject)
}

/// In « quels clients ont payé leur facture ? », the owners are in the question itself.
fn without_own_possessives(turn: &TurnContext) -> String {
    let mut message = turn.question.text.to_owned();
    let words = words(&message);
    let mut opening = words
        .iter()
        .filter(|word| !WordList::Of.contains(&word.folded));
    let is_table = |noun: &Word| {
        let mut tables = turn.knowledge.schema.tables.iter();
        tables.any(|table| singular(&table.name.to_lowercase()) == singular(&noun.folded))
    };
    let asks = |word: &Word| WordList::Request.contains(&word.folded);
    if opening.next().is_some_and(asks) && opening.next().is_some_and(is_table) {
        for word in &words {
            if WordList::Possessive.contains(&word.folded) {
                message.replace_range(word.range.clone(), &" ".repeat(word.range.len()));
            }
        }
    }
    message
}
