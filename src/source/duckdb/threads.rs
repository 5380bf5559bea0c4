//! The threads that queries run on.
//!
//! Tokio's blocking pool will not do: its stacks are small, a query that is stuck there would hold up the exit, and a
//! priority that has been lowered cannot be raised again.

use std::sync::{Arc, OnceLock, mpsc};
use std::{io, thread};

use parking_lot::Mutex;

use crate::scheduling::{Priority, ThreadId};

/// Parsing and checking recurse once per level of a query, and DuckDB allows a thousand levels.
const STACK_BYTES: usize = 32 << 20;
/// Their stacks count against the cap on the engine's memory.
const MAX_IDLE_THREADS: usize = 4;

type Job = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub struct Threads {
    idle: Mutex<Vec<QueryThread>>,
}

/// Once this is dropped, the thread ends with its job.
pub struct QueryThread {
    jobs: mpsc::Sender<Job>,
    id: Arc<OnceLock<ThreadId>>,
}

impl Threads {
    pub fn start(&self, job: impl FnOnce() + Send + 'static) -> io::Result<QueryThread> {
        let idle = self.idle.lock().pop();
        let thread = match idle {
            Some(thread) => thread,
            None => QueryThread::spawn()?,
        };
        // If the thread has ended, the job is dropped, and its caller learns of it as of a panic.
        let _ = thread.jobs.send(Box::new(job));
        Ok(thread)
    }

    /// Its job must have ended.
    pub fn reuse(&self, thread: QueryThread) {
        let mut idle = self.idle.lock();
        if idle.len() < MAX_IDLE_THREADS {
            idle.push(thread);
        }
    }
}

impl QueryThread {
    fn spawn() -> io::Result<Self> {
        let (jobs, received) = mpsc::channel::<Job>();
        let id = Arc::new(OnceLock::new());
        let own_id = id.clone();
        thread::Builder::new()
            .name("query".into())
            .stack_size(STACK_BYTES)
            .spawn(move || {
                // Otherwise the next query would wait behind this one to be read, even with another core idle.
                own_id.get_or_init(ThreadId::current).give_up_urgency();
                for job in received {
                    job();
                }
            })?;
        Ok(Self { jobs, id })
    }

    /// The thread then serves no other job.
    pub fn lower_priority(self, priority: Priority) {
        if let Some(id) = self.id.get() {
            id.lower_priority(priority);
        }
    }
}
