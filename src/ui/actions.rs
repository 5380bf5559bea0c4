use leptos::prelude::*;

use super::icon::{self, Icon};
use super::{TurnContext, paths};
use crate::domain::{Rating, Turn};

/// What can be done with a finished turn: rate it, save its question, ask it again.
#[component]
pub fn Actions(turn: Turn, context: TurnContext) -> impl IntoView {
    let t = context.t;
    let address = |action| paths::turn(&context.conversation_id, &turn.id, action);
    let rating = turn.feedback.as_ref().map(|feedback| feedback.rating);
    let thumb = |own: Rating| {
        let name = <&str>::from(own);
        let label = t.get(&format!("rate-{name}"));
        view! {
            <button class=format!("quiet thumb-{name}") name="rating" value=name data-key=name aria-pressed=(rating == Some(own)).to_string() aria-label=label.clone() title=label>
                <Icon shape=icon::THUMB />
            </button>
        }
    };
    let save = turn.query_to_save().map(|sql| {
        let saved = context.saved.iter().find(|saved| saved.sql == sql);
        let label = t.get(if saved.is_some() { "saved" } else { "save" });
        let wording = saved.map_or(turn.whole_question(), |saved| &saved.question).to_owned();
        view! {
            <details class="pop" class:is-saved=saved.is_some()>
                <summary class="button quiet" data-key="save" aria-label=label.clone() title=label><Icon shape=icon::BOOKMARK /></summary>
                <form method="post" action=address("save") data-in-place="">
                    <label>{t.get("save-as")} <input name="question" value=wording required /></label>
                    <button class="outline" data-key="save">{t.get("save-confirm")}</button>
                </form>
            </details>
        }
    });
    let retry = (!turn.is_worth_retrying()).then(|| {
        view! {
            <form method="post" action=address("retry") data-in-place="">
                <button class="quiet" aria-label=t.get("ask-again") title=t.get("ask-again")><Icon shape=icon::RETRY /></button>
            </form>
        }
    });
    let comment = turn.feedback.as_ref().map(|feedback| {
        let label = t.get(if feedback.comment.is_empty() { "comment-send" } else { "comment-update" });
        view! {
            <form class="comment" method="post" action=address("feedback") data-in-place="">
                <input type="hidden" name="rating" value={<&str>::from(feedback.rating)} />
                <input name="comment" value=feedback.comment.clone() aria-label=t.get("comment") placeholder=t.get("comment") />
                <button class="outline" data-key="comment">{label}</button>
            </form>
        }
    });
    view! {
        <div class="actions">
            <form method="post" action=address("feedback") data-in-place="">{thumb(Rating::Up)} {thumb(Rating::Down)}</form>
            {save}
            {retry}
        </div>
        {comment}
    }
    .into_any()
}
