//! Runs a report, and reads its runs back.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use tokio::task::JoinHandle;

use super::plan::{outlook, plan};
use super::{Reports, data_state};
use crate::domain::{
    ConversationKey, FailureKind, GivenQuery, Principal, Purpose, Run, RunContent, RunPeriod,
    RunResults, Turn, random_id,
};
use crate::scheduling::Place;
use crate::service::dataset::ScopedDataset;
use crate::service::error::{Result, ServiceError};
use crate::service::limits::MAX_RUNS;
use crate::service::turns::{Job, TurnRequest};
use crate::telemetry::RemoteParent;

/// A run that has done nothing for this long, and has not finished, has lost its process.
const MAX_PAUSE: SignedDuration = SignedDuration::from_secs(15);

#[derive(Default)]
pub struct RunRequest {
    /// By default, the latest that the data reaches.
    pub period: Option<String>,
    pub wants_commentary: bool,
    /// The run's id. If a run has it already, as when a form is sent twice, no other is started.
    pub id: Option<String>,
    pub parent: RemoteParent,
}

/// A run goes on whether or not anyone waits for it.
pub struct StartedRun {
    pub id: String,
    task: Option<JoinHandle<()>>,
}

impl StartedRun {
    /// Returns its id once it has ended.
    pub async fn ended(self) -> String {
        if let Some(task) = self.task {
            // A panic has been logged, and the run then reads as interrupted.
            let _ = task.await;
        }
        self.id
    }
}

struct Work {
    principal: Principal,
    dataset: Arc<ScopedDataset>,
    place: Arc<Place>,
    /// One list for each block.
    queries: Vec<Vec<GivenQuery>>,
    request: RunRequest,
}

impl Reports {
    pub async fn start_run(
        self: &Arc<Self>,
        principal: &Principal,
        id: &str,
        request: RunRequest,
    ) -> Result<StartedRun> {
        let report = self.read(principal, id).await?;
        let earlier = self.runs(principal, id).await?;
        if let Some(twin) = earlier
            .iter()
            .find(|run| Some(&run.id) == request.id.as_ref())
        {
            return Ok(StartedRun {
                id: twin.id.clone(),
                task: None,
            });
        }
        if earlier.len() >= MAX_RUNS {
            return Err(ServiceError::TooManyRuns);
        }
        let dataset = self
            .catalog
            .open_by_dataset_id(principal, &report.dataset)
            .await?;
        let asked = request
            .period
            .as_deref()
            .filter(|text| !text.trim().is_empty());
        let asked = asked
            .map(|text| {
                RunPeriod::parse(text, dataset.notes().first_month()).ok_or(ServiceError::BadPeriod)
            })
            .transpose()?;
        let place = Arc::new(self.admission.take_place(principal)?);
        self.admission.count_question(principal).await?;

        let outlook = outlook(principal, &dataset, &report).await;
        let period = asked.or(outlook.period);
        let (blocks, queries): (Vec<_>, Vec<_>) = report
            .blocks
            .iter()
            .map(|block| plan(block, period.as_ref(), &dataset))
            .unzip();
        let mut run = Run {
            id: request.id.clone().unwrap_or_else(random_id),
            report_id: report.id.clone(),
            report_version: report.version(),
            title: report.title,
            period,
            data: data_state::of_queries(principal, &dataset, &queries.concat(), outlook.last_day)
                .await,
            started_at: Timestamp::now(),
            is_finished: false,
            blocks,
        };
        self.store
            .create_conversation(&ConversationKey::new(principal, &run.id), &report.dataset)
            .await?;
        let begun = self.reports.begin_run(principal.id(), &run).await?;

        let (reports, id) = (self.clone(), run.id.clone());
        let work = Work {
            principal: principal.clone(),
            dataset,
            place,
            queries,
            request,
        };
        let task = self.runner.spawn(async move {
            let owner = work.principal.id().clone();
            let outcome = reports.run_blocks(&run, work).await;
            run.is_finished = true;
            let saved = reports.reports.finish_run(&owner, &run, &begun).await;
            if let Err(error) = outcome.and(saved.map_err(ServiceError::from)) {
                tracing::warn!("A report was not run to its end. {error}");
            }
        });
        Ok(StartedRun {
            id,
            task: Some(task),
        })
    }

    /// A block that fails is a turn that failed, and the others still run.
    async fn run_blocks(&self, run: &Run, work: Work) -> Result<()> {
        let mut wants_commentary = work.request.wants_commentary;
        for (block, queries) in run.blocks.iter().zip(work.queries) {
            let RunContent::Answer {
                question, turn_id, ..
            } = &block.content
            else {
                continue;
            };
            let job = Job {
                principal: work.principal.clone(),
                key: ConversationKey::new(&work.principal, &run.id),
                dataset: work.dataset.clone(),
                place: work.place.clone(),
            };
            let request = TurnRequest {
                question: question.clone(),
                queries,
                purpose: Purpose::Block { wants_commentary },
                id: Some(turn_id.clone()),
                parent: work.request.parent.clone(),
                ..TurnRequest::default()
            };
            let turn = self.runner.begin(job, request).await?.ended().await;
            // A provider that does not answer would hold up every block in turn.
            wants_commentary &= !matches!(
                turn.answer.commentary_failure,
                Some(
                    FailureKind::ProviderDown
                        | FailureKind::ProviderBusy
                        | FailureKind::ProviderTimeout
                        | FailureKind::WrongKey
                )
            );
        }
        Ok(())
    }

    /// The latest come first.
    pub async fn runs(&self, principal: &Principal, id: &str) -> Result<Vec<Run>> {
        self.read(principal, id).await?;
        Ok(self.reports.runs(principal.id(), id).await?)
    }

    async fn run(&self, principal: &Principal, id: &str, run_id: &str) -> Result<Run> {
        let run = self.reports.run(principal.id(), run_id).await?;
        run.filter(|run| run.report_id == id)
            .ok_or(ServiceError::NoReport)
    }

    pub async fn results(
        &self,
        principal: &Principal,
        id: &str,
        run_id: &str,
    ) -> Result<RunResults> {
        let run = self.run(principal, id, run_id).await?;
        let mut turns = Vec::new();
        for block in &run.blocks {
            let turn = match &block.content {
                RunContent::Answer { turn_id, .. } => {
                    self.conversations.turn(principal, run_id, turn_id).await
                }
                _ => Err(ServiceError::NotFound),
            };
            turns.push(match turn {
                Err(ServiceError::NotFound) => None,
                other => Some(other?),
            });
        }
        let ended_at =
            |turn: &Turn| turn.asked_at + SignedDuration::from_millis(turn.duration_ms as i64);
        let last_sign = turns
            .iter()
            .flatten()
            .map(ended_at)
            .max()
            .unwrap_or(run.started_at);
        let is_alive = turns.iter().flatten().any(Turn::is_running)
            || Timestamp::now() < last_sign + MAX_PAUSE;
        Ok(RunResults {
            is_running: !run.is_finished && is_alive,
            run,
            turns,
        })
    }

    pub async fn delete_run(&self, principal: &Principal, id: &str, run_id: &str) -> Result<()> {
        self.run(principal, id, run_id).await?;
        match self.conversations.delete(principal, run_id).await {
            Ok(()) | Err(ServiceError::NotFound) => {}
            Err(error) => return Err(error),
        }
        self.reports.delete_run(principal.id(), run_id).await?;
        Ok(())
    }
}
