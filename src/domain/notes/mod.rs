//! What people know about their data that its schema does not say. `docs/data.md` describes the file.

mod definitions;
mod fields;
pub mod glossary;
mod orphans;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::definitions::{
    BadDefinition, DefinitionFault, DefinitionField, DefinitionKind, FiscalStart, Metric,
};
pub use self::fields::{TableField, seen_mark};
pub use self::glossary::GlossaryError;
pub use self::orphans::Orphan;
use super::{Choices, Language, ReadAs, Reading, Schema, TableSchema};

const FORMAT_VERSION: u32 = 2;
/// The unit of a column in which 0.125 stands for 12.5 %.
pub const FRACTION: &str = "fraction";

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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fiscal_year_starts: Option<FiscalStart>,
    /// Conditions such as `sales.customer = customers.id`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub joins: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub metrics: BTreeMap<String, Metric>,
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
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub keep_rows: BTreeMap<String, bool>,
    pub one_row_per_month: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keep_blank_labels: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keep_side_by_side: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keep_apart: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keep_renamed_columns: bool,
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
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub merge_spellings: bool,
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
    /// What a person typed. `None` if it is blank.
    pub fn typed(text: &str) -> Option<Self> {
        let text = text.trim();
        (!text.is_empty()).then(|| Self::Plain(text.replace("\r\n", "\n")))
    }

    /// Both texts, if they differ.
    fn joined(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        let (Some(one), Some(other)) = (&first, &second) else {
            return first.or(second);
        };
        if one == other {
            return first;
        }
        let [fr, en] = [Language::French, Language::English]
            .map(|language| format!("{} {}", one.text(language), other.text(language)));
        Some(if fr == en {
            Self::Plain(fr)
        } else {
            Self::Translated { fr, en }
        })
    }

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

    /// The number of the month with which the company's year starts.
    pub fn first_month(&self) -> i32 {
        self.fiscal_year_starts.map_or(1, i32::from)
    }

    /// The same notes, without the metrics and the joins that cannot be used.
    pub fn without(mut self, wrong: &[BadDefinition]) -> Self {
        for bad in wrong {
            match bad.kind {
                DefinitionKind::Metric => self.metrics.retain(|key, _| *key != bad.name),
                DefinitionKind::Join => self.joins.retain(|join| *join != bad.name),
                DefinitionKind::Term => {}
            }
        }
        self
    }

    /// The same notes, without the rows that they quote.
    pub fn without_rows(mut self) -> Self {
        for table in self.tables.values_mut() {
            table.keep_rows.clear();
        }
        self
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
            self.add_notes_of_parts(table);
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

    /// What was written about a column of one month's file holds for that column in the stack.
    fn add_notes_of_parts(&mut self, table: &TableSchema) {
        for described in table.columns.iter().filter(|_| !table.read_from.is_empty()) {
            let name = &described.column.name;
            let mut of_parts = table.read_from.iter();
            if let Some(of_part) = of_parts.find_map(|part| self.column(part, name)).cloned() {
                self.column_mut(&table.name, name).complete_with(of_part);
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
}

impl ColumnNotes {
    fn complete_with(&mut self, other: Self) {
        self.label = self.label.take().or(other.label);
        self.description = Wording::joined(self.description.take(), other.description);
        self.unit = self.unit.take().or(other.unit);
        self.read_as = self.read_as.or(other.read_as);
        self.merge_spellings |= other.merge_spellings;
    }

    /// The unit, as a model is told it.
    pub fn explained_unit(&self) -> Option<String> {
        match self.unit.as_deref()? {
            FRACTION => Some(format!("{FRACTION}: multiply by 100 for a percentage")),
            unit => Some(unit.into()),
        }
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
        let merged = self
            .columns
            .iter()
            .filter(|(_, column)| column.merge_spellings);
        Choices {
            merged_columns: merged.map(|(name, _)| name.to_lowercase()).collect(),
            header_row: self.header_row,
            separator: self.separator,
            encoding: self.encoding.clone(),
            keep_totals: self.keep_totals,
            keep_rows: self.keep_rows.clone(),
            one_row_per_month: self.one_row_per_month,
            keep_blank_labels: self.keep_blank_labels,
            keep_side_by_side: self.keep_side_by_side,
            keep_apart: self.keep_apart,
            keep_renamed_columns: self.keep_renamed_columns,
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
