//! Reads the jail's reply. The code can write a reply of its own, so every part is checked.

use serde::Deserialize;

use super::cell_types::CellType;
use super::{Fault, Limits};
use crate::domain::text::clip;
use crate::domain::{Column, Table, Value};

pub const MAX_COLUMNS: usize = 200;
const MAX_NAME_BYTES: usize = 200;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply {
    Table(ReplyTable),
    Exception {
        ancestry: Vec<String>,
        line: Option<i64>,
        traceback: String,
    },
    OutOfMemory,
    NoResult,
}

#[derive(Deserialize)]
struct ReplyTable {
    columns: Vec<Column>,
    rows: Vec<Vec<Value>>,
    truncated: bool,
}

pub fn read(reply: &[u8], code: &str, limits: Limits) -> Result<Table, Fault> {
    // serde_json limits the depth, and the caller has limited the size.
    match serde_json::from_slice(reply).map_err(|_| Fault::crashed())? {
        Reply::Table(table) => checked_table(table, limits).ok_or_else(Fault::crashed),
        Reply::Exception {
            ancestry,
            line,
            traceback,
        } => Err(Fault::exception(&ancestry, line, &traceback, code)),
        Reply::OutOfMemory => Err(Fault::memory(limits)),
        Reply::NoResult => Err(Fault::no_result()),
    }
}

/// Returns `None` for a table that the runner would never have written.
fn checked_table(mut table: ReplyTable, limits: Limits) -> Option<Table> {
    if table.rows.len() > limits.result_rows {
        return None;
    }
    if table.columns.is_empty() || table.columns.len() > MAX_COLUMNS {
        return None;
    }
    let mut types = Vec::new();
    for column in &mut table.columns {
        types.push(CellType::named(&column.sql_type)?);
        column.name = clip(&column.name, MAX_NAME_BYTES).into();
    }
    if !table.rows.iter().all(|row| row_fits(row, &types)) {
        return None;
    }
    Some(Table {
        columns: table.columns,
        rows: table.rows,
        truncated: table.truncated,
        limit_reached: false,
    })
}

fn row_fits(row: &[Value], types: &[CellType]) -> bool {
    if row.len() != types.len() {
        return false;
    }
    row.iter()
        .zip(types)
        .all(|(cell, cell_type)| cell_type.accepts(cell))
}

#[cfg(test)]
mod tests {
    use std::iter::zip;

    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use serde_json::json;

    use super::*;
    use crate::sandbox::FaultKind;
    use crate::testing::seeded;

    const CODE: &str = "a = 1\nb = 2\nc = 3";
    const MAX_ROWS: usize = 2;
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
                result_rows: MAX_ROWS,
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

    #[derive(Clone, Debug)]
    struct Sample {
        cell: Value,
        /// The one type other than VARCHAR that may hold the cell.
        own_type: Option<&'static str>,
    }

    impl Sample {
        fn fits(&self, sql_type: &str) -> bool {
            self.cell.is_null()
                || self.own_type == Some(sql_type)
                || (sql_type == "VARCHAR" && self.cell.is_string())
        }
    }

    /// Half of the cells are NULL, so that valid tables are common.
    fn sample() -> impl Strategy<Value = Sample> {
        let typed = |cell, sql_type| Sample {
            cell,
            own_type: Some(sql_type),
        };
        let untyped = |cell| Sample {
            cell,
            own_type: None,
        };
        let samples = vec![
            typed(json!(true), "BOOLEAN"),
            typed(json!(-7), "BIGINT"),
            typed(json!("9007199254740993"), "BIGINT"),
            typed(json!(0.5), "DOUBLE"),
            typed(json!("-Infinity"), "DOUBLE"),
            typed(json!("2024-02-29"), "DATE"),
            typed(json!("2024-02-29T10:00:00.250000"), "TIMESTAMP"),
            typed(json!("2024-02-29T10:00:00Z"), "TIMESTAMP WITH TIME ZONE"),
            untyped(json!(9_007_199_254_740_993_u64)),
            untyped(json!("7")),
            untyped(json!("2023-02-29")),
            untyped(json!("2024-02-29T10:00:00[u-ca=secret]")),
            untyped(json!([1])),
            untyped(json!({"a": 1})),
        ];
        prop_oneof![Just(untyped(Value::Null)), select(samples)]
    }

    fn is_valid(types: &[&str], rows: &[Vec<Sample>]) -> bool {
        if types.is_empty() || types.contains(&"secret") || rows.len() > MAX_ROWS {
            return false;
        }
        rows.iter().all(|row| {
            row.len() == types.len()
                && zip(row, types).all(|(sample, sql_type)| sample.fits(sql_type))
        })
    }

    fn cells(row: &[Sample]) -> Value {
        row.iter().map(|sample| sample.cell.clone()).collect()
    }

    proptest! {
        #![proptest_config(seeded(4000))]

        #[test]
        fn a_table_is_accepted_exactly_when_it_is_flat_typed_and_within_the_cap(
            types in vec(select(&TYPES[..]), 0..3),
            rows in vec(vec(sample(), 1..3), 0..4),
        ) {
            let reply = table(&types, &rows.iter().map(|row| cells(row)).collect());
            prop_assert_eq!(read_json(&reply).is_ok(), is_valid(&types, &rows));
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
