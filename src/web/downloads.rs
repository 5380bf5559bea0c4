//! Files and charts, which the page and the API serve alike.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use tokio_util::io::ReaderStream;
use utoipa::{IntoParams, ToSchema};

use super::error::ApiError;
use crate::domain::text::folded_words;
use crate::domain::{ChartKind, Column, ConversationKey, Step};
use crate::render::{Translator, chart, csv, transcript, xlsx};
use crate::service::{Export, Rows, Service, ServiceError};

const MAX_NAME_WORDS: usize = 10;

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Csv,
    Xlsx,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FormatChoice {
    #[serde(default)]
    #[param(inline)]
    pub format: Format,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ChartChoice {
    /// The best one by default.
    #[serde(rename = "type")]
    #[param(inline)]
    kind: Option<ChartKind>,
}

pub fn chart(step: &Step, choice: ChartChoice, t: Translator) -> Result<Response, ApiError> {
    let kinds = chart::kinds(step);
    let specification = choice
        .kind
        .or(kinds.first().copied())
        .and_then(|kind| chart::specification(step, kind, t));
    specification
        .map(|chart| Json(chart).into_response())
        .ok_or_else(|| {
            let names: Vec<&str> = kinds.into_iter().map(Into::into).collect();
            let message = format!(
                "No such chart suits this result. Those that do: [{}].",
                names.join(", ")
            );
            ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, "no_chart", message)
        })
}

pub async fn rows(
    service: &Arc<Service>,
    key: &ConversationKey,
    turn_id: &str,
    index: usize,
    format: Format,
    t: Translator,
) -> Result<Response, ServiceError> {
    let turn = service.turn(key, turn_id).await?;
    let step = turn.result(index).ok_or(ServiceError::NotFound)?;
    let write = move |file: &mut std::fs::File, columns: &[Column], rows: Rows| match format {
        Format::Csv => Ok(csv::write(file, columns, rows, Some(t.0))?),
        Format::Xlsx => Ok(xlsx::write(
            std::io::BufWriter::new(file),
            columns,
            rows,
            t.0,
        )?),
    };
    let Export { file, is_partial } = service.export(key, step, write).await?;

    let (extension, content_type) = match format {
        Format::Csv => ("csv", "text/csv; charset=utf-8"),
        Format::Xlsx => (
            "xlsx",
            "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        ),
    };
    // The name goes wherever the file does, so that is where a cut is told.
    let name = if is_partial {
        format!("{} {}", t.get("partial-file"), turn.whole_question())
    } else {
        turn.whole_question().into()
    };
    let body = Body::from_stream(ReaderStream::with_capacity(
        tokio::fs::File::from_std(file),
        1 << 16,
    ));
    Ok((
        [("x-causette-truncated", is_partial.to_string())],
        attachment(&name, extension, content_type, body),
    )
        .into_response())
}

pub async fn transcript(
    service: &Service,
    key: &ConversationKey,
    t: Translator,
) -> Result<Response, ServiceError> {
    let (conversation, turns) = service.conversation(key).await?;
    let notes = if conversation.dataset == service.dataset.id {
        service.dataset.notes.clone()
    } else {
        Arc::default()
    };
    let markdown = transcript::markdown(&conversation, &turns, &notes, t);
    Ok(attachment(
        &conversation.title,
        "md",
        "text/markdown; charset=utf-8",
        markdown.into(),
    ))
}

/// The file is named in ASCII letters and digits alone, which no header and no file system minds.
fn attachment(title: &str, extension: &str, content_type: &str, body: Body) -> Response {
    let is_plain =
        |word: &String| word.len() < 24 && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let words: Vec<_> = folded_words(title)
        .into_iter()
        .filter(is_plain)
        .take(MAX_NAME_WORDS)
        .collect();
    let name = if words.is_empty() {
        "causette".into()
    } else {
        words.join("-")
    };
    let disposition = format!("attachment; filename=\"{name}.{extension}\"");
    (
        [
            (header::CONTENT_TYPE, content_type.to_owned()),
            (header::CONTENT_DISPOSITION, disposition),
        ],
        body,
    )
        .into_response()
}
