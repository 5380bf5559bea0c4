//! The page of a data set, which shows one table at a time. An upload is changed here.

use leptos::prelude::*;

use super::data_view::DataView;
use super::definitions_form::definitions_section;
use super::document::{BackLink, Document, script};
use super::form_state::{FormState, NotesForm};
use super::icon::{self, Icon};
use super::notice::{notice_content, page_notice};
use super::table_form::table_form;
use super::upload_changes::{changes_section, orphans_section, spelling_buttons};
use super::upload_files::files_section;
use super::upload_form::UploadOffer;
use super::upload_notes::notes_section;
use super::{assets, paths, readings, table_schema};
use crate::domain::{Changes, Remark, Right, TableSchema, WarningKind};
use crate::render::{Notice, Translator};

/// `table` is the name of the table to open. By default that is the first one. `sent` is the form that has just been
/// sent, and what came of it.
#[component]
pub fn DataPage(
    t: Translator,
    data: DataView,
    table: Option<String>,
    changes: Changes,
    offer: Option<UploadOffer>,
    notice: Option<Notice>,
    sent: Option<(NotesForm, FormState)>,
) -> impl IntoView {
    let title = data.title(t).unwrap_or_else(|| t.get("data"));
    let back = BackLink {
        href: paths::welcome(data.upload_id()),
        text: t.get("ask-about-data"),
    };
    let upload = data.editable();
    let is_owner = data.right == Right::Own;
    let share = data.sharing_path().map(|href| {
        view! {
            <a class="button outline" href=href>
                <Icon shape=icon::PEOPLE />
                {t.get("share")}
            </a>
        }
    });
    let state_of = |form| match &sent {
        Some((sent_form, state)) if *sent_form == form => state.clone(),
        _ => FormState::Unsent,
    };
    let last_change = upload.and_then(|upload| changes_section(t, upload, &changes));
    let orphans = upload.and_then(|upload| orphans_section(t, &data, upload));
    let warnings = data
        .warnings
        .iter()
        .filter(|warning| orphans.is_none() || warning.kind != WarningKind::OrphanedNotes)
        .map(|warning| view! { <div class="notice">{notice_content(t, t.warning_notice(warning))}</div> })
        .collect_view();
    let tables = tables_section(t, &data, table.as_deref(), &state_of(NotesForm::Table));
    let mut owner_sections = Vec::new();
    if let Some(upload) = upload
        && let Some(offer) = &offer
    {
        owner_sections.push(notes_section(
            t,
            upload,
            is_owner.then_some(data.privacy),
            offer,
            &state_of(NotesForm::Upload),
        ));
        owner_sections.push(definitions_section(
            t,
            upload,
            &data.schema,
            &state_of(NotesForm::Definitions),
        ));
        owner_sections.push(files_section(t, upload, &changes, offer, is_owner));
    }
    view! {
        <Document t title back>
            <div class="data-page">
                {page_notice(t, notice)}
                {share}
                {last_change}
                {warnings}
                {orphans}
                {tables}
                {owner_sections}
                {script(assets::DATA_PAGE_SCRIPT)}
            </div>
        </Document>
    }
}

fn tables_section(
    t: Translator,
    data: &DataView,
    table_name: Option<&str>,
    state: &FormState,
) -> AnyView {
    let schema = &data.schema;
    let named_table = table_name.and_then(|name| schema.table(name));
    let open_table = named_table.or(schema.tables.first());
    let file_readings = data
        .file_readings()
        .map(|reading| readings::full(t, reading, schema));
    let tabs = schema
        .tables
        .iter()
        .map(|table| tab(data, table, open_table));
    view! {
        <section id="tables">
            <h2>{t.get("tables")}</h2>
            {file_readings.collect_view()}
            <nav class="tabs" aria-label=t.get("tables")>{tabs.collect_view()}</nav>
            {open_table.map(|table| table_details(t, data, table, state))}
        </section>
    }
    .into_any()
}

fn tab(data: &DataView, table: &TableSchema, open_table: Option<&TableSchema>) -> AnyView {
    let is_open = open_table.is_some_and(|open| open.name == table.name);
    let has_doubt = data
        .table_readings(table)
        .any(|reading| reading.remarks.iter().any(Remark::is_doubt));
    let href = paths::data_table(data.upload_id(), Some(&table.name));
    view! {
        <a class:doubt=has_doubt aria-current=is_open.then_some("page") href=href>
            {table.name.clone()}
        </a>
    }
    .into_any()
}

fn table_details(
    t: Translator,
    data: &DataView,
    table: &TableSchema,
    state: &FormState,
) -> AnyView {
    let table_readings = data
        .table_readings(table)
        .map(|reading| readings::full(t, reading, &data.schema));
    let columns = match data.editable() {
        Some(upload) => table_form(t, data, upload, table, state),
        None => read_only_columns(t, data, table),
    };
    let hidden = table
        .read_from
        .iter()
        .filter_map(|name| data.schema.table(name));
    let parts = (!table.read_from.is_empty()).then(|| {
        let tabs = hidden.map(|part| tab(data, part, None));
        view! {
            <p class="hint">{t.get("read-from")}</p>
            <nav class="tabs" aria-label=t.get("read-from")>{tabs.collect_view()}</nav>
        }
    });
    view! {
        {table_readings.collect_view()}
        {data.editable().and_then(|upload| spelling_buttons(t, data, upload, table))}
        {parts}
        {table_schema::preview(t, table)}
        {columns}
    }
    .into_any()
}

/// The server's own data is changed in its notes file, not on the page.
fn read_only_columns(t: Translator, data: &DataView, table: &TableSchema) -> AnyView {
    let hint = (data.upload.is_none() && data.takes_choices(table))
        .then(|| view! { <p class="hint">{t.get("change-in-notes")}</p> });
    view! {
        {hint}
        {table_schema::columns(t, table, &data.notes)}
    }
    .into_any()
}
