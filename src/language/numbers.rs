//! Numbers as a language writes them.

use fixed_decimal::Decimal;
use icu_decimal::DecimalFormatter;
use icu_decimal::options::GroupingStrategy;
use icu_locale_core::locale;

use crate::domain::text::folded_words;
use crate::domain::{Column, Language, Value, cell_text};

/// Words in a column's name that mark its integers as labels rather than amounts.
const CODE_WORDS: &[&str] = &[
    "id",
    "code",
    "cp",
    "zip",
    "postal",
    "insee",
    "siren",
    "siret",
    "ref",
    "reference",
    "numero",
    "num",
    "no",
    "tel",
    "phone",
];

/// Rewrites a plain number such as `-12345.6`. Anything else is returned as it is.
pub fn localised(plain: &str, language: Language) -> String {
    let locale = if language == Language::French {
        locale!("fr")
    } else {
        locale!("en")
    };
    // Grouping from five digits up leaves years alone.
    match (
        DecimalFormatter::try_new(locale.into(), GroupingStrategy::Min2.into()),
        plain.parse::<Decimal>(),
    ) {
        (Ok(formatter), Ok(number)) => formatter.format(&number).to_string(),
        _ => plain.into(),
    }
}

/// A cell for a person to read. Only floating-point numbers are rounded.
pub fn cell(value: &Value, column: &Column, language: Language) -> String {
    match value.as_f64().filter(|_| column.is_float()) {
        Some(number) if number != 0.0 && !(1e-9..1e21).contains(&number.abs()) => {
            format!("{number:.3e}")
        }
        Some(number) => localised(&rounded(number), language),
        None if column.is_numeric() && !is_code(column) => localised(&cell_text(value), language),
        None => cell_text(value).into(),
    }
}

/// The decimals that show each of a column's floats as [`cell`] would, so that their marks line up.
pub fn shared_decimals<'a>(cells: impl Iterator<Item = &'a Value>) -> Option<usize> {
    let numbers: Vec<_> = cells.filter_map(Value::as_f64).collect();
    let decimals = |number: &f64| {
        rounded(*number)
            .split_once('.')
            .map_or(0, |(_, decimals)| decimals.len())
    };
    numbers
        .iter()
        .map(decimals)
        .max()
        .filter(|&most| most <= 6 && numbers.iter().all(|number| number.abs() < 1e9))
}

/// A stored measurement keeps its digits; the endless tail of an average is cut to two decimals, or three significant digits.
pub fn rounded(number: f64) -> String {
    let trimmed = |places: usize| {
        format!("{number:.places$}")
            .trim_end_matches('0')
            .trim_end_matches('.')
            .to_owned()
    };
    let exact = number.to_string();
    if exact
        .split_once('.')
        .is_none_or(|(_, decimals)| decimals.len() <= 6)
    {
        return exact;
    }
    trimmed((2.0 - number.abs().log10().floor()).max(2.0) as usize)
}

pub fn is_code(column: &Column) -> bool {
    let is_derived = column.name.contains('(');
    let is_marked = || {
        column.name.ends_with("Id")
            || folded_words(&column.name)
                .iter()
                .any(|word| CODE_WORDS.contains(&word.as_str()))
    };
    column.is_integer() && !is_derived && is_marked()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn cells_are_written_for_the_reader() {
        for (name, sql_type, value, french, english) in [
            ("x", "DOUBLE", json!(42.4), "42,4", "42.4"),
            ("x", "DOUBLE", json!(1502.3000000000002), "1502,3", "1502.3"),
            ("x", "DOUBLE", json!(-12.345_678_9), "-12,35", "-12.35"),
            (
                "x",
                "DOUBLE",
                json!(0.000_123_456_7),
                "0,000123",
                "0.000123",
            ),
            ("x", "DOUBLE", json!(100.0), "100", "100"),
            ("x", "DOUBLE", json!("NaN"), "NaN", "NaN"),
            ("annee", "BIGINT", json!(2023), "2023", "2023"),
            ("code_postal", "BIGINT", json!(31000), "31000", "31000"),
            (
                "count(id)",
                "BIGINT",
                json!(31000),
                "31\u{202f}000",
                "31,000",
            ),
            (
                "x",
                "DECIMAL(38,2)",
                json!("12345678.10"),
                "12\u{202f}345\u{202f}678,10",
                "12,345,678.10",
            ),
            ("x", "VARCHAR", json!("12345.6"), "12345.6", "12345.6"),
        ] {
            let column = Column {
                name: name.into(),
                sql_type: sql_type.into(),
            };
            assert_eq!(cell(&value, &column, Language::French), french);
            assert_eq!(cell(&value, &column, Language::English), english);
        }
    }
}
