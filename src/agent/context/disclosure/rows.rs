//! Writes the rows of a result, for a model that may see them.

use super::layout::{MAX_COLUMN_NAME_BYTES, ResultLayout, ResultText, RowFormat};
use crate::domain::text::clip;
use crate::domain::{Column, Table, Value, cell_text};
use crate::language::numbers;

const MAX_ROWS: usize = 100;
const MAX_CELL_BYTES: usize = 500;
/// From here up, ten significant digits would cut into a number's cents.
const MAX_ROUNDED_NUMBER: f64 = 1e8;

pub fn write(table: &Table, layout: ResultLayout) -> ResultText {
    let mut lines = Vec::new();
    let mut room = layout.max_bytes;
    if let RowFormat::Json = layout.format {
        let header = header(&table.columns, layout.max_bytes / 2);
        room = room.saturating_sub(header.len());
        lines.push(header);
    }

    let mut rows_shown = 0;
    let mut has_cut_values = false;
    for row in table.rows.iter().take(MAX_ROWS) {
        has_cut_values |= row
            .iter()
            .any(|cell| cell_text(cell).len() > MAX_CELL_BYTES);
        let line = row_text(row, &table.columns, layout);
        if line.len() > room {
            // The first row is shown whatever its size.
            if rows_shown > 0 {
                break;
            }
            has_cut_values = true;
        }
        lines.push(clip(&line, room).into());
        rows_shown += 1;
        room = room.saturating_sub(line.len() + "\n".len());
    }

    let count = table.rows.len();
    if table.truncated {
        lines.push(format!(
            "The result was cut at {count} rows: there are more. Use count(*) to know how many."
        ));
    }
    if table.limit_reached {
        lines.push(format!(
            "LIMIT {count} was reached, so {count} is not a total."
        ));
    }
    if rows_shown < count {
        lines.push(format!(
            "This is an excerpt: {rows_shown} of {count} rows. The user sees the table."
        ));
    }
    if has_cut_values {
        lines.push("Long values were cut, at the mark ….".into());
    }
    ResultText {
        text: lines.join("\n"),
        rows_shown,
        is_excerpt: has_cut_values || rows_shown < count,
    }
}

fn header(columns: &[Column], max_bytes: usize) -> String {
    let names: Value = columns
        .iter()
        .map(|column| clip(&column.name, MAX_COLUMN_NAME_BYTES))
        .collect();
    clip(&names.to_string(), max_bytes).into()
}

fn row_text(row: &[Value], columns: &[Column], layout: ResultLayout) -> String {
    let cells = row.iter().zip(columns);
    let RowFormat::SpelledOut(language) = layout.format else {
        let array: Value = cells.map(|(cell, _)| shortened(cell)).collect();
        return array.to_string();
    };
    let mut parts = Vec::new();
    for (cell, column) in cells {
        let value = numbers::cell(cell, column, language);
        parts.push(layout.named_value(&column.name, &clip(&value, MAX_CELL_BYTES)));
    }
    parts.join(", ")
}

fn shortened(cell: &Value) -> Value {
    if cell.is_f64()
        && let Some(number) = cell.as_f64()
        && number.abs() < MAX_ROUNDED_NUMBER
    {
        // Ten significant digits are more than any sentence needs, and the rest costs tokens.
        let rounded: f64 = format!("{number:.9e}").parse().unwrap_or(number);
        return rounded.into();
    }
    let text = cell_text(cell);
    if text.len() > MAX_CELL_BYTES {
        return clip(&text, MAX_CELL_BYTES).into();
    }
    cell.clone()
}
