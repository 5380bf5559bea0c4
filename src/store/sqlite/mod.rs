//! The store as one SQLite file, which several processes on a machine can share.

mod clock;
mod conversations;
mod counters;
mod documents;
mod file;
mod holder;
mod leases;
mod owners;
mod removal;
mod sessions;
#[cfg(test)]
mod tests;
mod turn_reads;
mod turn_writes;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode};
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;

use self::holder::Holder;
use super::records::{TurnRecord, tables_json};
use super::{Begun, Lease, Opening, Result, Selection, Session, Store, StoreError};
use crate::domain::{Conversation, ConversationKey, Feedback, Owner, Turn};
use crate::scheduling::in_background;

type SharedConnection = Arc<Mutex<Connection>>;

pub struct SqliteStore {
    id: String,
    connection: SharedConnection,
    /// With a write-ahead log, what is read here never waits for a write.
    reader: SharedConnection,
    /// So that a large table holds up nothing but other tables.
    table_reader: SharedConnection,
    holder: Arc<Holder>,
}

impl SqliteStore {
    pub fn open(folder: &Path) -> Result<Self> {
        Self::try_open(folder).map_err(|error| {
            StoreError(format!(
                "cannot open {}: {error}. --state-dir chooses another folder.",
                folder.join(file::NAME).display()
            ))
        })
    }

    fn try_open(folder: &Path) -> anyhow::Result<Self> {
        let connection = file::open(folder)?;
        Ok(Self {
            id: file::store_id(&connection)?,
            connection: Arc::new(Mutex::new(connection)),
            reader: Arc::new(Mutex::new(file::open(folder)?)),
            table_reader: Arc::new(Mutex::new(file::open(folder)?)),
            holder: Arc::new(Holder::register(folder)?),
        })
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T> {
        run_on(&self.connection, work).await
    }

    async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T> {
        run_on(&self.reader, work).await
    }

    /// Deletes the conversations that were discarded, by this process or by one that stopped halfway.
    async fn purge(&self) -> Result<()> {
        loop {
            let started = Instant::now();
            let has_more = self.run(removal::purge_batch).await?;
            if !has_more {
                return Ok(());
            }
            // Other processes poll for the file's lock. Without a pause, they would never find it free.
            tokio::time::sleep(started.elapsed()).await;
        }
    }
}

/// Runs `work` on a blocking thread, with the connection to itself.
async fn run_on<T: Send + 'static>(
    connection: &SharedConnection,
    work: impl FnOnce(&mut Connection) -> anyhow::Result<T> + Send + 'static,
) -> Result<T> {
    // Waiting here takes no thread, and a caller who gives up leaves the queue.
    let mut connection = connection.clone().lock_owned().await;
    match spawn_blocking(move || work(&mut connection)).await {
        Ok(outcome) => outcome.map_err(explain),
        Err(panic) => Err(explain(panic.into())),
    }
}

/// Adds what the operator can do about an error.
fn explain(error: anyhow::Error) -> StoreError {
    let code = error
        .downcast_ref()
        .and_then(rusqlite::Error::sqlite_error_code);
    let remedy = match code {
        Some(ErrorCode::DiskFull) => "free some room on the disk that holds --state-dir",
        Some(ErrorCode::DatabaseBusy) => "close the program that keeps causette.sqlite locked",
        _ => "check the disk that holds --state-dir",
    };
    StoreError(format!("the conversation store failed ({error}): {remedy}"))
}

// Each method copies its arguments, because the work moves to another thread.
#[async_trait]
impl Store for SqliteStore {
    fn id(&self) -> &str {
        &self.id
    }

    async fn ping(&self) -> Result<()> {
        self.read(|connection| file::store_id(connection)).await?;
        Ok(())
    }

    async fn create_conversation(&self, key: &ConversationKey, dataset: &str) -> Result<()> {
        let key = key.clone();
        let dataset = dataset.to_owned();
        self.run(move |connection| conversations::create(connection, &key, &dataset))
            .await
    }

    async fn conversation(&self, key: &ConversationKey) -> Result<Option<Conversation>> {
        let key = key.clone();
        self.read(move |connection| conversations::read(connection, &key))
            .await
    }

    async fn conversations(
        &self,
        owner: &Owner,
        search: &str,
        limit: usize,
    ) -> Result<Vec<Conversation>> {
        let owner = owner.clone();
        let search = search.to_owned();
        self.read(move |connection| conversations::search(connection, &owner, &search, limit))
            .await
    }

