//! HTTP: the page for browsers, and the API for programs.

mod access;
mod api;
mod charts;
mod connections;
mod deadlines;
mod downloads;
mod error;
mod headers;
mod html;
mod language;
mod mcp;
mod multipart;
mod page;
mod protection;
mod report_files;
mod sessions;
mod sse;

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::{StatusCode, header};
use axum::middleware::{from_fn, from_fn_with_state};
use axum::routing::get;
use axum::{Extension, Router};
use tokio::net::TcpListener;

pub use self::access::Provider as OidcProvider;
use self::error::ApiError;
pub use self::report_files::{ReportFormat, report_bytes};
use crate::config::Access;
use crate::service::Service;
use crate::ui::paths;

const MAX_REQUEST_BYTES: usize = 256 * 1024;
const HEALTH_PATH: &str = "/healthz";
/// An asset's address changes with its content, so browsers can keep it for a year.
const ASSET_CACHE_CONTROL: &str = "max-age=31536000, immutable";

type AppState = State<Arc<Service>>;
type AppRouter = Router<Arc<Service>>;

/// Returns once the service has closed, and the last responses have been sent.
pub async fn serve(
    listener: TcpListener,
    service: Arc<Service>,
    access: Access,
    read_timeout: Duration,
) {
    let router = router(service.clone(), access, read_timeout);
    connections::serve(listener, router, service, read_timeout).await;
}

/// Every route but the assets, by who is let in.
struct Routes {
    pages: AppRouter,
    sign_in: AppRouter,
    api: AppRouter,
    open: AppRouter,
}

impl Routes {
    fn new() -> Self {
        Self {
            pages: page::routes(),
            sign_in: access::sign_in_routes(),
            api: api::routes().merge(mcp::routes()),
            open: Router::new().route(HEALTH_PATH, get(health)),
        }
    }
}

fn router(service: Arc<Service>, access: Access, read_timeout: Duration) -> Router {
    // Leptos renders on this executor. Setting it fails only if it is set already, which is harmless.
    let _ = any_spawner::Executor::init_tokio();

    let Routes {
        pages,
        sign_in,
        api,
        open,
    } = Routes::new();
    let pages = pages
        .layer(from_fn_with_state(service.clone(), access::admit_browser))
        .merge(sign_in)
        .layer(sessions::layer(service.access.clone()));
    let api = api.route_layer(from_fn_with_state(service.clone(), access::admit_program));

    open.merge(api)
        .merge(asset_routes())
        .merge(pages)
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .layer(from_fn_with_state(read_timeout, deadlines::limit_reading))
        .layer(from_fn(protection::protect))
        .layer(Extension(Arc::new(access)))
        .with_state(service)
}

async fn health(State(service): AppState) -> Result<&'static str, ApiError> {
    service.check_health().await?;
    if !service.model_readiness().is_ready() {
        return Err(ApiError::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "model_not_ready",
            "There is no model to ask yet. The page says why.",
        ));
    }
    Ok("ok\n")
}

fn asset_routes() -> AppRouter {
    let mut router = Router::new();
    for asset in paths::assets() {
        let headers = [
            (header::CONTENT_TYPE, asset.content_type),
            (header::CACHE_CONTROL, ASSET_CACHE_CONTROL),
        ];
        router = router.route(&asset.path, get(async move || (headers, asset.content)));
    }
    router
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// `tests/causette/team/routes.rs` tries every method on each line of that file, as people who have no right to it.
    #[test]
    fn every_route_is_listed_for_the_test_of_rights() {
        let Routes {
            pages,
            sign_in,
            api,
            open,
        } = Routes::new();
        // A router lists its paths nowhere else.
        let description = format!("{:?}", [pages, sign_in, api, open]);
        let quoted = description.split('"').skip(1).step_by(2);
        let routed: BTreeSet<_> = quoted
            .filter(|text| text.starts_with('/') && !text.contains("__private__"))
            .collect();

        let lines = include_str!("../../tests/fixtures/routes.txt").lines();
        let listed: BTreeSet<_> = lines
            .filter_map(|line| line.split(' ').next())
            .filter(|path| path.starts_with('/'))
            .collect();
        let unlisted: Vec<_> = routed.symmetric_difference(&listed).collect();
        assert!(
            unlisted.is_empty(),
            "bring tests/fixtures/routes.txt up to date: {unlisted:#?}"
        );
    }
}
