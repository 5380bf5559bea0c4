//! Shares the server between people: places in its pools, processor time, and processes.

mod child;
mod fair_pool;
mod priority;
mod threads;

pub use self::child::OwnedChild;
pub use self::fair_pool::{FairPool, Place};
pub use self::priority::{Priority, ThreadId};
pub use self::threads::{in_background, off_workers, sized, sized_off_workers};
