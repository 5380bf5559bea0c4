//! How the store's types are passed to scripts and read from their replies. A reply is an array, in a fixed order.

use redis::{FromRedisValue, ParsingError, RedisWrite, ToRedisArgs, Value, from_redis_value};

use crate::domain::{Conversation, ConversationKey};
use crate::store::Session;
use crate::store::records::{DocumentRecord, TableRecord, TurnRecord, timestamp};
use crate::store::requests::RequestDelta;

/// How many conversations or turns one script goes through. Redis serves nobody else while a script runs.
pub const BATCH_SIZE: usize = 100;

/// The cursor of the first page of a sorted set, which is read from its highest score down.
pub const FIRST_PAGE: &str = "+inf";

/// Part of a long list.
pub struct Page<T> {
    /// Where the next page begins. `None` if this is the last.
    pub next_cursor: Option<String>,
    pub items: Vec<T>,
}

impl<T: FromRedisValue> FromRedisValue for Page<T> {
    fn from_redis_value(reply: Value) -> Result<Self, ParsingError> {
        let (next_cursor, items) = from_redis_value(reply)?;
        Ok(Self { next_cursor, items })
    }
}

/// A key is two arguments: the owner, then the id.
impl ToRedisArgs for ConversationKey {
    fn write_redis_args<W: ?Sized + RedisWrite>(&self, arguments: &mut W) {
        self.owner.as_str().write_redis_args(arguments);
        self.id.write_redis_args(arguments);
    }
}

impl FromRedisValue for Conversation {
    fn from_redis_value(reply: Value) -> Result<Self, ParsingError> {
        let (id, dataset, title, updated_at) = from_redis_value(reply)?;
        Ok(Self {
            id,
            dataset,
            title,
            updated_at: timestamp(updated_at),
        })
    }
}

impl FromRedisValue for TurnRecord {
    fn from_redis_value(reply: Value) -> Result<Self, ParsingError> {
        let (body, feedback, holds_lease, steps, tables) = from_redis_value(reply)?;
        Ok(Self {
            body,
            feedback,
            holds_lease,
            steps,
            tables,
        })
    }
}

impl FromRedisValue for TableRecord {
    fn from_redis_value(reply: Value) -> Result<Self, ParsingError> {
        let (bytes, json) = from_redis_value(reply)?;
        Ok(Self { bytes, json })
    }
}

impl FromRedisValue for RequestDelta {
    fn from_redis_value(reply: Value) -> Result<Self, ParsingError> {
        let (repeated_bytes, rest) = from_redis_value(reply)?;
        Ok(Self {
            repeated_bytes,
            rest,
        })
    }
}

impl FromRedisValue for DocumentRecord {
    fn from_redis_value(reply: Value) -> Result<Self, ParsingError> {
        let (id, owner, scope, version, body) = from_redis_value(reply)?;
        Ok(Self {
            id,
            owner,
            scope,
            version,
            body,
        })
    }
}

impl FromRedisValue for Session {
    fn from_redis_value(reply: Value) -> Result<Self, ParsingError> {
        let (json, expires_at) = from_redis_value(reply)?;
        Ok(Self {
            json,
            expires_at: timestamp(expires_at),
        })
    }
}
