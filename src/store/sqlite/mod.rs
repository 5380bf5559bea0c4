//! The store as one SQLite file, which several processes on a machine can share.

mod counters;
mod file;
mod holder;
mod leases;
mod removal;
#[cfg(test)]
mod tests;
mod turns;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, OptionalExtension, Row, params};

use self::holder::Holder;
use super::{Begun, Lease, Opening, Result, Selection, Session, Store, StoreError};
use crate::domain::text::folded_words;
use crate::domain::{Conversation, ConversationKey, Feedback, Owner, SavedQuestion, Turn};

pub struct SqliteStore {
    id: String,
    connection: Arc<Mutex<Connection>>,
    holder: Arc<Holder>,
}

impl SqliteStore {
    pub fn open(folder: &Path) -> Result<Self> {
        let open = || {
            let connection = file::open(folder)?;
            let id = connection.query_row("SELECT id FROM identity", [], |row| row.get(0))?;
            anyhow::Ok(Self {
                id,
                connection: Arc::new(connection.into()),
                holder: Holder::register(folder)?.into(),
            })
        };
        open().map_err(|error| {
            let path = folder.join(file::NAME);
            StoreError(format!(
                "cannot open {}: {error}. --state-dir chooses another folder.",
                path.display()
            ))
        })
    }

    /// Runs one statement, and returns whether it touched a row.
    async fn change<const N: usize>(&self, sql: &'static str, values: [String; N]) -> Result<bool> {
        let values = rusqlite::params_from_iter(values);
        self.run(move |connection, _| Ok(connection.prepare_cached(sql)?.execute(values)? > 0))
            .await
    }

    /// Frees the room of the conversations that were discarded, by this process or by one that stopped halfway.
    async fn purge(&self) -> Result<()> {
        loop {
            let started = Instant::now();
            if !self
                .run(|connection, _| removal::purge_some(connection))
                .await?
            {
                return Ok(());
            }
            // Other processes poll for the file's lock, and would never find it free.
            tokio::time::sleep(started.elapsed()).await;
        }
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection, &Holder) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T> {
        let (connection, holder) = (self.connection.clone(), self.holder.clone());
        let outcome =
            tokio::task::spawn_blocking(move || work(&mut connection.lock(), &holder)).await;
        outcome
            .map_err(anyhow::Error::from)
            .flatten()
            .map_err(explain)
    }
}

fn explain(error: anyhow::Error) -> StoreError {
    let remedy = match error
        .downcast_ref()
        .and_then(rusqlite::Error::sqlite_error_code)
    {
        Some(ErrorCode::DiskFull) => "free some room on the disk that holds --state-dir",
        Some(ErrorCode::DatabaseBusy) => "close the program that keeps causette.sqlite locked",
        _ => "check the disk that holds --state-dir",
    };
    StoreError(format!("the conversation store failed ({error}): {remedy}"))
}

fn now() -> i64 {
    Timestamp::now().as_microsecond()
}

fn expiry(lifetime: Duration) -> i64 {
    now().saturating_add(lifetime.as_micros().try_into().unwrap_or(i64::MAX))
}

fn timestamp(microseconds: i64) -> Timestamp {
    Timestamp::from_microsecond(microseconds).unwrap_or_default()
}

fn conversation(row: &Row) -> rusqlite::Result<Conversation> {
    Ok(Conversation {
        id: row.get("id")?,
        dataset: row.get("dataset")?,
        title: row.get("title")?,
        updated_at: timestamp(row.get("updated_at")?),
    })
}

#[async_trait]
impl Store for SqliteStore {
    fn id(&self) -> &str {
        &self.id
    }

    async fn ping(&self) -> Result<()> {
        self.run(|connection, _| {
            Ok(connection
                .prepare_cached("SELECT 1 FROM identity")?
                .query_row([], |_| Ok(()))?)
        })
        .await
    }

