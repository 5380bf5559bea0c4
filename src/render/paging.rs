//! Which rows of a table are on screen, and in what order.

use std::cmp::Ordering;

use serde::Deserialize;

use super::field::Field;
use crate::domain::text::folded_words;
use crate::domain::{Table, Value, cell_text};
use crate::language::when::When;

pub const ROWS_PER_PAGE: usize = 12;
/// Only the beginning of a long cell is compared when sorting.
const MAX_SORTED_BYTES: usize = 200;

/// The order and the page that a URL asks for. Values that are out of range are not an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Paging {
    /// The index of the column to sort by.
    pub sort: Option<usize>,
    pub descending: bool,
    /// Counted from 0.
    pub page: usize,
}

/// The page that is really shown.
pub struct TablePage {
    pub paging: Paging,
    /// The indexes of its rows in the table.
    pub rows: Vec<usize>,
}

impl Paging {
    pub fn to_query(self) -> String {
        let mut query = format!("page={}", self.page);
        if let Some(column) = self.sort {
            query += &format!("&sort={column}&descending={}", self.descending);
        }
        query
    }

    pub fn apply(self, table: &Table, fields: &[Field]) -> TablePage {
        let order = self.row_order(table, fields);
        let last_page = order.len().saturating_sub(1) / ROWS_PER_PAGE;
        let page = self.page.min(last_page);
        let rows = order.into_iter().skip(page * ROWS_PER_PAGE);
        TablePage {
            paging: Self { page, ..self },
            rows: rows.take(ROWS_PER_PAGE).collect(),
        }
    }

    /// The indexes of all the rows, sorted.
    fn row_order(self, table: &Table, fields: &[Field]) -> Vec<usize> {
        let mut order: Vec<_> = (0..table.rows.len()).collect();
        if let Some(index) = self.sort
            && let Some(field) = fields.get(index)
        {
            let cells = table.rows.iter().map(|row| &row[index]);
            let keys: Vec<_> = cells.map(|cell| SortKey::new(cell, field)).collect();
            order.sort_by(|&one, &other| self.compare(&keys[one], &keys[other]));
        }
        order
    }

    /// NULL comes last in both directions.
    fn compare(self, one: &SortKey, other: &SortKey) -> Ordering {
        let by_number = one.number.total_cmp(&other.number);
        let mut by_value = by_number
            .then(one.period.cmp(&other.period))
            .then_with(|| one.words.cmp(&other.words));
        if self.descending {
            by_value = by_value.reverse();
        }
        one.is_null.cmp(&other.is_null).then(by_value)
    }
}

struct SortKey {
    is_null: bool,
    /// Zero in a column that is not numeric.
    number: f64,
    /// Months that are written by name sort in the order of the calendar.
    period: Option<When>,
    /// These also order numbers that have too many digits for a float to tell apart.
    words: Vec<String>,
}

impl SortKey {
    fn new(cell: &Value, field: &Field) -> Self {
        let text = cell_text(cell);
        // The infinities are no finite number, and still have their place.
        let infinity = || text.parse().ok().filter(|_| field.is_numeric());
        Self {
            is_null: cell.is_null(),
            number: field.number(cell).or_else(infinity).unwrap_or(0.0),
            period: field.when(cell),
            words: folded_words(&text[..text.floor_char_boundary(MAX_SORTED_BYTES)]),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::render::Translator;
    use crate::testing::step;

    #[test]
    fn durations_sort_by_length_and_months_by_the_calendar() {
        let rows = json!([
            ["10 days", "March"],
            ["23:00:00", "April"],
            ["2 days", "January"]
        ]);
        let table = step(&["delai INTERVAL", "mois"], rows).table;
        let fields = Translator::default().fields_of(&table, &[]);
        let by = |column| {
            Paging {
                sort: Some(column),
                ..Paging::default()
            }
            .apply(&table, &fields)
            .rows
        };
        assert_eq!([by(0), by(1)], [[1, 2, 0], [2, 0, 1]]);
    }

    #[test]
    fn numbers_sort_as_numbers_words_ignore_accents_and_null_comes_last() {
        let rows = json!([
            ["Zoé", "10.0"],
            [null, null],
            ["Émile", "9.5"],
            ["anna", "-20.0"]
        ]);
        let table = step(&["nom", "n DECIMAL(9,1)"], rows).table;
        let fields = Translator::default().fields_of(&table, &[]);
        let ascending = |column| Paging {
            sort: Some(column),
            page: 99,
            ..Paging::default()
        };
        let descending = |column| Paging {
            descending: true,
            ..ascending(column)
        };
        assert_eq!(ascending(0).apply(&table, &fields).rows, [3, 2, 0, 1]);
        assert_eq!(descending(1).apply(&table, &fields).rows, [0, 2, 3, 1]);
        assert_eq!(descending(7).apply(&table, &fields).rows, [0, 1, 2, 3]);
    }
}
