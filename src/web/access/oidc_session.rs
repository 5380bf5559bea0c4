//! What a browser's session holds of a sign-in with the OpenID Connect provider.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tower_sessions::Session;
use tower_sessions::session::Error;

use crate::config::{Access, Oidc};
use crate::domain::Owner;

const SIGNED_IN_KEY: &str = "person";
const SIGNED_OUT_KEY: &str = "person_signed_out";
/// After this long the provider is asked again, which is how Causette learns that someone has left or changed groups.
const LIFETIME: SignedDuration = SignedDuration::from_hours(12);

#[derive(Serialize, Deserialize)]
struct SignedIn {
    id: Owner,
    issuer: String,
    until: Timestamp,
    sign_out_url: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct SignedOut {
    /// Where to end their session with the provider too.
    pub sign_out_url: Option<String>,
}

pub async fn person(access: &Access, session: &Session) -> Result<Option<Owner>, Error> {
    let Some(oidc) = &access.oidc else {
        return Ok(None);
    };
    let signed_in: Option<SignedIn> = session.get(SIGNED_IN_KEY).await?;
    let is_valid = |signed_in: &SignedIn| {
        signed_in.issuer == oidc.issuer && Timestamp::now() < signed_in.until
    };
    Ok(signed_in.filter(is_valid).map(|signed_in| signed_in.id))
}

pub async fn begin(
    oidc: &Oidc,
    session: &Session,
    id: Owner,
    sign_out_url: Option<String>,
) -> Result<(), Error> {
    // Someone else may know the old cookie.
    session.cycle_id().await?;
    session.remove_value(SIGNED_OUT_KEY).await?;
    let signed_in = SignedIn {
        id,
        issuer: oidc.issuer.clone(),
        until: Timestamp::now() + LIFETIME,
        sign_out_url,
    };
    session.insert(SIGNED_IN_KEY, signed_in).await
}

pub async fn end(session: &Session) -> Result<(), Error> {
    match session.remove(SIGNED_IN_KEY).await? {
        Some(SignedIn { sign_out_url, .. }) => {
            session
                .insert(SIGNED_OUT_KEY, SignedOut { sign_out_url })
                .await
        }
        None => Ok(()),
    }
}

/// `None` unless the last person on this browser signed out on purpose.
pub async fn signed_out(session: &Session) -> Option<SignedOut> {
    session.get(SIGNED_OUT_KEY).await.ok().flatten()
}
