//! The column types that a result may have, and the exact form that a cell of each must take.

use jiff::civil::{Date, DateTime};

use crate::domain::Value;

/// Larger integers are sent as strings, because a JSON reader may round them.
const LARGEST_SAFE_INTEGER: u128 = 1 << 53;
/// pandas writes a time with no decimals, with microseconds or with nanoseconds.
const SECOND_DECIMALS: &[usize] = &[0, 6, 9];

#[derive(Clone, Copy)]
pub enum CellType {
    Boolean,
    Text,
    Integer,
    Double,
    Date,
    Timestamp,
    UtcTimestamp,
}

impl CellType {
    pub fn named(sql_type: &str) -> Option<Self> {
        match sql_type {
            "BOOLEAN" => Some(Self::Boolean),
            "VARCHAR" => Some(Self::Text),
            "BIGINT" | "HUGEINT" => Some(Self::Integer),
            "DOUBLE" => Some(Self::Double),
            "DATE" => Some(Self::Date),
            "TIMESTAMP" => Some(Self::Timestamp),
            "TIMESTAMP WITH TIME ZONE" => Some(Self::UtcTimestamp),
            _ => None,
        }
    }

    pub fn accepts(self, cell: &Value) -> bool {
        match (self, cell) {
            (_, Value::Null) => true,
            (Self::Boolean, Value::Bool(_)) => true,
            (Self::Text, Value::String(_)) => true,
            (Self::Integer, Value::Number(number)) => number.as_i64().is_some_and(is_safe_integer),
            (Self::Integer, Value::String(text)) => is_large_integer(text),
            (Self::Double, Value::Number(number)) => number.is_f64(),
            (Self::Double, Value::String(text)) => text == "Infinity" || text == "-Infinity",
            (Self::Date, Value::String(text)) => is_date(text),
            (Self::Timestamp, Value::String(text)) => is_timestamp(text),
            (Self::UtcTimestamp, Value::String(text)) => {
                text.strip_suffix('Z').is_some_and(is_timestamp)
            }
            _ => false,
        }
    }
}

fn is_safe_integer(number: i64) -> bool {
    u128::from(number.unsigned_abs()) <= LARGEST_SAFE_INTEGER
}

// The functions below write the value back and compare it with the text, because the parsers accept more than the
// runner writes: signs, offsets, and even free text in annotations.

fn is_large_integer(text: &str) -> bool {
    let Ok(number) = text.parse::<i128>() else {
        return false;
    };
    number.unsigned_abs() > LARGEST_SAFE_INTEGER && number.to_string() == text
}

fn is_date(text: &str) -> bool {
    text.parse::<Date>()
        .is_ok_and(|date| date.to_string() == text)
}

fn is_timestamp(text: &str) -> bool {
    let Ok(timestamp) = text.parse::<DateTime>() else {
        return false;
    };
    SECOND_DECIMALS
        .iter()
        .any(|decimals| format!("{timestamp:.decimals$}") == text)
}
