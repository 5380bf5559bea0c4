//! The rows and cells of an HTML table, for results and for previews.

use leptos::prelude::*;

use crate::domain::text::clip;
use crate::domain::{Table, Value};
use crate::language::numbers;
use crate::render::Translator;
use crate::render::field::{Field, Style};

pub const MAX_CELL_BYTES: usize = 1000;

/// The class that aligns a column's heading and cells.
pub fn alignment(field: &Field) -> &'static str {
    match field.style {
        _ if field.is_numeric() => "number",
        Style::Text => "text",
        _ => "unbroken",
    }
}

/// Every row, with no link to sort them or to turn a page.
pub fn whole_table(t: Translator, table: &Table, fields: &[Field]) -> AnyView {
    let heading =
        |field: &Field| view! { <th scope="col" class=alignment(field)>{column_label(field)}</th> };
    let rows: Vec<_> = (0..table.rows.len()).collect();
    view! {
        <table>
            <thead><tr>{fields.iter().map(heading).collect_view()}</tr></thead>
            {table_body(t, table, fields, &rows)}
        </table>
    }
    .into_any()
}

pub fn column_label(field: &Field) -> impl IntoView + use<> {
    let unit = field.unit_beside_name().map(String::from);
    view! {
        {field.name.clone()}
        {unit.map(|unit| view! { " " <span class="hint">{unit}</span> })}
    }
}

/// `rows` are indexes in the table. The script uses them to find the source of a figure.
pub fn table_body(t: Translator, table: &Table, fields: &[Field], rows: &[usize]) -> AnyView {
    let mut lines = Vec::new();
    for &index in rows {
        let cells = table.rows[index].iter().zip(fields);
        let cells = cells.map(|(value, field)| cell(t, field, value));
        lines.push(view! { <tr data-row=index.to_string()>{cells.collect_view()}</tr> });
    }
    view! { <tbody>{lines}</tbody> }.into_any()
}

fn cell(t: Translator, field: &Field, value: &Value) -> impl IntoView + use<> {
    let mut class = alignment(field).to_owned();
    let mut tooltip = None;
    if value.is_null() {
        class += " null";
        tooltip = Some(t.get("missing-value"));
    } else if value.is_f64() {
        // A float may be rounded, so its tooltip has every digit.
        tooltip = value.as_f64().map(numbers::without_noise);
    }
    let unit = field.unit_of(value).map(String::from);
    let text = clip(&field.text(value), MAX_CELL_BYTES).into_owned();
    view! { <td class=class title=tooltip data-unit=unit>{text}</td> }
}
