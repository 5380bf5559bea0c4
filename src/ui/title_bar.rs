//! The bar above a conversation, with its title and its menu.

use leptos::prelude::*;

use super::icon::{self, Icon};
use super::paths;
use crate::domain::Conversation;
use crate::render::Translator;

#[component]
pub fn TitleBar(t: Translator, conversation: Option<Conversation>) -> impl IntoView {
    let title = match &conversation {
        Some(open) if !open.title.is_empty() => open.title.clone(),
        _ => t.get("new-conversation"),
    };
    view! {
        <header class="top">
            <button class="quiet menu" popovertarget="sidebar" aria-label=t.get("conversations")>
                <Icon shape=icon::MENU />
            </button>
            <div id="title" data-region="">
                <h1 title=title.clone()>{title.clone()}</h1>
                {conversation.map(|conversation| view! { <Menu t conversation /> })}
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
fn Menu(t: Translator, conversation: Conversation) -> impl IntoView {
    let path = |action| paths::action(&conversation.id, action);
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
            <form method="post" action=path("rename") data-in-place="" data-draft=path("rename")>
                <input
                    name="title"
                    value=conversation.title.clone()
                    required
                    aria-label=t.get("title")
                />
                <button class="outline" data-key="menu">{t.get("rename")}</button>
            </form>
            <a class="button quiet" href=path("export")>{t.get("download-markdown")}</a>
            <button type="button" class="quiet scripted" data-print="">{t.get("print")}</button>
            <details>
                <summary class="button quiet">{t.get("delete")}</summary>
                <form method="post" action=path("delete")>
                    <button class="outline danger">{t.get("delete-confirm")}</button>
                </form>
            </details>
        </div>
    }
    .into_any()
}
