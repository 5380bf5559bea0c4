//! The form for an upload as a whole: its name, description, glossary and privacy.

use leptos::prelude::*;

use super::fields::textarea_html;
use super::form_state::{FormState, NotesForm};
use super::paths;
use super::upload_form::{PrivacyChoice, UploadOffer};
use crate::domain::{Privacy, Upload, glossary};
use crate::render::Translator;

/// `privacy` is given for the owner, who alone chooses it.
pub fn notes_section(
    t: Translator,
    upload: &Upload,
    privacy: Option<Privacy>,
    offer: &UploadOffer,
    state: &FormState,
) -> AnyView {
    let description = upload.notes.description.as_ref();
    let description = description.map(|text| t.wording(text)).unwrap_or_default();
    let (name, seen_name) = state.field("name", "", &upload.name);
    let (description, seen_description) = state.field("description", "", &description);
    let (glossary, seen_glossary) =
        state.field("glossary", "", &glossary::to_text(&upload.notes.glossary));
    let privacy = privacy.map(|privacy| {
        let (chosen, seen) = state.field("privacy", "", privacy.into());
        view! { {seen} <PrivacyChoice t offer=offer.clone() chosen=chosen.parse().unwrap_or(privacy) /> }
    });
    let action = paths::upload(&upload.id, "notes");
    view! {
        <section id="about">
            <h2>{t.get("about-data")}</h2>
            <form method="post" action=action.clone() class="notes" data-in-place="" data-draft=action data-refused=state.is_refused()>
                {seen_name}
                <label>
                    {t.get("name")}
                    <input name="name" value=name required />
                </label>
                {seen_description}
                <label>
                    {t.get("description")}
                    <textarea
                        name="description"
                        rows="2"
                        placeholder=t.get("description-example")
                        inner_html=textarea_html(&description)
                    ></textarea>
                </label>
                {seen_glossary}
                <label>
                    <span>
                        {t.get("glossary")}
                        " "
                        <span class="hint">{t.get("glossary-hint")}</span>
                    </span>
                    <textarea
                        name="glossary"
                        rows="4"
                        placeholder=t.get("glossary-example")
                        inner_html=textarea_html(&glossary)
                    ></textarea>
                </label>
                {privacy}
                {state.footer(t, NotesForm::Upload)}
            </form>
        </section>
    }
    .into_any()
}
