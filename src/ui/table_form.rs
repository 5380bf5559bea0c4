//! The form in which the owner of an upload describes a table, and corrects how it is read.

use leptos::prelude::*;
use strum::IntoEnumIterator;

use super::data_view::DataView;
use super::form_state::{FormState, NotesForm};
use super::paths;
use crate::domain::{
    Column, JudgedRow, MONTH_COLUMN, ReadAs, Reading, RemarkKind, TableField, TableSchema, Upload,
};
use crate::render::Translator;

pub fn table_form(
    t: Translator,
    data: &DataView,
    upload: &Upload,
    table: &TableSchema,
    state: &FormState,
) -> AnyView {
    let form = TableForm {
        t,
        data,
        upload,
        table,
        state,
    };
    let (description, seen) = form.field(TableField::Description, "");
    let columns = table
        .columns
        .iter()
        .map(|schema| form.column_fields(&schema.column));
    view! {
        <form
            method="post"
            action=paths::upload(&upload.id, "table")
            class="notes"
            data-in-place=""
            data-draft=paths::data_table(Some(&upload.id), Some(&table.name))
            data-refused=state.is_refused()
        >
            <input type="hidden" name="table" value=table.name.clone() />
            {seen}
            <label>
                {t.get("table-description")}
                <input name="description" value=description placeholder=table.title.clone() />
            </label>
            <div class="columns">{columns.collect_view()}</div>
            {data.takes_choices(table).then(|| form.layout_fields())}
            {form.undoing_fields()}
            {form.row_fields()}
            {state.footer(t, NotesForm::Table)}
        </form>
    }
    .into_any()
}

struct TableForm<'a> {
    t: Translator,
    data: &'a DataView,
    /// Its notes hold only what the owner wrote, unlike those of `data`.
    upload: &'a Upload,
    table: &'a TableSchema,
    state: &'a FormState,
}

