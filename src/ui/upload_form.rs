//! The dialog that takes a new upload, and the parts of it that the data page also uses.

use leptos::prelude::*;

use super::icon::{self, Icon};
use super::paths;
use crate::domain::Privacy;
use crate::render::Translator;

const BYTES_PER_MEGABYTE: u64 = 1_000_000;

/// The terms on which the server takes files.
#[derive(Clone)]
pub struct UploadOffer {
    /// The provider that the data would be sent to. `None` if the model is local.
    pub recipient: Option<String>,
    /// The server's own mode. No data set can share more than it allows.
    pub privacy: Privacy,
    pub max_bytes: u64,
}

impl UploadOffer {
    fn max_megabytes(&self) -> u64 {
        self.max_bytes / BYTES_PER_MEGABYTE
    }
}

/// A popover. Dropping a file on the page also opens it.
#[component]
pub fn UploadDialog(t: Translator, offer: UploadOffer) -> impl IntoView {
    let formats = t.with("upload-formats", [("detail", offer.max_megabytes().into())]);
    // With a local model there is no privacy to choose, so a dropped file is sent at once.
    let sends_at_once = offer.recipient.is_none();
    // The script copies this for each file that is chosen.
    let chosen_file = view! {
        <li>
            <span></span>
            <button type="button" class="link">{t.get("remove-file")}</button>
        </li>
    };
    let chosen_file = chosen_file.to_html();
    view! {
        <div
            id="upload"
            popover="auto"
            role="dialog"
            aria-label=t.get("add-data")
            data-at-once=sends_at_once
        >
            <header>
                <h2>{t.get("add-data")}</h2>
                <button class="quiet" popovertarget="upload" aria-label=t.get("close")>
                    <Icon shape=icon::CLOSE />
                </button>
            </header>
            <FileForm t action=paths::UPLOADS.into() offer=offer.clone()>
                <label class="drop">
                    <Icon shape=icon::UPLOAD />
                    <span>{t.get("upload-files")}</span>
                    <input type="file" name="file" multiple required />
                    <span class="hint">{formats}</span>
                </label>
                <ul class="chosen-files" aria-label=t.get("files")></ul>
                <template inner_html=chosen_file></template>
                <PrivacyChoice t offer chosen=Privacy::Schema />
                <button class="primary">{t.get("upload-send")}</button>
            </FileForm>
        </div>
    }
    .into_any()
}

/// A form that sends files. The script shows the progress, or the refusal, inside the form.
#[component]
pub fn FileForm(
    t: Translator,
    action: String,
    offer: UploadOffer,
    children: Children,
) -> impl IntoView {
    let limit = offer.max_megabytes().to_string();
    let too_large = t.with("error-upload_too_large", [("detail", limit.into())]);
    view! {
        <form
            class="files"
            method="post"
            action=action
            enctype="multipart/form-data"
            data-max-bytes=offer.max_bytes
            data-too-large=too_large
            data-offline=t.get("upload-offline")
        >
            {children()}
            <div
                class="progress"
                hidden
                data-sending=t.get("upload-sending")
                data-reading=t.get("upload-reading")
                data-address=paths::UPLOAD_PROGRESS
            >
                <progress max="100" aria-label=t.get("upload-sending")></progress>
                <span class="hint" role="status"></span>
            </div>
            <div class="notice" role="alert"></div>
        </form>
    }
    .into_any()
}

/// Asks what the provider may see of the data.
#[component]
pub fn PrivacyChoice(t: Translator, offer: UploadOffer, chosen: Privacy) -> impl IntoView {
    let Some(recipient) = &offer.recipient else {
        return view! { <p class="hint">{t.get("upload-local")}</p> }.into_any();
    };
    view! {
        <fieldset>
            <legend>{t.with("upload-recipient", [("provider", recipient.into())])}</legend>
            {privacy_option(t, Privacy::Schema, chosen, &offer)}
            {privacy_option(t, Privacy::Results, chosen, &offer)}
        </fieldset>
    }
    .into_any()
}

fn privacy_option(t: Translator, mode: Privacy, chosen: Privacy, offer: &UploadOffer) -> AnyView {
    let name: &str = mode.into();
    let is_chosen = mode == chosen;
    let is_forbidden = mode == Privacy::Results && offer.privacy == Privacy::Schema;
    view! {
        <label class="choice">
            <input type="radio" name="privacy" value=name checked=is_chosen disabled=is_forbidden />
            <span>
                <b>{t.get(&format!("share-{name}"))}</b>
                <span class="hint">{t.get(&format!("privacy-{name}"))}</span>
            </span>
        </label>
    }
    .into_any()
}
