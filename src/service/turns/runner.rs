//! Stores a turn and runs it to its end, in a task of its own, saving it as it goes.

use std::convert::Infallible;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use jiff::{Timestamp, ZonedDateTime};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::agent::{Ending, Question, spans};
use crate::domain::{
    Activity, Answer, ConversationKey, Event, Failure, FailureKind, GivenQuery, Owner, Principal,
    Purpose, Status, Turn,
};
use crate::model::{Model, ModelHandle};
use crate::scheduling::Place;
use crate::service::access::Admission;
use crate::service::dataset::ScopedDataset;
use crate::service::error::{Result, ServiceError};
use crate::service::library::Library;
use crate::service::live::{LiveTurn, LiveTurns, TurnStream};
use crate::service::reviews::Reviews;
use crate::service::text::title_from;
use crate::store::{Begun, Lease, Opening, Selection, Store, StoreError};
use crate::telemetry::{RemoteParent, Span, Telemetry};

/// How long a turn holds its conversation after each save.
const LEASE: Duration = Duration::from_secs(15);
const SAVE_INTERVAL: Duration = Duration::from_secs(1);
const LAST_SAVE_RETRY_INTERVAL: Duration = Duration::from_millis(250);
const WAKING_CHECK_INTERVAL: Duration = Duration::from_millis(500);
/// This is more turns than the history of any prompt has room for.
const MAX_EARLIER_TURNS: usize = 500;

/// What a new turn is asked to do.
#[derive(Default)]
pub struct TurnRequest {
    pub question: String,
    /// The queries to run. If there are any, no model writes others.
    pub queries: Vec<GivenQuery>,
    pub purpose: Purpose,
    pub approved_by: Option<Owner>,
    /// The model is asked, even if the question is approved.
    pub avoids_approval: bool,
    /// The turn's id, if it was chosen beforehand.
    pub id: Option<String>,
    /// The id of a turn that this one replaces.
    pub replaces: Option<String>,
    /// See [`Turn::repeats`] and [`Turn::submission_id`].
    pub repeats: Option<String>,
    pub submission_id: Option<String>,
    pub parent: RemoteParent,
}

/// Who a turn runs for, and on what.
pub struct Job {
    pub principal: Principal,
    pub key: ConversationKey,
    pub dataset: Arc<ScopedDataset>,
    /// The place that admission gave to the turn. The blocks of a report share one.
    pub place: Arc<Place>,
}

enum Outcome {
    Answered(Answer),
    Failed(Failure),
    /// The turn ended early, with this status.
    Stopped(Status),
}

pub struct Runner {
    store: Arc<dyn Store>,
    library: Arc<Library>,
    reviews: Arc<Reviews>,
    admission: Arc<Admission>,
    live: Arc<LiveTurns>,
    model: Arc<ModelHandle>,
    telemetry: Arc<Telemetry>,
    closing: CancellationToken,
    tasks: TaskTracker,
}

impl Runner {
    #[expect(clippy::too_many_arguments)]
    pub fn new(
        store: Arc<dyn Store>,
        library: Arc<Library>,
        reviews: Arc<Reviews>,
        admission: Arc<Admission>,
        live: Arc<LiveTurns>,
        model: Arc<ModelHandle>,
        telemetry: Arc<Telemetry>,
        closing: CancellationToken,
    ) -> Self {
        Self {
            store,
            library,
            reviews,
            admission,
            live,
            model,
            telemetry,
            closing,
            tasks: TaskTracker::new(),
        }
    }

    /// Stores a new turn and starts it.
    pub async fn begin(self: &Arc<Self>, job: Job, request: TurnRequest) -> Result<TurnStream> {
        // The caller may be dropped at any moment. Without a task, that could leave a turn stored but never started.
        let task = self.tasks.spawn(self.clone().store_and_start(job, request));
        task.await.unwrap_or(Err(ServiceError::NotFound))
    }

