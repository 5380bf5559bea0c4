//! Copies the tables and views of a SQLite file, whose columns may hold values of any type.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Params, Row};

use super::cell::{Cell, Order};
use super::grid::{check_width, distinct_names};
use super::writer::{self, BATCH_BYTES, BATCH_ROWS, Builder, Storage};
use super::{Limits, Result, damaged, too_large};
use crate::domain::{ForeignKey, Remark, RemarkKind, quoted_identifier};

/// For all the views of a file together, since one can be endless.
const VIEW_TIME: Duration = Duration::from_secs(120);

pub struct Database {
    connection: Connection,
    deadline: Arc<Mutex<Option<Instant>>>,
    views_end: Mutex<Option<Instant>>,
}

#[derive(Default)]
struct Tally {
    integers: u64,
    has_large_integer: bool,
    floats: u64,
    blobs: u64,
    dates: u64,
    has_time: bool,
    is_zoned: bool,
    /// Empty texts, `null` and the like.
    marks: u64,
    texts: u64,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path).map_err(damaged)?;
        let mut address =
            url::Url::from_file_path(&path).map_err(|()| damaged("its path is not usable"))?;
        // Opened plainly, even to read, a file in write-ahead mode would get two more beside it.
        let has_log = ["-wal", "-journal"]
            .iter()
            .any(|suffix| Path::new(&format!("{}{suffix}", path.display())).exists());
        address.set_query((!has_log).then_some("immutable=1"));
        let deadline = Arc::new(Mutex::new(None::<Instant>));
        let watched = deadline.clone();
        let open = || {
            let connection = Connection::open_with_flags(
                address.as_str(),
                OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI,
            )?;
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
            connection.progress_handler(
                10_000,
                Some(move || watched.lock().is_some_and(|end| Instant::now() > end)),
            )?;
            // One view of the file for both readings of each table.
            connection.execute_batch("BEGIN")?;
            Ok::<_, rusqlite::Error>(connection)
        };
        Ok(Self {
            connection: open().map_err(damaged)?,
            deadline,
            views_end: Mutex::new(None),
        })
    }

    /// Each with whether it is a view; the tables first.
    pub fn tables(&self) -> Result<Vec<(String, bool)>> {
        let sql = "SELECT name, list.type = 'view' FROM sqlite_schema JOIN pragma_table_list AS list USING (name)
                   WHERE list.type <> 'shadow' AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\' AND sqlite_schema.type IN ('table', 'view')
                   ORDER BY 2, sqlite_schema.rowid";
        self.select(sql, [], |row| row.try_into())
    }

    pub fn primary_key(&self, table: &str) -> Vec<String> {
        self.select(
            "SELECT name FROM pragma_table_info(?) WHERE pk > 0 ORDER BY pk",
            [table],
            |row| row.get(0),
        )
        .unwrap_or_default()
    }

    pub fn foreign_keys(&self, table: &str) -> Vec<ForeignKey> {
        let sql = r#"SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq"#;
        let parts: Vec<(i64, String, String, Option<String>)> = self
            .select(sql, [table], |row| row.try_into())
            .unwrap_or_default();
        let key = |parts: &[(i64, String, String, Option<String>)]| ForeignKey {
            table: parts[0].1.clone(),
            columns: parts.iter().map(|part| part.2.clone()).collect(),
            references: parts
                .iter()
                .map(|part| part.3.clone())
                .collect::<Option<_>>()
                .unwrap_or_else(|| self.primary_key(&parts[0].1)),
        };
        parts
            .chunk_by(|one, other| one.0 == other.0)
            .map(key)
            .collect()
    }

    fn select<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.connection.prepare(sql).map_err(damaged)?;
        statement
            .query_map(values, read)
            .and_then(Iterator::collect)
            .map_err(damaged)
    }

    /// Reads it twice: once for the types, and once for the values.
    pub fn copy(
        &self,
        (source, is_view): &(String, bool),
        engine: &duckdb::Connection,
        table: &str,
        limits: Limits,
    ) -> Result<Vec<Remark>> {
        *self.deadline.lock() = is_view.then(|| {
            *self
                .views_end
                .lock()
                .get_or_insert_with(|| Instant::now() + VIEW_TIME)
        });
        let declared: Vec<String> = self.select(
            "SELECT upper(type) FROM pragma_table_xinfo(?) WHERE hidden <> 1",
            [source],
            |row| row.get(0),
        )?;
        let mut statement = self
            .connection
            .prepare(&format!("SELECT * FROM {}", quoted_identifier(source)))
            .map_err(damaged)?;
        let names: Vec<String> = statement
            .column_names()
            .into_iter()
            .map(String::from)
            .collect();
        check_width(names.len(), limits.max_columns)?;
        let names = distinct_names(&names, names.len());

        let (mut tallies, mut bytes) = (Vec::from_iter(names.iter().map(|_| Tally::default())), 0);
        let mut rows = statement.query([]).map_err(damaged)?;
        while let Some(row) = rows.next().map_err(damaged)? {
            for (index, tally) in tallies.iter_mut().enumerate() {
                let value = row.get_ref(index).map_err(damaged)?;
                tally.add(value);
                bytes += weight(value) as u64;
            }
            if bytes > limits.max_unpacked_bytes {
                return Err(too_large(limits.max_unpacked_bytes));
            }
        }
        drop(rows);
        let storage = |(index, tally): (usize, &Tally)| {
            tally.storage(declared.get(index).map_or("", String::as_str))
        };
        let storages: Vec<_> = tallies.iter().enumerate().map(storage).collect();

        let mut builders: Vec<_> = storages
            .iter()
            .map(|storage| Builder::new(*storage))
            .collect();
        let mut rows = statement.query([]).map_err(damaged)?;
        let mut next_batch = || {
            let (mut count, mut bytes) = (0, 0);
            while count < BATCH_ROWS
                && bytes < BATCH_BYTES
                && let Some(row) = rows.next().map_err(damaged)?
            {
                for (index, builder) in builders.iter_mut().enumerate() {
                    let value = row.get_ref(index).map_err(damaged)?;
                    push(builder, value);
                    bytes += weight(value);
                }
                count += 1;
            }
            (count > 0)
                .then(|| writer::batch(builders.iter_mut()))
                .transpose()
        };
        let columns = names
            .iter()
            .map(String::as_str)
            .zip(storages.iter().copied());
        writer::write(
            engine,
            table,
            columns,
            std::iter::from_fn(|| next_batch().transpose()),
        )?;
        *self.deadline.lock() = None;
        Ok(names
            .iter()
            .zip(&tallies)
            .zip(storages)
            .filter_map(|((name, tally), storage)| tally.remark(name, storage))
            .collect())
    }
}

