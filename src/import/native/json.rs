//! Has DuckDB read a JSON file, then makes a plain table of the result.

use std::io;

use duckdb::Connection;
use tempfile::NamedTempFile;

use super::{columns, create_table, glob_literal};
use crate::domain::{Column, Remark, RemarkKind};
use crate::import::Result;
use crate::import::problem::{engine_problem, io_problem};
use crate::import::text::TextFile;
use crate::sql::DUCKDB;

const MIN_OBJECT_BYTES: u64 = 1 << 20;
const MAX_OBJECT_BYTES: u64 = 256 << 20;
const OBJECT_MARGIN_BYTES: u64 = 1024;

struct DateType {
    sql_type: &'static str,
    /// The pattern of what follows `2024-01-31`.
    time_pattern: &'static str,
}

const DATE_TYPES: [DateType; 2] = [
    DateType {
        sql_type: "DATE",
        time_pattern: "",
    },
    DateType {
        sql_type: "TIMESTAMP",
        time_pattern: "[T ][0-9:.]+",
    },
];

pub fn load_json(
    connection: &Connection,
    file: &TextFile,
    table: &str,
    max_columns: usize,
    trims_texts: bool,
) -> Result<Vec<Remark>> {
    // DuckDB reads only plain UTF-8.
    let mut copy = NamedTempFile::new().map_err(io_problem)?;
    let length = io::copy(&mut file.open()?, &mut copy).map_err(io_problem)?;
    // A whole file may be one object, and DuckDB sets that much memory aside.
    let object_bytes = length.clamp(MIN_OBJECT_BYTES, MAX_OBJECT_BYTES) + OBJECT_MARGIN_BYTES;
    // The date formats match nothing on purpose: with any real one, DuckDB takes 01-02-24 for a day of the year 1.
    let source = format!(
        "read_json({}, sample_size = -1, dateformat = '@%Y-%m-%d', timestampformat = '@%Y-%m-%d',
             hive_partitioning = false, map_inference_threshold = -1, field_appearance_threshold = 0,
             maximum_object_size = {object_bytes})",
        glob_literal(copy.path())
    );
    let table = JsonTable {
        connection,
        name: DUCKDB.quoted_identifier(table),
    };
    if let Err(mut problem) = create_table(connection, &table.name, &source, max_columns) {
        // The path of the copy would mean nothing to the person.
        problem.detail = problem.detail.replace(&*copy.path().to_string_lossy(), "…");
        return Err(problem);
    }
    table.simplify(trims_texts).map_err(engine_problem)
}

struct JsonTable<'a> {
    connection: &'a Connection,
    /// Already quoted.
    name: String,
}

impl JsonTable<'_> {
    fn simplify(&self, trims_texts: bool) -> duckdb::Result<Vec<Remark>> {
        let mut remarks = Vec::new();
        remarks.extend(self.unwrap_records()?);
        for column in columns(self.connection, &self.name)? {
            if column.sql_type == "JSON" {
                remarks.extend(self.convert_to_text(&column)?);
            }
        }
        for column in columns(self.connection, &self.name)? {
            if column.sql_type == "VARCHAR" {
                if trims_texts {
                    self.trim(&column)?;
                }
                self.convert_if_iso_dates(&column)?;
            }
        }
        Ok(remarks)
    }

    /// `{"count": 2, "results": [{…}, {…}]}` becomes a table of its results.
    fn unwrap_records(&self) -> duckdb::Result<Option<Remark>> {
        if self.count("*")? != 1 {
            return Ok(None);
        }
        let columns = columns(self.connection, &self.name)?;
        let lists: Vec<_> = columns
            .iter()
            .filter(|column| is_list_of_records(column))
            .collect();
        let [list] = lists[..] else {
            if columns.iter().any(is_nested) {
                return Ok(Some(Remark::new(RemarkKind::OneRecord, "")));
            }
            return Ok(None);
        };
        let table = &self.name;
        let records = format!(
            "SELECT unnest({}) AS record FROM {table}",
            DUCKDB.quoted_identifier(&list.name)
        );
        self.connection.execute_batch(&format!(
            "CREATE OR REPLACE TABLE {table} AS SELECT unnest(record) FROM ({records})"
        ))?;

        let mut other_keys = Remark::new(RemarkKind::OtherKeys, &list.name);
        for column in columns.iter().filter(|column| !is_list_of_records(column)) {
            other_keys.add(1, &column.name);
        }
        Ok(other_keys.if_any())
    }

    /// For a column of the type `JSON`, which DuckDB gives to a key that has values of several types.
    fn convert_to_text(&self, column: &Column) -> duckdb::Result<Option<Remark>> {
        let table = &self.name;
        let name = DUCKDB.quoted_identifier(&column.name);
        // A key that is always null has that type too.
        let is_always_null = self.count(&name)? == 0;
        self.connection.execute_batch(&format!(
            "ALTER TABLE {table} ALTER {name} TYPE VARCHAR USING {name} ->> '$'"
        ))?;
        if is_always_null {
            return Ok(None);
        }
        Ok(Some(Remark::new(RemarkKind::MixedTypes, &column.name)))
    }

    fn trim(&self, column: &Column) -> duckdb::Result<()> {
        let table = &self.name;
        let name = DUCKDB.quoted_identifier(&column.name);
        self.connection.execute_batch(&format!(
            "UPDATE {table} SET {name} = trim({name}) WHERE {name} <> trim({name})"
        ))
    }

    fn convert_if_iso_dates(&self, column: &Column) -> duckdb::Result<()> {
        let table = &self.name;
        let name = DUCKDB.quoted_identifier(&column.name);
        for DateType {
            sql_type,
            time_pattern,
        } in DATE_TYPES
        {
            let pattern = format!("[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}{time_pattern}");
            let fits = format!(
                "regexp_full_match({name}, '{pattern}') AND TRY_CAST({name} AS {sql_type}) IS NOT NULL"
            );
            let all_fit = format!(
                "SELECT coalesce(bool_and({fits}), false) FROM {table} WHERE {name} IS NOT NULL"
            );
            if self.connection.query_row(&all_fit, [], |row| row.get(0))? {
                let alter = format!("ALTER TABLE {table} ALTER {name} TYPE {sql_type}");
                return self.connection.execute_batch(&alter);
            }
        }
        Ok(())
    }

    fn count(&self, expression: &str) -> duckdb::Result<u64> {
        let sql = format!("SELECT count({expression}) FROM {}", self.name);
        self.connection.query_row(&sql, [], |row| row.get(0))
    }
}

fn is_list_of_records(column: &Column) -> bool {
    column.sql_type.starts_with("STRUCT") && column.sql_type.ends_with(")[]")
}

fn is_nested(column: &Column) -> bool {
    column.sql_type.ends_with([')', ']'])
}
