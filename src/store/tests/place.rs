//! Somewhere that a test keeps a store, with ways to look at it and change it directly.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::Connection;
use serde_json::json;
use tempfile::TempDir;

use super::redis_server::RedisServer;
use crate::store::{self, Store};

pub struct Place {
    folder: TempDir,
    /// `None` for SQLite.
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
        self.try_open().await.unwrap()
    }

    pub async fn try_open(&self) -> store::Result<Arc<dyn Store>> {
        let url = self.redis.as_ref().map(RedisServer::url);
        store::open(url.as_deref(), None, self.folder.path()).await
    }

    fn sqlite_path(&self) -> PathBuf {
        self.folder.path().join("causette.sqlite")
    }

    pub fn sqlite_connection(&self) -> Connection {
        Connection::open(self.sqlite_path()).unwrap()
    }

    /// Fills this empty place with the fixture of a format.
    pub fn load_fixture(&self, format: u32) {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/stores");
        let Some(redis) = &self.redis else {
            fs::copy(folder.join(format!("{format}.sqlite")), self.sqlite_path()).unwrap();
            return;
        };
        let commands = fs::read_to_string(folder.join(format!("{format}.redis.jsonl"))).unwrap();
        for line in commands.lines() {
            let command: Vec<String> = serde_json::from_str(line).unwrap();
            redis.command::<()>(&command);
        }
    }

    /// Writes the store to `folder` as a new fixture. A SQLite store must have been closed.
    pub fn save_as_fixture(&self, folder: &Path) {
        let Some(redis) = &self.redis else {
            fs::copy(self.sqlite_path(), folder.join("new.sqlite")).unwrap();
            return;
        };
        let mut lines = String::new();
        for command in redis.dump() {
            lines += &format!("{}\n", json!(command));
        }
        fs::write(folder.join("new.redis.jsonl"), lines).unwrap();
    }

    /// All that is stored, for comparing. A SQLite store must have been closed.
    pub fn contents(&self) -> Vec<u8> {
        match &self.redis {
            Some(redis) => json!(redis.dump()).to_string().into_bytes(),
            None => fs::read(self.sqlite_path()).unwrap(),
        }
    }

    pub fn format(&self) -> u32 {
        match &self.redis {
            Some(redis) => redis.command(&["HGET", "causette:store", "format"]),
            None => self
                .sqlite_connection()
                .pragma_query_value(None, "user_version", |row| row.get(0))
                .unwrap(),
        }
    }

    /// Looks at the keys or tables themselves, where something may be left that no call shows.
    pub fn assert_empty(&self) {
        if let Some(redis) = &self.redis {
            let keys: Vec<String> = redis.command(&["KEYS", "*"]);
            assert_eq!(keys, ["causette:store"]);
            return;
        }
        let connection = self.sqlite_connection();
        for table in [
            "conversations",
            "question_words",
            "turns",
            "steps",
            "requests",
            "documents",
        ] {
            let select = connection.prepare(&format!("SELECT 1 FROM {table}"));
            assert!(!select.unwrap().exists([]).unwrap(), "{table}");
        }
    }
}
