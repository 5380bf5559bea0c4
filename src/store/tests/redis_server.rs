//! A real Redis of the test's own, on a free loopback port.

use std::fs;
use std::net::TcpListener;
use std::process::{Child, Command};
use std::time::Duration;

use redis::FromRedisValue;
use tempfile::TempDir;

pub struct RedisServer {
    pub port: u16,
    options: &'static [&'static str],
    folder: TempDir,
    process: Option<Child>,
}

impl RedisServer {
    pub fn start(options: &'static [&'static str]) -> Self {
        let mut server = Self {
            port: 0,
            options,
            folder: tempfile::tempdir().unwrap(),
            process: None,
        };
        // Another test may take the port between its choice and Redis's start.
        for _ in 0..5 {
            server.port = TcpListener::bind("127.0.0.1:0")
                .unwrap()
                .local_addr()
                .unwrap()
                .port();
            if server.launch() {
                return server;
            }
        }
        panic!("redis-server does not start: {}", server.log());
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub fn command<T: FromRedisValue>(&self, words: &[impl AsRef<str>]) -> T {
        let words: Vec<_> = words.iter().map(AsRef::as_ref).collect();
        let mut connection = redis::Client::open(self.url())
            .unwrap()
            .get_connection()
            .unwrap();
        redis::cmd(words[0])
            .arg(&words[1..])
            .query(&mut connection)
            .unwrap()
    }

    pub fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }

    pub fn restart(&mut self) {
        self.kill();
        assert!(
            self.launch(),
            "redis-server does not start again: {}",
            self.log()
        );
    }

    pub fn signal(&self, name: &str) {
        let command = format!("kill -{name} {}", self.process.as_ref().unwrap().id());
        assert!(
            Command::new("sh")
                .args(["-c", &command])
                .status()
                .unwrap()
                .success()
        );
    }

    /// The commands that would write the same keys again.
    pub fn dump(&self) -> Vec<Vec<String>> {
        let mut keys: Vec<String> = self.command(&["KEYS", "*"]);
        keys.sort();
        let mut commands = Vec::new();
        for key in keys {
            commands.push(self.command_that_writes(&key));
            // It is negative for a key that does not expire.
            let expires_at: i64 = self.command(&["PEXPIRETIME", &key]);
            if expires_at >= 0 {
                commands.push(vec!["PEXPIREAT".into(), key, expires_at.to_string()]);
            }
        }
        commands
    }

    fn command_that_writes(&self, key: &str) -> Vec<String> {
        let key_type: String = self.command(&["TYPE", key]);
        let (name, values): (_, Vec<String>) = match key_type.as_str() {
            "string" => ("SET", self.command(&["MGET", key])),
            "hash" => ("HSET", self.command(&["HGETALL", key])),
            "set" => ("SADD", self.command(&["SMEMBERS", key])),
            "list" => ("RPUSH", self.command(&["LRANGE", key, "0", "-1"])),
            _ => {
                // ZADD wants each score before its member, which reversing the reply gives.
                let scored: Vec<String> =
                    self.command(&["ZREVRANGE", key, "0", "-1", "WITHSCORES"]);
                ("ZADD", scored.into_iter().rev().collect())
            }
        };
        [vec![name.into(), key.into()], values].concat()
    }

    /// Returns whether the server came up. This reads its log, because a port that answers may be another test's.
    fn launch(&mut self) -> bool {
        let process = Command::new("redis-server")
            .args([
                "--bind",
                "127.0.0.1",
                "--port",
                &self.port.to_string(),
                "--save",
                "",
            ])
            .args(self.options)
            .current_dir(self.folder.path())
            .stdout(fs::File::create(self.folder.path().join("log")).unwrap())
            .spawn();
        self.process = Some(process.expect("these tests need redis-server on the PATH"));
        while !self.log().contains("Ready to accept connections") {
            if self.process.as_mut().unwrap().try_wait().unwrap().is_some() {
                return false;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        true
    }

    fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }
}

impl Drop for RedisServer {
    fn drop(&mut self) {
        self.kill();
    }
}
