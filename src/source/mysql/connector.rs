//! How a connection is opened, and how it is known to be still alive.

use std::path::PathBuf;

use deadpool::managed::{Manager, Metrics, Object, RecycleError, RecycleResult};
use mysql_async::prelude::Queryable;
use mysql_async::{ClientIdentity, Conn, DriverError, Error, Opts, OptsBuilder, SslOpts};
use secrecy::ExposeSecret;
use tokio::time::timeout;

use super::dialect::DIALECT;
use super::errors;
use crate::source::caps::RESULT_BYTES;
use crate::source::remote::ConnectError;
use crate::source::remote::address::Address;
use crate::source::remote::errors::unreachable;
use crate::source::remote::pool::{self, CONNECT_TIME, KEEPALIVE, LIVENESS_CHECK_TIME};
use crate::source::remote::tls::{Mode, SYSTEM_ROOTS};

const DEFAULT_PORT: u16 = 3306;

pub type ConnectionPool = pool::ConnectionPool<Connector>;

/// It goes back to the pool when it is dropped.
pub type PooledConnection = Object<Connector>;

pub struct Connection {
    pub client: Conn,
    pub is_mariadb: bool,
}

impl Connection {
    /// Stops what this connection is running, from another one.
    pub async fn kill_query(&mut self) {
        let options = self.client.opts().clone();
        let sql = format!("KILL QUERY {}", self.client.id());
        let kill = async {
            let mut other = Conn::new(options).await?;
            other.query_drop(sql).await?;
            other.disconnect().await
        };
        let _ = timeout(CONNECT_TIME, kill).await;
    }
}

pub struct Connector {
    options: Opts,
    /// Whether to go on without TLS if the server has none.
    allows_plain_text: bool,
    public_name: String,
}

impl Connector {
    pub fn new(address: &Address, database: &str) -> Result<Self, ConnectError> {
        let tls_mode = match address.parameter("socket") {
            Some(_) => Mode::Disable,
            None => Mode::of(address)?.unwrap_or(Mode::Prefer),
        };
        // The client takes the process's provider. Setting it fails only if it is set already.
        let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
        let password = address.password.as_ref().map(ExposeSecret::expose_secret);
        let options = OptsBuilder::default()
            .ip_or_hostname(address.bare_host())
            .tcp_port(address.port.unwrap_or(DEFAULT_PORT))
            .socket(address.parameter("socket"))
            // Otherwise the client would go on to whatever socket the server names.
            .prefer_socket(false)
            .user(address.user.as_ref())
            .pass(password)
            .db_name(Some(database))
            .ssl_opts(tls_options(address, tls_mode)?)
            .tcp_keepalive(Some(KEEPALIVE))
            .max_allowed_packet(Some(RESULT_BYTES))
            .stmt_cache_size(0);
        Ok(Self {
            options: options.into(),
            allows_plain_text: tls_mode == Mode::Prefer,
            public_name: address.public_name(),
        })
    }

    async fn open(&self) -> Result<Connection, Error> {
        let mut client = match Conn::new(self.options.clone()).await {
            Err(Error::Driver(DriverError::NoClientSslFlagFromServer))
                if self.allows_plain_text =>
            {
                Conn::new(OptsBuilder::from_opts(self.options.clone()).ssl_opts(None)).await?
            }
            outcome => outcome?,
        };
        let version: Option<Vec<u8>> = client.query_first("SELECT version()").await?;
        let is_mariadb = String::from_utf8_lossy(&version.unwrap_or_default()).contains("MariaDB");
        Ok(Connection { client, is_mariadb })
    }
}

impl Manager for Connector {
    type Type = Connection;
    type Error = ConnectError;

    async fn create(&self) -> Result<Connection, ConnectError> {
        let server = &self.public_name;
        match timeout(CONNECT_TIME, self.open()).await {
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
        match timeout(LIVENESS_CHECK_TIME, connection.client.ping()).await {
            Ok(Ok(())) => Ok(()),
            _ => Err(RecycleError::message("the connection is lost")),
        }
    }
}

/// The client takes no configuration of rustls, so `tls::config` cannot serve here.
fn tls_options(address: &Address, mode: Mode) -> Result<Option<SslOpts>, ConnectError> {
    let roots = address
        .parameter("sslrootcert")
        .filter(|file| *file != SYSTEM_ROOTS);
    let mut options = match (mode, roots) {
        (Mode::Disable, _) => return Ok(None),
        (Mode::Allow | Mode::VerifyCa, _) => {
            return Err(ConnectError::new(
                "For MySQL, sslmode must be disable, prefer, require or verify-full.",
            ));
        }
        (_, Some(file)) => SslOpts::default()
            .with_root_certs(vec![existing_file("sslrootcert", file)?.into()])
            .with_disable_built_in_roots(true),
        (Mode::VerifyFull, None) => SslOpts::default(),
        (Mode::Prefer | Mode::Require, None) => {
            SslOpts::default().with_danger_accept_invalid_certs(true)
        }
    };
    match (address.parameter("sslcert"), address.parameter("sslkey")) {
        (None, None) => {}
        (Some(chain), Some(key)) => {
            let identity = ClientIdentity::new(
                existing_file("sslcert", chain)?.into(),
                existing_file("sslkey", key)?.into(),
            );
            options = options.with_client_identity(Some(identity));
        }
        _ => {
            return Err(ConnectError::new(
                "sslcert and sslkey go together. Give both.",
            ));
        }
    }
    Ok(Some(options))
}

fn existing_file(parameter: &str, file: &str) -> Result<PathBuf, ConnectError> {
    let path = PathBuf::from(file);
    if !path.is_file() {
        return Err(ConnectError::new(format!(
            "{parameter}: there is no file {file}. Give a PEM file."
        )));
    }
    Ok(path)
}
