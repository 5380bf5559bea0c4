//! What one run may use. Processes are not a setting: the code gets one, with one thread.

use std::num::NonZeroUsize;
use std::time::Duration;

const MEBIBYTE: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// By the clock, from when the rows start to be sent.
    pub time: Duration,
    /// Address space, of which Python and its libraries take 200 MiB or more.
    pub memory_bytes: usize,
    pub temp_bytes: NonZeroUsize,
    /// For the result, and again for what is printed. Past it, the code is killed.
    pub output_bytes: usize,
    /// Past it, the result is cut and marked as truncated.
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
