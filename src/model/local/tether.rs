//! Child processes that cannot outlive Causette, so that no Ollama is left holding gigabytes of memory.
//!
//! A shell runs the program and watches a pipe from Causette. When the pipe closes, the shell kills its process group.
//! The system closes the pipe even after `kill -9`, on macOS as on Linux.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use anyhow::Context;
use tokio::process::{Child, ChildStdin, Command};
use tokio::time::timeout;

/// Keeps the pipe as descriptor 3, waits for it to close in the background, and then becomes the program.
const SHELL_SCRIPT: &str = r#"exec 3<&0; (read -r _ <&3; kill 0) & exec "$0" "$@" </dev/null 3<&-"#;

/// How long a process gets to end by itself before it is killed.
const STOP_TIMEOUT: Duration = Duration::from_secs(5);

/// A process that ends when this is dropped, or when Causette ends.
pub struct TetheredProcess {
    child: Child,
    pipe: Option<ChildStdin>,
}

impl TetheredProcess {
    /// The command that runs `program`. Add its arguments and variables, and then pass it to [`Self::spawn`].
    pub fn command(program: &Path) -> Command {
        let mut command = Command::new("/bin/sh");
        command
            .args(["-c", SHELL_SCRIPT])
            .arg(program)
            .process_group(0)
            .stdin(Stdio::piped());
        command
    }

    /// Starts the process, with all its output going to the file `log`.
    pub fn spawn(mut command: Command, log: &Path) -> anyhow::Result<Self> {
        let log = File::create(log).with_context(|| format!("Cannot write {}", log.display()))?;
        command.stdout(log.try_clone()?).stderr(log);
        let mut child = command.spawn().context("Cannot run /bin/sh")?;
        // The pipe is held separately, because waiting for a child closes its input.
        let pipe = child.stdin.take();
        Ok(Self { child, pipe })
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }

    pub async fn stop(mut self) {
        drop(self.pipe.take());
        if timeout(STOP_TIMEOUT, self.child.wait()).await.is_err() {
            let _ = self.child.kill().await;
        }
    }
}