    /// Starts work that begins turns of its own, so that a shutdown waits for it as for them.
    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) -> JoinHandle<()> {
        self.tasks.spawn(work)
    }

    /// Resolves when every turn has ended and been saved.
    pub async fn wait_for_turns(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }

    async fn store_and_start(
        self: Arc<Self>,
        job: Job,
        request: TurnRequest,
    ) -> Result<TurnStream> {
        let mut turn = Turn::new(request.question, job.dataset.privacy(), Timestamp::now());
        turn.id = request.id.unwrap_or(turn.id);
        turn.given_sql = request.queries.first().map(|query| query.sql.clone());
        turn.given = request.queries;
        turn.purpose = request.purpose;
        turn.approved_by = request.approved_by;
        turn.clearance = job.dataset.clearance().clone();
        turn.asked_by = Some(job.principal.id().clone()).filter(|asker| *asker != job.key.owner);
        turn.repeats = request.repeats;
        turn.submission_id = request.submission_id;
        let opening = Opening {
            turn: turn.clone(),
            lease: LEASE,
            // A conversation that has no title is not listed.
            title: if turn.purpose.is_block() {
                String::new()
            } else {
                title_from(&turn.question)
            },
            replaces: request.replaces,
        };
        match self.store.begin_turn(&job.key, opening).await? {
            Begun::Running => Ok(self.start(job, turn, &request.parent)),
            Begun::Busy => Err(ServiceError::Busy),
            Begun::NoConversation => Err(ServiceError::NotFound),
        }
    }

    fn start(self: &Arc<Self>, job: Job, mut turn: Turn, parent: &RemoteParent) -> TurnStream {
        let is_public = job.dataset.is_public();
        let span = spans::turn(
            &self.telemetry,
            parent,
            &job.key.id,
            job.principal.id(),
            &turn,
            is_public,
        );
        turn.trace_id = span.trace_id();
        turn.span_id = span.id();

        let live = self.live.insert(job.key.clone(), job.dataset.id(), turn);
        let stream = live.clone().follow();
        self.tasks.spawn(self.clone().run(job, live, span));
        stream
    }

    async fn run(self: Arc<Self>, job: Job, live: Arc<LiveTurn>, span: Span) {
        let started = Instant::now();
        let outcome = tokio::select! {
            outcome = self.run_agent_catching_panics(&job, &live, &span) => outcome,
            status = self.keep_lease(&live) => Outcome::Stopped(status),
            never = show_waking(&job.dataset, &live) => match never {},
            () = live.stopped() => Outcome::Stopped(Status::Cancelled),
            () = self.closing.cancelled() => Outcome::Stopped(Status::Interrupted),
        };
        let mut turn = ended_turn(live.snapshot(), outcome, started.elapsed());

        // The turn is saved and its place is freed before readers hear that it ended, so they can ask again at once.
        match self.save_ended(&turn).await {
            // That is how the store shows it, if it still has it.
            Ok(Lease::Lost) if turn.status != Status::Cancelled => {
                turn.end(Status::Interrupted, None)
            }
            Ok(_) => {}
            Err(error) => {
                tracing::error!("{error}");
                turn.end(Status::Failed, Some(internal_failure(error)));
            }
        }
        if turn.needs_review()
            && let Err(error) = self
                .reviews
                .note(&job.principal, &job.key, job.dataset.id(), &turn)
                .await
        {
            tracing::warn!("An answer could not be put up for review. {error}");
        }
        self.admission.count_tokens(&turn).await;
        drop(job.place);
        spans::end_turn(span, &turn);

        let turn_id = turn.id.clone();
        live.emit(Event::Snapshot(Arc::new(turn)));
        self.live.remove(&turn_id);
    }

    /// Tries for as long as the lease may last, so that a restart of the store costs no answer.
    async fn save_ended(&self, turn: &Turn) -> Result<Lease, StoreError> {
        let started = Instant::now();
        loop {
            match self.store.save_turn(turn, LEASE).await {
                Err(error) if started.elapsed() < LEASE && !self.closing.is_cancelled() => {
                    tracing::debug!("{error}");
                }
                outcome => return outcome,
            }
            tokio::time::sleep(LAST_SAVE_RETRY_INTERVAL).await;
        }
    }

    async fn run_agent_catching_panics(&self, job: &Job, live: &LiveTurn, span: &Span) -> Outcome {
        let run = AssertUnwindSafe(async {
            let mut ending = self.run_agent(job, live, span).await?;
            if let Ending::Answered(answer) = &mut ending {
                let turn = Turn {
                    answer: answer.clone(),
                    ..live.snapshot()
                };
                answer.changes = job.dataset.agent().changes(&turn);
            }
            Ok(ending)
        });
        match run.catch_unwind().await {
            Ok(Ok(Ending::Answered(answer))) => Outcome::Answered(answer),
            Ok(Ok(Ending::OutOfSteps)) => Outcome::Stopped(Status::StepLimit),
            Ok(Err(failure)) => Outcome::Failed(failure),
            Err(_panic) => Outcome::Failed(internal_failure("The server's log has the cause.")),
        }
    }

    async fn run_agent(&self, job: &Job, live: &LiveTurn, span: &Span) -> Result<Ending, Failure> {
        let _place = self.admission.wait_to_run(&job.principal).await;
        let turn = live.snapshot();
        let agent = job.dataset.agent();
        let emit = |event| live.emit(event);
        let given = turn.given_queries();
        let alone = Question {
            text: &turn.question,
            asker: job.principal.id(),
            conversation_id: &job.key.id,
            earlier: &[],
            saved: &[],
            today: ZonedDateTime::now().date(),
            cache_key: &turn.id,
            given: (!given.is_empty()).then_some(turn.purpose),
        };
        if !given.is_empty() {
            let commentator = self.commentator(turn.purpose).await;
            return agent
                .run_given(&alone, &given, commentator.as_deref(), span, &emit)
                .await;
        }

        let saved = self
            .library
            .examples(&job.principal, job.dataset.id())
            .await
            .map_err(internal_failure)?;
        let earlier = self
            .turns_before(&turn, job)
            .await
            .map_err(internal_failure)?;

        if !self.model.readiness().is_ready() {
            live.emit(Event::Activity(Activity::WaitingForModel));
        }
        let model = self.model.ready().await?;

        let first_turn = earlier.first().unwrap_or(&turn);
        let question = Question {
            earlier: &earlier,
            saved: &saved,
            // The conversation's id may be a name that the person chose, which the provider should not see.
            cache_key: &first_turn.id,
            ..alone
        };
        agent.answer(&*model, &question, span, &emit).await
    }

    /// A report does not wait for a model, and does without one that it cannot pay for.
    async fn commentator(&self, purpose: Purpose) -> Option<Arc<dyn Model>> {
        if purpose
            != (Purpose::Block {
                wants_commentary: true,
            })
            || !self.model.readiness().is_ready()
        {
            return None;
        }
        self.admission.check_token_budget().await.ok()?;
        self.model.ready().await.ok()
    }

    async fn turns_before(&self, turn: &Turn, job: &Job) -> Result<Vec<Turn>> {
        let selection = Selection::LatestWithoutRows(MAX_EARLIER_TURNS);
        let mut turns = self.store.turns(&job.key, selection).await?;
        turns.retain(|other| other.id != turn.id);
        if let Some(repeated_id) = &turn.repeats {
            // If it is not among these, they all came after it.
            let position = turns.iter().position(|other| other.id == *repeated_id);
            turns.truncate(position.unwrap_or_default());
        }
        // The model would repeat what it remembers, as if it were true of the asker's rows.
        for earlier in turns
            .iter_mut()
            .filter(|earlier| earlier.clearance != *job.dataset.clearance())
        {
            *earlier = earlier.hidden();
        }
        Ok(turns)
    }

    /// Saves the turn at intervals, which renews its lease. Resolves when the store says that the turn must end.
    async fn keep_lease(&self, live: &LiveTurn) -> Status {
        loop {
            tokio::time::sleep(SAVE_INTERVAL).await;
            match self.store.save_turn(&live.snapshot(), LEASE).await {
                Ok(Lease::Held) => {}
                Ok(Lease::StopRequested) => return Status::Cancelled,
                Ok(Lease::Lost) => return Status::Interrupted,
                // The lease outlasts a brief fault. If the fault lasts, the final save reports it.
                Err(error) => tracing::warn!("{error}"),
            }
        }
    }
}

