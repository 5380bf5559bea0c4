//! The start-up check: runs code that tries each wall of the jail, the same way that a model's code is run.

use std::time::Duration;

use super::jail::Jail;
use super::{Fault, FaultKind, Limits, SandboxError, exchange};
use crate::domain::{Column, Table, cell_text};

const PROBE: &str = include_str!("python/probe.py");

pub async fn prove(jail: &Jail, limits: Limits) -> Result<(), SandboxError> {
    // Importing every library from a cold disk may take longer than a run is given.
    let patient = Limits {
        time: Duration::from_secs(120),
        ..limits
    };
    probe(
        jail,
        Limits {
            result_rows: usize::MAX,
            ..patient
        },
    )
    .await?;
    let brief = Limits {
        time: Duration::from_millis(50),
        ..limits
    };
    tokio::try_join!(
        expect_stop(jail, brief, "while True: pass", FaultKind::Timeout),
        expect_stop(
            jail,
            patient,
            "while True: print('x' * 65536)",
            FaultKind::Flood
        ),
    )?;
    Ok(())
}

async fn probe(jail: &Jail, limits: Limits) -> Result<(), SandboxError> {
    let host_file =
        tempfile::NamedTempFile::new().map_err(SandboxError::file(&std::env::temp_dir()))?;
    let (columns, row) = [
        ("host_file", host_file.path().display().to_string()),
        ("memory_bytes", limits.memory_bytes.to_string()),
        ("temp_bytes", limits.temp_bytes.to_string()),
    ]
    .into_iter()
    .map(|(name, value)| {
        (
            Column {
                name: name.into(),
                sql_type: "VARCHAR".into(),
            },
            value.into(),
        )
    })
    .unzip();
    let input = Table {
        columns,
        rows: vec![row],
        ..Table::default()
    };

    let output = exchange::run(jail, limits, PROBE, &input)
        .await
        .map_err(|fault| diagnose(jail, fault))?;
    let breaches: Vec<_> = output.table.rows.iter().flatten().map(cell_text).collect();
    if breaches.is_empty() {
        Ok(())
    } else {
        Err(SandboxError::Breached(breaches.join(", ")))
    }
}

async fn expect_stop(
    jail: &Jail,
    limits: Limits,
    code: &str,
    expected: FaultKind,
) -> Result<(), SandboxError> {
    match exchange::run(jail, limits, code, &Table::default()).await {
        Err(fault) if fault.kind == expected => Ok(()),
        Err(fault) => Err(diagnose(jail, fault)),
        Ok(_) => Err(SandboxError::Breached(format!("run `{code}` to its end"))),
    }
}

fn diagnose(jail: &Jail, Fault { message, .. }: Fault) -> SandboxError {
    let bubblewrap_says =
        |words: &[&str]| message.starts_with("bwrap:") && words.iter().any(|w| message.contains(w));
    if bubblewrap_says(&["Unknown option"]) {
        SandboxError::OldBubblewrap(message)
    } else if bubblewrap_says(&[
        "namespace",
        "uid map",
        "loopback",
        "Operation not permitted",
    ]) {
        SandboxError::NoNamespaces(message)
    } else {
        SandboxError::Broken {
            reason: message,
            folder: jail.environment.folder.clone(),
        }
    }
}
