//! An HTTP server that gives the replies of a script.

use std::collections::VecDeque;
use std::sync::Arc;

use axum::extract::Request;
use axum::http::StatusCode;
use parking_lot::Mutex;
use tokio::net::TcpListener;

use crate::domain::Value;

pub struct Scripted {
    pub port: u16,
    /// Each as its method, its path and its credentials.
    pub requests: Arc<Mutex<Vec<String>>>,
}

/// Gives the replies in order, with its own address in place of `SELF`, and then 503 for ever.
pub async fn serve(replies: Vec<(u16, Value)>) -> Scripted {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let server = Scripted {
        port: listener.local_addr().unwrap().port(),
        requests: Arc::default(),
    };
    let (replies, requests) = (
        Arc::new(Mutex::new(VecDeque::from(replies))),
        server.requests.clone(),
    );
    let origin = format!("http://127.0.0.1:{}", server.port);
    let answer = async move |request: Request| {
        let credentials = request
            .headers()
            .get("authorization")
            .map_or("", |value| value.to_str().unwrap());
        requests.lock().push(
            format!("{} {} {credentials}", request.method(), request.uri())
                .trim()
                .into(),
        );
        let (status, body) = replies.lock().pop_front().unwrap_or((503, Value::Null));
        let headers = [("retry-after", "0"), ("location", "/moved")];
        (
            StatusCode::from_u16(status).unwrap(),
            headers,
            body.to_string().replace("SELF", &origin),
        )
    };
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
    server
}
