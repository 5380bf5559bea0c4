//! Accepts connections, and serves each until it ends, falls silent, or the service closes.
//!
//! `axum::serve` has no deadline for the head of a request.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::{Service as _, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::task::TaskTracker;

use crate::service::Service;

pub async fn serve(
    mut listener: TcpListener,
    router: Router,
    service: Arc<Service>,
    read_timeout: Duration,
) {
    let connections = TaskTracker::new();
    loop {
        // This way of accepting waits out a lack of file descriptors.
        let (stream, peer) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            () = service.closed() => break,
        };
        connections.spawn(serve_connection(
            stream,
            peer,
            router.clone(),
            service.clone(),
            read_timeout,
        ));
    }
    drop(listener);
    connections.close();
    connections.wait().await;
}

async fn serve_connection(
    stream: TcpStream,
    peer: SocketAddr,
    router: Router,
    service: Arc<Service>,
    read_timeout: Duration,
) {
    // Events are small, and must not wait for more data to fill a packet.
    let _ = stream.set_nodelay(true);
    let router = TowerToHyperService::new(router);
    let respond = service_fn(|mut request| {
        request.extensions_mut().insert(ConnectInfo(peer));
        router.call(request)
    });
    let mut builder = http1::Builder::new();
    builder
        .timer(TokioTimer::new())
        .header_read_timeout(read_timeout);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), respond));
    tokio::select! {
        _ = connection.as_mut() => return,
        () = service.closed() => connection.as_mut().graceful_shutdown(),
    }
    let _ = connection.await;
}
