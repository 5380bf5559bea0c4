use leptos::prelude::*;

use super::icon::{self, Icon};
use super::paths;
use crate::domain::Privacy;
use crate::render::Translator;

/// The terms on which the server takes files.
#[derive(Clone)]
pub struct UploadOffer {
    /// The provider, unless the model is local.
    pub recipient: Option<String>,
    /// The server's own mode, which no data set can loosen.
    pub privacy: Privacy,
    pub max_bytes: u64,
}

/// A popover, which a file that is dropped on the page opens too.
#[component]
pub fn UploadDialog(t: Translator, offer: UploadOffer) -> impl IntoView {
    let limit = t.with(
        "upload-formats",
        [("detail", (offer.max_bytes / 1_000_000).into())],
    );
    let is_local = offer.recipient.is_none();
    view! {
        <div id="upload" popover="auto" role="dialog" aria-label=t.get("add-data") data-at-once=is_local>
            <header>
                <h2>{t.get("add-data")}</h2>
                <button class="quiet" popovertarget="upload" aria-label=t.get("close")><Icon shape=icon::CLOSE /></button>
            </header>
            <FileForm t action=paths::UPLOADS.into() offer=offer.clone()>
                <label class="drop">
                    <Icon shape=icon::UPLOAD />
                    <span>{t.get("upload-files")}</span>
                    <input type="file" name="file" multiple required />
                    <span class="hint">{limit}</span>
                </label>
                <PrivacyChoice t offer chosen=Privacy::Schema />
                <button class="primary">{t.get("upload-send")}</button>
            </FileForm>
        </div>
    }
    .into_any()
}

/// A form that sends files. The script shows its progress and its refusal in place.
#[component]
pub fn FileForm(
    t: Translator,
    action: String,
    offer: UploadOffer,
    children: Children,
) -> impl IntoView {
    let too_large = t.with(
        "error-upload_too_large",
        [("detail", (offer.max_bytes / 1_000_000).to_string().into())],
    );
    view! {
        <form class="files" method="post" action=action enctype="multipart/form-data" data-max-bytes=offer.max_bytes data-too-large=too_large data-offline=t.get("upload-offline")>
            {children()}
            <div class="progress" hidden data-sending=t.get("upload-sending") data-reading=t.get("upload-reading") data-address=paths::UPLOAD_PROGRESS>
                <progress max="100" aria-label=t.get("upload-sending")></progress>
                <span class="hint" role="status"></span>
            </div>
            <p class="notice" role="alert"></p>
        </form>
    }
    .into_any()
}

#[component]
pub fn PrivacyChoice(t: Translator, offer: UploadOffer, chosen: Privacy) -> impl IntoView {
    let Some(recipient) = offer.recipient else {
        return view! { <p class="hint">{t.get("upload-local")}</p> }.into_any();
    };
    let choice = |privacy: Privacy| {
        let name = <&str>::from(privacy);
        view! {
            <label class="choice">
                <input type="radio" name="privacy" value=name checked=privacy == chosen disabled=privacy == Privacy::Results && offer.privacy == Privacy::Schema />
                <span><b>{t.get(&format!("share-{name}"))}</b> <span class="hint">{t.get(&format!("privacy-{name}"))}</span></span>
            </label>
        }
    };
    view! {
        <fieldset>
            <legend>{t.with("upload-recipient", [("provider", recipient.into())])}</legend>
            {[Privacy::Schema, Privacy::Results].map(choice)}
        </fieldset>
    }
    .into_any()
}
