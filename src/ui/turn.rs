//! A question and its reply: the answer, its rows if they help, then a line that opens the queries.

use leptos::prelude::*;

use super::actions::actions;
use super::cautions::cautions;
use super::context::TurnContext;
use super::details::details;
use super::follow_ups::{next_questions, suggestions};
use super::icon::{self, Icon};
use super::notice::notice_content;
use super::results::results;
use super::why::why_buttons;
use crate::domain::{Basis, Retelling, Turn};
use crate::render::{Notice, Translator, markdown};

#[component]
pub fn TurnView(turn: Turn, context: TurnContext) -> impl IntoView {
    let t = context.t;
    let id = format!("turn-{}", turn.id);
    let stream = turn
        .is_running()
        .then(|| context.turn_path(&turn, "stream"));
    let answer = answer(t, &turn);
    let after_answer = match &turn.activity {
        None => Some(outcome(&turn, &context)),
        Some(activity) if turn.answer.text.is_empty() => {
            Some(view! { <p class="activity">{t.activity(activity)}</p> }.into_any())
        }
        // The answer that is being written shows the progress.
        Some(_) => None,
    };
    let asker = turn
        .asked_by
        .as_ref()
        .map(|asker| view! { <p class="asker hint">{t.person(asker)}</p> });
    view! {
        <article class="turn" id=id data-status=turn.status.code() data-stream=stream>
            <p class="question" dir="auto">{turn.question}</p>
            {asker}
            <div class="reply">{answer} {after_answer}</div>
        </article>
    }
    .into_any()
}

pub fn answer(t: Translator, turn: &Turn) -> Option<AnyView> {
    if turn.answer.basis == Basis::Table {
        return Some(view! { <p class="answer">{t.get("basis-table")}</p> }.into_any());
    }
    let html = markdown::to_html(&turn.answer, &turn.steps, t);
    if html.is_empty() {
        return None;
    }
    Some(view! { <div class="answer" dir="auto" inner_html=html></div> }.into_any())
}

/// Everything that follows the answer once the turn has ended.
fn outcome(turn: &Turn, context: &TurnContext) -> AnyView {
    let t = context.t;
    let label = label(t, turn).map(|label| view! { <p class="label">{label}</p> });
    let approval = t
        .approval(turn)
        .map(|text| view! { <p class="mark approved"><Icon shape=icon::CHECK /> {text}</p> });
    let whose_rows = t
        .whose_rows(turn)
        .map(|text| view! { <p class="mark"><Icon shape=icon::LOCK /> {text}</p> });
    let may_ask = !context.is_read_only;
    view! {
        {label}
        {approval}
        {whose_rows}
        {cautions(turn, context)}
        {may_ask.then(|| suggestions(turn, context))}
        {results(turn, context)}
        {why_buttons(turn, context)}
        {problem(turn, context)}
        {t.notice(turn).map(|notice| view! { <p class="hint">{notice}</p> })}
        <div class="foot">
            {(turn.retelling != Some(Retelling::Hidden)).then(|| details(turn, context))}
            {actions(turn, context)}
        </div>
        {may_ask.then(|| next_questions(turn, context))}
    }
    .into_any()
}

/// A warning that no rows support the answer.
pub fn label(t: Translator, turn: &Turn) -> Option<String> {
    if turn.answer.basis == Basis::NotFromData {
        return Some(t.get("basis-not_from_data"));
    }
    match turn.main_step() {
        Some((_, step)) if step.nothing_matched => Some(t.get("no-rows")),
        _ => None,
    }
}

/// What went wrong, with a button to try again if that may help.
fn problem(turn: &Turn, context: &TurnContext) -> Option<AnyView> {
    let t = context.t;
    let message = t.problem(turn)?;
    let detail = match &turn.failure {
        // The error of a person's own query is shown in the details, next to the editor.
        Some(failure) if turn.given_sql.is_none() && turn.retelling.is_none() => {
            Some(failure.detail.clone())
        }
        _ => None,
    };
    let retry = (turn.is_worth_retrying() && !context.is_read_only).then(|| {
        view! {
            <form method="post" action=context.turn_path(turn, "retry") data-in-place="">
                <button class="outline">
                    <Icon shape=icon::RETRY />
                    {t.get("retry")}
                </button>
            </form>
        }
    });
    let notice = notice_content(t, Notice::new(message, detail.as_deref()));
    let problem = view! { <div class="problem">{notice} {retry}</div> };
    Some(problem.into_any())
}
