//! The page of a signed-in person: their groups and their API tokens.

use leptos::prelude::*;

use super::document::{BackLink, form_page};
use super::paths;
use crate::domain::{ApiToken, Listed, Principal};
use crate::render::{Notice, Translator};

pub struct AccountView {
    pub principal: Principal,
    pub is_admin: bool,
    pub tokens: Vec<Listed<ApiToken>>,
    /// The token that has just been made.
    pub secret: Option<String>,
    pub notice: Option<Notice>,
}

pub fn account_page(t: Translator, view: AccountView) -> AnyView {
    let groups = match view.principal.groups() {
        [] => t.get("no-groups"),
        groups => t.with("your-groups", [("groups", t.list(groups).into())]),
    };
    let admin = view
        .is_admin
        .then(|| view! { <p>{t.get("you-are-admin")}</p> });
    let secret = view.secret.map(|secret| {
        view! { <div class="banner" role="status">{t.get("token-made")} <code id="token">{secret}</code></div> }
    });
    let tokens = view.tokens.iter().map(|token| token_item(t, token));
    let sections = view! {
        <p>{groups}</p>
        {admin}
        <section id="tokens">
            <h2>{t.get("api-tokens")}</h2>
            <p class="hint">{t.get("tokens-hint")}</p>
            <ul class="entries">{tokens.collect_view()}</ul>
            {secret}
            <form method="post" action=paths::TOKENS data-in-place="">
                <label>{t.get("token-name")} <input name="name" placeholder=t.get("token-name-example") required /></label>
                <button class="primary" data-key="token">{t.get("create-token")}</button>
            </form>
        </section>
    };
    form_page(
        t,
        t.person(view.principal.id()),
        BackLink::home(t),
        view.notice,
        sections.into_any(),
    )
}

fn token_item(t: Translator, Listed { id, record }: &Listed<ApiToken>) -> AnyView {
    view! {
        <li>
            <span>{record.name.clone()} " " <span class="hint">{t.moment(record.created_at)}</span></span>
            <form method="post" action=paths::token(id) data-in-place="">
                <button class="outline">{t.get("revoke-token")}</button>
            </form>
        </li>
    }
    .into_any()
}
