//! Reads `scheme://user:password@host:port/path?name=value` as libpq does: `+` is not a space, and
//! the host may be absent.
//!
//! No error quotes the address, because a password that was not escaped can end up in any part of it.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use secrecy::SecretString;

/// The parameters that every kind of address may have.
const COMMON_PARAMETERS: &[&str] = &[
    "user",
    "password",
    "sslmode",
    "sslrootcert",
    "sslcert",
    "sslkey",
];

pub const PASSWORD_VARIABLE: &str = "CAUSETTE_DATA_PASSWORD";

/// How the addresses of one kind of database are written.
pub struct AddressFormat {
    /// What comes before `://`, in lower case.
    pub scheme: &'static str,
    pub scheme_aliases: &'static [&'static str],
    /// The usual form, as error messages show it.
    pub template: &'static str,
    /// The parameters that it takes besides the common ones.
    pub extra_parameters: &'static [&'static str],
    /// Those of them that say which data it is, and so are part of its public name.
    pub naming_parameters: &'static [&'static str],
    /// The environment variable that holds the password, if the address does not.
    pub password_variable: &'static str,
}

impl AddressFormat {
    /// Whether the text starts with one of this format's schemes.
    pub fn matches(&self, text: &str) -> bool {
        let Some((scheme, _)) = text.trim_start().split_once("://") else {
            return false;
        };
        let scheme = scheme.to_ascii_lowercase();
        scheme == self.scheme || self.scheme_aliases.contains(&scheme.as_str())
    }
}

#[derive(Debug, thiserror::Error)]
pub enum MalformedAddress {
    #[error("it has no ://")]
    NoScheme,
    #[error("it has an @ after a /")]
    AtSignInPath,
    #[error("it names several hosts, and only one is supported")]
    SeveralHosts,
    #[error("its port is not a number up to 65535")]
    Port,
    #[error("it has a parameter other than {}", .known.join(", "))]
    UnknownParameter { known: Vec<&'static str> },
    #[error("one of its % escapes is not UTF-8")]
    Escape,
}

pub struct Address {
    format: &'static AddressFormat,
    pub user: Option<String>,
    pub password: Option<SecretString>,
    /// A name, an IP address (in brackets for version 6), or the folder of a Unix socket.
    pub host: String,
    pub port: Option<u16>,
    /// The database, or the catalog and the schema.
    pub path: Vec<String>,
    parameters: Parameters,
}

impl Address {
    pub fn parse(text: &str, format: &'static AddressFormat) -> Result<Self, MalformedAddress> {
        let written = WrittenParts::split(text)?;
        let mut parameters = Parameters::parse(written.query, format)?;

        let user = parameters.take_or("user", written.user)?;
        let password = parameters.take_or("password", written.password)?;
        let host = parameters.take_or("host", written.host)?;
        let host = host.unwrap_or_else(|| "localhost".into());
        if host.contains(',') {
            return Err(MalformedAddress::SeveralHosts);
        }
        let port = match parameters.take_or("port", written.port)? {
            Some(digits) => Some(digits.parse().map_err(|_| MalformedAddress::Port)?),
            None => None,
        };
        let path = match parameters.take("dbname") {
            Some(database) => vec![database],
            None => path_segments(written.path)?,
        };

        Ok(Self {
            format,
            user,
            password: password.map(SecretString::from),
            host,
            port,
            path,
            parameters,
        })
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.0.get(name).map(String::as_str)
    }

    /// The address without its password, nor the parameters that only say how to connect.
    pub fn public_name(&self) -> String {
        let mut name = format!("{}://", self.format.scheme);
        if let Some(user) = &self.user {
            name += &format!("{user}@");
        }
        name += &self.host.replace('/', "%2F");
        if let Some(port) = self.port {
            name += &format!(":{port}");
        }
        name += &format!("/{}", self.path.join("/"));
        let mut separator = '?';
        for parameter in self.format.naming_parameters {
            if let Some(value) = self.parameter(parameter) {
                name += &format!("{separator}{parameter}={value}");
                separator = '&';
            }
        }
        name
    }

    /// Without the brackets of an IPv6 address.
    pub fn bare_host(&self) -> &str {
        self.host.trim_matches(['[', ']'])
    }
}

/// The parts of an address, still percent-encoded. One that is absent is empty.
struct WrittenParts<'a> {
    user: &'a str,
    password: &'a str,
    host: &'a str,
    port: &'a str,
    path: &'a str,
    query: &'a str,
}

impl<'a> WrittenParts<'a> {
    fn split(text: &'a str) -> Result<Self, MalformedAddress> {
        let (_scheme, rest) = text
            .trim()
            .split_once("://")
            .ok_or(MalformedAddress::NoScheme)?;
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        // The slash is then most likely part of a password.
        if path.contains('@') {
            return Err(MalformedAddress::AtSignInPath);
        }
        let (credentials, server) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
        // The colons of an IPv6 address, such as `[::1]`, do not start a port.
        let (host, port) = if server.ends_with(']') {
            (server, "")
        } else {
            server.rsplit_once(':').unwrap_or((server, ""))
        };
        Ok(Self {
            user,
            password,
            host,
            port,
            path,
            query,
        })
    }
}

/// The decoded values of what follows the `?`, by name.
struct Parameters(BTreeMap<String, String>);

impl Parameters {
    fn parse(query: &str, format: &AddressFormat) -> Result<Self, MalformedAddress> {
        let known = [COMMON_PARAMETERS, format.extra_parameters].concat();
        let mut values = BTreeMap::new();
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            match pair.split_once('=') {
                Some((name, value)) if known.contains(&name) => {
                    values.insert(name.to_owned(), decoded(value)?);
                }
                _ => return Err(MalformedAddress::UnknownParameter { known }),
            }
        }
        Ok(Self(values))
    }

    fn take(&mut self, name: &str) -> Option<String> {
        self.0.remove(name)
    }

    /// A parameter wins over the part of the address that it stands for. An empty value counts as none.
    fn take_or(&mut self, name: &str, written: &str) -> Result<Option<String>, MalformedAddress> {
        let value = match self.take(name) {
            Some(value) => value,
            None => decoded(written)?,
        };
        if value.is_empty() {
            return Ok(None);
        }
        Ok(Some(value))
    }
}

fn path_segments(path: &str) -> Result<Vec<String>, MalformedAddress> {
    path.split('/')
        .filter(|segment| !segment.is_empty())
        .map(decoded)
        .collect()
}

fn decoded(text: &str) -> Result<String, MalformedAddress> {
    match percent_decode_str(text).decode_utf8() {
        Ok(decoded) => Ok(decoded.into_owned()),
        Err(_) => Err(MalformedAddress::Escape),
    }
}
