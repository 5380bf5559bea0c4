//! Opens the database file and brings it to the current format.

use std::fs::{DirBuilder, File};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;
use std::time::Duration;

use anyhow::bail;
use rusqlite::Connection;
use rusqlite::config::DbConfig;

pub const NAME: &str = "causette.sqlite";

/// The format's version is the number of these that have been applied. A released one is never edited.
const MIGRATIONS: &[&str] = &[include_str!("001.sql")];
/// More than the store has, so that none is compiled twice.
const CACHED_STATEMENTS: usize = 64;
/// What the write-ahead log shrinks back to after a burst.
const LOG_BYTES: u32 = 16 << 20;

pub fn open(folder: &Path) -> anyhow::Result<Connection> {
    // Answers quote the data, so other accounts on the machine are kept out.
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(folder)?;
    let path = folder.join(NAME);
    // SQLite does not wait its turn to change the journal mode, so processes that start together queue here.
    let queue = File::create(folder.join("open.lock"))?;
    queue.lock()?;
    if !path.exists() {
        File::options()
            .create(true)
            .append(true)
            .mode(0o600)
            .open(&path)?;
    }

    let mut connection = Connection::open(&path)?;
    connection.busy_timeout(Duration::from_secs(10))?;
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let Some(pending) = MIGRATIONS.get(version as usize..) else {
        bail!(
            "it has format {version} and this Causette reads up to {}, so upgrade Causette",
            MIGRATIONS.len()
        );
    };
    // With a write-ahead log, NORMAL loses nothing to a crash of the process, and spares a disk flush per save.
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;",
    )?;
    connection.pragma_update(None, "journal_size_limit", LOG_BYTES)?;
    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    // Otherwise a statement is compiled again each time its LIMIT is bound.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    for (migration, reached) in pending.iter().zip(version + 1..) {
        let transaction = connection.transaction()?;
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", reached)?;
        transaction.commit()?;
    }
    Ok(connection)
}
