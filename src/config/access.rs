//! Who may use a server.

use std::net::{IpAddr, SocketAddr};

use axum::http::HeaderName;
use clap::Args;
use clap::builder::BoolishValueParser;
use ipnet::IpNet;
use secrecy::SecretString;
use url::Url;

use super::parsers::{network, web_address};
use super::{Environment, SettingsError};

#[derive(Args, Clone, Debug)]
pub struct AccessSettings {
    /// The header in which a sign-in proxy names the user, such as X-Forwarded-Email
    #[arg(long, global = true, env = "CAUSETTE_USER_HEADER", value_name = "NAME")]
    pub user_header: Option<HeaderName>,

    /// The addresses or networks of your proxies [default: loopback]
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_TRUSTED_PROXIES",
        value_name = "A,B",
        value_delimiter = ',',
        value_parser = network
    )]
    pub trusted_proxies: Vec<IpNet>,

    /// The address at which people reach the server, if it has a host name; several may be given
    #[arg(
        long = "public-url",
        global = true,
        env = "CAUSETTE_PUBLIC_URL",
        value_name = "URL",
        value_delimiter = ',',
        value_parser = web_address
    )]
    pub public_urls: Vec<Url>,

    /// Listen beyond loopback with no sign-in, so that anyone who can reach it reads the data
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_OPEN_TO_ALL",
        value_parser = BoolishValueParser::new()
    )]
    pub open_to_all: bool,
}

/// The access flags, together with the secrets from the environment.
pub struct Access {
    pub password: Option<SecretString>,
    pub api_token: Option<SecretString>,
    pub settings: AccessSettings,
}

impl Access {
    /// Refuses to listen beyond loopback with no sign-in, unless `--open-to-all` says that this is meant.
    pub fn new(
        settings: &AccessSettings,
        environment: &Environment,
        listen: SocketAddr,
    ) -> Result<Self, SettingsError> {
        let access = Self {
            password: environment.secret("CAUSETTE_PASSWORD"),
            api_token: environment.secret("CAUSETTE_API_TOKEN"),
            settings: settings.clone(),
        };
        let is_exposed = !access.is_set() && !listen.ip().is_loopback();
        if is_exposed && !settings.open_to_all {
            return Err(SettingsError(format!(
                "anyone who can reach {listen} could read the data. Set CAUSETTE_PASSWORD or --user-header, or pass \
                 --open-to-all if that is meant."
            )));
        }
        Ok(access)
    }

    /// Whether any way to sign in is configured. If one is, the page and the API both require credentials.
    pub fn is_set(&self) -> bool {
        self.password.is_some() || self.api_token.is_some() || self.settings.user_header.is_some()
    }

    /// Whether `--trusted-proxies` lists this address.
    pub fn is_stated_proxy(&self, address: IpAddr) -> bool {
        let address = address.to_canonical();
        let proxies = &self.settings.trusted_proxies;
        proxies.iter().any(|network| network.contains(&address))
    }

    /// Whether the user header is believed when it comes from this address.
    pub fn may_name_users(&self, address: IpAddr) -> bool {
        if self.settings.trusted_proxies.is_empty() {
            return address.to_canonical().is_loopback();
        }
        self.is_stated_proxy(address)
    }
}
