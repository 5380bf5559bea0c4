//! The fields that name a person, a group or everyone.

use leptos::prelude::*;
use serde::Deserialize;

use super::fields::{hidden_field, options};
use crate::domain::Audience;
use crate::render::Translator;

/// What was typed in them.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct TypedAudience {
    pub kind: String,
    pub name: String,
}

impl TypedAudience {
    /// `None` if they name nobody. That includes everyone with a name, which is a slip that must not open anything.
    pub fn audience(&self) -> Option<Audience> {
        format!("{}:{}", self.kind, self.name).parse().ok()
    }
}

/// With the shared password nobody has a name, so there is only everyone.
pub fn audience_fields(t: Translator, typed: &TypedAudience, kinds: &[&str]) -> AnyView {
    if let [only] = kinds {
        return hidden_field("kind", only);
    }
    let choices = kinds
        .iter()
        .map(|kind| (kind.to_string(), t.get(&format!("kind-{kind}"))));
    view! {
        <label>{t.get("audience-kind")} <select name="kind">{options(choices, &typed.kind)}</select></label>
        <label class="audience-name">
            {t.get("audience-name")}
            <input name="name" value=typed.name.clone() placeholder=t.get("audience-name-example") autocomplete="off" autocapitalize="none" spellcheck="false" />
        </label>
    }
    .into_any()
}
