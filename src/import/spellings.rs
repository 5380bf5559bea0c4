//! Gives one spelling to the labels that differ only by case, accents or punctuation, where the owner has asked for it.

use duckdb::Connection;

use crate::domain::{Column, Remark, RemarkKind};
use crate::language::spelling::spelled_alike;
use crate::sql::DUCKDB;

/// The most frequent spelling wins. `places` are the tables that hold the column, with the column in each.
pub fn merge(
    connection: &Connection,
    name: &str,
    places: &[(&str, &Column)],
) -> duckdb::Result<Option<Remark>> {
    let texts = places
        .iter()
        .filter(|(_, column)| column.sql_type == "VARCHAR");
    let places: Vec<_> = texts
        .map(|(table, column)| [*table, &column.name].map(|name| DUCKDB.quoted_identifier(name)))
        .collect();
    if places.is_empty() {
        return Ok(None);
    }
    let selects: Vec<_> = places
        .iter()
        .map(|[table, column]| format!("SELECT {column} AS label FROM {table}"))
        .collect();
    let by_frequency = format!(
        "SELECT label FROM ({}) WHERE label IS NOT NULL GROUP BY label ORDER BY count(*) DESC, label DESC",
        selects.join(" UNION ALL ")
    );
    let mut statement = connection.prepare(&by_frequency)?;
    let labels: Vec<String> = statement
        .query_map([], |row| row.get(0))?
        .collect::<Result<_, _>>()?;

    let mut remark = Remark::new(RemarkKind::MergedSpellings, name);
    let mut pairs = Vec::new();
    for group in spelled_alike(labels.iter().map(String::as_str)) {
        for other in &group[1..] {
            remark.add(0, &format!("{other} → {}", group[0]));
            pairs.push(format!(
                "({}, {})",
                DUCKDB.literal(other),
                DUCKDB.literal(group[0])
            ));
        }
    }
    for [table, column] in places.iter().filter(|_| !pairs.is_empty()) {
        connection.execute_batch(&format!(
            "UPDATE {table} AS labelled SET {column} = spellings.usual
             FROM (VALUES {}) AS spellings(other, usual) WHERE labelled.{column} = spellings.other",
            pairs.join(", ")
        ))?;
    }
    Ok(remark.if_any())
}
