//! The line under an answer, which opens to show how the answer was reached.

use leptos::prelude::*;

use super::context::TurnContext;
use super::icon::{self, Icon};
use super::notice::notice_content;
use super::step::StepView;
use crate::domain::{Purpose, Step, Turn};
use crate::render::{Notice, Translator};

pub fn details(turn: &Turn, context: &TurnContext) -> AnyView {
    let t = context.t;
    let restated = turn.restated.as_ref().map(|question| {
        let text = t.with("restated", [("question", question.into())]);
        view! { <p class="hint">{text}</p> }
    });
    let usage = t
        .usage(turn.usage)
        .map(|usage| view! { <span>{usage}</span> });
    view! {
        <details class="proof" open=needs_correction(turn)>
            <summary>
                <Icon shape=icon::CHEVRON />
                {t.summary(turn)}
            </summary>
            {restated}
            {steps(turn, context)}
            <p class="hint usage">
                {sent_link(turn, context)}
                {usage}
                {trace_link(turn, context)}
            </p>
        </details>
    }
    .into_any()
}

/// Whether the person wrote the query and it failed. The details and the editor then start open.
fn needs_correction(turn: &Turn) -> bool {
    turn.given_sql.is_some() && turn.failure.is_some() && !turn.purpose.is_block()
}

fn steps(turn: &Turn, context: &TurnContext) -> Vec<AnyView> {
    let shown = turn.shown_steps();
    let mut views = Vec::new();
    let mut query_number = 0;
    for (index, step) in turn.steps.iter().enumerate() {
        if step.is_lookup() {
            views.push(lookup(context.t, step));
            continue;
        }
        query_number += 1;
        let is_shown_above = shown.iter().any(|(shown, _)| *shown == index);
        let query = view! {
            <StepView
                query=context.step(turn, index)
                number=query_number
                is_shown_above
                opens_editor=needs_correction(turn)
            />
        };
        views.push(query.into_any());
    }
    views
}

fn lookup(t: Translator, step: &Step) -> AnyView {
    match &step.error {
        Some(error) => {
            let notice = Notice::new(t.get("lookup-failed"), Some(&error.message));
            view! { <div class="hint">{notice_content(t, notice)}</div> }.into_any()
        }
        None => view! { <p class="hint">{t.lookup(step)}</p> }.into_any(),
    }
}

fn sent_link(turn: &Turn, context: &TurnContext) -> Option<AnyView> {
    // A query that the person gave is run without the model, so nothing was sent.
    if turn.given_sql.is_some()
        && turn.purpose
            != (Purpose::Block {
                wants_commentary: true,
            })
    {
        return None;
    }
    // Only the asker may read it.
    if context.is_read_only || turn.retelling.is_some() {
        return None;
    }
    let href = context.turn_path(turn, "sent");
    Some(view! { <a href=href>{context.t.get("sent")}</a> }.into_any())
}

fn trace_link(turn: &Turn, context: &TurnContext) -> Option<AnyView> {
    let prefix = context.trace_link_prefix.as_ref()?;
    let trace_id = turn.trace_id.as_ref()?;
    let href = format!("{prefix}{trace_id}");
    let text = context.t.get("trace");
    Some(view! { <a href=href target="_blank" rel="noreferrer">{text}</a> }.into_any())
}