fn weight(value: ValueRef) -> usize {
    value.as_bytes().map_or(4, <[u8]>::len).max(1)
}

/// Other ways of writing a date are text, and stay so.
fn iso_moment(text: &[u8]) -> Option<super::cell::Moment> {
    let is_iso = text.len() >= 10 && text[4] == b'-' && text[7] == b'-' && text[9].is_ascii_digit();
    match Cell::read(str::from_utf8(text).ok().filter(|_| is_iso)?, false) {
        Cell::Moment(moment) => Some(moment),
        _ => None,
    }
}

impl Tally {
    fn add(&mut self, value: ValueRef) {
        match value {
            ValueRef::Null => {}
            ValueRef::Integer(number) => {
                self.integers += 1;
                self.has_large_integer |= number.unsigned_abs() > 1 << 53;
            }
            ValueRef::Real(_) => self.floats += 1,
            ValueRef::Blob(_) => self.blobs += 1,
            ValueRef::Text(text) => match iso_moment(text) {
                Some(moment) => {
                    self.dates += 1;
                    self.has_time |= moment.time != 0;
                    self.is_zoned |= moment.is_zoned;
                }
                None if text.len() < 8
                    && Cell::read(String::from_utf8_lossy(text).trim(), false).is_blank() =>
                {
                    self.marks += 1
                }
                None => self.texts += 1,
            },
        }
    }

    fn storage(&self, declared: &str) -> Storage {
        let (numbers, says) = (self.integers + self.floats, |words: &[&str]| {
            words.iter().any(|word| declared.contains(word))
        });
        let is_float =
            self.floats > 0 || (says(&["REAL", "FLOA", "DOUB"]) && !self.has_large_integer);
        match (numbers, self.dates, self.texts) {
            _ if self.blobs > 0 => Storage::Bytes,
            (0, 0, 0) if says(&["INT"]) => Storage::Integer,
            (0, 0, 0) if is_float || says(&["NUM", "DEC"]) => Storage::Float,
            (0, 0, 0) if says(&["DATE", "TIMESTAMP"]) => Storage::Date,
            (1.., 0, 0) if !is_float => Storage::Integer,
            (1.., 0, 0) if !self.has_large_integer => Storage::Float,
            (0, 1.., 0) if self.has_time || self.is_zoned => Storage::Timestamp {
                is_zoned: self.is_zoned,
            },
            (0, 1.., 0) => Storage::Date,
            _ => Storage::Text,
        }
    }

    fn remark(&self, name: &str, storage: Storage) -> Option<Remark> {
        let numbers = self.integers + self.floats;
        match storage {
            Storage::Text | Storage::Bytes if numbers > 0 => {
                Some(Remark::new(RemarkKind::MixedTypes, name))
            }
            Storage::Text | Storage::Bytes => None,
            _ => (self.marks > 0)
                .then(|| Remark::new(RemarkKind::BlankTexts, name).counting(self.marks)),
        }
    }
}

fn push(builder: &mut Builder, value: ValueRef) {
    let is_written = matches!(builder, Builder::Text(_) | Builder::Bytes(_));
    match value {
        ValueRef::Null => builder.null(),
        ValueRef::Integer(number) if is_written => builder.text(&number.to_string()),
        ValueRef::Real(number) if is_written => builder.text(&format!("{number:?}")),
        ValueRef::Integer(number) => builder.integer(number),
        ValueRef::Real(number) => builder.float(number),
        ValueRef::Blob(bytes) => builder.bytes(bytes),
        ValueRef::Text(text) if is_written => match str::from_utf8(text) {
            Ok(text) => builder.text(text),
            // SQLite stores whatever bytes an older program gave it.
            Err(_) => builder.text(
                &encoding_rs::WINDOWS_1252
                    .decode_without_bom_handling(text)
                    .0,
            ),
        },
        ValueRef::Text(text) => {
            match iso_moment(text).and_then(|moment| moment.microseconds(Order::Year)) {
                Some(microseconds) => builder.moment(microseconds),
                None => builder.null(),
            }
        }
    }
}
