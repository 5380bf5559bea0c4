//! Copies the tables and views of a SQLite file.

mod values;

use std::cell::OnceCell;
use std::iter;
use std::path::{self, Path};
use std::sync::Arc;
use std::time::{Duration, Instant};

use duckdb::arrow::array::RecordBatch;
use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, Params, Row, Rows, Statement};
use url::Url;

use self::values::Tally;
use super::grid::distinct_names;
use super::problem::{check_width, damaged, too_large};
use super::writer::{self, BATCH_BYTES, BATCH_ROWS, Builder, NewColumn};
use super::{Limits, Result};
use crate::domain::{ForeignKey, Remark};
use crate::sql::DUCKDB;

/// The time allowed for all the views of a file together, since a view can be endless.
const VIEW_TIME: Duration = Duration::from_secs(120);
const STEPS_BETWEEN_DEADLINE_CHECKS: i32 = 10_000;

/// When SQLite must give up the running query, if ever.
type Deadline = Arc<Mutex<Option<Instant>>>;

pub struct Database {
    connection: Connection,
    deadline: Deadline,
    /// Set when the first view is read.
    deadline_of_views: OnceCell<Instant>,
}

/// A table or a view.
pub struct Relation {
    pub name: String,
    pub is_view: bool,
}

/// One column of a foreign key.
struct KeyColumn {
    key_id: i64,
    name: String,
    referenced_table: String,
    /// `None` stands for the primary key.
    referenced_column: Option<String>,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self> {
        let path = path::absolute(path).map_err(damaged)?;
        let mut address =
            Url::from_file_path(&path).map_err(|()| damaged("its path is not usable"))?;
        // Opened plainly, even to read, a file in write-ahead mode would get two more files beside it.
        if !has_journal(&path) {
            address.set_query(Some("immutable=1"));
        }
        let deadline = Deadline::default();
        Ok(Self {
            connection: connect(&address, deadline.clone()).map_err(damaged)?,
            deadline,
            deadline_of_views: OnceCell::new(),
        })
    }

    /// The tables, then the views.
    pub fn relations(&self) -> Result<Vec<Relation>> {
        let sql = r"SELECT name, list.type = 'view' FROM sqlite_schema JOIN pragma_table_list AS list USING (name)
                    WHERE list.type <> 'shadow' AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
                        AND sqlite_schema.type IN ('table', 'view')
                    ORDER BY 2, sqlite_schema.rowid";
        self.select(sql, [], |row| {
            Ok(Relation {
                name: row.get(0)?,
                is_view: row.get(1)?,
            })
        })
    }

    pub fn primary_key(&self, table: &str) -> Vec<String> {
        let sql = "SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY pk";
        self.select(sql, [table], |row| row.get(0))
            .unwrap_or_default()
    }

    pub fn foreign_keys(&self, table: &str) -> Vec<ForeignKey> {
        let sql = r#"SELECT id, "from", "table", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq"#;
        let columns = self.select(sql, [table], |row| {
            Ok(KeyColumn {
                key_id: row.get(0)?,
                name: row.get(1)?,
                referenced_table: row.get(2)?,
                referenced_column: row.get(3)?,
            })
        });
        columns
            .unwrap_or_default()
            .chunk_by(|one, other| one.key_id == other.key_id)
            .map(|columns| self.foreign_key(columns))
            .collect()
    }

    fn foreign_key(&self, columns: &[KeyColumn]) -> ForeignKey {
        let table = &columns[0].referenced_table;
        let references: Option<Vec<_>> = columns
            .iter()
            .map(|column| column.referenced_column.clone())
            .collect();
        ForeignKey {
            table: table.clone(),
            columns: columns.iter().map(|column| column.name.clone()).collect(),
            references: references.unwrap_or_else(|| self.primary_key(table)),
        }
    }

