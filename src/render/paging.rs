//! Which rows of a table are on screen, and in what order.

use serde::Deserialize;

use crate::domain::text::folded_words;
use crate::domain::{Table, cell_text};

pub const ROWS_PER_PAGE: usize = 12;

/// As it comes in an address. Whatever is out of range is brought back into it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Paging {
    pub sort: Option<usize>,
    pub descending: bool,
    /// From 0.
    pub page: usize,
    /// Shows the page that has this row, whichever that is.
    pub row: Option<usize>,
}

impl Paging {
    pub fn to_query(self) -> String {
        let sort = self
            .sort
            .map(|column| format!("&sort={column}&descending={}", self.descending));
        format!("page={}{}", self.page, sort.unwrap_or_default())
    }

    /// The page that is really shown, and the indexes of its rows.
    pub fn apply(self, table: &Table) -> (Self, Vec<usize>) {
        let mut order: Vec<_> = (0..table.rows.len()).collect();
        if let Some(column) = self.sort.filter(|&column| column < table.columns.len()) {
            let key = |row: &Vec<_>| {
                let (text, is_numeric) =
                    (cell_text(&row[column]), table.columns[column].is_numeric());
                // Words decide between numbers too long for a float to tell apart.
                (
                    text.parse().ok().filter(|_| is_numeric).unwrap_or(0.0_f64),
                    folded_words(&text[..text.floor_char_boundary(200)]),
                )
            };
            let keys: Vec<_> = table.rows.iter().map(key).collect();
            order.sort_by(|&one, &other| {
                let ascending = keys[one]
                    .0
                    .total_cmp(&keys[other].0)
                    .then_with(|| keys[one].1.cmp(&keys[other].1));
                let nulls_last = table.rows[one][column]
                    .is_null()
                    .cmp(&table.rows[other][column].is_null());
                nulls_last.then(if self.descending {
                    ascending.reverse()
                } else {
                    ascending
                })
            });
        }
        let holding_row = self
            .row
            .and_then(|row| order.iter().position(|&index| index == row))
            .map(|position| position / ROWS_PER_PAGE);
        let page = holding_row
            .unwrap_or(self.page)
            .min(order.len().saturating_sub(1) / ROWS_PER_PAGE);
        (
            Self {
                page,
                row: None,
                ..self
            },
            order
                .into_iter()
                .skip(page * ROWS_PER_PAGE)
                .take(ROWS_PER_PAGE)
                .collect(),
        )
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::step;

    #[test]
    fn numbers_sort_as_numbers_words_ignore_accents_and_null_comes_last() {
        let table = step(
            &["nom", "n DECIMAL(9,1)"],
            json!([
                ["Zoé", "10.0"],
                [null, null],
                ["Émile", "9.5"],
                ["anna", "-20.0"]
            ]),
        )
        .table;
        let order = |sort, descending| {
            Paging {
                sort: Some(sort),
                descending,
                page: 99,
                row: None,
            }
            .apply(&table)
            .1
        };
        assert_eq!(order(0, false), [3, 2, 0, 1]);
        assert_eq!(order(1, true), [0, 2, 3, 1]);
        assert_eq!(order(7, true), [0, 1, 2, 3]);
    }
}