    async fn rename(&self, key: &ConversationKey, title: &str) -> Result<bool> {
        let key = key.clone();
        let title = title.to_owned();
        self.run(move |connection| conversations::rename(connection, &key, &title))
            .await
    }

    async fn delete_conversation(&self, key: &ConversationKey) -> Result<bool> {
        let key = key.clone();
        let existed = self
            .run(move |connection| removal::discard(connection, &key))
            .await?;
        self.purge().await?;
        Ok(existed)
    }

    async fn remove_older_than(&self, cutoff: Timestamp) -> Result<usize> {
        let mut removed = 0;
        loop {
            let holder = self.holder.clone();
            let discarded = self
                .run(move |connection| removal::discard_old_batch(connection, &holder, cutoff))
                .await?;
            self.purge().await?;
            if discarded == 0 {
                return Ok(removed);
            }
            removed += discarded;
        }
    }

    async fn turns(&self, key: &ConversationKey, selection: Selection) -> Result<Vec<Turn>> {
        let holder = self.holder.clone();
        let key = key.clone();
        let records = self
            .read(move |connection| turn_reads::turns(connection, &holder, &key, &selection))
            .await?;
        TurnRecord::parse_all(records)
            .await
            .map_err(|error| explain(error.into()))
    }

    async fn table_json(
        &self,
        key: &ConversationKey,
        turn_id: &str,
        step: usize,
    ) -> Result<Option<String>> {
        let key = key.clone();
        let turn_id = turn_id.to_owned();
        let connection = self.table_reader.clone().lock_owned().await;
        in_background(move || turn_reads::table_json(&connection, &key, &turn_id, step))
            .await
            .map_err(explain)
    }

    async fn requests(&self, key: &ConversationKey, turn_id: &str) -> Result<Vec<String>> {
        let key = key.clone();
        let turn_id = turn_id.to_owned();
        self.read(move |connection| turn_reads::requests(connection, &key, &turn_id))
            .await
    }

    async fn begin_turn(&self, key: &ConversationKey, opening: Opening) -> Result<Begun> {
        let holder = self.holder.clone();
        let key = key.clone();
        self.run(move |connection| turn_writes::begin(connection, &holder, &key, &opening))
            .await
    }

    async fn save_turn(&self, turn: &Turn, lease: Duration) -> Result<Lease> {
        let holder = self.holder.clone();
        let turn = turn.clone();
        let turn_id = turn.id.clone();
        let saved_steps = self
            .read(move |connection| turn_reads::count_steps(connection, &turn_id))
            .await?;
        let new_tables = tables_json(turn.steps.get(saved_steps..).unwrap_or_default()).await?;
        self.run(move |connection| {
            turn_writes::save(connection, &holder, &turn, &new_tables, lease)
        })
        .await
    }

    async fn request_stop(&self, key: &ConversationKey, turn_id: &str) -> Result<()> {
        let key = key.clone();
        let turn_id = turn_id.to_owned();
        self.run(move |connection| turn_writes::request_stop(connection, &key, &turn_id))
            .await
    }

    async fn set_feedback(
        &self,
        key: &ConversationKey,
        turn_id: &str,
        feedback: &Feedback,
    ) -> Result<()> {
        let key = key.clone();
        let turn_id = turn_id.to_owned();
        let feedback = feedback.clone();
        self.run(move |connection| turn_writes::set_feedback(connection, &key, &turn_id, &feedback))
            .await
    }

    async fn owner_names(&self) -> Result<Vec<String>> {
        self.run(|connection| owners::names(connection)).await
    }

    async fn transfer(&self, from: &Owner, to: &Owner) -> Result<()> {
        let (from, to) = (from.clone(), to.clone());
        self.run(move |connection| owners::transfer(connection, &from, &to))
            .await
    }

    async fn save_session(&self, id: &str, session: Session) -> Result<()> {
        let id = id.to_owned();
        self.run(move |connection| sessions::save(connection, &id, &session))
            .await
    }

    async fn session(&self, id: &str) -> Result<Option<Session>> {
        let id = id.to_owned();
        self.read(move |connection| sessions::read(connection, &id))
            .await
    }

    async fn delete_session(&self, id: &str) -> Result<()> {
        let id = id.to_owned();
        self.run(move |connection| sessions::delete(connection, &id))
            .await
    }

    async fn add_to_counter(&self, name: &str, amount: u64, lifetime: Duration) -> Result<u64> {
        let name = name.to_owned();
        self.run(move |connection| counters::add(connection, &name, amount, lifetime))
            .await
    }
}
