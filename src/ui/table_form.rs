//! The form in which the owner of an upload describes a table, and corrects how it is read.

use leptos::prelude::*;
use strum::IntoEnumIterator;

use super::data_view::DataView;
use super::paths;
use crate::domain::{Column, JudgedRow, ReadAs, Reading, RemarkKind, TableSchema, Upload};
use crate::render::Translator;

pub fn table_form(t: Translator, data: &DataView, upload: &Upload, table: &TableSchema) -> AnyView {
    let form = TableForm {
        t,
        data,
        upload,
        table: &table.name,
        takes_column_choices: data
            .table_readings(table)
            .any(Reading::takes_column_choices),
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
                <input name="description" value=description placeholder=table.title.clone() />
            </label>
            <div class="columns">{columns.collect_view()}</div>
            {data.takes_choices(table).then(|| form.layout_fields())}
            {form.undoing_fields(table)}
            {form.row_fields(table)}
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
    takes_column_choices: bool,
}

impl TableForm<'_> {
    fn column_fields(&self, column: &Column) -> AnyView {
        let t = self.t;
        let notes = self.upload.notes.column(self.table, &column.name);
        let notes = notes.cloned().unwrap_or_default();
        let description = notes.description.map(|text| t.wording(&text));
        let label = |id: &str| format!("{} · {}", column.name, t.get(id));
        let read_as = self.takes_column_choices.then(|| {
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

    /// Lets the owner keep or leave out each row that was taken for a summary, or nearly.
    fn row_fields(&self, table: &TableSchema) -> Option<AnyView> {
        let readings = self.data.table_readings(table);
        let rows = readings.flat_map(|reading| &reading.judged_rows);
        let fields: Vec<_> = rows.map(|row| self.row_field(row)).collect();
        if fields.is_empty() {
            return None;
        }
        let is_in_doubt = self.data.has_remark(table, RemarkKind::MaybeTotals);
        let section = view! {
            <details class="judged-rows" open=is_in_doubt>
                <summary>{self.t.get("judged-rows")}</summary>
                {fields}
            </details>
        };
        Some(section.into_any())
    }

    fn row_field(&self, row: &JudgedRow) -> AnyView {
        let t = self.t;
        let notes = self.upload.notes.table(self.table);
        let choice = notes.and_then(|notes| notes.keep_rows.get(&row.text).copied());
        let guess = match choice {
            Some(_) => "read-guessed",
            None if row.is_kept => "row-guessed-kept",
            None => "row-guessed-dropped",
        };
        let line = t.with(
            "lines",
            [("count", 1.into()), ("list", row.line.to_string().into())],
        );
        view! {
            <input type="hidden" name="row" value=row.text.clone() />
            <label>
                <span><span class="hint">{line}</span> " " {row.text.clone()}</span>
                <select name="keep_row">
                    <option value="">{t.get(guess)}</option>
                    <option value="true" selected=choice == Some(true)>{t.get("row-kept")}</option>
                    <option value="false" selected=choice == Some(false)>{t.get("row-dropped")}</option>
                </select>
            </label>
        }
        .into_any()
    }

    /// A choice for each rearrangement that was made, or that the owner has undone.
    fn undoing_fields(&self, table: &TableSchema) -> Option<AnyView> {
        let t = self.t;
        let notes = self
            .upload
            .notes
            .table(self.table)
            .cloned()
            .unwrap_or_default();
        let has = |kind| self.data.has_remark(table, kind);
        let choices = [
            (
                "keep_blank_labels",
                notes.keep_blank_labels,
                has(RemarkKind::FilledDown),
            ),
            (
                "keep_side_by_side",
                notes.keep_side_by_side,
                has(RemarkKind::SideBySide),
            ),
            (
                "keep_apart",
                notes.keep_apart,
                self.data.is_part_of_a_stack(table),
            ),
            (
                "keep_renamed_columns",
                notes.keep_renamed_columns,
                has(RemarkKind::JoinedColumns),
            ),
        ];
        let offered = choices
            .into_iter()
            .filter(|&(_, is_undone, was_made)| is_undone || was_made);
        let field = |(name, is_undone, _): (&'static str, bool, bool)| {
            view! {
                <label>
                    {t.get(name)}
                    <select name=name>
                        <option value="false">{t.get(&format!("{name}-false"))}</option>
                        <option value="true" selected=is_undone>{t.get(&format!("{name}-true"))}</option>
                    </select>
                </label>
            }
        };
        let fields: Vec<_> = offered.map(field).collect();
        (!fields.is_empty()).then(|| view! { <div class="choices">{fields}</div> }.into_any())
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
