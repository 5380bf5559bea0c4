//! Runs model-written Python in a jail. There is no way to run it outside one, and nothing that comes out is trusted.

mod check;
mod environment;
mod error;
mod exchange;
mod fault;
mod install;
mod jail;
mod libraries;
mod limits;
mod process;
mod reply;
#[cfg(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod syscalls;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

pub use error::SandboxError;
pub use fault::{Fault, FaultKind};
pub use install::install;
pub use limits::Limits;
use tokio::sync::Semaphore;

use crate::domain::Table;
use jail::Jail;

#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
mod syscalls {
    pub fn filter() -> Result<Vec<u8>, super::SandboxError> {
        Err(super::SandboxError::UnsupportedSystem)
    }
}

/// What the code left in `result`, and the start of what it printed. Both may hold data.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    pub table: Table,
    pub printed: String,
}

/// A jail that passed its check. Clones share the bound on concurrent runs.
#[derive(Clone, Debug)]
pub struct Sandbox {
    jail: Arc<Jail>,
    limits: Limits,
    slots: Arc<Semaphore>,
    inputs: Arc<Semaphore>,
}

impl Sandbox {
    /// Proves that the jail holds, with the environment that [`install`] made in `cache`.
    pub async fn start(cache: &Path, limits: Limits) -> Result<Self, SandboxError> {
        let jail = Jail::prepare(cache).await?;
        check::prove(&jail, limits).await?;
        let [slots, inputs] =
            [(); 2].map(|()| Arc::new(Semaphore::new(limits.concurrent_runs.get())));
        Ok(Self {
            jail: Arc::new(jail),
            limits,
            slots,
            inputs,
        })
    }

    /// To hold from before an input is fetched, so that those who wait for a slot do not fill the memory meanwhile.
    pub async fn room_for_input(&self) -> impl Sized {
        self.inputs.acquire().await
    }

    /// Runs `code` in a new jail, with `input` as `df`, once a slot is free. Dropping the future kills it.
    pub async fn run(&self, code: &str, input: &Table) -> Result<Output, Fault> {
        let _slot = self.slots.acquire().await.map_err(Fault::unavailable)?;
        exchange::run(&self.jail, self.limits, code, input).await
    }
}
