//! Turns DuckDB's common types into cells, without losing a digit.

use duckdb::arrow::array::{Array, ArrayRef, AsArray};
use duckdb::arrow::datatypes::{self as arrow, DataType, TimeUnit};
use duckdb::arrow::temporal_conversions::{as_datetime, date32_to_datetime, time64us_to_time};
use duckdb::core::{LogicalTypeHandle, LogicalTypeId as Id};

use super::failed;
use crate::domain::{Column, QueryError, Value, identifier};
use crate::source::caps::{MAX_NESTING, integer};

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
            return Some(format!(
                "DECIMAL({},{})",
                logical.decimal_width(),
                logical.decimal_scale()
            ));
        }
        Id::List if depth < MAX_NESTING => {
            return Some(format!("{}[]", type_name(&logical.child(0), depth + 1)?));
        }
        Id::Struct if depth < MAX_NESTING => {
            let field = |index| {
                // row(1, 2) has unnamed fields, which an object cannot hold.
                let name = Some(logical.child_name(index)).filter(|name| !name.is_empty())?;
                Some(format!(
                    "{} {}",
                    identifier(&name),
                    type_name(&logical.child(index), depth + 1)?
                ))
            };
            let fields: Vec<_> = (0..logical.num_children())
                .map(field)
                .collect::<Option<_>>()?;
            return Some(format!("STRUCT({})", fields.join(", ")));
        }
        _ => return None,
    };
    Some(name.into())
}

pub fn cell(array: &ArrayRef, row: usize, column: &Column) -> Result<Value, QueryError> {
    let value = match array.as_primitive_opt::<arrow::Decimal128Type>() {
        Some(huge) if column.is_integer() && huge.is_valid(row) => Some(integer(huge.value(row))),
        _ => convert(array, row),
    };
    value.ok_or_else(|| {
        failed(format!(
            "A value of {} cannot be shown. Cast it to VARCHAR.",
            identifier(&column.name)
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
        // Through text, so that 0.1 does not widen to 0.10000000149.
        DataType::Float32 => float(read!(Float32Type).to_string().parse().ok()?),
        DataType::Float64 => float(read!(Float64Type)),
        DataType::Decimal128(..) => array
            .as_primitive::<arrow::Decimal128Type>()
            .value_as_string(row)
            .into(),
        DataType::Utf8 => array.as_string::<i32>().value(row).into(),
        DataType::Date32 => match read!(Date32Type) {
            days if days.unsigned_abs() == i32::MAX.unsigned_abs() => endless(days > 0),
            days => date32_to_datetime(days)?.date().to_string().into(),
        },
        DataType::Time64(TimeUnit::Microsecond) => time64us_to_time(read!(Time64MicrosecondType))
            .map_or("24:00:00".into(), |time| time.to_string().into()),
        DataType::Timestamp(unit, zone) => match unit {
            TimeUnit::Second => {
                timestamp::<arrow::TimestampSecondType>(array, row, zone.is_some())?
            }
            TimeUnit::Millisecond => {
                timestamp::<arrow::TimestampMillisecondType>(array, row, zone.is_some())?
            }
            TimeUnit::Microsecond => {
                timestamp::<arrow::TimestampMicrosecondType>(array, row, zone.is_some())?
            }
            TimeUnit::Nanosecond => {
                timestamp::<arrow::TimestampNanosecondType>(array, row, zone.is_some())?
            }
        },
        DataType::List(_) => {
            let items = array.as_list::<i32>().value(row);
            (0..items.len())
                .map(|index| convert(&items, index))
                .collect::<Option<Value>>()?
        }
        DataType::Struct(fields) => (fields.iter().zip(array.as_struct().columns()))
            .map(|(field, values)| Some((field.name().clone(), convert(values, row)?)))
            .collect::<Option<Value>>()?,
        _ => return None,
    })
}

fn float(number: f64) -> Value {
    match number {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ if number.is_nan() => "NaN".into(),
        _ => number.into(),
    }
}

fn timestamp<T: arrow::ArrowTimestampType>(
    array: &dyn Array,
    row: usize,
    is_utc: bool,
) -> Option<Value> {
    let ticks = array.as_primitive::<T>().value(row);
    if ticks.unsigned_abs() == i64::MAX.unsigned_abs() {
        return Some(endless(ticks > 0));
    }
    let moment = as_datetime::<T>(ticks)?;
    Some(
        format!(
            "{}T{}{}",
            moment.date(),
            moment.time(),
            if is_utc { "Z" } else { "" }
        )
        .into(),
    )
}

fn endless(is_future: bool) -> Value {
    if is_future { "infinity" } else { "-infinity" }.into()
}
