//! What people know about their data that its schema does not say. `docs/data.md` describes the file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Choices, Language, ReadAs, Reading, Schema, TableSchema};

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
    /// This field and those below it say how to read the table's file. [`Choices`] describes them.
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
        let source = source.trim_start_matches('\u{feff}');
        // The version is checked first, because a newer file would otherwise fail on its first unknown key.
        if let Some(version) = declared_version(source)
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
        for table in self.tables.values_mut() {
            table
                .columns
                .retain(|_, column| *column != ColumnNotes::default());
        }
        self.tables
            .retain(|_, table| *table != TableNotes::default());
    }

    /// How each table is to be read, by its name in lower case. Tables that make no choice are left out.
    pub fn choices(&self) -> BTreeMap<String, Choices> {
        let mut by_table = BTreeMap::new();
        for (name, table) in &self.tables {
            let choices = table.choices();
            if choices != Choices::default() {
                by_table.insert(name.to_lowercase(), choices);
            }
        }
        by_table
    }

    /// Fills the gaps in the notes with the database's comments, and with the units that were found in the files.
    pub fn completed(mut self, schema: &Schema) -> Self {
        for table in &schema.tables {
            self.add_comments(table);
        }
        for reading in &schema.readings {
            if let Some(table) = reading.table.as_ref().and_then(|name| schema.table(name)) {
                self.add_units(table, reading);
            }
        }
        self
    }

    fn add_comments(&mut self, table: &TableSchema) {
        if let Some(comment) = &table.comment {
            let notes = self.table_mut(&table.name);
            notes
                .description
                .get_or_insert_with(|| Wording::Plain(comment.clone()));
        }
        for described in &table.columns {
            if let Some(comment) = &described.comment {
                let notes = self.column_mut(&table.name, &described.column.name);
                notes
                    .description
                    .get_or_insert_with(|| Wording::Plain(comment.clone()));
            }
        }
    }

    fn add_units(&mut self, table: &TableSchema, reading: &Reading) {
        for (column, unit) in &reading.units {
            if table.column(column).is_some() {
                let notes = self.column_mut(&table.name, column);
                notes.unit.get_or_insert_with(|| unit.clone());
            }
        }
    }

    /// Every sentence of the notes, in both languages. The examples and the glossary are left out, because their
    /// figures are conditions and not facts.
    pub fn statements(&self) -> Vec<&str> {
        let tables = self.tables.values();
        let columns = self
            .tables
            .values()
            .flat_map(|table| table.columns.values());
        let mut wordings: Vec<&Wording> = Vec::new();
        wordings.extend(&self.title);
        wordings.extend(&self.description);
        wordings.extend(&self.credit);
        wordings.extend(tables.filter_map(|table| table.description.as_ref()));
        wordings.extend(columns.filter_map(|column| column.description.as_ref()));
        wordings.extend(&self.gaps);

        let mut statements = Vec::new();
        for wording in wordings {
            statements.push(wording.text(Language::French));
            statements.push(wording.text(Language::English));
        }
        statements
    }

    /// A warning for each table or column that is described here and absent from the data.
    pub fn mismatches(&self, schema: &Schema) -> Vec<String> {
        let mut absent = Vec::new();
        for (name, notes) in &self.tables {
            let Some(table) = schema.table(name) else {
                absent.push(format!("table {name}"));
                continue;
            };
            for column in notes.columns.keys() {
                if table.column(column).is_none() {
                    absent.push(format!("column {name}.{column}"));
                }
            }
        }
        absent
            .iter()
            .map(|what| format!("The notes describe {what}, which the data lacks: check its name."))
            .collect()
    }
}

impl TableNotes {
    fn choices(&self) -> Choices {
        let mut columns = BTreeMap::new();
        for (name, column) in &self.columns {
            if let Some(read_as) = column.read_as {
                columns.insert(name.to_lowercase(), read_as);
            }
        }
        Choices {
            header_row: self.header_row,
            separator: self.separator,
            encoding: self.encoding.clone(),
            keep_totals: self.keep_totals,
            one_row_per_month: self.one_row_per_month,
            columns,
        }
    }
}

/// The version that a file of notes declares, whatever else it holds.
fn declared_version(source: &str) -> Option<u32> {
    #[derive(Deserialize)]
    struct Header {
        version: Option<u32>,
    }
    toml::from_str::<Header>(source).ok()?.version
}

/// Finds an entry whatever the case of its name, as SQL does.
fn find<'a, T>(entries: &'a BTreeMap<String, T>, name: &str) -> Option<&'a T> {
    entries
        .iter()
        .find(|(key, _)| key.eq_ignore_ascii_case(name))
        .map(|(_, entry)| entry)
}

/// Finds an entry whatever the case of its name, or adds an empty one.
fn entry<'a, T: Default>(entries: &'a mut BTreeMap<String, T>, name: &str) -> &'a mut T {
    let key = entries
        .keys()
        .find(|key| key.eq_ignore_ascii_case(name))
        .cloned();
    entries
        .entry(key.unwrap_or_else(|| name.into()))
        .or_default()
}
