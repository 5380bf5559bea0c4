//! The public JSON that describes the data.

use serde::Serialize;
use utoipa::ToSchema;

use super::Column;
use crate::domain::{self, Language, Notes, Privacy, Readiness, Value, Wording};
use crate::render::Translator;

#[derive(Serialize, ToSchema)]
#[schema(as = Tables)]
pub struct Schema<'a> {
    tables: Vec<TableSchema<'a>>,
    /// Everything that was guessed or left out.
    warnings: Vec<String>,
    readings: Vec<Reading<'a>>,
}

#[derive(Serialize, ToSchema)]
struct TableSchema<'a> {
    name: &'a str,
    /// `null` where counting would be slow.
    rows: Option<u64>,
    columns: Vec<Column<'a>>,
}

/// How a table, or a file as a whole, was read.
#[derive(Serialize, ToSchema)]
struct Reading<'a> {
    file: &'a str,
    table: Option<&'a str>,
    format: &'a str,
    remarks: Vec<Remark>,
}

#[derive(Serialize, ToSchema)]
struct Remark {
    code: &'static str,
    message: String,
}

impl<'a> Schema<'a> {
    /// `warnings` are those that are not about how a file was read.
    pub fn new(schema: &'a domain::Schema, warnings: Vec<String>) -> Self {
        let t = Translator(Language::English);
        let table = |table: &'a domain::TableSchema| TableSchema {
            name: &table.name,
            rows: table.rows,
            columns: table
                .columns
                .iter()
                .map(|described| (&described.column).into())
                .collect(),
        };
        let reading = |domain::Reading {
                           file,
                           table,
                           format,
                           remarks,
                           ..
                       }: &'a _| {
            let remarks = remarks.iter().map(|remark| Remark {
                code: remark.kind.into(),
                message: t.remark(remark),
            });
            Reading {
                file,
                table: table.as_deref(),
                format,
                remarks: remarks.collect(),
            }
        };
        Self {
            tables: schema.tables.iter().map(table).collect(),
            warnings: [t.reading_warnings(schema), warnings].concat(),
            readings: schema.readings.iter().map(reading).collect(),
        }
    }
}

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

#[derive(Serialize, ToSchema)]
struct AboutTable<'a> {
    name: &'a str,
    description: Option<&'a str>,
    rows: Option<u64>,
    columns: Vec<AboutColumn<'a>>,
    #[schema(value_type = Vec<Vec<Value>>)]
    preview: &'a [Vec<Value>],
}

#[derive(Serialize, ToSchema)]
struct AboutColumn<'a> {
    #[serde(flatten)]
    column: Column<'a>,
    description: Option<&'a str>,
    unit: Option<&'a str>,
    /// The first and last value of a date column.
    range: Option<Vec<&'a str>>,
}

impl<'a> About<'a> {
    pub fn new(
        schema: &'a domain::Schema,
        notes: &'a Notes,
        warnings: Vec<String>,
        model: Readiness,
        privacy: Privacy,
        language: Language,
    ) -> Self {
        let text = |wording: &'a Wording| wording.text(language);
        let table = |table: &'a domain::TableSchema| {
            let column = |domain::ColumnSchema { column, range, .. }: &'a _| {
                let noted = notes.column(&table.name, &column.name);
                AboutColumn {
                    column: column.into(),
                    description: noted.and_then(|noted| noted.description.as_ref()).map(text),
                    unit: noted.and_then(|noted| noted.unit.as_deref()),
                    range: range
                        .as_ref()
                        .map(|(first, last)| vec![first.as_str(), last]),
                }
            };
            let description = notes
                .table(&table.name)
                .and_then(|noted| noted.description.as_ref())
                .map(text);
            let columns = table.columns.iter().map(column).collect();
            AboutTable {
                name: &table.name,
                description,
                rows: table.rows,
                columns,
                preview: &table.samples,
            }
        };
        let (model, provider) = if let Readiness::Ready {
            model, provider, ..
        } = model
        {
            Some((model, provider))
        } else {
            None
        }
        .unzip();
        Self {
            title: notes.title.as_ref().map(text),
            description: notes.description.as_ref().map(text),
            credit: notes.credit.as_ref().map(text),
            gaps: notes.gaps.iter().map(text).collect(),
            starters: Translator(language).starters(schema, notes),
            tables: schema.tables.iter().map(table).collect(),
            warnings: [Translator(language).reading_warnings(schema), warnings].concat(),
            model,
            provider,
            privacy: privacy.into(),
        }
    }
}
