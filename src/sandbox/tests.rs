//! Runs the real jail, with the environment that `causette python-setup` makes.

mod data;

use std::io::ErrorKind;
use std::net::TcpListener;
use std::num::NonZeroUsize;
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::*;
use crate::domain::random_id;
use crate::testing::step;

fn cache() -> PathBuf {
    let home_cache = || env::home_dir().unwrap().join(".cache");
    env::var_os("XDG_CACHE_HOME")
        .map_or_else(home_cache, PathBuf::from)
        .join("causette")
}

/// The time is long enough that a busy machine fails no test.
fn generous_limits() -> Limits {
    Limits {
        time: Duration::from_secs(300),
        ..Limits::default()
    }
}

/// The start-up check is slow, so all tests share one jail that has passed it.
async fn sandbox(limits: Limits) -> Sandbox {
    static STARTED: OnceCell<Sandbox> = OnceCell::const_new();
    let started = STARTED
        .get_or_init(async || Sandbox::start(&cache(), generous_limits()).await.unwrap())
        .await;
    Sandbox {
        jail: started.jail.clone(),
        limits,
        run_slots: Arc::new(Semaphore::new(limits.concurrent_runs.get())),
        input_slots: FairPool::new(1, 0),
    }
}

async fn run_on(code: &str, input: &Table) -> Table {
    sandbox(generous_limits())
        .await
        .run(code, input)
        .await
        .unwrap()
        .table
}

async fn run(code: &str) -> Table {
    run_on(code, &Table::default()).await
}

async fn fault(code: &str) -> Fault {
    sandbox(generous_limits())
        .await
        .run(code, &Table::default())
        .await
        .unwrap_err()
}

fn table(columns: &[&str], rows: Value) -> Table {
    step(columns, rows).table
}

/// Asserts that each expression raises an error.
async fn assert_refused(attempts: &[&str]) {
    let code = "import ctypes, os, resource, socket, subprocess, threading
result = []
for attempt in df.attempt:
    try:
        eval(attempt)
        result.append(attempt)
    except (OSError, RuntimeError, ValueError):
        pass";
    let rows = attempts.iter().map(|attempt| json!([attempt])).collect();
    assert_eq!(
        json!(run_on(code, &table(&["attempt"], rows)).await.rows),
        json!([])
    );
}

/// Code that never ends. It first makes a file named `mark`, by which its jail can be found from outside.
fn endless_code(mark: &str) -> String {
    format!("open('/tmp/{mark}', 'w')\nwhile True: __import__('time').sleep(1)")
}

/// The /proc folders of the descendants of `process`. Any of them may end while it is being read.
fn descendants(process: &Path) -> Vec<PathBuf> {
    let Ok(threads) = fs::read_dir(process.join("task")) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for thread in threads.flatten() {
        let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        for id in children.split_whitespace() {
            let child = Path::new("/proc").join(id);
            found.extend(descendants(&child));
            found.push(child);
        }
    }
    found
}

fn holds_mark(process: &Path, mark: &str) -> bool {
    process.join("root/tmp").join(mark).exists()
}

async fn until(condition: impl Fn() -> bool) {
    let polling = async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(generous_limits().time, polling)
        .await
        .expect("it never happened");
}

