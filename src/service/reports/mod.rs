//! A principal's reports: pinning answers to them, arranging them, and running them.

mod data_state;
mod edits;
mod plan;
mod runs;

use std::sync::Arc;

use jiff::tz::TimeZone;

use self::edits::checked_title;
pub use self::edits::{BlockEdit, StepChart};
pub use self::runs::RunRequest;
use super::access::Admission;
use super::catalog::Catalog;
use super::conversations::Conversations;
use super::error::{Result, ServiceError};
use super::limits::MAX_REPORTS;
use super::text::{checked_question, title_from};
use super::turns::Runner;
use crate::domain::{Block, BlockContent, Pinned, Principal, Report, random_id};
use crate::store::{ReportStore, Store, StoredReport};

pub struct Reports {
    store: Arc<dyn Store>,
    reports: ReportStore,
    catalog: Arc<Catalog>,
    conversations: Arc<Conversations>,
    admission: Arc<Admission>,
    runner: Arc<Runner>,
}

impl Reports {
    pub(super) fn new(
        store: Arc<dyn Store>,
        catalog: Arc<Catalog>,
        conversations: Arc<Conversations>,
        admission: Arc<Admission>,
        runner: Arc<Runner>,
    ) -> Self {
        Self {
            reports: ReportStore::new(store.clone()),
            store,
            catalog,
            conversations,
            admission,
            runner,
        }
    }

    /// Starts a report on a data set, and returns it. One that already has that `id` is left as it is.
    pub async fn create(
        &self,
        principal: &Principal,
        id: String,
        title: &str,
        dataset_id: String,
    ) -> Result<Report> {
        let title = title_from(&checked_question(title)?);
        if self.list(principal).await?.len() >= MAX_REPORTS {
            return Err(ServiceError::TooManyReports);
        }
        let report = Report {
            id,
            title,
            dataset: dataset_id,
            blocks: Vec::new(),
            removed: None,
        };
        self.reports.create(principal.id(), &report).await?;
        self.read(principal, &report.id).await
    }

    /// The most recently changed come first.
    pub async fn list(&self, principal: &Principal) -> Result<Vec<Report>> {
        Ok(self.reports.list(Some(principal.id())).await?)
    }

    pub async fn read(&self, principal: &Principal, id: &str) -> Result<Report> {
        Ok(self.stored(principal, id).await?.report)
    }

    async fn stored(&self, principal: &Principal, id: &str) -> Result<StoredReport> {
        let stored = self.reports.read(id).await?;
        stored
            .filter(|stored| stored.owner == *principal.id())
            .ok_or(ServiceError::NoReport)
    }

    /// Deletes its runs too.
    pub async fn delete(&self, principal: &Principal, id: &str) -> Result<()> {
        for run in self.runs(principal, id).await? {
            self.delete_run(principal, id, &run.id).await?;
        }
        self.reports.delete(principal.id(), id).await?;
        Ok(())
    }

    /// The block that a turn would make, and the id of the data set that it is about.
    pub async fn block_of_turn(
        &self,
        principal: &Principal,
        conversation_id: &str,
        turn_id: &str,
        title: &str,
        charts: &[StepChart],
    ) -> Result<(Block, String)> {
        let turn = self
            .conversations
            .turn_outline(principal, conversation_id, turn_id)
            .await?;
        let dataset = self
            .conversations
            .dataset(principal, conversation_id)
            .await?;
        let mut queries = Vec::new();
        for (step, mut query) in turn.queries_to_pin() {
            if let Some(chosen) = charts.iter().find(|chosen| chosen.step == step) {
                query.chart = chosen.kind.or(query.chart);
                query.measure = chosen.measure.or(query.measure);
            }
            queries.push(query);
        }
        if queries.is_empty() || turn.is_running() {
            return Err(ServiceError::NothingToSave);
        }
        let pinned = Pinned {
            question: turn.whole_question().into(),
            asked_on: TimeZone::system().to_datetime(turn.asked_at).date(),
            dates: data_state::date_column(principal, &dataset, &queries).await,
            turn_id: turn.id,
            queries,
            is_fixed: false,
        };
        let block = Block {
            id: random_id(),
            title: checked_title(title)?,
            content: BlockContent::Answer(pinned),
        };
        Ok((block, dataset.id().into()))
    }

    /// Applies a change to the report as it now stands, so that one made meanwhile to another block is kept.
    async fn change(
        &self,
        principal: &Principal,
        id: &str,
        apply: impl Fn(&mut Report) -> Result<()>,
    ) -> Result<Report> {
        loop {
            let mut stored = self.stored(principal, id).await?;
            apply(&mut stored.report)?;
            if self.reports.replace(&stored).await? {
                return Ok(stored.report);
            }
        }
    }
}
