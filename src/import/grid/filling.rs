//! Fills down the labels that are written only on the first row of their group.

use std::borrow::Cow;
use std::collections::HashSet;

use super::layout::Layout;
use super::row::{Label, Row};
use crate::domain::{Remark, RemarkKind};
use crate::language::lexicon::WordList;
use crate::language::units::name_words;

/// With fewer blanks than one row in this many, the labels are merely missing.
const ROWS_PER_BLANK: usize = 3;

/// The first columns, as far as they hold such labels. `rows` are the first records.
pub fn columns_to_fill(rows: &[Row], layout: &Layout) -> Vec<usize> {
    let roles = &layout.roles;
    let mut columns = Vec::new();
    for &column in &roles.dimensions {
        let is_leftmost = roles.measures.iter().all(|&measure| measure > column);
        let is_optional = layout
            .name_in_header(column)
            .is_some_and(|name| names_optional_column(name));
        if !is_leftmost
            || is_optional
            || !has_labels_written_once(rows, column, columns.last().copied())
        {
            break;
        }
        columns.push(column);
    }
    // What is left must tell the rows of a group apart.
    let mut others = roles.dimensions.iter().skip(columns.len());
    if !others.any(|&column| rows.iter().all(|row| !row.is_empty_at(column))) {
        columns.clear();
    }
    columns
}

/// Such as « Alerte » or « Date de départ », whose blanks mean that there is none.
fn names_optional_column(name: &str) -> bool {
    let words = name_words(name);
    let lists = [WordList::OptionalColumn, WordList::EndColumn];
    lists.iter().any(|list| list.contains_any(&words))
}

/// `outer` is the column of the larger groups, within each of which a label comes once.
fn has_labels_written_once(rows: &[Row], column: usize, outer: Option<usize>) -> bool {
    let mut seen = HashSet::new();
    for (index, row) in rows.iter().enumerate() {
        let starts_group = index == 0 || outer.is_some_and(|outer| !row.is_empty_at(outer));
        if starts_group {
            seen.clear();
        }
        let is_in_place = match row.is_empty_at(column) {
            true => !starts_group,
            false => seen.insert(row.text(column)),
        };
        if !is_in_place {
            return false;
        }
    }
    let blanks = rows.iter().filter(|row| row.is_empty_at(column)).count();
    let longer_groups = rows
        .array_windows()
        .filter(|[row, next]| !row.is_empty_at(column) && next.is_empty_at(column));
    blanks * ROWS_PER_BLANK >= rows.len() && longer_groups.count() > 1
}

pub struct Filler<'a> {
    columns: &'a [usize],
    /// The labels of the current groups, the largest first.
    labels: Vec<Label>,
    pub remark: Remark,
}

impl<'a> Filler<'a> {
    pub fn new(columns: &'a [usize], names: &[String]) -> Self {
        let names = columns.iter().filter_map(|&column| names.get(column));
        let names: Vec<_> = names.map(String::as_str).collect();
        Self {
            columns,
            labels: Vec::new(),
            remark: Remark::new(RemarkKind::FilledDown, &names.join(", ")),
        }
    }

    pub fn fill<'r>(&mut self, rows: &'r [Row]) -> Cow<'r, [Row]> {
        if self.columns.is_empty() {
            return Cow::Borrowed(rows);
        }
        rows.iter().map(|row| self.fill_row(row)).collect()
    }

    fn fill_row(&mut self, row: &Row) -> Row {
        let is_blank = |column: &&usize| row.is_empty_at(**column);
        let blanks = self.columns.iter().take_while(is_blank).count();
        self.labels.truncate(blanks);
        let filled = row.with_labels(&self.labels);
        if !self.labels.is_empty() {
            self.remark.add(row.line, "");
        }
        let own_columns = &self.columns[self.labels.len()..];
        self.labels
            .extend(own_columns.iter().map(|&column| row.label(column)));
        filled
    }
}
