//! The files that the page and the API both serve.

use std::io::BufWriter;
use std::sync::Arc;

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures::{Stream, StreamExt, stream};
use serde::Deserialize;
use tokio_util::io::ReaderStream;
use utoipa::{IntoParams, ToSchema};

use crate::domain::{Column, Principal, SavedQuestion, Turn};
use crate::render::{Translator, csv, saved, transcript, xlsx};
use crate::scheduling::in_background;
use crate::service::{ExportFile, Rows, Service, ServiceError};

const READ_BUFFER_BYTES: usize = 64 * 1024;

pub struct FileType {
    pub extension: &'static str,
    pub content_type: &'static str,
}

const CSV: FileType = FileType {
    extension: "csv",
    content_type: "text/csv; charset=utf-8",
};
pub const XLSX: FileType = FileType {
    extension: "xlsx",
    content_type: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
};
const MARKDOWN: FileType = FileType {
    extension: "md",
    content_type: "text/markdown; charset=utf-8",
};

const JSON_LINES: FileType = FileType {
    extension: "jsonl",
    content_type: "application/jsonl; charset=utf-8",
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
}

#[derive(Clone, Copy, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FormatChoice {
    #[serde(default)]
    #[param(inline)]
    format: Format,
    /// Name and format the columns as the page does.
    #[serde(default)]
    pub labels: bool,
}

/// A step's whole result, as a file that is named after its question.
pub async fn rows(
    service: &Service,
    principal: &Principal,
    conversation_id: &str,
    turn_id: &str,
    step_index: usize,
    choice: FormatChoice,
    t: Translator,
) -> Result<Response, ServiceError> {
    let turn = service
        .conversations
        .with_results(principal, conversation_id, turn_id, &[step_index])
        .await?;
    let step = &turn.steps[step_index];
    let cautions = t.cautions_on_rows(&turn, &[step_index]);
    let has_cautions = !cautions.is_empty();
    let described = step.clone();
    let write = move |file: &mut ExportFile, columns: &[Column], rows: Rows| {
        let fields = choice.labels.then(|| t.fields(&described));
        let fields = fields.as_deref();
        match choice.format {
            Format::Csv => csv::write(
                file,
                columns,
                rows,
                csv::Audience::Excel(t.language(), fields),
            )?,
            Format::Xlsx => xlsx::write(BufWriter::new(file), columns, fields, rows, &cautions, t)?,
        }
        Ok(())
    };
    let export = service
        .exports
        .export(principal, conversation_id, step, write)
        .await?;

    let mut title = turn.whole_question().to_owned();
    // Each result of one answer has a file of its own.
    let cited = turn.cited_steps();
    if let Some(position) = cited
        .iter()
        .position(|(index, _)| *index == step_index)
        .filter(|_| cited.len() > 1)
    {
        title = format!("{} {title}", position + 1);
    }
    let name = t.file_name(&title, has_cautions, export.is_partial);
    let file = tokio::fs::File::from_std(export.file);
    let body = Body::from_stream(ReaderStream::with_capacity(file, READ_BUFFER_BYTES));
    let headers = [("x-causette-truncated", export.is_partial.to_string())];
    Ok((headers, attachment(&name, choice.format.file_type(), body)).into_response())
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
        .await?
        .item;
    let turns = service
        .conversations
        .whole_turns(principal, conversation_id)
        .await?;
    let notes = if conversation.dataset == service.catalog.server_data_id() {
        service.catalog.server_notes()
    } else {
        Arc::default()
    };
    let body = body_of_turns(
        transcript::heading(&conversation),
        turns,
        move |_, turn| transcript::turn(turn, t),
        transcript::ending(&notes, t),
    );
    Ok(attachment(
        &t.file_name(&conversation.title, false, false),
        MARKDOWN,
        body,
    ))
}

/// The approved questions about a data set, as a file for `causette eval`.
pub async fn evaluation_file(
    service: &Service,
    principal: &Principal,
    upload_id: Option<&str>,
) -> Result<Response, ServiceError> {
    let dataset_id = service.catalog.dataset_id(principal, upload_id).await?;
    let approvals = service.reviews.approvals(principal, &dataset_id).await?;
    let questions: Vec<_> = approvals
        .into_iter()
        .rev()
        .map(SavedQuestion::from)
        .collect();
    Ok(attachment(
        "questions",
        JSON_LINES,
        saved::as_evaluation(&questions).into(),
    ))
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

pub fn attachment(name: &str, file_type: FileType, body: Body) -> Response {
    let file_name = format!("{name}.{}", file_type.extension);
    let headers = [
        (header::CONTENT_TYPE, file_type.content_type.to_owned()),
        (
            header::CONTENT_DISPOSITION,
            format!("attachment; filename=\"{file_name}\""),
        ),
    ];
    (headers, body).into_response()
}
