//! Reads the jail's reply. The code can write it by hand, so every part is checked.

use jiff::civil::{Date, DateTime};
use serde::Deserialize;

use super::{Fault, Limits};
use crate::domain::text::clip;
use crate::domain::{Column, Table, Value};

pub const MAX_COLUMNS: usize = 200;
const MAX_NAME_BYTES: usize = 200;
const LARGEST_SAFE_INTEGER: u128 = 1 << 53;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply {
    Table {
        columns: Vec<Column>,
        rows: Vec<Vec<Value>>,
        truncated: bool,
    },
    Exception {
        ancestry: Vec<String>,
        line: Option<i64>,
        traceback: String,
    },
    OutOfMemory,
    NoResult,
}

pub fn read(reply: &[u8], code: &str, limits: Limits) -> Result<Table, Fault> {
    // serde_json bounds the depth, and the caller the size.
    match serde_json::from_slice(reply).map_err(|_| Fault::crashed())? {
        Reply::Table {
            mut columns,
            rows,
            truncated,
        } => {
            if rows.len() > limits.result_rows || !is_well_formed(&columns, &rows) {
                return Err(Fault::crashed());
            }
            for column in &mut columns {
                column.name = clip(&column.name, MAX_NAME_BYTES).into();
            }
            Ok(Table {
                columns,
                rows,
                truncated,
                limit_reached: false,
            })
        }
        Reply::Exception {
            ancestry,
            line,
            traceback,
        } => Err(Fault::exception(&ancestry, line, &traceback, code)),
        Reply::OutOfMemory => Err(Fault::memory(limits)),
        Reply::NoResult => Err(Fault::no_result()),
    }
}

fn is_well_formed(columns: &[Column], rows: &[Vec<Value>]) -> bool {
    let Some(checks) = columns
        .iter()
        .map(|column| cell_check(&column.sql_type))
        .collect::<Option<Vec<_>>>()
    else {
        return false;
    };
    let fits = |row: &Vec<Value>| {
        row.len() == checks.len()
            && row
                .iter()
                .zip(&checks)
                .all(|(cell, check)| cell.is_null() || check(cell))
    };
    (1..=MAX_COLUMNS).contains(&columns.len()) && rows.iter().all(fits)
}

fn cell_check(sql_type: &str) -> Option<fn(&Value) -> bool> {
    Some(match sql_type {
        "BOOLEAN" => Value::is_boolean,
        "VARCHAR" => Value::is_string,
        "BIGINT" | "HUGEINT" => is_integer,
        "DOUBLE" => |cell| cell.is_f64() || matches!(cell.as_str(), Some("Infinity" | "-Infinity")),
        "DATE" => |cell| cell.as_str().is_some_and(is_date),
        "TIMESTAMP" => |cell| cell.as_str().is_some_and(is_timestamp),
        "TIMESTAMP WITH TIME ZONE" => |cell| {
            cell.as_str()
                .and_then(|utc| utc.strip_suffix('Z'))
                .is_some_and(is_timestamp)
        },
        _ => return None,
    })
}

fn is_integer(cell: &Value) -> bool {
    match cell {
        Value::String(digits) => (digits.parse::<i128>()).is_ok_and(|number| {
            number.unsigned_abs() > LARGEST_SAFE_INTEGER && number.to_string() == *digits
        }),
        _ => cell
            .as_i64()
            .is_some_and(|number| u128::from(number.unsigned_abs()) <= LARGEST_SAFE_INTEGER),
    }
}

fn is_date(text: &str) -> bool {
    text.parse::<Date>()
        .is_ok_and(|date| date.to_string() == text)
}

