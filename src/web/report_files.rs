//! A run of a report as a file, for the page, the API and the terminal.

use axum::response::Response;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::downloads::{FileType, XLSX, attachment};
use crate::domain::{Principal, RunResults};
use crate::render::{Translator, workbook};
use crate::scheduling::in_background;
use crate::service::{Service, ServiceError};
use crate::ui;

const HTML: FileType = FileType {
    extension: "html",
    content_type: "text/html; charset=utf-8",
};

#[derive(Clone, Copy, Default, Deserialize, ToSchema, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(ascii_case_insensitive)]
pub enum ReportFormat {
    #[default]
    Xlsx,
    Html,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ReportFormatChoice {
    #[serde(default)]
    #[param(inline)]
    pub format: ReportFormat,
}

pub async fn report_bytes(
    results: RunResults,
    format: ReportFormat,
    t: Translator,
) -> Result<Vec<u8>, ServiceError> {
    in_background(move || match format {
        ReportFormat::Xlsx => {
            workbook::write(&results, t).map_err(|error| ServiceError::Export(error.to_string()))
        }
        ReportFormat::Html => Ok(ui::fragment(|| ui::report_file(&results, t)).into_bytes()),
    })
    .await
}

pub async fn download(
    service: &Service,
    principal: &Principal,
    id: &str,
    run_id: &str,
    format: ReportFormat,
    t: Translator,
) -> Result<Response, ServiceError> {
    let results = service.reports.results(principal, id, run_id).await?;
    let name = t.file_name(&t.run_title(&results.run), false, results.has_failure());
    let file_type = match format {
        ReportFormat::Xlsx => XLSX,
        ReportFormat::Html => HTML,
    };
    Ok(attachment(
        &name,
        file_type,
        report_bytes(results, format, t).await?.into(),
    ))
}
