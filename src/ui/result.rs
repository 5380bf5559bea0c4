//! The result of a query, as a chart or a table, with its downloads.

use leptos::prelude::*;

use super::chart::{chart_area, chart_controls, image_buttons};
use super::context::StepContext;
use super::document::{BackLink, Document};
use super::grid::grid;
use super::icon::{self, Icon};
use super::table::MAX_CELL_BYTES;
use crate::domain::{ChartKind, Step};
use crate::render::chart::Charts;
use crate::render::field::Field;
use crate::render::paging::Paging;

/// A single row with more columns than this is a table.
const MAX_LARGE_FIGURES: usize = 4;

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

/// What a card shows first.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Opening {
    /// It has no chart at all.
    #[default]
    Table,
    /// Its chart, or its large figure, if it has one.
    Best,
    /// Only its toolbar, because a chart above it shows its rows, or says more.
    Folded,
}

/// The script fetches and draws the chart. Without JavaScript there is only the table.
#[component]
pub fn ResultCard(
    result: StepContext,
    #[prop(optional)] paging: Paging,
    #[prop(optional)] opening: Opening,
) -> impl IntoView {
    let t = result.context.t;
    let step = &result.step;
    if step.nothing_matched {
        return view! { <p class="hint">{t.get("no-rows")}</p> }.into_any();
    }

    let charts = Charts::of(step, t);
    let choices = if opening == Opening::Table {
        Vec::new()
    } else {
        charts.measure_choices()
    };
    let first_view = match opening {
        Opening::Table => ChartKind::None.into(),
        Opening::Best => charts.default_kind().unwrap_or(ChartKind::None).into(),
        Opening::Folded => "folded",
    };
    let fields = charts.fields();
    let is_large_figure = opening == Opening::Best && is_large_figure(step, fields);
    let scope = step.filters.as_deref().filter(|_| is_large_figure);
    let caption = scope
        .map(|filters| t.title_scope(filters).phrase)
        .filter(|phrase| !phrase.is_empty());
    let has_chart = !choices.is_empty();
    let conditions = step
        .filters
        .as_deref()
        .filter(|_| opening == Opening::Folded);
    let conditions =
        conditions.map(|filters| step.title.clone().unwrap_or_else(|| t.filters(filters)));

    view! {
        <div class="result" class:large=is_large_figure data-step=result.index.to_string() data-view=first_view>
            <div class="toolbar">
                {conditions.map(|text| view! { <b class="hint">{text}</b> })}
                {has_chart.then(|| chart_controls(t, &choices, first_view, true))}
                <div class="downloads" role="group" aria-label=t.get("download")>
                    <Icon shape=icon::DOWNLOAD />
                    {has_chart.then(image_buttons)}
                    {export_link(&result, "csv", "CSV")}
                    {export_link(&result, "xlsx", "Excel")}
                </div>
            </div>
            {has_chart.then(|| chart_area(format!("{}/chart", result.path())))}
            {grid(&result, fields, paging, caption)}
        </div>
        {notices(&result)}
    }
    .into_any()
}

pub fn is_large_figure(step: &Step, fields: &[Field]) -> bool {
    step.table.rows.len() == 1
        && fields.len() <= MAX_LARGE_FIGURES
        && fields.iter().any(Field::is_numeric)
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