/// Tells the turn's readers while it waits for a warehouse to wake up.
async fn show_waking(dataset: &ScopedDataset, live: &LiveTurn) -> Infallible {
    let mut interrupted = None;
    loop {
        tokio::time::sleep(WAKING_CHECK_INTERVAL).await;
        let activity = live.activity();
        let is_shown = activity == Some(Activity::WakingWarehouse);
        if dataset.is_waking() && !is_shown {
            interrupted = activity;
            live.emit(Event::Activity(Activity::WakingWarehouse));
        } else if !dataset.is_waking() && is_shown {
            live.emit(Event::Activity(
                interrupted.take().unwrap_or(Activity::Thinking),
            ));
        }
    }
}

fn ended_turn(mut turn: Turn, outcome: Outcome, duration: Duration) -> Turn {
    match outcome {
        Outcome::Answered(answer) => {
            turn.answer = answer;
            turn.end(Status::Answered, None);
        }
        Outcome::Failed(failure) => turn.end(Status::Failed, Some(failure)),
        Outcome::Stopped(status) => turn.end(status, None),
    }
    turn.duration_ms = duration.as_millis().try_into().unwrap_or(u64::MAX);
    // This counts the snapshot that will announce the end.
    turn.last_event += 1;
    turn
}

fn internal_failure(cause: impl ToString) -> Failure {
    Failure::new(FailureKind::Internal, cause.to_string())
}
