//! Builds columns of values, and appends them to a DuckDB table.

use std::sync::Arc;

use duckdb::Connection;
use duckdb::arrow::array::{
    ArrayRef, BinaryBuilder, BooleanBuilder, Date32Builder, Decimal128Builder, Float64Builder,
    Int64Builder, RecordBatch, StringBuilder, Time64MicrosecondBuilder,
    TimestampMicrosecondBuilder,
};
use duckdb::arrow::datatypes::DataType;

use super::{Result, engine_problem};
use crate::domain::quoted_identifier;

/// In microseconds.
pub const DAY: i64 = 86_400_000_000;
/// A batch ends at either.
pub const BATCH_ROWS: usize = 8192;
pub const BATCH_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage {
    Text,
    Bytes,
    Integer,
    Float,
    Exact(i8),
    Date,
    Timestamp { is_zoned: bool },
    Time,
    Boolean,
}

impl Storage {
    fn sql(self) -> String {
        match self {
            Self::Text => "VARCHAR",
            Self::Bytes => "BLOB",
            Self::Integer => "BIGINT",
            Self::Float => "DOUBLE",
            Self::Exact(decimals) => return format!("DECIMAL(38, {decimals})"),
            Self::Date => "DATE",
            Self::Timestamp { is_zoned: false } => "TIMESTAMP",
            Self::Timestamp { is_zoned: true } => "TIMESTAMPTZ",
            Self::Time => "TIME",
            Self::Boolean => "BOOLEAN",
        }
        .into()
    }
}

/// Each method takes the values of the storages that it names. Any other would be a missing value.
pub enum Builder {
    Text(StringBuilder),
    Bytes(BinaryBuilder),
    Integer(Int64Builder),
    Float(Float64Builder),
    Exact(Decimal128Builder),
    Date(Date32Builder),
    Timestamp(TimestampMicrosecondBuilder),
    Time(Time64MicrosecondBuilder),
    Boolean(BooleanBuilder),
}

macro_rules! with_any {
    ($builder:expr, $name:ident => $action:expr) => {
        match $builder {
            Builder::Text($name) => $action,
            Builder::Bytes($name) => $action,
            Builder::Integer($name) => $action,
            Builder::Float($name) => $action,
            Builder::Exact($name) => $action,
            Builder::Date($name) => $action,
            Builder::Timestamp($name) => $action,
            Builder::Time($name) => $action,
            Builder::Boolean($name) => $action,
        }
    };
}

impl Builder {
    pub fn new(storage: Storage) -> Self {
        match storage {
            Storage::Text => Self::Text(StringBuilder::new()),
            Storage::Bytes => Self::Bytes(BinaryBuilder::new()),
            Storage::Integer => Self::Integer(Int64Builder::new()),
            Storage::Float => Self::Float(Float64Builder::new()),
            Storage::Exact(decimals) => Self::Exact(
                Decimal128Builder::new().with_data_type(DataType::Decimal128(38, decimals)),
            ),
            Storage::Date => Self::Date(Date32Builder::new()),
            Storage::Timestamp { is_zoned } => Self::Timestamp(
                TimestampMicrosecondBuilder::new().with_timezone_opt(is_zoned.then_some("UTC")),
            ),
            Storage::Time => Self::Time(Time64MicrosecondBuilder::new()),
            Storage::Boolean => Self::Boolean(BooleanBuilder::new()),
        }
    }

    pub fn null(&mut self) {
        with_any!(self, builder => builder.append_null());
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
            Self::Boolean(builder) => builder.append_value(value != 0),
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

    pub fn exact(&mut self, digits: i128) {
        match self {
            Self::Exact(builder) => builder.append_value(digits),
            _ => self.null(),
        }
    }

    /// Since 1970, or since midnight for a time.
    #[inline]
    pub fn moment(&mut self, microseconds: i64) {
        match self {
            Self::Date(builder) => {
                builder.append_option(microseconds.div_euclid(DAY).try_into().ok())
            }
            Self::Timestamp(builder) => builder.append_value(microseconds),
            Self::Time(builder) => builder.append_value(microseconds),
            _ => self.null(),
        }
    }
}

/// Takes what the builders hold, and leaves them empty.
pub fn batch<'a>(builders: impl Iterator<Item = &'a mut Builder>) -> Result<RecordBatch> {
    let arrays = builders.map(|builder| {
        (
            "",
            with_any!(builder, builder => Arc::new(builder.finish()) as ArrayRef),
        )
    });
    RecordBatch::try_from_iter(arrays).map_err(engine_problem)
}

/// Creates the table, in place of any of that name.
pub fn write<'a>(
    connection: &Connection,
    table: &str,
    columns: impl Iterator<Item = (&'a str, Storage)>,
    batches: impl Iterator<Item = Result<RecordBatch>>,
) -> Result<()> {
    let columns: Vec<_> = columns
        .map(|(name, storage)| format!("{} {}", quoted_identifier(name), storage.sql()))
        .collect();
    let name = quoted_identifier(table);
    let create = format!(
        "DROP TABLE IF EXISTS {name}; CREATE TABLE {name} ({})",
        columns.join(", ")
    );
    connection.execute_batch(&create).map_err(engine_problem)?;
    // Appending is one thread's work. With more, this one would spin while it waits for another.
    connection
        .execute_batch("SET threads = 1")
        .map_err(engine_problem)?;
    let appended = connection
        .appender(table)
        .map_err(engine_problem)
        .and_then(|mut appender| {
            for batch in batches {
                appender
                    .append_record_batch(batch?)
                    .map_err(engine_problem)?;
            }
            appender.flush().map_err(engine_problem)
        });
    appended.and(
        connection
            .execute_batch("RESET threads")
            .map_err(engine_problem),
    )
}
