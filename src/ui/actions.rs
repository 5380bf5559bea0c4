//! What a person can do with a finished turn: rate it, save its question, pin it or ask it again.

use leptos::prelude::*;

use super::context::TurnContext;
use super::icon::{self, Icon};
use super::pin::{pin_menu, pinned_line};
use crate::domain::text::one_line;
use crate::domain::{Rating, Turn};
use crate::render::Translator;

pub fn actions(turn: &Turn, context: &TurnContext) -> AnyView {
    view! {
        <div class="actions">
            {rating_form(turn, context)}
            {save_menu(turn, context)}
            {pin_menu(turn, context)}
            {ask_again_form(turn, context)}
        </div>
        {pinned_line(turn, context)}
        {comment_form(turn, context)}
    }
    .into_any()
}

fn may_rate(turn: &Turn, context: &TurnContext) -> bool {
    !context.is_read_only && turn.retelling.is_none()
}

fn rating_form(turn: &Turn, context: &TurnContext) -> Option<AnyView> {
    let form = view! {
        <form method="post" action=context.turn_path(turn, "feedback") data-in-place="">
            {rating_button(context.t, turn, Rating::Up)}
            {rating_button(context.t, turn, Rating::Down)}
        </form>
    };
    may_rate(turn, context).then(|| form.into_any())
}

fn rating_button(t: Translator, turn: &Turn, rating: Rating) -> AnyView {
    let name: &str = rating.into();
    let label = t.get(&format!("rate-{name}"));
    let given_rating = turn.feedback.as_ref().map(|feedback| feedback.rating);
    let is_pressed = given_rating == Some(rating);
    view! {
        <button
            class=format!("quiet thumb-{name}")
            name="rating"
            value=name
            data-key=name
            aria-pressed=is_pressed.to_string()
            aria-label=label.clone()
            title=label
        >
            <Icon shape=icon::THUMB />
        </button>
    }
    .into_any()
}

/// `None` if the turn has no query to save.
fn save_menu(turn: &Turn, context: &TurnContext) -> Option<AnyView> {
    let t = context.t;
    let queries = turn.queries_to_save();
    if queries.is_empty() {
        return None;
    }
    let saved = context.saved.iter().find(|saved| saved.queries == queries);
    let label = match saved {
        Some(_) => t.get("saved"),
        None => t.get("save"),
    };
    let question = saved.map_or(turn.whole_question(), |saved| &saved.question);
    let unsave = saved.map(|saved| {
        view! {
            <button class="link danger" name="unsave" value=saved.id.clone() formnovalidate data-key="save">
                {t.get("unsave-short")}
            </button>
        }
    });
    let action = context.turn_path(turn, "save");
    let menu = view! {
        <details class="pop" class:is-saved=saved.is_some()>
            <summary class="button quiet" data-key="save" aria-label=label.clone() title=label>
                <Icon shape=icon::BOOKMARK />
            </summary>
            <form method="post" action=action.clone() data-in-place="" data-draft=action>
                <label>
                    {t.get("save-as")}
                    <input name="question" value=one_line(question) required />
                </label>
                <div class="notice" role="alert"></div>
                <div class="buttons">
                    <button class="outline" data-key="save">{t.get("save-confirm")}</button>
                    {unsave}
                </div>
            </form>
        </details>
    };
    Some(menu.into_any())
}

fn ask_again_form(turn: &Turn, context: &TurnContext) -> Option<AnyView> {
    // A turn that is worth retrying already has this button, under its problem.
    if turn.is_worth_retrying() || context.is_read_only {
        return None;
    }
    let label = context.t.get("ask-again");
    let form = view! {
        <form method="post" action=context.turn_path(turn, "retry") data-in-place="">
            <button class="quiet" aria-label=label.clone() title=label>
                <Icon shape=icon::RETRY />
            </button>
        </form>
    };
    Some(form.into_any())
}

/// `None` until the turn is rated.
fn comment_form(turn: &Turn, context: &TurnContext) -> Option<AnyView> {
    let t = context.t;
    let feedback = turn.feedback.as_ref().filter(|_| may_rate(turn, context))?;
    let rating: &str = feedback.rating.into();
    let label = if feedback.comment.is_empty() {
        t.get("comment-send")
    } else {
        t.get("comment-update")
    };
    let action = context.turn_path(turn, "feedback");
    let form = view! {
        <form class="comment" method="post" action=action.clone() data-in-place="" data-draft=action>
            <input type="hidden" name="rating" value=rating />
            <input
                name="comment"
                value=feedback.comment.clone()
                aria-label=t.get("comment")
                placeholder=t.get("comment")
            />
            <button class="outline" data-key="comment">{label}</button>
        </form>
    };
    Some(form.into_any())
}
