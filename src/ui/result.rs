//! The result of a query, as a chart or a table, with its downloads.

use leptos::prelude::*;

use super::context::StepContext;
use super::document::{BackLink, Document};
use super::grid::grid;
use super::icon::{self, Icon};
use super::table::MAX_CELL_BYTES;
use crate::domain::ChartKind;
use crate::render::Translator;
use crate::render::chart::Charts;
use crate::render::paging::Paging;

/// One page of a result's table. The links that sort a table and turn its pages lead here.
#[component]
pub fn ResultPage(result: StepContext, paging: Paging) -> impl IntoView {
    let t = result.context.t;
    let back = BackLink::to_conversation(t, &result.context.conversation_id);
    view! {
        <Document t title=t.get("result") back>
            <ResultCard result paging />
        </Document>
    }
}

/// The script fetches and draws the chart. Without JavaScript there is only the table.
#[component]
pub fn ResultCard(
    result: StepContext,
    #[prop(optional)] paging: Paging,
    #[prop(optional)] with_chart: bool,
) -> impl IntoView {
    let t = result.context.t;
    if result.step.nothing_matched {
        return view! { <p class="hint">{t.get("no-rows")}</p> }.into_any();
    }

    let mut chart_kinds = Vec::new();
    let mut first_view = ChartKind::None;
    if with_chart {
        let charts = Charts::of(&result.step);
        chart_kinds = charts.kinds().to_vec();
        first_view = charts.default_kind().unwrap_or(ChartKind::None);
    }
    let has_chart = !chart_kinds.is_empty();
    let first_view_name: &str = first_view.into();
    let chart_path = format!("{}/chart", result.path());

    view! {
        <div class="result" data-step=result.index.to_string() data-view=first_view_name>
            <div class="toolbar">
                {has_chart.then(|| view_switch(t, &chart_kinds, first_view))}
                <div class="downloads" role="group" aria-label=t.get("download")>
                    <Icon shape=icon::DOWNLOAD />
                    {has_chart.then(|| [image_button("png"), image_button("svg")])}
                    {export_link(&result, "csv", "CSV")}
                    {export_link(&result, "xlsx", "Excel")}
                </div>
            </div>
            {has_chart.then(|| view! { <div class="chart" data-chart=chart_path></div> })}
            {grid(&result, paging)}
        </div>
        {notices(&result)}
    }
    .into_any()
}

/// A button for each kind of chart, and one for the table.
fn view_switch(t: Translator, chart_kinds: &[ChartKind], current: ChartKind) -> AnyView {
    let button = |kind: ChartKind| {
        let name: &str = kind.into();
        let is_current = kind == current;
        view! {
            <button type="button" data-choose=name aria-pressed=is_current.to_string()>
                {t.get(&format!("view-{name}"))}
            </button>
        }
    };
    view! {
        <div class="views scripted" role="group" aria-label=t.get("views")>
            {chart_kinds.iter().copied().map(button).collect_view()}
            {button(ChartKind::None)}
        </div>
    }
    .into_any()
}

fn image_button(format: &'static str) -> impl IntoView {
    view! {
        <button type="button" class="quiet scripted" data-image=format>
            {format.to_uppercase()}
        </button>
    }
}

fn export_link(result: &StepContext, format: &str, label: &'static str) -> AnyView {
    let href = format!("{}/export?format={format}", result.path());
    view! { <a class="button quiet" href=href title=export_limit(result)>{label}</a> }.into_any()
}

fn export_limit(result: &StepContext) -> String {
    let context = &result.context;
    context.t.count("export-limit", context.max_export_rows)
}

/// Says what the table leaves out, if anything.
fn notices(result: &StepContext) -> Option<AnyView> {
    let step = &result.step;
    // Every stored row is on one page or another.
    let shown_rows = step.table.rows.len();
    let mut notices = result.context.t.cuts(step, shown_rows, MAX_CELL_BYTES);
    // An export gets the other rows by running the query again, but it cannot run Python again.
    if step.table.truncated && step.code.is_none() {
        notices.push(export_limit(result));
    }
    if notices.is_empty() {
        return None;
    }
    Some(view! { <p class="hint">{notices.join(" ")}</p> }.into_any())
}
