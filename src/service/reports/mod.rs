//! Reports: pinning answers to them, arranging them, and running them.

mod data_state;
mod edits;
mod plan;
mod runs;

use std::sync::Arc;

use jiff::tz::TimeZone;

use self::edits::checked_title;
pub use self::edits::{BlockEdit, StepChart};
pub use self::runs::RunRequest;
use super::access::{Admission, Authorizer, Resource};
use super::catalog::Catalog;
use super::conversations::Conversations;
use super::error::{Result, ServiceError};
use super::limits::MAX_REPORTS;
use super::text::{checked_question, title_from};
use super::turns::Runner;
use crate::domain::{
    Block, BlockContent, Held, Pinned, Principal, Report, ResourceKind, Right, Run, random_id,
};
use crate::store::{Collection, Filed, ONE_SCOPE, Store};

pub struct Reports {
    store: Arc<dyn Store>,
    reports: Collection<Report>,
    /// Those of a report are listed under its id, and each belongs to whoever made it.
    runs: Collection<Run>,
    authorizer: Arc<Authorizer>,
    catalog: Arc<Catalog>,
    conversations: Arc<Conversations>,
    admission: Arc<Admission>,
    runner: Arc<Runner>,
}

impl Reports {
    pub(super) fn new(
        store: Arc<dyn Store>,
        authorizer: Arc<Authorizer>,
        catalog: Arc<Catalog>,
        conversations: Arc<Conversations>,
        admission: Arc<Admission>,
        runner: Arc<Runner>,
    ) -> Self {
        Self {
            reports: Collection::new(store.clone()),
            runs: Collection::new(store.clone()),
            authorizer,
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
        if self
            .reports
            .list(ONE_SCOPE, Some(principal.id()))
            .await?
            .len()
            >= MAX_REPORTS
        {
            return Err(ServiceError::TooManyReports);
        }
        let report = Report {
            id,
            title,
            dataset: dataset_id,
            blocks: Vec::new(),
            removed: None,
        };
        let mut filed = Filed::new(&report.id.clone(), principal.id(), ONE_SCOPE, report);
        self.reports.write(&mut filed).await?;
        Ok(self.read(principal, &filed.id).await?.item)
    }

    /// The principal's own, the most recently changed first, and then those that are shared with them.
    pub async fn list(&self, principal: &Principal) -> Result<Vec<Held<Report>>> {
        let own = self.reports.list(ONE_SCOPE, Some(principal.id())).await?;
        let hold = |filed: Filed<Report>, right| Held {
            item: filed.record,
            owner: filed.owner,
            right,
        };
        let mut listed: Vec<_> = own
            .into_iter()
            .map(|filed| hold(filed, Right::Own))
            .collect();
        for shared in self
            .authorizer
            .shared_with(principal, ResourceKind::Report)
            .await?
        {
            if let Some(filed) = self.reports.read(&shared.item).await? {
                listed.push(
                    self.without_foreign_queries(principal, hold(filed, shared.right))
                        .await?,
                );
            }
        }
        Ok(listed)
    }

    pub async fn read(&self, principal: &Principal, id: &str) -> Result<Held<Report>> {
        self.read_for(principal, id, Right::Read).await
    }

    pub async fn read_for(
        &self,
        principal: &Principal,
        id: &str,
        needed: Right,
    ) -> Result<Held<Report>> {
        let permit = self
            .authorizer
            .authorize(principal, Resource::Report(id), needed)
            .await?;
        let report = self
            .reports
            .read(id)
            .await?
            .ok_or(ServiceError::NoReport)?
            .record;
        self.without_foreign_queries(principal, permit.hold(report))
            .await
    }

    /// Queries name the tables, the columns and some values of data that the principal may have no access to.
    async fn without_foreign_queries(
        &self,
        principal: &Principal,
        mut report: Held<Report>,
    ) -> Result<Held<Report>> {
        if report.right != Right::Own
            && self
                .catalog
                .clearance(principal, &report.item.dataset, &report.owner)
                .await?
                .is_none()
        {
            for block in &mut report.item.blocks {
                if let BlockContent::Answer(pinned) = &mut block.content {
                    pinned.queries.clear();
                }
            }
        }
        Ok(report)
    }

    /// Deletes its runs too, whoever made them.
    pub async fn delete(&self, principal: &Principal, id: &str) -> Result<()> {
        self.authorizer
            .authorize(principal, Resource::Report(id), Right::Own)
            .await?;
        self.authorizer
            .unshare(principal.id(), ResourceKind::Report, id)
            .await?;
        for run in self.runs.list(id, None).await? {
            self.remove_run(run).await?;
        }
        Ok(self.reports.delete(id).await?)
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
        let permit = self
            .authorizer
            .authorize(principal, Resource::Report(id), Right::Edit)
            .await?;
        loop {
            let mut stored = self.reports.read(id).await?.ok_or(ServiceError::NoReport)?;
            apply(&mut stored.record)?;
            if self.reports.write(&mut stored).await? {
                return Ok(self
                    .without_foreign_queries(principal, permit.hold(stored.record))
                    .await?
                    .item);
            }
        }
    }
}
