//! The API's routes about the caller, and their tokens.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{ApiPath, JsonBody};
use super::{ApiResult, ApiRouter};
use crate::domain::{ApiToken, Listed, Principal};
use crate::web::AppState;

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(read_me))
        .routes(routes!(list_tokens, create_token))
        .routes(routes!(revoke_token))
}

#[derive(Serialize, ToSchema)]
struct Me {
    /// `null` for the server's own token.
    name: Option<String>,
    groups: Vec<String>,
    admin: bool,
}

/// Say who the caller is
#[utoipa::path(get, path = "/me", responses((status = 200, body = Me)))]
async fn read_me(State(service): AppState, principal: Principal) -> Json<Me> {
    Json(Me {
        name: principal.id().name().map(String::from),
        groups: principal.groups().to_vec(),
        admin: service.people.is_admin(&principal),
    })
}

#[derive(Serialize, ToSchema)]
struct Token {
    id: String,
    name: String,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
    /// What to send as `Authorization: Bearer`. It is given only when it is made.
    #[serde(skip_serializing_if = "Option::is_none")]
    token: Option<String>,
}

impl From<Listed<ApiToken>> for Token {
    fn from(Listed { id, record }: Listed<ApiToken>) -> Self {
        Self {
            id,
            name: record.name,
            created_at: record.created_at,
            token: None,
        }
    }
}

#[derive(Serialize, ToSchema)]
struct Tokens {
    tokens: Vec<Token>,
}

/// List your tokens
#[utoipa::path(get, path = "/tokens", responses((status = 200, body = Tokens)))]
async fn list_tokens(State(service): AppState, principal: Principal) -> ApiResult<Json<Tokens>> {
    let tokens = service.people.tokens(&principal).await?;
    Ok(Json(Tokens {
        tokens: tokens.into_iter().map(Token::from).collect(),
    }))
}

#[derive(Deserialize, ToSchema)]
struct NewToken {
    /// What it is for.
    name: String,
}

/// Make a token that acts with your rights
#[utoipa::path(post, path = "/tokens", request_body = NewToken, responses((status = 200, body = Token)))]
async fn create_token(
    State(service): AppState,
    principal: Principal,
    JsonBody(body): JsonBody<NewToken>,
) -> ApiResult<Json<Token>> {
    let (listed, secret) = service.people.create_token(&principal, &body.name).await?;
    Ok(Json(Token {
        token: Some(secret),
        ..listed.into()
    }))
}

/// Revoke one of your tokens
#[utoipa::path(delete, path = "/tokens/{token}", params(("token" = String, Path)), responses((status = 204)))]
async fn revoke_token(
    State(service): AppState,
    principal: Principal,
    ApiPath(id): ApiPath<String>,
) -> ApiResult<StatusCode> {
    service.people.revoke_token(&principal, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
