//! The names of columns, from a header of one row or two.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

use super::row::Row;
use crate::domain::text::{clip, folded_words, one_line};
use crate::import::cell::{Cell, Origin};
use crate::language::lexicon::WordList;

const MAX_NAME_BYTES: usize = 200;
const FIRST_OF_MONTH: &str = "-01";

pub fn from_header(header: &[Row]) -> Vec<String> {
    match header {
        [] => Vec::new(),
        [row] => labels(row, row.width()),
        [upper, lower, ..] => joined_labels(upper, lower),
    }
}

/// Puts the name of its group, from the upper row, in front of each label of the lower row.
fn joined_labels(upper: &Row, lower: &Row) -> Vec<String> {
    let width = upper.width().max(lower.width());
    let has_merged_cells = upper.has_merged_cells();
    let pairs = labels(upper, width).into_iter().zip(labels(lower, width));
    let mut group = String::new();
    let mut names = Vec::new();
    for (index, (above, below)) in pairs.enumerate() {
        let is_in_group = if has_merged_cells {
            upper.origin(index) == Origin::Merged
        } else {
            !below.is_empty()
        };
        if !above.is_empty() || !is_in_group {
            group = above;
        }
        if group == below {
            names.push(below);
        } else {
            names.push(format!("{group} {below}").trim().into());
        }
    }
    names
}

fn labels(row: &Row, width: usize) -> Vec<String> {
    let is_typed_date =
        |index| matches!(row.cell(index), Cell::Moment(_)) && row.origin(index) == Origin::Typed;
    // A spreadsheet shows « janv-25 » and stores the first of the month.
    let are_months = (0..width)
        .filter(|&index| is_typed_date(index))
        .all(|index| row.text(index).ends_with(FIRST_OF_MONTH));
    let mut labels = Vec::new();
    for index in 0..width {
        let mut text = row.text(index);
        if are_months && is_typed_date(index) {
            text = text.strip_suffix(FIRST_OF_MONTH).unwrap_or(text);
        }
        let text = one_line(&text.replace(char::is_control, " "));
        labels.push(clip(&text, MAX_NAME_BYTES).nfc().collect());
    }
    labels
}

/// Above columns of text, only its words or its case tell a header from a first record.
pub fn look_like_names(header: &Row, rows: &[Row]) -> bool {
    header.filled().any(|index| {
        let name = header.text(index);
        let mut below = rows.iter().filter(|row| row.line > header.line);
        WordList::UsualHeader.contains_any(folded_words(name))
            || below.all(|row| !have_same_case(name, row.text(index)))
    })
}

fn have_same_case(one: &str, other: &str) -> bool {
    one.starts_with(char::is_lowercase) == other.starts_with(char::is_lowercase)
        && one.contains(char::is_lowercase) == other.contains(char::is_lowercase)
}

/// A different name for each of `width` columns, whatever the case.
pub fn distinct_names(names: &[String], width: usize) -> Vec<String> {
    let in_header: HashSet<_> = names.iter().map(|name| name.to_lowercase()).collect();
    let mut taken = HashSet::new();
    let mut distinct = Vec::new();
    for index in 0..width {
        let own_name = names.get(index).filter(|name| !name.is_empty());
        let wanted = own_name
            .cloned()
            .unwrap_or_else(|| format!("column_{}", index + 1));
        let mut name = wanted.clone();
        for suffix in 2.. {
            let belongs_to_another =
                own_name != Some(&name) && in_header.contains(&name.to_lowercase());
            if !belongs_to_another && taken.insert(name.to_lowercase()) {
                break;
            }
            name = format!("{wanted}_{suffix}");
        }
        distinct.push(name);
    }
    distinct
}
