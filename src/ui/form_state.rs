//! What the forms of an upload's page show once one of them has been sent.

use leptos::prelude::*;
use serde::Deserialize;

use super::notice::notice_content;
use crate::domain::seen_mark;
use crate::render::{Notice, Translator};

#[derive(Clone, Copy, PartialEq, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum NotesForm {
    Upload,
    Table,
    Definitions,
}

/// A field that the person changed.
#[derive(Clone)]
pub struct Edit {
    pub name: String,
    /// The column or the row that it is about, if any.
    pub item: String,
    pub value: String,
    /// The [`seen_mark`] of the text that it replaces, if the form gave it.
    pub seen: Option<String>,
}

#[derive(Clone, Default)]
pub enum FormState {
    #[default]
    Unsent,
    Saved,
    /// The edits go back in their fields, so that they are not lost.
    Refused(Notice, Vec<Edit>),
}

impl FormState {
    /// The text to put in a field, and the hidden field that goes just before it.
    pub(super) fn field(&self, name: &str, item: &str, stored: &str) -> (String, AnyView) {
        let typed = match self {
            Self::Refused(_, edits) => edits
                .iter()
                .find(|edit| edit.name == name && edit.item == item),
            _ => None,
        };
        let seen = view! { <input type="hidden" name="seen" value=seen_mark(stored) /> };
        (
            typed.map_or(stored, |edit| &edit.value).into(),
            seen.into_any(),
        )
    }

    pub(super) fn is_refused(&self) -> bool {
        matches!(self, Self::Refused(..))
    }

    /// The button that saves the form, and what came of pressing it.
    pub(super) fn footer(&self, t: Translator, form: NotesForm) -> AnyView {
        let notice = match self {
            Self::Refused(notice, _) => Some(notice_content(t, notice.clone())),
            _ => None,
        };
        view! {
            <div class="notice" role="alert">{notice}</div>
            {save_button(t, form.into(), matches!(self, Self::Saved))}
        }
        .into_any()
    }
}

/// `key` tells it from the page's other such buttons.
pub fn save_button(t: Translator, key: &str, is_saved: bool) -> AnyView {
    view! {
        <div class="buttons">
            <button class="primary" data-key=key.to_owned()>{t.get("save-confirm")}</button>
            <span class="hint status" role="status" data-busy=t.get("form-saving") data-edited=t.get("form-edited")>
                {is_saved.then(|| t.get("form-saved"))}
            </span>
        </div>
    }
    .into_any()
}
