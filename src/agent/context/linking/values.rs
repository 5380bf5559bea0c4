//! A bounded index of stored text values, to find them in a question however they are spelled.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use crate::domain::text::{Word, folded_words, is_among, words};
use crate::domain::{Value, quoted_identifier};
use crate::source::{QueryLimits, QueryRequest, Source};

/// Of a column with more, the most frequent are kept.
const VALUES_PER_COLUMN: usize = 5000;
const VALUES_IN_ALL: usize = 100_000;
const MAX_VALUE_BYTES: usize = 80;
/// Of a table that was too large to count, only the first rows are read.
const SAMPLED_ROWS: usize = 5000;
const MAX_VALUE_WORDS: usize = 6;
/// The first question waits for the index, so columns that are not read by then are left out.
const BUILD_TIME: Duration = Duration::from_secs(10);
/// Words that introduce a name, which lets one in lower case be told from a common word (« à tours », « la somme »).
const PREPOSITIONS: &str = "a de d pour sur en dans chez et ou vers in at for of about and or";

#[derive(Clone, Debug, PartialEq)]
pub struct StoredValue {
    pub table: String,
    pub column: String,
    pub value: String,
}

#[derive(Clone, Debug)]
pub struct ValueMention {
    pub range: Range<usize>,
    pub stored: StoredValue,
}

#[derive(Default)]
pub struct ValueIndex {
    /// Each as its table and its name, and whether all its values are here.
    columns: Vec<(String, String, bool)>,
    /// In the order of the schema, each with its column's position and its key.
    values: Vec<(usize, String, String)>,
    by_key: HashMap<String, Vec<usize>>,
}

/// What is left of a value without accents, case, punctuation, a leading article or the abbreviation of « saint ».
pub fn key(value: &str) -> String {
    key_of(folded_words(value).iter().map(String::as_str))
}

fn key_of<'a>(words: impl ExactSizeIterator<Item = &'a str>) -> String {
    let count = words.len();
    let kept = words
        .enumerate()
        .filter(|&(index, word)| index > 0 || count == 1 || !is_among(word, "le la les l the"));
    kept.map(|(_, word)| {
        if is_among(word, "st ste sainte") {
            "saint"
        } else {
            word
        }
    })
    .collect()
}

/// How many typing mistakes part two keys, if few enough for their length. A different digit is never a typo.
pub fn typos_between(typed: &str, stored: &str) -> Option<usize> {
    let allowed = typed.len().min(stored.len()) / 5;
    let digits = |key: &str| key.replace(|letter: char| !letter.is_numeric(), "");
    let is_candidate = typed.len().abs_diff(stored.len()) <= allowed
        && typed.chars().next() == stored.chars().next();
    let distance = is_candidate.then(|| strsim::osa_distance(typed, stored));
    distance.filter(|&distance| distance <= allowed.min(2) && digits(typed) == digits(stored))
}

impl ValueIndex {
    pub async fn build(source: &dyn Source) -> Self {
        let (mut index, deadline) = (Self::default(), tokio::time::Instant::now() + BUILD_TIME);
        for (table, column) in source
            .schema()
            .columns()
            .filter(|(table, column)| column.is_text() && !table.samples.is_empty())
        {
            let max_rows = VALUES_PER_COLUMN.min(VALUES_IN_ALL - index.values.len());
            let timeout = deadline.saturating_duration_since(tokio::time::Instant::now());
            if max_rows == 0 || timeout.is_zero() {
                break;
            }
            let (name, mut from) = (quoted_identifier(&column.name), table.sql_name());
            if table.rows.is_none() {
                from = format!("(SELECT {name} FROM {from} LIMIT {SAMPLED_ROWS}) AS sampled");
            }
            let sql = format!(
                "SELECT substr(CAST(whole AS VARCHAR), 1, {}) FROM (SELECT {name} AS whole, count(*) AS n FROM {from} GROUP BY 1) AS counted
                 ORDER BY n DESC, 1 LIMIT {}",
                MAX_VALUE_BYTES + 1,
                max_rows + 1
            );
            if let Ok(found) = source
                .query(QueryRequest {
                    sql,
                    limits: QueryLimits { max_rows, timeout },
                })
                .await
            {
                index.add(
                    &table.name,
                    &column.name,
                    found.rows.iter().flatten().filter_map(Value::as_str),
                    !found.truncated && table.rows.is_some(),
                );
            }
        }
        index
    }

