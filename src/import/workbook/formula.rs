//! Tells the formulas that work on other rows of their own column, as those of a total do.

use std::sync::LazyLock;

use regex::Regex;

use crate::import::grid::RowFormula;

/// `column` is counted from 0.
pub fn over_own_column(formula: &str, column: u32) -> Option<RowFormula> {
    static REFERENCE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$?\b([A-Z]{1,3})\$?([0-9]+)\b").expect("a valid pattern"));
    let mut rows = Vec::new();
    for reference in REFERENCE.captures_iter(formula) {
        if column_number(&reference[1]) != column {
            return None;
        }
        rows.push(reference.get(2)?.as_str());
    }
    rows.dedup();
    // With one row, it carries a figure forward. With `!`, it reads another sheet.
    if rows.len() < 2 || formula.contains('!') {
        return None;
    }
    let mut rest = REFERENCE.replace_all(formula, "").into_owned();
    for function in ["SUM(", "SUBTOTAL(9,", "SUBTOTAL(109,"] {
        rest = rest.replace(function, "");
    }
    let only_adds = rest.chars().all(|letter| "+:,() =".contains(letter));
    Some(if only_adds {
        RowFormula::Sum
    } else {
        RowFormula::Other
    })
}

fn column_number(letters: &str) -> u32 {
    let digits = letters.bytes().map(|letter| u32::from(letter - b'A') + 1);
    digits.fold(0, |number, digit| number * 26 + digit) - 1
}
