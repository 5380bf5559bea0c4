//! A question and its reply: the answer, its rows if they help, then a line that opens the queries.

use leptos::prelude::*;

use super::actions::actions;
use super::cautions::{cautions, suggestions};
use super::context::TurnContext;
use super::details::details;
use super::icon::{self, Icon};
use super::result::ResultCard;
use crate::domain::{Answer, Basis, Turn};
use crate::render::{Translator, markdown};

#[component]
pub fn TurnView(turn: Turn, context: TurnContext) -> impl IntoView {
    let t = context.t;
    let id = format!("turn-{}", turn.id);
    let stream = turn
        .is_running()
        .then(|| context.turn_path(&turn, "stream"));
    let answer = answer(t, &turn.answer);
    let after_answer = match &turn.activity {
        None => Some(outcome(&turn, &context)),
        Some(activity) if turn.answer.text.is_empty() => {
            Some(view! { <p class="activity">{t.activity(activity)}</p> }.into_any())
        }
        // The answer that is being written shows the progress.
        Some(_) => None,
    };
    view! {
        <article class="turn" id=id data-status=turn.status.code() data-stream=stream>
            <p class="question" dir="auto">{turn.question}</p>
            <div class="reply">{answer} {after_answer}</div>
        </article>
    }
    .into_any()
}

fn answer(t: Translator, answer: &Answer) -> Option<AnyView> {
    if answer.basis == Basis::Table {
        return Some(view! { <p class="answer">{t.get("basis-table")}</p> }.into_any());
    }
    let html = markdown::to_html(answer, t);
    if html.is_empty() {
        return None;
    }
    Some(view! { <div class="answer" dir="auto" inner_html=html></div> }.into_any())
}

/// Everything that follows the answer once the turn has ended.
fn outcome(turn: &Turn, context: &TurnContext) -> AnyView {
    let t = context.t;
    let label = label(t, turn).map(|label| view! { <p class="label">{label}</p> });
    let result = turn.featured_step().map(|(index, _)| {
        view! { <ResultCard result=context.step(turn, index) with_chart=true /> }
    });
    let mut scope = t.scopes(turn);
    scope.extend(
        turn.cited_steps()
            .iter()
            .filter_map(|(_, step)| t.skipped_checks(step)),
    );
    let scope_lines = scope
        .into_iter()
        .map(|line| view! { <p class="scope" title=t.get("filters")>{line}</p> });
    view! {
        {label}
        {cautions(turn, context)}
        {suggestions(turn, context)}
        {result}
        {problem(turn, context)}
        {scope_lines.collect_view()}
        {t.notice(turn).map(|notice| view! { <p class="hint">{notice}</p> })}
        <div class="foot">
            {details(turn, context)}
            {actions(turn, context)}
        </div>
    }
    .into_any()
}

/// A warning that no rows support the answer.
fn label(t: Translator, turn: &Turn) -> Option<String> {
    if turn.answer.basis == Basis::NotFromData {
        return Some(t.get("basis-not_from_data"));
    }
    match turn.main_step() {
        Some((_, step)) if step.nothing_matched => Some(t.get("no-rows")),
        _ => None,
    }
}

/// What went wrong, with a button to try again.
fn problem(turn: &Turn, context: &TurnContext) -> Option<AnyView> {
    let t = context.t;
    let message = t.problem(turn)?;
    let detail = match &turn.failure {
        // The error of a person's own query is shown in the details, next to the editor.
        Some(failure) if turn.given_sql.is_none() => Some(failure.detail.clone()),
        _ => None,
    };
    let problem = view! {
        <div class="problem">
            <p>{message}</p>
            {detail.map(|detail| view! { <p class="hint" lang="en">{detail}</p> })}
            <form method="post" action=context.turn_path(turn, "retry") data-in-place="">
                <button class="outline">
                    <Icon shape=icon::RETRY />
                    {t.get("retry")}
                </button>
            </form>
        </div>
    };
    Some(problem.into_any())
}
