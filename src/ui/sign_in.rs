//! The page for a visitor who is not signed in.

use leptos::prelude::*;

use super::document::Head;
use super::{assets, paths};
use crate::render::Translator;

#[component]
pub fn SignInPage(t: Translator, takes_password: bool, notice: Option<String>) -> impl IntoView {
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
                    {takes_password.then(|| password_form(t))}
                </main>
            </body>
        </html>
    }
    .into_any()
}

fn password_form(t: Translator) -> impl IntoView {
    view! {
        <form method="post" action=paths::SIGN_IN>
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
