//! One run: waits for the jail, sends it the code and the rows, and collects what comes back within the limits.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe::{Receiver, Sender};
use tokio::time::{sleep, timeout};

use super::jail::Jail;
use super::process::{Pipes, Process};
use super::{Fault, Limits, Output, reply};
use crate::domain::Table;
use crate::domain::text::clip;

const START_DEADLINE: Duration = Duration::from_secs(60);
const ROWS_PER_BATCH: usize = 2000;
const KEPT_PRINTED_BYTES: usize = 4000;
const MAX_TEMP_FILES: u64 = 1000;

pub async fn run(jail: &Jail, limits: Limits, code: &str, input: &Table) -> Result<Output, Fault> {
    let (_process, mut pipes) = Process::spawn(jail, limits)
        .await
        .map_err(Fault::unavailable)?;
    let ready = timeout(START_DEADLINE, until_ready(&mut pipes)).await;
    let inside = ready.map_err(|_| Fault::unavailable("Python took too long to start."))??;

    let Pipes {
        request,
        mut reply,
        mut printed,
        ..
    } = pipes;
    let sending = async {
        // A jail that stops reading has died or failed, and its reply says which.
        _ = send(request, limits, code, input).await;
        Ok(())
    };
    let replying = read_within(&mut reply, limits.output_bytes, Fault::result_too_large);
    let printing = read_within(&mut printed, limits.output_bytes, Fault::too_much_printed);
    let ((), reply, printed) = tokio::select! {
        ended = async { tokio::try_join!(sending, replying, printing) } => ended?,
        () = sleep(limits.time) => return Err(Fault::timeout(limits)),
        () = until_too_many_files(&inside) => return Err(Fault::too_many_files()),
    };

    let printed = clip(&String::from_utf8_lossy(&printed), KEPT_PRINTED_BYTES).into_owned();
    let table = reply::read(&reply, code, limits).map_err(|fault| fault.with_printed(&printed))?;
    Ok(Output { table, printed })
}

/// Returns the jail's folder in /proc. No code is sent before this, so a jail orphaned while it starts runs none.
async fn until_ready(pipes: &mut Pipes) -> Result<PathBuf, Fault> {
    #[derive(Deserialize)]
    #[serde(rename_all = "kebab-case")]
    struct Info {
        child_pid: u32,
    }

    if pipes.reply.read_u8().await.is_err() {
        let mut complaint = Vec::new();
        pipes
            .printed
            .read_to_end(&mut complaint)
            .await
            .map_err(Fault::unavailable)?;
        return Err(Fault::unavailable(String::from_utf8_lossy(&complaint)));
    }
    let mut info = Vec::new();
    pipes
        .info
        .read_to_end(&mut info)
        .await
        .map_err(Fault::unavailable)?;
    let info: Info = serde_json::from_slice(&info).map_err(Fault::unavailable)?;
    let inside = PathBuf::from(format!("/proc/{}", info.child_pid));
    check_from_outside(&inside)
        .map_err(|cause| Fault::unavailable(format!("{}: {cause}", inside.display())))?;
    Ok(inside)
}

/// The code may not open a socket, so it cannot look at its own network. A new one has no route out of loopback.
fn check_from_outside(inside: &Path) -> io::Result<()> {
    for namespace in ["ns/net", "ns/pid", "ns/mnt", "ns/ipc", "ns/user"] {
        if inside.join(namespace).read_link()?
            == Path::new("/proc/self").join(namespace).read_link()?
        {
            return Err(io::Error::other(format!(
                "the jail shares the host's {namespace}"
            )));
        }
    }
    count_temp_files(inside).map(drop)
}

/// Empty files take kernel memory and none of the folder's size, and bubblewrap cannot cap their number.
async fn until_too_many_files(inside: &Path) {
    while !count_temp_files(inside).is_ok_and(|files| files > MAX_TEMP_FILES) {
        sleep(Duration::from_millis(50)).await;
    }
}

fn count_temp_files(inside: &Path) -> io::Result<u64> {
    let folder = rustix::fs::statvfs(inside.join("root/tmp"))?;
    Ok(folder.f_files.saturating_sub(folder.f_ffree))
}

async fn send(mut pipe: Sender, limits: Limits, code: &str, input: &Table) -> io::Result<()> {
    let request = json!({
        "code": code,
        "columns": input.columns,
        "memory_bytes": limits.memory_bytes,
        // Only binds if Causette is suspended, and cannot keep time itself.
        "cpu_seconds": limits.time.as_secs().saturating_add(START_DEADLINE.as_secs()),
        "result_rows": limits.result_rows,
        "result_columns": reply::MAX_COLUMNS,
    });
    pipe.write_all(&json_line(&request)?).await?;
    for batch in input.rows.chunks(ROWS_PER_BATCH) {
        pipe.write_all(&json_line(&batch)?).await?;
    }
    Ok(())
}

fn json_line(document: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(document)?;
    line.push(b'\n');
    Ok(line)
}

async fn read_within(
    pipe: &mut Receiver,
    max_bytes: usize,
    excess: fn() -> Fault,
) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    pipe.take((max_bytes as u64).saturating_add(1))
        .read_to_end(&mut bytes)
        .await
        .map_err(|_| Fault::crashed())?;
    if bytes.len() > max_bytes {
        Err(excess())
    } else {
        Ok(bytes)
    }
}
