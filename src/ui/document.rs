//! The `<head>` of every page, and the frame of the pages that are not a conversation.

use leptos::prelude::*;

use super::assets;
use super::paths;
use crate::render::Translator;

const VIEWPORT: &str = "width=device-width, initial-scale=1, interactive-widget=resizes-content";
const REFRESH_SECONDS: u32 = 2;

/// The link at the top of a [`Document`].
pub struct BackLink {
    pub href: String,
    pub text: String,
}

impl BackLink {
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
