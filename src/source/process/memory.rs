//! Keeps the child's memory within bounds.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Room for what DuckDB's own limit does not count: the stacks of its threads, results on their way
/// out, and the readers of files.
const HEADROOM_BYTES: u64 = 768 << 20;

/// Sets a hard cap on this process, a quarter above DuckDB's own limit plus some headroom.
pub fn cap(duckdb_limit: u64) {
    let hard_cap = (duckdb_limit + duckdb_limit / 4).saturating_add(HEADROOM_BYTES);
    if let Err(error) = lower_limit(Resource::Data, hard_cap) {
        eprintln!("warning: the engine's memory has no hard cap: {error}");
    }
    // A core file would hold the data.
    let _ = lower_limit(Resource::Core, 0);
    // If Linux must kill something, it should be this process and not the server.
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
}

fn lower_limit(resource: Resource, bytes: u64) -> rustix::io::Result<()> {
    let current = getrlimit(resource).current.unwrap_or(u64::MAX);
    let lowered = Some(current.min(bytes));
    let limit = Rlimit {
        current: lowered,
        maximum: lowered,
    };
    setrlimit(resource, limit)
}

/// Loading frees more memory than it keeps, and glibc would hold on to it.
pub fn release_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, and glibc allows it from any thread at any time.
    unsafe {
        libc::malloc_trim(0);
    }
}
