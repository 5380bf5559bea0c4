//! Where Redis is, and what to say when it fails. Nothing here repeats the URL, which may hold a password.

use redis::{Client, ConnectionAddr, ErrorKind, IntoConnectionInfo, RedisError};
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};
use url::Url;

use crate::store::{Result, StoreError};

pub struct Server {
    pub client: Client,
}

impl Server {
    pub fn new(url: &str, password: Option<SecretString>) -> Result<Self> {
        let malformed = || {
            StoreError(
                "--store is not a Redis address: write redis://HOST:PORT/DATABASE, or rediss:// for TLS, and put any \
                 password in CAUSETTE_STORE_PASSWORD"
                    .into(),
            )
        };
        // A password that holds # or ? ends the host early, and its start would be taken for the address.
        let is_plain = |url: &Url| url.fragment().is_none() && url.query().is_none();
        let url = Url::parse(url)
            .ok()
            .filter(|url| matches!(url.scheme(), "redis" | "rediss") && is_plain(url));
        let mut info = url
            .and_then(|url| url.into_connection_info().ok())
            .ok_or_else(malformed)?;
        if let Some(password) = password {
            let settings = info
                .redis_settings()
                .clone()
                .set_password(password.expose_secret());
            info = info.set_redis_settings(settings);
        }
        if matches!(info.addr(), ConnectionAddr::TcpTls { .. }) {
            // rustls panics if it has to choose among several providers. An error means that one is chosen already.
            let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
        }
        Ok(Self {
            client: Client::open(info).map_err(|_| malformed())?,
        })
    }

    /// The id for a new store. It is not random, so that replicas still agree on it after Redis has come back empty.
    pub fn default_id(&self) -> String {
        let info = self.client.get_connection_info();
        let digest = Sha256::digest(format!("{}/{}", info.addr(), info.redis_settings().db()));
        format!(
            "{:08x}",
            u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]])
        )
    }

    pub fn failure(&self, cause: &str, remedy: &str) -> StoreError {
        let info = self.client.get_connection_info();
        // A server that does not know a command quotes its arguments.
        let password = info
            .redis_settings()
            .password()
            .filter(|password| !password.is_empty());
        let cause =
            password.map_or_else(|| cause.to_owned(), |password| cause.replace(password, "…"));
        StoreError(format!(
            "the conversation store, Redis at {}, failed ({cause}): {remedy}",
            info.addr()
        ))
    }

    pub fn explain(&self, error: &RedisError) -> StoreError {
        let text = error.to_string();
        let says = |words: &[&str]| {
            words
                .iter()
                .any(|word| error.code() == Some(word) || text.contains(word))
        };
        let remedy =
            if error.kind() == ErrorKind::AuthenticationFailed || says(&["NOAUTH", "WRONGPASS"]) {
                "check CAUSETTE_STORE_PASSWORD, and the user in --store"
            } else if says(&["OOM"]) {
                "raise its maxmemory, or keep less with --retention-days"
            } else if says(&["MISCONF"]) {
                "free some room on its disk"
            } else if says(&["READONLY"]) {
                "point --store at the primary"
            } else if says(&["NOPERM", "user executing the script"]) {
                "let its user run scripts on the keys causette:*"
            } else if says(&["certificate"]) {
                "check its certificate, or name the authority that signed it in SSL_CERT_FILE"
            } else if error.is_cluster_error() || says(&["cluster"]) {
                "use a single server, since Redis Cluster is not supported"
            } else {
                "check that it is running, and that --store is right"
            };
        // What follows is the script's hash and line.
        self.failure(text.split(" script: ").next().unwrap_or_default(), remedy)
    }
}
