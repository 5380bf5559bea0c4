//! The formats that carry their own types, which DuckDB reads itself: Parquet, JSON and its own files.

use std::io;
use std::path::Path;

use duckdb::Connection;

use super::grid::check_width;
use super::text::TextFile;
use super::{Result, engine_problem, file_problem, io_problem};
use crate::domain::{ForeignKey, Remark, RemarkKind, TableSchema, literal, quoted_identifier};

pub fn parquet(
    connection: &Connection,
    path: &Path,
    table: &str,
    max_columns: usize,
) -> Result<()> {
    create(
        connection,
        table,
        &format!("read_parquet({}, hive_partitioning = false)", pattern(path)),
        max_columns,
    )
}

pub fn json(
    connection: &Connection,
    file: &TextFile,
    table: &str,
    max_columns: usize,
) -> Result<Vec<Remark>> {
    // DuckDB reads plain UTF-8 alone.
    let mut copy = tempfile::NamedTempFile::new().map_err(io_problem)?;
    io::copy(&mut file.open()?, &mut copy).map_err(io_problem)?;
    // A whole file may be one object, and DuckDB sets that much memory aside.
    let largest = copy
        .as_file()
        .metadata()
        .map_or(0, |file| file.len())
        .clamp(1 << 20, 256 << 20)
        + 1024;
    // Its date formats match nothing, because with any real one it takes 01-02-24 for a day of the year 1.
    let reader = format!(
        "read_json({}, sample_size = -1, dateformat = '@%Y-%m-%d', timestampformat = '@%Y-%m-%d', hive_partitioning = false,
             map_inference_threshold = -1, field_appearance_threshold = 0, maximum_object_size = {largest})",
        pattern(copy.path())
    );
    let hide_copy = |mut problem: crate::domain::LoadProblem| {
        problem.detail = problem.detail.replace(&*copy.path().to_string_lossy(), "…");
        problem
    };
    create(connection, table, &reader, max_columns).map_err(hide_copy)?;
    let mut remarks = unwrap_records(connection, table).map_err(engine_problem)?;
    let mixed = columns(connection, &quoted_identifier(table))
        .map_err(engine_problem)?
        .into_iter()
        .filter(|(_, kind)| kind == "JSON");
    for (name, _) in mixed {
        // A key that is always null has that type too.
        let (from, column) = (quoted_identifier(table), quoted_identifier(&name));
        let count: u64 = connection
            .query_row(&format!("SELECT count({column}) FROM {from}"), [], |row| {
                row.get(0)
            })
            .map_err(engine_problem)?;
        connection
            .execute_batch(&format!(
                "ALTER TABLE {from} ALTER {column} TYPE VARCHAR USING {column} ->> '$'"
            ))
            .map_err(engine_problem)?;
        remarks.extend((count > 0).then(|| Remark::new(RemarkKind::MixedTypes, &name)));
    }
    type_iso_dates(connection, &quoted_identifier(table))
        .map_err(engine_problem)
        .map(|()| remarks)
}

fn type_iso_dates(connection: &Connection, table: &str) -> duckdb::Result<()> {
    const FORMS: [(&str, &str); 3] = [
        ("DATE", ""),
        ("TIMESTAMP", "[T ][0-9:.]+"),
        ("TIMESTAMPTZ", "[T ][0-9:.]+(Z|[-+][0-9:]+)"),
    ];
    for (name, _) in columns(connection, table)?
        .into_iter()
        .filter(|(_, kind)| kind == "VARCHAR")
    {
        let name = quoted_identifier(&name);
        for (kind, time) in FORMS {
            let fits = format!(
                "regexp_full_match({name}, '[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}{time}') AND TRY_CAST({name} AS {kind}) IS NOT NULL"
            );
            let all_fit = format!(
                "SELECT coalesce(bool_and({fits}), false) FROM {table} WHERE {name} IS NOT NULL"
            );
            if connection.query_row(&all_fit, [], |row| row.get(0))? {
                connection
                    .execute_batch(&format!("ALTER TABLE {table} ALTER {name} TYPE {kind}"))?;
                break;
            }
        }
    }
    Ok(())
}

/// `{"count": 2, "results": [{…}, {…}]}` is a table of its results.
fn unwrap_records(connection: &Connection, table: &str) -> duckdb::Result<Vec<Remark>> {
    let name = quoted_identifier(table);
    let count: u64 = connection.query_row(&format!("SELECT count(*) FROM {name}"), [], |row| {
        row.get(0)
    })?;
    let (lists, others): (Vec<_>, Vec<_>) = columns(connection, &name)?
        .into_iter()
        .partition(|(_, kind)| kind.starts_with("STRUCT") && kind.ends_with(")[]"));
    let ([(list, _)], 1) = (&lists[..], count) else {
        let is_nested = lists
            .iter()
            .chain(&others)
            .any(|(_, kind)| kind.ends_with([')', ']']));
        return Ok(Vec::from_iter(
            (count == 1 && is_nested).then(|| Remark::new(RemarkKind::OneRecord, "")),
        ));
    };
    let records = format!(
        "SELECT unnest({}) AS record FROM {name}",
        quoted_identifier(list)
    );
    connection.execute_batch(&format!(
        "CREATE OR REPLACE TABLE {name} AS SELECT unnest(record) FROM ({records})"
    ))?;
    let mut remark = Remark::new(RemarkKind::OtherKeys, list);
    others.iter().for_each(|(key, _)| remark.add(1, key));
    Ok(Vec::from_iter((remark.count > 0).then_some(remark)))
}

