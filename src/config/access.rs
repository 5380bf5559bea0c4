//! Who may use a server, and how much.

use std::net::{IpAddr, SocketAddr};

use clap::Args;
use clap::builder::BoolishValueParser;
use ipnet::IpNet;
use secrecy::SecretString;
use url::Url;

use super::{Environment, SettingsError, count, web_address};

#[derive(Args, Clone, Debug)]
pub struct AccessSettings {
    /// The header in which a sign-in proxy names the user, such as X-Forwarded-Email
    #[arg(long, global = true, env = "CAUSETTE_USER_HEADER", value_name = "NAME")]
    pub user_header: Option<axum::http::HeaderName>,
    /// The addresses or networks of your proxies [default: loopback]
    #[arg(long, global = true, env = "CAUSETTE_TRUSTED_PROXIES", value_name = "A,B", value_delimiter = ',', value_parser = network)]
    pub trusted_proxies: Vec<IpNet>,
    /// Where people reach the server, if by a name; several may be given
    #[arg(long = "public-url", global = true, env = "CAUSETTE_PUBLIC_URL", value_name = "URL", value_delimiter = ',', value_parser = web_address)]
    pub public_urls: Vec<Url>,
    /// Listen beyond loopback with no sign-in, so that anyone who can reach it reads the data
    #[arg(long, global = true, env = "CAUSETTE_OPEN_TO_ALL", value_parser = BoolishValueParser::new())]
    pub open_to_all: bool,
}

#[derive(Args, Clone, Debug)]
pub struct LimitSettings {
    /// Questions a minute for one person; 0 is off [default: 30 once access is set]
    #[arg(long, global = true, env = "CAUSETTE_RATE_LIMIT", value_name = "N")]
    pub rate_limit: Option<u64>,
    /// Turns that run at once
    #[arg(long, global = true, env = "CAUSETTE_MAX_TURNS", value_name = "N", default_value_t = 512, value_parser = count(1, 100_000))]
    pub max_turns: usize,
    /// Turns that wait for those; any more are refused
    #[arg(long, global = true, env = "CAUSETTE_MAX_QUEUED_TURNS", value_name = "N", default_value_t = 128, value_parser = count(0, 100_000))]
    pub max_queued_turns: usize,
    /// Refuse questions once this many tokens are spent in a day (UTC)
    #[arg(long, global = true, env = "CAUSETTE_DAILY_TOKENS", value_name = "N")]
    pub daily_tokens: Option<u64>,
}

pub struct Access {
    pub password: Option<SecretString>,
    pub api_token: Option<SecretString>,
    pub settings: AccessSettings,
}

impl Access {
    pub fn new(
        settings: &AccessSettings,
        environment: &Environment,
        listen: SocketAddr,
    ) -> Result<Self, SettingsError> {
        let (password, api_token) = (
            environment.secret("CAUSETTE_PASSWORD"),
            environment.secret("CAUSETTE_API_TOKEN"),
        );
        let access = Self {
            password,
            api_token,
            settings: settings.clone(),
        };
        if !access.is_set() && !listen.ip().is_loopback() && !settings.open_to_all {
            return Err(SettingsError(format!(
                "anyone who can reach {listen} could read the data. Set CAUSETTE_PASSWORD or --user-header, or pass \
                 --open-to-all if that is meant."
            )));
        }
        Ok(access)
    }

    /// Once any is, the page and the API are each closed to those who lack their own.
    pub fn is_set(&self) -> bool {
        self.password.is_some() || self.api_token.is_some() || self.settings.user_header.is_some()
    }

    pub fn is_stated_proxy(&self, address: IpAddr) -> bool {
        self.settings
            .trusted_proxies
            .iter()
            .any(|network| network.contains(&address.to_canonical()))
    }

    pub fn may_name_users(&self, address: IpAddr) -> bool {
        self.is_stated_proxy(address)
            || (self.settings.trusted_proxies.is_empty() && address.to_canonical().is_loopback())
    }
}

fn network(text: &str) -> Result<IpNet, &'static str> {
    let text = text.trim();
    text.parse()
        .or_else(|_| text.parse::<IpAddr>().map(IpNet::from))
        .map_err(|_| "give an address or a network, such as 10.0.0.0/8")
}
