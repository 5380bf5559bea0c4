//! The stylesheet, scripts and icon, which are compiled into the binary.

use std::sync::LazyLock;

use sha2::{Digest, Sha256};

use crate::config::site;

const CSS: &str = "text/css; charset=utf-8";
const JAVASCRIPT: &str = "text/javascript; charset=utf-8";
const SVG: &str = "image/svg+xml";
/// How many hexadecimal digits of its digest an asset's URL has.
const DIGEST_DIGITS: usize = 10;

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
const ICON_SVG: &str = include_str!("../../public/causette.svg");
const MAIN_JS: &str = include_str!("../../public/causette.js");
const RESULTS_JS: &str = include_str!("../../public/results.js");
const CHARTS_JS: &str = include_str!("../../public/charts.js");
const UPLOADS_JS: &str = include_str!("../../public/uploads.js");

pub static STYLESHEET: LazyLock<Asset> = LazyLock::new(|| Asset::new(".css", CSS, STYLES));
pub static ICON: LazyLock<Asset> = LazyLock::new(|| Asset::new(".svg", SVG, ICON_SVG));
pub static CHART_LIBRARY: LazyLock<Asset> =
    LazyLock::new(|| Asset::new("-vega.js", JAVASCRIPT, VEGA));
pub static UPLOAD_SCRIPT: LazyLock<Asset> =
    LazyLock::new(|| Asset::new("-uploads.js", JAVASCRIPT, UPLOADS_JS));
/// The scripts of a conversation. They do not import one another, and share only the document.
pub static CONVERSATION_SCRIPTS: LazyLock<[Asset; 3]> = LazyLock::new(|| {
    [
        Asset::new(".js", JAVASCRIPT, MAIN_JS),
        Asset::new("-results.js", JAVASCRIPT, RESULTS_JS),
        Asset::new("-charts.js", JAVASCRIPT, CHARTS_JS),
    ]
});

pub struct Asset {
    pub path: String,
    /// The path with a digest of the content, so that browsers can cache it for ever.
    pub url: String,
    pub content_type: &'static str,
    pub content: &'static str,
}

impl Asset {
    /// The file's name is the output name from `Leptos.toml`, followed by `suffix`.
    fn new(suffix: &str, content_type: &'static str, content: &'static str) -> Self {
        let path = format!("/{}/{}{suffix}", site().site_pkg_dir, site().output_name);
        let digest = format!("{:x}", Sha256::digest(content));
        let url = format!("{path}?v={}", &digest[..DIGEST_DIGITS]);
        Self {
            path,
            url,
            content_type,
            content,
        }
    }
}

/// Every asset, for the router to serve.
pub fn assets() -> impl Iterator<Item = &'static Asset> {
    [&*STYLESHEET, &*ICON, &*CHART_LIBRARY, &*UPLOAD_SCRIPT]
        .into_iter()
        .chain(&*CONVERSATION_SCRIPTS)
}
