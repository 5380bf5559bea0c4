//! Decides whether a query's result is the same as the reference's.

use std::cmp::Ordering;

use crate::domain::{Value, cell_text};

/// A model may round to one decimal.
const TOLERANCE: f64 = 0.0501;

/// A value, without the differences of type that do not matter here.
#[derive(Clone, PartialEq, PartialOrd)]
enum Cell {
    Number(f64),
    Text(String),
}

impl Cell {
    fn of(value: &Value) -> Self {
        if let Some(boolean) = value.as_bool() {
            return Self::Number(f64::from(boolean));
        }
        let text = cell_text(value);
        if let Ok(number) = text.trim().parse::<f64>()
            && !number.is_nan()
        {
            return Self::Number(number);
        }
        // A timestamp at midnight counts as its date.
        let text = text
            .trim_end_matches("T00:00:00")
            .trim_end_matches(" 00:00:00");
        Self::Text(text.to_owned())
    }

    fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(one), Self::Number(other)) => (one - other).abs() <= TOLERANCE,
            (one, other) => one == other,
        }
    }
}

/// Whether the result has the same rows as the reference, in any order. Its columns may be in any order too, and it
/// may have extra ones. An empty result is never right.
pub fn matches_reference(reference: &[Vec<Value>], result: &[Vec<Value>]) -> bool {
    if reference.is_empty() || reference.len() != result.len() {
        return false;
    }
    let reference_width = reference[0].len();
    let result_width = result[0].len();

    // A pairing lists the result's columns that stand for the first columns of the reference. It grows by one column
    // at a time, and only while it matches, so that a wide result is not tried in every order.
    let mut pairings = vec![Vec::new()];
    while let Some(pairing) = pairings.pop() {
        if pairing.len() == reference_width {
            return true;
        }
        let reference_columns: Vec<usize> = (0..=pairing.len()).collect();
        let expected = sorted_rows(reference, &reference_columns);
        for column in 0..result_width {
            if pairing.contains(&column) {
                continue;
            }
            let mut longer = pairing.clone();
            longer.push(column);
            if rows_match(&expected, &sorted_rows(result, &longer)) {
                pairings.push(longer);
            }
        }
    }
    false
}

/// Keeps those columns of each row, and sorts the rows.
fn sorted_rows(rows: &[Vec<Value>], columns: &[usize]) -> Vec<Vec<Cell>> {
    let mut sorted: Vec<Vec<Cell>> = Vec::new();
    for row in rows {
        let cells = columns.iter().map(|&column| Cell::of(&row[column]));
        sorted.push(cells.collect());
    }
    sorted.sort_by(|one, other| one.partial_cmp(other).unwrap_or(Ordering::Equal));
    sorted
}

fn rows_match(expected: &[Vec<Cell>], actual: &[Vec<Cell>]) -> bool {
    let expected_cells = expected.iter().flatten();
    let actual_cells = actual.iter().flatten();
    expected_cells
        .zip(actual_cells)
        .all(|(one, other)| one.matches(other))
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
                matches_reference(&rows(&reference), &rows(&result)),
                expected,
                "{result}"
            );
        }
    }
}
