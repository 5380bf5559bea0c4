//! What counts as a right result.

use std::cmp::Ordering;

use crate::domain::{Value, cell_text};

/// A model may round to one decimal.
const TOLERANCE: f64 = 0.0501;

#[derive(Clone, PartialEq, PartialOrd)]
enum Cell {
    Number(f64),
    Text(String),
}

impl Cell {
    fn of(value: &Value) -> Self {
        let text = cell_text(value);
        let number = value
            .as_bool()
            .map(f64::from)
            .or_else(|| text.trim().parse().ok())
            .filter(|number| !number.is_nan());
        number.map_or_else(
            || {
                Self::Text(
                    text.trim_end_matches("T00:00:00")
                        .trim_end_matches(" 00:00:00")
                        .into(),
                )
            },
            Self::Number,
        )
    }

    fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(one), Self::Number(other)) => (one - other).abs() <= TOLERANCE,
            (one, other) => one == other,
        }
    }
}

/// Whether the result has as many rows as the reference and holds each of its columns, row for row in any order.
pub fn holds(reference: &[Vec<Value>], result: &[Vec<Value>]) -> bool {
    let (Some(wanted), Some(found)) = (reference.first(), result.first()) else {
        return false;
    };
    let matches = |wanted: &[usize], found: &[usize]| {
        let (wanted, found) = (sorted(reference, wanted), sorted(result, found));
        wanted
            .iter()
            .flatten()
            .zip(found.iter().flatten())
            .all(|(one, other)| one.matches(other))
    };
    // Columns are paired one at a time, so that a wide result is not tried in every order.
    let mut pending = vec![Vec::new()];
    while let Some(picks) = pending.pop().filter(|_| reference.len() == result.len()) {
        if picks.len() == wanted.len() {
            return true;
        }
        let so_far: Vec<_> = (0..=picks.len()).collect();
        let longer = (0..found.len())
            .filter(|column| !picks.contains(column))
            .map(|column| [&picks[..], &[column]].concat());
        pending.extend(longer.filter(|picks| matches(&so_far, picks)));
    }
    false
}

fn sorted(rows: &[Vec<Value>], columns: &[usize]) -> Vec<Vec<Cell>> {
    let mut rows: Vec<Vec<_>> = rows
        .iter()
        .map(|row| {
            columns
                .iter()
                .map(|&column| Cell::of(&row[column]))
                .collect()
        })
        .collect();
    rows.sort_by(|one, other| one.partial_cmp(other).unwrap_or(Ordering::Equal));
    rows
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn order_rounding_and_extra_columns_are_forgiven_and_nothing_else() {
        let reference = json!([["Metz", 1.04, "2020-01-01"], ["Pau", 2.0, "2020-01-02"]]);
        for (result, expected) in [
            (
                json!([
                    [2, "x", "2020-01-02T00:00:00", "Pau"],
                    ["1.0", "y", "2020-01-01T00:00:00", "Metz"]
                ]),
                true,
            ),
            (
                json!([["Metz", 2.0, "2020-01-01"], ["Pau", 1.04, "2020-01-02"]]),
                false,
            ),
            (
                json!([["Metz", 1.1, "2020-01-01"], ["Pau", 2.0, "2020-01-02"]]),
                false,
            ),
            (json!([["Metz", 1.04], ["Pau", 2.0]]), false),
            (json!([["Metz", 1.04, "2020-01-01"]]), false),
            (json!([]), false),
        ] {
            let rows =
                |value: &Value| serde_json::from_value::<Vec<Vec<Value>>>(value.clone()).unwrap();
            assert_eq!(
                holds(&rows(&reference), &rows(&result)),
                expected,
                "{result}"
            );
        }
    }
}
