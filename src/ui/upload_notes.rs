//! The form for an upload as a whole: its name, description, glossary and privacy.

use leptos::prelude::*;

use super::fields::textarea_html;
use super::paths;
use super::upload_form::{PrivacyChoice, UploadOffer};
use crate::domain::{Notes, Privacy, Upload};
use crate::render::Translator;

pub fn notes_section(
    t: Translator,
    upload: &Upload,
    privacy: Privacy,
    offer: &UploadOffer,
) -> AnyView {
    let description = upload.notes.description.as_ref();
    let description = description.map(|text| t.wording(text)).unwrap_or_default();
    view! {
        <section id="about">
            <h2>{t.get("about-data")}</h2>
            <form
                method="post"
                action=paths::upload(&upload.id, "notes")
                class="notes"
                data-offline=t.get("upload-offline")
            >
                <label>
                    {t.get("name")}
                    <input name="name" value=upload.name.clone() required />
                </label>
                <label>
                    {t.get("description")}
                    <textarea
                        name="description"
                        rows="2"
                        placeholder=t.get("description-example")
                        inner_html=textarea_html(&description)
                    ></textarea>
                </label>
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
                        inner_html=textarea_html(&glossary_text(&upload.notes))
                    ></textarea>
                </label>
                <PrivacyChoice t offer=offer.clone() chosen=privacy />
                <p class="notice" role="alert"></p>
                <button class="primary">{t.get("save-confirm")}</button>
            </form>
        </section>
    }
    .into_any()
}

fn glossary_text(notes: &Notes) -> String {
    let mut lines = Vec::new();
    for (term, meaning) in &notes.glossary {
        lines.push(format!("{term} = {meaning}"));
    }
    lines.join("\n")
}
