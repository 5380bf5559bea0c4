use leptos::prelude::*;
use strum::IntoEnumIterator;

use super::paths;
use crate::domain::{ColumnSchema, Notes, ReadAs, TableSchema, Upload, Wording};
use crate::render::Translator;

pub fn text_of(t: Translator, wording: &Option<Wording>) -> String {
    wording
        .as_ref()
        .map(|wording| wording.text(t.0).into())
        .unwrap_or_default()
}

fn option(value: &'static str, label: String, is_chosen: bool) -> AnyView {
    view! { <option value=value selected=is_chosen>{label}</option> }.into_any()
}

/// What a table and its columns mean, and how they are read. `completed` has the units that came with the numbers.
pub fn form(
    t: Translator,
    upload: &Upload,
    table: &TableSchema,
    completed: &Notes,
    takes_choices: bool,
) -> AnyView {
    let notes = upload.notes.table(&table.name).cloned().unwrap_or_default();
    let column = |ColumnSchema { column, .. }: &ColumnSchema| {
        let own = upload
            .notes
            .column(&table.name, &column.name)
            .cloned()
            .unwrap_or_default();
        let found_unit = completed
            .column(&table.name, &column.name)
            .and_then(|notes| notes.unit.clone());
        let label = |id: &str| format!("{} · {}", column.name, t.get(id));
        let reading = |choice: ReadAs| {
            option(
                choice.into(),
                t.get(&format!("read-{}", <&str>::from(choice))),
                own.read_as == Some(choice),
            )
        };
        view! {
            <div class="column">
                <input type="hidden" name="column" value=column.name.clone() />
                <span><code>{column.name.clone()}</code> " " <span class="tag">{column.sql_type.to_lowercase()}</span></span>
                <input name="about" value=text_of(t, &own.description) placeholder=t.get("description") aria-label=label("description") />
                <input name="unit" value=own.unit.clone() placeholder=found_unit.unwrap_or_else(|| t.get("unit")) aria-label=label("unit") />
                {takes_choices.then(|| view! {
                    <select name="read_as" aria-label=label("read-as")>
                        {option("", t.get("read-guessed"), false)}
                        {ReadAs::iter().map(reading).collect_view()}
                    </select>
                })}
            </div>
        }
    };
    let totals = [
        ("", "totals-guessed", None),
        ("true", "totals-kept", Some(true)),
        ("false", "totals-dropped", Some(false)),
    ];
    let choices = takes_choices.then(|| view! {
        <div class="choices">
            <label>{t.get("header-row")} <input type="number" name="header_row" min="0" value=notes.header_row placeholder=t.get("read-guessed") /></label>
            <label>
                {t.get("totals")}
                <select name="keep_totals">{totals.map(|(value, id, choice)| option(value, t.get(id), notes.keep_totals == choice))}</select>
            </label>
            <label>
                {t.get("month-columns")}
                <select name="one_row_per_month">
                    {option("false", t.get("months-as-columns"), false)}
                    {option("true", t.get("months-as-rows"), notes.one_row_per_month)}
                </select>
            </label>
        </div>
    });
    view! {
        <form method="post" action=paths::upload(&upload.id, "table") class="notes" data-offline=t.get("upload-offline")>
            <input type="hidden" name="table" value=table.name.clone() />
            <label>{t.get("table-description")} <input name="description" value=text_of(t, &notes.description) /></label>
            <div class="columns">{table.columns.iter().map(column).collect_view()}</div>
            {choices}
            <p class="notice" role="alert"></p>
            <button class="primary">{t.get("save-confirm")}</button>
        </form>
    }
    .into_any()
}
