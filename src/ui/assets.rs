//! The stylesheet, scripts and icon, which are compiled into the binary.

use std::sync::LazyLock;

use crate::config::site;
use crate::domain::text::digest;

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
    include_str!("../../style/report.css"),
    include_str!("../../style/team.css"),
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

/// The scripts that a page names. They import the others.
pub const CONVERSATION_SCRIPT: &str = "causette.js";
pub const DATA_PAGE_SCRIPT: &str = "data-page.js";
pub const REPORT_SCRIPT: &str = "report.js";
const DRAWING: &str = include_str!("../../public/drawing.js");
const SCRIPT_SOURCES: [(&str, &str); 12] = [
    (REPORT_SCRIPT, include_str!("../../public/report.js")),
    ("drawing.js", DRAWING),
    (
        CONVERSATION_SCRIPT,
        include_str!("../../public/causette.js"),
    ),
    (DATA_PAGE_SCRIPT, include_str!("../../public/data-page.js")),
    ("charts.js", include_str!("../../public/charts.js")),
    ("controls.js", include_str!("../../public/controls.js")),
    ("drafts.js", include_str!("../../public/drafts.js")),
    ("requests.js", include_str!("../../public/requests.js")),
    ("results.js", include_str!("../../public/results.js")),
    ("sidebar.js", include_str!("../../public/sidebar.js")),
    ("thread.js", include_str!("../../public/thread.js")),
    ("uploads.js", include_str!("../../public/uploads.js")),
];

pub static STYLESHEET: LazyLock<Asset> = LazyLock::new(|| Asset::new(".css", CSS, STYLES));
pub static ICON: LazyLock<Asset> = LazyLock::new(|| Asset::new(".svg", SVG, ICON_SVG));
pub static CHART_LIBRARY: LazyLock<Asset> =
    LazyLock::new(|| Asset::new("-vega.js", JAVASCRIPT, VEGA));
/// They have one version between them, which is added to each import, so that no browser mixes two releases.
static SCRIPTS: LazyLock<[Asset; SCRIPT_SOURCES.len()]> = LazyLock::new(|| {
    let version = version_of(&SCRIPT_SOURCES.map(|(_, source)| source).concat());
    SCRIPT_SOURCES.map(|(name, source)| {
        let content = source.replace(".js\";", &format!(".js?v={version}\";"));
        Asset::named(name, &version, JAVASCRIPT, content.leak())
    })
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
        let name = format!("{}{suffix}", site().output_name);
        Self::named(&name, &version_of(content), content_type, content)
    }

    fn named(name: &str, version: &str, content_type: &'static str, content: &'static str) -> Self {
        let path = format!("/{}/{name}", site().site_pkg_dir);
        let url = format!("{path}?v={version}");
        Self {
            path,
            url,
            content_type,
            content,
        }
    }
}

fn version_of(content: &str) -> String {
    digest(content)[..DIGEST_DIGITS].into()
}

pub fn script_url(name: &str) -> Option<&'static str> {
    let position = SCRIPT_SOURCES.iter().position(|(own, _)| *own == name)?;
    Some(&SCRIPTS[position].url)
}

/// The chart library, and the module that draws the charts of an exported report, to be written into a page.
pub fn inline_chart_scripts() -> [String; 2] {
    let lines = include_str!("../../public/report-file.js").lines();
    let without_import: Vec<_> = lines.filter(|line| !line.starts_with("import ")).collect();
    let module = format!("{DRAWING}\n{}", without_import.join("\n"));
    [VEGA, &module].map(|script| {
        script
            .replace("</script", "<\\/script")
            .replace("<!--", "\\x3C!--")
    })
}

/// Every asset, for the router to serve.
pub fn assets() -> impl Iterator<Item = &'static Asset> {
    [&*STYLESHEET, &*ICON, &*CHART_LIBRARY]
        .into_iter()
        .chain(&*SCRIPTS)
}
