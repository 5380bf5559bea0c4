//! Turns DuckDB's common types into cells, without losing a digit.

use duckdb::arrow::array::{Array, ArrayRef, AsArray, StructArray};
use duckdb::arrow::datatypes::{
    self as arrow, ArrowTimestampType, DataType, TimeUnit, TimestampMicrosecondType,
    TimestampMillisecondType, TimestampNanosecondType, TimestampSecondType,
};
use duckdb::arrow::temporal_conversions::{as_datetime, date32_to_datetime, time64us_to_time};
use duckdb::core::{LogicalTypeHandle, LogicalTypeId as Id};
use jiff::tz::TimeZone;
use serde_json::Map;

use super::errors::failed;
use crate::domain::{Column, QueryError, Value, instant};
use crate::source::caps::{MAX_NESTING, integer};
use crate::sql::DUCKDB;

// DuckDB stores an infinite date or timestamp as the largest value, and the opposite one as its
// negative.
const INFINITE_DAYS: i32 = i32::MAX;
const INFINITE_TICKS: i64 = i64::MAX;

/// The SQL name of a type that [`cell`] converts.
pub fn convertible_type(logical: &LogicalTypeHandle) -> Option<String> {
    type_name(logical, 0)
}

fn type_name(logical: &LogicalTypeHandle, depth: usize) -> Option<String> {
    let name = match logical.try_id().ok()? {
        Id::Boolean => "BOOLEAN",
        Id::Tinyint => "TINYINT",
        Id::Smallint => "SMALLINT",
        Id::Integer => "INTEGER",
        Id::Bigint => "BIGINT",
        Id::UTinyint => "UTINYINT",
        Id::USmallint => "USMALLINT",
        Id::UInteger => "UINTEGER",
        Id::UBigint => "UBIGINT",
        // Inside a list or a struct, Arrow cannot tell it from a DECIMAL.
        Id::Hugeint if depth == 0 => "HUGEINT",
        Id::Float => "FLOAT",
        Id::Double => "DOUBLE",
        Id::Uuid => "UUID",
        Id::Date => "DATE",
        Id::Time => "TIME",
        Id::Timestamp => "TIMESTAMP",
        Id::TimestampNs => "TIMESTAMP_NS",
        Id::TimestampMs => "TIMESTAMP_MS",
        Id::TimestampS => "TIMESTAMP_S",
        Id::TimestampTZ => "TIMESTAMP WITH TIME ZONE",
        Id::Varchar => return Some(logical.get_alias().unwrap_or_else(|| "VARCHAR".into())),
        Id::Decimal => {
            let width = logical.decimal_width();
            let scale = logical.decimal_scale();
            return Some(format!("DECIMAL({width},{scale})"));
        }
        Id::List if depth < MAX_NESTING => {
            return Some(format!("{}[]", type_name(&logical.child(0), depth + 1)?));
        }
        Id::Struct if depth < MAX_NESTING => return struct_type_name(logical, depth),
        _ => return None,
    };
    Some(name.into())
}

fn struct_type_name(logical: &LogicalTypeHandle, depth: usize) -> Option<String> {
    let mut fields = Vec::new();
    for index in 0..logical.num_children() {
        let name = logical.child_name(index);
        // row(1, 2) has unnamed fields, which a JSON object cannot hold.
        if name.is_empty() {
            return None;
        }
        let field_type = type_name(&logical.child(index), depth + 1)?;
        fields.push(format!("{} {field_type}", DUCKDB.identifier(&name)));
    }
    Some(format!("STRUCT({})", fields.join(", ")))
}

pub fn cell(array: &ArrayRef, row: usize, column: &Column) -> Result<Value, QueryError> {
    // Arrow holds a HUGEINT as a decimal.
    if let Some(decimals) = array.as_primitive_opt::<arrow::Decimal128Type>()
        && column.is_integer()
        && decimals.is_valid(row)
    {
        return Ok(integer(decimals.value(row)));
    }
    convert(array, row).ok_or_else(|| {
        let name = DUCKDB.identifier(&column.name);
        failed(format!(
            "A value of {name} cannot be shown. Cast it to VARCHAR."
        ))
    })
}

