//! What people know about their data and its schema does not say. `docs/data.md` describes the file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Choices, Language, ReadAs, Schema};

const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Notes {
    version: Option<u32>,
    pub title: Option<Wording>,
    pub description: Option<Wording>,
    pub credit: Option<Wording>,
    /// What the data lacks, or where it misleads.
    pub gaps: Vec<Wording>,
    pub starters: Vec<Wording>,
    pub glossary: BTreeMap<String, String>,
    pub examples: Vec<Example>,
    pub tables: BTreeMap<String, TableNotes>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TableNotes {
    pub description: Option<Wording>,
    columns: BTreeMap<String, ColumnNotes>,
    /// These are as in [`Choices`].
    pub header_row: Option<u64>,
    pub separator: Option<char>,
    pub encoding: Option<String>,
    pub keep_totals: Option<bool>,
    pub one_row_per_month: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "a table such as { description = \"…\", unit = \"…\" }"
)]
pub struct ColumnNotes {
    /// Its title in charts and tables.
    pub label: Option<Wording>,
    pub description: Option<Wording>,
    pub unit: Option<String>,
    pub read_as: Option<ReadAs>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Example {
    pub question: String,
    pub sql: String,
}

/// A text, the same for everyone or in both languages of the interface.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a string, or { fr = \"…\", en = \"…\" }"
)]
pub enum Wording {
    Plain(String),
    Translated { fr: String, en: String },
}

impl Wording {
    pub fn text(&self, language: Language) -> &str {
        match (self, language) {
            (Self::Plain(text), _)
            | (Self::Translated { fr: text, .. }, Language::French)
            | (Self::Translated { en: text, .. }, Language::English) => text,
        }
    }
}

impl Notes {
    pub fn parse(source: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            version: Option<u32>,
        }
        let source = source.trim_start_matches('\u{feff}');
        // The version comes first, because a newer file would otherwise fail on its first unknown key.
        if let Ok(Header {
            version: Some(version),
        }) = toml::from_str(source)
            && version > FORMAT_VERSION
        {
            return Err(format!(
                "it has version {version} and this Causette reads {FORMAT_VERSION}: upgrade Causette"
            ));
        }
        toml::from_str(source).map_err(|error| error.to_string())
    }

    pub fn table(&self, table: &str) -> Option<&TableNotes> {
        find(&self.tables, table)
    }

    pub fn column(&self, table: &str, column: &str) -> Option<&ColumnNotes> {
        find(&self.table(table)?.columns, column)
    }

    pub fn table_mut(&mut self, table: &str) -> &mut TableNotes {
        entry(&mut self.tables, table)
    }

    pub fn column_mut(&mut self, table: &str, column: &str) -> &mut ColumnNotes {
        entry(&mut self.table_mut(table).columns, column)
    }

    /// Drops the entries that say nothing.
    pub fn prune(&mut self) {
        self.tables.values_mut().for_each(|table| {
            table
                .columns
                .retain(|_, column| *column != ColumnNotes::default())
        });
        self.tables
            .retain(|_, table| *table != TableNotes::default());
    }

    /// How each table is to be read, by its name in lower case.
    pub fn choices(&self) -> BTreeMap<String, Choices> {
        let choices = |(name, notes): (&String, &TableNotes)| {
            let TableNotes {
                header_row,
                separator,
                encoding,
                keep_totals,
                one_row_per_month,
                columns,
                ..
            } = notes.clone();
            let columns = columns
                .iter()
                .filter_map(|(name, notes)| Some((name.to_lowercase(), notes.read_as?)))
                .collect();
            (
                name.to_lowercase(),
                Choices {
                    header_row,
                    separator,
                    encoding,
                    keep_totals,
                    one_row_per_month,
                    columns,
                },
            )
        };
        self.tables
            .iter()
            .map(choices)
            .filter(|(_, choices)| *choices != Choices::default())
            .collect()
    }

    /// Where the notes say nothing, the database's comments and the units that came with the numbers stand in.
    pub fn completed(mut self, schema: &Schema) -> Self {
        for table in &schema.tables {
            if let Some(comment) = &table.comment {
                self.table_mut(&table.name)
                    .description
                    .get_or_insert_with(|| Wording::Plain(comment.clone()));
            }
            for (column, comment) in table
                .columns
                .iter()
                .filter_map(|one| Some((&one.column.name, one.comment.as_ref()?)))
            {
                self.column_mut(&table.name, column)
                    .description
                    .get_or_insert_with(|| Wording::Plain(comment.clone()));
            }
        }
        for reading in &schema.readings {
            let Some(table) = reading.table.as_ref().and_then(|name| schema.table(name)) else {
                continue;
            };
            for (column, unit) in reading
                .units
                .iter()
                .filter(|(column, _)| table.column(column).is_some())
            {
                self.column_mut(&table.name, column)
                    .unit
                    .get_or_insert_with(|| unit.clone());
            }
        }
        self
    }

    /// Every sentence of the notes, in both languages. Examples and the glossary are left out: their figures
    /// are conditions, not facts.
    pub fn statements(&self) -> Vec<&str> {
        let columns = || {
            self.tables
                .values()
                .flat_map(|table| table.columns.values())
        };
        let descriptions = self
            .tables
            .values()
            .map(|table| &table.description)
            .chain(columns().map(|column| &column.description));
        let wordings = [&self.title, &self.description, &self.credit]
            .into_iter()
            .chain(descriptions)
            .flatten()
            .chain(&self.gaps);
        let texts = wordings.flat_map(|wording| {
            [
                wording.text(Language::French),
                wording.text(Language::English),
            ]
        });
        texts.collect()
    }

    /// A warning for each table or column that is described here and absent from the data.
    pub fn mismatches(&self, schema: &Schema) -> Vec<String> {
        let mut absent = Vec::new();
        for (name, notes) in &self.tables {
            match schema.table(name) {
                None => absent.push(format!("table {name}")),
                Some(table) => absent.extend(
                    (notes.columns.keys())
                        .filter(|column| table.column(column).is_none())
                        .map(|column| format!("column {name}.{column}")),
                ),
            }
        }
        absent
            .iter()
            .map(|what| format!("The notes describe {what}, which the data lacks: check its name."))
            .collect()
    }
}

fn find<'a, T>(entries: &'a BTreeMap<String, T>, name: &str) -> Option<&'a T> {
    entries
        .iter()
        .find(|(key, _)| key.eq_ignore_ascii_case(name))
        .map(|(_, entry)| entry)
}

fn entry<'a, T: Default>(entries: &'a mut BTreeMap<String, T>, name: &str) -> &'a mut T {
    let key = entries
        .keys()
        .find(|key| key.eq_ignore_ascii_case(name))
        .cloned();
    entries
        .entry(key.unwrap_or_else(|| name.into()))
        .or_default()
}
