use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::IntoResponse;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::events::{self, outcome};
use super::extract::{Body, Parameters, Target};
use super::{Reply, Routes};
use crate::domain::Rating;
use crate::render::json::Turn;
use crate::web::downloads::{self, ChartChoice, FormatChoice};
use crate::web::{Shared, remote_parent, translator};

pub fn routes() -> Routes {
    let all = [
        routes!(ask),
        routes!(run_query),
        routes!(read_turn),
        routes!(stop_turn),
        routes!(retry_turn),
        routes!(read_sent),
        routes!(give_feedback),
        routes!(export_rows),
        routes!(read_chart),
    ];
    all.into_iter().fold(Routes::new(), Routes::routes)
}

/// For the description only; `Target` reads them.
#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
#[expect(dead_code)]
pub struct TurnPath {
    id: String,
    turn: String,
}

#[derive(Deserialize, ToSchema)]
struct Asked {
    question: String,
}

/// Ask a question
///
/// Gives the Turn however it ended, or server-sent events with `Accept: text/event-stream`.
#[utoipa::path(post, path = "/conversations/{id}/turns", params(("id" = String, Path)), request_body = Asked, responses((status = 200, content((Turn = "application/json"), (String = "text/event-stream")))))]
async fn ask(
    State(service): Shared,
    target: Target,
    headers: HeaderMap,
    Body(asked): Body<Asked>,
) -> Reply {
    Ok(outcome(
        service
            .ask(&target.key(), &asked.question, remote_parent(&headers))
            .await?,
        &headers,
    )
    .await)
}

#[derive(Deserialize, ToSchema)]
struct GivenQuery {
    sql: String,
    /// What the turn is called.
    question: Option<String>,
}

/// Run your own query as a turn, with no model
#[utoipa::path(post, path = "/conversations/{id}/queries", params(("id" = String, Path)), request_body = GivenQuery, responses((status = 200, body = Turn)))]
async fn run_query(
    State(service): Shared,
    target: Target,
    headers: HeaderMap,
    Body(given): Body<GivenQuery>,
) -> Reply {
    let question = given
        .question
        .unwrap_or_else(|| translator(&headers).get("edited-query"));
    Ok(outcome(
        service
            .run_query(
                &target.key(),
                &question,
                &given.sql,
                remote_parent(&headers),
            )
            .await?,
        &headers,
    )
    .await)
}

/// Read a turn as it stands, or follow its events from there
#[utoipa::path(get, path = "/conversations/{id}/turns/{turn}", params(TurnPath), responses((status = 200, content((Turn = "application/json"), (String = "text/event-stream")))))]
async fn read_turn(State(service): Shared, target: Target, headers: HeaderMap) -> Reply {
    let stream = service.follow(&target.key(), &target.turn).await?;
    Ok(if events::are_wanted(&headers) {
        events::stream(stream)
    } else {
        Json(Turn::from(&stream.turn)).into_response()
    })
}

/// Stop a turn
#[utoipa::path(post, path = "/conversations/{id}/turns/{turn}/stop", params(TurnPath), responses((status = 200, body = Turn)))]
async fn stop_turn(State(service): Shared, target: Target) -> Reply {
    Ok(Json(Turn::from(
        &service.stop(&target.key(), &target.turn).await?,
    ))
    .into_response())
}

/// Ask a turn's question again
///
/// The new turn replaces a last one that had no answer.
#[utoipa::path(post, path = "/conversations/{id}/turns/{turn}/retry", params(TurnPath), responses((status = 200, body = Turn)))]
async fn retry_turn(State(service): Shared, target: Target, headers: HeaderMap) -> Reply {
    Ok(outcome(
        service
            .retry(&target.key(), &target.turn, remote_parent(&headers))
            .await?,
        &headers,
    )
    .await)
}

/// Read exactly what a turn sent to the model
#[utoipa::path(get, path = "/conversations/{id}/turns/{turn}/sent", params(TurnPath), responses((status = 200, body = Object, description = "`requests` holds the body of each.")))]
async fn read_sent(State(service): Shared, target: Target) -> Reply {
    // The bodies are JSON already, and are passed on byte for byte.
    let json = format!(
        r#"{{"requests":[{}]}}"#,
        service
            .requests(&target.key(), &target.turn)
            .await?
            .join(",")
    );
    Ok(([(header::CONTENT_TYPE, "application/json")], json).into_response())
}

#[derive(Deserialize, ToSchema)]
struct Opinion {
    rating: Rating,
    comment: Option<String>,
}

/// Rate a turn
#[utoipa::path(put, path = "/conversations/{id}/turns/{turn}/feedback", params(TurnPath), request_body = Opinion, responses((status = 200, body = Turn)))]
async fn give_feedback(
    State(service): Shared,
    target: Target,
    Body(opinion): Body<Opinion>,
) -> Reply {
    let turn = service
        .give_feedback(
            &target.key(),
            &target.turn,
            opinion.rating,
            opinion.comment.as_deref(),
        )
        .await?;
    Ok(Json(Turn::from(&turn)).into_response())
}

/// Download a step's whole result
///
/// CSV follows `Accept-Language`, French by default. `X-Causette-Truncated` says whether the export limit was reached.
#[utoipa::path(
    get,
    path = "/conversations/{id}/turns/{turn}/steps/{index}/export",
    params(TurnPath, ("index" = usize, Path), FormatChoice),
    responses((status = 200, content((String = "text/csv"), ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")))),
)]
async fn export_rows(
    State(service): Shared,
    target: Target,
    headers: HeaderMap,
    Parameters(choice): Parameters<FormatChoice>,
) -> Reply {
    Ok(downloads::rows(
        &service,
        &target.key(),
        &target.turn,
        target.index,
        choice.format,
        translator(&headers),
    )
    .await?)
}

/// Get a step's chart, as Vega-Lite
#[utoipa::path(get, path = "/conversations/{id}/turns/{turn}/steps/{index}/chart", params(TurnPath, ("index" = usize, Path), ChartChoice), responses((status = 200, body = Object)))]
async fn read_chart(
    State(service): Shared,
    target: Target,
    headers: HeaderMap,
    Parameters(choice): Parameters<ChartChoice>,
) -> Reply {
    downloads::chart(
        &*service
            .result(&target.key(), &target.turn, target.index)
            .await?,
        choice,
        translator(&headers),
    )
}
