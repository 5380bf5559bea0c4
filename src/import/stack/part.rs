//! A table that could be stacked with others, and what its name and its columns say of it.

use std::collections::{BTreeSet, HashMap, HashSet};

use duckdb::Connection;

use crate::domain::text::{folded_words, words};
use crate::domain::{Column, FileFormat, Reading, RemarkKind};
use crate::import::naming::{is_default_sheet, table_for_file};
use crate::import::native;
use crate::language::calendar;
use crate::language::lexicon::WordList;
use crate::language::units::name_words;
use crate::sql::DUCKDB;

pub struct Part<'a> {
    pub table: &'a str,
    pub reading: &'a Reading,
    pub columns: Vec<Column>,
    /// For each column, its name without case, accents or punctuation.
    pub keys: Vec<String>,
    /// The position of each of those.
    pub positions: HashMap<String, usize>,
    /// The folded words of the names of its file and its sheet, less those that date it.
    pub topic: BTreeSet<String>,
    /// Those names have a period or a number in them.
    pub is_numbered: bool,
}

impl<'a> Part<'a> {
    /// `None` for a table of a database, whose author chose what goes together.
    pub fn new(connection: &Connection, reading: &'a Reading) -> Option<Self> {
        if matches!(reading.format, FileFormat::Sqlite | FileFormat::Duckdb) {
            return None;
        }
        let table = reading.table.as_deref()?;
        let columns = native::columns(connection, &DUCKDB.quoted_identifier(table)).ok()?;
        let keys = column_keys(&columns);
        let mut part = Self {
            positions: keys.iter().cloned().zip(0..).collect(),
            keys,
            topic: BTreeSet::new(),
            is_numbered: false,
            table,
            reading,
            columns,
        };
        let name = format!(
            "{} {}",
            table_for_file(&reading.file),
            part.sheet().unwrap_or_default()
        );
        part.topic = topic_words(&name)
            .iter()
            .flat_map(|word| folded_words(word))
            .collect();
        let whole_name = folded_words(&part.source());
        part.is_numbered = whole_name
            .iter()
            .any(|word| is_period(word) || word.contains(char::is_numeric));
        Some(part)
    }

    /// Unless it has a name such as « Feuil1 ».
    pub fn sheet(&self) -> Option<&str> {
        self.reading.sheet().filter(|name| !is_default_sheet(name))
    }

    /// Its file, and its sheet if it has one.
    pub fn source(&self) -> String {
        match self.reading.sheet() {
            Some(sheet) => format!("{} · {sheet}", self.reading.file),
            None => self.reading.file.clone(),
        }
    }

    /// Whether both can be parts of one table.
    pub fn goes_with(&self, other: &Self) -> bool {
        let subjects = |part: &Self| -> Vec<String> {
            let words = part
                .topic
                .iter()
                .filter(|word| WordList::OwnTable.contains(word));
            words.cloned().collect()
        };
        let shared = self
            .keys
            .iter()
            .filter(|key| other.positions.contains_key(*key))
            .count();
        let widest = self.keys.len().max(other.keys.len());
        if shared < 2 || subjects(self) != subjects(other) || self.has_other_units_than(other) {
            return false;
        }
        if self.topic == other.topic {
            // The exports of one report gain, lose and rename a few columns over time.
            return shared * 5 >= widest * 3;
        }
        // Two lists of codes and labels have one shape too.
        shared == widest
            && self.last_measure().is_some()
            && !self.reading.has_remark(RemarkKind::NoHeader)
    }

    /// Its position.
    pub fn last_measure(&self) -> Option<usize> {
        self.columns.iter().rposition(|column| {
            column.is_numeric()
                && !WordList::NonMeasureColumn.contains_any(name_words(&column.name))
        })
    }

    /// Euros cannot be added to thousands of euros.
    fn has_other_units_than(&self, other: &Self) -> bool {
        let mut units = self.reading.units.iter();
        units.any(|(column, unit)| {
            other
                .reading
                .units
                .get(column)
                .is_some_and(|other| other != unit)
        })
    }
}

/// They differ from each other, as the names do.
fn column_keys(columns: &[Column]) -> Vec<String> {
    let mut keys = Vec::new();
    let mut taken = HashSet::new();
    for column in columns {
        // « Remise % » is not « Remise ».
        let key = folded_words(&column.name.replace('%', " pct")).join(" ");
        let is_usable = !key.is_empty() && taken.insert(key.clone());
        keys.push(if is_usable {
            key
        } else {
            format!("\"{}\"", column.name)
        });
    }
    keys
}

/// The words of a name as they are written, less its periods and numbers: `export12 janvier` gives `export`.
pub fn topic_words(name: &str) -> Vec<&str> {
    let topics = words(name)
        .into_iter()
        .filter(|word| !is_period(&word.folded));
    let written = topics.map(|word| name[word.range].trim_matches(char::is_numeric));
    written.filter(|word| !word.is_empty()).collect()
}

/// A month, or such a word as `t1`, `s12` or `v2`.
fn is_period(word: &str) -> bool {
    let letters = word.trim_matches(char::is_numeric);
    calendar::month_in_date(letters).is_some() || (letters.len() == 1 && word.len() > 1)
}
