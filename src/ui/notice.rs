//! Shows what went wrong. Words that come from an engine or a library stay folded away.

use leptos::prelude::*;

use crate::render::{Notice, Translator};

pub fn notice_content(t: Translator, notice: Notice) -> AnyView {
    let technical = notice.technical.map(|text| technical_detail(t, text));
    view! { <p data-code=notice.code>{notice.text}</p> {technical} }.into_any()
}

pub fn technical_detail(t: Translator, text: String) -> AnyView {
    view! {
        <details class="technical">
            <summary class="hint">{t.get("technical-detail")}</summary>
            <pre lang="en">{text}</pre>
        </details>
    }
    .into_any()
}

/// The page's own notice. It also holds what the scripts say when the server gives no page.
pub fn page_notice(t: Translator, notice: Option<Notice>) -> AnyView {
    view! {
        <div
            id="notice"
            class="notice"
            role="alert"
            data-offline=t.get("offline")
            data-signed-out=t.get("signed-out")
            data-too-large=t.get("too-large")
            data-changed=t.get("draft-changed")
        >
            {notice.map(|notice| notice_content(t, notice))}
        </div>
    }
    .into_any()
}
