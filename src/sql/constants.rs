//! Finds the constants of a query that its author may have copied from the data.

use std::sync::LazyLock;

use regex::Regex;
use sqlparser::ast::DollarQuotedString;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, Tokenizer, Word};

use super::Dialect;

/// Their texts are formats and units.
const DATE_FUNCTIONS: &[&str] = &[
    "date_add",
    "date_diff",
    "date_format",
    "date_part",
    "date_sub",
    "date_trunc",
    "datediff",
    "datepart",
    "format_datetime",
    "strftime",
    "strptime",
    "to_char",
    "to_date",
    "trunc",
];
/// A number with fewer digits, zeros at its ends aside, is a threshold or a factor.
const MIN_COPIED_DIGITS: usize = 3;
const CALENDAR_NUMBERS: &[&str] = &["365", "366", "365.25", "86400"];

static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b\d+(\.\d+)?").expect("a fixed pattern"));

/// The texts that have a letter, except formats, units and the labels of a `CASE`. `None` if the query cannot be read.
pub fn texts(sql: &str, dialect: &Dialect) -> Option<Vec<String>> {
    let mut tokens = Tokenizer::new(dialect.parser, sql).tokenize().ok()?;
    tokens.retain(|token| !matches!(token, Token::Whitespace(_)));
    let mut texts = Vec::new();
    // For each open bracket, whether it is that of a date function.
    let mut brackets = Vec::new();
    let mut previous = None;
    for token in &tokens {
        match token {
            Token::LParen => brackets.push(previous.is_some_and(|word: &Word| {
                DATE_FUNCTIONS.contains(&word.value.to_lowercase().as_str())
            })),
            Token::RParen => drop(brackets.pop()),
            Token::SingleQuotedString(text)
            | Token::EscapedStringLiteral(text)
            | Token::DollarQuotedString(DollarQuotedString { value: text, .. }) => {
                let is_own_word = previous.is_some_and(|word| {
                    [Keyword::INTERVAL, Keyword::THEN, Keyword::ELSE].contains(&word.keyword)
                });
                if text.contains(char::is_alphabetic)
                    && !is_own_word
                    && brackets.last() != Some(&true)
                {
                    texts.push(text.clone());
                }
            }
            _ => {}
        }
        previous = match token {
            Token::Word(word) => Some(word),
            _ => None,
        };
    }
    Some(texts)
}

/// The numbers of a query or a program that are too exact to be made up, each as its digits with no zero at either end.
pub fn exact_numbers(code: &str) -> Vec<String> {
    let is_year = |number: &str| {
        number
            .parse()
            .is_ok_and(|year: i32| (1900..=2100).contains(&year))
    };
    let numbers = NUMBER.find_iter(code).map(|found| found.as_str());
    numbers
        .filter(|number| !is_year(number) && !CALENDAR_NUMBERS.contains(number))
        .map(|number| number.replace('.', "").trim_matches('0').to_owned())
        .filter(|digits| digits.len() >= MIN_COPIED_DIGITS)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::DUCKDB;

    #[test]
    fn values_are_told_from_formats_labels_and_factors() {
        let sql = "SELECT strftime(jour, '%Y-%m'), CASE client WHEN 'Zoé' THEN 'Première' ELSE 'Autre' END, 100.0 * sum(t100.x) / 236066.5, 'Max' AS c
            FROM t100 WHERE date_trunc('month', jour) > DATE '2026-02-01' - INTERVAL '30 days' AND lower(nom) IN ('léa', $$luc$$) AND x > 1500 / 365";
        assert_eq!(texts(sql, &DUCKDB).unwrap(), ["Zoé", "Max", "léa", "luc"]);
        assert_eq!(exact_numbers(sql), ["2360665"]);
    }
}
