//! The page of a report, which shows one of its runs.

use leptos::prelude::*;

use super::cautions::cautions;
use super::context::TurnContext;
use super::details::details;
use super::document::{BackLink, Document, script};
use super::fields::key_field;
use super::notice::{notice_content, page_notice};
use super::result::is_large_figure;
use super::results::results;
use super::table::whole_table;
use super::turn::{answer, label};
use super::why::why_buttons;
use super::{assets, paths};
use crate::domain::{
    Basis, Report, ResourceKind, Right, Run, RunBlock, RunContent, RunPeriod, RunResults, Turn,
    Upload,
};
use crate::render::chart::Charts;
use crate::render::paging::ROWS_PER_PAGE;
use crate::render::{Notice, Translator, markdown};

pub struct ReportView {
    pub report: Report,
    pub right: Right,
    pub may_share: bool,
    /// The run that is shown. `None` until there is one.
    pub shown: Option<RunResults>,
    /// The latest first.
    pub runs: Vec<Run>,
    /// That of the next run, unless another is chosen.
    pub period: Option<RunPeriod>,
    /// The tables that have changed since the run that is shown.
    pub changed_tables: Vec<String>,
    pub notice: Option<Notice>,
    /// That of the shown run's turns.
    pub context: TurnContext,
}

#[component]
pub fn ReportPage(view: ReportView) -> impl IntoView {
    let ReportView {
        report,
        shown,
        context,
        ..
    } = &view;
    let t = context.t;
    let title = shown
        .as_ref()
        .map_or(report.title.clone(), |shown| t.run_title(&shown.run));
    let back = BackLink {
        href: paths::welcome(Upload::id_in(&report.dataset)),
        text: t.get("ask-about-data"),
    };
    let is_running = shown.as_ref().is_some_and(|shown| shown.is_running);
    let refresh_url = shown
        .as_ref()
        .filter(|_| is_running)
        .map(|shown| paths::run(&report.id, &shown.run.id));
    let content = match shown {
        Some(shown) => run(shown, context),
        None => outline(t, report),
    };
    let parts = (
        page_notice(t, view.notice.clone()),
        controls(&view),
        outdated(&view),
        content,
        history(&view),
    );
    view! {
        <Document t title back refresh_url>
            <div class="report" data-running=is_running data-chart-library=assets::CHART_LIBRARY.url.as_str()>
                {parts}
                <div id="tooltip" hidden></div>
                {script(assets::REPORT_SCRIPT)}
            </div>
        </Document>
    }
}

fn controls(view: &ReportView) -> AnyView {
    let (t, id) = (view.context.t, &view.report.id);
    let period = view.period.as_ref().map(|period| {
        let kind = if period.months.count() == 1 { "month" } else { "text" };
        view! { <label>{t.get("run-period")} <input type=kind name="period" value=period.name.clone() size="8" required /></label> }
    });
    let ended = view.shown.as_ref().filter(|shown| !shown.is_running);
    let downloads = ended.map(|shown| {
        let export = |format| format!("{}/export?format={format}", paths::run(id, &shown.run.id));
        view! {
            <button type="button" class="quiet scripted" data-print="">{t.get("print-report")}</button>
            <a class="button quiet" href=export("html")>"HTML"</a>
            <a class="button quiet" href=export("xlsx")>"Excel"</a>
        }
    });
    let edit = (view.right >= Right::Edit).then(|| view! { <a class="button quiet" href=paths::in_report(id, "edit")>{t.get("edit-report")}</a> });
    let share = (view.right == Right::Own && view.may_share).then(|| {
        view! { <a class="button quiet" href=paths::sharing(ResourceKind::Report.into(), id)>{t.get("share")}</a> }
    });
    view! {
        <div id="controls" class="controls" data-region="">
            <form method="post" action=paths::in_report(id, "runs")>
                {key_field()}
                {period}
                <button class="primary" disabled=view.report.blocks.is_empty()>{t.get("run-report")}</button>
            </form>
            {edit}
            {share}
            {downloads}
        </div>
    }
    .into_any()
}

/// Says why a run that is made now would differ from the one that is shown.
fn outdated(view: &ReportView) -> Option<AnyView> {
    let t = view.context.t;
    let run = &view.shown.as_ref()?.run;
    let mut sentences = Vec::new();
    if !view.changed_tables.is_empty() {
        sentences.push(t.with(
            "run-data-changed",
            [("tables", t.list(&view.changed_tables).into())],
        ));
    }
    if run.report_version != view.report.version() {
        sentences.push(t.get("run-report-changed"));
    }
    (!sentences.is_empty()).then(|| {
        view! { <p class="banner outdated" role="status">{sentences.join(" ")}</p> }.into_any()
    })
}

fn outline(t: Translator, report: &Report) -> AnyView {
    let id = if report.blocks.is_empty() {
        "report-empty"
    } else {
        "report-not-run"
    };
    let titles = report
        .blocks
        .iter()
        .map(|block| block.heading())
        .filter(|title| !title.is_empty());
    let items: Vec<_> = titles
        .map(|title| view! { <li>{title.to_owned()}</li> })
        .collect();
    view! { <p class="hint">{t.get(id)}</p> <ol>{items}</ol> }.into_any()
}

