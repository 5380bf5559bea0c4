//! A table's columns and sample rows, which both the data panel and the data page show.

use leptos::prelude::*;

use super::table::{alignment, table_body};
use crate::domain::{ColumnSchema, Notes, Table, TableSchema};
use crate::render::Translator;

/// The table's description, then each column with its own.
pub fn columns(t: Translator, table: &TableSchema, notes: &Notes) -> AnyView {
    let description = notes
        .table(&table.name)
        .and_then(|notes| notes.description.as_ref())
        .map(|description| t.wording(description))
        .or_else(|| table.title.clone())
        .map(|description| view! { <p>{description}</p> });
    let columns = table
        .columns
        .iter()
        .map(|schema| column_entry(t, &table.name, schema, notes));
    view! {
        {description}
        <dl class="columns">{columns.collect_view()}</dl>
    }
    .into_any()
}

fn column_entry(t: Translator, table: &str, schema: &ColumnSchema, notes: &Notes) -> AnyView {
    let column = &schema.column;
    let unit_or_type = notes
        .column(table, &column.name)
        .and_then(|notes| notes.unit.clone())
        .unwrap_or_else(|| t.column_type(column));
    view! {
        <div>
            <dt>
                <code>{column.name.clone()}</code>
                <span class="tag">{unit_or_type}</span>
            </dt>
            <dd>{t.column_description(table, schema, notes)}</dd>
        </div>
    }
    .into_any()
}

/// The table's sample rows.
pub fn preview(t: Translator, table: &TableSchema) -> AnyView {
    let samples = Table {
        columns: table
            .columns
            .iter()
            .map(|schema| schema.column.clone())
            .collect(),
        rows: table.samples.clone(),
        ..Table::default()
    };
    let fields = t.fields_of(&samples, &[]);
    let headings = samples.columns.iter().zip(&fields).map(|(column, field)| {
        view! { <th scope="col" class=alignment(field)>{column.name.clone()}</th> }
    });
    let rows: Vec<_> = (0..samples.rows.len()).collect();
    view! {
        <div class="rows preview" tabindex="0" role="group" aria-label=t.get("preview")>
            <table>
                <caption class="hint">{t.get("preview")}</caption>
                <thead>
                    <tr>{headings.collect_view()}</tr>
                </thead>
                {table_body(t, &samples, &fields, &rows)}
            </table>
        </div>
    }
    .into_any()
}
