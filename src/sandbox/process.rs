//! A running jail, which dies when it is dropped and when Causette does.

use std::sync::mpsc;
use std::{io, thread};

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::net::unix::pipe::{Receiver, Sender};
use tokio::process::Command;
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use super::Limits;
use super::jail::Jail;
use crate::scheduling::OwnedChild;

pub struct Process {
    bubblewrap: OwnedChild,
    /// The thread that started bubblewrap ends when this is dropped.
    _parent_thread_guard: mpsc::Sender<()>,
}

/// Causette's ends of the pipes to the jail.
pub struct Pipes {
    pub request: Sender,
    pub reply: Receiver,
    /// Standard output and standard error together.
    pub printed: Receiver,
    /// Where bubblewrap gives the id of the jail's first process.
    pub info: Receiver,
}

impl Process {
    pub async fn spawn(jail: &Jail, limits: Limits) -> io::Result<(Self, Pipes)> {
        let (jail_request, request) = io::pipe()?;
        let (reply, jail_reply) = io::pipe()?;
        let (printed, jail_printed) = io::pipe()?;
        let (info, jail_info) = io::pipe()?;
        let mut command = jail.command(limits, jail_reply.into(), jail_info.into())?;
        command
            .stdin(jail_request)
            .stdout(jail_printed.try_clone()?)
            .stderr(jail_printed);
        let pipes = Pipes {
            request: Sender::from_owned_fd(request.into())?,
            reply: Receiver::from_owned_fd(reply.into())?,
            printed: Receiver::from_owned_fd(printed.into())?,
            info: Receiver::from_owned_fd(info.into())?,
        };
        let process = Self::spawn_from_own_thread(command).await?;
        Ok((process, pipes))
    }

    /// Linux kills the jail when the thread that started it ends, and the runtime may end its own threads at any time.
    async fn spawn_from_own_thread(command: Command) -> io::Result<Self> {
        let runtime = Handle::current();
        let (sender, receiver) = oneshot::channel();
        let parent_thread = thread::Builder::new().name("sandbox".into());
        parent_thread.spawn(move || {
            let _runtime = runtime.enter();
            let (guard, guard_dropped) = mpsc::channel();
            // If the caller has gone, the process is dropped here, which kills it.
            drop(sender.send(Self::start(command, guard)));
            // Nothing is ever sent, so this blocks until the guard is dropped.
            let _ = guard_dropped.recv();
        })?;
        receiver.await.map_err(io::Error::other)?
    }

    /// Consumes the command, because it holds the jail's ends of the pipes, which would otherwise never close.
    fn start(mut command: Command, parent_thread_guard: mpsc::Sender<()>) -> io::Result<Self> {
        Ok(Self {
            // 0 makes it the leader of a new process group.
            bubblewrap: command.process_group(0).spawn()?.into(),
            _parent_thread_guard: parent_thread_guard,
        })
    }

    fn process_group(&self) -> Option<Pid> {
        let id = self.bubblewrap.id()?;
        Pid::from_raw(id.try_into().ok()?)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Nothing has waited for bubblewrap, so its id cannot have been reused.
        if let Some(group) = self.process_group() {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}
