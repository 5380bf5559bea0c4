use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::events::outcome;
use super::extract::{Body, DatasetChoice, Parameters, Target};
use super::turns::TurnPath;
use super::{Reply, Routes};
use crate::domain::Owner;
use crate::render::json::{SavedQuestion, Turn};
use crate::web::{Shared, remote_parent};

pub fn routes() -> Routes {
    [
        routes!(save_question),
        routes!(list_saved),
        routes!(delete_saved),
        routes!(run_saved),
    ]
    .into_iter()
    .fold(Routes::new(), Routes::routes)
}

#[derive(Deserialize, ToSchema)]
struct Saving {
    /// The turn's own by default.
    question: Option<String>,
}

/// Save a turn's question, with its last good query
#[utoipa::path(post, path = "/conversations/{id}/turns/{turn}/save", params(TurnPath), request_body = Saving, responses((status = 200, body = SavedQuestion)))]
async fn save_question(
    State(service): Shared,
    target: Target,
    Body(saving): Body<Saving>,
) -> Reply<Json<SavedQuestion>> {
    Ok(Json(
        service
            .save_question(&target.key(), &target.turn, saving.question.as_deref())
            .await?
            .into(),
    ))
}

#[derive(Serialize, ToSchema)]
struct SavedQuestions {
    questions: Vec<SavedQuestion>,
}

/// List the saved questions
#[utoipa::path(get, path = "/saved-questions", params(DatasetChoice), responses((status = 200, body = SavedQuestions)))]
async fn list_saved(
    State(service): Shared,
    Parameters(choice): Parameters<DatasetChoice>,
) -> Reply<Json<SavedQuestions>> {
    let dataset = service
        .checked_dataset_id(&Owner::local(), choice.dataset.as_deref())
        .await?;
    Ok(Json(SavedQuestions {
        questions: service
            .saved_questions(&Owner::local(), &dataset)
            .await?
            .into_iter()
            .map(Into::into)
            .collect(),
    }))
}

/// Remove a saved question
#[utoipa::path(delete, path = "/saved-questions/{saved}", params(("saved" = String, Path)), responses((status = 204)))]
async fn delete_saved(State(service): Shared, target: Target) -> Reply<StatusCode> {
    service
        .forget_question(&Owner::local(), &target.saved)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Run a saved question as a turn, with no model
#[utoipa::path(post, path = "/conversations/{id}/saved-questions/{saved}", params(("id" = String, Path), ("saved" = String, Path)), responses((status = 200, body = Turn)))]
async fn run_saved(State(service): Shared, target: Target, headers: HeaderMap) -> Reply {
    let saved = service
        .saved_question(
            &Owner::local(),
            &service.dataset_id(&target.key()).await?,
            &target.saved,
        )
        .await?;
    Ok(outcome(
        service
            .run_query(
                &target.key(),
                &saved.question,
                &saved.sql,
                remote_parent(&headers),
            )
            .await?,
        &headers,
    )
    .await)
}
