//! What a person should know before relying on an answer, and the values that they may have meant.

use leptos::prelude::*;

use super::context::TurnContext;
use super::icon::{self, Icon};
use super::paths;
use crate::domain::{Caution, Substitution, Turn};

pub fn cautions(turn: &Turn, context: &TurnContext) -> Vec<AnyView> {
    let cautions = turn.answer.cautions.iter();
    cautions.map(|found| caution(found, context)).collect()
}

fn caution(caution: &Caution, context: &TurnContext) -> AnyView {
    let t = context.t;
    let code = caution.doubt.check().code();
    let rows_button = caution.rows_sql.clone().map(|sql| {
        let title = t.with("caution-rows-title", [("check", t.get(&format!("check-{code}")).into())]);
        view! {
            <form method="post" action=paths::action(&context.conversation_id, "query") data-in-place="">
                <input type="hidden" name="sql" value=sql />
                <input type="hidden" name="title" value=title />
                <button class="link">{t.get("caution-rows")}</button>
            </form>
        }
    });
    view! {
        <div class="caution" role="note" data-code=code>
            <Icon shape=icon::WARNING />
            <div>
                <p><strong>{t.get("caution")}</strong> " " {t.caution(&caution.doubt)}</p>
                {rows_button}
            </div>
        </div>
    }
    .into_any()
}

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
