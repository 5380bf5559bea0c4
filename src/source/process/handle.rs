//! Sends queries to one child, and hands each reply to the caller who waits for it.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::launch::ChildProcess;
use super::protocol::{QueryId, QueryReply, ToChild, ToParent};
use crate::domain::{QueryError, QueryErrorKind, Table, Value};
use crate::scheduling;
use crate::source::errors::{NO_READER, timed_out};
use crate::source::{Batches, QueryRequest};

/// The child enforces the deadline itself. If it is this much later, it has stopped responding.
const DEADLINE_GRACE: Duration = Duration::from_secs(10);

/// Where the replies to each unfinished query go, as lines of JSON.
type ReplySenders = Arc<Mutex<HashMap<QueryId, mpsc::UnboundedSender<Vec<u8>>>>>;

/// Dropping the handle kills the child.
pub struct ChildHandle {
    outbox: mpsc::UnboundedSender<ToChild>,
    reply_senders: ReplySenders,
    next_query_id: AtomicU64,
    /// Cancelled when the child has ended. Cancelling it kills the child.
    pub ended: CancellationToken,
}

/// What came of sending a query to a child once.
pub struct Attempt {
    pub outcome: Outcome,
    /// Once rows have been passed on, the query cannot be run again.
    pub has_sent_rows: bool,
    /// No other query was in the child at any time during this one.
    pub ran_alone: bool,
}

pub enum Outcome {
    Finished(Result<Table, QueryError>),
    ChildEnded,
}

impl ChildHandle {
    pub fn new(child: ChildProcess) -> Arc<Self> {
        let (outbox, outgoing) = mpsc::unbounded_channel();
        let reply_senders = ReplySenders::default();
        let ended = CancellationToken::new();
        tokio::spawn(relay(child, outgoing, reply_senders.clone(), ended.clone()));
        Arc::new(Self {
            outbox,
            reply_senders,
            next_query_id: AtomicU64::new(0),
            ended,
        })
    }

    pub async fn query(&self, request: &QueryRequest, batches: Option<&Batches>) -> Attempt {
        let mut query = PendingQuery::register(self);
        self.send(ToChild::Query {
            id: query.id,
            request: request.clone(),
            is_streamed: batches.is_some(),
        });

        let mut has_sent_rows = false;
        let outcome = loop {
            match query.next_reply(request.limits.timeout).await {
                Some(QueryReply::Batch(rows)) => {
                    has_sent_rows = true;
                    if let Err(error) = pass_on(rows, batches).await {
                        break Outcome::Finished(Err(error));
                    }
                    self.send(ToChild::NextBatch(query.id));
                }
                Some(QueryReply::End(result)) => {
                    query.is_finished = true;
                    break Outcome::Finished(result);
                }
                None => break Outcome::ChildEnded,
            }
        };
        Attempt {
            outcome,
            has_sent_rows,
            ran_alone: query.has_run_alone(),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.reply_senders.lock().is_empty()
    }

    /// A failure means that the child has ended, which callers learn from `ended`.
    fn send(&self, message: ToChild) {
        let _ = self.outbox.send(message);
    }
}

async fn pass_on(rows: Vec<Vec<Value>>, batches: Option<&Batches>) -> Result<(), QueryError> {
    let no_reader = || QueryError::new(QueryErrorKind::Failed, NO_READER);
    let batches = batches.ok_or_else(no_reader)?;
    batches.send(rows).await.map_err(|_| no_reader())
}

/// Carries messages both ways until the child ends, the handle is dropped or `ended` is cancelled.
/// It then kills the child.
async fn relay(
    mut child: ChildProcess,
    mut outgoing: mpsc::UnboundedReceiver<ToChild>,
    reply_senders: ReplySenders,
    ended: CancellationToken,
) {
    let send_messages = async {
        while let Some(message) = outgoing.recv().await {
            if child.writer.send(&message).await.is_err() {
                break;
            }
        }
    };
    let deliver_replies = async {
        while let Some(ToParent::ReplyTo(id)) = child.reader.receive().await
            && let Some(reply) = child.reader.receive_line().await
        {
            if let Some(sender) = reply_senders.lock().get(&id) {
                let _ = sender.send(reply);
            }
        }
    };
    tokio::select! {
        () = send_messages => {}
        () = deliver_replies => {}
        () = ended.cancelled() => {}
    }
    ended.cancel();
    let _ = child.process.kill().await;
}

/// A query whose replies are awaited. Dropping it before it has finished cancels it in the child.
struct PendingQuery<'a> {
    child: &'a ChildHandle,
    id: QueryId,
    replies: mpsc::UnboundedReceiver<Vec<u8>>,
    started_alone: bool,
    is_finished: bool,
}

impl<'a> PendingQuery<'a> {
    fn register(child: &'a ChildHandle) -> Self {
        let id = child.next_query_id.fetch_add(1, Ordering::Relaxed);
        let (sender, replies) = mpsc::unbounded_channel();
        let mut reply_senders = child.reply_senders.lock();
        let started_alone = reply_senders.is_empty();
        reply_senders.insert(id, sender);
        Self {
            child,
            id,
            replies,
            started_alone,
            is_finished: false,
        }
    }

    /// Returns `None` if the child has ended.
    async fn next_reply(&mut self, timeout: Duration) -> Option<QueryReply> {
        tokio::select! {
            biased;
            line = self.replies.recv() => {
                let line = line?;
                scheduling::sized(line.len(), move || serde_json::from_slice(&line).ok()).await
            }
            () = self.child.ended.cancelled() => None,
            () = tokio::time::sleep(timeout + DEADLINE_GRACE) => {
                self.child.ended.cancel();
                Some(QueryReply::End(Err(timed_out(timeout))))
            }
        }
    }

    fn has_run_alone(&self) -> bool {
        let is_latest = self.child.next_query_id.load(Ordering::Relaxed) == self.id + 1;
        self.started_alone && is_latest
    }
}

impl Drop for PendingQuery<'_> {
    fn drop(&mut self) {
        self.child.reply_senders.lock().remove(&self.id);
        if !self.is_finished {
            self.child.send(ToChild::Cancel(self.id));
        }
    }
}
