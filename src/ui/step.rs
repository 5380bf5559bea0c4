//! One query of a turn: its SQL, an editor for it, and its rows or its error.

use leptos::prelude::*;

use super::context::StepContext;
use super::fields::textarea_html;
use super::notice::notice_content;
use super::paths;
use super::result::ResultCard;
use crate::render::sql::{self, Highlight, Piece};

/// Rows that are already under the answer are not shown again.
#[component]
pub fn StepView(
    query: StepContext,
    number: usize,
    is_shown_above: bool,
    opens_editor: bool,
) -> impl IntoView {
    let t = query.context.t;
    let step = &query.step;
    let status = match step.error {
        Some(_) => t.get("step-failed"),
        None => t.seconds(step.duration_ms),
    };
    let pieces = sql::highlighted(&step.sql);
    let laid_out_sql: String = pieces.iter().map(|piece| piece.text.as_str()).collect();
    let query_path = paths::action(&query.context.conversation_id, "query");
    let draft_key = query.path();
    let python = step.code.clone().map(|code| {
        view! {
            <h2>"Python"</h2>
            <pre class="sql python"><code>{code}</code></pre>
        }
    });
    let is_unread = step.unread_bytes.is_some();
    let description = (step.has_result() && !is_unread).then(|| {
        let mut lines = vec![t.description(step)];
        lines.extend(t.skipped_checks(step));
        view! { <p class="hint">{lines.join(". ")}</p> }
    });
    let outcome = if let Some(error) = &step.error {
        view! { <div class="error">{notice_content(t, t.query_notice(error))}</div> }.into_any()
    } else if is_shown_above {
        view! { <p class="hint">{t.get("result-above")}</p> }.into_any()
    } else if is_unread {
        view! { <a class="unread-rows" href=query.path()>{t.get("show-rows")}</a> }.into_any()
    } else {
        view! { <ResultCard result=query /> }.into_any()
    };
    view! {
        <section class="step">
            <h2>{t.count("step", number)} " " <span class="hint">{status}</span></h2>
            <pre class="sql"><code>{highlighted_code(pieces)}</code></pre>
            <div class="sql-tools">
                <button type="button" class="link scripted" data-copy="" data-done=t.get("copied")>
                    {t.get("copy")}
                </button>
                <details class="editor" open=opens_editor>
                    <summary class="link">{t.get("edit-sql")}</summary>
                    <form method="post" action=query_path data-in-place="" data-draft=draft_key>
                        <textarea
                            name="sql"
                            rows="5"
                            required
                            spellcheck="false"
                            aria-label=t.get("edit-sql")
                            inner_html=textarea_html(&laid_out_sql)
                        ></textarea>
                        <button class="outline">{t.get("run-sql")}</button>
                    </form>
                </details>
            </div>
            {python}
            {description}
            {outcome}
        </section>
    }
    .into_any()
}

fn highlighted_code(mut pieces: Vec<Piece>) -> Vec<AnyView> {
    // Leptos would render an empty text as a space.
    pieces.retain(|piece| !piece.text.is_empty());
    pieces.into_iter().map(highlighted_piece).collect()
}

fn highlighted_piece(piece: Piece) -> AnyView {
    let class = match piece.highlight {
        Highlight::Plain => return piece.text.into_any(),
        Highlight::Keyword => "keyword",
        Highlight::Literal => "literal",
        Highlight::Comment => "remark",
    };
    view! { <span class=class>{piece.text}</span> }.into_any()
}
