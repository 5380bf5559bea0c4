//! One run of the engine's program. It ends when its input closes, which the system does even after `kill -9`.

use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Stdio;

use causette_inference_protocol::{Command, Event, Fault, Load};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::mpsc;

use crate::model::local::preparation::inherited_variables;
use crate::scheduling::OwnedChild;

/// llama.cpp's messages can quote a prompt.
const OWNER_ONLY: u32 = 0o600;

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error(
        "The engine, causette-inference, is not beside Causette. Use scripts/run or scripts/install, which build it."
    )]
    Missing,
    #[error("{0}")]
    NotOnHub(String),
    #[error("{0}")]
    PromptTooLong(String),
    /// The command failed, and the engine goes on.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Stopped(String),
}

pub struct Program {
    pub path: PathBuf,
    pub log: PathBuf,
}

pub struct Engine {
    child: OwnedChild,
    commands: mpsc::UnboundedSender<Command>,
    events: Lines<BufReader<ChildStdout>>,
    log: PathBuf,
    /// The outcome of the latest command has not been read.
    is_busy: bool,
}

impl Engine {
    pub fn spawn(program: &Program) -> Result<Self, EngineError> {
        let cannot_start = |error| {
            EngineError::Stopped(format!("Cannot start {}: {error}", program.path.display()))
        };
        let mut options = File::options();
        options
            .create(true)
            .write(true)
            .truncate(true)
            .mode(OWNER_ONLY);
        let mut child = tokio::process::Command::new(&program.path)
            .env_clear()
            .envs(inherited_variables(&["HF_ENDPOINT", "HF_TOKEN", "HF_HUB_"]))
            // Each token reads all the weights. In huge pages, they load and are read sooner. Only glibc reads this.
            .env("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1")
            // Ctrl-C in a terminal is for Causette alone.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(options.open(&program.log).map_err(cannot_start)?)
            .spawn()
            .map(OwnedChild::from)
            .map_err(cannot_start)?;
        let (commands, receiver) = mpsc::unbounded_channel();
        tokio::spawn(write_commands(
            receiver,
            child.stdin.take().expect("it is piped"),
        ));
        Ok(Self {
            events: BufReader::new(child.stdout.take().expect("it is piped")).lines(),
            child,
            commands,
            log: program.log.clone(),
            is_busy: false,
        })
    }

    /// Starts an engine with a model. Also returns the context window, which the model may have made smaller.
    pub async fn load(program: &Program, load: &Load) -> Result<(Self, usize), EngineError> {
        let mut engine = Self::spawn(program)?;
        engine.send(Command::Load(load.clone()));
        match engine.next().await? {
            Event::Loaded { context_tokens } => Ok((engine, context_tokens)),
            _ => Err(engine.misunderstood()),
        }
    }

    pub fn send(&mut self, command: Command) {
        self.is_busy = true;
        // If the engine has ended, reading its next event says so.
        let _ = self.commands.send(command);
    }

    pub fn cancel(&self) {
        if self.is_busy {
            let _ = self.commands.send(Command::Cancel);
        }
    }

    /// Skips the rest of a command that was cancelled, and returns whether the engine can take another.
    pub async fn settle(&mut self) -> bool {
        while self.is_busy {
            if let Err(EngineError::Stopped(_)) = self.next().await {
                return false;
            }
        }
        matches!(self.child.try_wait(), Ok(None))
    }

    pub async fn next(&mut self) -> Result<Event, EngineError> {
        let Ok(Some(line)) = self.events.next_line().await else {
            return Err(self.ending().await);
        };
        let event = serde_json::from_str(&line).map_err(|_| self.misunderstood())?;
        self.is_busy = matches!(
            event,
            Event::Text(_) | Event::Downloading { .. } | Event::Converting
        );
        match event {
            Event::Failed { kind, message } => Err(match kind {
                Fault::NotOnHub => EngineError::NotOnHub(message),
                Fault::PromptTooLong => EngineError::PromptTooLong(message),
                Fault::Cancelled | Fault::Other => EngineError::Refused(message),
            }),
            event => Ok(event),
        }
    }

    pub fn misunderstood(&self) -> EngineError {
        EngineError::Stopped(
            "The engine is from another version of Causette. Install both again.".into(),
        )
    }

    async fn ending(&mut self) -> EngineError {
        let cause = match self.child.wait().await {
            Ok(status) if status.signal() == Some(libc::SIGILL) => {
                "It was built for a newer processor: run scripts/install on this machine".into()
            }
            Ok(status) => format!("Memory may be short ({status})"),
            Err(error) => error.to_string(),
        };
        EngineError::Stopped(format!(
            "The engine stopped. {cause}. See {}.",
            self.log.display()
        ))
    }
}

async fn write_commands(mut commands: mpsc::UnboundedReceiver<Command>, mut input: ChildStdin) {
    while let Some(command) = commands.recv().await {
        // Only a path that is not Unicode cannot be written. The input then closes, and the engine ends.
        let Ok(line) = serde_json::to_string(&command) else {
            return;
        };
        if input.write_all((line + "\n").as_bytes()).await.is_err() {
            return;
        }
    }
}