    pub fn add<'a>(
        &mut self,
        table: &str,
        column: &str,
        values: impl Iterator<Item = &'a str>,
        mut is_complete: bool,
    ) {
        for value in values {
            is_complete &= value.len() <= MAX_VALUE_BYTES;
            if value.len() <= MAX_VALUE_BYTES {
                let key = key(value);
                self.by_key
                    .entry(key.clone())
                    .or_default()
                    .push(self.values.len());
                self.values.push((self.columns.len(), value.into(), key));
            }
        }
        self.columns
            .push((table.into(), column.into(), is_complete));
    }

    /// Every value of a column, if the index has them all.
    pub fn all_of(&self, table: &str, column: &str) -> Option<impl Iterator<Item = &str>> {
        let wanted = self
            .columns
            .iter()
            .position(|known| known.0 == table && known.1 == column && known.2)?;
        Some(
            self.values
                .iter()
                .filter(move |entry| entry.0 == wanted)
                .map(|entry| entry.1.as_str()),
        )
    }

    /// The values that have this key, or else those that are the fewest typos from it.
    pub fn spelled_like(&self, key: &str, allow_typos: bool) -> Vec<StoredValue> {
        let positions = self.by_key.get(key).cloned().unwrap_or_else(|| {
            let candidates =
                self.values
                    .iter()
                    .enumerate()
                    .take(if allow_typos { usize::MAX } else { 0 });
            let near: Vec<_> = candidates
                .filter_map(|(position, entry)| Some((typos_between(key, &entry.2)?, position)))
                .collect();
            let fewest = near.iter().map(|&(typos, _)| typos).min();
            near.into_iter()
                .filter(|&(typos, _)| Some(typos) == fewest)
                .map(|(_, position)| position)
                .collect()
        });
        let stored = |position: usize| {
            let (column, value, _) = &self.values[position];
            StoredValue {
                table: self.columns[*column].0.clone(),
                column: self.columns[*column].1.clone(),
                value: value.clone(),
            }
        };
        positions
            .into_iter()
            .filter(|_| !key.is_empty())
            .map(stored)
            .collect()
    }

    /// The stored values that a message names. `is_common` tells the words that are about columns, and no typo.
    pub fn mentions(&self, message: &str, is_common: &dyn Fn(&str) -> bool) -> Vec<ValueMention> {
        // Looking for typos reads the whole index, so it stops after the length of a real question.
        const WORDS_CHECKED_FOR_TYPOS: usize = 40;
        let words = words(message);
        let (mut found, mut start) = (Vec::new(), 0);
        while start < words.len() {
            let lengths = || (1..=MAX_VALUE_WORDS.min(words.len() - start)).rev();
            let may_be_typo = start < WORDS_CHECKED_FOR_TYPOS
                && looks_like_a_name(&words, start)
                && !is_common(&words[start].folded);
            let exact = lengths()
                .find_map(|length| self.mention(message, &words, start..start + length, false));
            match exact.or_else(|| {
                lengths()
                    .rev()
                    .filter(|_| may_be_typo)
                    .find_map(|length| self.mention(message, &words, start..start + length, true))
            }) {
                Some((end, mention)) => {
                    found.push(mention);
                    start = end;
                }
                None => start += 1,
            }
        }
        found
    }

    fn mention(
        &self,
        message: &str,
        words: &[Word],
        span: Range<usize>,
        allow_typos: bool,
    ) -> Option<(usize, ValueMention)> {
        let (first, phrase) = (&words[span.start], &words[span.clone()]);
        let key = key_of(phrase.iter().map(|word| word.folded.as_str()));
        let is_article =
            span.len() > 1 && !first.is_capitalised && is_among(&first.folded, "le la les l the");
        if key.len() < 3 || is_article || key.chars().all(char::is_numeric) {
            return None;
        }
        let range = first.range.start..words[span.end - 1].range.end;
        let mut candidates = self.spelled_like(&key, allow_typos);
        // Two different values that are equally near: guessing would be worse than saying nothing.
        if candidates
            .iter()
            .any(|other| self::key(&other.value) != self::key(&candidates[0].value))
        {
            return None;
        }
        // « Le département de Paris » names its column; otherwise the spelling, then the schema's order, decides.
        let nearby = &words[span.start.saturating_sub(3)..span.start];
        let is_introduced = |stored: &StoredValue| {
            nearby
                .iter()
                .any(|word| word.folded == self::key(&stored.column))
        };
        candidates.sort_by_key(|stored| {
            (
                !is_introduced(stored),
                stored.value != message[range.clone()],
            )
        });
        let stored = candidates.into_iter().next()?;
        let is_plausible = span.len() > 1
            || key.len() > 6
            || looks_like_a_name(words, span.start)
            || is_introduced(&stored)
            || stored.value.starts_with(char::is_lowercase);
        is_plausible.then_some((span.end, ValueMention { range, stored }))
    }
}