/// Written back and compared, because the parser also takes offsets and free-text annotations.
fn is_timestamp(text: &str) -> bool {
    let is_written_so = |moment: DateTime| {
        [0, 6, 9]
            .iter()
            .any(|digits| format!("{moment:.digits$}") == text)
    };
    text.parse().is_ok_and(is_written_so)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use serde_json::json;

    use super::*;
    use crate::sandbox::FaultKind;
    use crate::testing::seeded;

    const CODE: &str = "a = 1\nb = 2\nc = 3";
    const TYPES: [&str; 8] = [
        "BOOLEAN",
        "BIGINT",
        "DOUBLE",
        "DATE",
        "TIMESTAMP",
        "TIMESTAMP WITH TIME ZONE",
        "VARCHAR",
        "secret",
    ];

    fn read_json(reply: &Value) -> Result<Table, Fault> {
        read(
            reply.to_string().as_bytes(),
            CODE,
            Limits {
                result_rows: 2,
                ..Limits::default()
            },
        )
    }

    fn table(types: &[&str], rows: &Value) -> Value {
        let columns: Vec<_> = types
            .iter()
            .map(|sql_type| json!({"name": "a", "sql_type": sql_type}))
            .collect();
        json!({"table": {"columns": columns, "rows": rows, "truncated": false}})
    }

    /// A cell, with the one type other than VARCHAR that may hold it.
    type Sample = (Value, Option<&'static str>);

    fn fits((cell, &sql_type): (&Option<Sample>, &&str)) -> bool {
        cell.as_ref().is_none_or(|(cell, own)| {
            *own == Some(sql_type) || sql_type == "VARCHAR" && cell.is_string()
        })
    }

    fn cells() -> Vec<Sample> {
        vec![
            (json!(true), Some("BOOLEAN")),
            (json!(-7), Some("BIGINT")),
            (json!("9007199254740993"), Some("BIGINT")),
            (json!(0.5), Some("DOUBLE")),
            (json!("-Infinity"), Some("DOUBLE")),
            (json!("2024-02-29"), Some("DATE")),
            (json!("2024-02-29T10:00:00.250000"), Some("TIMESTAMP")),
            (
                json!("2024-02-29T10:00:00Z"),
                Some("TIMESTAMP WITH TIME ZONE"),
            ),
            (json!(9_007_199_254_740_993_u64), None),
            (json!("7"), None),
            (json!("2023-02-29"), None),
            (json!("2024-02-29T10:00:00[u-ca=secret]"), None),
            (json!([1]), None),
            (json!({"a": 1}), None),
        ]
    }

    proptest! {
        #![proptest_config(seeded(4000))]

        #[test]
        fn a_table_is_accepted_exactly_when_it_is_flat_typed_and_within_the_cap(
            types in vec(select(&TYPES[..]), 0..3),
            rows in vec(vec(prop::option::of(select(cells())), 1..3), 0..4),
        ) {
            let is_valid = !types.is_empty() && !types.contains(&"secret") && rows.len() <= 2
                && rows.iter().all(|row| row.len() == types.len() && row.iter().zip(&types).all(fits));
            let bare = |row: Vec<Option<Sample>>| Value::from_iter(row.into_iter().map(|cell| Some(cell?.0)));
            prop_assert_eq!(read_json(&table(&types, &rows.into_iter().map(bare).collect())).is_ok(), is_valid);
        }

        #[test]
        fn a_redacted_exception_holds_nothing_that_the_code_wrote(
            name in "(KeyError)?\\PC{0,8}", line in prop_oneof![-2..6_i64, any::<i64>()], traceback in "\\PC*",
        ) {
            let reply = json!({"exception": {"ancestry": [name, "KeyError"], "line": line, "traceback": traceback}});
            let place = if (1..=3).contains(&line) { format!(" at line {line}") } else { String::new() };
            prop_assert_eq!(read_json(&reply).unwrap_err().redacted, format!("KeyError{place}"));
        }

        #[test]
        fn a_damaged_reply_is_read_without_panic(place: prop::sample::Index, damage: [u8; 2]) {
            let rows = json!([["2024-02-29", "9007199254740993"]]);
            let mut reply = table(&["DATE", "BIGINT"], &rows).to_string().into_bytes();
            let place = place.index(reply.len());
            reply.splice(place..=place, damage);
            if let Err(fault) = read(&reply, CODE, Limits::default()) {
                prop_assert_eq!(fault, Fault::crashed());
            }
        }
    }

    #[test]
    fn deep_or_wide_replies_are_refused() {
        let deep = format!(r#"{{"table":{{"rows":{}"#, "[".repeat(100_000));
        assert_eq!(
            read(deep.as_bytes(), CODE, Limits::default())
                .unwrap_err()
                .kind,
            FaultKind::Crashed
        );
        assert!(read_json(&table(&["DATE"; MAX_COLUMNS], &json!([]))).is_ok());
        assert!(read_json(&table(&["DATE"; MAX_COLUMNS + 1], &json!([]))).is_err());
    }
}
