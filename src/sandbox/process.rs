//! A running jail, which dies when it is dropped and when Causette does.

use std::io;
use std::sync::mpsc;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::net::unix::pipe::{Receiver, Sender};
use tokio::process::{Child, Command};
use tokio::sync::oneshot;

use super::Limits;
use super::jail::Jail;

pub struct Process {
    bubblewrap: Child,
    _keeps_parent_thread: mpsc::Sender<()>,
}

pub struct Pipes {
    pub request: Sender,
    pub reply: Receiver,
    /// Standard output and standard error together.
    pub printed: Receiver,
    pub info: Receiver,
}

impl Process {
    pub async fn spawn(jail: &Jail, limits: Limits) -> io::Result<(Self, Pipes)> {
        let (their_request, request) = io::pipe()?;
        let (reply, their_reply) = io::pipe()?;
        let (printed, their_printed) = io::pipe()?;
        let (info, their_info) = io::pipe()?;
        let mut command = jail.command(limits, their_reply.into(), their_info.into())?;
        command
            .stdin(their_request)
            .stdout(their_printed.try_clone()?)
            .stderr(their_printed);
        let pipes = Pipes {
            request: Sender::from_owned_fd(request.into())?,
            reply: Receiver::from_owned_fd(reply.into())?,
            printed: Receiver::from_owned_fd(printed.into())?,
            info: Receiver::from_owned_fd(info.into())?,
        };
        Ok((Self::spawn_from_own_thread(command).await?, pipes))
    }

    /// Linux kills the jail when the thread that started it ends, and the runtime may retire any of its own.
    async fn spawn_from_own_thread(mut command: Command) -> io::Result<Self> {
        let runtime = tokio::runtime::Handle::current();
        let (hand_over, spawned) = oneshot::channel();
        std::thread::Builder::new()
            .name("sandbox".into())
            .spawn(move || {
                let _runtime = runtime.enter();
                let (_keeps_parent_thread, dropped) = mpsc::channel();
                let process = command.process_group(0).spawn().map(|bubblewrap| Self {
                    bubblewrap,
                    _keeps_parent_thread,
                });
                // It holds the jail's ends of the pipes, which would otherwise never close.
                drop(command);
                drop(hand_over.send(process));
                _ = dropped.recv();
            })?;
        spawned.await.map_err(io::Error::other)?
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Nothing has waited for bubblewrap, so its id cannot have been reused. The runtime reaps it afterwards.
        if let Some(group) = self
            .bubblewrap
            .id()
            .and_then(|id| Pid::from_raw(id.try_into().ok()?))
        {
            _ = kill_process_group(group, Signal::KILL);
        }
    }
}
