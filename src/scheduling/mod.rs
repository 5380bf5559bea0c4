//! Shares the server between people: places in its pools, and processor time.

mod fair_pool;
mod threads;

pub use self::fair_pool::{FairPool, Place};
pub use self::threads::{ThreadId, in_background, off_workers, sized};
