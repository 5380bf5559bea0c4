//! Opens the database file and brings it to the current format.

use std::fs::{DirBuilder, File};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, TransactionBehavior};

pub const NAME: &str = "causette.sqlite";

/// A file's format is the number of these that have been applied to it. A released migration is never edited.
const MIGRATIONS: &[&str] = &[include_str!("001.sql"), include_str!("002.sql")];

// Answers quote the data, so other accounts on the machine are kept out.
const PRIVATE_FOLDER_MODE: u32 = 0o700;
const PRIVATE_FILE_MODE: u32 = 0o600;

/// How long a statement waits while another process writes.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);
/// More statements than the store has, so that none is compiled twice.
const CACHED_STATEMENTS: usize = 64;
/// The size that the write-ahead log shrinks back to after a burst of writes.
const LOG_BYTES: u32 = 16 * 1024 * 1024;

pub fn open(folder: &Path) -> Result<Connection> {
    DirBuilder::new()
        .recursive(true)
        .mode(PRIVATE_FOLDER_MODE)
        .create(folder)?;
    // Processes that start together take turns here. SQLite does not wait for its own lock when it changes the
    // journal mode, and only the first process must migrate.
    let opening_lock = File::create(folder.join("open.lock"))?;
    opening_lock.lock()?;

    let path = folder.join(NAME);
    if !path.exists() {
        File::options()
            .create(true)
            .append(true)
            .mode(PRIVATE_FILE_MODE)
            .open(&path)?;
    }
    let mut connection = Connection::open(&path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;

    // Checked before anything is written, so that a newer file is left as it is.
    let format: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if format as usize > MIGRATIONS.len() {
        bail!(
            "it has format {format} and this Causette reads up to {}, so upgrade Causette",
            MIGRATIONS.len()
        );
    }
    configure(&connection)?;
    migrate(&mut connection, format)?;
    Ok(connection)
}

/// The id that the file was given when it was created.
pub fn store_id(connection: &Connection) -> Result<String> {
    let mut select = connection.prepare_cached("SELECT id FROM identity")?;
    Ok(select.query_row([], |row| row.get("id"))?)
}

fn configure(connection: &Connection) -> Result<()> {
    // With a write-ahead log, NORMAL loses nothing when the process crashes, and saves a disk flush on each write.
    connection.execute_batch(
        "PRAGMA journal_mode = WAL;
         PRAGMA synchronous = NORMAL;
         PRAGMA foreign_keys = ON;
         PRAGMA secure_delete = ON;",
    )?;
    connection.pragma_update(None, "journal_size_limit", LOG_BYTES)?;
    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    // Without stable query plans, a statement is compiled again each time its LIMIT is bound.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    Ok(())
}

/// Each migration commits together with its format number, so a crash leaves the file whole in one format or the next.
fn migrate(connection: &mut Connection, mut format: u32) -> Result<()> {
    while let Some(migration) = MIGRATIONS.get(format as usize) {
        format += 1;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", format)?;
        transaction.commit()?;
    }
    Ok(())
}
