//! Runs model-written Python in a jail. There is no way to run it outside one, and nothing that comes out is trusted.

mod cell_types;
mod check;
mod environment;
mod error;
mod exchange;
mod fault;
mod inspection;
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

use tokio::sync::Semaphore;

pub use self::error::SandboxError;
pub use self::fault::{Fault, FaultKind};
pub use self::install::install;
use self::jail::Jail;
pub use self::limits::Limits;
use crate::domain::{Owner, Table};
use crate::scheduling::{FairPool, Place};

#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
mod syscalls {
    pub fn filter() -> Result<Vec<u8>, crate::sandbox::SandboxError> {
        Err(crate::sandbox::SandboxError::UnsupportedSystem)
    }
}

/// What the code left in `result`, and the start of what it printed. Both may hold data.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    pub table: Table,
    pub printed: String,
}

/// A jail that passed its start-up check. Clones share the limit on concurrent runs.
#[derive(Clone, Debug)]
pub struct Sandbox {
    jail: Arc<Jail>,
    limits: Limits,
    run_slots: Arc<Semaphore>,
    input_slots: FairPool,
}

impl Sandbox {
    /// Checks that the jail holds, using the environment that [`install`] made in `cache`.
    pub async fn start(cache: &Path, limits: Limits) -> Result<Self, SandboxError> {
        let jail = Jail::prepare(cache).await?;
        check::run(&jail, limits).await?;
        let slots = limits.concurrent_runs.get();
        Ok(Self {
            jail: Arc::new(jail),
            limits,
            run_slots: Arc::new(Semaphore::new(slots)),
            input_slots: FairPool::new(slots, slots / 2),
        })
    }

    /// Returns a permit to take before fetching an input, and to hold until the run ends. Otherwise the inputs of all
    /// the runs that are waiting for a slot could fill the memory.
    pub async fn room_for_input(&self, asker: &Owner) -> Place {
        self.input_slots.take(asker).await
    }

    /// Waits for a free slot, then runs `code` in a new jail, with `input` as `df`. Dropping the future kills the jail.
    pub async fn run(&self, code: &str, input: &Table) -> Result<Output, Fault> {
        let _slot = self.run_slots.acquire().await.map_err(Fault::unavailable)?;
        exchange::run(&self.jail, self.limits, code, input).await
    }
}
