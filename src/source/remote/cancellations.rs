//! The requests that stop a query on its server. They are sent in the background, since a dropped future cannot wait.

use std::sync::LazyLock;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::task::JoinHandle;
use tokio_util::task::TaskTracker;

const MAX_EXIT_DELAY: Duration = Duration::from_secs(3);

static TASKS: LazyLock<TaskTracker> = LazyLock::new(TaskTracker::new);

/// Does nothing once the runtime is gone.
pub fn spawn<T: Send + 'static>(
    work: impl Future<Output = T> + Send + 'static,
) -> Option<JoinHandle<T>> {
    let runtime = Handle::try_current().ok()?;
    Some(TASKS.spawn_on(work, &runtime))
}

/// For a process that is about to exit, and would otherwise leave its queries running.
pub async fn finish_cancellations() {
    TASKS.close();
    let _ = tokio::time::timeout(MAX_EXIT_DELAY, TASKS.wait()).await;
}
