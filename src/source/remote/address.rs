//! Reads `scheme://user:password@host:port/path?name=value` as libpq does: `+` is no space, and the host may be absent.
//!
//! No error quotes the address, because a password that was not escaped can end up in any part of it.

use std::collections::BTreeMap;
use std::fmt;

use percent_encoding::percent_decode_str;
use secrecy::SecretString;

use super::{ConnectError, Product};

const COMMON_PARAMETERS: [&str; 6] = [
    "user",
    "password",
    "sslmode",
    "sslrootcert",
    "sslcert",
    "sslkey",
];
const POSTGRES_PARAMETERS: [&str; 7] = [
    "host",
    "port",
    "dbname",
    "options",
    "application_name",
    "connect_timeout",
    "channel_binding",
];

pub struct Address {
    pub product: Product,
    pub user: Option<String>,
    pub password: Option<SecretString>,
    /// A name, an IP address (in brackets for version 6), or the folder of a Unix socket.
    pub host: String,
    pub port: Option<u16>,
    /// The database, or the catalog and the schema.
    pub path: Vec<String>,
    parameters: BTreeMap<String, String>,
}

impl Address {
    pub fn parse(text: &str) -> Result<Self, ConnectError> {
        let (Some(product), Some((_, rest))) = (Product::of(text), text.trim().split_once("://"))
        else {
            return Err(ConnectError(
                "A database's address starts with postgres:// or trino://.".into(),
            ));
        };
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        if path.contains('@') {
            return Err(malformed("it has an @ after a /"));
        }
        let (credentials, server) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
        let (host, port) = server
            .rsplit_once(':')
            .filter(|_| !server.ends_with(']'))
            .unwrap_or((server, ""));

        let mut parameters = parameters(query, product)?;
        let mut part = |name: &str, written: &str| {
            let value = parameters
                .remove(name)
                .map_or_else(|| decoded(written), Ok)?;
            Ok(Some(value).filter(|value| !value.is_empty()))
        };
        let (user, password) = (
            part("user", user)?,
            part("password", password)?.map(SecretString::from),
        );
        let host = part("host", host)?.unwrap_or_else(|| "localhost".into());
        if host.contains(',') {
            return Err(malformed(
                "it names several hosts, and only one is supported",
            ));
        }
        let port = part("port", port)?.map(|port| port.parse()).transpose();
        let port = port.map_err(|_| malformed("its port is not a number up to 65535"))?;
        let path = match parameters.remove("dbname") {
            Some(database) => vec![database],
            None => path
                .split('/')
                .filter(|part| !part.is_empty())
                .map(decoded)
                .collect::<Result<_, _>>()?,
        };
        Ok(Self {
            product,
            user,
            password,
            host,
            port,
            path,
            parameters,
        })
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.get(name).map(String::as_str)
    }
}

/// The public name.
impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let user = self
            .user
            .as_ref()
            .map(|user| format!("{user}@"))
            .unwrap_or_default();
        let port = self.port.map(|port| format!(":{port}")).unwrap_or_default();
        let host = self.host.replace('/', "%2F");
        write!(
            out,
            "{}://{user}{host}{port}/{}",
            self.product.scheme(),
            self.path.join("/")
        )
    }
}

fn parameters(query: &str, product: Product) -> Result<BTreeMap<String, String>, ConnectError> {
    let mut known = COMMON_PARAMETERS.to_vec();
    if product == Product::Postgres {
        known.extend(POSTGRES_PARAMETERS);
    }
    let parameter = |pair: &str| match pair.split_once('=') {
        Some((name, value)) if known.contains(&name) => Ok((name.to_owned(), decoded(value)?)),
        _ => Err(malformed(&format!(
            "it has a parameter other than {}",
            known.join(", ")
        ))),
    };
    query
        .split('&')
        .filter(|pair| !pair.is_empty())
        .map(parameter)
        .collect()
}

fn decoded(text: &str) -> Result<String, ConnectError> {
    percent_decode_str(text)
        .decode_utf8()
        .map(Into::into)
        .map_err(|_| malformed("one of its % escapes is not UTF-8"))
}

fn malformed(reason: &str) -> ConnectError {
    ConnectError(format!(
        "The database's address cannot be read: {reason}. Write postgres://user@host:port/database or \
         trino://user@host:port/catalog/schema, and put the password in CAUSETTE_DATA_PASSWORD."
    ))
}
