//! Reports and their runs. Each is a document, and the runs of a report are listed under its id.

use std::sync::Arc;

use serde::Serialize;
use serde_json::json;

use super::documents::{
    Document, DocumentKind, Documents, StoredDocument, Version, WriteError, WriteResult,
    delete_own, read_body,
};
use super::{Result, Store, StoreError};
use crate::domain::{Owner, Report, Run};

/// The newest format of a report and of a run. Raise it for a change that an older release would misread.
const FORMAT: u64 = 1;
/// Reports have one scope, so that a person's can be listed whatever their data sets.
const REPORTS_SCOPE: &str = "all";

pub struct StoredReport {
    pub owner: Owner,
    pub report: Report,
    version: Version,
}

#[derive(Clone)]
pub struct ReportStore {
    store: Arc<dyn Documents>,
}

impl ReportStore {
    pub fn new(store: Arc<dyn Store>) -> Self {
        Self { store }
    }

    /// Does nothing if a report has that id.
    pub async fn create(&self, owner: &Owner, report: &Report) -> Result<()> {
        let document = document(
            DocumentKind::Report,
            &report.id,
            owner,
            REPORTS_SCOPE,
            report,
        );
        written(self.store.write_document(&document, None).await).map(drop)
    }

    /// Whoever it belongs to.
    pub async fn read(&self, id: &str) -> Result<Option<StoredReport>> {
        let stored = self.store.document(DocumentKind::Report, id).await?;
        stored.map(parse_report).transpose()
    }

    /// Lists one owner's reports, or everyone's. The most recently changed come first.
    pub async fn list(&self, owner: Option<&Owner>) -> Result<Vec<Report>> {
        let listed = self
            .store
            .documents(DocumentKind::Report, REPORTS_SCOPE, owner)
            .await?;
        listed
            .into_iter()
            .map(|stored| Ok(parse_report(stored)?.report))
            .collect()
    }

    /// Returns whether it was written, which it is not if it has changed since it was read.
    pub async fn replace(&self, stored: &StoredReport) -> Result<bool> {
        let document = document(
            DocumentKind::Report,
            &stored.report.id,
            &stored.owner,
            REPORTS_SCOPE,
            &stored.report,
        );
        written(
            self.store
                .write_document(&document, Some(&stored.version))
                .await,
        )
    }

    pub async fn delete(&self, owner: &Owner, id: &str) -> Result<bool> {
        delete_own(&*self.store, DocumentKind::Report, owner, id).await
    }

    /// Returns the version that [`Self::finish_run`] needs.
    pub async fn begin_run(&self, owner: &Owner, run: &Run) -> Result<RunVersion> {
        match self
            .store
            .write_document(&run_document(owner, run), None)
            .await
        {
            Ok(version) => Ok(RunVersion(version)),
            Err(error) => Err(StoreError(error.to_string())),
        }
    }

    /// A run that was deleted meanwhile stays deleted.
    pub async fn finish_run(&self, owner: &Owner, run: &Run, begun: &RunVersion) -> Result<()> {
        written(
            self.store
                .write_document(&run_document(owner, run), Some(&begun.0))
                .await,
        )
        .map(drop)
    }

    pub async fn run(&self, owner: &Owner, id: &str) -> Result<Option<Run>> {
        let stored = self.store.document(DocumentKind::ReportRun, id).await?;
        stored
            .filter(|stored| stored.document.owner == *owner)
            .map(parse_run)
            .transpose()
    }

    /// The latest come first.
    pub async fn runs(&self, owner: &Owner, report_id: &str) -> Result<Vec<Run>> {
        let listed = self
            .store
            .documents(DocumentKind::ReportRun, report_id, Some(owner))
            .await?;
        let mut runs: Vec<_> = listed.into_iter().map(parse_run).collect::<Result<_>>()?;
        runs.sort_by_key(|run| std::cmp::Reverse(run.started_at));
        Ok(runs)
    }

    pub async fn delete_run(&self, owner: &Owner, id: &str) -> Result<bool> {
        delete_own(&*self.store, DocumentKind::ReportRun, owner, id).await
    }
}

pub struct RunVersion(Version);

fn document(
    kind: DocumentKind,
    id: &str,
    owner: &Owner,
    scope: &str,
    content: &impl Serialize,
) -> Document {
    let mut body = json!(content);
    body["format"] = FORMAT.into();
    Document {
        kind,
        id: id.into(),
        owner: owner.clone(),
        scope: scope.into(),
        body,
    }
}

fn run_document(owner: &Owner, run: &Run) -> Document {
    document(DocumentKind::ReportRun, &run.id, owner, &run.report_id, run)
}

fn written(outcome: WriteResult<Version>) -> Result<bool> {
    match outcome {
        Ok(_) => Ok(true),
        Err(WriteError::Conflict) => Ok(false),
        Err(WriteError::Store(error)) => Err(error),
    }
}

fn parse_report(StoredDocument { document, version }: StoredDocument) -> Result<StoredReport> {
    let report = read_body(document.kind, &document.id, document.body, FORMAT)?;
    Ok(StoredReport {
        owner: document.owner,
        report,
        version,
    })
}

fn parse_run(StoredDocument { document, .. }: StoredDocument) -> Result<Run> {
    read_body(document.kind, &document.id, document.body, FORMAT)
}
