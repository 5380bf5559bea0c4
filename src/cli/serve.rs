use std::net::SocketAddr;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::anyhow;
use axum::serve::ListenerExt;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpSocket};
use tokio::signal::unix::SignalKind;

use super::{console, interruption, progress, signalled, with_service};
use crate::config::{Access, Environment, Settings};
use crate::domain::{Language, Readiness};
use crate::render::Translator;
use crate::service::Service;
use crate::web;

/// How long the last replies get to leave, once the turns have ended.
const DRAIN: Duration = Duration::from_secs(2);
const DEFAULT_RATE_LIMIT: u64 = 30;

pub async fn run(settings: &Settings) -> anyhow::Result<ExitCode> {
    let wanted = settings.server.listen;
    let access = Access::new(&settings.access, &Environment::of_process(), wanted)?;
    let mut settings = settings.clone();
    settings.limits.rate_limit = settings
        .limits
        .rate_limit
        .or(access.is_set().then_some(DEFAULT_RATE_LIMIT));
    // A turn holds two sockets, and the usual soft limit is 1024.
    let open_files = getrlimit(Resource::Nofile);
    let _ = setrlimit(
        Resource::Nofile,
        Rlimit {
            current: open_files.maximum.or(Some(10_240)),
            ..open_files
        },
    );

    let listener = listen(wanted).map_err(|error| {
        anyhow!("cannot listen on {wanted}: {error}. Choose another address with --listen.")
    })?;
    let address = listener.local_addr()?;
    // Events are small, and must not wait for more to fill a packet.
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));

    with_service(&settings, async |service| {
        let (interrupted, terminated) = (signalled(SignalKind::interrupt())?, signalled(SignalKind::terminate())?);
        if !access.is_set() && !address.ip().is_loopback() {
            console::warn("anyone who can reach this address can read the data.");
        }
        let (closing, router) = (service.clone(), web::router(service.clone(), access));
        let server = axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>())
            .with_graceful_shutdown(async move { closing.closing().await });
        let server = tokio::spawn(server.into_future());
        console::print(format!("Causette is at http://{address}"))?;

        let grace = tokio::select! {
            () = interrupted => Duration::ZERO,
            () = terminated => Duration::from_secs(settings.server.grace),
            _ = async { tokio::join!(report_model(service), service.keep_house()) } => Duration::ZERO,
        };
        tokio::select! {
            _ = tokio::time::timeout(grace, service.drain()) => {}
            () = interruption()? => {}
        }
        service.close();
        let _ = tokio::time::timeout(DRAIN, server).await;
        Ok(ExitCode::SUCCESS)
    })
    .await
}

/// With a backlog that takes hundreds of clients at once.
fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()?
    } else {
        TcpSocket::new_v6()?
    };
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(1024)
}

async fn report_model(service: &Service) {
    let spinner = console::spinner();
    let readiness = progress::follow_setup(service, Translator(Language::English), &spinner).await;
    spinner.finish_and_clear();
    match readiness {
        Readiness::Ready {
            model, provider, ..
        } => console::note(format!("Model: {model} ({provider})")),
        Readiness::Unavailable(problem) => console::warn(problem.to_string()),
        Readiness::Preparing(_) => {}
    }
    service.warm_up().await;
}
