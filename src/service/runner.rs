//! Runs one stored turn to its end, in a task of its own, saving as it goes.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use tokio::sync::OwnedSemaphorePermit;

use super::live::LiveTurn;
use super::{Dataset, Service, TurnStream};
use crate::agent::{Ending, Question, spans};
use crate::domain::{Activity, ConversationKey, Event, Failure, FailureKind, Status, Turn};
use crate::store::{Lease, Selection, StoreError};
use crate::telemetry::{RemoteParent, Span};

pub const LEASE: Duration = Duration::from_secs(15);
const SAVE_INTERVAL: Duration = Duration::from_secs(1);
/// More than any history budget has room for.
const REMEMBERED_TURNS: usize = 500;

pub fn start(
    service: &Arc<Service>,
    dataset: Arc<Dataset>,
    key: ConversationKey,
    mut turn: Turn,
    parent: &RemoteParent,
    place: OwnedSemaphorePermit,
) -> TurnStream {
    let span = spans::turn(
        &service.telemetry,
        parent,
        &key.id,
        &turn,
        dataset.is_public,
    );
    (turn.trace_id, turn.span_id) = (span.trace_id(), span.id());
    let live = LiveTurn::new(key, dataset.id.clone(), turn.clone());
    service.live.lock().insert(turn.id, live.clone());
    let stream = live.clone().follow();
    service
        .tasks
        .spawn(run(service.clone(), dataset, live, span, place));
    stream
}

async fn run(
    service: Arc<Service>,
    dataset: Arc<Dataset>,
    live: Arc<LiveTurn>,
    span: Span,
    place: OwnedSemaphorePermit,
) {
    let started = Instant::now();
    let mut answer = None;
    let (status, failure) = tokio::select! {
        ending = AssertUnwindSafe(ask_agent(&service, &dataset, &live, &span)).catch_unwind() => match ending {
            Ok(Ok(Ending::Answered(checked))) => {
                answer = Some(checked);
                (Status::Answered, None)
            }
            Ok(Ok(Ending::OutOfSteps)) => (Status::StepLimit, None),
            Ok(Err(failure)) => (Status::Failed, Some(failure)),
            Err(_) => (Status::Failed, Some(Failure::new(FailureKind::Internal, "The server's log has the cause."))),
        },
        status = keep_lease(&service, &live) => (status, None),
        () = live.stop.cancelled() => (Status::Cancelled, None),
        () = service.closing.cancelled() => (Status::Interrupted, None),
    };

    let mut turn = live.snapshot();
    turn.answer = answer.unwrap_or(turn.answer);
    turn.end(status, failure);
    turn.duration_ms = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
    turn.last_event += 1;
    // Saved before readers hear of it, so that they can ask again at once.
    if let Err(error) = service.store.save_turn(&turn, LEASE).await {
        tracing::error!("{error}");
        turn.end(
            Status::Failed,
            Some(Failure::new(FailureKind::Internal, error.to_string())),
        );
    }
    service.count_tokens(&turn).await;
    drop(place);
    spans::end_turn(span, &turn);
    let id = turn.id.clone();
    live.emit(Event::Snapshot(turn.into()));
    service.live.lock().remove(&id);
}

async fn ask_agent(
    service: &Service,
    dataset: &Dataset,
    live: &LiveTurn,
    span: &Span,
) -> Result<Ending, Failure> {
    let _turn_to_run = service.admission.running.acquire().await;
    let turn = live.snapshot();
    if let Some(sql) = &turn.given_sql {
        return dataset
            .agent
            .run_given(sql, span, &|event| live.emit(event))
            .await;
    }
    let internal = |error: StoreError| Failure::new(FailureKind::Internal, error.to_string());
    let saved = crate::store::SavedQuestions::new(service.store.clone())
        .list(Some(&live.key.owner), &dataset.id)
        .await
        .map_err(internal)?;
    let mut earlier = service
        .store
        .turns(&live.key, Selection::LatestWithoutRows(REMEMBERED_TURNS))
        .await
        .map_err(internal)?;
    earlier.retain(|other| other.id != turn.id);

    if !service.model.readiness().is_ready() {
        live.emit(Event::Activity(Activity::WaitingForModel));
    }
    let model = service.model.ready().await?;
    let question = Question {
        text: &turn.question,
        conversation_id: &live.key.id,
        earlier: &earlier,
        saved: &saved,
        today: jiff::ZonedDateTime::now().date(),
        // A conversation's id may be a name that the person chose, which is not the provider's business.
        cache_key: &earlier.first().unwrap_or(&turn).id,
    };
    dataset
        .agent
        .answer(&*model, &question, span, &|event| live.emit(event))
        .await
}

/// Resolves when the store says that the turn must end.
async fn keep_lease(service: &Service, live: &LiveTurn) -> Status {
    loop {
        tokio::time::sleep(SAVE_INTERVAL).await;
        match service.store.save_turn(&live.snapshot(), LEASE).await {
            Ok(Lease::Held) => {}
            Ok(Lease::StopRequested) => return Status::Cancelled,
            Ok(Lease::Lost) => return Status::Interrupted,
            // The lease outlasts a passing fault, and the last save reports a lasting one.
            Err(error) => tracing::warn!("{error}"),
        }
    }
}
