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
/// Sums and differences of floats are off by less than this, or by less than this share of their size.
const NOISE: f64 = 1e-7;
const RELATIVE_NOISE: f64 = 1e-13;
/// Digits are noise only if at least this many zeros or nines come before them.
const MIN_RUN_BEFORE_NOISE: i32 = 4;
/// A float holds this many digits exactly.
const FLOAT_DIGITS: usize = 15;

/// Rewrites a plain number such as `-12345.6`. Anything else is returned as it is. Four digits are not grouped, since
/// they may be a year.
pub fn localised(plain: &str, language: Language) -> String {
    with_grouping(plain, language, GroupingStrategy::Min2)
}

/// Like [`localised`], for a number that is known to be an amount.
pub fn grouped(plain: &str, language: Language) -> String {
    with_grouping(plain, language, GroupingStrategy::Auto)
}

fn with_grouping(plain: &str, language: Language, grouping: GroupingStrategy) -> String {
    let Ok(number) = plain.parse::<Decimal>() else {
        return plain.into();
    };
    let locale = match language {
        Language::French => locale!("fr"),
        Language::English => locale!("en"),
    };
    match DecimalFormatter::try_new(locale.into(), grouping.into()) {
        Ok(formatter) => formatter.format(&number).to_string(),
        Err(_) => plain.into(),
    }
}

/// A cell as a small model reads it. Only floating-point numbers are rounded.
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

pub fn float(number: f64, language: Language) -> String {
    if number == 0.0 || PLAIN_MAGNITUDES.contains(&number.abs()) {
        localised(&rounded(number), language)
    } else {
        format!("{number:.3e}")
    }
}

/// Whether it is so near zero that it may be what is left of a subtraction.
pub fn is_dust(number: f64) -> bool {
    number != 0.0 && number.abs() <= NOISE
}

/// How many decimals a float has once the noise of its arithmetic is set aside: one for 3.900000000000002. `None` if it
/// has a long tail, as an average does, or is too small to tell.
pub fn exact_decimals(number: f64) -> Option<usize> {
    if is_dust(number) {
        return None;
    }
    let noise = NOISE.max(number.abs() * RELATIVE_NOISE);
    (0..=MAX_EXACT_DECIMALS).find(|&decimals| {
        let scale = 10_f64.powi(decimals as i32);
        let error = (number * scale - (number * scale).round()).abs();
        error / scale <= noise && error <= 10_f64.powi(-MIN_RUN_BEFORE_NOISE)
    })
}

/// The float as plain digits, without those that only its arithmetic put there.
pub fn without_noise(number: f64) -> String {
    if let Some(decimals) = exact_decimals(number) {
        return format!("{:.decimals$}", number + 0.0);
    }
    let significant = format!("{number:.*e}", FLOAT_DIGITS - 1);
    Value::from(significant.parse().unwrap_or(number)).to_string()
}

/// How many decimals a number of that size needs, if its tail is too long to be shown.
pub fn useful_decimals(number: f64) -> usize {
    // Zero or less for a number below one.
    let whole_digits = number.abs().log10().floor() + 1.0;
    (MIN_SIGNIFICANT_DIGITS - whole_digits).max(MIN_ROUNDED_DECIMALS) as usize
}

/// A stored measurement keeps its digits. The long tail of an average is cut to two decimals, or
/// to three significant digits if that keeps more.
pub fn rounded(number: f64) -> String {
    let exact = number.to_string();
    if count_decimals(&exact) <= MAX_EXACT_DECIMALS {
        return exact;
    }
    let decimals = useful_decimals(number);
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
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn a_sum_of_cents_is_written_with_its_cents_and_no_noise(
            cents in prop::collection::vec(-100_000_000_i64..100_000_000, 1..40),
        ) {
            let sum: f64 = cents.iter().map(|&cents| cents as f64 / 100.0).sum();
            let exact = cents.iter().sum::<i64>() as f64 / 100.0;
            prop_assume!(exact != 0.0);
            prop_assert_eq!(without_noise(sum), exact.to_string());
        }
    }

    #[test]
    fn digits_that_mean_something_are_no_noise() {
        for text in [
            "1.000001",
            "1000000000000.01",
            "0.333333333333333",
            "1e-20",
            "12345678901234",
        ] {
            assert_eq!(without_noise(text.parse().unwrap()), text);
        }
    }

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
