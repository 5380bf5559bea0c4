//! The names of columns, from a header of one row or several.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

use super::row::Row;
use crate::domain::text::{clip, folded_words, one_line};
use crate::import::cell::{Cell, Origin};
use crate::language::lexicon::WordList;

const MAX_NAME_BYTES: usize = 200;
const FIRST_OF_MONTH: &str = "-01";

/// Puts the names of its groups, from the upper rows, in front of each label of the lowest row.
pub fn from_header(header: &[Row]) -> Vec<String> {
    let Some((lowest, upper_rows)) = header.split_last() else {
        return Vec::new();
    };
    let width = header.iter().map(Row::width).max().unwrap_or(0);
    let mut levels: Vec<_> = upper_rows
        .iter()
        .map(|upper| groups(upper, lowest, width))
        .collect();
    levels.push(labels(lowest, width));
    let name = |index: usize| {
        let mut parts: Vec<_> = levels.iter().map(|level| level[index].as_str()).collect();
        parts.retain(|part| !part.is_empty());
        parts.dedup();
        parts.join(" ")
    };
    (0..width).map(name).collect()
}

/// For each column, the group that an upper row puts it in.
fn groups(upper: &Row, lowest: &Row, width: usize) -> Vec<String> {
    let has_merged_cells = upper.has_merged_cells();
    let mut groups = labels(upper, width);
    for index in 1..width {
        let is_in_group = if has_merged_cells {
            upper.origin(index) == Origin::Merged
        } else {
            !lowest.is_empty_at(index)
        };
        if groups[index].is_empty() && is_in_group {
            groups[index] = groups[index - 1].clone();
        }
    }
    groups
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
