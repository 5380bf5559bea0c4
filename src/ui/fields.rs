//! Small parts that several forms share.

use leptos::prelude::*;

use crate::domain::random_id;

/// Tells the server which upload a form is about. The server's own data needs no field.
pub fn upload_field(upload_id: Option<&str>) -> Option<AnyView> {
    let id = upload_id?.to_owned();
    Some(view! { <input type="hidden" name="data" value=id /> }.into_any())
}

/// Lets the server tell the same form, sent twice, from two forms.
pub fn key_field() -> impl IntoView {
    view! { <input type="hidden" name="key" value=random_id() /> }
}

/// The `inner_html` of a `<textarea>` that holds this text. Leptos does not escape its children.
pub fn textarea_html(text: &str) -> String {
    ammonia::clean_text(text)
}

/// The options of a `<select>`, each from its value and its text.
pub fn options(choices: impl IntoIterator<Item = (String, String)>, chosen: &str) -> Vec<AnyView> {
    let option = |(value, text): (String, String)| {
        let is_chosen = value == chosen;
        view! { <option value=value selected=is_chosen>{text}</option> }.into_any()
    };
    choices.into_iter().map(option).collect()
}

pub fn hidden_field(name: &'static str, value: &str) -> AnyView {
    view! { <input type="hidden" name=name value=value.to_owned() /> }.into_any()
}
