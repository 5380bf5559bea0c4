//! A table with a column for each month, which can be turned into a row for each.

use duckdb::Connection;

use super::typing::Kind;
use super::{Planned, names, totals};
use crate::domain::{Remark, RemarkKind, literal, quoted_identifier};
use crate::import::cell::is_month;
use crate::import::{Result, engine_problem};

const LEAST_MONTHS: usize = 3;

pub fn arrange(
    connection: &Connection,
    table: &str,
    plan: &[Planned],
    into_rows: bool,
) -> Result<Option<Remark>> {
    let (months, others): (Vec<_>, Vec<_>) = plan.iter().partition(|column| is_month(&column.name));
    let is_number = |column: &&&Planned| matches!(column.kind, Kind::Integer(_) | Kind::Float(_));
    if months.len() < LEAST_MONTHS || months.iter().filter(is_number).count() * 2 < months.len() {
        return Ok(None);
    }
    if !into_rows {
        return Ok(Some(
            Remark::new(RemarkKind::MonthColumns, "").counting(months.len()),
        ));
    }
    // A column of totals would be repeated on each month's row.
    let kept = others
        .iter()
        .map(|column| column.name.clone())
        .filter(|name| totals::label(name).is_none());
    let wanted: Vec<_> = kept.chain(["mois".into(), "valeur".into()]).collect();
    let mut selected: Vec<_> = names::distinct(&wanted, wanted.len())
        .iter()
        .map(|name| quoted_identifier(name))
        .collect();
    let labels: Vec<_> = months.iter().map(|month| literal(&month.name)).collect();
    let values: Vec<_> = months
        .iter()
        .map(|month| quoted_identifier(&month.name))
        .collect();
    // A month with a word in it is a column of text, and then so are all the values: nothing is lost.
    let cast = |name: &String| format!("{name}::VARCHAR");
    let has_words = |column: &&Planned| {
        let count = format!(
            "SELECT count({}) FROM {}",
            quoted_identifier(&column.name),
            quoted_identifier(table)
        );
        !is_number(&column) && connection.query_row(&count, [], |row| row.get(0)) != Ok(0_u64)
    };
    let values: Vec<_> = match months.iter().any(has_words) {
        true => values.iter().map(cast).collect(),
        false => values
            .iter()
            .map(|name| format!("{name}::DOUBLE"))
            .collect(),
    };
    for (column, items) in selected.iter_mut().rev().zip([values, labels]) {
        *column = format!("unnest([{}]) AS {column}", items.join(", "));
    }
    let table = quoted_identifier(table);
    let sql = format!(
        "CREATE OR REPLACE TABLE {table} AS SELECT {} FROM {table}",
        selected.join(", ")
    );
    connection.execute_batch(&sql).map_err(engine_problem)?;
    Ok(Some(
        Remark::new(RemarkKind::Unpivoted, "").counting(months.len()),
    ))
}
