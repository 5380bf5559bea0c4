//! Writes numbers and cells for a French or an English reader.

use std::ops::Range;

use fixed_decimal::Decimal;
use icu_decimal::DecimalFormatter;
use icu_decimal::options::GroupingStrategy;
use icu_locale_core::locale;

use super::lexicon::WordList;
use crate::domain::text::folded_words;
use crate::domain::{Column, Language, Value, cell_text};

/// Floats outside these magnitudes are written with an exponent.
const PLAIN_MAGNITUDES: Range<f64> = 1e-9..1e21;
/// A float with more decimals is taken for the result of a calculation, and is rounded.
const MAX_EXACT_DECIMALS: usize = 6;
const MIN_ROUNDED_DECIMALS: f64 = 2.0;
const MIN_SIGNIFICANT_DIGITS: f64 = 3.0;
/// A column with a number this large is not padded to a common number of decimals.
const ALIGNED_MAGNITUDE_LIMIT: f64 = 1e9;

/// Rewrites a plain number such as `-12345.6`. Anything else is returned as it is.
pub fn localised(plain: &str, language: Language) -> String {
    let Ok(number) = plain.parse::<Decimal>() else {
        return plain.into();
    };
    let locale = match language {
        Language::French => locale!("fr"),
        Language::English => locale!("en"),
    };
    // This groups digits only in numbers that have five or more, which leaves years alone.
    let grouping = GroupingStrategy::Min2;
    match DecimalFormatter::try_new(locale.into(), grouping.into()) {
        Ok(formatter) => formatter.format(&number).to_string(),
        Err(_) => plain.into(),
    }
}

/// A cell for a person to read. Only floating-point numbers are rounded.
pub fn cell(value: &Value, column: &Column, language: Language) -> String {
    if column.is_float()
        && let Some(number) = value.as_f64()
    {
        return float(number, language);
    }
    if column.is_numeric() && !is_code(column) {
        return localised(&cell_text(value), language);
    }
    cell_text(value).into()
}

fn float(number: f64, language: Language) -> String {
    if number == 0.0 || PLAIN_MAGNITUDES.contains(&number.abs()) {
        localised(&rounded(number), language)
    } else {
        format!("{number:.3e}")
    }
}

/// The number of decimals that shows every float of a column as precisely as [`cell`] would, so
/// that their decimal marks line up. `None` if that would take too many digits.
pub fn shared_decimals<'a>(cells: impl Iterator<Item = &'a Value>) -> Option<usize> {
    let mut most_decimals = None;
    for number in cells.filter_map(Value::as_f64) {
        let decimals = count_decimals(&rounded(number));
        if decimals > MAX_EXACT_DECIMALS || number.abs() >= ALIGNED_MAGNITUDE_LIMIT {
            return None;
        }
        most_decimals = most_decimals.max(Some(decimals));
    }
    most_decimals
}

/// A stored measurement keeps its digits. The long tail of an average is cut to two decimals, or
/// to three significant digits if that keeps more.
pub fn rounded(number: f64) -> String {
    let exact = number.to_string();
    if count_decimals(&exact) <= MAX_EXACT_DECIMALS {
        return exact;
    }
    // Zero or less for a number below one.
    let whole_digits = number.abs().log10().floor() + 1.0;
    let decimals = (MIN_SIGNIFICANT_DIGITS - whole_digits).max(MIN_ROUNDED_DECIMALS) as usize;
    let padded = format!("{number:.decimals$}");
    padded.trim_end_matches('0').trim_end_matches('.').into()
}

fn count_decimals(plain: &str) -> usize {
    match plain.split_once('.') {
        Some((_, decimals)) => decimals.len(),
        None => 0,
    }
}

/// Whether the integers of a column are labels, such as postcodes, rather than amounts.
pub fn is_code(column: &Column) -> bool {
    // `count(id)` is an amount.
    let is_computed = column.name.contains('(');
    if !column.is_integer() || is_computed {
        return false;
    }
    column.name.ends_with("Id") || WordList::CodeColumn.contains_any(folded_words(&column.name))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// A cell in French, then in English.
    fn written(name: &str, sql_type: &str, value: Value) -> [String; 2] {
        let column = Column {
            name: name.into(),
            sql_type: sql_type.into(),
        };
        [Language::French, Language::English].map(|language| cell(&value, &column, language))
    }

    #[test]
    fn floats_keep_measured_digits_and_lose_computed_ones() {
        let float = |value| written("x", "DOUBLE", value);
        assert_eq!(float(json!(42.4)), ["42,4", "42.4"]);
        assert_eq!(float(json!(1502.3000000000002)), ["1502,3", "1502.3"]);
        assert_eq!(float(json!(-12.345_678_9)), ["-12,35", "-12.35"]);
        assert_eq!(float(json!(0.000_123_456_7)), ["0,000123", "0.000123"]);
        assert_eq!(float(json!(100.0)), ["100", "100"]);
        assert_eq!(float(json!("NaN")), ["NaN", "NaN"]);
    }

    #[test]
    fn amounts_are_grouped_but_years_and_codes_are_not() {
        let integer = |name, value: i64| written(name, "BIGINT", json!(value));
        assert_eq!(integer("annee", 2023), ["2023", "2023"]);
        assert_eq!(integer("code_postal", 31000), ["31000", "31000"]);
        assert_eq!(integer("count(id)", 31000), ["31\u{202f}000", "31,000"]);
    }

    #[test]
    fn decimals_keep_their_scale_and_texts_are_left_alone() {
        let decimal = written("x", "DECIMAL(38,2)", json!("12345678.10"));
        assert_eq!(decimal, ["12\u{202f}345\u{202f}678,10", "12,345,678.10"]);
        let text = written("x", "VARCHAR", json!("12345.6"));
        assert_eq!(text, ["12345.6", "12345.6"]);
    }
}
