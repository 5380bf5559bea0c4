//! Who may use a server.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use axum::http::HeaderName;
use clap::Args;
use clap::builder::BoolishValueParser;
use ipnet::IpNet;
use secrecy::SecretString;
use url::{Host, Url};

use super::access_file::AccessFile;
use super::parsers::{network, web_address};
use super::{Environment, SettingsError};

#[derive(Args, Clone, Debug)]
pub struct AccessSettings {
    /// The header in which a sign-in proxy names the user, such as X-Forwarded-Email
    #[arg(long, global = true, env = "CAUSETTE_USER_HEADER", value_name = "NAME")]
    pub user_header: Option<HeaderName>,

    /// The header in which that proxy lists the user's groups, parted by commas
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_GROUPS_HEADER",
        value_name = "NAME"
    )]
    pub groups_header: Option<HeaderName>,
    /// The issuer of an OpenID Connect provider that people sign in with
    #[arg(long, global = true, env = "CAUSETTE_OIDC_ISSUER", value_name = "URL")]
    pub oidc_issuer: Option<String>,
    /// The id under which that provider knows Causette
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_OIDC_CLIENT_ID",
        value_name = "ID"
    )]
    pub oidc_client_id: Option<String>,
    /// The claim in which that provider lists a person's groups
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_OIDC_GROUPS_CLAIM",
        value_name = "NAME",
        default_value = "groups"
    )]
    pub oidc_groups_claim: String,
    /// A TOML file that names the administrators, and the rows that each person may see
    #[arg(
        long = "access",
        global = true,
        env = "CAUSETTE_ACCESS",
        value_name = "FILE"
    )]
    access_file: Option<PathBuf>,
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

impl AccessSettings {
    pub fn read_file(&self) -> Result<AccessFile, SettingsError> {
        self.access_file
            .as_deref()
            .map_or_else(|| Ok(AccessFile::default()), AccessFile::read)
    }
}

/// An OpenID Connect provider, and what it knows Causette by.
pub struct Oidc {
    /// As it was typed, since a provider tells `https://host` from `https://host/`.
    pub issuer: String,
    pub is_on_loopback: bool,
    pub client_id: String,
    pub client_secret: Option<SecretString>,
    pub groups_claim: String,
}

impl Oidc {
    fn new(
        settings: &AccessSettings,
        environment: &Environment,
    ) -> Result<Option<Self>, SettingsError> {
        let (issuer, client_id) = match (&settings.oidc_issuer, &settings.oidc_client_id) {
            (Some(issuer), Some(client_id)) => (issuer.trim(), client_id.trim()),
            (None, None) => return Ok(None),
            _ => {
                return Err(SettingsError(
                    "--oidc-issuer and --oidc-client-id go together: give both.".into(),
                ));
            }
        };
        let url = web_address(issuer)
            .map_err(|cause| SettingsError(format!("cannot use --oidc-issuer: {cause}")))?;
        let is_on_loopback = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        };
        if url.scheme() != "https" && !is_on_loopback {
            return Err(SettingsError(
                "--oidc-issuer must start with https://, or anyone on the way could sign in as anyone.".into(),
            ));
        }
        Ok(Some(Self {
            issuer: issuer.into(),
            is_on_loopback,
            client_id: client_id.into(),
            client_secret: environment.secret("CAUSETTE_OIDC_CLIENT_SECRET"),
            groups_claim: settings.oidc_groups_claim.clone(),
        }))
    }
}

/// The access flags, together with the secrets from the environment.
pub struct Access {
    pub password: Option<SecretString>,
    pub api_token: Option<SecretString>,
    pub oidc: Option<Oidc>,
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
            oidc: Oidc::new(settings, environment)?,
            settings: settings.clone(),
        };
        if settings.groups_header.is_some() && settings.user_header.is_none() {
            return Err(SettingsError(
                "--groups-header needs --user-header: give both.".into(),
            ));
        }
        if !access.is_set() && !settings.read_file()?.rows.is_empty() {
            return Err(SettingsError(
                "--access has row rules, and with no sign-in the API would show every row to anyone. Set \
                 --oidc-issuer or --user-header."
                    .into(),
            ));
        }
        let is_exposed = !access.is_set() && !listen.ip().is_loopback();
        if is_exposed && !settings.open_to_all {
            return Err(SettingsError(format!(
                "anyone who can reach {listen} could read the data. Set CAUSETTE_PASSWORD, --oidc-issuer or --user-header, or pass \
                 --open-to-all if that is meant."
            )));
        }
        Ok(access)
    }

    /// Whether any way to sign in is configured. If one is, the page and the API both require credentials.
    pub fn is_set(&self) -> bool {
        self.password.is_some() || self.api_token.is_some() || self.knows_names()
    }

    /// Whether people sign in as themselves.
    pub fn knows_names(&self) -> bool {
        self.oidc.is_some() || self.settings.user_header.is_some()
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
