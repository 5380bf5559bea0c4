//! The one extractor that says who is asking, for the page and the API alike.

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use jiff::Timestamp;
use tower_sessions::{Session, session};

use crate::domain::{Owner, Principal};
use crate::web::error::{TextError, session_failure};
use crate::web::headers::translator;

const OWNER_KEY: &str = "owner";
const DAY_KEY: &str = "day";
const SECONDS_PER_DAY: i64 = 86_400;

/// How a request was let in. The access middleware puts it in the request's extensions.
#[derive(Clone)]
pub enum AdmittedAs {
    /// A browser, on a server where no access is set.
    AnonymousBrowser,
    /// A browser that has given the shared password.
    SignedInBrowser,
    /// A browser whose person has signed in with the OpenID Connect provider.
    SignedInPerson(Principal),
    /// Someone whom a proxy has named, or a token stands for.
    Vouched(Principal),
}

impl<State: Send + Sync> FromRequestParts<State> for Principal {
    type Rejection = TextError;

    async fn from_request_parts(parts: &mut Parts, state: &State) -> Result<Self, TextError> {
        match parts.extensions.get::<AdmittedAs>() {
            // A route that was left outside the access middleware serves nobody.
            None => Err((StatusCode::UNAUTHORIZED, String::new())),
            Some(AdmittedAs::SignedInPerson(principal) | AdmittedAs::Vouched(principal)) => {
                Ok(principal.clone())
            }
            Some(AdmittedAs::AnonymousBrowser | AdmittedAs::SignedInBrowser) => {
                let session = Session::from_request_parts(parts, state)
                    .await
                    .map_err(|(status, cause)| (status, cause.to_owned()))?;
                match browser_id(&session).await {
                    Ok(id) => Ok(Self::new(id)),
                    Err(error) => Err(session_failure(translator(&parts.headers), error)),
                }
            }
        }
    }
}

/// Reads the browser's id from its session, and creates one on its first visit.
pub(super) async fn browser_id(session: &Session) -> Result<Owner, session::Error> {
    let stored_id = session.get(OWNER_KEY).await?;
    let id = stored_id.unwrap_or_else(Owner::new_browser);
    session.insert(OWNER_KEY, &id).await?;
    // A session is saved, and its cookie renewed, only when one of its values changes. This one changes once a day.
    let today = Timestamp::now().as_second() / SECONDS_PER_DAY;
    session.insert(DAY_KEY, today).await?;
    Ok(id)
}