fn run(shown: &RunResults, context: &TurnContext) -> AnyView {
    let blocks = shown.blocks().map(|(block, turn)| {
        let is_pending = shown.is_running && matches!(block.content, RunContent::Answer { .. }) && turn.is_none_or(Turn::is_running);
        let body = match turn {
            _ if is_pending => view! { <p class="activity">{context.t.get("block-running")}</p> }.into_any(),
            Some(turn) => turn_body(block, turn, context),
            None => without_turn(context.t, block),
        };
        let is_figure = turn.filter(|_| !is_pending).is_some_and(|turn| is_one_figure(turn, context.t));
        view! {
            <section id=format!("block-{}", block.id) class="turn block" class:narrow=is_figure data-pending=is_pending>
                {block_heading(context.t, block)}
                <div class="reply">{body}</div>
            </section>
        }
    });
    view! { {run_heading(context.t, &shown.run)} <div id="thread" class="blocks">{blocks.collect_view()}</div> }.into_any()
}

pub fn run_heading(t: Translator, run: &Run) -> AnyView {
    let warning = t
        .run_warning(run)
        .map(|text| view! { <p class="caution" role="note">{text}</p> });
    view! { <p class="hint origin">{t.run_origin(run)}</p> {warning} }.into_any()
}

pub fn block_heading(t: Translator, block: &RunBlock) -> AnyView {
    let title =
        (!block.title.is_empty()).then(|| view! { <h2 dir="auto">{block.title.clone()}</h2> });
    let periods = t
        .block_periods(block)
        .map(|text| view! { <p class="hint periods">{text}</p> });
    view! { <header>{title} {periods}</header> }.into_any()
}

/// A text, or why there is no result.
pub fn without_turn(t: Translator, block: &RunBlock) -> AnyView {
    match &block.content {
        RunContent::Text(text) => view! { <div class="answer" dir="auto" inner_html=markdown::text_to_html(text, t)></div> }.into_any(),
        _ => problem(t, block, None).into_any(),
    }
}

pub fn problem(t: Translator, block: &RunBlock, turn: Option<&Turn>) -> Option<AnyView> {
    let notice = t.block_problem(block, turn)?;
    Some(view! { <div class="problem">{notice_content(t, notice)}</div> }.into_any())
}

/// The commentary, or a word on why there is none.
pub fn commentary(t: Translator, turn: &Turn) -> AnyView {
    let text = answer(t, turn).filter(|_| turn.answer.basis != Basis::Table);
    let failure = turn
        .answer
        .commentary_failure
        .map(|_| view! { <p class="hint no-commentary">{t.get("no-commentary")}</p> });
    view! { {text} {failure} {label(t, turn).map(|label| view! { <p class="label">{label}</p> })} }
        .into_any()
}

/// Such blocks stand side by side.
pub fn is_one_figure(turn: &Turn, t: Translator) -> bool {
    matches!(turn.shown_steps()[..], [(_, step)] if step.table.columns.len() == 1 && is_large_figure(step, &t.fields(step)))
}

fn turn_body(block: &RunBlock, turn: &Turn, context: &TurnContext) -> AnyView {
    let t = context.t;
    if let Some(problem) = problem(t, block, Some(turn)) {
        return view! { {problem} {details(turn, context)} }.into_any();
    }
    view! {
        {commentary(t, turn)}
        {cautions(turn, context)}
        {results(turn, context)}
        {tables_for_paper(t, turn)}
        {why_buttons(turn, context)}
        {details(turn, context)}
    }
    .into_any()
}

/// Paper has no next page to turn to, so a long table that has no chart is printed whole.
fn tables_for_paper(t: Translator, turn: &Turn) -> Vec<AnyView> {
    let long = turn
        .shown_steps()
        .into_iter()
        .filter(|(_, step)| step.table.rows.len() > ROWS_PER_PAGE);
    long.map(|(_, step)| (step, Charts::of(step, t)))
        .filter(|(_, charts)| charts.default_kind().is_none())
        .map(|(step, charts)| {
            view! { <div class="on-paper">{whole_table(t, &step.table, charts.fields())}</div> }
                .into_any()
        })
        .collect()
}

fn history(view: &ReportView) -> Option<AnyView> {
    let (t, id) = (view.context.t, &view.report.id);
    let shown = &view.shown.as_ref()?.run;
    let link = |run: &Run| {
        let period = t.run_period(run.period.as_ref()).into_iter();
        let words: Vec<_> = period
            .chain([t.with("run-made", [("moment", t.moment(run.started_at).into())])])
            .collect();
        view! { <li><a href=paths::run(id, &run.id) aria-current=(run.id == shown.id).then_some("page")>{words.join(" · ")}</a></li> }
    };
    let delete = (view.right >= Right::Edit || shown.is_private).then(|| {
        view! {
            <details>
                <summary class="link danger">{t.get("delete-run")}</summary>
                <form method="post" action=format!("{}/delete", paths::run(id, &shown.id))>
                    <button class="outline danger">{t.get("delete-run-confirm")}</button>
                </form>
            </details>
        }
    });
    let section = view! {
        <section class="history">
            <h2>{t.get("run-history")}</h2>
            <ul>{view.runs.iter().map(link).collect_view()}</ul>
            {delete}
        </section>
    };
    Some(section.into_any())
}
