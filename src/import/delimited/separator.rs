//! Finds the character that separates the cells of a text file.

use std::collections::HashMap;

use super::records::{Outcome, Records, Syntax};
use crate::import::Result;
use crate::import::grid::Fields;
use crate::import::problem::bad_choice;

/// When several fit equally well, the earliest wins.
const SEPARATORS: [u8; 4] = *b"\t;|,";
const SAMPLE_ROWS: usize = 200;

/// The separator that a person chose, if the reader can use it.
pub fn checked(chosen: char) -> Result<u8> {
    if !chosen.is_ascii() || matches!(chosen, '"' | '\n' | '\r' | '\0') {
        return Err(bad_choice(format!("separator = {chosen:?}")));
    }
    Ok(chosen as u8)
}

/// The separator of a first line such as `sep=;`.
pub fn declared(head: &str) -> Option<u8> {
    let first_line = head.lines().next()?.trim_matches('"');
    let (key, value) = first_line.split_once('=')?;
    if !key.eq_ignore_ascii_case("sep") {
        return None;
    }
    value
        .bytes()
        .next()
        .filter(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric())
}

/// `None` for a single column.
pub fn guess(head: &str, escapes_with_backslash: bool) -> Option<u8> {
    let mut best = None;
    let mut best_score = 0;
    for separator in SEPARATORS {
        let syntax = Syntax {
            separator: Some(separator),
            escapes_with_backslash,
        };
        let Some(score) = score(head, syntax) else {
            continue;
        };
        if best.is_none() || score > best_score {
            best = Some(separator);
            best_score = score;
        }
    }
    best
}

/// Higher when more rows are split, and into the same number of cells. `None` if the separator does not fit at all.
fn score(head: &str, syntax: Syntax) -> Option<usize> {
    let rows = sample_rows(head, syntax);
    // Titles and footers are outside the rows that have the separator.
    let first = rows.iter().position(|row| row.len() > 1)?;
    let last = rows.iter().rposition(|row| row.len() > 1)?;
    let body = &rows[first..=last];

    let mut rows_by_width = HashMap::<usize, usize>::new();
    for row in body.iter().filter(|row| row.len() > 1) {
        *rows_by_width.entry(row.len()).or_default() += 1;
    }
    let split_rows: usize = rows_by_width.values().sum();
    let rows_of_usual_width = rows_by_width.into_values().max()?;

    let splits_the_body = split_rows * 4 >= rows.len() && split_rows * 3 >= body.len() * 2;
    let splits_most_from_the_top = first == 0 && split_rows * 2 > rows.len();
    let splits_one_later_row = split_rows == 1 && first > 0;
    if !(splits_the_body || splits_most_from_the_top) || splits_one_later_row {
        return None;
    }
    if syntax.separator == Some(b',') {
        if is_one_column_with_commas(&rows, first) {
            return None;
        }
        if are_commas_decimal(head) {
            // Any other separator that fits comes first.
            return Some(0);
        }
    }
    Some(split_rows + rows_of_usual_width)
}

fn sample_rows(head: &str, syntax: Syntax) -> Vec<Fields> {
    let mut records = Records::new(head.as_bytes(), syntax);
    let mut fields = Fields::default();
    let mut rows = Vec::new();
    // The head may well end inside quotes.
    while rows.len() < SAMPLE_ROWS
        && let Ok(Outcome::Record | Outcome::UnclosedQuote) = records.read(&mut fields)
    {
        if !fields.is_blank() {
            rows.push(fields.clone());
        }
    }
    rows
}

/// A lone name above `1,5` and `2,25`, or above `Dupont, Jean`, heads a single column.
fn is_one_column_with_commas(rows: &[Fields], first_split: usize) -> bool {
    if first_split == 0 {
        return false;
    }
    let has_one_word_header = first_split == 1 && !rows[0].joined().contains(' ');
    rows[first_split..]
        .iter()
        .all(|row| is_split_decimal(row) || (has_one_word_header && is_split_name(row)))
}

fn is_split_decimal(row: &Fields) -> bool {
    let is_digits = |part: &str| {
        part.trim_matches(['-', '€', '%', ' '])
            .parse::<u64>()
            .is_ok()
    };
    row.len() <= 2 && row.iter().all(is_digits)
}

fn is_split_name(row: &Fields) -> bool {
    row.len() <= 2 && row.iter().skip(1).all(|part| part.starts_with(' '))
}

/// Whether most commas are between digits, and the first is on a line that has another separator.
fn are_commas_decimal(head: &str) -> bool {
    let mut commas = 0;
    let mut between_digits = 0;
    for bytes in head.as_bytes().windows(3) {
        if let [before, b',', after] = bytes {
            commas += 1;
            if before.is_ascii_digit() && after.is_ascii_digit() {
                between_digits += 1;
            }
        }
    }
    let first_line = head
        .lines()
        .take(SAMPLE_ROWS)
        .find(|line| line.contains(','));
    between_digits * 2 > commas && first_line.is_some_and(|line| line.contains([';', '\t', '|']))
}
