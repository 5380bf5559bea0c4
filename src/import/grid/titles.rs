//! What the rows around a header say of the table: its title, and the unit of its amounts.

use std::sync::LazyLock;

use regex::Regex;

use super::layout::Layout;
use super::row::Row;
use crate::domain::text::{clip, one_line};
use crate::import::cell::is_month;
use crate::language::lexicon::WordList;
use crate::language::units::{Unit, name_words};

const MAX_TITLE_BYTES: usize = 300;
const MAX_UNIT_BYTES: usize = 12;

pub fn title(layout: &Layout) -> Option<String> {
    let lines: Vec<_> = layout.titles.iter().map(text_of).collect();
    let title = one_line(&lines.join(" · "));
    (!title.is_empty()).then(|| clip(&title, MAX_TITLE_BYTES).into())
}

fn text_of(row: &Row) -> String {
    let texts: Vec<_> = row.filled().map(|index| row.text(index)).collect();
    texts.join(" ")
}

/// The unit that is written under a column's name, as `(kg)` is.
pub fn unit_in_caption(layout: &Layout, column: usize) -> Option<String> {
    layout.captions.iter().find_map(|caption| {
        let text = caption.text(column).trim_matches(['(', ')', '[', ']']);
        let is_unit = text.len() <= MAX_UNIT_BYTES && Unit::written(text).is_some();
        currency_in(caption.text(column)).or(is_unit.then(|| text.into()))
    })
}

/// The currency that the title gives, such as `k€`, with the columns that it is about.
pub fn currency(layout: &Layout) -> Option<(String, Vec<usize>)> {
    let currency = currency_in(&title(layout)?)?;
    let name = |column: usize| layout.names.get(column).map_or("", String::as_str);
    let has = |column: usize, list: WordList| list.contains_any(name_words(name(column)));
    let mut columns = layout.roles.amounts.clone();
    // A name such as « Quantité » or « Surface m2 » has a unit of its own.
    columns.retain(|&column| {
        let has_other_unit = Unit::in_name(name(column)).is_some_and(|unit| !unit.is_money());
        !has_other_unit
            && !has(column, WordList::NonMeasureColumn)
            && currency_in(name(column)).is_none()
    });
    // Beside a column that is named as money, one that is not may be anything.
    if columns
        .iter()
        .any(|&column| has(column, WordList::MoneyColumn))
    {
        columns.retain(|&column| {
            has(column, WordList::MoneyColumn)
                || has(column, WordList::Total)
                || is_month(name(column))
                || name(column).contains(char::is_numeric)
                || has(column, WordList::OwnTable)
        });
    }
    Some((currency, columns))
}

/// Reads « en k€ », « en milliers d'euros » or "($ millions)". The sign of an amount, as in « 500 € », is no unit.
fn currency_in(text: &str) -> Option<String> {
    static CURRENCY: LazyLock<Regex> = LazyLock::new(|| {
        let scale = "milliers?|thousands?|millions?";
        let currency = r"€|\$|£|euros?\b|eur\b|dollars?\b|usd\b";
        let pattern = format!(
            r"(?i)(?:^|[^\w\s]\s*|\p{{L}}\s+)(?:({scale})\s+(?:d['’]\s*|de\s+|of\s+)?|(k|m)\s?)?({currency})(?:\s?({scale}|'?000\b|k\b|m\b))?(\s?\d)?"
        );
        Regex::new(&pattern).expect("a valid pattern")
    });
    let units = CURRENCY.captures_iter(text).filter_map(|found| {
        let scale = [1, 2, 4].into_iter().find_map(|group| found.get(group));
        let scale = scale.map_or(String::new(), |scale| scale.as_str().to_lowercase());
        let prefix = match scale.as_str() {
            "" => "",
            "m" | "million" | "millions" => "M",
            _ => "k",
        };
        let sign = match found[3].to_lowercase().as_str() {
            "£" => "£",
            "$" | "usd" | "dollar" | "dollars" => "$",
            _ => "€",
        };
        found.get(5).is_none().then(|| format!("{prefix}{sign}"))
    });
    // « Ventes en euros (k€) » is in thousands.
    units
        .max_by_key(String::len)
        .filter(|unit| Unit::written(unit).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_currency_is_read_with_its_scale_and_not_from_an_amount() {
        for (title, unit) in [
            ("Budget · en k€ HT", Some("k€")),
            ("en milliers d’euros", Some("k€")),
            ("Bilan (KEUR)", Some("k€")),
            ("Montants hors taxes, en euros", Some("€")),
            ("CA en M€", Some("M€")),
            ("In millions of dollars", Some("M$")),
            ("Revenue ($000)", Some("k$")),
            ("Commandes de plus de 500 €", None),
            ("Ventes de plus de 5 k€", None),
            ("Orders over $500", None),
            ("Ventes en Europe, par secteur", None),
        ] {
            assert_eq!(currency_in(title).as_deref(), unit, "{title}");
        }
    }
}
