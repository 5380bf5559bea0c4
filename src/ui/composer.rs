//! The question box.

use leptos::prelude::*;

use super::fields::{textarea_html, upload_field};
use super::icon::{self, Icon};
use super::notice::page_notice;
use super::paths;
use crate::domain::random_id;
use crate::render::{Notice, Translator};

/// While a turn runs, the stylesheet shows the stop button. It never takes the place of the send button, so that the
/// second click of a double click cannot land on the other one.
#[component]
pub fn Composer(
    t: Translator,
    conversation_id: Option<String>,
    upload_id: Option<String>,
    notice: Option<Notice>,
    draft: String,
) -> impl IntoView {
    let draft_key = match &conversation_id {
        Some(id) => paths::conversation(id),
        None => paths::welcome(upload_id.as_deref()),
    };
    // These are outside the main form, so that the script can replace them and leave what is typed.
    let conversation_fields = conversation_id.map(|id| {
        let stop_path = paths::action(&id, "stop");
        view! {
            <form id="stop" method="post" action=stop_path data-in-place=""></form>
            <input form="composer" type="hidden" name="conversation" value=id />
        }
    });
    view! {
        {page_notice(t, notice)}
        <p id="sending" class="activity" hidden>{t.get("sending")}</p>
        <div id="target" data-region="">
            {conversation_fields}
            <input form="composer" type="hidden" name="key" value=random_id() />
        </div>
        <form id="composer" method="post" action=paths::ASK data-in-place="" data-draft=draft_key>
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
            <button class="round stop" form="stop" aria-label=t.get("stop") title=t.get("stop")>
                <Icon shape=icon::STOP />
            </button>
            <button class="round send" aria-label=t.get("send") title=t.get("send")>
                <Icon shape=icon::SEND />
            </button>
        </form>
    }
    .into_any()
}
