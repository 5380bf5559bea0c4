//! The charts that the page and the API both serve, as Vega-Lite.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::IntoParams;

use super::error::ApiError;
use crate::domain::{ChartKind, Principal, Turn};
use crate::render::Translator;
use crate::render::chart::{Annotations, Charts, merged};
use crate::scheduling::sized;
use crate::service::Service;

#[derive(Clone, Copy, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ChartChoice {
    /// By default, the type that suits the result best.
    #[serde(rename = "type")]
    #[param(inline)]
    kind: Option<ChartKind>,
    /// The index of the column to draw. By default, the main measure and those in the same unit.
    measure: Option<usize>,
    /// Write the values beside the marks, as the page does. The chart may then have layers.
    #[serde(default)]
    labels: bool,
}

/// The chart of one step, or of several that share their axes.
pub async fn chart(
    service: &Service,
    principal: &Principal,
    conversation_id: &str,
    turn_id: &str,
    steps: Vec<usize>,
    choice: ChartChoice,
    t: Translator,
) -> Result<Response, ApiError> {
    let conversations = &service.conversations;
    let turn = conversations
        .with_results(principal, conversation_id, turn_id, &steps)
        .await?;
    sized(turn.table_bytes(), move || {
        response(&turn, &steps, choice, t)
    })
    .await
}

fn response(
    turn: &Turn,
    indexes: &[usize],
    choice: ChartChoice,
    t: Translator,
) -> Result<Response, ApiError> {
    let steps: Vec<_> = indexes.iter().map(|&index| &*turn.steps[index]).collect();
    let whole = merged(&steps, t);
    let step = match (&whole, &steps[..]) {
        (Some(whole), _) => whole,
        (None, [only]) => only,
        _ => return Err(no_chart(&[])),
    };
    let charts = Charts::of(step, t);
    let kinds = charts.kinds(choice.measure);
    let annotations = choice.labels.then(|| {
        let cautions = t.cautions_on_rows(turn, indexes);
        let (is_doubtful, is_partial) = (!cautions.is_empty(), step.table.truncated);
        Annotations {
            cautions: cautions
                .iter()
                .map(|text| format!("{} {text}", t.get("caution")))
                .collect(),
            file_name: Box::new(move |title| t.file_name(title, is_doubtful, is_partial)),
        }
    });
    let kind = choice.kind.or(kinds.first().copied());
    match kind.and_then(|kind| charts.specification(kind, choice.measure, annotations)) {
        Some(specification) => Ok(Json(specification).into_response()),
        None => Err(no_chart(&kinds)),
    }
}

fn no_chart(suitable: &[ChartKind]) -> ApiError {
    let names: Vec<&str> = suitable.iter().copied().map(Into::into).collect();
    let message = format!(
        "No such chart suits this result. Those that do: [{}].",
        names.join(", ")
    );
    ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, "no_chart", message)
}