fn columns(connection: &Connection, from: &str) -> duckdb::Result<Vec<(String, String)>> {
    connection
        .prepare(&format!("DESCRIBE FROM {from}"))?
        .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
        .collect()
}

fn create(connection: &Connection, table: &str, reader: &str, max_columns: usize) -> Result<()> {
    let name = quoted_identifier(table);
    connection
        .execute_batch(&format!("CREATE TABLE {name} AS FROM {reader}"))
        .map_err(file_problem)?;
    check_width(
        columns(connection, &name).map_err(engine_problem)?.len(),
        max_columns,
    )
}

/// DuckDB takes paths as glob patterns; this one matches the file alone.
fn pattern(path: &Path) -> String {
    let escape = |letter| {
        if matches!(letter, '*' | '?' | '[') {
            format!("[{letter}]")
        } else {
            letter.to_string()
        }
    };
    literal(&absolute(path).chars().map(escape).collect::<String>())
}

/// So that a name such as `~a` or `s3:a` is not taken for something else.
fn absolute(path: &Path) -> String {
    std::path::absolute(path)
        .unwrap_or_else(|_| path.into())
        .to_string_lossy()
        .into()
}

/// A table or view of an attached file: its name in SQL, and its keys and comments.
pub struct Attached {
    pub source: String,
    pub described: TableSchema,
}

/// Opens a DuckDB file in place, under a name that no catalogue view shows.
pub fn attach(connection: &Connection, path: &Path) -> Result<Vec<Attached>> {
    let (file, catalog) = (
        literal(&absolute(path)),
        format!("file_{}", crate::domain::random_id()),
    );
    connection
        .execute_batch(&format!(
            "ATTACH {file} AS {catalog} (TYPE duckdb, READ_ONLY)"
        ))
        .map_err(file_problem)?;
    let tables = describe(connection, &catalog).map_err(file_problem)?;
    let hide = format!(
        "DETACH {catalog}; ATTACH {file} AS {catalog} (TYPE duckdb, READ_ONLY, HIDDEN true)"
    );
    connection.execute_batch(&hide).map_err(file_problem)?;
    Ok(tables)
}

fn describe(connection: &Connection, catalog: &str) -> duckdb::Result<Vec<Attached>> {
    let named = |schema: &str, name: &str| {
        if schema == "main" {
            name.to_owned()
        } else {
            format!("{schema}_{name}")
        }
    };
    let mut list = connection.prepare(
        "SELECT schema_name, table_name, comment FROM duckdb_tables() WHERE database_name = $1
         UNION ALL SELECT schema_name, view_name, comment FROM duckdb_views() WHERE database_name = $1 AND NOT internal",
    )?;
    let mut tables = Vec::new();
    for row in list.query_map([catalog], |row| {
        <(String, String, Option<String>)>::try_from(row)
    })? {
        let (schema, name, comment) = row?;
        let source = format!(
            "{catalog}.{}.{}",
            quoted_identifier(&schema),
            quoted_identifier(&name)
        );
        tables.push(Attached {
            source,
            described: TableSchema {
                name: named(&schema, &name),
                comment,
                ..TableSchema::default()
            },
        });
    }
    let mut details = connection.prepare(
        "SELECT schema_name, table_name, constraint_type, to_json(constraint_column_names), coalesce(referenced_table, ''),
             to_json(referenced_column_names) FROM duckdb_constraints() WHERE database_name = $1
         UNION ALL SELECT schema_name, table_name, 'COMMENT', to_json([column_name]), comment, '[]'
             FROM duckdb_columns() WHERE database_name = $1 AND comment IS NOT NULL",
    )?;
    for row in details.query_map([catalog], |row| {
        <(String, String, String, String, String, String)>::try_from(row)
    })? {
        let (schema, name, kind, columns, text, references) = row?;
        let [mut columns, references] = [columns, references]
            .map(|list| serde_json::from_str::<Vec<String>>(&list).unwrap_or_default());
        let Some(Attached { described, .. }) = tables
            .iter_mut()
            .find(|table| table.described.name == named(&schema, &name))
        else {
            continue;
        };
        match kind.as_str() {
            "PRIMARY KEY" => described.primary_key = columns,
            "FOREIGN KEY" => described.foreign_keys.push(ForeignKey {
                columns,
                table: named(&schema, &text),
                references,
            }),
            "COMMENT" => {
                let column = crate::domain::Column {
                    name: columns.pop().unwrap_or_default(),
                    sql_type: String::new(),
                };
                described.columns.push(crate::domain::ColumnSchema {
                    column,
                    range: None,
                    comment: Some(text),
                });
            }
            _ => {}
        }
    }
    Ok(tables)
}
