//! The question box.

use leptos::prelude::*;

use super::fields::{textarea_html, upload_field};
use super::icon::{self, Icon};
use super::paths;
use crate::render::Translator;

/// While a turn runs, the stylesheet shows the stop button in place of the send button.
#[component]
pub fn Composer(
    t: Translator,
    conversation_id: Option<String>,
    upload_id: Option<String>,
    notice: Option<String>,
    draft: String,
) -> impl IntoView {
    // These are outside the main form, so that the script can replace them and leave what is typed.
    let conversation_fields = conversation_id.map(|id| {
        let stop_path = paths::action(&id, "stop");
        view! {
            <form id="stop" method="post" action=stop_path data-in-place=""></form>
            <input form="composer" type="hidden" name="conversation" value=id />
        }
    });
    view! {
        <p
            id="notice"
            class="notice"
            role="alert"
            data-offline=t.get("offline")
            data-signed-out=t.get("signed-out")
        >
            {notice}
        </p>
        <div id="target" data-region="">{conversation_fields}</div>
        <form id="composer" method="post" action=paths::ASK data-in-place="">
            {upload_field(upload_id.as_deref())}
            <textarea
                id="question"
                name="question"
                rows="1"
                required
                autofocus
                aria-label=t.get("question-label")
                placeholder=t.get("question-placeholder")
                inner_html=textarea_html(&draft)
            ></textarea>
            <button class="round send" aria-label=t.get("send") title=t.get("send")>
                <Icon shape=icon::SEND />
            </button>
            <button class="round stop" form="stop" aria-label=t.get("stop") title=t.get("stop")>
                <Icon shape=icon::STOP />
            </button>
        </form>
    }
    .into_any()
}
