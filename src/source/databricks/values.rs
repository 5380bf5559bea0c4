//! Names the types of Databricks, and turns the strings that it sends into cells without losing a digit.

use jiff::Timestamp;
use jiff::tz::Offset;
use serde::Deserialize;
use serde_json::Number;

use crate::domain::{Value, cell_text};
use crate::source::caps::{MAX_NESTING, integer};
use crate::source::remote::cells;
use crate::source::remote::types::{Field, Notation, Type};

const NOTATION: Notation = Notation {
    opening: "<(",
    closing: ">)",
    quote: '`',
};
const INSTANT: &str = "TIMESTAMP WITH TIME ZONE";

#[derive(Deserialize)]
pub struct ColumnInfo {
    pub name: String,
    type_name: Option<String>,
    /// Only this describes what is inside a nested type.
    type_text: Option<String>,
    type_precision: Option<u8>,
    type_scale: Option<u8>,
}

impl ColumnInfo {
    pub fn column_type(&self) -> Type {
        if let (Some("DECIMAL"), Some(precision)) = (self.type_name.as_deref(), self.type_precision)
        {
            return Type::Scalar(format!(
                "DECIMAL({precision},{})",
                self.type_scale.unwrap_or(0)
            ));
        }
        let text = self.type_text.as_ref().or(self.type_name.as_ref());
        parse_type(text.map_or("STRING", String::as_str))
    }
}

/// Reads a type such as `ARRAY<STRUCT<at: TIMESTAMP NOT NULL>>`, in either case.
pub fn parse_type(text: &str) -> Type {
    parse_at_depth(text, 0)
}

fn parse_at_depth(text: &str, depth: usize) -> Type {
    // What follows a space, such as NOT NULL or a collation, changes nothing of the values.
    let text = NOTATION.split(text.trim(), ' ')[0];
    let (base, rest) = text.split_once(['<', '(']).unwrap_or((text, ""));
    let base = base.to_uppercase();
    if depth > MAX_NESTING {
        return Type::Scalar(base);
    }
    let arguments = NOTATION.split(rest.strip_suffix(['>', ')']).unwrap_or(rest), ',');
    let inner = |text: &str| Box::new(parse_at_depth(text, depth + 1));
    let name = match (base.as_str(), arguments.as_slice()) {
        ("ARRAY", [item]) => return Type::Array(inner(item)),
        ("MAP", [key, value]) => {
            return Type::Map {
                key: inner(key),
                value: inner(value),
            };
        }
        ("STRUCT", fields) => {
            return Type::Row(
                fields
                    .iter()
                    .filter_map(|field| parse_field(field, depth + 1))
                    .collect(),
            );
        }
        ("DECIMAL", [precision, scale]) => {
            return Type::Scalar(format!("DECIMAL({precision},{scale})"));
        }
        ("STRING" | "CHAR", _) => "VARCHAR",
        ("BYTE", _) => "TINYINT",
        ("SHORT", _) => "SMALLINT",
        ("INT" | "VOID" | "NULL", _) => "INTEGER",
        ("LONG", _) => "BIGINT",
        ("TIMESTAMP", _) => INSTANT,
        ("TIMESTAMP_NTZ", _) => "TIMESTAMP",
        ("BINARY", _) => "BLOB",
        (other, _) => other,
    };
    Type::Scalar(name.into())
}

fn parse_field(text: &str, depth: usize) -> Option<Field> {
    let [name, field_type, ..] = NOTATION.split(text, ':')[..] else {
        return None;
    };
    Some(Field {
        name: Some(NOTATION.unquoted(name)),
        field_type: parse_at_depth(field_type, depth),
    })
}

pub fn cells(types: &[Type], row: Vec<Value>) -> Vec<Value> {
    let cell = |(column_type, value): (&Type, Value)| match (column_type, &value) {
        (Type::Scalar(_), _) => converted(column_type, value),
        // A nested value is JSON in a string.
        (_, Value::String(json)) => {
            serde_json::from_str(json).map_or(value, |nested| column_type.cell(nested, converted))
        }
        _ => value,
    };
    types.iter().zip(row).map(cell).collect()
}

/// What cannot be converted, such as `NaN` or an interval, stays as the server wrote it.
fn converted(value_type: &Type, value: Value) -> Value {
    match (value_type, value) {
        (_, Value::Null) => Value::Null,
        (Type::Row(fields), Value::Object(mut entries)) => {
            for field in fields {
                if let Some(entry) = field.name.as_ref().and_then(|name| entries.get_mut(name)) {
                    *entry = field.field_type.cell(entry.take(), converted);
                }
            }
            entries.into()
        }
        (Type::Scalar(name), value) => scalar(name, &cell_text(&value)).unwrap_or(value),
        (_, value) => value,
    }
}

fn scalar(type_name: &str, text: &str) -> Option<Value> {
    match type_name {
        "BOOLEAN" => text.parse().ok().map(Value::Bool),
        "TINYINT" | "SMALLINT" | "INTEGER" | "BIGINT" => text.parse::<i64>().ok().map(integer),
        "FLOAT" | "DOUBLE" => Number::from_f64(text.parse().ok()?).map(Value::Number),
        "TIME" => cells::time(text),
        "TIMESTAMP" => cells::timestamp(text),
        INSTANT => {
            let instant: Timestamp = text.parse().ok()?;
            // A text that ends in Z is not read as a local time.
            cells::instant(
                instant,
                text.parse().unwrap_or(Offset::UTC.to_datetime(instant)),
            )
        }
        _ if type_name.starts_with("DECIMAL") => plain_decimal(text).map(Value::String),
        _ => None,
    }
}

/// Java writes a small decimal with an exponent, such as `0E-10` or `1.5E-7`.
fn plain_decimal(text: &str) -> Option<String> {
    let Some((mantissa, exponent)) = text.split_once("E-") else {
        return Some(text.to_owned());
    };
    let zeros = usize::from(exponent.parse::<u8>().ok()?).checked_sub(1)?;
    let sign = if mantissa.starts_with('-') { "-" } else { "" };
    Some(format!(
        "{sign}0.{}{}",
        "0".repeat(zeros),
        mantissa.replace(['-', '.'], "")
    ))
}
