use leptos::prelude::*;

use super::page::Head;
use super::paths;
use crate::render::Translator;

#[component]
pub fn SignInPage(t: Translator, takes_password: bool, notice: Option<String>) -> impl IntoView {
    let form = takes_password.then(|| {
        view! {
            <form method="post" action=paths::SIGN_IN>
                <label for="password">{t.get("password")}</label>
                <input id="password" type="password" name="password" autocomplete="current-password" required autofocus />
                <button class="primary">{t.get("sign-in")}</button>
            </form>
        }
    });
    view! {
        <!DOCTYPE html>
        <html lang=t.0.code()>
            <Head title=Some(t.get("sign-in")) refresh=None />
            <body>
                <main id="sign-in">
                    <h1 class="brand"><img src=paths::ICON.url.as_str() alt="" width="34" height="34" /> "Causette"</h1>
                    <p id="notice" class="notice" role="alert">{notice}</p>
                    {form}
                </main>
            </body>
        </html>
    }
    .into_any()
}
