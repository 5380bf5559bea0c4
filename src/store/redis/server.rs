//! Where Redis is, and what to say when it fails. No message repeats the URL, which may hold a password.

use redis::{Client, ConnectionAddr, ConnectionInfo, ErrorKind, IntoConnectionInfo, RedisError};
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};
use url::Url;

use crate::store::{Result, StoreError};

const STORE_ID_BYTES: usize = 4;

pub struct Server {
    pub client: Client,
}

impl Server {
    /// The advice for a failure that has no known cause.
    pub const DEFAULT_REMEDY: &str = "check that it is running, and that --store is right";

    pub fn new(url: &str, password: Option<SecretString>) -> Result<Self> {
        let mut info = parse_url(url).ok_or_else(malformed_url)?;
        if let Some(password) = password {
            let settings = info.redis_settings().clone();
            info = info.set_redis_settings(settings.set_password(password.expose_secret()));
        }
        if matches!(info.addr(), ConnectionAddr::TcpTls { .. }) {
            // rustls panics if it has to choose among several providers. An error means that one is chosen already.
            let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
        }
        let client = Client::open(info).map_err(|_| malformed_url())?;
        Ok(Self { client })
    }

    /// The id for a new store. It is not random, so that replicas still agree on it after Redis has come back empty.
    pub fn default_id(&self) -> String {
        let info = self.client.get_connection_info();
        let digest = Sha256::digest(format!("{}/{}", info.addr(), info.redis_settings().db()));
        digest[..STORE_ID_BYTES]
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect()
    }

    pub fn failure(&self, cause: &str, remedy: &str) -> StoreError {
        let info = self.client.get_connection_info();
        let mut cause = cause.to_owned();
        // A server that does not know a command quotes its arguments, and those of AUTH include the password.
        if let Some(password) = info.redis_settings().password()
            && !password.is_empty()
        {
            cause = cause.replace(password, "…");
        }
        StoreError(format!(
            "the conversation store, Redis at {}, failed ({cause}): {remedy}",
            info.addr()
        ))
    }

    /// Adds what the operator can do about an error.
    pub fn explain(&self, error: &RedisError) -> StoreError {
        let text = error.to_string();
        // An error from a script ends with the script's hash and line, which are of no use to the operator.
        let cause = text.split(" script: ").next().unwrap_or_default();
        self.failure(cause, remedy_for(error))
    }
}

fn parse_url(url: &str) -> Option<ConnectionInfo> {
    let url = Url::parse(url).ok()?;
    if !matches!(url.scheme(), "redis" | "rediss") {
        return None;
    }
    // A # or ? in a password ends the host early, and the start of the password would be shown as the address.
    if url.fragment().is_some() || url.query().is_some() {
        return None;
    }
    url.into_connection_info().ok()
}

fn malformed_url() -> StoreError {
    StoreError(
        "--store is not a Redis address: write redis://HOST:PORT/DATABASE, or rediss:// for TLS, and put any \
         password in CAUSETTE_STORE_PASSWORD"
            .into(),
    )
}

fn remedy_for(error: &RedisError) -> &'static str {
    let text = error.to_string();
    let mentions = |word: &str| error.code() == Some(word) || text.contains(word);
    if error.kind() == ErrorKind::AuthenticationFailed
        || mentions("NOAUTH")
        || mentions("WRONGPASS")
    {
        "check CAUSETTE_STORE_PASSWORD, and the user in --store"
    } else if mentions("OOM") {
        "raise its maxmemory, or keep less with --retention-days"
    } else if mentions("MISCONF") {
        "free some room on its disk"
    } else if mentions("READONLY") {
        "point --store at the primary"
    } else if mentions("NOPERM") || mentions("user executing the script") {
        "let its user run scripts on the keys causette:*"
    } else if mentions("certificate") {
        "check its certificate, or name the authority that signed it in SSL_CERT_FILE"
    } else if error.is_cluster_error() || mentions("cluster") {
        "use a single server, since Redis Cluster is not supported"
    } else {
        Server::DEFAULT_REMEDY
    }
}
