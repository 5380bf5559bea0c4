//! The child: loads the data, then answers queries until its parent is gone.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;
use rustix::process::{Signal, getpid, kill_process};
use serde::Serialize;
use tokio::sync::{Notify, mpsc};
use tokio::task::AbortHandle;

use super::memory;
use super::protocol::{ENGINE_ARGUMENT, QueryId, QueryReply, ToChild, ToParent, to_line};
use crate::domain::Schema;
use crate::import::{LoadRequest, OnProgress};
use crate::scheduling;
use crate::source::duckdb::{DuckDb, Supervision};
use crate::source::{QueryRequest, Source};

/// Whether this process was started to be the child.
pub fn is_engine() -> bool {
    std::env::args_os()
        .nth(1)
        .is_some_and(|argument| argument == ENGINE_ARGUMENT)
}

pub fn run_engine() -> ! {
    if let Err(error) = serve() {
        eprintln!("error: the engine stopped: {error}");
    }
    exit_now()
}

/// An orderly exit would wait for running queries, including one that cannot be stopped.
fn exit_now() -> ! {
    let _ = kill_process(getpid(), Signal::KILL);
    std::process::abort()
}

/// Sends messages to the parent, from any thread.
#[derive(Clone)]
struct Parent(Arc<Mutex<UnixStream>>);

impl Parent {
    fn send(&self, message: ToParent) {
        self.send_lines(&[line(&message)]);
    }

    /// Nothing else comes between them.
    fn send_lines(&self, lines: &[Vec<u8>]) {
        let mut socket = self.0.lock();
        if lines.iter().any(|line| socket.write_all(line).is_err()) {
            exit_now();
        }
    }
}

fn line(message: &impl Serialize) -> Vec<u8> {
    to_line(message).unwrap_or_else(|_| exit_now())
}

fn serve() -> io::Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let parent = Parent(Arc::new(Mutex::new(socket.try_clone()?)));
    let mut inbox = listen(socket)?;

    let Some(ToChild::Load(request)) = inbox.blocking_recv() else {
        return Ok(());
    };
    let Some(engine) = load(&request, &parent) else {
        return Ok(());
    };
    memory::release_freed();

    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    runtime.block_on(answer_queries(Arc::new(engine), inbox, parent));
    Ok(())
}

/// Reads the parent's messages, and exits when the socket closes, which it does however the parent
/// ends. This has a thread of its own, so that it works even during a load.
fn listen(socket: UnixStream) -> io::Result<mpsc::UnboundedReceiver<ToChild>> {
    let (sender, inbox) = mpsc::unbounded_channel();
    let read_messages = move || {
        for line in BufReader::new(socket).split(b'\n').map_while(Result::ok) {
            let Ok(message) = serde_json::from_slice(&line) else {
                break;
            };
            let _ = sender.send(message);
        }
        exit_now()
    };
    thread::Builder::new()
        .name("inbox".into())
        .spawn(read_messages)?;
    Ok(inbox)
}

/// Loads the files, and tells the parent how it went.
fn load(request: &LoadRequest, parent: &Parent) -> Option<DuckDb> {
    let on_progress: OnProgress = {
        let parent = parent.clone();
        Arc::new(move |progress| parent.send(ToParent::Progress(progress)))
    };
    let supervision = Supervision {
        on_memory_limit: memory::cap,
        on_stuck_query: || exit_now(),
    };
    match DuckDb::open(request, &on_progress, supervision) {
        Ok(engine) => {
            parent.send(ToParent::Loaded(Ok(Schema::clone(engine.schema()))));
            Some(engine)
        }
        Err(problem) => {
            parent.send(ToParent::Loaded(Err(problem)));
            None
        }
    }
}

struct RunningQuery {
    task: AbortHandle,
    next_batch_wanted: Arc<Notify>,
}

async fn answer_queries(
    engine: Arc<DuckDb>,
    mut inbox: mpsc::UnboundedReceiver<ToChild>,
    parent: Parent,
) {
    let mut running: HashMap<QueryId, RunningQuery> = HashMap::new();
    while let Some(message) = inbox.recv().await {
        match message {
            ToChild::Query {
                id,
                request,
                is_streamed,
            } => {
                running.retain(|_, query| !query.task.is_finished());
                let responder = Responder {
                    id,
                    engine: engine.clone(),
                    parent: parent.clone(),
                    next_batch_wanted: Arc::default(),
                };
                running.insert(id, responder.spawn(request, is_streamed));
            }
            ToChild::NextBatch(id) => {
                if let Some(query) = running.get(&id) {
                    query.next_batch_wanted.notify_one();
                }
            }
            ToChild::Cancel(id) => {
                if let Some(query) = running.remove(&id) {
                    query.task.abort();
                }
            }
            ToChild::Load(_) => {}
        }
    }
}

/// Runs one query and sends its result to the parent.
struct Responder {
    id: QueryId,
    engine: Arc<DuckDb>,
    parent: Parent,
    next_batch_wanted: Arc<Notify>,
}

impl Responder {
    fn spawn(self, request: QueryRequest, is_streamed: bool) -> RunningQuery {
        let next_batch_wanted = self.next_batch_wanted.clone();
        let task = if is_streamed {
            tokio::spawn(self.answer_in_batches(request))
        } else {
            tokio::spawn(self.answer(request))
        };
        RunningQuery {
            task: task.abort_handle(),
            next_batch_wanted,
        }
    }

    async fn answer(self, request: QueryRequest) {
        let outcome = self.engine.query(request).await;
        self.reply(QueryReply::End(outcome)).await;
    }

    async fn answer_in_batches(self, request: QueryRequest) {
        let (sender, mut batches) = mpsc::channel(1);
        let forward_batches = async {
            while let Some(rows) = batches.recv().await {
                self.reply(QueryReply::Batch(rows)).await;
                self.next_batch_wanted.notified().await;
            }
            Ok(())
        };
        let joined = tokio::try_join!(self.engine.stream(request, sender), forward_batches);
        self.reply(QueryReply::End(joined.map(|(table, ())| table)))
            .await;
    }

    async fn reply(&self, reply: QueryReply) {
        let reply = scheduling::sized(reply.bytes(), move || line(&reply)).await;
        self.parent
            .send_lines(&[line(&ToParent::ReplyTo(self.id)), reply]);
    }
}
