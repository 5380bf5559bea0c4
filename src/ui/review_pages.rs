//! The list of the answers that await review, and the page on which one is corrected.

use leptos::prelude::*;

use super::document::{BackLink, form_page};
use super::fields::textarea_html;
use super::paths;
use super::table::whole_table;
use super::turn::answer;
use crate::domain::{Approval, Flagged, Listed, ReviewPage, Table, Upload};
use crate::render::{Notice, Translator};

const MAX_TRIED_ROWS: usize = 20;

/// A data set that the reader reviews.
pub struct ReviewedData {
    pub id: String,
    pub name: String,
    pub approvals: Vec<Listed<Approval>>,
}

pub struct ReviewsView {
    pub datasets: Vec<ReviewedData>,
    pub page: ReviewPage,
    /// Followed by a trace's id, this is the URL of that trace.
    pub trace_link_prefix: Option<String>,
    pub notice: Option<Notice>,
}

pub struct CorrectionView {
    pub flagged: Flagged,
    pub question: String,
    pub queries: Vec<String>,
    /// Their results, once they have been tried.
    pub tables: Vec<Table>,
    pub trace_link_prefix: Option<String>,
    pub notice: Option<Notice>,
}

pub fn reviews_page(t: Translator, view: ReviewsView) -> AnyView {
    let item = |flagged: &Flagged| {
        let dataset = view
            .datasets
            .iter()
            .find(|dataset| dataset.id == flagged.dataset_id);
        let action = paths::review(&flagged.turn.id);
        let queries = flagged.turn.queries_to_review().into_iter().map(sql_block);
        view! {
            <article class="flagged">
                <h3 dir="auto">{flagged.turn.whole_question().to_owned()}</h3>
                {account(t, flagged, dataset.map(|dataset| &dataset.name), &view.trace_link_prefix)}
                {queries.collect_view()}
                <div class="buttons">
                    <a class="button outline" href=action.clone()>{t.get("correct-answer")}</a>
                    <form method="post" action=format!("{action}/dismiss") data-in-place="">
                        <button class="link">{t.get("dismiss-answer")}</button>
                    </form>
                </div>
            </article>
        }
        .into_any()
    };
    let items: Vec<_> = view.page.flagged.iter().map(item).collect();
    let empty = items
        .is_empty()
        .then(|| view! { <p class="hint">{t.get("nothing-to-review")}</p> });
    let more = view.page.next_offset.map(|offset| {
        view! { <a href=paths::with_parameter(paths::REVIEWS.into(), "offset", &offset.to_string())>{t.get("more-to-review")}</a> }
    });
    let approved = view
        .datasets
        .iter()
        .filter(|dataset| !dataset.approvals.is_empty());
    let sections = view! {
        <p>{t.get("reviews-hint")}</p>
        <section id="flagged"><h2>{t.get("to-review")}</h2> {empty} {items} {more}</section>
        {approved.map(|dataset| approvals_section(t, dataset)).collect_view()}
    };
    form_page(
        t,
        t.get("reviews"),
        BackLink::home(t),
        view.notice,
        sections.into_any(),
    )
}

/// Who asked, why it is here, and what they were told.
fn account(
    t: Translator,
    flagged: &Flagged,
    dataset: Option<&String>,
    trace_link_prefix: &Option<String>,
) -> AnyView {
    let turn = &flagged.turn;
    let mut facts = vec![t.person(&flagged.asker), t.moment(turn.asked_at)];
    facts.extend(dataset.cloned());
    let trace = trace_link_prefix.as_ref().zip(turn.trace_id.as_ref()).map(|(prefix, id)| {
        view! { " · " <a href=format!("{prefix}{id}") target="_blank" rel="noreferrer">{t.get("trace")}</a> }
    });
    let reasons = t
        .review_reasons(turn)
        .into_iter()
        .map(|reason| view! { <span class="tag">{reason}</span> " " });
    let comment = turn
        .feedback
        .as_ref()
        .map(|feedback| feedback.comment.clone())
        .filter(|comment| !comment.is_empty());
    let cautions = turn
        .answer
        .cautions
        .iter()
        .map(|caution| t.caution(turn, caution));
    let remarks = cautions
        .chain(t.problem(turn))
        .map(|remark| view! { <p class="doubt">{remark}</p> });
    let marks = t
        .approval(turn)
        .into_iter()
        .chain(t.whose_rows(turn))
        .map(|mark| view! { <p class="hint">{mark}</p> });
    view! {
        <p class="hint">{reasons.collect_view()} {facts.join(" · ")} {trace}</p>
        {comment.map(|comment| view! { <blockquote dir="auto">{comment}</blockquote> })}
        {answer(t, turn)}
        {marks.collect_view()}
        {remarks.collect_view()}
    }
    .into_any()
}

