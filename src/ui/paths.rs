//! The addresses that pages point to. The router is built from the same functions.

use std::sync::LazyLock;

use sha2::{Digest, Sha256};

use crate::config::site;

pub const ASK: &str = "/ask";
pub const UPLOADS: &str = "/data";
pub const UPLOAD_PROGRESS: &str = "/data/progress";
pub const SIGN_IN: &str = "/sign-in";
pub const SIGN_OUT: &str = "/sign-out";
pub const LANGUAGE: &str = "/language";
pub const MODEL_STREAM: &str = "/model/stream";
pub const MODEL_RETRY: &str = "/model/retry";

/// An empty conversation about an upload, or else the server's own data.
pub fn welcome(upload: Option<&str>) -> String {
    upload.map_or("/".into(), |id| format!("/?data={id}"))
}

pub fn data_table(upload: Option<&str>, table: Option<&str>) -> String {
    let query = table.map(|name| {
        format!(
            "?table={}",
            url::form_urlencoded::byte_serialize(name.as_bytes()).collect::<String>()
        )
    });
    upload.map_or(UPLOADS.into(), |id| format!("{UPLOADS}/{id}")) + &query.unwrap_or_default()
}

pub fn upload(id: &str, action: &str) -> String {
    format!("{UPLOADS}/{id}/{action}")
}

pub fn upload_file(id: &str, file: &str, action: &str) -> String {
    format!("{UPLOADS}/{id}/files/{file}/{action}")
}

pub fn conversation(id: &str) -> String {
    format!("/c/{id}")
}

pub fn action(id: &str, action: &str) -> String {
    format!("/c/{id}/{action}")
}

pub fn step(id: &str, turn: &str, index: &str) -> String {
    format!("/c/{id}/turns/{turn}/steps/{index}")
}

pub fn saved(id: &str, action: &str) -> String {
    format!("/saved/{id}/{action}")
}

pub fn turn(id: &str, turn: &str, action: &str) -> String {
    format!("/c/{id}/turns/{turn}/{action}")
}

/// A file that is compiled into the binary.
pub struct Asset {
    pub path: String,
    /// The path with a digest of the content, so that browsers can keep it for good.
    pub url: String,
    pub content_type: &'static str,
    pub content: &'static str,
}

fn asset(suffix: &str, content_type: &'static str, content: &'static str) -> Asset {
    let path = format!("/{}/{}{suffix}", site().site_pkg_dir, site().output_name);
    let url = format!(
        "{path}?v={}",
        &format!("{:x}", Sha256::digest(content))[..10]
    );
    Asset {
        path,
        url,
        content_type,
        content,
    }
}

const JAVASCRIPT: &str = "text/javascript; charset=utf-8";
const STYLES: &str = concat!(
    include_str!("../../style/base.css"),
    include_str!("../../style/layout.css"),
    include_str!("../../style/thread.css"),
    include_str!("../../style/result.css"),
    include_str!("../../style/data.css"),
    include_str!("../../style/print.css"),
);
const VEGA: &str = concat!(
    include_str!("../../public/vendor/vega.min.js"),
    "\n",
    include_str!("../../public/vendor/vega-lite.min.js"),
    "\n",
    include_str!("../../public/vendor/vega-embed.min.js"),
);

pub static STYLESHEET: LazyLock<Asset> =
    LazyLock::new(|| asset(".css", "text/css; charset=utf-8", STYLES));
pub static ICON: LazyLock<Asset> = LazyLock::new(|| {
    asset(
        ".svg",
        "image/svg+xml",
        include_str!("../../public/causette.svg"),
    )
});
pub static CHART_LIBRARY: LazyLock<Asset> = LazyLock::new(|| asset("-vega.js", JAVASCRIPT, VEGA));
pub static UPLOAD_SCRIPT: LazyLock<Asset> = LazyLock::new(|| {
    asset(
        "-uploads.js",
        JAVASCRIPT,
        include_str!("../../public/uploads.js"),
    )
});
/// They import nothing from each other, and meet only in the document.
pub static SCRIPTS: LazyLock<[Asset; 3]> = LazyLock::new(|| {
    [
        asset(".js", JAVASCRIPT, include_str!("../../public/causette.js")),
        asset(
            "-results.js",
            JAVASCRIPT,
            include_str!("../../public/results.js"),
        ),
        asset(
            "-charts.js",
            JAVASCRIPT,
            include_str!("../../public/charts.js"),
        ),
    ]
});

pub fn assets() -> impl Iterator<Item = &'static Asset> {
    [&*STYLESHEET, &*ICON, &*CHART_LIBRARY, &*UPLOAD_SCRIPT]
        .into_iter()
        .chain(&*SCRIPTS)
}
