//! The JSON that describes a data set in a reader's language, with its notes and sample rows.

use std::borrow::Cow;

use serde::Serialize;
use utoipa::ToSchema;

use super::table::Column;
use crate::domain::instant::text_in_utc;
use crate::domain::{
    ColumnSchema, Language, Notes, Privacy, Readiness, Schema, TableSchema, Value, Wording,
    rows_in_utc,
};
use crate::render::Translator;

/// What the page's data panel shows.
#[derive(Serialize, ToSchema)]
pub struct About<'a> {
    title: Option<&'a str>,
    description: Option<&'a str>,
    credit: Option<&'a str>,
    gaps: Vec<&'a str>,
    starters: Vec<String>,
    tables: Vec<AboutTable<'a>>,
    warnings: Vec<String>,
    /// `null` until a local model is ready.
    model: Option<String>,
    provider: Option<&'static str>,
    privacy: &'static str,
}

impl<'a> About<'a> {
    pub fn new(
        schema: &'a Schema,
        notes: &'a Notes,
        warnings: Vec<String>,
        model: Readiness,
        privacy: Privacy,
        language: Language,
    ) -> Self {
        let t = Translator(language);
        let text = |wording: &'a Wording| wording.text(language);
        let tables = schema
            .all_tables()
            .into_iter()
            .map(|table| AboutTable::new(table, notes, language));
        let (model, provider) = match model {
            Readiness::Ready {
                model, provider, ..
            } => (Some(model), Some(provider)),
            _ => (None, None),
        };
        Self {
            title: notes.title.as_ref().map(text),
            description: notes.description.as_ref().map(text),
            credit: notes.credit.as_ref().map(text),
            gaps: notes.gaps.iter().map(text).collect(),
            starters: t.starters(schema, notes),
            tables: tables.collect(),
            warnings: [t.reading_warnings(schema), warnings].concat(),
            model,
            provider,
            privacy: privacy.into(),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct AboutTable<'a> {
    name: &'a str,
    description: Option<&'a str>,
    rows: Option<u64>,
    columns: Vec<AboutColumn<'a>>,
    #[schema(value_type = Vec<Vec<Value>>)]
    preview: Cow<'a, [Vec<Value>]>,
}

impl<'a> AboutTable<'a> {
    fn new(table: &'a TableSchema, notes: &'a Notes, language: Language) -> Self {
        let table_notes = notes.table(&table.name);
        let description = table_notes.and_then(|notes| notes.description.as_ref());
        let columns = table
            .columns
            .iter()
            .map(|column| AboutColumn::new(&table.name, column, notes, language));
        Self {
            name: &table.name,
            description: description.map(|wording| wording.text(language)),
            rows: table.rows,
            columns: columns.collect(),
            preview: rows_in_utc(
                &table.samples,
                table.columns.iter().map(|described| &described.column),
            ),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct AboutColumn<'a> {
    #[serde(flatten)]
    column: Column<'a>,
    description: Option<&'a str>,
    unit: Option<&'a str>,
    /// The first and last value of a date column.
    #[schema(value_type = Option<Vec<String>>)]
    range: Option<Vec<Cow<'a, str>>>,
}

impl<'a> AboutColumn<'a> {
    fn new(table: &str, schema: &'a ColumnSchema, notes: &'a Notes, language: Language) -> Self {
        let column_notes = notes.column(table, &schema.column.name);
        let description = column_notes.and_then(|notes| notes.description.as_ref());
        let range = schema.range.as_ref();
        Self {
            column: Column::from(&schema.column),
            description: description.map(|wording| wording.text(language)),
            unit: column_notes.and_then(|notes| notes.unit.as_deref()),
            range: range.map(|(first, last)| vec![text_in_utc(first), text_in_utc(last)]),
        }
    }
}
