//! The files and charts that the page and the API both serve.

use std::io::BufWriter;
use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures::{Stream, StreamExt, stream};
use serde::Deserialize;
use tokio_util::io::ReaderStream;
use utoipa::{IntoParams, ToSchema};

use super::error::ApiError;
use crate::domain::text::folded_words;
use crate::domain::{ChartKind, Check, Column, Principal, Step, Turn};
use crate::render::chart::Charts;
use crate::render::{Translator, csv, transcript, xlsx};
use crate::scheduling::{in_background, sized};
use crate::service::{ExportFile, Rows, Service, ServiceError};

const MAX_NAME_WORDS: usize = 10;
const MAX_NAME_WORD_BYTES: usize = 23;
const READ_BUFFER_BYTES: usize = 64 * 1024;

struct FileType {
    extension: &'static str,
    content_type: &'static str,
}

const CSV: FileType = FileType {
    extension: "csv",
    content_type: "text/csv; charset=utf-8",
};
const XLSX: FileType = FileType {
    extension: "xlsx",
    content_type: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
};
const MARKDOWN: FileType = FileType {
    extension: "md",
    content_type: "text/markdown; charset=utf-8",
};

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Csv,
    Xlsx,
}

impl Format {
    fn file_type(self) -> FileType {
        match self {
            Self::Csv => CSV,
            Self::Xlsx => XLSX,
        }
    }

    fn write(
        self,
        file: &mut ExportFile,
        columns: &[Column],
        rows: Rows,
        cautions: &[String],
        t: Translator,
    ) -> anyhow::Result<()> {
        match self {
            Self::Csv => csv::write(file, columns, rows, Some(t.language()))?,
            Self::Xlsx => xlsx::write(BufWriter::new(file), columns, rows, cautions, t)?,
        }
        Ok(())
    }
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
    /// By default, the type that suits the result best.
    #[serde(rename = "type")]
    #[param(inline)]
    kind: Option<ChartKind>,
}

/// A step's chart, as Vega-Lite.
pub async fn chart(
    step: Arc<Step>,
    choice: ChartChoice,
    t: Translator,
) -> Result<Response, ApiError> {
    sized(step.table.bytes(), move || chart_response(&step, choice, t)).await
}

fn chart_response(step: &Step, choice: ChartChoice, t: Translator) -> Result<Response, ApiError> {
    let charts = Charts::of(step);
    if let Some(kind) = choice.kind.or(charts.kinds().first().copied())
        && let Some(specification) = charts.specification(kind, t)
    {
        return Ok(Json(specification).into_response());
    }
    let names: Vec<&str> = charts.kinds().iter().copied().map(Into::into).collect();
    let names = names.join(", ");
    let message = format!("No such chart suits this result. Those that do: [{names}].");
    Err(ApiError::new(
        StatusCode::UNPROCESSABLE_ENTITY,
        "no_chart",
        message,
    ))
}

/// A step's whole result, as a file that is named after its question.
pub async fn rows(
    service: &Service,
    principal: &Principal,
    conversation_id: &str,
    turn_id: &str,
    step_index: usize,
    format: Format,
    t: Translator,
) -> Result<Response, ServiceError> {
    let conversations = &service.conversations;
    let turn = conversations
        .turn_outline(principal, conversation_id, turn_id)
        .await?;
    let step = conversations
        .result(principal, conversation_id, turn_id, step_index)
        .await?;
    let on_step = turn
        .answer
        .cautions
        .iter()
        .filter(|caution| caution.step == step_index);
    // A contradiction is about the sentence, which is not in the file.
    let on_rows = on_step.filter(|caution| caution.doubt.check() != Check::Contradiction);
    let cautions: Vec<_> = on_rows.map(|caution| t.caution(&caution.doubt)).collect();
    let has_cautions = !cautions.is_empty();
    let write = move |file: &mut ExportFile, columns: &[Column], rows: Rows| {
        format.write(file, columns, rows, &cautions, t)
    };
    let export = service
        .exports
        .export(principal, conversation_id, &step, write)
        .await?;

    // The name says that rows are missing or in doubt, because the name goes wherever the file does.
    let mut title = turn.whole_question().to_owned();
    for (applies, id) in [
        (has_cautions, "doubtful-file"),
        (export.is_partial, "partial-file"),
    ] {
        if applies {
            title = format!("{} {title}", t.get(id));
        }
    }
    let file = tokio::fs::File::from_std(export.file);
    let body = Body::from_stream(ReaderStream::with_capacity(file, READ_BUFFER_BYTES));
    let headers = [("x-causette-truncated", export.is_partial.to_string())];
    Ok((headers, attachment(&title, format.file_type(), body)).into_response())
}

/// A whole conversation, as Markdown.
pub async fn transcript(
    service: &Service,
    principal: &Principal,
    conversation_id: &str,
    t: Translator,
) -> Result<Response, ServiceError> {
    let conversation = service
        .conversations
        .read(principal, conversation_id)
        .await?;
    let turns = service
        .conversations
        .whole_turns(principal, conversation_id)
        .await?;
    let server_data = service.catalog.server_data(principal);
    let notes = if conversation.dataset == server_data.id() {
        server_data.notes().clone()
    } else {
        Arc::default()
    };
    let body = body_of_turns(
        transcript::heading(&conversation),
        turns,
        move |_, turn| transcript::turn(turn, t),
        transcript::ending(&notes, t),
    );
    Ok(attachment(&conversation.title, MARKDOWN, body))
}

/// Holds one turn in memory at a time. `write` gets each with its position. If a turn cannot be read, the connection is
/// cut, so that nobody takes the body for a whole one.
pub fn body_of_turns(
    start: String,
    turns: impl Stream<Item = Result<Turn, ServiceError>> + Send + 'static,
    write: impl Fn(usize, &Turn) -> String + Copy + Send + 'static,
    end: String,
) -> Body {
    let parts = turns.enumerate().then(move |(position, turn)| async move {
        let turn = turn?;
        Ok::<_, ServiceError>(in_background(move || write(position, &turn)).await)
    });
    Body::from_stream(
        stream::iter([Ok(start)])
            .chain(parts)
            .chain(stream::iter([Ok(end)])),
    )
}

fn attachment(title: &str, file_type: FileType, body: Body) -> Response {
    let file_name = format!("{}.{}", file_stem(title), file_type.extension);
    let headers = [
        (header::CONTENT_TYPE, file_type.content_type.to_owned()),
        (
            header::CONTENT_DISPOSITION,
            format!("attachment; filename=\"{file_name}\""),
        ),
    ];
    (headers, body).into_response()
}

/// Only ASCII letters and digits are kept, because they are safe in any header and on any file system.
fn file_stem(title: &str) -> String {
    let mut words = folded_words(title);
    words.retain(|word| {
        word.len() <= MAX_NAME_WORD_BYTES && word.bytes().all(|byte| byte.is_ascii_alphanumeric())
    });
    words.truncate(MAX_NAME_WORDS);
    if words.is_empty() {
        return "causette".to_owned();
    }
    words.join("-")
}