    async fn create_conversation(&self, key: &ConversationKey, dataset: &str) -> Result<()> {
        let (key, dataset) = (key.clone(), dataset.to_owned());
        self.run(move |connection, _| {
            let sql = "INSERT OR IGNORE INTO conversations (owner, id, dataset, updated_at) VALUES (?, ?, ?, ?)";
            connection.prepare_cached(sql)?.execute(params![key.owner.as_str(), key.id, dataset, now()])?;
            Ok(())
        })
        .await
    }

    async fn conversation(&self, key: &ConversationKey) -> Result<Option<Conversation>> {
        let key = key.clone();
        self.run(move |connection, _| {
            let mut select = connection
                .prepare_cached("SELECT * FROM conversations WHERE owner = ? AND id = ?")?;
            Ok(select
                .query_row([key.owner.as_str(), &key.id], conversation)
                .optional()?)
        })
        .await
    }

    async fn conversations(
        &self,
        owner: &Owner,
        search: &str,
        limit: usize,
    ) -> Result<Vec<Conversation>> {
        let (owner, words) = (
            owner.clone(),
            serde_json::json!(folded_words(search)).to_string(),
        );
        self.run(move |connection, _| {
            let mut select = connection.prepare_cached(
                "SELECT * FROM conversations WHERE owner = ? AND title <> '' AND NOT EXISTS (
                     SELECT 1 FROM json_each(?) WHERE instr(title_words, value) = 0 AND NOT EXISTS (
                         SELECT 1 FROM question_words WHERE conversation = number AND instr(word, value) > 0
                     )
                 ) ORDER BY updated_at DESC LIMIT ?",
            )?;
            let found = select.query_map(params![owner.as_str(), words, i64::try_from(limit)?], conversation)?;
            Ok(found.collect::<rusqlite::Result<_>>()?)
        })
        .await
    }

    async fn rename(&self, key: &ConversationKey, title: &str) -> Result<bool> {
        let values = [
            title.to_owned(),
            folded_words(title).join(" "),
            key.owner.as_str().into(),
            key.id.clone(),
        ];
        self.change(
            "UPDATE conversations SET title = ?, title_words = ? WHERE owner = ? AND id = ?",
            values,
        )
        .await
    }

    async fn delete_conversation(&self, key: &ConversationKey) -> Result<bool> {
        let key = key.clone();
        let existed = self
            .run(move |connection, _| removal::discard(connection, &key))
            .await?;
        self.purge().await?;
        Ok(existed)
    }

    async fn remove_older_than(&self, cutoff: Timestamp) -> Result<usize> {
        let mut removed = 0;
        loop {
            let discarded = self
                .run(move |connection, holder| removal::discard_old(connection, holder, cutoff))
                .await?;
            self.purge().await?;
            if discarded == 0 {
                return Ok(removed);
            }
            removed += discarded;
        }
    }

    async fn turns(&self, key: &ConversationKey, selection: Selection) -> Result<Vec<Turn>> {
        let key = key.clone();
        self.run(move |connection, holder| turns::read(connection, holder, &key, &selection))
            .await
    }

    async fn requests(&self, key: &ConversationKey, turn_id: &str) -> Result<Vec<String>> {
        let (key, turn_id) = (key.clone(), turn_id.to_owned());
        self.run(move |connection, _| turns::requests(connection, &key, &turn_id))
            .await
    }

    async fn begin_turn(&self, key: &ConversationKey, opening: Opening) -> Result<Begun> {
        let key = key.clone();
        self.run(move |connection, holder| turns::begin(connection, holder, &key, &opening))
            .await
    }

    async fn save_turn(&self, turn: &Turn, lease: Duration) -> Result<Lease> {
        let turn = turn.clone();
        self.run(move |connection, holder| turns::save(connection, holder, &turn, lease))
            .await
    }

    async fn request_stop(&self, key: &ConversationKey, turn_id: &str) -> Result<()> {
        let (key, turn_id) = (key.clone(), turn_id.to_owned());
        self.run(move |connection, _| turns::request_stop(connection, &key, &turn_id))
            .await
    }

    async fn set_feedback(
        &self,
        key: &ConversationKey,
        turn_id: &str,
        feedback: &Feedback,
    ) -> Result<()> {
        let sql = "UPDATE turns SET feedback = ?
                   WHERE id = ? AND conversation = (SELECT number FROM conversations WHERE owner = ? AND id = ?)";
        let values = [
            &serde_json::json!(feedback).to_string(),
            turn_id,
            key.owner.as_str(),
            &key.id,
        ];
        self.change(sql, values.map(String::from)).await.map(drop)
    }

    async fn save_question(
        &self,
        owner: &Owner,
        dataset: &str,
        saved: &SavedQuestion,
    ) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO saved_questions (id, owner, dataset, question, sql) VALUES (?, ?, ?, ?, ?)";
        self.change(
            sql,
            [
                &saved.id,
                owner.as_str(),
                dataset,
                &saved.question,
                &saved.sql,
            ]
            .map(String::from),
        )
        .await
        .map(drop)
    }

    async fn saved_questions(
        &self,
        owner: Option<&Owner>,
        dataset: &str,
    ) -> Result<Vec<SavedQuestion>> {
        let (owner, dataset) = (
            owner.map(|owner| owner.as_str().to_owned()),
            dataset.to_owned(),
        );
        self.run(move |connection, _| {
            // Two statements, since one that served both would read everyone's to find one owner's.
            let condition = if owner.is_some() { "owner = ?2" } else { "?2 IS NULL" };
            let mut select = connection.prepare_cached(&format!(
                "SELECT id, question, sql FROM saved_questions WHERE dataset = ?1 AND {condition} ORDER BY number DESC"
            ))?;
            let saved = |row: &Row| Ok(SavedQuestion { id: row.get(0)?, question: row.get(1)?, sql: row.get(2)? });
            Ok(select.query_map(params![dataset, owner], saved)?.collect::<rusqlite::Result<_>>()?)
        })
        .await
    }

    async fn delete_saved_question(&self, owner: &Owner, id: &str) -> Result<bool> {
        self.change(
            "DELETE FROM saved_questions WHERE owner = ? AND id = ?",
            [owner.as_str(), id].map(String::from),
        )
        .await
    }

    async fn delete_saved_questions(&self, owner: &Owner, dataset: &str) -> Result<()> {
        let sql = "DELETE FROM saved_questions WHERE owner = ? AND dataset = ?";
        self.change(sql, [owner.as_str(), dataset].map(String::from))
            .await
            .map(drop)
    }

    async fn save_session(&self, id: &str, session: Session) -> Result<()> {
        let id = id.to_owned();
        self.run(move |connection, _| {
            connection
                .prepare_cached("DELETE FROM sessions WHERE expires_at <= ?")?
                .execute([now()])?;
            let values = params![id, session.json, session.expires_at.as_microsecond()];
            connection
                .prepare_cached("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)")?
                .execute(values)?;
            Ok(())
        })
        .await
    }

    async fn session(&self, id: &str) -> Result<Option<Session>> {
        let id = id.to_owned();
        self.run(move |connection, _| {
            let sql = "SELECT body, expires_at FROM sessions WHERE id = ? AND expires_at > ?";
            let session = |row: &Row| {
                Ok(Session {
                    json: row.get(0)?,
                    expires_at: timestamp(row.get(1)?),
                })
            };
            Ok(connection
                .prepare_cached(sql)?
                .query_row(params![id, now()], session)
                .optional()?)
        })
        .await
    }

    async fn delete_session(&self, id: &str) -> Result<()> {
        self.change("DELETE FROM sessions WHERE id = ?", [id.into()])
            .await
            .map(drop)
    }

    async fn add_to_counter(&self, name: &str, amount: u64, lifetime: Duration) -> Result<u64> {
        let name = name.to_owned();
        self.run(move |connection, _| counters::add(connection, &name, amount, lifetime))
            .await
    }
}
