//! Starts, follows and stops turns.

mod runner;
mod submission;

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use tokio_util::sync::CancellationToken;

pub use self::runner::{Job, Runner, TurnRequest};
pub use self::submission::Destination;
use super::access::Admission;
use super::conversations::Conversations;
use super::error::{Result, ServiceError};
use super::live::{LiveTurns, TurnStream, snapshot_event};
use super::reviews::Reviews;
use super::text::checked_question;
use crate::agent::Explanation;
use crate::domain::{GivenQuery, Principal, Purpose, Right, SavedQuestion, Turn};
use crate::store::Store;
use crate::telemetry::RemoteParent;

/// How often a turn that another process runs is read again.
const POLL_INTERVAL: Duration = Duration::from_millis(300);
/// How long to wait for a turn to end after asking it to stop.
const STOP_TIMEOUT: Duration = Duration::from_secs(5);

/// What a new turn is to do.
pub enum Task {
    Question(String),
    /// A question that scores the model, which must answer it even if it is approved.
    Trial(String),
    /// A saved question, or the person's own SQL. No model is called.
    Queries {
        question: String,
        queries: Vec<GivenQuery>,
    },
    Explanation(Explanation),
    /// Asks the question of the turn with this id again. If that turn is the last one and has no answer, the new turn
    /// replaces it.
    Retry(String),
}

impl From<SavedQuestion> for Task {
    fn from(saved: SavedQuestion) -> Self {
        Self::Queries {
            question: saved.question,
            queries: saved.queries,
        }
    }
}

pub struct Turns {
    store: Arc<dyn Store>,
    conversations: Arc<Conversations>,
    reviews: Arc<Reviews>,
    admission: Arc<Admission>,
    live: Arc<LiveTurns>,
    runner: Arc<Runner>,
    closing: CancellationToken,
}

impl Turns {
    pub(super) fn new(
        store: Arc<dyn Store>,
        conversations: Arc<Conversations>,
        reviews: Arc<Reviews>,
        admission: Arc<Admission>,
        live: Arc<LiveTurns>,
        runner: Arc<Runner>,
        closing: CancellationToken,
    ) -> Self {
        Self {
            store,
            conversations,
            reviews,
            admission,
            live,
            runner,
            closing,
        }
    }

    /// Stores the question and starts to answer it. The turn goes on whether or not anyone reads the stream.
    pub async fn ask(
        &self,
        principal: &Principal,
        conversation_id: &str,
        question: &str,
        parent: RemoteParent,
    ) -> Result<TurnStream> {
        self.start(
            principal,
            conversation_id,
            Task::Question(question.into()),
            parent,
        )
        .await
    }

    /// Like [`Self::ask`], for any task.
    pub async fn start(
        &self,
        principal: &Principal,
        conversation_id: &str,
        task: Task,
        parent: RemoteParent,
    ) -> Result<TurnStream> {
        let request = self
            .request(principal, conversation_id, task, parent)
            .await?;
        self.begin(principal, conversation_id, request).await
    }

    async fn request(
        &self,
        principal: &Principal,
        conversation_id: &str,
        task: Task,
        parent: RemoteParent,
    ) -> Result<TurnRequest> {
        let mut request = TurnRequest {
            parent,
            ..TurnRequest::default()
        };
        match task {
            Task::Question(question) => request.question = checked_question(&question)?,
            Task::Trial(question) => {
                request.question = checked_question(&question)?;
                request.avoids_approval = true;
            }
            Task::Queries { question, queries } => {
                request.question = checked_question(&question)?;
                request.queries = queries;
                for query in &mut request.queries {
                    query.sql = query.sql.replace("\r\n", "\n");
                }
            }
            Task::Explanation(explanation) => {
                request.question = explanation.question;
                request.queries = explanation.queries;
                request.purpose = Purpose::Explanation;
            }
            Task::Retry(turn_id) => {
                let conversations = &self.conversations;
                let turn = conversations
                    .turn_outline(principal, conversation_id, &turn_id)
                    .await?;
                let last = conversations.last_turn(principal, conversation_id).await?;
                if last.is_some_and(|last| last.id == turn_id && last.went_wrong()) {
                    request.replaces = Some(turn_id);
                    request.repeats.clone_from(&turn.repeats);
                } else {
                    request.repeats = turn.repeats.clone().or(Some(turn_id));
                }
                // What a report's run showed must stay as it was, and a hidden breakdown has nothing to run.
                if turn.purpose.is_block()
                    || (turn.purpose == Purpose::Explanation && turn.given.is_empty())
                {
                    return Err(ServiceError::NotFound);
                }
                // An approval may have changed since, so it is looked up again. One that failed leaves it to the model.
                request.avoids_approval = turn.has_broken_approval();
                if turn.approved_by.is_none() {
                    request.queries = turn.given_queries();
                }
                request.purpose = turn.purpose;
                request.question = turn.question;
            }
        }
        Ok(request)
    }

