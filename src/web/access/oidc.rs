//! Talks with an OpenID Connect provider: the authorization code flow, with PKCE, a state and a nonce.
//!
//! The provider's description and keys are read again at each sign-in, so it can change them at any time, and the
//! server starts while it is down.

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use futures::future::BoxFuture;
use openidconnect::core::{
    CoreAuthPrompt, CoreAuthenticationFlow, CoreClient, CoreGenderClaim,
    CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm,
};
use openidconnect::{
    AdditionalClaims, AsyncHttpClient, AuthType, AuthorizationCode, ClientId, ClientSecret,
    CsrfToken, EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IdToken,
    IssuerUrl, Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier,
    ProviderMetadataWithLogout, RedirectUrl, Scope, TokenResponse, UserInfoClaims,
};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use url::Url;

use crate::config::Oidc;
use crate::domain::MAX_NAME_BYTES;

const TIMEOUT: Duration = Duration::from_secs(10);

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;
type TokenWithAllClaims = IdToken<
    OtherClaims,
    CoreGenderClaim,
    CoreJweContentEncryptionAlgorithm,
    CoreJwsSigningAlgorithm,
>;

/// The name of the groups' claim is a setting, so no type can list it.
#[derive(Debug, Serialize, Deserialize)]
struct OtherClaims {
    #[serde(flatten)]
    claims: Map<String, Value>,
}

impl AdditionalClaims for OtherClaims {}

/// What the browser's session keeps while its person is at the provider.
#[derive(Serialize, Deserialize)]
pub struct Attempt {
    pub state: String,
    nonce: Nonce,
    verifier: PkceCodeVerifier,
    redirect: RedirectUrl,
}

pub struct Identity {
    pub name: String,
    pub groups: Vec<String>,
    /// Where to end their session with the provider, if it has such a page.
    pub sign_out_url: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("the provider has not verified this person's e-mail address")]
pub struct UnverifiedEmail;

pub struct Provider<'a> {
    settings: &'a Oidc,
    metadata: ProviderMetadataWithLogout,
    http: Http,
}

impl<'a> Provider<'a> {
    pub async fn discover(settings: &'a Oidc) -> anyhow::Result<Self> {
        let http = Http::new(settings)?;
        let metadata = ProviderMetadataWithLogout::discover_async(
            IssuerUrl::new(settings.issuer.clone())?,
            &http,
        )
        .await
        .context("the provider's description cannot be read: check --oidc-issuer")?;
        Ok(Self {
            settings,
            metadata,
            http,
        })
    }

    fn client(&self, redirect: &RedirectUrl) -> Client {
        let secret = self
            .settings
            .client_secret
            .as_ref()
            .map(|secret| ClientSecret::new(secret.expose_secret().into()));
        let methods = self.metadata.token_endpoint_auth_methods_supported();
        let takes_basic = methods.is_none_or(|methods| {
            methods
                .iter()
                .any(|method| method.as_ref() == "client_secret_basic")
        });
        CoreClient::from_provider_metadata(
            self.metadata.clone(),
            ClientId::new(self.settings.client_id.clone()),
            secret,
        )
        .set_auth_type(if takes_basic {
            AuthType::BasicAuth
        } else {
            AuthType::RequestBody
        })
        .set_redirect_uri(redirect.clone())
    }

    /// Where to send the browser. With `must_ask`, the provider does not rely on a session that it already has.
    pub fn begin(&self, callback: Url, must_ask: bool) -> (Url, Attempt) {
        let redirect = RedirectUrl::from_url(callback);
        let client = self.client(&redirect);
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let mut request = client
            .authorize_url(
                CoreAuthenticationFlow::AuthorizationCode,
                CsrfToken::new_random,
                Nonce::new_random,
            )
            .set_pkce_challenge(challenge)
            .add_scopes(["email", "profile"].map(|scope| Scope::new(scope.into())));
        // Some providers give the groups only for a scope, and others refuse a scope that they do not know.
        let mut known_scopes = self.metadata.scopes_supported().into_iter().flatten();
        if let Some(scope) = known_scopes.find(|scope| ***scope == self.settings.groups_claim) {
            request = request.add_scope(scope.clone());
        }
        if must_ask {
            request = request.add_prompt(CoreAuthPrompt::Login);
        }
        let (url, state, nonce) = request.url();
        (
            url,
            Attempt {
                state: state.into_secret(),
                nonce,
                verifier,
                redirect,
            },
        )
    }

