//! The panel beside a conversation that describes its data and its model.

use leptos::prelude::*;

use super::data_view::DataView;
use super::icon::{self, Icon};
use super::notice::notice_content;
use super::{paths, readings, table_schema};
use crate::domain::{Readiness, TableSchema};
use crate::render::{Notice, Translator};

// The panel is sent with every conversation, so beyond these limits it links to the data page.
const MAX_TABLES: usize = 12;
const MAX_FILES: usize = 12;
const MAX_COLUMNS: usize = 100;
const MAX_REMARKS: usize = 8;

#[component]
pub fn DataPanel(t: Translator, data: DataView, model: Readiness) -> impl IntoView {
    let title = data.title(t).unwrap_or_else(|| t.get("data"));
    let description = data.notes.description.as_ref().map(|text| t.wording(text));
    let tables = data
        .schema
        .tables
        .iter()
        .take(MAX_TABLES)
        .map(|table| table_section(t, table, &data));
    let file_readings = data
        .file_readings()
        .take(MAX_FILES)
        .map(|reading| readings::shortened(t, reading, &data.schema, MAX_REMARKS));
    let model_name = match model {
        Readiness::Ready {
            model, provider, ..
        } => Some(format!("{model} · {provider}")),
        _ => None,
    };
    let privacy: &str = data.privacy.into();
    let credit = data.notes.credit.as_ref().map(|text| t.wording(text));
    view! {
        <aside id="data-panel" popover="auto" aria-label=t.get("data")>
            <header>
                <h2>{title}</h2>
                <button class="quiet" popovertarget="data-panel" aria-label=t.get("close")>
                    <Icon shape=icon::CLOSE />
                </button>
            </header>
            {description.map(|description| view! { <p>{description}</p> })}
            {data_page_link(t, &data)}
            {tables.collect_view()}
            {file_readings.collect_view()}
            {gaps_section(t, &data)}
            <h3>{t.get("model")}</h3>
            {model_name.map(|name| view! { <p>{name}</p> })}
            <p>{t.get(&format!("privacy-{privacy}"))}</p>
            {credit.map(|credit| view! { <p class="hint">{credit}</p> })}
        </aside>
    }
    .into_any()
}

/// `None` when the data page has nothing more to offer than the panel.
fn data_page_link(t: Translator, data: &DataView) -> Option<AnyView> {
    let tables = &data.schema.tables;
    let fits_in_panel = tables.len() <= MAX_TABLES
        && tables
            .iter()
            .all(|table| table.columns.len() <= MAX_COLUMNS);
    let text = if data.editable().is_some() {
        t.get("manage-data")
    } else if fits_in_panel && data.schema.readings.is_empty() {
        return None;
    } else {
        t.count("all-tables", tables.len())
    };
    let href = paths::data_table(data.upload_id(), None);
    Some(view! { <p><a href=href>{text}</a></p> }.into_any())
}

fn table_section(t: Translator, table: &TableSchema, data: &DataView) -> AnyView {
    let table_readings = data
        .table_readings(table)
        .map(|reading| readings::shortened(t, reading, &data.schema, MAX_REMARKS));
    let columns = if table.columns.len() <= MAX_COLUMNS {
        view! {
            {table_schema::columns(t, table, &data.notes)}
            {table_schema::preview(t, table)}
        }
        .into_any()
    } else {
        let href = paths::data_table(data.upload_id(), Some(&table.name));
        view! { <a href=href>{t.count("all-columns", table.columns.len())}</a> }.into_any()
    };
    view! {
        <h3>{table.name.clone()} " " <span class="hint">{t.size(table.rows)}</span></h3>
        {table_readings.collect_view()}
        {columns}
    }
    .into_any()
}

/// What the notes say that the data lacks, then the warnings about it.
fn gaps_section(t: Translator, data: &DataView) -> Option<AnyView> {
    let gaps = data
        .notes
        .gaps
        .iter()
        .map(|gap| Notice::new(t.wording(gap), None));
    let notices: Vec<_> = gaps
        .chain(
            data.warnings
                .iter()
                .map(|warning| t.warning_notice(warning)),
        )
        .collect();
    if notices.is_empty() {
        return None;
    }
    let items = notices
        .into_iter()
        .map(|notice| view! { <li>{notice_content(t, notice)}</li> });
    let section = view! {
        <h3>{t.get("gaps")}</h3>
        <ul>{items.collect_view()}</ul>
    };
    Some(section.into_any())
}
