//! Finds which sheet of a new workbook succeeds each table of the file that it replaces: by name, then by columns.

use std::cmp::Reverse;

use crate::domain::text::folded_words;
use crate::import::workbook::{Tab, Workbook};
use crate::import::{DataFile, Result, grid};

/// For each sheet, the name that it takes over, if any.
pub fn inherited_names(
    file: &DataFile,
    workbook: &mut Workbook,
    tabs: &[Tab],
    max_columns: usize,
) -> Result<Vec<Option<String>>> {
    let mut names = vec![None; tabs.len()];
    let mut give = |table: &str, sheet: &str| {
        let is_it = |tab: &Tab| folded_words(&tab.name) == folded_words(sheet);
        let free = tabs
            .iter()
            .position(is_it)
            .filter(|&index| names[index].is_none());
        free.map(|index| names[index] = Some(table.to_owned()))
            .is_some()
    };
    // Format 1 recorded no earlier tables.
    if file.names_its_sheet && file.earlier_tables.is_empty() {
        give(&file.table, &file.table);
    }
    let mut left: Vec<_> = file.earlier_tables.iter().collect();
    left.retain(|table| !give(&table.name, &table.name));
    left.retain(|table| {
        !table
            .sheet
            .as_ref()
            .is_some_and(|sheet| give(&table.name, sheet))
    });
    if left.is_empty() {
        return Ok(names);
    }

    let mut matches = Vec::new();
    for (index, tab) in tabs
        .iter()
        .enumerate()
        .filter(|(index, _)| names[*index].is_none())
    {
        let header = grid::header(&workbook.sheet(&tab.name)?, max_columns)?;
        let header: Vec<_> = header.iter().map(|name| folded_words(name)).collect();
        for table in &left {
            let columns = table.columns.iter();
            let shared = columns
                .filter(|name| header.contains(&folded_words(name)))
                .count();
            let widest = header.len().max(table.columns.len());
            if shared * 2 > widest {
                matches.push((Reverse(100 * shared / widest), index, &table.name));
            }
        }
    }
    matches.sort_by_key(|(likeness, ..)| *likeness);
    for (_, index, table) in matches {
        if names[index].is_none() && !names.iter().flatten().any(|name| name == table) {
            names[index] = Some(table.clone());
        }
    }
    Ok(names)
}
