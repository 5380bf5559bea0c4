//! The parent's end of one child's life. Dropping it kills the child.

use std::collections::HashMap;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::net::unix::OwnedReadHalf;
use tokio::process::{Child, Command};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::wire::{ENGINE_ARGUMENT, Order, Part, Report, line};
use crate::domain::{LoadProblem, LoadProblemKind, QueryError, Schema, Table};
use crate::import::{LoadRequest, Progress};
use crate::source::{Batches, QueryRequest, timed_out};

/// All that the child gets of the environment.
const HARMLESS_VARIABLES: [&str; 3] = ["TZ", "LD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"];
/// The child keeps the deadline itself. One that is this late no longer responds.
const PATIENCE: Duration = Duration::from_secs(10);

type Waiting = Arc<Mutex<HashMap<u64, mpsc::UnboundedSender<Part>>>>;

pub struct Link {
    orders: mpsc::UnboundedSender<Order>,
    waiting: Waiting,
    queries: AtomicU64,
    /// Cancelled when the child has ended, or to end it.
    pub ended: CancellationToken,
}

pub enum Answer {
    /// `may_rerun` is false once some rows have been passed on.
    Done {
        outcome: Result<Table, QueryError>,
        may_rerun: bool,
        was_alone: bool,
    },
    Lost {
        may_rerun: bool,
        was_alone: bool,
    },
}

impl Link {
    pub async fn start(
        request: &LoadRequest,
        on_progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<(Arc<Self>, Schema), LoadProblem> {
        let broken = |error: io::Error| LoadProblem::new(LoadProblemKind::Engine, error);
        // Ours to remove, since a child that is killed would leave its copies of the data there.
        let scratch = tempfile::tempdir().map_err(broken)?;
        let (mut child, socket) = spawn(scratch.path()).map_err(broken)?;
        let (reports, mut writer) = socket.into_split();
        let (mut reports, mut file) = (BufReader::with_capacity(64 << 10, reports), String::new());
        writer
            .write_all(&line(&Order::Load(request.clone())).map_err(|error| broken(error.into()))?)
            .await
            .map_err(broken)?;
        let schema = loop {
            match next(&mut reports).await {
                Some(Report::Progress(progress)) => {
                    file.clone_from(&progress.file);
                    on_progress(progress);
                }
                Some(Report::Loaded(loaded)) => break loaded?,
                _ => {
                    let status = child.wait().await.map_err(broken)?;
                    // Rust aborts when an allocation fails, and the kernel kills when the machine's memory is gone.
                    let is_memory = matches!(status.signal(), Some(libc::SIGABRT | libc::SIGKILL));
                    let kind = if is_memory {
                        LoadProblemKind::OutOfMemory
                    } else {
                        LoadProblemKind::Engine
                    };
                    return Err(LoadProblem {
                        file,
                        ..LoadProblem::new(kind, status)
                    });
                }
            }
        };

        let (orders, mut outbox) = mpsc::unbounded_channel();
        let link = Arc::new(Self {
            orders,
            waiting: Waiting::default(),
            queries: AtomicU64::new(0),
            ended: CancellationToken::new(),
        });
        let (waiting, ended) = (link.waiting.clone(), link.ended.clone());
        tokio::spawn(async move {
            let send = async {
                while let Some(order) = outbox.recv().await {
                    writer.write_all(&line(&order).ok()?).await.ok()?;
                }
                Some(())
            };
            let receive = async {
                while let Some(Report::Query(id, part)) = next(&mut reports).await {
                    waiting.lock().get(&id).map(|reader| reader.send(part));
                }
            };
            tokio::select! {
                _ = send => {}
                () = receive => {}
                () = ended.cancelled() => {}
            }
            ended.cancel();
            let _ = child.kill().await;
        });
        Ok((link, schema))
    }

    pub async fn query(&self, request: &QueryRequest, batches: Option<&Batches>) -> Answer {
        let (id, (sender, mut parts)) = (
            self.queries.fetch_add(1, Ordering::Relaxed),
            mpsc::unbounded_channel(),
        );
        let was_first = {
            let mut waiting = self.waiting.lock();
            waiting.insert(id, sender);
            waiting.len() == 1
        };
        let mut pending = Pending {
            link: self,
            id,
            is_over: false,
        };
        let was_alone = || was_first && self.queries.load(Ordering::Relaxed) == id + 1;
        let _ = self.orders.send(Order::Query {
            id,
            request: request.clone(),
            in_batches: batches.is_some(),
        });
        let (mut may_rerun, limit) = (true, request.limits.timeout);
        loop {
            let part = tokio::select! {
                biased;
                part = parts.recv() => part,
                () = self.ended.cancelled() => None,
                () = tokio::time::sleep(limit + PATIENCE) => {
                    self.ended.cancel();
                    Some(Part::End(Err(timed_out(limit))))
                }
            };
            match part {
                Some(Part::Batch(rows)) => {
                    may_rerun = false;
                    let is_taken = if let Some(batches) = batches {
                        batches.send(rows).await.is_ok()
                    } else {
                        false
                    };
                    if !is_taken {
                        return Answer::Done {
                            outcome: Err(super::failed("Nobody reads the rows.")),
                            may_rerun,
                            was_alone: true,
                        };
                    }
                    let _ = self.orders.send(Order::More(id));
                }
                Some(Part::End(outcome)) => {
                    pending.is_over = true;
                    return Answer::Done {
                        outcome,
                        may_rerun,
                        was_alone: was_alone(),
                    };
                }
                None => {
                    return Answer::Lost {
                        may_rerun,
                        was_alone: was_alone(),
                    };
                }
            }
        }
    }
}

/// Cancels a query that nobody waits for any more.
struct Pending<'a> {
    link: &'a Link,
    id: u64,
    is_over: bool,
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        self.link.waiting.lock().remove(&self.id);
        if !self.is_over {
            let _ = self.link.orders.send(Order::Cancel(self.id));
        }
    }
}

fn spawn(scratch: &std::path::Path) -> io::Result<(Child, UnixStream)> {
    let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
    // After an upgrade in place, only /proc still has the program that is running.
    let program = std::env::current_exe()
        .ok()
        .filter(|path| path.exists())
        .unwrap_or_else(|| "/proc/self/exe".into());
    let kept = HARMLESS_VARIABLES
        .into_iter()
        .filter_map(|name| Some((name, std::env::var_os(name)?)));
    let mut command = Command::new(program);
    command
        .arg(ENGINE_ARGUMENT)
        .env_clear()
        .envs(kept)
        .env("TMPDIR", scratch)
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::null());
    // A group of its own, so that Ctrl-C reaches the parent alone.
    let child = command.process_group(0).kill_on_drop(true).spawn()?;
    ours.set_nonblocking(true)?;
    Ok((child, UnixStream::from_std(ours)?))
}

async fn next(reports: &mut BufReader<OwnedReadHalf>) -> Option<Report> {
    let mut line = Vec::new();
    reports.read_until(b'\n', &mut line).await.ok()?;
    serde_json::from_slice(&line).ok()
}
