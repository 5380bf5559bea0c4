//! The start-up check. It runs code that tries to break each restriction, the same way that a model's code is run.

use std::time::Duration;
use std::{env, fs};

use tempfile::NamedTempFile;

use super::jail::Jail;
use super::{Fault, FaultKind, Limits, SandboxError, exchange};
use crate::domain::{Column, Table, cell_text};

const PROBE: &str = include_str!("python/probe.py");
const ENDLESS_LOOP: &str = "while True: pass";
const ENDLESS_PRINTING: &str = "while True: print('x' * 65536)";

/// Importing every library from a cold disk may take longer than a normal run is given.
const LONG_TIME: Duration = Duration::from_secs(120);
const SHORT_TIME: Duration = Duration::from_millis(50);

/// bubblewrap's errors contain one of these when the system does not let it create namespaces.
const NAMESPACE_ERRORS: &[&str] = &[
    "namespace",
    "uid map",
    "loopback",
    "Operation not permitted",
];

const APPARMOR_RESTRICTION: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

pub async fn run(jail: &Jail, limits: Limits) -> Result<(), SandboxError> {
    let long = Limits {
        time: LONG_TIME,
        ..limits
    };
    let short = Limits {
        time: SHORT_TIME,
        ..limits
    };
    probe(jail, long).await?;
    tokio::try_join!(
        expect_fault(jail, short, ENDLESS_LOOP, FaultKind::Timeout),
        expect_fault(jail, long, ENDLESS_PRINTING, FaultKind::Flood),
    )?;
    Ok(())
}

async fn probe(jail: &Jail, mut limits: Limits) -> Result<(), SandboxError> {
    // The result has one row for each breach, and none may be cut off.
    limits.result_rows = usize::MAX;
    let host_file = NamedTempFile::new().map_err(SandboxError::file(&env::temp_dir()))?;
    let input = probe_input(&host_file, limits);

    let output = exchange::run(jail, limits, PROBE, &input)
        .await
        .map_err(|fault| diagnose(jail, fault))?;
    let breaches: Vec<_> = output.table.rows.iter().flatten().map(cell_text).collect();
    if !breaches.is_empty() {
        return Err(SandboxError::Breached(breaches.join(", ")));
    }
    Ok(())
}

/// One row, which tells the probe what to try.
fn probe_input(host_file: &NamedTempFile, limits: Limits) -> Table {
    let text_column = |name: &str| Column {
        name: name.into(),
        sql_type: "VARCHAR".into(),
    };
    Table {
        columns: vec![
            text_column("host_file"),
            text_column("memory_bytes"),
            text_column("temp_bytes"),
        ],
        rows: vec![vec![
            host_file.path().display().to_string().into(),
            limits.memory_bytes.to_string().into(),
            limits.temp_bytes.to_string().into(),
        ]],
        ..Table::default()
    }
}

async fn expect_fault(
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

/// Turns an unexpected fault into an error that says what to repair.
fn diagnose(jail: &Jail, fault: Fault) -> SandboxError {
    let restriction = fs::read_to_string(APPARMOR_RESTRICTION).unwrap_or_default();
    bubblewrap_error(&fault.message, restriction.trim() == "1").unwrap_or_else(|| {
        SandboxError::Broken {
            reason: fault.message,
            folder: jail.environment.folder.clone(),
        }
    })
}

fn bubblewrap_error(message: &str, apparmor_restricts: bool) -> Option<SandboxError> {
    if !message.starts_with("bwrap:") {
        return None;
    }
    if message.contains("Unknown option") {
        return Some(SandboxError::OldBubblewrap(message.into()));
    }
    let is_about_namespaces = NAMESPACE_ERRORS.iter().any(|words| message.contains(words));
    is_about_namespaces.then(|| match apparmor_restricts {
        true => SandboxError::AppArmor(message.into()),
        false => SandboxError::NoNamespaces(message.into()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_restriction_of_ubuntu_is_named_with_the_fix_that_the_docs_give() {
        for message in [
            "bwrap: setting up uid map: Permission denied",
            "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted",
        ] {
            let error = bubblewrap_error(message, true).unwrap().to_string();
            assert!(error.contains("kernel.apparmor_restrict_unprivileged_userns=0"));
            let commands: Vec<_> = error
                .lines()
                .filter_map(|line| line.strip_prefix("  "))
                .collect();
            assert_eq!(commands.len(), 2);
            assert!(include_str!("../../docs/python.md").contains(&commands.join("\n")));
        }
    }
}
