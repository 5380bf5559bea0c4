//! The page for a visitor who is not signed in.

use leptos::prelude::*;

use super::document::Head;
use super::{assets, paths};
use crate::render::Translator;

pub struct WaysIn {
    pub takes_password: bool,
    pub has_provider: bool,
    /// For someone who has just signed out, where to end their session with the provider too.
    pub provider_sign_out: Option<String>,
}

/// `next` is the address to go to afterwards. `offers_forgetting` is for someone who has just signed out.
#[component]
pub fn SignInPage(
    t: Translator,
    ways: WaysIn,
    notice: Option<String>,
    next: String,
    offers_forgetting: bool,
) -> impl IntoView {
    // These are links, because the content policy lets no form lead to another site.
    let start = paths::with_parameter(paths::OIDC_START.into(), "next", &next);
    let provider = ways.has_provider.then(
        || view! { <a class="button primary" href=start>{t.get("sign-in-with-provider")}</a> },
    );
    let provider_sign_out = ways.provider_sign_out.map(|href| {
        view! { <p class="hint">{t.get("signed-out-here")} " " <a href=href>{t.get("sign-out-of-provider")}</a></p> }
    });
    view! {
        <!DOCTYPE html>
        <html lang=t.language().code()>
            <Head title=Some(t.get("sign-in")) refresh_url=None />
            <body>
                <main id="sign-in">
                    <h1 class="brand">
                        <img src=assets::ICON.url.as_str() alt="" width="34" height="34" />
                        "Causette"
                    </h1>
                    <p id="notice" class="notice" role="alert">{notice}</p>
                    {provider}
                    {ways.takes_password.then(|| password_form(t, next))}
                    {provider_sign_out}
                    {offers_forgetting.then(|| forgetting_form(t))}
                </main>
            </body>
        </html>
    }
    .into_any()
}

fn forgetting_form(t: Translator) -> impl IntoView {
    view! {
        <section id="forgetting">
            <p>{t.get("forget-warning")}</p>
            <details>
                <summary class="link danger">{t.get("forget")}</summary>
                <form method="post" action=paths::FORGET>
                    <p class="hint">{t.get("forget-hint")}</p>
                    <button class="outline danger">{t.get("delete-confirm")}</button>
                </form>
            </details>
        </section>
    }
}

fn password_form(t: Translator, next: String) -> impl IntoView {
    view! {
        <form method="post" action=paths::SIGN_IN>
            <input type="hidden" name="next" value=next />
            <label for="password">{t.get("password")}</label>
            <input
                id="password"
                type="password"
                name="password"
                autocomplete="current-password"
                required
                autofocus
            />
            <button class="primary">{t.get("sign-in")}</button>
        </form>
    }
}
