//! Somewhere that a test keeps a store.

use std::sync::Arc;

use tempfile::TempDir;

use super::redis_server::RedisServer;
use crate::store::{self, Store};

pub struct Place {
    pub folder: TempDir,
    pub redis: Option<RedisServer>,
}

impl Place {
    pub fn sqlite() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            redis: None,
        }
    }

    pub fn redis() -> Self {
        Self {
            redis: Some(RedisServer::start(&[])),
            ..Self::sqlite()
        }
    }

    pub async fn open(&self) -> Arc<dyn Store> {
        store::open(
            self.redis.as_ref().map(RedisServer::url).as_deref(),
            None,
            self.folder.path(),
        )
        .await
        .unwrap()
    }

    /// Looks behind the trait, where something may be left that no call shows.
    pub fn assert_empty(&self) {
        if let Some(redis) = &self.redis {
            return assert_eq!(
                redis.command::<Vec<String>>(&["KEYS", "*"]),
                ["causette:store"]
            );
        }
        let connection =
            rusqlite::Connection::open(self.folder.path().join("causette.sqlite")).unwrap();
        for table in [
            "conversations",
            "question_words",
            "turns",
            "steps",
            "requests",
            "saved_questions",
        ] {
            assert!(
                !connection
                    .prepare(&format!("SELECT 1 FROM {table}"))
                    .unwrap()
                    .exists([])
                    .unwrap(),
                "{table}"
            );
        }
    }
}
