//! What a browser reads.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::{Path, Query, Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use futures::{FutureExt, StreamExt};
use leptos::prelude::*;
use serde::Deserialize;

use super::downloads::{self, ChartChoice, FormatChoice};
use super::error::{ApiError, notice, status_of};
use super::forms::back;
use super::visitor::Visitor;
use super::{Shared, data};
use crate::domain::Upload;
use crate::render::paging::Paging;
use crate::service::{Service, ServiceError};
use crate::ui::{Page, PageData, ResultPage, SentPage, Shown, TurnContext, paths};

type StepPath = Path<(String, String, usize)>;

pub fn routes() -> Router<Arc<Service>> {
    let step = paths::step("{id}", "{turn}", "{index}");
    Router::new()
        .route("/", get(page))
        .route(&paths::conversation("{id}"), get(page))
        .route(&paths::action("{id}", "export"), get(transcript))
        .route(&paths::turn("{id}", "{turn}", "sent"), get(sent))
        .route(&step, get(rows))
        .route(&format!("{step}/chart"), get(chart))
        .route(&format!("{step}/export"), get(export))
        .fallback(async || {
            (
                StatusCode::NOT_FOUND,
                "There is no such page. Causette is at /.\n",
            )
        })
}

/// What to show on the page.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct View {
    pub search: String,
    /// The upload that a new conversation would be about.
    pub data: Option<String>,
    #[serde(skip)]
    pub conversation: Option<String>,
    #[serde(skip)]
    pub error: Option<ServiceError>,
    #[serde(skip)]
    pub draft: String,
}

async fn page(
    State(service): Shared,
    visitor: Visitor,
    id: Option<Path<String>>,
    Query(view): Query<View>,
) -> Response {
    show(
        &service,
        &visitor,
        View {
            conversation: id.map(|Path(id)| id),
            ..view
        },
    )
    .await
}

async fn sent(
    State(service): Shared,
    visitor: Visitor,
    Path((id, turn)): Path<(String, String)>,
) -> Response {
    match service.requests(&visitor.key(id.clone()), &turn).await {
        Ok(bodies) => {
            render(move || view! { <SentPage t=visitor.t conversation_id=id bodies /> }.into_any())
                .await
        }
        Err(error) => back(&service, &visitor, Some(id), Some(error)).await,
    }
}

async fn rows(
    State(service): Shared,
    visitor: Visitor,
    Path((id, turn_id, index)): StepPath,
    Query(paging): Query<Paging>,
) -> Response {
    match service
        .result(&visitor.key(id.clone()), &turn_id, index)
        .await
    {
        Ok(step) => {
            let shown = Shown {
                context: turn_context(&service, &visitor, id, None).await,
                turn_id,
                index,
                step,
            };
            render(move || view! { <ResultPage shown paging /> }.into_any()).await
        }
        Err(error) => back(&service, &visitor, Some(id), Some(error)).await,
    }
}

async fn chart(
    State(service): Shared,
    visitor: Visitor,
    Path((id, turn, index)): StepPath,
    Query(choice): Query<ChartChoice>,
) -> Result<Response, ApiError> {
    downloads::chart(
        &*service.result(&visitor.key(id), &turn, index).await?,
        choice,
        visitor.t,
    )
}

async fn export(
    State(service): Shared,
    visitor: Visitor,
    Path((id, turn, index)): StepPath,
    Query(choice): Query<FormatChoice>,
) -> Response {
    match downloads::rows(
        &service,
        &visitor.key(id.clone()),
        &turn,
        index,
        choice.format,
        visitor.t,
    )
    .await
    {
        Ok(file) => file,
        Err(error) => back(&service, &visitor, Some(id), Some(error)).await,
    }
}

async fn transcript(State(service): Shared, visitor: Visitor, Path(id): Path<String>) -> Response {
    match downloads::transcript(&service, &visitor.key(id), visitor.t).await {
        Ok(file) => file,
        Err(error) => back(&service, &visitor, None, Some(error)).await,
    }
}

pub async fn turn_context(
    service: &Service,
    visitor: &Visitor,
    conversation_id: String,
    dataset_id: Option<String>,
) -> TurnContext {
    let dataset_id = match dataset_id {
        Some(known) => known,
        None => service
            .dataset_id(&visitor.key(conversation_id.clone()))
            .await
            .unwrap_or_default(),
    };
    TurnContext {
        t: visitor.t,
        conversation_id,
        trace_link_prefix: service.telemetry.trace_link_prefix(),
        max_export_rows: service.settings.data.max_export_rows,
        // A store that fails is reported by whatever the page is really about.
        saved: service
            .saved_questions(&visitor.owner, &dataset_id)
            .await
            .unwrap_or_default()
            .into(),
    }
}

pub async fn show(
    service: &Arc<Service>,
    visitor: &Visitor,
    View {
        search,
        data,
        conversation,
        mut error,
        draft,
    }: View,
) -> Response {
    let mut open = None;
    if let Some(id) = conversation.clone() {
        open = service
            .conversation(&visitor.key(id))
            .await
            .map_err(|cause| error = Some(cause))
            .ok();
    }
    let conversations = service
        .conversations(&visitor.owner, &search)
        .await
        .map_err(|cause| error = Some(cause))
        .unwrap_or_default();
    let dataset_id = match (&open, data) {
        (Some((open, _)), _) => open.dataset.clone(),
        (None, upload) => {
            upload.map_or_else(|| service.dataset.id.clone(), |id| Upload::dataset_id(&id))
        }
    };
    let (dataset, missing) = match service.data_known_as(&visitor.owner, &dataset_id).await {
        Ok(dataset) => (Some(dataset), None),
        // A conversation can be read without its data.
        Err(cause) if open.is_some() => (None, Some(cause)),
        Err(cause) => {
            let is_gone = matches!(cause, ServiceError::NoDataset | ServiceError::UploadsOff);
            error.get_or_insert(cause);
            (is_gone.then(|| service.dataset.clone()), None)
        }
    };
    let (t, status) = (visitor.t, error.as_ref().map_or(StatusCode::OK, status_of));
    let own_data = service
        .dataset
        .notes
        .title
        .as_ref()
        .map_or(service.dataset.id.as_str(), |title| title.text(t.0));
    let shown_id = dataset
        .as_ref()
        .map_or(dataset_id.clone(), |dataset| dataset.id.clone());
    let data = PageData {
        context: turn_context(
            service,
            visitor,
            conversation.unwrap_or_default(),
            Some(shown_id),
        )
        .await,
        conversations,
        search,
        open,
        data: data::view(
            service,
            &visitor.owner,
            Upload::id_in(&dataset_id),
            dataset.as_deref(),
        )
        .await,
        own_data: own_data.into(),
        uploads: service.uploads(&visitor.owner).await,
        offer: data::offer(service),
        may_sign_out: visitor.may_sign_out,
        model: service.model.readiness(),
        notice: error.or(missing).map(|error| notice(t, &error)),
        draft,
    };
    (
        status,
        render(move || view! { <Page data /> }.into_any()).await,
    )
        .into_response()
}

/// Leptos's ready-made handlers append inline scripts for hydration, which this page neither needs nor allows.
pub async fn render(page: impl FnOnce() -> AnyView + Send + 'static) -> Response {
    let request = Request::new(Body::empty());
    leptos_axum::handle_response_inner(
        || {},
        page,
        request,
        |page, _scripts, _| {
            let html = page.to_html_stream_in_order();
            async move { html.boxed() }.boxed()
        },
    )
    .await
}
