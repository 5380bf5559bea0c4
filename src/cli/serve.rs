use std::process::ExitCode;
use std::time::Duration;

use anyhow::anyhow;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;

use super::{console, interruption, progress, with_service};
use crate::config::Settings;
use crate::domain::{Language, Readiness};
use crate::render::Translator;
use crate::service::Service;
use crate::web;

/// How long the last replies get to leave, once the turns have ended.
const DRAIN: Duration = Duration::from_secs(2);

pub async fn run(settings: &Settings) -> anyhow::Result<ExitCode> {
    let wanted = settings.server.listen;
    let listener = (TcpListener::bind(wanted).await)
        .map_err(|error| anyhow!("cannot listen on {wanted}: {error}. Choose another address with --listen."))?;
    let address = listener.local_addr()?;
    // Events are small, and must not wait for more to fill a packet.
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));

    with_service(settings, async |service| {
        let interrupted = interruption()?;
        let closing = service.clone();
        let server = axum::serve(listener, web::router(service.clone()))
            .with_graceful_shutdown(async move { closing.closing().await });
        let server = tokio::spawn(server.into_future());
        console::print(format!("Causette is at http://{address}"))?;
        if !address.ip().is_loopback() {
            console::warn("anyone who can reach this address can read the data.");
        }

        tokio::select! {
            () = interrupted => {}
            _ = async { tokio::join!(report_model(service), service.keep_house()) } => {}
        }
        service.close();
        let _ = tokio::time::timeout(DRAIN, server).await;
        Ok(ExitCode::SUCCESS)
    })
    .await
}

async fn report_model(service: &Service) {
    let spinner = console::spinner();
    let readiness = progress::follow_setup(service, Translator(Language::English), &spinner).await;
    spinner.finish_and_clear();
    match readiness {
        Readiness::Ready { model, provider, .. } => console::note(format!("Model: {model} ({provider})")),
        Readiness::Unavailable(problem) => console::warn(problem.to_string()),
        Readiness::Preparing(_) => {}
    }
    service.warm_up().await;
}
