//! The bar above a conversation, with its title and its menu.

use leptos::prelude::*;

use super::fields::key_field;
use super::icon::{self, Icon};
use super::paths;
use crate::domain::{Conversation, Held, ResourceKind, Right};
use crate::render::Translator;

#[component]
pub fn TitleBar(
    t: Translator,
    conversation: Option<Held<Conversation>>,
    may_share: bool,
) -> impl IntoView {
    let title = match &conversation {
        Some(open) if !open.item.title.is_empty() => open.item.title.clone(),
        _ => t.get("new-conversation"),
    };
    view! {
        <header class="top">
            <button class="quiet menu" popovertarget="sidebar" aria-label=t.get("conversations")>
                <Icon shape=icon::MENU />
            </button>
            <div id="title" data-region="">
                <h1 title=title.clone()>{title.clone()}</h1>
                {conversation.map(|held| view! { <Menu t conversation=held.item right=held.right may_share /> })}
            </div>
            <button class="outline" popovertarget="data-panel">
                <Icon shape=icon::TABLE />
                {t.get("data")}
            </button>
        </header>
    }
    .into_any()
}

#[component]
fn Menu(t: Translator, conversation: Conversation, right: Right, may_share: bool) -> impl IntoView {
    let path = |action| paths::action(&conversation.id, action);
    let rename = (right >= Right::Edit).then(|| {
        view! {
            <form method="post" action=path("rename") data-in-place="" data-draft=path("rename")>
                <input name="title" value=conversation.title.clone() required aria-label=t.get("title") />
                <button class="outline" data-key="menu">{t.get("rename")}</button>
            </form>
        }
    });
    let share = (right == Right::Own && may_share).then(|| {
        view! { <a class="button quiet" href=paths::sharing(ResourceKind::Conversation.into(), &conversation.id)>{t.get("share")}</a> }
    });
    let copy = (right == Right::Edit).then(|| copy_form(t, &conversation.id, "quiet"));
    let delete = (right == Right::Own).then(|| {
        view! {
            <details>
                <summary class="button quiet">{t.get("delete")}</summary>
                <form method="post" action=path("delete")>
                    <button class="outline danger">{t.get("delete-confirm")}</button>
                </form>
            </details>
        }
    });
    view! {
        <button
            class="quiet"
            popovertarget="conversation-menu"
            data-key="menu"
            aria-label=t.get("conversation-menu")
            title=t.get("conversation-menu")
        >
            <Icon shape=icon::MORE />
        </button>
        <div id="conversation-menu" popover="auto">
            {rename}
            {share}
            {copy}
            <a class="button quiet" href=path("export")>{t.get("download-markdown")}</a>
            <button type="button" class="quiet scripted" data-print="">{t.get("print")}</button>
            {delete}
        </div>
    }
    .into_any()
}

pub fn copy_form(t: Translator, conversation_id: &str, class: &'static str) -> AnyView {
    view! {
        <form method="post" action=paths::action(conversation_id, "copy")>
            {key_field()}
            <button class=class>{t.get("continue-as-copy")}</button>
        </form>
    }
    .into_any()
}
