//! Takes work off the async workers.

use std::panic::{self, AssertUnwindSafe};
use std::thread;

use tokio::sync::oneshot;

use super::priority::{self, Priority, ThreadId};

/// Text up to this size is parsed or written in well under a millisecond.
const SMALL_BYTES: usize = 32 << 10;
/// And up to this size, in a few.
const MEDIUM_BYTES: usize = 128 << 10;

/// For work that takes milliseconds.
pub async fn off_workers<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(|| priority::without_urgency(work))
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
        ThreadId::current().lower_priority(Priority::Background);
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
    } else {
        sized_off_workers(bytes, work).await
    }
}

/// The same, for work that blocks or takes milliseconds even with no text.
pub async fn sized_off_workers<T: Send + 'static>(
    bytes: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> T {
    if bytes <= MEDIUM_BYTES {
        off_workers(work).await
    } else {
        in_background(work).await
    }
}
