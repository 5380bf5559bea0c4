//! Notices a table that has a column for each month, and can turn it into one with a row for each.

use std::collections::BTreeMap;

use duckdb::Connection;

use super::names::distinct_names;
use super::plan::PlannedColumn;
use super::total_labels::TotalLabel;
use super::typing::ColumnType;
use crate::domain::{Choices, MONTH_COLUMN, Remark, RemarkKind, VALUE_COLUMN};
use crate::import::Result;
use crate::import::cell::is_month;
use crate::import::native::is_empty_column;
use crate::import::problem::engine_problem;
use crate::sql::DUCKDB;

const MIN_MONTHS: usize = 3;

pub fn arrange(
    connection: &Connection,
    table: &str,
    columns: &[PlannedColumn],
    choices: &Choices,
) -> Result<Option<Remark>> {
    let (months, others): (Vec<_>, Vec<_>) =
        columns.iter().partition(|column| is_month(&column.name));
    let numeric_months = months.iter().filter(|month| is_numeric(month)).count();
    // The owner may have had the values read as text or as dates.
    let is_chosen = choices.for_month_values().is_some();
    if months.len() < MIN_MONTHS || (numeric_months * 2 < months.len() && !is_chosen) {
        return Ok(None);
    }
    let mut kind = RemarkKind::MonthColumns;
    if choices.one_row_per_month {
        unpivot(
            connection,
            &DUCKDB.quoted_identifier(table),
            &months,
            &others,
        )
        .map_err(engine_problem)?;
        kind = RemarkKind::Unpivoted;
    }
    Ok(Some(Remark::new(kind, "").counting(months.len())))
}

/// The values of the months keep their unit once they are in one column.
pub fn add_unit_of_values(units: &mut BTreeMap<String, String>) {
    if let Some((_, unit)) = units.iter().find(|(name, _)| is_month(name)) {
        let unit = unit.clone();
        units.entry(VALUE_COLUMN.into()).or_insert(unit);
    }
}

fn unpivot(
    connection: &Connection,
    quoted_table: &str,
    months: &[&PlannedColumn],
    others: &[&PlannedColumn],
) -> duckdb::Result<()> {
    // If one month has a word in it, all the values become text, so that nothing is lost.
    let has_text = months
        .iter()
        .any(|month| !is_numeric(month) && !is_empty_column(connection, quoted_table, &month.name));
    let first_type = months[0].column_type.sql_type();
    let value_type = match has_text {
        false => "DOUBLE".into(),
        true if months
            .iter()
            .all(|month| month.column_type.sql_type() == first_type) =>
        {
            first_type.to_string()
        }
        true => "VARCHAR".into(),
    };
    let labels: Vec<_> = months
        .iter()
        .map(|month| DUCKDB.literal(&month.name))
        .collect();
    let values: Vec<_> = months
        .iter()
        .map(|month| format!("{}::{value_type}", DUCKDB.quoted_identifier(&month.name)))
        .collect();

    // A column of totals is left out, since it would be repeated on each month's row.
    let kept = others
        .iter()
        .filter(|column| TotalLabel::of(&column.name).is_none());
    let mut names: Vec<_> = kept.map(|column| column.name.clone()).collect();
    names.extend([MONTH_COLUMN.into(), VALUE_COLUMN.into()]);
    let mut selected: Vec<_> = distinct_names(&names, names.len())
        .iter()
        .map(|name| DUCKDB.quoted_identifier(name))
        .collect();
    if let [.., month, value] = &mut selected[..] {
        *month = format!("unnest([{}]) AS {month}", labels.join(", "));
        *value = format!("unnest([{}]) AS {value}", values.join(", "));
    }
    let selected = selected.join(", ");
    connection.execute_batch(&format!(
        "CREATE OR REPLACE TABLE {quoted_table} AS SELECT {selected} FROM {quoted_table}"
    ))
}

fn is_numeric(column: &PlannedColumn) -> bool {
    matches!(
        column.column_type,
        ColumnType::Integer(_) | ColumnType::Float(_)
    )
}
