//! Runs work on DuckDB connections, each on a thread of its own, and interrupts work that nobody
//! waits for.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use duckdb::{Connection, InterruptHandle};
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use super::errors::failed;
use super::threads::Threads;
use crate::domain::QueryError;
use crate::scheduling::Priority;

pub const CONCURRENT_QUERIES: usize = 16;
/// After this long, a query has its priority lowered.
const QUICK_QUERY_TIME: Duration = Duration::from_millis(50);
/// Some functions never check whether they were interrupted.
const STUCK_AFTER: Duration = Duration::from_secs(1);
const INTERRUPT_INTERVAL: Duration = Duration::from_millis(20);

pub struct Pool {
    /// The connection that the others are cloned from.
    original: Mutex<Connection>,
    idle: Mutex<Vec<Connection>>,
    threads: Threads,
    permits: Arc<Semaphore>,
    on_stuck: fn(),
}

impl Pool {
    pub fn new(original: Connection, on_stuck: fn()) -> Self {
        Self {
            original: Mutex::new(original),
            idle: Mutex::default(),
            threads: Threads::default(),
            permits: Arc::new(Semaphore::new(CONCURRENT_QUERIES)),
            on_stuck,
        }
    }

    /// Dropping the future interrupts the work.
    pub async fn run<T: Send + 'static>(
        &self,
        gives_way: bool,
        work: impl FnOnce(&Connection) -> Result<T, QueryError> + Send + 'static,
    ) -> Result<T, QueryError> {
        let permit = self.permits.clone().acquire_owned().await.map_err(failed)?;
        let permit = Arc::new(permit);
        let connection = self.take_connection()?;
        let interrupt_on_drop = InterruptOnDrop(Some(RunningWork {
            handle: connection.interrupt_handle(),
            permit: Arc::downgrade(&permit),
            on_stuck: self.on_stuck,
        }));

        let (sender, mut receiver) = oneshot::channel();
        let job = move || {
            let outcome = work(&connection);
            drop(permit);
            let _ = sender.send((connection, outcome));
        };
        let thread = self.threads.start(job).map_err(failed)?;

        let received = match tokio::time::timeout(QUICK_QUERY_TIME, &mut receiver).await {
            Ok(received) => received.inspect(|_| self.threads.reuse(thread)),
            Err(_elapsed) => {
                thread.lower_priority(match gives_way {
                    true => Priority::FurtherSlowQuery,
                    false => Priority::SlowQuery,
                });
                receiver.await
            }
        };
        let (connection, outcome) =
            received.map_err(|_| failed("The result could not be read."))?;
        interrupt_on_drop.disarm();
        // A connection that is still inside a transaction is not reused.
        if connection.is_autocommit() {
            self.idle.lock().push(connection);
        }
        outcome
    }

    fn take_connection(&self) -> Result<Connection, QueryError> {
        if let Some(connection) = self.idle.lock().pop() {
            return Ok(connection);
        }
        self.original.lock().try_clone().map_err(failed)
    }
}

struct RunningWork {
    handle: Arc<InterruptHandle>,
    /// The work's thread holds the permit for as long as the work runs.
    permit: Weak<OwnedSemaphorePermit>,
    on_stuck: fn(),
}

impl RunningWork {
    fn is_running(&self) -> bool {
        self.permit.strong_count() > 0
    }

    /// DuckDB forgets an interrupt that arrives between two statements, so it is repeated.
    async fn interrupt_until_stopped(self, first_interrupt: Instant) {
        while self.is_running() {
            self.handle.interrupt();
            if first_interrupt.elapsed() > STUCK_AFTER {
                (self.on_stuck)();
            }
            tokio::time::sleep(INTERRUPT_INTERVAL).await;
        }
    }
}

/// An interrupted connection is never reused, so a late interrupt cannot hit another query.
struct InterruptOnDrop(Option<RunningWork>);

impl InterruptOnDrop {
    fn disarm(mut self) {
        self.0 = None;
    }
}

impl Drop for InterruptOnDrop {
    fn drop(&mut self) {
        let Some(work) = self.0.take() else {
            return;
        };
        work.handle.interrupt();
        if let Ok(runtime) = Handle::try_current() {
            runtime.spawn(work.interrupt_until_stopped(Instant::now()));
        }
    }
}
