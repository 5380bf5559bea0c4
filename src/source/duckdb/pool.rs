//! Runs work on DuckDB connections, each on a thread of its own, and interrupts work that nobody waits for.

use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use duckdb::{Connection, InterruptHandle};
use parking_lot::Mutex;
use tokio::sync::{Semaphore, oneshot};

use super::failed;
use crate::domain::QueryError;

const CONCURRENT_QUERIES: usize = 16;
/// Parsing and checking recurse once per level of a query, and DuckDB allows a thousand levels.
const STACK_BYTES: usize = 32 << 20;
/// Some functions never look whether they were interrupted.
const STUCK_AFTER: Duration = Duration::from_secs(1);

pub struct Pool {
    original: Mutex<Connection>,
    idle: Mutex<Vec<Connection>>,
    slots: Arc<Semaphore>,
    on_stuck: fn(),
}

impl Pool {
    pub fn new(original: Connection, on_stuck: fn()) -> Self {
        let slots = Arc::new(Semaphore::new(CONCURRENT_QUERIES));
        Self {
            original: Mutex::new(original),
            idle: Mutex::default(),
            slots,
            on_stuck,
        }
    }

    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T, QueryError> + Send + 'static,
    ) -> Result<T, QueryError> {
        let slot = Arc::new(self.slots.clone().acquire_owned().await.map_err(failed)?);
        let idle = self.idle.lock().pop();
        let connection = idle
            .map_or_else(|| self.original.lock().try_clone(), Ok)
            .map_err(failed)?;
        let mut abandoned = InterruptOnDrop(
            Some((
                connection.interrupt_handle(),
                Arc::downgrade(&slot) as Running,
            )),
            self.on_stuck,
        );

        // Not tokio's blocking pool: its stacks are small, and a stuck query there would hold up the exit.
        let (sender, receiver) = oneshot::channel();
        let worker = thread::Builder::new()
            .name("query".into())
            .stack_size(STACK_BYTES);
        let run = move || {
            let outcome = work(&connection);
            drop(slot);
            let _ = sender.send((connection, outcome));
        };
        worker.spawn(run).map_err(failed)?;

        let (connection, outcome) = receiver
            .await
            .map_err(|_| failed("The result could not be read."))?;
        abandoned.0 = None;
        if connection.is_autocommit() {
            self.idle.lock().push(connection);
        }
        outcome
    }
}

/// Alive for as long as the work is.
type Running = Weak<dyn Send + Sync>;

/// An interrupted connection is never reused, so a late interrupt cannot hit another query.
struct InterruptOnDrop(Option<(Arc<InterruptHandle>, Running)>, fn());

impl Drop for InterruptOnDrop {
    fn drop(&mut self) {
        let Some((handle, running)) = self.0.take() else {
            return;
        };
        handle.interrupt();
        // DuckDB forgets an interrupt that arrives between two statements, so it is repeated.
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            let (since, on_stuck) = (Instant::now(), self.1);
            runtime.spawn(async move {
                while running.strong_count() > 0 {
                    handle.interrupt();
                    if since.elapsed() > STUCK_AFTER {
                        on_stuck();
                    }
                    tokio::time::sleep(Duration::from_millis(20)).await;
                }
            });
        }
    }
}
