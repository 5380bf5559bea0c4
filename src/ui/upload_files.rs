//! The files of an upload, with the forms that add, replace and delete them.

use leptos::prelude::*;

use super::paths;
use super::upload_changes::undo_form;
use super::upload_form::{FileForm, UploadOffer};
use crate::domain::{Changes, Upload, UploadedFile};
use crate::render::Translator;

const BYTES_PER_KILOBYTE: u64 = 1000;

pub fn files_section(
    t: Translator,
    upload: &Upload,
    changes: &Changes,
    offer: &UploadOffer,
    is_owner: bool,
) -> AnyView {
    let mut files: Vec<_> = upload
        .files
        .iter()
        .map(|file| file_item(t, upload, file, offer))
        .collect();
    // It keeps the file's place, so that no other file's button comes under the pointer.
    if let Some((position, name)) = &changes.removed_file {
        let text = t.with("file-removed", [("name", name.into())]);
        let item = view! { <li class="removed"><span role="status">{text}</span> {undo_form(upload, t.get("undo"), "file")}</li> };
        files.insert(files.len().min(*position), item.into_any());
    }
    view! {
        <section id="files">
            <h2>{t.get("files")}</h2>
            <p class="hint">{t.get("files-hint")}</p>
            <ul>{files}</ul>
            <FileChooser
                t
                action=paths::upload(&upload.id, "files")
                label=t.get("add-files")
                offer=offer.clone()
                multiple=true
            />
            {is_owner.then(|| deletion_form(t, upload))}
        </section>
    }
    .into_any()
}

fn deletion_form(t: Translator, upload: &Upload) -> AnyView {
    view! {
        <details>
            <summary class="link danger">{t.get("delete-data")}</summary>
            <form method="post" action=paths::upload(&upload.id, "delete")>
                <p class="hint">{t.get("delete-data-hint")}</p>
                <button class="outline danger">{t.get("delete-confirm")}</button>
            </form>
        </details>
    }
    .into_any()
}

fn file_item(t: Translator, upload: &Upload, file: &UploadedFile, offer: &UploadOffer) -> AnyView {
    let kilobytes = t.integer(file.bytes.div_ceil(BYTES_PER_KILOBYTE));
    let size = t.with("kilobytes", [("number", kilobytes.into())]);
    // The only file can be removed only by deleting the whole data set.
    let can_be_removed = upload.files.len() > 1;
    let remove = can_be_removed.then(|| {
        view! {
            <form method="post" action=paths::upload_file(&upload.id, &file.id, "delete") data-in-place="">
                <button class="outline" data-key="file">{t.get("remove-file")}</button>
            </form>
        }
    });
    view! {
        <li>
            <span>{file.name.clone()} " " <span class="hint">{size}</span></span>
            <FileChooser
                t
                action=paths::upload_file(&upload.id, &file.id, "replace")
                label=t.get("replace-file")
                offer=offer.clone()
                multiple=false
            />
            {remove}
        </li>
    }
    .into_any()
}

/// A button that opens the browser's file picker. The script sends the files once they are chosen.
#[component]
fn FileChooser(
    t: Translator,
    action: String,
    label: String,
    offer: UploadOffer,
    multiple: bool,
) -> impl IntoView {
    view! {
        <FileForm t action offer>
            <label class="button outline chooser">
                {label}
                <input type="file" name="file" multiple=multiple required />
            </label>
            <button class="outline scriptless">{t.get("send")}</button>
        </FileForm>
    }
}
