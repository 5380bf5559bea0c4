//! The form in which the owner of an upload describes a table, and corrects how it is read.

use leptos::prelude::*;
use strum::IntoEnumIterator;

use super::data_view::DataView;
use super::paths;
use crate::domain::{Column, ReadAs, TableSchema, Upload};
use crate::render::Translator;

pub fn table_form(t: Translator, data: &DataView, upload: &Upload, table: &TableSchema) -> AnyView {
    let form = TableForm {
        t,
        data,
        upload,
        table: &table.name,
        takes_choices: data.takes_choices(table),
    };
    let notes = upload.notes.table(&table.name);
    let description = notes.and_then(|notes| notes.description.as_ref());
    let description = description.map(|text| t.wording(text)).unwrap_or_default();
    let columns = table
        .columns
        .iter()
        .map(|schema| form.column_fields(&schema.column));
    view! {
        <form
            method="post"
            action=paths::upload(&upload.id, "table")
            class="notes"
            data-offline=t.get("upload-offline")
        >
            <input type="hidden" name="table" value=table.name.clone() />
            <label>
                {t.get("table-description")}
                <input name="description" value=description />
            </label>
            <div class="columns">{columns.collect_view()}</div>
            {form.takes_choices.then(|| form.layout_fields())}
            <p class="notice" role="alert"></p>
            <button class="primary">{t.get("save-confirm")}</button>
        </form>
    }
    .into_any()
}

struct TableForm<'a> {
    t: Translator,
    data: &'a DataView,
    /// Its notes hold only what the owner wrote, unlike those of `data`.
    upload: &'a Upload,
    table: &'a str,
    takes_choices: bool,
}

impl TableForm<'_> {
    fn column_fields(&self, column: &Column) -> AnyView {
        let t = self.t;
        let notes = self.upload.notes.column(self.table, &column.name);
        let notes = notes.cloned().unwrap_or_default();
        let description = notes.description.map(|text| t.wording(&text));
        let label = |id: &str| format!("{} · {}", column.name, t.get(id));
        let read_as = self.takes_choices.then(|| {
            view! {
                <select name="read_as" aria-label=label("read-as")>
                    {read_as_options(t, notes.read_as)}
                </select>
            }
        });
        view! {
            <div class="column">
                <input type="hidden" name="column" value=column.name.clone() />
                <span>
                    <code>{column.name.clone()}</code>
                    " "
                    <span class="tag">{column.sql_type.to_lowercase()}</span>
                </span>
                <input
                    name="about"
                    value=description.unwrap_or_default()
                    placeholder=t.get("description")
                    aria-label=label("description")
                />
                <input
                    name="unit"
                    value=notes.unit
                    placeholder=self.unit_placeholder(column)
                    aria-label=label("unit")
                />
                {read_as}
            </div>
        }
        .into_any()
    }

    /// Shows the unit that came with the column's numbers, if there was one.
    fn unit_placeholder(&self, column: &Column) -> String {
        let notes = self.data.notes.column(self.table, &column.name);
        let unit = notes.and_then(|notes| notes.unit.clone());
        unit.unwrap_or_else(|| self.t.get("unit"))
    }

    /// The choices about the table as a whole: its header, its totals and its month columns.
    fn layout_fields(&self) -> AnyView {
        let t = self.t;
        let notes = self.upload.notes.table(self.table);
        let notes = notes.cloned().unwrap_or_default();
        let keeps_totals = notes.keep_totals == Some(true);
        let drops_totals = notes.keep_totals == Some(false);
        view! {
            <div class="choices">
                <label>
                    {t.get("header-row")}
                    <input
                        type="number"
                        name="header_row"
                        min="0"
                        value=notes.header_row
                        placeholder=t.get("read-guessed")
                    />
                </label>
                <label>
                    {t.get("totals")}
                    <select name="keep_totals">
                        <option value="" selected=notes.keep_totals.is_none()>
                            {t.get("totals-guessed")}
                        </option>
                        <option value="true" selected=keeps_totals>{t.get("totals-kept")}</option>
                        <option value="false" selected=drops_totals>
                            {t.get("totals-dropped")}
                        </option>
                    </select>
                </label>
                <label>
                    {t.get("month-columns")}
                    <select name="one_row_per_month">
                        <option value="false">{t.get("months-as-columns")}</option>
                        <option value="true" selected=notes.one_row_per_month>
                            {t.get("months-as-rows")}
                        </option>
                    </select>
                </label>
            </div>
        }
        .into_any()
    }
}

fn read_as_options(t: Translator, chosen: Option<ReadAs>) -> AnyView {
    let option = |choice: ReadAs| {
        let name: &str = choice.into();
        let is_chosen = chosen == Some(choice);
        view! { <option value=name selected=is_chosen>{t.get(&format!("read-{name}"))}</option> }
    };
    view! {
        <option value="">{t.get("read-guessed")}</option>
        {ReadAs::iter().map(option).collect_view()}
    }
    .into_any()
}
