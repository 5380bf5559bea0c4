use leptos::prelude::*;

use super::icon::{self, Icon};
use super::result::{ResultCard, Shown};
use super::{TurnContext, paths};
use crate::domain::Turn;
use crate::render::sql;

/// The proof of an answer: each query, with its rows or its error.
#[component]
pub fn Details(turn: Turn, context: TurnContext, featured_step: Option<usize>) -> impl IntoView {
    let t = context.t;
    let restated = turn
        .restated
        .as_ref()
        .map(|question| t.with("restated", [("question", question.into())]));
    let is_to_correct = turn.given_sql.is_some() && turn.failure.is_some();
    let steps = turn.steps.iter().cloned().enumerate().map(|(index, step)| {
        if step.is_lookup() {
            return view! { <p class="hint">{step.error.as_ref().map_or_else(|| t.lookup(&step), |error| error.message.clone())}</p> }.into_any();
        }
        let number = turn.steps[..=index].iter().filter(|step| !step.is_lookup()).count();
        let shown = Shown { context: context.clone(), turn_id: turn.id.clone(), index, step };
        view! { <StepView shown number is_featured=featured_step == Some(index) is_to_correct /> }.into_any()
    });
    let sent = turn
        .given_sql
        .is_none()
        .then(|| paths::turn(&context.conversation_id, &turn.id, "sent"));
    let trace = context
        .trace_link_prefix
        .clone()
        .zip(turn.trace_id.as_deref())
        .map(|(prefix, id)| prefix + id);
    view! {
        <details class="proof" open=is_to_correct>
            <summary>
                <Icon shape=icon::CHEVRON />
                {t.summary(&turn)}
            </summary>
            {restated.map(|restated| view! { <p class="hint">{restated}</p> })}
            {steps.collect_view()}
            <p class="hint usage">
                {sent.map(|address| view! { <a href=address>{t.get("sent")}</a> })}
                {t.usage(turn.usage).map(|usage| view! { <span>{usage}</span> })}
                {trace.map(|address| view! { <a href=address target="_blank" rel="noreferrer">{t.get("trace")}</a> })}
            </p>
        </details>
    }
    .into_any()
}

#[component]
fn StepView(shown: Shown, number: usize, is_featured: bool, is_to_correct: bool) -> impl IntoView {
    let (t, step) = (shown.context.t, shown.step.clone());
    let note = if step.error.is_some() {
        t.get("step-failed")
    } else {
        t.seconds(step.duration_ms)
    };
    let outcome = match &step.error {
        Some(error) => {
            view! { <pre class="error" lang="en">{error.message.clone()}</pre> }.into_any()
        }
        None if is_featured => view! { <p class="hint">{t.get("result-above")}</p> }.into_any(),
        None => view! { <ResultCard shown=shown.clone() /> }.into_any(),
    };
    let pieces = sql::highlighted(&step.sql);
    let laid_out: String = pieces.iter().map(|(_, text)| text.as_str()).collect();
    let piece = |(class, text): (&'static str, String)| match class {
        "" => text.into_any(),
        _ => view! { <span class=class>{text}</span> }.into_any(),
    };
    view! {
        <section class="step">
            <h2>{t.count("step", number)} " " <span class="hint">{note}</span></h2>
            <pre class="sql"><code>{pieces.into_iter().filter(|(_, text)| !text.is_empty()).map(piece).collect_view()}</code></pre>
            <div class="sql-tools">
                <button type="button" class="link scripted" data-copy="" data-done=t.get("copied")>{t.get("copy")}</button>
                <details class="editor" open=is_to_correct>
                    <summary class="link">{t.get("edit-sql")}</summary>
                    <form method="post" action=paths::action(&shown.context.conversation_id, "query") data-in-place="">
                        <textarea name="sql" rows="5" required spellcheck="false" aria-label=t.get("edit-sql") inner_html=ammonia::clean_text(&laid_out)></textarea>
                        <button class="outline">{t.get("run-sql")}</button>
                    </form>
                </details>
            </div>
            {step.code.clone().map(|code| view! { <h2>"Python"</h2> <pre class="sql python"><code>{code}</code></pre> })}
            {outcome}
        </section>
    }
    .into_any()
}
