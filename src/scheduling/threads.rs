//! Takes work off the async workers, and makes long work give way to short work.

use std::panic::{self, AssertUnwindSafe};
use std::thread;

use tokio::sync::oneshot;

/// Text up to this size is parsed or written in well under a millisecond.
const SMALL_BYTES: usize = 32 << 10;
/// And up to this size, in a few.
const MEDIUM_BYTES: usize = 512 << 10;

/// For work that takes milliseconds.
pub async fn off_workers<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| error.try_into_panic())
    {
        Ok(value) => value,
        Err(Ok(cause)) => panic::resume_unwind(cause),
        // The runtime is shutting down, and will drop this future.
        Err(Err(_cancelled)) => std::future::pending().await,
    }
}

/// For work that may take much longer. It starts at once, on a thread of its own, since a priority that has been
/// lowered cannot be raised again.
pub fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> impl Future<Output = T> {
    let (sender, receiver) = oneshot::channel();
    thread::spawn(move || {
        ThreadId::current().lower_priority();
        let _ = sender.send(panic::catch_unwind(AssertUnwindSafe(work)));
    });
    async move {
        let outcome = receiver.await.expect("the thread sends even its panic");
        outcome.unwrap_or_else(|cause| panic::resume_unwind(cause))
    }
}

/// For work whose cost is that of reading or writing so many bytes of text.
pub async fn sized<T: Send + 'static>(
    bytes: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> T {
    if bytes <= SMALL_BYTES {
        work()
    } else if bytes <= MEDIUM_BYTES {
        off_workers(work).await
    } else {
        in_background(work).await
    }
}

/// Only Linux gives each thread a priority of its own. Elsewhere, this does nothing.
#[derive(Clone, Copy)]
pub struct ThreadId(#[cfg(target_os = "linux")] rustix::process::Pid);

impl ThreadId {
    pub fn current() -> Self {
        Self(
            #[cfg(target_os = "linux")]
            rustix::thread::gettid(),
        )
    }

    /// The threads that it starts from then on have the low priority too.
    pub fn lower_priority(self) {
        #[cfg(target_os = "linux")]
        {
            // This leaves it a tenth of a busy core, so that it still ends.
            const NICENESS: i32 = 10;
            let _ = rustix::process::setpriority_process(Some(self.0), NICENESS);
        }
    }
}