    pub async fn finish(&self, attempt: Attempt, code: String) -> anyhow::Result<Identity> {
        let client = self.client(&attempt.redirect);
        let tokens = client
            .exchange_code(AuthorizationCode::new(code))?
            .set_pkce_verifier(attempt.verifier)
            .request_async(&self.http)
            .await
            .context("the provider gave no token: check --oidc-client-id and CAUSETTE_OIDC_CLIENT_SECRET")?;
        let token: TokenWithAllClaims = tokens
            .id_token()
            .context("the provider gave no ID token")?
            .to_string()
            .parse()?;
        let verified = token
            .claims(&client.id_token_verifier(), &attempt.nonce)
            .context("the ID token is not valid")?;
        let mut claims = json!(verified);

        // A provider may keep these for its UserInfo endpoint.
        let lacks_a_claim =
            claims["email"].is_null() || claim(&claims, &self.settings.groups_claim).is_none();
        if lacks_a_claim
            && let Ok(request) = client.user_info(
                tokens.access_token().clone(),
                Some(verified.subject().clone()),
            )
        {
            let info: UserInfoClaims<OtherClaims, CoreGenderClaim> = request
                .request_async(&self.http)
                .await
                .context("the provider's UserInfo endpoint did not answer")?;
            for (name, value) in json!(info).as_object().into_iter().flatten() {
                if claims[name].is_null() {
                    claims[name] = value.clone();
                }
            }
        }
        Ok(Identity {
            name: name_in(&claims)?,
            groups: groups_in(&claims, &self.settings.groups_claim),
            sign_out_url: self.sign_out_url(),
        })
    }

    fn sign_out_url(&self) -> Option<String> {
        let mut url = self
            .metadata
            .additional_metadata()
            .end_session_endpoint
            .as_ref()?
            .url()
            .clone();
        url.query_pairs_mut()
            .append_pair("client_id", &self.settings.client_id);
        url.scheme().starts_with("http").then(|| url.into())
    }
}

/// The e-mail address, or else the provider's own id. A user name is never taken, since people can often choose it.
fn name_in(claims: &Value) -> anyhow::Result<String> {
    let name = match claims["email"].as_str() {
        Some(_) if claims["email_verified"] == false => bail!(UnverifiedEmail),
        Some(email) => email,
        None => claims["sub"].as_str().unwrap_or_default(),
    };
    ensure!(
        (1..=MAX_NAME_BYTES).contains(&name.trim().len()),
        "the provider gave no usable name"
    );
    Ok(name.trim().into())
}

/// A name with dots may lead into an object, as `realm_access.roles` does.
fn claim<'a>(claims: &'a Value, name: &str) -> Option<&'a Value> {
    claims.get(name).or_else(|| {
        name.split('.')
            .try_fold(claims, |object, part| object.get(part))
    })
}

fn groups_in(claims: &Value, name: &str) -> Vec<String> {
    match claim(claims, name) {
        Some(Value::Array(groups)) => groups
            .iter()
            .filter_map(Value::as_str)
            .map(String::from)
            .collect(),
        Some(Value::String(group)) => vec![group.clone()],
        _ => Vec::new(),
    }
}

/// The crate's own client is for another version of reqwest.
struct Http(reqwest::Client);

impl Http {
    fn new(settings: &Oidc) -> reqwest::Result<Self> {
        // A redirection could take the client's secret to another host.
        let mut client = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .timeout(TIMEOUT);
        if settings.is_on_loopback {
            client = client.no_proxy();
        }
        client.build().map(Self)
    }
}

impl<'c> AsyncHttpClient<'c> for Http {
    type Error = reqwest::Error;
    type Future = BoxFuture<'c, reqwest::Result<HttpResponse>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let reply = self.0.execute(request.try_into()?).await?;
            let mut response = HttpResponse::default();
            *response.status_mut() = reply.status();
            *response.headers_mut() = reply.headers().clone();
            *response.body_mut() = reply.bytes().await?.into();
            Ok(response)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_a_verified_address_or_else_the_providers_id() {
        let name = |claims| name_in(&claims).ok();
        assert_eq!(
            name(json!({"sub": "7", "email": "a@b.fr", "email_verified": true})).unwrap(),
            "a@b.fr"
        );
        assert_eq!(
            name(json!({"sub": "7", "email": "a@b.fr"})).unwrap(),
            "a@b.fr"
        );
        assert_eq!(
            name(json!({"sub": "7", "preferred_username": "a@b.fr"})).unwrap(),
            "7"
        );
        assert_eq!(
            name(json!({"sub": "7", "email": "a@b.fr", "email_verified": false})),
            None
        );
    }

    #[test]
    fn groups_are_read_wherever_providers_put_them() {
        let claims = json!({"groups": ["a", 1, "b"], "role": "c", "realm_access": {"roles": ["d"]}, "https://b.fr/groups": ["e"]});
        for (name, groups) in [
            ("groups", "a b"),
            ("role", "c"),
            ("realm_access.roles", "d"),
            ("https://b.fr/groups", "e"),
            ("other", ""),
        ] {
            assert_eq!(groups_in(&claims, name).join(" "), groups);
        }
    }
}
