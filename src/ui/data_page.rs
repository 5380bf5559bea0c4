use leptos::prelude::*;

use super::data_panel::{self, DataView};
use super::page::Document;
use super::table_form::{self, text_of};
use super::upload_form::{FileForm, PrivacyChoice, UploadOffer};
use super::{paths, readings};
use crate::domain::{TableSchema, Upload, UploadedFile};
use crate::render::Translator;

/// A data set at length, one table at a time. The owner of an upload changes it here.
#[component]
pub fn DataPage(
    t: Translator,
    data: DataView,
    table: Option<String>,
    offer: Option<UploadOffer>,
    notice: Option<String>,
) -> impl IntoView {
    let (id, schema) = (data.upload_id(), &data.schema);
    let open = table
        .and_then(|name| schema.table(&name))
        .or(schema.tables.first());
    let tab = |table: &TableSchema| {
        let has_doubt = data
            .readings(Some(&table.name))
            .flat_map(|reading| &reading.remarks)
            .any(|remark| remark.is_doubt());
        let current = open
            .is_some_and(|open| open.name == table.name)
            .then_some("page");
        view! { <a class:doubt=has_doubt aria-current=current href=paths::data_table(id, Some(&table.name))>{table.name.clone()}</a> }
    };
    let reading = |reading| readings::reading(t, reading, schema, usize::MAX);
    let table = |table: &TableSchema| {
        let takes_choices = data
            .readings(Some(&table.name))
            .any(|reading| reading.takes_choices);
        let details = match &data.upload {
            Some(upload) => table_form::form(t, upload, table, &data.notes, takes_choices),
            None => view! {
                {takes_choices.then(|| view! { <p class="hint">{t.get("change-in-notes")}</p> })}
                {data_panel::columns(t, table, &data.notes)}
            }
            .into_any(),
        };
        view! {
            {data.readings(Some(&table.name)).map(reading).collect_view()}
            {data_panel::preview(t, table)}
            {details}
        }
    };
    let body = view! {
        <p id="notice" class="notice" role="alert">{notice}</p>
        {data.warnings.iter().map(|warning| view! { <p class="notice" lang="en">{warning.clone()}</p> }).collect_view()}
        <section id="tables">
            <h2>{t.get("tables")}</h2>
            {data.readings(None).map(reading).collect_view()}
            <nav class="tabs" aria-label=t.get("tables")>{schema.tables.iter().map(tab).collect_view()}</nav>
            {open.map(table)}
        </section>
        {data.upload.as_ref().zip(offer).map(|(upload, offer)| [about(t, upload, &data, offer.clone()), files(t, upload, offer)])}
        <script type="module" src=paths::UPLOAD_SCRIPT.url.as_str()></script>
    }
    .into_any();
    let back = (paths::welcome(id), t.get("ask-about-data"));
    view! { <Document t title=data.title(t).unwrap_or_else(|| t.get("data")) back><div class="data-page">{body}</div></Document> }
}

fn about(t: Translator, upload: &Upload, data: &DataView, offer: UploadOffer) -> AnyView {
    let glossary: Vec<_> = upload
        .notes
        .glossary
        .iter()
        .map(|(term, meaning)| format!("{term} = {meaning}"))
        .collect();
    view! {
        <section id="about">
            <h2>{t.get("about-data")}</h2>
            <form method="post" action=paths::upload(&upload.id, "notes") class="notes" data-offline=t.get("upload-offline")>
                <label>{t.get("name")} <input name="name" value=upload.name.clone() required /></label>
                <label>
                    {t.get("description")}
                    <textarea name="description" rows="2" placeholder=t.get("description-example") inner_html=ammonia::clean_text(&text_of(t, &upload.notes.description))></textarea>
                </label>
                <label>
                    <span>{t.get("glossary")} " " <span class="hint">{t.get("glossary-hint")}</span></span>
                    <textarea name="glossary" rows="4" placeholder=t.get("glossary-example") inner_html=ammonia::clean_text(&glossary.join("\n"))></textarea>
                </label>
                <PrivacyChoice t offer chosen=data.privacy />
                <p class="notice" role="alert"></p>
                <button class="primary">{t.get("save-confirm")}</button>
            </form>
        </section>
    }
    .into_any()
}

fn files(t: Translator, upload: &Upload, offer: UploadOffer) -> AnyView {
    let chooser = |action: String, label: String, is_multiple: bool| {
        view! {
            <FileForm t action offer=offer.clone()>
                <label class="button outline chooser">{label} <input type="file" name="file" multiple=is_multiple required /></label>
                <button class="outline scriptless">{t.get("send")}</button>
            </FileForm>
        }
    };
    let file = |file: &UploadedFile| {
        let address = |action| paths::upload_file(&upload.id, &file.id, action);
        view! {
            <li>
                <span>{file.name.clone()} " " <span class="hint">{t.with("kilobytes", [("number", t.decimal(file.bytes.div_ceil(1000) as f64, 0).into())])}</span></span>
                {chooser(address("replace"), t.get("replace-file"), false)}
                {(upload.files.len() > 1).then(|| view! { <form method="post" action=address("delete")><button class="outline">{t.get("remove-file")}</button></form> })}
            </li>
        }
    };
    view! {
        <section id="files">
            <h2>{t.get("files")}</h2>
            <p class="hint">{t.get("files-hint")}</p>
            <ul>{upload.files.iter().map(file).collect_view()}</ul>
            {chooser(paths::upload(&upload.id, "files"), t.get("add-files"), true)}
            <details>
                <summary class="link danger">{t.get("delete-data")}</summary>
                <form method="post" action=paths::upload(&upload.id, "delete")>
                    <p class="hint">{t.get("delete-data-hint")}</p>
                    <button class="outline danger">{t.get("delete-confirm")}</button>
                </form>
            </details>
        </section>
    }
    .into_any()
}
