//! The names of columns, from a header of one row or two.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

use super::row::{Origin, Row};
use crate::domain::text::{clip, folded_words, is_among, one_line};
use crate::import::cell::Cell;

const MAX_NAME_BYTES: usize = 200;

pub fn of(header: &[Row]) -> Vec<String> {
    let width = header.iter().map(Row::span).max().unwrap_or(0);
    match header {
        [upper, lower] => {
            let has_merges = upper.origins.contains(&Origin::Continued);
            let mut group = String::new();
            let name = |(index, (above, below)): (usize, (String, String))| {
                let goes_on = if has_merges {
                    upper.origins.get(index) == Some(&Origin::Continued)
                } else {
                    !below.is_empty()
                };
                if !above.is_empty() || !goes_on {
                    group = above;
                }
                if group == below {
                    below
                } else {
                    format!("{group} {below}").trim().into()
                }
            };
            labels(upper, width)
                .into_iter()
                .zip(labels(lower, width))
                .enumerate()
                .map(name)
                .collect()
        }
        _ => header
            .first()
            .map(|row| labels(row, width))
            .unwrap_or_default(),
    }
}

/// Above text, only its words or its case tell a header from a first record.
pub fn look_like_names(row: &Row, rows: &[Row]) -> bool {
    const USUAL: &str = "nom name prenom id code type email mail ville city pays country libelle label description titre title \
        client customer produit product service categorie category statut status adresse address region question";
    let case = |text: &str| {
        (
            text.starts_with(char::is_lowercase),
            text.contains(char::is_lowercase),
        )
    };
    let later = || rows.iter().filter(|other| other.line > row.line);
    row.filled().any(|index| {
        folded_words(row.text(index))
            .iter()
            .any(|word| is_among(word, USUAL))
            || later().all(|other| case(other.text(index)) != case(row.text(index)))
    })
}

fn labels(row: &Row, width: usize) -> Vec<String> {
    let is_typed_date = |index| {
        matches!(row.cell(index), Cell::Moment(_)) && row.origins.get(index) == Some(&Origin::Typed)
    };
    // A spreadsheet shows « janv-25 » and stores the first of the month.
    let are_months = (0..width)
        .filter(|&index| is_typed_date(index))
        .all(|index| row.text(index).ends_with("-01"));
    let label = |index| {
        let text = row.text(index);
        let text = if are_months && is_typed_date(index) {
            &text[..text.len() - 3]
        } else {
            text
        };
        clip(
            &one_line(&text.replace(char::is_control, " ")),
            MAX_NAME_BYTES,
        )
        .nfc()
        .collect()
    };
    (0..width).map(label).collect()
}

/// A different name for each of `width` columns, whatever the case.
pub fn distinct(names: &[String], width: usize) -> Vec<String> {
    let written: HashSet<_> = names.iter().map(|name| name.to_lowercase()).collect();
    let mut taken = HashSet::new();
    let name = |index: usize| {
        let own = names.get(index).filter(|name| !name.is_empty());
        let wanted = own
            .cloned()
            .unwrap_or_else(|| format!("column_{}", index + 1));
        let mut name = wanted.clone();
        for suffix in 2.. {
            let belongs_to_another = own != Some(&name) && written.contains(&name.to_lowercase());
            if !belongs_to_another && taken.insert(name.to_lowercase()) {
                break;
            }
            name = format!("{wanted}_{suffix}");
        }
        name
    };
    (0..width).map(name).collect()
}
