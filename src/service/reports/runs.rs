//! Runs a report, and reads its runs back.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use tokio::task::JoinHandle;

use super::plan::{outlook, plan};
use super::{Reports, data_state};
use crate::domain::{
    ConversationKey, DataState, FailureKind, GivenQuery, Held, Principal, Purpose, Report, Right,
    Run, RunContent, RunPeriod, RunResults, Turn, random_id,
};
use crate::scheduling::Place;
use crate::service::dataset::ScopedDataset;
use crate::service::error::{Result, ServiceError};
use crate::service::limits::MAX_RUNS;
use crate::service::turns::{Job, TurnRequest};
use crate::store::Filed;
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
        let Held {
            item: report,
            right,
            ..
        } = self.read(principal, id).await?;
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
        let run = Run {
            id: request.id.clone().unwrap_or_else(random_id),
            report_id: report.id.clone(),
            report_version: report.version(),
            title: report.title,
            period,
            data: data_state::of_queries(principal, &dataset, &queries.concat(), outlook.last_day)
                .await,
            started_at: Timestamp::now(),
            is_finished: false,
            clearance: dataset.clearance().clone(),
            is_retold: false,
            is_private: right == Right::Read,
            blocks,
        };
        self.store
            .create_conversation(&ConversationKey::new(principal, &run.id), &report.dataset)
            .await?;
        let mut run = Filed::new(&run.id.clone(), principal.id(), id, run);
        if !self.runs.write(&mut run).await? {
            // Its twin came in at the same moment.
            return Ok(StartedRun {
                id: run.id,
                task: None,
            });
        }

        let (reports, id) = (self.clone(), run.id.clone());
        let work = Work {
            principal: principal.clone(),
            dataset,
            place,
            queries,
            request,
        };
        let task = self.runner.spawn(async move {
            let outcome = reports.run_blocks(&run.record, work).await;
            run.record.is_finished = true;
            // A run that was deleted meanwhile stays deleted.
            let saved = reports.runs.write(&mut run).await;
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

    /// Those of its owner and its editors, and the principal's own. The latest come first.
    pub async fn runs(&self, principal: &Principal, id: &str) -> Result<Vec<Run>> {
        let report = self.read(principal, id).await?.item;
        let mut runs = Vec::new();
        for run in self.runs.list(id, None).await? {
            if is_shown_to(principal, &run) {
                runs.push(self.as_seen(principal, &report, run).await?);
            }
        }
        runs.sort_by_key(|run| std::cmp::Reverse(run.started_at));
        Ok(runs)
    }

    async fn run(&self, principal: &Principal, id: &str, run_id: &str) -> Result<Filed<Run>> {
        let run = self.runs.read(run_id).await?;
        run.filter(|run| run.scope == id && is_shown_to(principal, run))
            .ok_or(ServiceError::NoReport)
    }

    /// The sizes and the dates of the data are those of the rows that its maker could see.
    async fn as_seen(
        &self,
        principal: &Principal,
        report: &Report,
        filed: Filed<Run>,
    ) -> Result<Run> {
        let clearance = self
            .catalog
            .clearance(principal, &report.dataset, &filed.owner)
            .await?;
        let mut run = filed.record;
        if clearance.as_ref() != Some(&run.clearance) {
            run.data = DataState::default();
            run.clearance = clearance.unwrap_or_default();
            run.is_retold = true;
        }
        Ok(run)
    }

    pub async fn results(
        &self,
        principal: &Principal,
        id: &str,
        run_id: &str,
    ) -> Result<RunResults> {
        let report = self.read(principal, id).await?.item;
        let run = self
            .as_seen(principal, &report, self.run(principal, id, run_id).await?)
            .await?;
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

    /// Its maker may, and so may the report's owner.
    pub async fn delete_run(&self, principal: &Principal, id: &str, run_id: &str) -> Result<()> {
        let right = self.read(principal, id).await?.right;
        let run = self.run(principal, id, run_id).await?;
        if right != Right::Own && run.owner != *principal.id() {
            return Err(ServiceError::Forbidden);
        }
        self.remove_run(run).await
    }

    pub(in crate::service) async fn delete_own_runs(
        &self,
        principal: &Principal,
        id: &str,
    ) -> Result<()> {
        for run in self.runs.list(id, Some(principal.id())).await? {
            self.remove_run(run).await?;
        }
        Ok(())
    }

    pub(super) async fn remove_run(&self, Filed { id, owner, .. }: Filed<Run>) -> Result<()> {
        let key = ConversationKey { owner, id };
        self.conversations.remove(&key).await?;
        Ok(self.runs.delete(&key.id).await?)
    }
}

fn is_shown_to(principal: &Principal, run: &Filed<Run>) -> bool {
    !run.record.is_private || run.owner == *principal.id()
}
