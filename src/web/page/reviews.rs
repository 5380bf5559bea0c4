//! The pages on which answers are reviewed, corrected and approved.

use axum::Router;
use axum::extract::{Form, Path, Query, State};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use serde::Deserialize;

use super::chat::show_welcome_error;
use super::repeated_fields::RepeatedFields;
use super::views::page_with_error;
use super::visitor::Visitor;
use crate::domain::text::one_line;
use crate::service::{Service, ServiceError};
use crate::ui::{CorrectionView, ReviewedData, ReviewsView, correction_page, paths, reviews_page};
use crate::web::downloads;
use crate::web::{AppRouter, AppState};

pub fn routes() -> AppRouter {
    let answer = paths::review("{turn}");
    Router::new()
        .route(paths::REVIEWS, get(list))
        .route(paths::EVALUATION_FILE, get(evaluation_file))
        .route(&answer, get(open_answer).post(correct))
        .route(&format!("{answer}/dismiss"), post(dismiss))
        .route(&paths::approval("{approval}"), post(withdraw))
}

/// Each handler reads those that its route has.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Parameters {
    offset: usize,
    data: Option<String>,
}

async fn list(
    State(service): AppState,
    visitor: Visitor,
    Query(given): Query<Parameters>,
) -> Response {
    show_list(&service, &visitor, given.offset, None).await
}

async fn show_list(
    service: &Service,
    visitor: &Visitor,
    offset: usize,
    error: Option<ServiceError>,
) -> Response {
    let (reviews, principal) = (&service.reviews, &visitor.principal);
    let read = async {
        let mut datasets = Vec::new();
        for (id, upload) in reviews.datasets(principal).await? {
            datasets.push(ReviewedData {
                name: upload.map_or_else(
                    || service.catalog.server_data_name(visitor.t.0),
                    |upload| upload.name,
                ),
                approvals: reviews.approvals(principal, &id).await?,
                id,
            });
        }
        let page = reviews.list(principal, offset).await?;
        Ok(ReviewsView {
            datasets,
            page,
            trace_link_prefix: service.trace_link_prefix(),
            notice: None,
        })
    };
    match read.await {
        Ok(view) => {
            page_with_error(visitor, error, move |t, notice| {
                reviews_page(t, ReviewsView { notice, ..view })
            })
            .await
        }
        Err(error) => show_welcome_error(service, visitor, None, error).await,
    }
}

async fn return_to_list(
    service: &Service,
    visitor: &Visitor,
    outcome: Result<(), ServiceError>,
) -> Response {
    match outcome {
        Ok(()) => Redirect::to(paths::REVIEWS).into_response(),
        Err(error) => show_list(service, visitor, 0, Some(error)).await,
    }
}

async fn dismiss(
    State(service): AppState,
    visitor: Visitor,
    Path(turn_id): Path<String>,
) -> Response {
    let outcome = service.reviews.dismiss(&visitor.principal, &turn_id).await;
    return_to_list(&service, &visitor, outcome).await
}

async fn withdraw(State(service): AppState, visitor: Visitor, Path(id): Path<String>) -> Response {
    let outcome = service.reviews.withdraw(&visitor.principal, &id).await;
    return_to_list(&service, &visitor, outcome).await
}

async fn evaluation_file(
    State(service): AppState,
    visitor: Visitor,
    Query(given): Query<Parameters>,
) -> Response {
    match downloads::evaluation_file(&service, &visitor.principal, given.data.as_deref()).await {
        Ok(file) => file,
        Err(error) => show_list(&service, &visitor, 0, Some(error)).await,
    }
}

async fn open_answer(
    State(service): AppState,
    visitor: Visitor,
    Path(turn_id): Path<String>,
) -> Response {
    show_correction(&service, &visitor, &turn_id, None).await
}

async fn correct(
    State(service): AppState,
    visitor: Visitor,
    Path(turn_id): Path<String>,
    Form(fields): Form<RepeatedFields>,
) -> Response {
    show_correction(&service, &visitor, &turn_id, Some(fields)).await
}

/// A form that was sent has its queries tried, or approved if it asks for that.
async fn show_correction(
    service: &Service,
    visitor: &Visitor,
    turn_id: &str,
    sent: Option<RepeatedFields>,
) -> Response {
    let (reviews, principal) = (&service.reviews, &visitor.principal);
    let flagged = match reviews.read(principal, turn_id).await {
        Ok(flagged) => flagged,
        Err(error) => return show_list(service, visitor, 0, Some(error)).await,
    };
    let mut view = CorrectionView {
        question: one_line(flagged.turn.whole_question()),
        queries: flagged.turn.queries_to_review(),
        tables: Vec::new(),
        trace_link_prefix: service.trace_link_prefix(),
        notice: None,
        flagged,
    };
    let mut error = None;
    if let Some(fields) = sent {
        (view.question, view.queries) = (fields.one("question"), fields.all("sql"));
        if fields.one("approve").is_empty() {
            match reviews
                .try_queries(principal, &view.flagged.dataset_id, &view.queries)
                .await
            {
                Ok(tables) => view.tables = tables,
                Err(cause) => error = Some(cause),
            }
        } else {
            match reviews
                .correct(principal, turn_id, &view.question, &view.queries)
                .await
            {
                Ok(_) => return Redirect::to(paths::REVIEWS).into_response(),
                Err(cause) => error = Some(cause),
            }
        }
    }
    page_with_error(visitor, error, move |t, notice| {
        correction_page(t, CorrectionView { notice, ..view })
    })
    .await
}
