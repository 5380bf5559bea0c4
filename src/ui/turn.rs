use std::sync::Arc;

use leptos::prelude::*;

use super::actions::Actions;
use super::details::Details;
use super::icon::{self, Icon};
use super::paths;
use super::result::{ResultCard, Shown};
use crate::domain::{Basis, SavedQuestion, Turn};
use crate::render::{Translator, markdown};

#[derive(Clone)]
pub struct TurnContext {
    pub t: Translator,
    pub conversation_id: String,
    pub trace_link_prefix: Option<String>,
    pub max_export_rows: usize,
    pub saved: Arc<[SavedQuestion]>,
}

/// A question and its reply: the sentence, the rows if they help, then one quiet line that opens the proof.
#[component]
pub fn TurnView(turn: Turn, context: TurnContext) -> impl IntoView {
    let t = context.t;
    let stream = turn
        .is_running()
        .then(|| paths::turn(&context.conversation_id, &turn.id, "stream"));
    let html = markdown::to_html(&turn.answer, t);
    let answer = match turn.answer.basis {
        Basis::Table => view! { <p class="answer">{t.get("basis-table")}</p> }.into_any(),
        _ => (!html.is_empty())
            .then(|| view! { <div class="answer" dir="auto" inner_html=html></div> })
            .into_any(),
    };
    let rest = match &turn.activity {
        Some(activity) => turn
            .answer
            .text
            .is_empty()
            .then(|| view! { <p class="activity">{t.activity(activity)}</p> })
            .into_any(),
        None => ending(&turn, &context),
    };
    view! {
        <article class="turn" id=format!("turn-{}", turn.id) data-status=turn.status.code() data-stream=stream>
            <p class="question" dir="auto">{turn.question}</p>
            <div class="reply">{answer} {rest}</div>
        </article>
    }
    .into_any()
}

fn ending(turn: &Turn, context: &TurnContext) -> AnyView {
    let t = context.t;
    let problem = t.problem(turn).map(|problem| {
        let detail = turn.failure.as_ref().filter(|_| turn.given_sql.is_none()).map(|failure| failure.detail.clone());
        view! {
            <div class="problem">
                <p>{problem}</p>
                {detail.map(|detail| view! { <p class="hint" lang="en">{detail}</p> })}
                <form method="post" action=paths::turn(&context.conversation_id, &turn.id, "retry") data-in-place="">
                    <button class="outline">
                        <Icon shape=icon::RETRY />
                        {t.get("retry")}
                    </button>
                </form>
            </div>
        }
    });
    let featured_step = turn.featured_step().map(|(index, _)| index);
    let shown = |index| Shown {
        context: context.clone(),
        turn_id: turn.id.clone(),
        index,
        step: turn.steps[index].clone(),
    };
    let scope = turn
        .main_step()
        .map(|(_, step)| t.scope(step))
        .unwrap_or_default();
    let label = (turn.answer.basis == Basis::NotFromData).then(|| t.get("basis-not_from_data"));
    let nothing = turn
        .main_step()
        .filter(|(_, step)| step.nothing_matched)
        .map(|_| t.get("no-rows"));
    view! {
        {label.or(nothing).map(|label| view! { <p class="label">{label}</p> })}
        {featured_step.map(|index| view! { <ResultCard shown=shown(index) with_chart=true /> })}
        {problem}
        {scope.into_iter().map(|line| view! { <p class="scope" title=t.get("filters")>{line}</p> }).collect_view()}
        <div class="foot">
            <Details turn=turn.clone() context=context.clone() featured_step />
            <Actions turn=turn.clone() context=context.clone() />
        </div>
    }
    .into_any()
}
