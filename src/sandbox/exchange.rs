//! One run: waits for the jail, sends it the code and the rows, and collects what comes back within the limits.

use std::io;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe::{Receiver, Sender};
use tokio::time::{sleep, timeout};

use super::inspection::JailView;
use super::jail::Jail;
use super::process::{Pipes, Process};
use super::{Fault, Limits, Output, reply};
use crate::domain::text::clip;
use crate::domain::{Column, Table, rows_in_utc};

const START_DEADLINE: Duration = Duration::from_secs(60);
const ROWS_PER_BATCH: usize = 2000;
const KEPT_PRINTED_BYTES: usize = 4000;

/// The first line that `runner.py` reads.
#[derive(Serialize)]
struct Request<'a> {
    code: &'a str,
    columns: &'a [Column],
    memory_bytes: usize,
    /// Only reached if Causette is suspended, and so cannot stop the code itself.
    cpu_seconds: u64,
    result_rows: usize,
    result_columns: usize,
}

/// What bubblewrap writes to its `--info-fd`.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct BubblewrapInfo {
    child_pid: u32,
}

pub async fn run(jail: &Jail, limits: Limits, code: &str, input: &Table) -> Result<Output, Fault> {
    // The jail is killed when `_process` is dropped, however this function ends.
    let (_process, mut pipes) = Process::spawn(jail, limits)
        .await
        .map_err(Fault::unavailable)?;
    let view = match timeout(START_DEADLINE, until_ready(&mut pipes)).await {
        Ok(ready) => ready?,
        Err(_elapsed) => return Err(Fault::unavailable("Python took too long to start.")),
    };

    let sending = async {
        // A jail that stops reading has died or failed, and its reply says which.
        let _ = send(pipes.request, limits, code, input).await;
        Ok(())
    };
    let max_bytes = limits.output_bytes;
    let replying = read_at_most(pipes.reply, max_bytes, Fault::result_too_large);
    let printing = read_at_most(pipes.printed, max_bytes, Fault::too_much_printed);
    let exchanging = async { tokio::try_join!(sending, replying, printing) };
    let ((), reply, printed) = tokio::select! {
        outcome = exchanging => outcome?,
        () = sleep(limits.time) => return Err(Fault::timeout(limits)),
        () = view.until_too_many_files() => return Err(Fault::too_many_files()),
    };

    let printed = clip(&String::from_utf8_lossy(&printed), KEPT_PRINTED_BYTES).into_owned();
    let table = reply::read(&reply, code, limits).map_err(|fault| fault.with_printed(&printed))?;
    Ok(Output { table, printed })
}

/// Waits for the runner's first byte, and checks the jail from outside. No code is sent before that, so a jail that
/// loses its parent while it starts runs none.
async fn until_ready(pipes: &mut Pipes) -> Result<JailView, Fault> {
    if pipes.reply.read_u8().await.is_err() {
        let error_output = read_all(&mut pipes.printed).await?;
        return Err(Fault::unavailable(String::from_utf8_lossy(&error_output)));
    }
    let info = read_all(&mut pipes.info).await?;
    let info: BubblewrapInfo = serde_json::from_slice(&info).map_err(Fault::unavailable)?;
    JailView::checked(info.child_pid)
}

/// Closes the pipe at the end, which tells the runner that there are no more rows.
async fn send(mut pipe: Sender, limits: Limits, code: &str, input: &Table) -> io::Result<()> {
    let request = Request {
        code,
        columns: &input.columns,
        memory_bytes: limits.memory_bytes,
        cpu_seconds: limits.time.saturating_add(START_DEADLINE).as_secs(),
        result_rows: limits.result_rows,
        result_columns: reply::MAX_COLUMNS,
    };
    pipe.write_all(&json_line(&request)?).await?;
    for batch in input.rows.chunks(ROWS_PER_BATCH) {
        let batch = rows_in_utc(batch, &input.columns);
        pipe.write_all(&json_line(&batch)?).await?;
    }
    Ok(())
}

fn json_line(document: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(document)?;
    line.push(b'\n');
    Ok(line)
}

/// Has no limit, so it is only for what is written before the code is sent.
async fn read_all(pipe: &mut Receiver) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    pipe.read_to_end(&mut bytes)
        .await
        .map_err(Fault::unavailable)?;
    Ok(bytes)
}

async fn read_at_most(
    pipe: Receiver,
    max_bytes: usize,
    too_much: fn() -> Fault,
) -> Result<Vec<u8>, Fault> {
    // One more byte is enough to tell that the limit was passed.
    let mut limited = pipe.take((max_bytes as u64).saturating_add(1));
    let mut bytes = Vec::new();
    limited
        .read_to_end(&mut bytes)
        .await
        .map_err(|_| Fault::crashed())?;
    if bytes.len() > max_bytes {
        return Err(too_much());
    }
    Ok(bytes)
}
