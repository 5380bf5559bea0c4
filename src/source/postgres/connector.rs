//! How a connection is opened, and how it is known to be still alive.

use std::sync::OnceLock;
use std::time::Duration;

use deadpool::managed::{Manager, Metrics, Object, RecycleError, RecycleResult};
use secrecy::ExposeSecret;
use tokio::task::AbortHandle;
use tokio::time::timeout;
use tokio_postgres::config::{ChannelBinding, SslMode};
use tokio_postgres::{Client, Config, Error};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::dialect::DIALECT;
use super::errors::{self, depends_on_tls};
use crate::source::remote::ConnectError;
use crate::source::remote::address::Address;
use crate::source::remote::errors::unreachable;
use crate::source::remote::pool::{self, CONNECT_TIME, KEEPALIVE, LIVENESS_CHECK_TIME};
use crate::source::remote::tls::{self, Mode};

const DEFAULT_PORT: u16 = 5432;

pub type ConnectionPool = pool::ConnectionPool<Connector>;

/// It goes back to the pool when it is dropped.
pub type PooledConnection = Object<Connector>;

pub struct Connection {
    pub client: Client,
    tls: MakeRustlsConnect,
    socket_task: AbortHandle,
}

impl Connection {
    /// Asks the server to stop what this connection is running. The server gives no answer.
    pub async fn cancel(&self) {
        let token = self.client.cancel_token();
        let _ = timeout(CONNECT_TIME, token.cancel_query(self.tls.clone())).await;
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // Otherwise the socket stays open until the last answer has been read.
        self.socket_task.abort();
    }
}

pub struct Connector {
    config: Config,
    connect_time: Duration,
    tls_mode: Mode,
    tls: MakeRustlsConnect,
    public_name: String,
    plain_text_warning: OnceLock<String>,
}

impl Connector {
    pub fn new(address: &Address) -> Result<Self, ConnectError> {
        let config = client_config(address)?;
        let connect_time = connect_time(address)?;
        let tls_mode = tls_mode(address)?;
        let default_roots = std::env::home_dir().map(|home| home.join(".postgresql/root.crt"));
        let tls = MakeRustlsConnect::new(tls::config(address, tls_mode, default_roots)?);
        Ok(Self {
            config,
            connect_time,
            tls_mode,
            tls,
            public_name: address.public_name(),
            plain_text_warning: OnceLock::new(),
        })
    }

    /// If a connection has gone without TLS although the server offered it.
    pub fn plain_text_warning(&self) -> Option<String> {
        self.plain_text_warning.get().cloned()
    }

    async fn open(&self) -> Result<Connection, Error> {
        match self.tls_mode {
            Mode::Disable => self.open_with(SslMode::Disable).await,
            Mode::Allow => {
                self.open_with_either(SslMode::Disable, SslMode::Require)
                    .await
            }
            Mode::Prefer => {
                self.open_with_either(SslMode::Prefer, SslMode::Disable)
                    .await
            }
            Mode::Require | Mode::VerifyCa | Mode::VerifyFull => {
                self.open_with(SslMode::Require).await
            }
        }
    }

    /// Tries the fallback if the first choice failed in a way that TLS could explain.
    async fn open_with_either(
        &self,
        first: SslMode,
        fallback: SslMode,
    ) -> Result<Connection, Error> {
        let first_error = match self.open_with(first).await {
            Err(error) if depends_on_tls(&error) => error,
            outcome => return outcome,
        };
        match self.open_with(fallback).await {
            // The fallback got no further, so the error of the preferred choice is the one to report.
            Err(error) if depends_on_tls(&error) => Err(first_error),
            Ok(connection) if fallback == SslMode::Disable => {
                self.warn_of_plain_text(&first_error);
                Ok(connection)
            }
            outcome => outcome,
        }
    }

    fn warn_of_plain_text(&self, tls_error: &Error) {
        self.plain_text_warning.get_or_init(|| {
            let cause = errors::while_connecting(tls_error, &self.public_name);
            let warning = format!(
                "The connection to the database is not encrypted, because TLS failed and sslmode=prefer falls back \
                 to plain text. sslmode=require would refuse to. {cause}"
            );
            tracing::warn!("{warning}");
            warning
        });
    }

    async fn open_with(&self, mode: SslMode) -> Result<Connection, Error> {
        let mut config = self.config.clone();
        let (client, socket) = config.ssl_mode(mode).connect(self.tls.clone()).await?;
        Ok(Connection {
            client,
            tls: self.tls.clone(),
            socket_task: tokio::spawn(socket).abort_handle(),
        })
    }
}

impl Manager for Connector {
    type Type = Connection;
    type Error = ConnectError;

    async fn create(&self) -> Result<Connection, ConnectError> {
        let server = &self.public_name;
        match timeout(self.connect_time, self.open()).await {
            Ok(outcome) => outcome.map_err(|error| errors::while_connecting(&error, server)),
            Err(_) => Err(unreachable(
                DIALECT.name,
                server,
                "it did not answer in time",
            )),
        }
    }

    async fn recycle(
        &self,
        connection: &mut Connection,
        _: &Metrics,
    ) -> RecycleResult<ConnectError> {
        match timeout(LIVENESS_CHECK_TIME, connection.client.check_connection()).await {
            Ok(Ok(())) => Ok(()),
            _ => Err(RecycleError::message("the connection is lost")),
        }
    }
}

fn client_config(address: &Address) -> Result<Config, ConnectError> {
    let mut config = Config::new();
    config
        .host(address.bare_host())
        .port(address.port.unwrap_or(DEFAULT_PORT))
        .application_name(address.parameter("application_name").unwrap_or("causette"))
        .channel_binding(channel_binding(address)?)
        .keepalives_idle(KEEPALIVE);
    if let Some(user) = &address.user {
        config.user(user);
    }
    if let Some(password) = &address.password {
        config.password(password.expose_secret());
    }
    if !address.path.is_empty() {
        config.dbname(address.path.join("/"));
    }
    if let Some(options) = address.parameter("options") {
        config.options(options);
    }
    Ok(config)
}

fn channel_binding(address: &Address) -> Result<ChannelBinding, ConnectError> {
    match address.parameter("channel_binding") {
        None | Some("prefer") => Ok(ChannelBinding::Prefer),
        Some("disable") => Ok(ChannelBinding::Disable),
        Some("require") => Ok(ChannelBinding::Require),
        Some(_) => Err(ConnectError::new(
            "channel_binding must be disable, prefer or require.",
        )),
    }
}

fn connect_time(address: &Address) -> Result<Duration, ConnectError> {
    let Some(seconds) = address.parameter("connect_timeout") else {
        return Ok(CONNECT_TIME);
    };
    match seconds.parse() {
        // As in libpq, zero means no limit.
        Ok(0) => Ok(Duration::MAX),
        Ok(seconds) => Ok(Duration::from_secs(seconds)),
        Err(_) => Err(ConnectError::new(
            "connect_timeout must be a number of seconds.",
        )),
    }
}

fn tls_mode(address: &Address) -> Result<Mode, ConnectError> {
    let is_unix_socket = address.host.starts_with('/');
    if is_unix_socket {
        return Ok(Mode::Disable);
    }
    Ok(Mode::of(address)?.unwrap_or(Mode::Prefer))
}
