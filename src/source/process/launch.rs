//! Starts a child, and waits for it to load the data.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream as BlockingUnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::process::Command;

use super::protocol::{ENGINE_ARGUMENT, ToChild, ToParent, to_line};
use crate::domain::{LoadProblem, LoadProblemKind, Schema};
use crate::import::{LoadRequest, Progress};
use crate::scheduling::OwnedChild;

/// The child gets no other variable of the environment, so it holds no secret.
const INHERITED_VARIABLES: [&str; 3] = ["TZ", "LD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"];
const READ_BUFFER_BYTES: usize = 64 << 10;

/// A running child, and the parent's end of its socket. Dropping it kills the child.
pub struct ChildProcess {
    pub process: OwnedChild,
    pub reader: MessageReader,
    pub writer: MessageWriter,
}

pub struct MessageReader(BufReader<OwnedReadHalf>);

impl MessageReader {
    /// Returns `None` once the child has ended.
    pub async fn receive(&mut self) -> Option<ToParent> {
        serde_json::from_slice(&self.receive_line().await?).ok()
    }

    pub async fn receive_line(&mut self) -> Option<Vec<u8>> {
        let mut line = Vec::new();
        self.0.read_until(b'\n', &mut line).await.ok()?;
        line.ends_with(b"\n").then_some(line)
    }
}

pub struct MessageWriter(OwnedWriteHalf);

impl MessageWriter {
    pub async fn send(&mut self, message: &ToChild) -> io::Result<()> {
        self.0.write_all(&to_line(message)?).await
    }
}

pub async fn launch(
    request: &LoadRequest,
    on_progress: &(dyn Fn(Progress) + Sync),
) -> Result<(ChildProcess, Schema), LoadProblem> {
    // The parent removes this folder, since a child that is killed would leave copies of the data.
    let temporary_folder = tempfile::tempdir().map_err(io_problem)?;
    let mut child = spawn(temporary_folder.path()).map_err(io_problem)?;
    let load = ToChild::Load(request.clone());
    child.writer.send(&load).await.map_err(io_problem)?;

    let mut current_file = String::new();
    loop {
        match child.reader.receive().await {
            Some(ToParent::Progress(progress)) => {
                current_file.clone_from(&progress.file);
                on_progress(progress);
            }
            Some(ToParent::Loaded(schema)) => return Ok((child, schema?)),
            Some(ToParent::ReplyTo(_)) | None => {
                let status = child.process.wait().await.map_err(io_problem)?;
                return Err(crash_problem(status, current_file));
            }
        }
    }
}

fn spawn(temporary_folder: &Path) -> io::Result<ChildProcess> {
    let (parent_end, child_end) = BlockingUnixStream::pair()?;
    let mut command = Command::new(own_program());
    command.env_clear();
    for name in INHERITED_VARIABLES {
        if let Some(value) = std::env::var_os(name) {
            command.env(name, value);
        }
    }
    let process = command
        .arg(ENGINE_ARGUMENT)
        .env("TMPDIR", temporary_folder)
        .stdin(OwnedFd::from(child_end))
        .stdout(Stdio::null())
        // The child has a process group of its own, so that Ctrl-C reaches the parent alone.
        .process_group(0)
        .spawn()?
        .into();

    parent_end.set_nonblocking(true)?;
    let (read_half, write_half) = UnixStream::from_std(parent_end)?.into_split();
    Ok(ChildProcess {
        process,
        reader: MessageReader(BufReader::with_capacity(READ_BUFFER_BYTES, read_half)),
        writer: MessageWriter(write_half),
    })
}

fn own_program() -> PathBuf {
    match std::env::current_exe() {
        Ok(path) if path.exists() => path,
        // After an upgrade in place, only /proc still has the program that is running.
        _ => "/proc/self/exe".into(),
    }
}

fn io_problem(error: io::Error) -> LoadProblem {
    LoadProblem::new(LoadProblemKind::Engine, error)
}

/// Describes a child that ended while it was reading `file`.
fn crash_problem(status: ExitStatus, file: String) -> LoadProblem {
    let kind = match status.signal() {
        // Rust aborts when an allocation fails, and the kernel kills when the machine runs out.
        Some(libc::SIGABRT | libc::SIGKILL) => LoadProblemKind::OutOfMemory,
        _ => LoadProblemKind::Engine,
    };
    LoadProblem {
        file,
        ..LoadProblem::new(kind, status)
    }
}