    async fn begin(
        &self,
        principal: &Principal,
        conversation_id: &str,
        mut request: TurnRequest,
    ) -> Result<TurnStream> {
        let place = self.admission.take_place(principal)?;
        let opened = self
            .conversations
            .open(principal, conversation_id, Right::Edit)
            .await?;
        if request.queries.is_empty()
            && !request.avoids_approval
            && let Some(approval) = self
                .reviews
                .answer_to(&opened.conversation.dataset, &request.question)
                .await?
        {
            request.queries = approval.queries.into_iter().map(GivenQuery::from).collect();
            request.approved_by = Some(approval.approved_by);
        }
        let calls_model = request.queries.is_empty();
        if calls_model {
            self.admission.check_token_budget().await?;
        }
        self.admission.count_question(principal).await?;

        let job = Job {
            principal: principal.clone(),
            dataset: self.conversations.dataset_of(&opened).await?,
            key: opened.key,
            place: place.into(),
        };
        self.runner.begin(job, request).await
    }

    /// The task that breaks down one of the changes that a turn shows.
    pub async fn explanation(
        &self,
        principal: &Principal,
        conversation_id: &str,
        turn_id: &str,
        index: usize,
    ) -> Result<Task> {
        let _place = self.admission.take_place(principal)?;
        let turn = self
            .conversations
            .turn(principal, conversation_id, turn_id)
            .await?;
        let change = turn
            .answer
            .changes
            .get(index)
            .ok_or(ServiceError::NotFound)?;
        let dataset = self
            .conversations
            .dataset(principal, conversation_id)
            .await?;
        let explanation = dataset.agent().explain(principal.id(), &turn, change).await;
        explanation
            .map(Task::Explanation)
            .ok_or(ServiceError::Unexplained)
    }

    /// Gives a turn as it stands, and then what happens to it until it ends.
    pub async fn follow(
        &self,
        principal: &Principal,
        conversation_id: &str,
        turn_id: &str,
    ) -> Result<TurnStream> {
        let opened = self
            .conversations
            .open(principal, conversation_id, Right::Read)
            .await?;
        if let Some(live) = self.live.find(&opened.key, turn_id) {
            let stream = live.follow();
            if opened.may_see(&stream.turn) {
                return Ok(stream);
            }
        }
        let turn = self
            .conversations
            .turn(principal, conversation_id, turn_id)
            .await?;
        Ok(self.follow_in_store(principal.clone(), opened.key.id, turn))
    }

    /// Follows a turn that has ended or that another process runs, by reading it again at intervals.
    fn follow_in_store(
        &self,
        principal: Principal,
        conversation_id: String,
        turn: Turn,
    ) -> TurnStream {
        let conversations = self.conversations.clone();
        let closing = self.closing.clone();
        let mut known = Arc::new(turn.clone());
        let events = async_stream::stream! {
            while known.is_running() && !closing.is_cancelled() {
                tokio::time::sleep(POLL_INTERVAL).await;
                let Ok(latest) = conversations.turn_again(&principal, &conversation_id, &known).await else {
                    break;
                };
                if latest.last_event != known.last_event || latest.status != known.status {
                    known = Arc::new(latest);
                    yield snapshot_event(known.clone());
                }
            }
        };
        TurnStream::new(turn, events.boxed())
    }

    /// Stops a turn, whichever process runs it, and returns it as it ended.
    pub async fn stop(
        &self,
        principal: &Principal,
        conversation_id: &str,
        turn_id: &str,
    ) -> Result<Turn> {
        let key = self
            .conversations
            .open(principal, conversation_id, Right::Edit)
            .await?
            .key;
        let mut stream = self.follow(principal, conversation_id, turn_id).await?;
        match self.live.find(&key, turn_id) {
            Some(live) => live.stop(),
            None => self.store.request_stop(&key, turn_id).await?,
        }
        // A turn that is slow to stop is returned as it stands.
        let _ = tokio::time::timeout(STOP_TIMEOUT, stream.read_to_end()).await;
        Ok(stream.turn)
    }

    /// Stops the last turn of a conversation, which is the only one that can be running.
    pub async fn stop_last(&self, principal: &Principal, conversation_id: &str) -> Result<Turn> {
        let last = self
            .conversations
            .last_turn(principal, conversation_id)
            .await?;
        let last = last.ok_or(ServiceError::NotFound)?;
        self.stop(principal, conversation_id, &last.id).await
    }
}
