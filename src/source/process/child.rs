//! The child: loads the data, then answers queries until its parent is gone.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use parking_lot::Mutex;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::sync::{Notify, mpsc};
use tokio::task::AbortHandle;

use super::wire::{ENGINE_ARGUMENT, Order, Part, Report, line};
use crate::import::OnProgress;
use crate::source::duckdb::{DuckDb, Supervision};
use crate::source::{QueryRequest, Source};

/// What DuckDB's own limit does not count: the stacks of its threads, results on their way out, the readers of files.
const HEADROOM_BYTES: u64 = 768 << 20;

type Reporter = Arc<dyn Fn(Report) + Send + Sync>;

pub fn is_engine() -> bool {
    std::env::args_os()
        .nth(1)
        .is_some_and(|argument| argument == ENGINE_ARGUMENT)
}

pub fn run_engine() -> ! {
    if let Err(error) = serve() {
        eprintln!("error: the engine stopped: {error}");
    }
    end()
}

/// At once: an orderly exit would wait for the very query that does not stop.
fn end() -> ! {
    let _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL);
    std::process::abort()
}

fn cap_memory(limit: u64) {
    let lower = |resource, bytes: u64| {
        let cap = Some(
            getrlimit(resource)
                .current
                .map_or(bytes, |current| current.min(bytes)),
        );
        setrlimit(
            resource,
            Rlimit {
                current: cap,
                maximum: cap,
            },
        )
    };
    if let Err(error) = lower(
        Resource::Data,
        (limit + limit / 4).saturating_add(HEADROOM_BYTES),
    ) {
        eprintln!("warning: the engine's memory has no hard cap: {error}");
    }
    // A core file would hold the data. And if Linux must kill something, it should be this and not the server.
    let _ = lower(Resource::Core, 0);
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
}

/// Loading frees more than it keeps, and glibc would hold on to it.
fn give_back_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, and glibc allows it from any thread at any time.
    unsafe {
        libc::malloc_trim(0);
    }
}

fn serve() -> io::Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let writer = Mutex::new(socket.try_clone()?);
    let report: Reporter = Arc::new(move |report| {
        if !line(&report).is_ok_and(|line| writer.lock().write_all(&line).is_ok()) {
            end();
        }
    });
    // The socket closes when the parent ends, however it does. A thread of its own sees that even during a load.
    let (sender, mut orders) = mpsc::unbounded_channel();
    std::thread::Builder::new()
        .name("orders".into())
        .spawn(move || {
            for line in BufReader::new(socket).split(b'\n') {
                let Some(order) = line
                    .ok()
                    .and_then(|line| serde_json::from_slice::<Order>(&line).ok())
                else {
                    break;
                };
                let _ = sender.send(order);
            }
            end()
        })?;

    let Some(Order::Load(request)) = orders.blocking_recv() else {
        return Ok(());
    };
    let progress = report.clone();
    let on_progress: OnProgress = Arc::new(move |done| progress(Report::Progress(done)));
    let loaded = DuckDb::open(
        &request,
        &on_progress,
        Supervision {
            on_memory_limit: cap_memory,
            on_stuck_query: || end(),
        },
    );
    report(Report::Loaded(
        loaded
            .as_ref()
            .map(|engine| (**engine.schema()).clone())
            .map_err(Clone::clone),
    ));
    give_back_freed_memory();
    let Ok(engine) = loaded.map(Arc::new) else {
        return Ok(());
    };

    tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?
        .block_on(async {
            let mut running = HashMap::<u64, (AbortHandle, Arc<Notify>)>::new();
            while let Some(order) = orders.recv().await {
                match order {
                    Order::Query {
                        id,
                        request,
                        in_batches,
                    } => {
                        running.retain(|_, (task, _)| !task.is_finished());
                        let more = Arc::new(Notify::new());
                        let task = tokio::spawn(answer(
                            engine.clone(),
                            id,
                            request,
                            in_batches.then(|| more.clone()),
                            report.clone(),
                        ));
                        running.insert(id, (task.abort_handle(), more));
                    }
                    Order::More(id) => running
                        .get(&id)
                        .into_iter()
                        .for_each(|(_, more)| more.notify_one()),
                    Order::Cancel(id) => running
                        .remove(&id)
                        .into_iter()
                        .for_each(|(task, _)| task.abort()),
                    Order::Load(_) => {}
                }
            }
        });
    Ok(())
}

async fn answer(
    engine: Arc<DuckDb>,
    id: u64,
    request: QueryRequest,
    more: Option<Arc<Notify>>,
    report: Reporter,
) {
    let Some(more) = more else {
        return report(Report::Query(id, Part::End(engine.query(request).await)));
    };
    let (sender, mut batches) = mpsc::channel(1);
    let pass_on = async {
        while let Some(rows) = batches.recv().await {
            report(Report::Query(id, Part::Batch(rows)));
            more.notified().await;
        }
        Ok(())
    };
    let outcome =
        tokio::try_join!(engine.stream(request, sender), pass_on).map(|(table, ())| table);
    report(Report::Query(id, Part::End(outcome)));
}
