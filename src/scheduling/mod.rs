//! Shares the server between people: places in its pools, and processor time.

mod fair_pool;
mod priority;
mod threads;

pub use self::fair_pool::{FairPool, Place};
pub use self::priority::{Priority, ThreadId};
pub use self::threads::{in_background, off_workers, sized, sized_off_workers};