fn looks_like_a_name(words: &[Word], index: usize) -> bool {
    match index.checked_sub(1) {
        Some(previous) => {
            words[index].is_capitalised || is_among(&words[previous].folded, PREPOSITIONS)
        }
        // Every sentence begins with a capital: « Somme des ventes ».
        None => words
            .get(1)
            .is_none_or(|next| !is_among(&next.folded, "de des du d of")),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn index() -> ValueIndex {
        let mut index = ValueIndex::default();
        let towns = [
            "Saint-Étienne",
            "Le Havre",
            "Aix-en-Provence",
            "Tours",
            "Paris",
            "Besançon",
            "Dupont",
            "Dupond",
        ];
        index.add("t", "ville", towns.into_iter(), true);
        index.add(
            "t",
            "departement",
            ["Somme", "Paris", "Côte-d'Or", "Zone 10001"].into_iter(),
            true,
        );
        index
    }

    fn linked(message: &str) -> Vec<String> {
        let mentions = index().mentions(message, &|_| false).into_iter();
        mentions
            .map(|mention| format!("{}={}", mention.stored.column, mention.stored.value))
            .collect()
    }

    #[test]
    fn values_are_found_however_they_are_typed() {
        assert_eq!(
            linked("ventes a st etienne et au Havre"),
            ["ville=Saint-Étienne", "ville=Le Havre"]
        );
        assert_eq!(
            linked("AIX EN PROVENCE ou la cote d’or ?"),
            ["ville=Aix-en-Provence", "departement=Côte-d'Or"]
        );
        assert_eq!(
            linked("Et pour Bezancon, puis à tours ?"),
            ["ville=Besançon", "ville=Tours"]
        );
        assert_eq!(
            linked("Paris, puis le département de Paris"),
            ["ville=Paris", "departement=Paris"]
        );
    }

    #[test]
    fn common_words_and_doubtful_typos_are_left_alone() {
        for message in [
            "Somme des ventes",
            "la somme de tous les jours",
            "Et pour Dupons ?",
            "dans la Zone 10002",
        ] {
            assert_eq!(linked(message), [""; 0], "{message}");
        }
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn one_typo_still_finds_a_long_name(position in 1_usize..8, letter in "[a-z]?") {
            let mut typed = "besancon".to_owned();
            typed.replace_range(position..=position, &letter);
            prop_assert_eq!(linked(&format!("Total pour {typed} ?")), ["ville=Besançon"]);
        }
    }
}
