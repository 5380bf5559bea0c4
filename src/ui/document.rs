//! The `<head>` of every page, and the frame of the pages that are not a conversation.

use leptos::prelude::*;

use super::assets;
use super::notice::page_notice;
use super::paths;
use crate::render::{Notice, Translator};

const VIEWPORT: &str = "width=device-width, initial-scale=1, interactive-widget=resizes-content";
const REFRESH_SECONDS: u32 = 2;

/// The link at the top of a [`Document`].
pub struct BackLink {
    pub href: String,
    pub text: String,
}

impl BackLink {
    pub fn home(t: Translator) -> Self {
        Self {
            href: "/".into(),
            text: t.get("back-home"),
        }
    }

    pub fn to_conversation(t: Translator, id: &str) -> Self {
        Self {
            href: paths::conversation(id),
            text: t.get("back"),
        }
    }
}

/// A page with only a link back, a title and its content.
#[component]
pub fn Document(
    t: Translator,
    title: String,
    back: BackLink,
    #[prop(optional_no_strip)] refresh_url: Option<String>,
    children: Children,
) -> impl IntoView {
    view! {
        <!DOCTYPE html>
        <html lang=t.language().code()>
            <Head title=Some(title.clone()) refresh_url />
            <body>
                <main class="document">
                    <div id="document">
                        <a href=back.href>{back.text}</a>
                        <h1>{title}</h1>
                        {children()}
                    </div>
                </main>
            </body>
        </html>
    }
    .into_any()
}

/// A browser without JavaScript loads `refresh_url` after a moment.
#[component]
pub fn Head(title: Option<String>, refresh_url: Option<String>) -> impl IntoView {
    let title = match title {
        Some(title) => format!("{title} · Causette"),
        None => "Causette".into(),
    };
    let refresh = refresh_url.map(|url| {
        let meta = format!(r#"<meta http-equiv="refresh" content="{REFRESH_SECONDS}; url={url}">"#);
        view! { <noscript inner_html=meta></noscript> }
    });
    view! {
        <head>
            <meta charset="utf-8" />
            <meta name="viewport" content=VIEWPORT />
            <title inner_html=ammonia::clean_text(&title)></title>
            <link rel="icon" href=assets::ICON.url.as_str() />
            <link rel="stylesheet" href=assets::STYLESHEET.url.as_str() />
            {refresh}
        </head>
    }
    .into_any()
}

pub fn script(name: &str) -> impl IntoView + use<> {
    view! { <script type="module" src=assets::script_url(name)></script> }
}

/// A [`Document`] of forms, whose script sends in place those that ask for it.
pub fn form_page(
    t: Translator,
    title: String,
    back: BackLink,
    notice: Option<Notice>,
    sections: AnyView,
) -> AnyView {
    view! {
        <Document t title back>
            <div class="data-page">{page_notice(t, notice)} {sections} {script(assets::DATA_PAGE_SCRIPT)}</div>
        </Document>
    }
    .into_any()
}
