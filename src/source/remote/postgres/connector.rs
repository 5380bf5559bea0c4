//! Opens connections for the pool, and tells it which are still alive.

use std::time::Duration;

use deadpool::managed::{Manager, Metrics, RecycleError, RecycleResult};
use secrecy::ExposeSecret;
use tokio::task::AbortHandle;
use tokio::time::timeout;
use tokio_postgres::config::{ChannelBinding, SslMode};
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::errors;
use crate::source::remote::ConnectError;
use crate::source::remote::address::Address;
use crate::source::remote::tls::{self, Mode};

const CONNECT_TIME: Duration = Duration::from_secs(10);
const CHECK_TIME: Duration = Duration::from_secs(1);
/// Shorter than the time after which firewalls commonly forget a connection.
const KEEPALIVE: Duration = Duration::from_secs(60);

pub struct Connector {
    config: Config,
    tls: MakeRustlsConnect,
    mode: Mode,
    connect_time: Duration,
    name: String,
}

pub struct Connection {
    pub client: Client,
    tls: MakeRustlsConnect,
    socket: AbortHandle,
}

impl Connection {
    /// Asks the server to stop what this connection is running. The server gives no answer.
    pub async fn cancel(&self) {
        let _ = timeout(
            CONNECT_TIME,
            self.client.cancel_token().cancel_query(self.tls.clone()),
        )
        .await;
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // Otherwise the socket stays open until the last answer has been read.
        self.socket.abort();
    }
}

impl Connector {
    pub fn new(address: &Address) -> Result<Self, ConnectError> {
        let mut config = Config::new();
        config
            .host(address.host.trim_matches(['[', ']']))
            .port(address.port.unwrap_or(5432));
        config.application_name(address.parameter("application_name").unwrap_or("causette"));
        config.keepalives_idle(KEEPALIVE);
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
        config.channel_binding(match address.parameter("channel_binding") {
            None | Some("prefer") => ChannelBinding::Prefer,
            Some("disable") => ChannelBinding::Disable,
            Some("require") => ChannelBinding::Require,
            Some(_) => {
                return Err(ConnectError(
                    "channel_binding must be disable, prefer or require.".into(),
                ));
            }
        });
        let connect_time = match address.parameter("connect_timeout").map(str::parse) {
            None => CONNECT_TIME,
            Some(Ok(0)) => Duration::MAX,
            Some(Ok(seconds)) => Duration::from_secs(seconds),
            Some(Err(_)) => {
                return Err(ConnectError(
                    "connect_timeout must be a number of seconds.".into(),
                ));
            }
        };
        let is_unix_socket = address.host.starts_with('/');
        let mode = if is_unix_socket {
            Mode::Disable
        } else {
            Mode::of(address)?.unwrap_or(Mode::Prefer)
        };
        let usual_roots = std::env::home_dir().map(|home| home.join(".postgresql/root.crt"));
        let tls = MakeRustlsConnect::new(tls::config(address, mode, usual_roots)?);
        Ok(Self {
            config,
            tls,
            mode,
            connect_time,
            name: address.to_string(),
        })
    }

    async fn negotiate(&self) -> Result<Connection, tokio_postgres::Error> {
        let (first, second) = match self.mode {
            Mode::Disable => (SslMode::Disable, None),
            Mode::Allow => (SslMode::Disable, Some(SslMode::Require)),
            Mode::Prefer => (SslMode::Prefer, Some(SslMode::Disable)),
            Mode::Require | Mode::VerifyCa | Mode::VerifyFull => (SslMode::Require, None),
        };
        match (self.open(first).await, second) {
            (Err(error), Some(second)) if errors::depends_on_tls(&error) => {
                self.open(second).await.map_err(|next| {
                    if errors::depends_on_tls(&next) {
                        error
                    } else {
                        next
                    }
                })
            }
            (outcome, _) => outcome,
        }
    }

    async fn open(&self, mode: SslMode) -> Result<Connection, tokio_postgres::Error> {
        let (client, socket) = self
            .config
            .clone()
            .ssl_mode(mode)
            .connect(self.tls.clone())
            .await?;
        Ok(Connection {
            client,
            tls: self.tls.clone(),
            socket: tokio::spawn(socket).abort_handle(),
        })
    }
}

impl Manager for Connector {
    type Type = Connection;
    type Error = ConnectError;

    async fn create(&self) -> Result<Connection, ConnectError> {
        match timeout(self.connect_time, self.negotiate()).await {
            Ok(outcome) => outcome.map_err(|error| errors::of_connecting(&error, &self.name)),
            Err(_) => Err(errors::unreachable(&self.name, "it did not answer in time")),
        }
    }

    async fn recycle(
        &self,
        connection: &mut Connection,
        _: &Metrics,
    ) -> RecycleResult<ConnectError> {
        match timeout(CHECK_TIME, connection.client.check_connection()).await {
            Ok(Ok(())) => Ok(()),
            _ => Err(RecycleError::message("the connection is lost")),
        }
    }
}
