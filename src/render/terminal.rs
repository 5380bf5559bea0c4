//! Text for a terminal, which would obey any escape sequence in it.

use comfy_table::{CellAlignment, presets};

use crate::domain::text::clip;
use crate::domain::{Column, Table, Value, cell_text};

pub const MAX_CELL_BYTES: usize = 200;

/// Replaces control characters, and those that reverse the direction of text, with a visible mark.
/// Tabs and line breaks are kept.
pub fn inert(text: &str) -> String {
    let visible = |letter: char| match letter {
        '\n' | '\t' => letter,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if letter.is_control() => char::REPLACEMENT_CHARACTER,
        _ => letter,
    };
    text.replace("\r\n", "\n").chars().map(visible).collect()
}

/// Draws the first `max_rows` rows of a table. `write` gives the text of each cell.
pub fn table(table: &Table, max_rows: usize, write: impl Fn(&Value, &Column) -> String) -> String {
    let mut grid = comfy_table::Table::new();
    grid.load_style(presets::UTF8_FULL_CONDENSED);
    grid.set_header(table.columns.iter().map(|column| grid_cell(&column.name)));
    for row in table.rows.iter().take(max_rows) {
        let cells = row.iter().zip(&table.columns);
        grid.add_row(cells.map(|(value, column)| grid_cell(&write(value, column))));
    }
    for (grid_column, column) in grid.column_iter_mut().zip(&table.columns) {
        if column.is_numeric() {
            grid_column.set_cell_alignment(CellAlignment::Right);
        }
    }
    grid.to_string()
}

/// A `write` function for [`table`] that keeps every digit.
pub fn exact(value: &Value, _: &Column) -> String {
    cell_text(value).into()
}

fn grid_cell(text: &str) -> String {
    inert(&clip(text, MAX_CELL_BYTES)).replace('\t', " ")
}
