//! The signals that stop a command.
//!
//! Each function listens from the moment it is called, so a signal counts even if it comes before the await.

use std::io;

use tokio::signal::unix::{SignalKind, signal};

pub fn ctrl_c() -> io::Result<impl Future<Output = ()>> {
    next_signal(SignalKind::interrupt())
}

pub fn sigterm() -> io::Result<impl Future<Output = ()>> {
    next_signal(SignalKind::terminate())
}

pub fn ctrl_c_or_sigterm() -> io::Result<impl Future<Output = ()>> {
    let ctrl_c = ctrl_c()?;
    let sigterm = sigterm()?;
    Ok(async move {
        tokio::select! {
            () = ctrl_c => {}
            () = sigterm => {}
        }
    })
}

fn next_signal(kind: SignalKind) -> io::Result<impl Future<Output = ()>> {
    let mut signals = signal(kind)?;
    Ok(async move {
        signals.recv().await;
    })
}
