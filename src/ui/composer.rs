use leptos::prelude::*;

use super::icon::{self, Icon};
use super::paths;
use super::welcome::data_field;
use crate::render::Translator;

/// The question box. The stylesheet shows its stop button in place of send while a turn runs.
#[component]
pub fn Composer(
    t: Translator,
    conversation_id: Option<String>,
    upload: Option<String>,
    notice: Option<String>,
    draft: String,
) -> impl IntoView {
    let target = |id: String| {
        view! {
            <form id="stop" method="post" action=paths::action(&id, "stop") data-in-place=""></form>
            <input form="composer" type="hidden" name="conversation" value=id.clone() />
        }
    };
    view! {
        <p id="notice" class="notice" role="alert" data-offline=t.get("offline") data-signed-out=t.get("signed-out")>{notice}</p>
        <div id="target" data-region="">{conversation_id.map(target)}</div>
        <form id="composer" method="post" action=paths::ASK data-in-place="">
            {data_field(upload.as_deref())}
            <textarea
                id="question"
                name="question"
                rows="1"
                required
                autofocus
                aria-label=t.get("question-label")
                placeholder=t.get("question-placeholder")
                inner_html=ammonia::clean_text(&draft)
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
