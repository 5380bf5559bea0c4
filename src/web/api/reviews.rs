//! The API's routes for the answers that await review, and for approved questions.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::extract::{ApiPath, ApiQuery, DatasetChoice, JsonBody};
use super::{ApiResult, ApiRouter};
use crate::domain::{Approval, Flagged, Listed, Principal, Upload};
use crate::render::Translator;
use crate::web::{AppState, downloads};

pub fn routes() -> ApiRouter {
    ApiRouter::new()
        .routes(routes!(list_reviews))
        .routes(routes!(dismiss_review))
        .routes(routes!(approve_review))
        .routes(routes!(list_approved, approve_question))
        .routes(routes!(withdraw_approval))
        .routes(routes!(export_approved))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Offset {
    /// The `next_offset` of the page before.
    offset: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct Reviews {
    reviews: Vec<Review>,
    /// `null` on the last page.
    next_offset: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct Review {
    turn: String,
    /// The id of an upload, or `null` for the server's own data.
    dataset: Option<String>,
    /// `null` if they have no name, as with the shared password.
    asked_by: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    asked_at: Timestamp,
    /// Any of `marked_wrong`, `withheld`, `approval_failed` and `caution`.
    reasons: Vec<&'static str>,
    question: String,
    queries: Vec<String>,
    answer: String,
    cautions: Vec<String>,
    comment: Option<String>,
    trace_url: Option<String>,
}

fn review(
    Flagged {
        dataset_id,
        asker,
        turn,
    }: Flagged,
    trace_link_prefix: Option<String>,
) -> Review {
    let t = Translator::for_question(&turn.question);
    Review {
        dataset: Upload::id_in(&dataset_id).map(String::from),
        asked_by: asker.name().map(String::from),
        asked_at: turn.asked_at,
        reasons: turn.review_reasons(),
        question: turn.whole_question().into(),
        queries: turn.queries_to_review(),
        answer: t.marked_answer(&turn.answer),
        cautions: turn
            .answer
            .cautions
            .iter()
            .map(|caution| t.caution(&turn, caution))
            .collect(),
        comment: turn.feedback.map(|feedback| feedback.comment),
        trace_url: trace_link_prefix
            .zip(turn.trace_id)
            .map(|(prefix, id)| prefix + &id),
        turn: turn.id,
    }
}

/// List the answers that await your review, those marked wrong first
#[utoipa::path(get, path = "/reviews", params(Offset), responses((status = 200, body = Reviews)))]
async fn list_reviews(
    State(service): AppState,
    principal: Principal,
    ApiQuery(query): ApiQuery<Offset>,
) -> ApiResult<Json<Reviews>> {
    let page = service
        .reviews
        .list(&principal, query.offset.unwrap_or_default())
        .await?;
    let reviews = page
        .flagged
        .into_iter()
        .map(|flagged| review(flagged, service.trace_link_prefix()));
    Ok(Json(Reviews {
        reviews: reviews.collect(),
        next_offset: page.next_offset,
    }))
}

/// Take an answer off the list
#[utoipa::path(delete, path = "/reviews/{turn}", params(("turn" = String, Path)), responses((status = 204)))]
async fn dismiss_review(
    State(service): AppState,
    principal: Principal,
    ApiPath(turn): ApiPath<String>,
) -> ApiResult<StatusCode> {
    service.reviews.dismiss(&principal, &turn).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
struct ApprovedQuestion {
    id: String,
    question: String,
    queries: Vec<String>,
    /// `null` if they have no name.
    approved_by: Option<String>,
    #[schema(value_type = String, format = Date)]
    approved_on: Date,
}

impl From<Listed<Approval>> for ApprovedQuestion {
    fn from(Listed { id, record }: Listed<Approval>) -> Self {
        Self {
            id,
            question: record.question,
            queries: record.queries,
            approved_by: record.approved_by.name().map(String::from),
            approved_on: record.approved_on,
        }
    }
}

/// What is left out stays as the review has it.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Correction {
    question: Option<String>,
    queries: Option<Vec<String>>,
}

/// Correct the queries of an answer, and approve its question
#[utoipa::path(post, path = "/reviews/{turn}/approve", params(("turn" = String, Path)), request_body = Correction, responses((status = 200, body = ApprovedQuestion)))]
async fn approve_review(
    State(service): AppState,
    principal: Principal,
    ApiPath(id): ApiPath<String>,
    JsonBody(body): JsonBody<Correction>,
) -> ApiResult<Json<ApprovedQuestion>> {
    let turn = service.reviews.read(&principal, &id).await?.turn;
    let question = body.question.as_deref().unwrap_or(turn.whole_question());
    let queries = body.queries.unwrap_or_else(|| turn.queries_to_review());
    Ok(Json(
        service
            .reviews
            .correct(&principal, &id, question, &queries)
            .await?
            .into(),
    ))
}

#[derive(Serialize, ToSchema)]
struct ApprovedQuestions {
    questions: Vec<ApprovedQuestion>,
}

/// List the approved questions about a data set
#[utoipa::path(get, path = "/approved-questions", params(DatasetChoice), responses((status = 200, body = ApprovedQuestions)))]
async fn list_approved(
    State(service): AppState,
    principal: Principal,
    ApiQuery(choice): ApiQuery<DatasetChoice>,
) -> ApiResult<Json<ApprovedQuestions>> {
    let dataset_id = service
        .catalog
        .dataset_id(&principal, choice.dataset.as_deref())
        .await?;
    let approvals = service.reviews.approvals(&principal, &dataset_id).await?;
    Ok(Json(ApprovedQuestions {
        questions: approvals.into_iter().map(ApprovedQuestion::from).collect(),
    }))
}

#[derive(Deserialize, ToSchema)]
struct NewApproval {
    question: String,
    queries: Vec<String>,
    /// The id of an upload. Without it, the server's own data is used.
    dataset: Option<String>,
}

/// Approve a question, whether or not anyone has asked it
#[utoipa::path(post, path = "/approved-questions", request_body = NewApproval, responses((status = 200, body = ApprovedQuestion)))]
async fn approve_question(
    State(service): AppState,
    principal: Principal,
    JsonBody(body): JsonBody<NewApproval>,
) -> ApiResult<Json<ApprovedQuestion>> {
    let dataset_id = service
        .catalog
        .dataset_id(&principal, body.dataset.as_deref())
        .await?;
    Ok(Json(
        service
            .reviews
            .approve(&principal, &dataset_id, &body.question, &body.queries)
            .await?
            .into(),
    ))
}

/// Withdraw an approval
#[utoipa::path(delete, path = "/approved-questions/{approval}", params(("approval" = String, Path)), responses((status = 204)))]
async fn withdraw_approval(
    State(service): AppState,
    principal: Principal,
    ApiPath(id): ApiPath<String>,
) -> ApiResult<StatusCode> {
    service.reviews.withdraw(&principal, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Download the approved questions, as a file for `causette eval`
#[utoipa::path(get, path = "/approved-questions/export", params(DatasetChoice), responses((status = 200, body = String, content_type = "application/jsonl")))]
async fn export_approved(
    State(service): AppState,
    principal: Principal,
    ApiQuery(choice): ApiQuery<DatasetChoice>,
) -> ApiResult {
    Ok(downloads::evaluation_file(&service, &principal, choice.dataset.as_deref()).await?)
}
