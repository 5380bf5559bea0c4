//! Renders a Leptos view as a whole page.

use axum::body::Body;
use axum::extract::Request;
use axum::response::Response;
use futures::{FutureExt, StreamExt};
use leptos::prelude::*;

/// Leptos's ready-made handlers are not used, because they append inline scripts for hydration. The page does not
/// need those, and its content security policy forbids them.
pub async fn render(page: impl FnOnce() -> AnyView + Send + 'static) -> Response {
    let no_context = || {};
    let request = Request::new(Body::empty());
    leptos_axum::handle_response_inner(no_context, page, request, |page, _scripts, _| {
        let html = page.to_html_stream_in_order();
        async move { html.boxed() }.boxed()
    })
    .await
}
