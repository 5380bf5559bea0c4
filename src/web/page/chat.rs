//! The main page, which shows a conversation or the welcome to a data set, and the ways to return to it.

use axum::Router;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use leptos::prelude::*;
use serde::Deserialize;

use super::views;
use super::visitor::Visitor;
use crate::domain::{Conversation, Held, Principal, Right, SavedQuestion, Turn, TurnPage, Upload};
use crate::service::{PageRequest, Service, ServiceError};
use crate::ui::{Page, PageData, TurnContext, paths};
use crate::web::error::{notice, status_of};
use crate::web::html::render_with_tables;
use crate::web::{AppRouter, AppState};

pub fn routes() -> AppRouter {
    Router::new()
        .route("/", get(page))
        .route(&paths::conversation("{id}"), get(page))
}

/// What to show on the main page.
#[derive(Default)]
pub struct Content {
    pub conversation_id: Option<String>,
    /// The id of the last turn to show, if it is not the latest.
    pub last_turn_id: Option<String>,
    /// The upload that a new conversation would be about.
    pub upload_id: Option<String>,
    /// The words to look for in the list of conversations.
    pub search: String,
    /// Why the last request was refused.
    pub error: Option<ServiceError>,
    /// A question that was refused, to put back in its field.
    pub draft: String,
    /// A saved question that has just been removed, with its place in the list.
    pub removed: Option<(usize, SavedQuestion)>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Parameters {
    search: String,
    data: Option<String>,
    until: Option<String>,
}

async fn page(
    State(service): AppState,
    visitor: Visitor,
    id: Option<Path<String>>,
    Query(parameters): Query<Parameters>,
) -> Response {
    let content = Content {
        conversation_id: id.map(|Path(id)| id),
        last_turn_id: parameters.until,
        upload_id: parameters.data,
        search: parameters.search,
        ..Content::default()
    };
    show(&service, &visitor, content).await
}

/// Renders the page. A part that cannot be read is left empty, and a notice says why.
pub async fn show(service: &Service, visitor: &Visitor, content: Content) -> Response {
    let principal = &visitor.principal;
    let t = visitor.t;
    let mut error = content.error;

    let mut open = None;
    if let Some(id) = &content.conversation_id {
        let request = PageRequest {
            last_id: content.last_turn_id.clone(),
            known_id: visitor.known_turn_id.clone(),
        };
        match read_page(service, principal, id, request).await {
            Ok(found) => open = Some(found),
            Err(cause) => error = Some(cause),
        }
    }
    let mut conversations = Vec::new();
    match service.conversations.list(principal, &content.search).await {
        Ok(found) => conversations = found,
        Err(cause) => error = Some(cause),
    }

    let wanted_id = match (&open, &content.upload_id) {
        (Some((conversation, _)), _) => conversation.item.dataset.clone(),
        (None, Some(upload_id)) => Upload::dataset_id(upload_id),
        (None, None) => service.catalog.server_data_id(),
    };
    let mut dataset = None;
    let mut warning = None;
    match service
        .catalog
        .open_by_dataset_id(principal, &wanted_id)
        .await
    {
        Ok(found) => dataset = Some(found),
        // A conversation can be read without its data, so this does not make the page an error.
        Err(cause) if open.is_some() => warning = Some(cause),
        Err(cause) => {
            // The server's own data stands in for an upload that is gone.
            if matches!(cause, ServiceError::NoDataset | ServiceError::UploadsOff) {
                dataset = service.catalog.open(principal, None).await.ok();
            }
            error.get_or_insert(cause);
        }
    }
    let data_view = match &dataset {
        Some(dataset) => views::data_view(service, visitor, dataset).await,
        None => views::unavailable_data_view(service, visitor, Upload::id_in(&wanted_id)).await,
    };
    let shown_id = dataset
        .as_ref()
        .map_or(wanted_id.as_str(), |dataset| dataset.id());
    let conversation_id = content.conversation_id.unwrap_or_default();

    let status = error.as_ref().map_or(StatusCode::OK, status_of);
    let is_missing = open.is_none() && status == StatusCode::NOT_FOUND;
    let turns = open.iter().flat_map(|(_, page)| &page.turns);
    let table_bytes = turns.map(Turn::table_bytes).sum();
    let uploads = service.uploads.list(principal).await.unwrap_or_default();
    let open_id = open
        .as_ref()
        .map(|(conversation, _)| conversation.item.id.as_str());
    let data = PageData {
        context: TurnContext {
            is_read_only: open
                .as_ref()
                .is_some_and(|(conversation, _)| conversation.right == Right::Read),
            ..views::turn_context_on_dataset(service, visitor, conversation_id, shown_id).await
        },
        onlookers: views::onlookers(service, visitor, open_id, shown_id).await,
        team: views::team(service, visitor, &uploads).await,
        conversations,
        search: content.search,
        open,
        shows_latest_turns: content.last_turn_id.is_none(),
        data: data_view,
        own_data: service.catalog.server_data_name(t.0),
        uploads,
        offer: views::upload_offer(service),
        model: service.model_readiness(),
        notice: error.or(warning).map(|error| notice(t, &error)),
        is_missing,
        removed: content.removed,
        draft: content.draft,
    };
    let html = render_with_tables(table_bytes, move || view! { <Page data /> }.into_any()).await;
    (status, html).into_response()
}

async fn read_page(
    service: &Service,
    principal: &Principal,
    id: &str,
    request: PageRequest,
) -> Result<(Held<Conversation>, TurnPage), ServiceError> {
    let conversation = service.conversations.read(principal, id).await?;
    Ok((
        conversation,
        service.conversations.page(principal, id, request).await?,
    ))
}

/// Ends an action on a conversation: it redirects there, or shows the conversation with the error.
pub async fn return_to_conversation<T>(
    service: &Service,
    visitor: &Visitor,
    id: String,
    outcome: Result<T, ServiceError>,
) -> Response {
    match outcome {
        Ok(_) => redirect_to_conversation(&id),
        Err(error) => show_conversation_error(service, visitor, id, error).await,
    }
}

/// Ends an action that has no conversation: it redirects to the welcome page of an upload or of the server's own
/// data, or shows that page with the error.
pub async fn return_to_welcome(
    service: &Service,
    visitor: &Visitor,
    upload_id: Option<String>,
    outcome: Result<(), ServiceError>,
) -> Response {
    match outcome {
        Ok(()) => redirect_to_welcome(upload_id.as_deref()),
        Err(error) => show_welcome_error(service, visitor, upload_id, error).await,
    }
}

pub async fn show_conversation_error(
    service: &Service,
    visitor: &Visitor,
    id: String,
    error: ServiceError,
) -> Response {
    let content = Content {
        conversation_id: Some(id),
        error: Some(error),
        ..Content::default()
    };
    show(service, visitor, content).await
}

pub async fn show_welcome_error(
    service: &Service,
    visitor: &Visitor,
    upload_id: Option<String>,
    error: ServiceError,
) -> Response {
    let content = Content {
        upload_id,
        error: Some(error),
        ..Content::default()
    };
    show(service, visitor, content).await
}

pub fn redirect_to_conversation(id: &str) -> Response {
    if !is_safe_in_header(id) {
        return redirect_to_welcome(None);
    }
    Redirect::to(&paths::conversation(id)).into_response()
}

pub fn redirect_to_welcome(upload_id: Option<&str>) -> Response {
    let upload_id = upload_id.filter(|id| is_safe_in_header(id));
    Redirect::to(&paths::welcome(upload_id)).into_response()
}

/// The ids that a browser is given are random letters and digits. Anything else must not reach a `Location` header.
fn is_safe_in_header(id: &str) -> bool {
    id.bytes().all(|byte| byte.is_ascii_alphanumeric())
}
