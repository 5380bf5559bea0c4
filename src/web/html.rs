//! Renders a Leptos view as a whole page.

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::response::Response;
use futures::{FutureExt, StreamExt};
use leptos::prelude::*;
use tokio::runtime::Handle;

use crate::scheduling::sized_off_workers;

pub async fn render(page: impl FnOnce() -> AnyView + Send + 'static) -> Response {
    render_with_tables(0, page).await
}

/// A page that holds large tables gives way to the others.
pub async fn render_with_tables(
    table_bytes: usize,
    page: impl FnOnce() -> AnyView + Send + 'static,
) -> Response {
    let runtime = Handle::current();
    sized_off_workers(table_bytes, move || runtime.block_on(render_whole(page))).await
}

/// Leptos's ready-made handlers are not used, because they append inline scripts for hydration. The page does not
/// need those, and its content security policy forbids them.
async fn render_whole(page: impl FnOnce() -> AnyView + Send + 'static) -> Response {
    let no_context = || {};
    let request = Request::new(Body::empty());
    let response =
        leptos_axum::handle_response_inner(no_context, page, request, |page, _scripts, _| {
            let html = page.to_html_stream_in_order();
            async move { html.boxed() }.boxed()
        });
    let (head, body) = response.await.into_parts();
    let html = to_bytes(body, usize::MAX).await.unwrap_or_default();
    Response::from_parts(head, html.into())
}
