//! Commands from the standard input, and events to the standard output.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::{fmt, thread};

use causette_inference_protocol::{Command, Event, Fault};

/// An error that Causette tells apart from the others.
#[derive(Debug)]
pub struct Failure(pub Fault, pub String);

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.1)
    }
}

impl std::error::Error for Failure {}

/// Whether one command has been cancelled.
#[derive(Clone, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    pub fn check(&self) -> Result<(), Failure> {
        if self.0.load(Ordering::Relaxed) {
            return Err(Failure(Fault::Cancelled, "It was cancelled.".into()));
        }
        Ok(())
    }
}

type Received = serde_json::Result<(Command, Cancellation)>;

pub struct Commands(Receiver<Received>);

impl Commands {
    pub fn from_stdin() -> Self {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            read_commands(&sender);
            // The input closes even when Causette is killed, so no engine is left holding gigabytes.
            // SAFETY: it takes no pointer. `exit` would run C++ destructors under threads that are still computing.
            unsafe { libc::_exit(0) }
        });
        Self(receiver)
    }

    pub fn next(&self) -> anyhow::Result<(Command, Cancellation)> {
        Ok(self.0.recv()??)
    }
}

fn read_commands(sender: &Sender<Received>) {
    let mut latest = Cancellation::default();
    for line in io::stdin().lines().map_while(Result::ok) {
        let command = serde_json::from_str(&line);
        if matches!(command, Ok(Command::Cancel)) {
            latest.0.store(true, Ordering::Relaxed);
            continue;
        }
        latest = Cancellation::default();
        let _ = sender.send(command.map(|command| (command, latest.clone())));
    }
}

pub fn send(event: &Event) {
    let line = serde_json::to_string(event).expect("an event is plain data");
    // If nobody reads, the input has closed too, and the program is about to end.
    let _ = writeln!(io::stdout(), "{line}");
}

pub fn fault_of(error: &anyhow::Error) -> Fault {
    error
        .downcast_ref::<Failure>()
        .map_or(Fault::Other, |failure| failure.0)
}

pub fn report_failure(error: &anyhow::Error) {
    send(&Event::Failed {
        kind: fault_of(error),
        message: format!("{error:#}"),
    });
}
