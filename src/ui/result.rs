use std::sync::Arc;

use leptos::prelude::*;

use super::icon::{self, Icon};
use super::page::Document;
use super::table::{self, Grid};
use super::{TurnContext, paths};
use crate::domain::{ChartKind, Step};
use crate::render::chart;
use crate::render::paging::Paging;

/// A step that worked, and where it is.
#[derive(Clone)]
pub struct Shown {
    pub context: TurnContext,
    pub turn_id: String,
    pub index: usize,
    pub step: Arc<Step>,
}

impl Shown {
    pub fn path(&self) -> String {
        paths::step(
            &self.context.conversation_id,
            &self.turn_id,
            &self.index.to_string(),
        )
    }
}

/// A result as a chart or a table, with its downloads. With no script there is only the table.
#[component]
pub fn ResultCard(
    shown: Shown,
    #[prop(optional)] paging: Paging,
    #[prop(optional)] with_chart: bool,
) -> impl IntoView {
    let (t, path) = (shown.context.t, shown.path());
    if shown.step.nothing_matched {
        return view! { <p class="hint">{t.get("no-rows")}</p> }.into_any();
    }
    let kinds = if with_chart {
        chart::kinds(&shown.step)
    } else {
        Vec::new()
    };
    let first = chart::default_kind(&shown.step)
        .filter(|_| with_chart)
        .unwrap_or(ChartKind::None);
    let choice = |kind: ChartKind| {
        let name = <&str>::from(kind);
        view! { <button type="button" data-choose=name aria-pressed=(kind == first).to_string()>{t.get(&format!("view-{name}"))}</button> }
    };
    let has_chart = !kinds.is_empty();
    let choices = has_chart.then(|| {
        view! { <div class="views scripted" role="group" aria-label=t.get("views")>{kinds.into_iter().chain([ChartKind::None]).map(choice).collect_view()}</div> }
    });
    let image = |format: &'static str| view! { <button type="button" class="quiet scripted" data-image=format>{format.to_uppercase()}</button> };
    let limit = t.count("export-limit", shown.context.max_export_rows);
    let export = |format: &str, label: &'static str| {
        view! { <a class="button quiet" href=format!("{path}/export?format={format}") title=limit.clone()>{label}</a> }
    };
    let mut notices = table::cuts(&shown);
    notices
        .extend((shown.step.table.truncated && shown.step.code.is_none()).then(|| limit.clone()));
    view! {
        <div class="result" data-step=shown.index.to_string() data-view={<&str>::from(first)}>
            <div class="toolbar">
                {choices}
                <div class="downloads" role="group" aria-label=t.get("download")>
                    <Icon shape=icon::DOWNLOAD />
                    {has_chart.then(|| [image("png"), image("svg")])}
                    {export("csv", "CSV")}
                    {export("xlsx", "Excel")}
                </div>
            </div>
            {has_chart.then(|| view! { <div class="chart" data-chart=format!("{path}/chart")></div> })}
            <Grid shown=shown.clone() paging />
        </div>
        {(!notices.is_empty()).then(|| view! { <p class="hint">{notices.join(" ")}</p> })}
    }
    .into_any()
}

/// Where the links of a table lead when there is no script.
#[component]
pub fn ResultPage(shown: Shown, paging: Paging) -> impl IntoView {
    let (t, conversation_id) = (shown.context.t, shown.context.conversation_id.clone());
    view! {
        <Document t title=t.get("result") back=(paths::conversation(&conversation_id), t.get("back"))>
            <ResultCard shown paging />
        </Document>
    }
}
