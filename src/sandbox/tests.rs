//! Runs the real jail, with the environment that `causette python-setup` makes.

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

/// Long enough that a busy machine fails no test.
fn patient() -> Limits {
    Limits {
        time: Duration::from_secs(300),
        ..Limits::default()
    }
}

/// The start-up check is paid once for all tests.
async fn sandbox(limits: Limits) -> Sandbox {
    static STARTED: OnceCell<Sandbox> = OnceCell::const_new();
    let started = STARTED
        .get_or_init(async || Sandbox::start(&cache(), patient()).await.unwrap())
        .await;
    Sandbox {
        jail: started.jail.clone(),
        limits,
        slots: Arc::new(Semaphore::new(limits.concurrent_runs.get())),
        inputs: Arc::new(Semaphore::new(1)),
    }
}

async fn run_on(code: &str, input: &Table) -> Table {
    sandbox(patient())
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
    sandbox(patient())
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

fn endless_code(mark: &str) -> String {
    format!("open('/tmp/{mark}', 'w')\nwhile True: __import__('time').sleep(1)")
}

/// The /proc folders of the descendants of `process`.
fn descendants(process: &Path) -> Vec<PathBuf> {
    let threads = fs::read_dir(process.join("task"))
        .into_iter()
        .flatten()
        .flatten();
    let lists: Vec<_> = threads
        .flat_map(|thread| fs::read_to_string(thread.path().join("children")))
        .collect();
    let children = lists
        .iter()
        .flat_map(|list| list.split_whitespace())
        .map(|id| Path::new("/proc").join(id));
    children
        .flat_map(|child| [descendants(&child), vec![child]].concat())
        .collect()
}

fn holds_mark(process: &Path, mark: &str) -> bool {
    process.join("root/tmp").join(mark).exists()
}

async fn until(is_so: impl Fn() -> bool) {
    let polling = async {
        while !is_so() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(patient().time, polling)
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
    let error = Sandbox::start(empty.path(), patient()).await.unwrap_err();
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
    let (tcp, unix) = (
        TcpListener::bind("127.0.0.1:0").unwrap(),
        UnixListener::bind(&path).unwrap(),
    );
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
        ..patient()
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
        ..patient()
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
        ..patient()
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
        ..patient()
    })
    .await;
    let (mark, input) = (random_id(), Table::default());
    let code = endless_code(&mark);
    let mut running = Box::pin(sandbox.run(&code, &input));
    let processes = tokio::select! {
        ended = &mut running => panic!("{ended:?}"),
        processes = jailed(&mark) => processes,
    };
    assert_eq!(sandbox.slots.available_permits(), 0);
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

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn cells_come_back_as_they_went() {
    let columns = [
        "n BIGINT",
        "huge HUGEINT",
        "x DOUBLE",
        "ok BOOLEAN",
        "day DATE",
        "at TIMESTAMP",
        "utc TIMESTAMP WITH TIME ZONE",
        "text",
    ];
    let rows = json!([
        [
            "9007199254740993",
            "18446744073709551616",
            0.1,
            true,
            "0001-01-01",
            "2024-02-29T10:00:00.000250",
            "2024-02-29T10:00:00Z",
            "'''\n\"é\u{2028}"
        ],
        [
            -1,
            1,
            "-Infinity",
            false,
            "9999-12-31",
            "1500-01-01T00:00:00",
            "1970-01-01T00:00:00Z",
            "NaN"
        ],
        [null, null, null, null, null, null, null, null],
    ]);
    let input = table(&columns, rows);
    assert_eq!(run_on("result = df", &input).await, input);
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn columns_arrive_typed_even_with_no_rows() {
    let columns = [
        "n INTEGER",
        "n UTINYINT",
        "price DECIMAL(9,2)",
        "x FLOAT",
        "ok BOOLEAN",
        "day DATE",
        "list DATE[]",
    ];
    let rows = json!([[1, null, "1.50", "NaN", true, "infinity", ["2024-01-01"]]]);
    for (rows, second) in [(rows, "float64"), (json!([]), "int64")] {
        let types = run_on(
            "result = ' '.join(f'{k}:{v}' for k, v in df.dtypes.items())",
            &table(&columns, rows),
        )
        .await;
        let expected = format!(
            "n:int64 n_1:{second} price:float64 x:float64 ok:bool day:datetime64[us] list:object"
        );
        assert_eq!(types.rows, [[expected]]);
    }
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn every_usual_result_becomes_a_table() {
    let input = table(
        &["city", "day DATE", "t DOUBLE"],
        json!([["Lyon", "2023-01-15", 1.0], ["Nice", "2023-02-15", 3.0]]),
    );
    let cases: [(&str, &[&str], Value); 15] = [
        ("np.float32(0.1)", &["result DOUBLE"], json!([[0.1]])),
        ("np.array([1, 2])", &["value BIGINT"], json!([[1], [2]])),
        ("df[df.t > 2][['city']]", &["city"], json!([["Nice"]])),
        (
            "df.t.agg(['min', 'max'])",
            &["index", "t DOUBLE"],
            json!([["min", 1.0], ["max", 3.0]]),
        ),
        (
            "df.groupby(df.day.dt.year).size()",
            &["day BIGINT", "value BIGINT"],
            json!([[2023, 2]]),
        ),
        (
            "df.set_index('day').t.resample('YS').mean()",
            &["day DATE", "t DOUBLE"],
            json!([["2023-01-01", 2.0]]),
        ),
        (
            "df[:1].groupby(['city', df.day.dt.to_period('M')]).agg({'t': ['min', 'count']})",
            &["city", "day DATE", "t_min DOUBLE", "t_count BIGINT"],
            json!([["Lyon", "2023-01-01", 1.0, 1]]),
        ),
        (
            "{'n': np.int64(2), 'ci': (0.5, 1.5), 'ok': np.True_, 'p': np.nan}",
            &[
                "n BIGINT",
                "ci_low DOUBLE",
                "ci_high DOUBLE",
                "ok BOOLEAN",
                "p",
            ],
            json!([[2, 0.5, 1.5, true, null]]),
        ),
        (
            "{'ci': (0.5, 1.5)}",
            &["ci_low DOUBLE", "ci_high DOUBLE"],
            json!([[0.5, 1.5]]),
        ),
        (
            "{'a': [1, 2], 'b': df.t}",
            &["a BIGINT", "b DOUBLE"],
            json!([[1, 1.0], [2, 3.0]]),
        ),
        (
            "{'x': {'n': 1}, 'y': {'n': 2}}",
            &["name", "n BIGINT"],
            json!([["x", 1], ["y", 2]]),
        ),
        (
            "[{'a': 1}, {'a': 2.5, 'b': 'z'}]",
            &["a DOUBLE", "b"],
            json!([[1.0, null], [2.5, "z"]]),
        ),
        (
            "pd.cut(df.t, [0, 5]).value_counts()",
            &["t", "count BIGINT"],
            json!([["(0, 5]", 2]]),
        ),
        (
            "pd.Series([7, 7, 4]).value_counts()",
            &["index BIGINT", "count BIGINT"],
            json!([[7, 2], [4, 1]]),
        ),
        ("df[:0]", &["city", "day TIMESTAMP", "t DOUBLE"], json!([])),
    ];
    for (result, columns, rows) in cases {
        assert_eq!(
            run_on(&format!("result = {result}"), &input).await,
            table(columns, rows),
            "{result}"
        );
    }
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn a_regression_gives_its_confidence_interval() {
    let code = "import statsmodels.formula.api as smf
fit = smf.ols('y ~ x', df).fit()
result = {'slope': fit.params['x'].round(3), 'ci': fit.conf_int().loc['x'].round(3)}";
    let rows = json!([
        [1, "2.0"],
        [2, "4.0"],
        [3, "5.0"],
        [4, "4.0"],
        [5, "5.0"],
        [null, "9.0"]
    ]);
    // 0.6 ± 3.182 × √0.08, where 3.182 is Student's t for three degrees of freedom.
    let expected = table(
        &["slope DOUBLE", "ci_low DOUBLE", "ci_high DOUBLE"],
        json!([[0.6, -0.3, 1.5]]),
    );
    assert_eq!(
        run_on(code, &table(&["x INTEGER", "y DECIMAL(2,1)"], rows)).await,
        expected
    );
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn the_usual_analyses_need_nothing_that_is_forbidden() {
    let code = "from scipy import cluster, fft, stats
from statsmodels.tsa.api import ARIMA, STL
months = pd.date_range('2000', periods=120, freq='MS', tz='Europe/Paris')
y = pd.Series(np.random.default_rng(2026).normal(size=120), months)
STL(y).fit(), ARIMA(y, order=(1, 0, 0)).fit().forecast(3), fft.rfft(y.values), cluster.vq.kmeans2(y.values, 2)
np.linalg.svd(np.ones((300, 300)) @ np.ones((300, 300)))
result = stats.pearsonr(range(120), y)";
    let names: Vec<_> = run(code)
        .await
        .columns
        .into_iter()
        .map(|column| column.name)
        .collect();
    assert_eq!(names, ["statistic", "pvalue", "correlation"]);
}

#[tokio::test]
#[ignore = "needs bubblewrap and the Python environment"]
async fn half_a_million_rows_arrive() {
    let mut input = table(&["n BIGINT", "x DOUBLE", "city", "at TIMESTAMP"], json!([]));
    input.rows = (0..500_000)
        .map(|n| {
            vec![
                n.into(),
                0.5.into(),
                "Lyon".into(),
                "2023-08-24T15:00:00".into(),
            ]
        })
        .collect();
    assert_eq!(
        run_on("result = df.n.sum()", &input).await.rows,
        [[124_999_750_000_i64]]
    );
}
