//! What one run may use. The number of processes is not a setting: the code always gets one, with one thread.

use std::num::NonZeroUsize;
use std::time::Duration;

pub const MEBIBYTE: usize = 1024 * 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// Elapsed time, counted from when the rows start to be sent.
    pub time: Duration,
    /// Address space, of which Python and its libraries take 200 MiB or more.
    pub memory_bytes: usize,
    /// The size of the jail's /tmp.
    pub temp_bytes: NonZeroUsize,
    /// Applies separately to the result and to what is printed. Code that exceeds it is killed.
    pub output_bytes: usize,
    /// A longer result is cut, and marked as truncated.
    pub result_rows: usize,
    pub concurrent_runs: NonZeroUsize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(30),
            memory_bytes: 2048 * MEBIBYTE,
            temp_bytes: const { NonZeroUsize::new(32 * MEBIBYTE).unwrap() },
            output_bytes: 4 * MEBIBYTE,
            result_rows: 10_000,
            concurrent_runs: const { NonZeroUsize::new(2).unwrap() },
        }
    }
}
