//! Text for a terminal, which would obey any escape sequence in it.

use comfy_table::{CellAlignment, presets};

use super::field::Field;
use crate::domain::text::clip;
use crate::domain::{Table, Value, cell_text};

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

/// Draws the first `max_rows` rows of a table, for a person to read.
pub fn readable_table(table: &Table, fields: &[Field], max_rows: usize) -> String {
    let titles = fields.iter().map(Field::title).collect();
    draw(table, titles, max_rows, |value, column| {
        fields[column].text(value)
    })
}

/// Draws a whole table, with the names of its columns and every digit.
pub fn exact_table(table: &Table) -> String {
    let names = table
        .columns
        .iter()
        .map(|column| column.name.clone())
        .collect();
    draw(table, names, usize::MAX, |value, _| cell_text(value).into())
}

/// `write` gives the text of a cell, from its value and the index of its column.
fn draw(
    table: &Table,
    header: Vec<String>,
    max_rows: usize,
    write: impl Fn(&Value, usize) -> String,
) -> String {
    let mut grid = comfy_table::Table::new();
    grid.load_style(presets::UTF8_FULL_CONDENSED);
    grid.set_header(header.iter().map(|title| grid_cell(title)));
    for row in table.rows.iter().take(max_rows) {
        let cells = row.iter().enumerate();
        grid.add_row(cells.map(|(column, value)| grid_cell(&write(value, column))));
    }
    for (grid_column, column) in grid.column_iter_mut().zip(&table.columns) {
        if column.is_numeric() {
            grid_column.set_cell_alignment(CellAlignment::Right);
        }
    }
    grid.to_string()
}

fn grid_cell(text: &str) -> String {
    inert(&clip(text, MAX_CELL_BYTES)).replace('\t', " ")
}
