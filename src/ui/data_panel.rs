use std::sync::Arc;

use leptos::prelude::*;

use super::icon::{self, Icon};
use super::table::{alignment, body};
use super::{paths, readings};
use crate::domain::{
    ColumnSchema, Notes, Privacy, Readiness, Reading, Schema, TableSchema, Upload,
};
use crate::render::Translator;

/// The panel is part of every page, so past these it points to the data's own page.
const SHOWN_TABLES: usize = 12;
const SHOWN_COLUMNS: usize = 100;
const SHOWN_REMARKS: usize = 8;

/// A data set, as a page shows it.
#[derive(Clone)]
pub struct DataView {
    pub upload: Option<Upload>,
    pub schema: Arc<Schema>,
    pub notes: Arc<Notes>,
    pub warnings: Vec<String>,
    pub privacy: Privacy,
}

impl DataView {
    pub fn upload_id(&self) -> Option<&str> {
        self.upload.as_ref().map(|upload| upload.id.as_str())
    }

    pub fn title(&self, t: Translator) -> Option<String> {
        self.upload
            .as_ref()
            .map(|upload| upload.name.clone())
            .or_else(|| Some(self.notes.title.as_ref()?.text(t.0).into()))
    }

    /// Those of a table, or those that are about none.
    pub fn readings<'a>(&'a self, table: Option<&str>) -> impl Iterator<Item = &'a Reading> {
        self.schema
            .readings
            .iter()
            .filter(move |reading| reading.table.as_deref() == table)
    }
}

#[component]
pub fn DataPanel(t: Translator, data: DataView, model: Readiness) -> impl IntoView {
    let DataView {
        schema,
        notes,
        warnings,
        privacy,
        ..
    } = data.clone();
    let cautions: Vec<_> = notes
        .gaps
        .iter()
        .map(|gap| gap.text(t.0).to_owned())
        .chain(warnings)
        .collect();
    let cautions = (!cautions.is_empty()).then(|| {
        view! {
            <h3>{t.get("gaps")}</h3>
            <ul>{cautions.into_iter().map(|caution| view! { <li>{caution}</li> }).collect_view()}</ul>
        }
    });
    let is_small = schema.tables.len() <= SHOWN_TABLES
        && schema
            .tables
            .iter()
            .all(|table| table.columns.len() <= SHOWN_COLUMNS);
    let link = match &data.upload {
        Some(_) => Some(t.get("manage-data")),
        None => (!is_small || !schema.readings.is_empty())
            .then(|| t.count("all-tables", schema.tables.len())),
    };
    let model = match model {
        Readiness::Ready {
            model, provider, ..
        } => Some(format!("{model} · {provider}")),
        _ => None,
    };
    view! {
        <aside id="data-panel" popover="auto" aria-label=t.get("data")>
            <header>
                <h2>{data.title(t).unwrap_or_else(|| t.get("data"))}</h2>
                <button class="quiet" popovertarget="data-panel" aria-label=t.get("close")>
                    <Icon shape=icon::CLOSE />
                </button>
            </header>
            {notes.description.as_ref().map(|description| view! { <p>{description.text(t.0).to_owned()}</p> })}
            {link.map(|link| view! { <p><a href=paths::data_table(data.upload_id(), None)>{link}</a></p> })}
            {schema.tables.iter().take(SHOWN_TABLES).map(|described| table(t, described, &data)).collect_view()}
            {data.readings(None).take(SHOWN_TABLES).map(|reading| readings::reading(t, reading, &schema, SHOWN_REMARKS)).collect_view()}
            {cautions}
            <h3>{t.get("model")}</h3>
            {model.map(|model| view! { <p>{model}</p> })}
            <p>{t.get(&format!("privacy-{}", <&str>::from(privacy)))}</p>
            {notes.credit.as_ref().map(|credit| view! { <p class="hint">{credit.text(t.0).to_owned()}</p> })}
        </aside>
    }
    .into_any()
}

fn table(t: Translator, table: &TableSchema, data: &DataView) -> AnyView {
    let details = match table.columns.len() {
        ..=SHOWN_COLUMNS => [columns(t, table, &data.notes), preview(t, table)].into_any(),
        count => {
            view! { <a href=paths::data_table(data.upload_id(), Some(&table.name))>{t.count("all-columns", count)}</a> }
                .into_any()
        }
    };
    view! {
        <h3>{table.name.clone()} " " <span class="hint">{t.size(table.rows)}</span></h3>
        {data.readings(Some(&table.name)).map(|reading| readings::reading(t, reading, &data.schema, SHOWN_REMARKS)).collect_view()}
        {details}
    }
    .into_any()
}

pub fn columns(t: Translator, table: &TableSchema, notes: &Notes) -> AnyView {
    let description = notes
        .table(&table.name)
        .and_then(|notes| notes.description.as_ref());
    view! {
        {description.map(|description| view! { <p>{description.text(t.0).to_owned()}</p> })}
        <dl class="columns">{table.columns.iter().map(|described| column(t, &table.name, described, notes)).collect_view()}</dl>
    }
    .into_any()
}

pub fn preview(t: Translator, table: &TableSchema) -> AnyView {
    let columns: Vec<_> = table
        .columns
        .iter()
        .map(|described| described.column.clone())
        .collect();
    view! {
        <div class="rows preview" tabindex="0" role="group" aria-label=t.get("preview")>
            <table>
                <caption class="hint">{t.get("preview")}</caption>
                <thead>
                    <tr>{columns.iter().map(|column| view! { <th scope="col" class=alignment(column)>{column.name.clone()}</th> }).collect_view()}</tr>
                </thead>
                {body(t, table.samples.iter().enumerate(), &columns)}
            </table>
        </div>
    }
    .into_any()
}

fn column(t: Translator, table: &str, described: &ColumnSchema, notes: &Notes) -> AnyView {
    let column = &described.column;
    let unit = notes
        .column(table, &column.name)
        .and_then(|notes| notes.unit.clone());
    view! {
        <div>
            <dt>
                <code>{column.name.clone()}</code>
                <span class="tag">{unit.unwrap_or_else(|| column.sql_type.to_lowercase())}</span>
            </dt>
            <dd>{t.column_description(table, described, notes)}</dd>
        </div>
    }
    .into_any()
}
