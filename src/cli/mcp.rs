//! `causette mcp`: serves the Model Context Protocol on standard input and output, until the client closes them.

use std::net::{Ipv4Addr, SocketAddr};
use std::process::ExitCode;
use std::sync::Arc;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::stdio;
use tokio::sync::SetOnce;
use url::Url;

use super::signals;
use super::startup::with_service;
use crate::config::Settings;
use crate::domain::Principal;
use crate::mcp::Server;
use crate::telemetry::RemoteParent;

pub async fn run(settings: &Settings, principal: &Principal) -> anyhow::Result<ExitCode> {
    let opened = Arc::new(SetOnce::new());
    let serving = tokio::spawn(serve(Server {
        service: opened.clone(),
        principal: principal.clone(),
        page: page_address(settings)?,
        parent: RemoteParent::default(),
    }));
    with_service(settings, async |service| {
        let _ = opened.set(service.clone());
        let maintenance = async {
            tokio::join!(service.warm_up(principal), service.run_maintenance());
        };
        tokio::select! {
            outcome = serving => outcome??,
            () = maintenance => {}
            () = signals::ctrl_c_or_sigterm()? => {}
        }
        Ok(ExitCode::SUCCESS)
    })
    .await
}

async fn serve(server: Server) -> anyhow::Result<()> {
    match server.serve(stdio()).await {
        Ok(running) => drop(running.waiting().await?),
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        Err(error) => anyhow::bail!("the client does not speak MCP: {error}. See docs/mcp.md."),
    }
    Ok(())
}

/// Where `causette serve` would be with the same settings.
fn page_address(settings: &Settings) -> anyhow::Result<Url> {
    if let Some(url) = settings.access.public_urls.first() {
        return Ok(url.clone());
    }
    let mut address: SocketAddr = settings.server.listen;
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    Ok(format!("http://{address}").parse()?)
}
