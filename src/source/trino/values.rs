//! Turns the JSON that Trino sends into cells, without losing a digit.

use std::collections::HashSet;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use crate::domain::Value;
use crate::source::caps::integer;
use crate::source::remote::cells;
use crate::source::remote::types::{Field, Type};

pub fn cells(types: &[Type], row: Vec<Value>) -> Vec<Value> {
    types
        .iter()
        .zip(row)
        .map(|(column_type, value)| column_type.cell(value, converted))
        .collect()
}

/// What cannot be converted, such as a time in picoseconds, stays as the server wrote it.
fn converted(value_type: &Type, value: Value) -> Value {
    match (value_type, value) {
        (Type::Row(fields), Value::Array(items)) => row(fields, items),
        (Type::Scalar(name), value) => scalar(name, &value).unwrap_or(value),
        (_, value) => value,
    }
}

fn scalar(type_name: &str, value: &Value) -> Option<Value> {
    match type_name {
        "BIGINT" => value.as_i64().map(integer),
        "TIME" => cells::time(value.as_str()?),
        "TIMESTAMP" => cells::timestamp(value.as_str()?),
        "TIMESTAMP WITH TIME ZONE" => instant(value.as_str()?),
        _ => None,
    }
}

/// Trino writes a local time and its zone. When the clocks go back, a time such as 02:30 happens
/// twice, and so gives no instant.
fn instant(text: &str) -> Option<Value> {
    let (clock, zone) = text.rsplit_once(' ')?;
    let local: DateTime = clock.parse().ok()?;
    let instant: Timestamp = if zone.starts_with(['+', '-']) {
        format!("{clock}{zone}").parse().ok()?
    } else {
        let zone = TimeZone::get(zone).ok()?;
        zone.to_ambiguous_timestamp(local).unambiguous().ok()?
    };
    cells::instant(instant, local)
}

/// A row becomes an object if each field has a name of its own, and otherwise a list.
fn row(fields: &[Field], items: Vec<Value>) -> Value {
    let names: Vec<_> = fields
        .iter()
        .filter_map(|field| field.name.as_deref())
        .collect();
    let distinct_names: HashSet<_> = names.iter().collect();
    let cells = fields
        .iter()
        .zip(items)
        .map(|(field, item)| field.field_type.cell(item, converted));
    if distinct_names.len() == fields.len() {
        names.into_iter().zip(cells).collect()
    } else {
        cells.collect()
    }
}