fn sql_block(sql: String) -> AnyView {
    view! { <pre class="sql"><code>{sql}</code></pre> }.into_any()
}

fn approvals_section(t: Translator, dataset: &ReviewedData) -> AnyView {
    let item = |Listed { id, record }: &Listed<Approval>| {
        let origin = format!(
            "{} · {}",
            t.person(&record.approved_by),
            t.day(record.approved_on)
        );
        view! {
            <li>
                <details>
                    <summary dir="auto">{record.question.clone()} " " <span class="hint">{origin}</span></summary>
                    {record.queries.iter().cloned().map(sql_block).collect_view()}
                </details>
                <form method="post" action=paths::approval(id) data-in-place="">
                    <button class="outline">{t.get("withdraw-approval")}</button>
                </form>
            </li>
        }
        .into_any()
    };
    let file = match Upload::id_in(&dataset.id) {
        Some(id) => paths::with_parameter(paths::EVALUATION_FILE.into(), "data", id),
        None => paths::EVALUATION_FILE.into(),
    };
    view! {
        <section class="approvals">
            <h2>{t.with("approved-on-data", [("name", dataset.name.as_str().into())])}</h2>
            <ul class="entries">{dataset.approvals.iter().map(item).collect_view()}</ul>
            <a href=file>{t.get("evaluation-file")}</a>
        </section>
    }
    .into_any()
}

pub fn correction_page(t: Translator, mut view: CorrectionView) -> AnyView {
    if view.queries.is_empty() {
        view.queries.push(String::new());
    }
    let editor = |(index, sql): (usize, &String)| {
        view! { <label>{t.count("step", index + 1)} <textarea class="sql" name="sql" rows="7" spellcheck="false" inner_html=textarea_html(sql)></textarea></label> }
    };
    let action = paths::review(&view.flagged.turn.id);
    let results: Vec<_> = view
        .tables
        .into_iter()
        .map(|table| result(t, table))
        .collect();
    // Without it the page opens at its top, where any error is.
    let results = (!results.is_empty()).then(|| view! { <div id="tried">{results}</div> });
    let sections = view! {
        <article class="flagged">
            <h2 dir="auto">{view.flagged.turn.whole_question().to_owned()}</h2>
            {account(t, &view.flagged, None, &view.trace_link_prefix)}
        </article>
        <section id="correction">
            <form class="notes" method="post" action=action.clone()>
                <label>{t.get("approved-question")} <input name="question" value=view.question required /></label>
                {view.queries.iter().enumerate().map(editor).collect_view()}
                <p class="hint">{t.get("approval-hint")}</p>
                <div class="buttons">
                    <button class="outline" formaction=format!("{action}#tried")>{t.get("try-queries")}</button>
                    <button class="primary" name="approve" value="true">{t.get("approve")}</button>
                </div>
            </form>
            {results}
        </section>
    };
    let back = BackLink {
        href: paths::REVIEWS.into(),
        text: t.get("back-plain"),
    };
    form_page(
        t,
        t.get("correction-title"),
        back,
        view.notice,
        sections.into_any(),
    )
}

fn result(t: Translator, mut table: Table) -> AnyView {
    let size = t.count("tried-rows", table.rows.len());
    table.rows.truncate(MAX_TRIED_ROWS);
    let rows = whole_table(t, &table, &t.fields_of(&table, &[]));
    view! { <p class="hint">{size.clone()}</p> <div class="rows" tabindex="0" role="group" aria-label=size>{rows}</div> }.into_any()
}
