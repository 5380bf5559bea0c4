//! Text for a terminal, which would obey any escape sequence in it.

use comfy_table::{CellAlignment, presets};

use crate::domain::text::clip;
use crate::domain::{Column, Table, Value, cell_text};

pub const MAX_CELL_BYTES: usize = 200;

/// Control characters, and those that reverse the direction of text, become visible. Tabs and line breaks stay.
pub fn inert(text: &str) -> String {
    let visible = |letter: char| match letter {
        '\n' | '\t' => letter,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if letter.is_control() => char::REPLACEMENT_CHARACTER,
        _ => letter,
    };
    text.replace("\r\n", "\n").chars().map(visible).collect()
}

/// The first `max_rows` rows, each cell written by `write`.
pub fn table(table: &Table, max_rows: usize, write: impl Fn(&Value, &Column) -> String) -> String {
    let shown = |text: &str| inert(&clip(text, MAX_CELL_BYTES)).replace('\t', " ");
    let mut grid = comfy_table::Table::new();
    grid.load_style(presets::UTF8_FULL_CONDENSED);
    grid.set_header(table.columns.iter().map(|column| shown(&column.name)));
    for row in table.rows.iter().take(max_rows) {
        grid.add_row(
            row.iter()
                .zip(&table.columns)
                .map(|(value, column)| shown(&write(value, column))),
        );
    }
    for (drawn, _) in grid
        .column_iter_mut()
        .zip(&table.columns)
        .filter(|(_, column)| column.is_numeric())
    {
        drawn.set_cell_alignment(CellAlignment::Right);
    }
    grid.to_string()
}

pub fn exact(value: &Value, _: &Column) -> String {
    cell_text(value).into()
}
