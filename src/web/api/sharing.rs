//! The API's routes for grants, and for the row rules of an upload.

use std::collections::BTreeSet;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::extract::{ApiPath, ApiQuery, JsonBody};
use super::{ApiResult, ApiRouter};
use crate::domain::{
    Audience, Grant, Held, Principal, ResourceKind, Right, TablePreview, UploadRules, Value,
    ValueRule,
};
use crate::web::AppState;

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(list_shared))
        .routes(routes!(read_grants, replace_grants))
        .routes(routes!(read_row_rules, replace_row_rules))
        .routes(routes!(preview_row_rules))
}

#[derive(Serialize, ToSchema)]
struct SharedThings {
    shared: Vec<SharedThing>,
}

#[derive(Serialize, ToSchema)]
struct SharedThing {
    /// `dataset`, `report` or `conversation`.
    kind: &'static str,
    id: String,
    title: String,
    /// `null` if they have no name, as with the shared password.
    owner: Option<String>,
    right: Right,
}

fn shared_things<T>(
    kind: ResourceKind,
    listed: Vec<Held<T>>,
    id_and_title: fn(T) -> (String, String),
) -> impl Iterator<Item = SharedThing> {
    listed
        .into_iter()
        .filter(|held| held.right != Right::Own)
        .map(move |held| {
            let (id, title) = id_and_title(held.item);
            SharedThing {
                kind: kind.into(),
                id,
                title,
                owner: held.owner.name().map(String::from),
                right: held.right,
            }
        })
}

/// List what others have shared with you
#[utoipa::path(get, path = "/sharing", responses((status = 200, body = SharedThings)))]
async fn list_shared(
    State(service): AppState,
    principal: Principal,
) -> ApiResult<Json<SharedThings>> {
    let uploads = service.uploads.list(&principal).await?;
    let reports = service.reports.list(&principal).await?;
    let conversations = service.conversations.list_shared(&principal).await?;
    let shared = shared_things(ResourceKind::Dataset, uploads, |upload| {
        (upload.id, upload.name)
    })
    .chain(shared_things(ResourceKind::Report, reports, |report| {
        (report.id, report.title)
    }))
    .chain(shared_things(
        ResourceKind::Conversation,
        conversations,
        |conversation| (conversation.id, conversation.title),
    ));
    Ok(Json(SharedThings {
        shared: shared.collect(),
    }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct SharePath {
    /// `dataset`, `report` or `conversation`.
    #[param(value_type = String)]
    kind: ResourceKind,
    id: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
struct Grants {
    grants: Vec<Grant>,
}

/// Read who something of yours is shared with
#[utoipa::path(get, path = "/sharing/{kind}/{id}", params(SharePath), responses((status = 200, body = Grants)))]
async fn read_grants(
    State(service): AppState,
    principal: Principal,
    ApiPath(path): ApiPath<SharePath>,
) -> ApiResult<Json<Grants>> {
    let shareable = service.shares.read(&principal, path.kind, &path.id).await?;
    Ok(Json(Grants {
        grants: shareable.share.grants,
    }))
}

/// Replace who something of yours is shared with
///
/// Each grant is to `read` or to `edit`. An empty list takes them all back.
#[utoipa::path(put, path = "/sharing/{kind}/{id}", params(SharePath), request_body = Grants, responses((status = 200, body = Grants)))]
async fn replace_grants(
    State(service): AppState,
    principal: Principal,
    ApiPath(path): ApiPath<SharePath>,
    JsonBody(body): JsonBody<Grants>,
) -> ApiResult<Json<Grants>> {
    let share = service
        .shares
        .replace_grants(&principal, path.kind, &path.id, &body.grants)
        .await?;
    Ok(Json(Grants {
        grants: share.grants,
    }))
}

/// Read the row rules of a data set of yours
#[utoipa::path(get, path = "/datasets/{id}/row-rules", params(("id" = String, Path)), responses((status = 200, body = UploadRules)))]
async fn read_row_rules(
    State(service): AppState,
    principal: Principal,
    ApiPath(id): ApiPath<String>,
) -> ApiResult<Json<UploadRules>> {
    Ok(Json(
        service
            .shares
            .read(&principal, ResourceKind::Dataset, &id)
            .await?
            .share
            .row_rules,
    ))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewRowRules {
    rules: Vec<ValueRule>,
    /// By default, every table that has no rule now, except the views of a database.
    whole_tables: Option<BTreeSet<String>>,
}

/// Replace the row rules of a data set of yours
#[utoipa::path(put, path = "/datasets/{id}/row-rules", params(("id" = String, Path)), request_body = NewRowRules, responses((status = 200, body = UploadRules)))]
async fn replace_row_rules(
    State(service): AppState,
    principal: Principal,
    ApiPath(id): ApiPath<String>,
    JsonBody(body): JsonBody<NewRowRules>,
) -> ApiResult<Json<UploadRules>> {
    Ok(Json(
        service
            .shares
            .replace_rules(&principal, &id, body.rules, body.whole_tables)
            .await?,
    ))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Viewer {
    /// `everyone`, `user:NAME` or `group:NAME`.
    #[serde(rename = "as")]
    #[param(value_type = String)]
    audience: Audience,
}

#[derive(Serialize, ToSchema)]
struct Preview {
    tables: Vec<PreviewedTable>,
}

#[derive(Serialize, ToSchema)]
struct PreviewedTable {
    name: String,
    /// `null` if it is closed to them.
    rows: Option<u64>,
    total_rows: Option<u64>,
    #[schema(value_type = Vec<Vec<Object>>)]
    samples: Vec<Vec<Value>>,
}

/// See the tables of a data set of yours as a group or a person does
#[utoipa::path(get, path = "/datasets/{id}/row-rules/preview", params(("id" = String, Path), Viewer), responses((status = 200, body = Preview)))]
async fn preview_row_rules(
    State(service): AppState,
    principal: Principal,
    ApiPath(id): ApiPath<String>,
    ApiQuery(viewer): ApiQuery<Viewer>,
) -> ApiResult<Json<Preview>> {
    let previewed = |table: TablePreview| PreviewedTable {
        name: table.name,
        rows: table.seen.as_ref().and_then(|seen| seen.rows),
        total_rows: table.whole_rows,
        samples: table.seen.map(|seen| seen.samples).unwrap_or_default(),
    };
    let tables = service
        .shares
        .preview(&principal, &id, &viewer.audience)
        .await?;
    Ok(Json(Preview {
        tables: tables.into_iter().map(previewed).collect(),
    }))
}