fn convert(array: &dyn Array, row: usize) -> Option<Value> {
    macro_rules! read {
        ($kind:ident) => {
            array.as_primitive::<arrow::$kind>().value(row)
        };
    }
    if array.is_null(row) {
        return Some(Value::Null);
    }
    Some(match array.data_type() {
        DataType::Boolean => array.as_boolean().value(row).into(),
        DataType::Int8 => read!(Int8Type).into(),
        DataType::Int16 => read!(Int16Type).into(),
        DataType::Int32 => read!(Int32Type).into(),
        DataType::Int64 => integer(read!(Int64Type)),
        DataType::UInt8 => read!(UInt8Type).into(),
        DataType::UInt16 => read!(UInt16Type).into(),
        DataType::UInt32 => read!(UInt32Type).into(),
        DataType::UInt64 => integer(read!(UInt64Type)),
        // It goes through text, so that 0.1 does not widen to 0.10000000149.
        DataType::Float32 => float(read!(Float32Type).to_string().parse().ok()?),
        DataType::Float64 => float(read!(Float64Type)),
        DataType::Decimal128(..) => array
            .as_primitive::<arrow::Decimal128Type>()
            .value_as_string(row)
            .into(),
        DataType::Utf8 => array.as_string::<i32>().value(row).into(),
        DataType::Date32 => date(read!(Date32Type))?,
        DataType::Time64(TimeUnit::Microsecond) => time(read!(Time64MicrosecondType)),
        DataType::Timestamp(unit, zone) => {
            let zone = zone.as_deref();
            match unit {
                TimeUnit::Second => timestamp::<TimestampSecondType>(array, row, zone)?,
                TimeUnit::Millisecond => timestamp::<TimestampMillisecondType>(array, row, zone)?,
                TimeUnit::Microsecond => timestamp::<TimestampMicrosecondType>(array, row, zone)?,
                TimeUnit::Nanosecond => timestamp::<TimestampNanosecondType>(array, row, zone)?,
            }
        }
        DataType::List(_) => list(&array.as_list::<i32>().value(row))?,
        DataType::Struct(_) => object(array.as_struct(), row)?,
        _ => return None,
    })
}

fn list(items: &dyn Array) -> Option<Value> {
    (0..items.len())
        .map(|index| convert(items, index))
        .collect()
}

fn object(structs: &StructArray, row: usize) -> Option<Value> {
    let mut object = Map::new();
    for (field, values) in structs.fields().iter().zip(structs.columns()) {
        object.insert(field.name().clone(), convert(values, row)?);
    }
    Some(object.into())
}

fn float(number: f64) -> Value {
    match number {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ if number.is_nan() => "NaN".into(),
        _ => number.into(),
    }
}

fn date(days: i32) -> Option<Value> {
    let text = match days {
        INFINITE_DAYS => "infinity".into(),
        _ if days == -INFINITE_DAYS => "-infinity".into(),
        _ => date32_to_datetime(days)?.date().to_string(),
    };
    Some(text.into())
}

fn time(microseconds: i64) -> Value {
    match time64us_to_time(microseconds) {
        Some(time) => time.to_string().into(),
        // DuckDB allows the end of the day, and Arrow does not.
        None => "24:00:00".into(),
    }
}

/// An instant is stored in UTC, and comes with the name of the zone that SQL works in.
fn timestamp<T: ArrowTimestampType>(
    array: &dyn Array,
    row: usize,
    zone: Option<&str>,
) -> Option<Value> {
    let ticks = array.as_primitive::<T>().value(row);
    let text = match ticks {
        INFINITE_TICKS => "infinity".into(),
        _ if ticks == -INFINITE_TICKS => "-infinity".into(),
        _ => {
            let moment = as_datetime::<T>(ticks)?;
            let clock = format!("{}T{}", moment.date(), moment.time());
            match zone {
                Some(zone) => in_zone(clock + "Z", zone),
                None => clock,
            }
        }
    };
    Some(text.into())
}

fn in_zone(in_utc: String, zone: &str) -> String {
    match (in_utc.parse(), TimeZone::get(zone)) {
        (Ok(moment), Ok(zone)) => instant::text(moment, zone.to_offset(moment)),
        _ => in_utc,
    }
}