/// The processes in the jail that runs `endless_code(mark)`, once it does.
async fn jailed(mark: &str) -> Vec<PathBuf> {
    let marked = || -> Vec<_> {
        descendants(Path::new("/proc/self"))
            .into_iter()
            .filter(|process| holds_mark(process, mark))
            .collect()
    };
    until(|| !marked().is_empty()).await;
    marked()
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn a_missing_environment_names_the_command_that_makes_it() {
    let empty = tempfile::tempdir().unwrap();
    let error = Sandbox::start(empty.path(), generous_limits())
        .await
        .unwrap_err();
    assert!(
        error.to_string().contains("causette python-setup"),
        "{error}"
    );
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn installing_again_changes_nothing() {
    let installed_at = |folder: PathBuf| {
        fs::metadata(folder.join(environment::MARKER))
            .unwrap()
            .modified()
            .unwrap()
    };
    let before = installed_at(cache().join("python"));
    assert_eq!(installed_at(install(&cache()).await.unwrap()), before);
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn the_hosts_files_are_out_of_reach() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert_refused(&[
        &format!("open({:?})", file.path()),
        &format!("os.listdir({:?})", cache()),
        "os.stat('/usr/bin/env')",
        "open('/proc/1/environ')",
        "open('/packages/new.py', 'w')",
        "open(os.__file__, 'a')",
        "open('/causette/runner.py', 'a')",
        "os.makedirs('/dev/shm/new')",
    ])
    .await;
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn the_hosts_environment_is_hidden_and_each_run_starts_afresh() {
    let code = "import os
result = {*os.environ, *os.listdir('/tmp')} & {'PATH', 'HOME', 'leftover'}
open('/tmp/leftover', 'w')";
    for _ in 0..2 {
        assert!(run(code).await.rows.is_empty());
    }
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn no_listener_can_be_reached() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("socket");
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let unix = UnixListener::bind(&path).unwrap();
    assert_refused(&[
        &format!(
            "socket.socket().connect(('127.0.0.1', {}))",
            tcp.local_addr().unwrap().port()
        ),
        &format!("socket.socket(socket.AF_UNIX).connect({path:?})"),
    ])
    .await;
    tcp.set_nonblocking(true).unwrap();
    unix.set_nonblocking(true).unwrap();
    assert_eq!(tcp.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert_eq!(unix.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn no_process_or_thread_can_be_started() {
    assert_refused(&[
        "os.fork() or os._exit(0)",
        "os.posix_spawn('/proc/self/exe', ['python', '-V'], {})",
        "subprocess.run(['/proc/self/exe', '-V'])",
        "threading.Thread().start()",
    ])
    .await;
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn loops_and_sleeps_are_stopped() {
    let sandbox = sandbox(Limits {
        time: Duration::from_millis(500),
        ..generous_limits()
    })
    .await;
    for code in ["while True: pass", "import time\ntime.sleep(1e6)"] {
        assert_eq!(
            sandbox.run(code, &Table::default()).await.unwrap_err().kind,
            FaultKind::Timeout
        );
    }
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn memory_is_capped() {
    let sandbox = sandbox(Limits {
        memory_bytes: 512 << 20,
        ..generous_limits()
    })
    .await;
    for code in [
        "result = np.ones(1 << 27).sum()",
        "kept = [b'x' * (n + 100_000) for n in range(10_000)]",
    ] {
        assert_eq!(
            sandbox.run(code, &Table::default()).await.unwrap_err().kind,
            FaultKind::Memory
        );
    }
    assert_refused(&[
        "os.fstat(ctypes.CDLL(None).memfd_create(b'm', 0))",
        "os.pipe()",
        "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
    ])
    .await;
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn the_temporary_folder_is_capped() {
    assert!(
        fault("open('/tmp/big', 'wb').write(bytes(64 << 20))")
            .await
            .message
            .contains("No space left")
    );
    let many_files = "for n in range(5000): open(f'/tmp/{n}', 'w').close()\nwhile True: pass";
    assert_eq!(fault(many_files).await, Fault::too_many_files());
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn output_is_capped() {
    assert_eq!(
        fault("while True: print('x' * 1000)").await,
        Fault::too_much_printed()
    );
    assert_eq!(
        fault("import os\nwhile True: os.write(2, bytes(1000))").await,
        Fault::too_much_printed()
    );
    assert_eq!(
        fault("result = 'x' * 5_000_000").await,
        Fault::result_too_large()
    );

    let sandbox = sandbox(Limits {
        result_rows: 3,
        ..generous_limits()
    })
    .await;
    for (count, truncated) in [(3, false), (4, true)] {
        let code = format!("print('é' * 100_000)\nresult = range({count})");
        let output = sandbox.run(&code, &Table::default()).await.unwrap();
        assert_eq!(
            (output.table.rows.len(), output.table.truncated),
            (3, truncated)
        );
        assert_eq!(output.printed, "é".repeat(2000) + "…");
    }
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn cancelling_kills_the_jail_and_frees_its_slot() {
    let sandbox = sandbox(Limits {
        concurrent_runs: NonZeroUsize::MIN,
        ..generous_limits()
    })
    .await;
    let mark = random_id();
    let input = Table::default();
    let code = endless_code(&mark);
    let mut running = Box::pin(sandbox.run(&code, &input));
    let processes = tokio::select! {
        ended = &mut running => panic!("{ended:?}"),
        processes = jailed(&mark) => processes,
    };
    assert_eq!(sandbox.run_slots.available_permits(), 0);
    drop(running);
    until(|| !processes.iter().any(|process| holds_mark(process, &mark))).await;
    sandbox.run("result = 1", &input).await.unwrap();
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn the_jail_dies_with_its_parent() {
    // The parent is this same test, in a process of its own.
    if let Ok(mark) = env::var("SANDBOX_TEST_MARK") {
        run(&endless_code(&mark)).await;
    }
    let mark = random_id();
    let mut command = tokio::process::Command::new(env::current_exe().unwrap());
    command
        .args(["--ignored", "the_jail_dies_with_its_parent"])
        .env("SANDBOX_TEST_MARK", &mark);
    let mut parent = command
        .stdout(std::process::Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let processes = jailed(&mark).await;
    parent.kill().await.unwrap();
    until(|| !processes.iter().any(|process| holds_mark(process, &mark))).await;
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn an_exception_shows_the_codes_own_lines_and_is_redacted() {
    let missing = fault("def pick():\n    return df['secret']\nresult = pick()").await;
    assert_eq!(
        missing.message,
        "Line 3: result = pick()\nLine 2: return df['secret']\nKeyError: 'secret'"
    );
    assert_eq!(missing.redacted, "KeyError at line 2");
    for (code, redacted) in [
        (
            "print('secret')\nraise type('secret', (ValueError,), {})('secret')",
            "ValueError at line 2",
        ),
        (
            "raise SyntaxError('secret', ('<code>', 4242, 1, 'secret'))",
            "SyntaxError",
        ),
        ("a = 1\nb = (", "SyntaxError at line 2"),
        ("result = object()", "TypeError"),
    ] {
        assert_eq!(fault(code).await.redacted, redacted);
    }
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn a_run_without_a_result_says_why() {
    assert_eq!(
        fault("print(42)").await,
        Fault::no_result().with_printed("42")
    );
    for code in [
        "import os\nos._exit(42)",
        "import os\nos.abort()",
        "import os\nos.write(3, b'{')\nresult = 1",
    ] {
        assert_eq!(fault(code).await, Fault::crashed());
    }
}