    /// Reads the relation twice: once for the types, and once for the values.
    pub fn copy(
        &self,
        relation: &Relation,
        engine: &duckdb::Connection,
        table: &str,
        limits: Limits,
    ) -> Result<Vec<Remark>> {
        *self.deadline.lock() = self.deadline_for(relation);
        let declared_types = self.declared_types(relation)?;
        // SQLite quotes names as DuckDB does.
        let select = format!("SELECT * FROM {}", DUCKDB.quoted_identifier(&relation.name));
        let mut statement = self.connection.prepare(&select).map_err(damaged)?;
        let names: Vec<_> = statement
            .column_names()
            .into_iter()
            .map(String::from)
            .collect();
        check_width(names.len(), limits.max_columns)?;
        let names = distinct_names(&names, names.len());

        let tallies = tally_columns(&mut statement, limits.max_unpacked_bytes)?;
        let mut columns = Vec::new();
        let mut remarks = Vec::new();
        for (index, (name, tally)) in names.iter().zip(&tallies).enumerate() {
            let declared_type = declared_types.get(index).map_or("", String::as_str);
            let sql_type = tally.sql_type(declared_type);
            remarks.extend(tally.remark(name, sql_type));
            columns.push(NewColumn { name, sql_type });
        }

        let mut builders: Vec<_> = columns
            .iter()
            .map(|column| Builder::new(column.sql_type))
            .collect();
        let mut rows = statement.query([]).map_err(damaged)?;
        let batches = iter::from_fn(|| next_batch(&mut rows, &mut builders).transpose());
        writer::write(engine, table, &columns, batches)?;
        *self.deadline.lock() = None;
        Ok(remarks)
    }

    fn deadline_for(&self, relation: &Relation) -> Option<Instant> {
        if !relation.is_view {
            return None;
        }
        Some(
            *self
                .deadline_of_views
                .get_or_init(|| Instant::now() + VIEW_TIME),
        )
    }

    /// In upper case, for the columns that `SELECT *` gives.
    fn declared_types(&self, relation: &Relation) -> Result<Vec<String>> {
        let sql = "SELECT upper(type) FROM pragma_table_xinfo(?) WHERE hidden <> 1";
        self.select(sql, [&relation.name], |row| row.get(0))
    }

    fn select<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.connection.prepare(sql).map_err(damaged)?;
        let rows = statement.query_map(parameters, read).map_err(damaged)?;
        rows.map(|row| row.map_err(damaged)).collect()
    }
}

fn has_journal(path: &Path) -> bool {
    let exists = |suffix: &str| Path::new(&format!("{}{suffix}", path.display())).exists();
    exists("-wal") || exists("-journal")
}

fn connect(address: &Url, deadline: Deadline) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags(address.as_str(), flags)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    let is_late = move || deadline.lock().is_some_and(|end| Instant::now() > end);
    connection.progress_handler(STEPS_BETWEEN_DEADLINE_CHECKS, Some(is_late))?;
    // Both passes over a table must see the same rows, even if another program is writing.
    connection.execute_batch("BEGIN")?;
    Ok(connection)
}

fn tally_columns(statement: &mut Statement, max_bytes: u64) -> Result<Vec<Tally>> {
    let mut tallies = vec![Tally::default(); statement.column_count()];
    let mut bytes = 0;
    let mut rows = statement.query([]).map_err(damaged)?;
    while let Some(row) = rows.next().map_err(damaged)? {
        for (index, tally) in tallies.iter_mut().enumerate() {
            let value = row.get_ref(index).map_err(damaged)?;
            tally.add(value);
            bytes += values::size(value) as u64;
        }
        if bytes > max_bytes {
            return Err(too_large(max_bytes));
        }
    }
    Ok(tallies)
}

fn next_batch(rows: &mut Rows, builders: &mut [Builder]) -> Result<Option<RecordBatch>> {
    let mut count = 0;
    let mut bytes = 0;
    while count < BATCH_ROWS && bytes < BATCH_BYTES {
        let Some(row) = rows.next().map_err(damaged)? else {
            break;
        };
        for (index, builder) in builders.iter_mut().enumerate() {
            let value = row.get_ref(index).map_err(damaged)?;
            values::append(builder, value);
            bytes += values::size(value);
        }
        count += 1;
    }
    if count == 0 {
        return Ok(None);
    }
    writer::batch(builders.iter_mut().map(Builder::finish)).map(Some)
}
