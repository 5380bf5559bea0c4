//! The rows and cells of an HTML table, for results and for previews.

use leptos::prelude::*;

use crate::domain::text::clip;
use crate::domain::{Column, Value};
use crate::language::numbers;
use crate::render::Translator;

pub const MAX_CELL_BYTES: usize = 1000;

pub struct IndexedRow<'a> {
    /// The row's place in the unsorted table. The script uses it to find the source of a figure.
    pub index: usize,
    pub cells: &'a [Value],
}

/// The class that aligns a column's heading and cells.
pub fn alignment(column: &Column) -> &'static str {
    if column.is_numeric() {
        "number"
    } else {
        "text"
    }
}

pub fn table_body(t: Translator, rows: &[IndexedRow], columns: &[Column]) -> AnyView {
    let mut formats = Vec::new();
    for (index, column) in columns.iter().enumerate() {
        let values = rows.iter().map(|row| &row.cells[index]);
        formats.push(CellFormat::new(column, values));
    }
    let mut lines = Vec::new();
    for row in rows {
        let cells = row.cells.iter().zip(&formats);
        let cells = cells.map(|(value, format)| format.cell(t, value));
        lines.push(view! { <tr data-row=row.index.to_string()>{cells.collect_view()}</tr> });
    }
    view! { <tbody>{lines}</tbody> }.into_any()
}

/// How the cells of one column are written.
struct CellFormat<'a> {
    column: &'a Column,
    /// Floats are written with the same number of decimals, so that their digits line up.
    decimals: Option<usize>,
}

impl<'a> CellFormat<'a> {
    fn new(column: &'a Column, values: impl Iterator<Item = &'a Value>) -> Self {
        let decimals = if column.is_float() {
            numbers::shared_decimals(values)
        } else {
            None
        };
        Self { column, decimals }
    }

    fn cell(&self, t: Translator, value: &Value) -> impl IntoView + use<> {
        let class = if value.is_null() {
            format!("null {}", alignment(self.column))
        } else {
            alignment(self.column).into()
        };
        // A float may be rounded, so its tooltip has every digit.
        let is_float = self.column.is_float() && value.is_number();
        let tooltip = is_float.then(|| value.to_string());
        let text = clip(&self.text(t, value), MAX_CELL_BYTES).into_owned();
        view! { <td class=class title=tooltip>{text}</td> }
    }

    fn text(&self, t: Translator, value: &Value) -> String {
        if let Some(decimals) = self.decimals
            && let Some(number) = value.as_f64()
        {
            return t.decimal(number, decimals);
        }
        t.cell(value, self.column)
    }
}
