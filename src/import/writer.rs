//! Builds columns of values, and appends them to a DuckDB table.

use std::fmt;
use std::sync::Arc;

use duckdb::Connection;
use duckdb::arrow::array::{
    ArrayRef, BinaryBuilder, BooleanBuilder, Date32Builder, Decimal128Builder, Float64Builder,
    Int64Builder, RecordBatch, StringBuilder, Time64MicrosecondBuilder,
    TimestampMicrosecondBuilder,
};
use duckdb::arrow::datatypes::DataType;

use super::Result;
use super::cell::MICROSECONDS_PER_DAY;
use super::problem::engine_problem;
use crate::sql::DUCKDB;

/// How many digits DuckDB's largest `DECIMAL` holds.
pub const DECIMAL_DIGITS: u8 = 38;
/// A batch ends when it reaches this many rows, or [`BATCH_BYTES`].
pub const BATCH_ROWS: usize = 8192;
pub const BATCH_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SqlType {
    Text,
    Bytes,
    Integer,
    Float,
    Decimal { scale: i8 },
    Date,
    Timestamp,
    Time,
    Boolean,
}

impl fmt::Display for SqlType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Text => f.write_str("VARCHAR"),
            Self::Bytes => f.write_str("BLOB"),
            Self::Integer => f.write_str("BIGINT"),
            Self::Float => f.write_str("DOUBLE"),
            Self::Decimal { scale } => write!(f, "DECIMAL({DECIMAL_DIGITS}, {scale})"),
            Self::Date => f.write_str("DATE"),
            Self::Timestamp => f.write_str("TIMESTAMP"),
            Self::Time => f.write_str("TIME"),
            Self::Boolean => f.write_str("BOOLEAN"),
        }
    }
}

pub struct NewColumn<'a> {
    pub name: &'a str,
    pub sql_type: SqlType,
}

/// Collects the values of one column. A value that does not suit the column's type is appended as a null.
pub enum Builder {
    Text(StringBuilder),
    Bytes(BinaryBuilder),
    Integer(Int64Builder),
    Float(Float64Builder),
    Decimal(Decimal128Builder),
    Date(Date32Builder),
    Timestamp(TimestampMicrosecondBuilder),
    Time(Time64MicrosecondBuilder),
    Boolean(BooleanBuilder),
}

/// Does the same thing whichever Arrow builder is inside.
macro_rules! with_inner {
    ($builder:expr, $name:ident => $action:expr) => {
        match $builder {
            Builder::Text($name) => $action,
            Builder::Bytes($name) => $action,
            Builder::Integer($name) => $action,
            Builder::Float($name) => $action,
            Builder::Decimal($name) => $action,
            Builder::Date($name) => $action,
            Builder::Timestamp($name) => $action,
            Builder::Time($name) => $action,
            Builder::Boolean($name) => $action,
        }
    };
}

impl Builder {
    pub fn new(sql_type: SqlType) -> Self {
        match sql_type {
            SqlType::Text => Self::Text(StringBuilder::new()),
            SqlType::Bytes => Self::Bytes(BinaryBuilder::new()),
            SqlType::Integer => Self::Integer(Int64Builder::new()),
            SqlType::Float => Self::Float(Float64Builder::new()),
            SqlType::Decimal { scale } => Self::Decimal(
                Decimal128Builder::new()
                    .with_data_type(DataType::Decimal128(DECIMAL_DIGITS, scale)),
            ),
            SqlType::Date => Self::Date(Date32Builder::new()),
            SqlType::Timestamp => Self::Timestamp(TimestampMicrosecondBuilder::new()),
            SqlType::Time => Self::Time(Time64MicrosecondBuilder::new()),
            SqlType::Boolean => Self::Boolean(BooleanBuilder::new()),
        }
    }

    pub fn null(&mut self) {
        with_inner!(self, builder => builder.append_null());
    }

    #[inline]
    pub fn text(&mut self, text: &str) {
        match self {
            Self::Text(builder) => builder.append_value(text),
            _ => self.bytes(text.as_bytes()),
        }
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        match self {
            Self::Bytes(builder) => builder.append_value(bytes),
            _ => self.null(),
        }
    }

    #[inline]
    pub fn integer(&mut self, value: i64) {
        match self {
            Self::Integer(builder) => builder.append_value(value),
            _ => self.float(value as f64),
        }
    }

    #[inline]
    pub fn float(&mut self, value: f64) {
        match self {
            Self::Float(builder) => builder.append_value(value),
            _ => self.null(),
        }
    }

    pub fn boolean(&mut self, value: bool) {
        match self {
            Self::Boolean(builder) => builder.append_value(value),
            _ => self.null(),
        }
    }

    pub fn decimal(&mut self, digits: i128) {
        match self {
            Self::Decimal(builder) => builder.append_value(digits),
            _ => self.null(),
        }
    }

    /// Counted since 1970, or since midnight for a time.
    #[inline]
    pub fn moment(&mut self, microseconds: i64) {
        match self {
            Self::Date(builder) => {
                let days = microseconds.div_euclid(MICROSECONDS_PER_DAY);
                builder.append_option(days.try_into().ok());
            }
            Self::Timestamp(builder) => builder.append_value(microseconds),
            Self::Time(builder) => builder.append_value(microseconds),
            _ => self.null(),
        }
    }

    /// Takes the values, and leaves it empty.
    pub fn finish(&mut self) -> ArrayRef {
        with_inner!(self, builder => Arc::new(builder.finish()))
    }
}

pub fn batch(columns: impl Iterator<Item = ArrayRef>) -> Result<RecordBatch> {
    // The appender goes by position, so the columns need no names.
    let columns = columns.map(|column| ("", column));
    RecordBatch::try_from_iter(columns).map_err(engine_problem)
}

/// Creates the table, in place of any of that name, and fills it.
pub fn write(
    connection: &Connection,
    table: &str,
    columns: &[NewColumn],
    batches: impl Iterator<Item = Result<RecordBatch>>,
) -> Result<()> {
    let execute = |sql: &str| connection.execute_batch(sql).map_err(engine_problem);
    let definitions: Vec<_> = columns
        .iter()
        .map(|column| {
            format!(
                "{} {}",
                DUCKDB.quoted_identifier(column.name),
                column.sql_type
            )
        })
        .collect();
    let name = DUCKDB.quoted_identifier(table);
    execute(&format!(
        "DROP TABLE IF EXISTS {name}; CREATE TABLE {name} ({})",
        definitions.join(", ")
    ))?;
    // Appending is one thread's work. With more, this one would spin while it waits for another.
    execute("SET threads = 1")?;
    let appended = append(connection, table, batches);
    let reset = execute("RESET threads");
    appended.and(reset)
}

fn append(
    connection: &Connection,
    table: &str,
    batches: impl Iterator<Item = Result<RecordBatch>>,
) -> Result<()> {
    let mut appender = connection.appender(table).map_err(engine_problem)?;
    for batch in batches {
        appender
            .append_record_batch(batch?)
            .map_err(engine_problem)?;
    }
    appender.flush().map_err(engine_problem)
}
