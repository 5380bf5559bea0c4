//! The questions that are offered under an answer: with a value that the person may have meant, or on another period
//! or breakdown.

use leptos::prelude::*;

use super::context::TurnContext;
use super::paths;
use crate::domain::{Substitution, Turn};

pub fn suggestions(turn: &Turn, context: &TurnContext) -> Vec<AnyView> {
    let steps = turn.cited_steps().into_iter();
    let suggestions = steps.flat_map(|(_, step)| &step.suggestions);
    suggestions
        .map(|found| suggestion(found, turn, context))
        .collect()
}

/// Its button asks the question again, with the stored value.
fn suggestion(suggestion: &Substitution, turn: &Turn, context: &TurnContext) -> AnyView {
    let t = context.t;
    let value = || [("value", suggestion.stored.as_str().into())];
    let question = if turn.question.contains(&suggestion.written) {
        turn.question
            .replace(&suggestion.written, &suggestion.stored)
    } else {
        t.with("suggestion-question", value())
    };
    view! {
        <form class="suggestion" method="post" action=paths::ASK data-in-place="">
            <input type="hidden" name="conversation" value=context.conversation_id.clone() />
            <input type="hidden" name="question" value=question />
            <p>{t.suggestion(suggestion)}</p>
            <button class="outline">{t.with("suggestion-accept", value())}</button>
        </form>
    }
    .into_any()
}

/// The stylesheet shows them under the latest turn only, since that is the one that a follow-up continues.
pub fn next_questions(turn: &Turn, context: &TurnContext) -> Option<AnyView> {
    let t = context.t;
    let questions = t.next_questions(turn);
    if questions.is_empty() {
        return None;
    }
    let button = |question: String| view! { <button class="outline" name="question" value=question.clone()>{question.clone()}</button> };
    let form = view! {
        <form class="next" method="post" action=paths::ASK aria-label=t.get("next-questions") data-in-place="">
            <input type="hidden" name="conversation" value=context.conversation_id.clone() />
            {questions.into_iter().map(button).collect_view()}
        </form>
    };
    Some(form.into_any())
}
