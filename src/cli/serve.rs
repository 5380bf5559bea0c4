//! `causette serve`: serves the page and the API until a signal stops it.

use std::io;
use std::net::SocketAddr;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use rustix::process::{Resource, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpSocket};
use tokio::time::timeout;

use super::startup::with_service;
use super::{console, model_setup, signals};
use crate::config::{Access, Environment, ServerSettings, Settings};
use crate::domain::{Language, Principal, Readiness};
use crate::render::Translator;
use crate::service::Service;
use crate::web;

/// How long the last responses have to be sent, once the turns have ended.
const LAST_RESPONSES_TIMEOUT: Duration = Duration::from_secs(2);
/// Questions a minute for one person, once access is set.
const DEFAULT_RATE_LIMIT: u64 = 30;
/// This is enough for hundreds of clients to connect at once.
const LISTEN_BACKLOG: u32 = 1024;
/// The limit to ask for on a system that sets no hard limit.
const FALLBACK_OPEN_FILES: u64 = 10_240;

pub async fn run(settings: &Settings, principal: &Principal) -> anyhow::Result<ExitCode> {
    let address = settings.server.listen;
    let access = Access::new(&settings.access, &Environment::of_process(), address)?;
    let mut settings = settings.clone();
    if access.is_set() && settings.limits.rate_limit.is_none() {
        settings.limits.rate_limit = Some(DEFAULT_RATE_LIMIT);
    }
    raise_open_files_limit();
    let listener = listen(address).map_err(|error| {
        anyhow!("cannot listen on {address}: {error}. Choose another address with --listen.")
    })?;

    with_service(&settings, async |service| {
        if access.knows_names() {
            service.people.merge_namesakes().await?;
        }
        serve(service, principal, listener, access, &settings.server).await?;
        Ok(ExitCode::SUCCESS)
    })
    .await
}

/// After SIGTERM, running turns have `--grace` seconds to end.
async fn serve(
    service: &Arc<Service>,
    principal: &Principal,
    listener: TcpListener,
    access: Access,
    settings: &ServerSettings,
) -> io::Result<()> {
    let ctrl_c = signals::ctrl_c()?;
    let sigterm = signals::sigterm()?;
    let address = listener.local_addr()?;
    if !access.is_set() && !address.ip().is_loopback() {
        console::warn("anyone who can reach this address can read the data.");
    }
    let server = tokio::spawn(web::serve(
        listener,
        service.clone(),
        access,
        settings.read_timeout,
    ));
    console::print(format!("Causette is at http://{address}"))?;

    let background_work = async {
        tokio::join!(prepare_model(service, principal), service.run_maintenance());
    };
    let grace = tokio::select! {
        () = ctrl_c => Duration::ZERO,
        () = sigterm => Duration::from_secs(settings.grace),
        () = background_work => Duration::ZERO,
    };
    // A second signal cuts the wait short.
    tokio::select! {
        _ = timeout(grace, service.drain()) => {}
        () = signals::ctrl_c_or_sigterm()? => {}
    }
    service.close();
    let _ = timeout(LAST_RESPONSES_TIMEOUT, server).await;
    Ok(())
}

/// Each turn holds two sockets, and the usual soft limit is only 1024 files.
fn raise_open_files_limit() {
    let mut limit = getrlimit(Resource::Nofile);
    limit.current = Some(limit.maximum.unwrap_or(FALLBACK_OPEN_FILES));
    let _ = setrlimit(Resource::Nofile, limit);
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = match address {
        SocketAddr::V4(_) => TcpSocket::new_v4()?,
        SocketAddr::V6(_) => TcpSocket::new_v6()?,
    };
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(LISTEN_BACKLOG)
}

/// Waits for the model, says which it is, and gets ready for the first question.
async fn prepare_model(service: &Service, principal: &Principal) {
    let spinner = console::spinner();
    let readiness = model_setup::follow(
        || service.model_readiness(),
        Translator(Language::English),
        &spinner,
    )
    .await;
    spinner.finish_and_clear();
    match readiness {
        Readiness::Ready {
            model, provider, ..
        } => console::note(format!("Model: {model} ({provider})")),
        Readiness::Unavailable(problem) => console::warn(problem.to_string()),
        Readiness::Preparing(_) => {}
    }
    service.warm_up(principal).await;
}