impl TableForm<'_> {
    fn stored(&self, field: TableField, item: &str) -> String {
        field.read(
            &self.upload.notes,
            &self.table.name,
            item,
            self.t.language(),
        )
    }

    /// See [`FormState::field`].
    fn field(&self, field: TableField, item: &str) -> (String, AnyView) {
        self.state
            .field(field.into(), item, &self.stored(field, item))
    }

    /// Each option is a value and the id of its text.
    fn select(
        &self,
        field: TableField,
        item: &str,
        options: &[(&str, &str)],
        label: Option<String>,
    ) -> AnyView {
        let (chosen, seen) = self.field(field, item);
        let option = |&(value, id): &(&str, &str)| {
            view! { <option value=value.to_owned() selected=value == chosen>{self.t.get(id)}</option> }
        };
        let name: &str = field.into();
        view! {
            {seen}
            <select name=name aria-label=label>{options.iter().map(option).collect_view()}</select>
        }
        .into_any()
    }

    fn column_fields(&self, column: &Column) -> AnyView {
        let t = self.t;
        let label = |id: &str| format!("{} · {}", column.name, t.get(id));
        let (description, seen_description) = self.field(TableField::About, &column.name);
        let (unit, seen_unit) = self.field(TableField::Unit, &column.name);
        let read_as = self.is_read_from_file(column).then(|| {
            let names: Vec<&str> = ReadAs::iter().map(Into::into).collect();
            let ids: Vec<_> = names.iter().map(|name| format!("read-{name}")).collect();
            let mut options = vec![("", "read-guessed")];
            options.extend(names.into_iter().zip(ids.iter().map(String::as_str)));
            self.select(
                TableField::ReadAs,
                &column.name,
                &options,
                Some(label("read-as")),
            )
        });
        view! {
            <div class="column" data-draft=column.name.clone()>
                <input type="hidden" name="column" value=column.name.clone() />
                <span>
                    <code>{column.name.clone()}</code>
                    " "
                    <span class="tag">{t.column_type(column)}</span>
                </span>
                {seen_description}
                <input name="about" value=description placeholder=t.get("description") aria-label=label("description") />
                {seen_unit}
                <input name="unit" value=unit placeholder=self.unit_placeholder(column) aria-label=label("unit") />
                {read_as}
            </div>
        }
        .into_any()
    }

    /// Whether a way to read it would have any effect. The names of months come from the header.
    fn is_read_from_file(&self, column: &Column) -> bool {
        let names_months =
            column.name == MONTH_COLUMN && self.data.has_remark(self.table, RemarkKind::Unpivoted);
        !names_months
            && self
                .data
                .table_readings(self.table)
                .any(Reading::takes_column_choices)
    }

    /// Shows the unit that came with the column's numbers, if there was one.
    fn unit_placeholder(&self, column: &Column) -> String {
        let notes = self.data.notes.column(&self.table.name, &column.name);
        let unit = notes.and_then(|notes| notes.unit.clone());
        unit.unwrap_or_else(|| self.t.get("unit"))
    }

    /// Lets the owner keep or leave out each row that was taken for a summary, or nearly.
    fn row_fields(&self) -> Option<AnyView> {
        let readings = self.data.table_readings(self.table);
        let rows = readings.flat_map(|reading| &reading.judged_rows);
        let fields: Vec<_> = rows.map(|row| self.row_field(row)).collect();
        if fields.is_empty() {
            return None;
        }
        let is_in_doubt = self.data.has_remark(self.table, RemarkKind::MaybeTotals);
        let section = view! {
            <details class="judged-rows" open=is_in_doubt>
                <summary>{self.t.get("judged-rows")}</summary>
                {fields}
            </details>
        };
        Some(section.into_any())
    }

    fn row_field(&self, row: &JudgedRow) -> AnyView {
        let is_chosen = !self.stored(TableField::KeepRow, &row.text).is_empty();
        let guess = match (is_chosen, row.is_kept) {
            (true, _) => "read-guessed",
            (false, true) => "row-guessed-kept",
            (false, false) => "row-guessed-dropped",
        };
        let line = self.t.with(
            "lines",
            [("count", 1.into()), ("list", row.line.to_string().into())],
        );
        let options = [("", guess), ("true", "row-kept"), ("false", "row-dropped")];
        view! {
            <input type="hidden" name="row" value=row.text.clone() />
            <label data-draft=row.text.clone()>
                <span><span class="hint">{line}</span> " " {row.text.clone()}</span>
                {self.select(TableField::KeepRow, &row.text, &options, None)}
            </label>
        }
        .into_any()
    }

    /// A choice for each rearrangement that was made, or that the owner has undone.
    fn undoing_fields(&self) -> Option<AnyView> {
        let has = |kind| self.data.has_remark(self.table, kind);
        let choices = [
            (TableField::KeepBlankLabels, has(RemarkKind::FilledDown)),
            (TableField::KeepSideBySide, has(RemarkKind::SideBySide)),
            (
                TableField::KeepApart,
                self.data.is_part_of_a_stack(self.table),
            ),
            (
                TableField::KeepRenamedColumns,
                has(RemarkKind::JoinedColumns),
            ),
        ];
        let offered = choices
            .into_iter()
            .filter(|&(field, was_made)| was_made || self.stored(field, "") == "true");
        let labelled = |(field, _): (TableField, bool)| {
            let name: &str = field.into();
            let ids = ["false", "true"].map(|value| format!("{name}-{value}"));
            let select = self.select(field, "", &[("false", &ids[0]), ("true", &ids[1])], None);
            view! { <label>{self.t.get(name)} {select}</label> }
        };
        let fields: Vec<_> = offered.map(labelled).collect();
        (!fields.is_empty()).then(|| view! { <div class="choices">{fields}</div> }.into_any())
    }

    /// The choices about the table as a whole: its header, its totals and its month columns.
    fn layout_fields(&self) -> AnyView {
        let t = self.t;
        let (header_row, seen) = self.field(TableField::HeaderRow, "");
        let totals = [
            ("", "totals-guessed"),
            ("true", "totals-kept"),
            ("false", "totals-dropped"),
        ];
        let months = [("false", "months-as-columns"), ("true", "months-as-rows")];
        view! {
            <div class="choices">
                <label>
                    {t.get("header-row")}
                    {seen}
                    <input type="number" name="header_row" min="0" value=header_row placeholder=t.get("read-guessed") />
                </label>
                <label>{t.get("totals")} {self.select(TableField::KeepTotals, "", &totals, None)}</label>
                <label>{t.get("month-columns")} {self.select(TableField::OneRowPerMonth, "", &months, None)}</label>
            </div>
        }
        .into_any()
    }
}
