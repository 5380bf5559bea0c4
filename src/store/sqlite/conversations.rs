//! Creates, finds and renames conversations.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::clock::now;
use crate::domain::text::folded_words;
use crate::domain::{Conversation, ConversationKey, Owner};
use crate::store::records::{search_words, timestamp};

pub fn create(connection: &Connection, key: &ConversationKey, dataset: &str) -> Result<()> {
    let mut insert = connection.prepare_cached(
        "INSERT OR IGNORE INTO conversations (owner, id, dataset, updated_at) VALUES (?, ?, ?, ?)",
    )?;
    insert.execute(params![key.owner.as_str(), key.id, dataset, now()])?;
    Ok(())
}

pub fn read(connection: &Connection, key: &ConversationKey) -> Result<Option<Conversation>> {
    let mut select =
        connection.prepare_cached("SELECT * FROM conversations WHERE owner = ? AND id = ?")?;
    let found = select.query_row([key.owner.as_str(), &key.id], from_row);
    Ok(found.optional()?)
}

/// The row number by which other tables refer to a conversation.
pub fn number_of(connection: &Connection, key: &ConversationKey) -> Result<Option<i64>> {
    let mut select =
        connection.prepare_cached("SELECT number FROM conversations WHERE owner = ? AND id = ?")?;
    let found = select.query_row([key.owner.as_str(), &key.id], |row| row.get("number"));
    Ok(found.optional()?)
}

pub fn search(
    connection: &Connection,
    owner: &Owner,
    search: &str,
    limit: usize,
) -> Result<Vec<Conversation>> {
    // A conversation matches if no searched word is missing from both its title and its questions.
    let mut select = connection.prepare_cached(
        "SELECT * FROM conversations
         WHERE owner = ? AND title <> '' AND NOT EXISTS (
             SELECT 1 FROM json_each(?) AS searched
             WHERE instr(title_words, searched.value) = 0 AND NOT EXISTS (
                 SELECT 1 FROM question_words
                 WHERE conversation = conversations.number AND instr(word, searched.value) > 0
             )
         )
         ORDER BY updated_at DESC LIMIT ?",
    )?;
    let words = serde_json::to_string(&folded_words(search))?;
    let limit = i64::try_from(limit)?;
    let found = select.query_map(params![owner.as_str(), words, limit], from_row)?;
    Ok(found.collect::<rusqlite::Result<_>>()?)
}

/// Returns whether the conversation exists.
pub fn rename(connection: &Connection, key: &ConversationKey, title: &str) -> Result<bool> {
    let mut update = connection.prepare_cached(
        "UPDATE conversations SET title = ?, title_words = ? WHERE owner = ? AND id = ?",
    )?;
    let updated = update.execute([title, &search_words(title), key.owner.as_str(), &key.id])?;
    Ok(updated > 0)
}

/// Marks a conversation as just used, gives it `title` if it has none, and lets search find it by `question`.
pub fn record_question(
    connection: &Connection,
    conversation: i64,
    title: &str,
    question: &str,
) -> Result<()> {
    let mut update = connection.prepare_cached(
        "UPDATE conversations SET updated_at = ?, title = iif(title = '', ?, title) WHERE number = ?",
    )?;
    update.execute(params![now(), title, conversation])?;

    let mut insert = connection
        .prepare_cached("INSERT OR IGNORE INTO question_words SELECT ?, value FROM json_each(?)")?;
    let words = serde_json::to_string(&folded_words(question))?;
    insert.execute(params![conversation, words])?;
    Ok(())
}

fn from_row(row: &Row) -> rusqlite::Result<Conversation> {
    Ok(Conversation {
        id: row.get("id")?,
        dataset: row.get("dataset")?,
        title: row.get("title")?,
        updated_at: timestamp(row.get("updated_at")?),
    })
}
