//! The JSON of a data set's tables, and of how its files were read. Its sentences are in English.

use serde::Serialize;
use utoipa::ToSchema;

use super::table::Column;
use crate::domain::{self, Language};
use crate::render::Translator;

const ENGLISH: Translator = Translator(Language::English);

#[derive(Serialize, ToSchema)]
#[schema(as = Tables)]
pub struct Schema<'a> {
    tables: Vec<TableSchema<'a>>,
    /// Everything that was guessed or left out.
    warnings: Vec<String>,
    readings: Vec<Reading<'a>>,
}

impl<'a> Schema<'a> {
    /// `warnings` are those that are not about how a file was read.
    pub fn new(schema: &'a domain::Schema, warnings: Vec<String>) -> Self {
        Self {
            tables: schema
                .all_tables()
                .into_iter()
                .map(TableSchema::from)
                .collect(),
            warnings: [ENGLISH.reading_warnings(schema), warnings].concat(),
            readings: schema.readings.iter().map(Reading::from).collect(),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct TableSchema<'a> {
    name: &'a str,
    /// `null` where counting would be slow.
    rows: Option<u64>,
    columns: Vec<Column<'a>>,
    /// The tables that hold the same rows and that the model does not see, such as the parts of a stack.
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    #[schema(required = false)]
    read_from: &'a [String],
}

impl<'a> From<&'a domain::TableSchema> for TableSchema<'a> {
    fn from(table: &'a domain::TableSchema) -> Self {
        let columns = table.columns.iter().map(|schema| &schema.column);
        Self {
            name: &table.name,
            rows: table.rows,
            read_from: &table.read_from,
            columns: columns.map(Column::from).collect(),
        }
    }
}

/// How a table, or a file as a whole, was read.
#[derive(Serialize, ToSchema)]
struct Reading<'a> {
    file: &'a str,
    table: Option<&'a str>,
    format: String,
    remarks: Vec<Remark>,
}

impl<'a> From<&'a domain::Reading> for Reading<'a> {
    fn from(reading: &'a domain::Reading) -> Self {
        Self {
            file: &reading.file,
            table: reading.table.as_deref(),
            format: reading.format.to_string(),
            remarks: reading.remarks.iter().map(Remark::from).collect(),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct Remark {
    code: &'static str,
    message: String,
}

impl From<&domain::Remark> for Remark {
    fn from(remark: &domain::Remark) -> Self {
        Self {
            code: remark.kind.into(),
            message: ENGLISH.remark(remark),
        }
    }
}
