//! What the owner of an upload can settle in one click: a change that waits, the last change, notes that have lost
//! their table, and labels that are spelled alike.

use leptos::prelude::*;

use super::data_view::DataView;
use super::paths;
use crate::domain::{Changes, Loss, Orphan, RemarkKind, TableSchema, Upload};
use crate::render::Translator;

/// The question about a change that waits, or else the offer to undo the last one.
pub fn changes_section(t: Translator, upload: &Upload, changes: &Changes) -> Option<AnyView> {
    let button = |action: &str, class: &'static str| {
        view! {
            <form method="post" action=paths::upload(&upload.id, action) data-in-place="">
                <button class=class data-key="change">{t.get(&format!("change-{action}"))}</button>
            </form>
        }
    };
    if changes.pending_losses.is_empty() {
        let undo = || {
            view! { <div class="buttons">{undo_form(upload, t.get("change-undo"), "change")}</div> }
                .into_any()
        };
        return changes.can_undo.then(undo);
    }
    let losses = changes.pending_losses.iter().map(|loss| {
        let (id, name) = match loss {
            Loss::File(name) => ("loss-file", name),
            Loss::Notes(name) => ("loss-notes", name),
            Loss::Definition(name) => ("loss-definition", name),
            Loss::SavedQuestion(question) => ("loss-saved-question", question),
        };
        view! { <li>{t.with(id, [("name", name.into())])}</li> }
    });
    let question = view! {
        <div id="pending" class="reading summary" role="alert">
            <b>{t.get("change-pending")}</b>
            <ul>{losses.collect_view()}</ul>
            <div class="buttons">{button("confirm", "primary")} {button("cancel", "outline")}</div>
        </div>
    };
    Some(question.into_any())
}

/// `key` is the button's `data-key`.
pub fn undo_form(upload: &Upload, label: String, key: &'static str) -> AnyView {
    view! {
        <form method="post" action=paths::upload(&upload.id, "undo") data-in-place="">
            <input type="hidden" name="version" value=upload.version() />
            <button class="outline" data-key=key>{label}</button>
        </form>
    }
    .into_any()
}

pub fn orphans_section(t: Translator, data: &DataView, upload: &Upload) -> Option<AnyView> {
    let orphans = upload.notes.orphans(&data.schema);
    // An upload that does not load has no tables, and has lost none.
    if orphans.is_empty() || data.schema.tables.is_empty() {
        return None;
    }
    let items = orphans
        .iter()
        .map(|orphan| orphan_item(t, data, upload, orphan));
    let section = view! {
        <section id="orphans">
            <h2>{t.get("orphans")}</h2>
            <p class="hint">{t.get("orphans-hint")}</p>
            {items.collect_view()}
        </section>
    };
    Some(section.into_any())
}

fn orphan_item(t: Translator, data: &DataView, upload: &Upload, orphan: &Orphan) -> AnyView {
    let heirs: Vec<_> = match data.schema.table(&orphan.table) {
        Some(table) => table
            .columns
            .iter()
            .map(|described| &described.column.name)
            .collect(),
        None => data.schema.tables.iter().map(|table| &table.name).collect(),
    };
    let options = heirs
        .into_iter()
        .map(|name| view! { <option value=name.clone()>{name.clone()}</option> });
    let identity = || {
        let column = orphan.column.clone();
        view! {
            <input type="hidden" name="table" value=orphan.table.clone() />
            {column.map(|name| view! { <input type="hidden" name="column" value=name /> })}
        }
    };
    let action = paths::upload(&upload.id, "orphan");
    view! {
        <div class="buttons">
            <code>{orphan.to_string()}</code>
            <form method="post" action=action.clone() data-in-place="">
                {identity()}
                <select name="heir" aria-label=t.get("orphan-heir")>{options.collect_view()}</select>
                <button class="outline">{t.get("orphan-move")}</button>
            </form>
            <form method="post" action=action data-in-place="">
                {identity()}
                <button class="outline danger">{t.get("orphan-delete")}</button>
            </form>
        </div>
    }
    .into_any()
}

/// A button for each column whose labels can be merged, or have been.
pub fn spelling_buttons(
    t: Translator,
    data: &DataView,
    upload: &Upload,
    table: &TableSchema,
) -> Option<AnyView> {
    let remarks = data
        .table_readings(table)
        .flat_map(|reading| &reading.remarks);
    let buttons = remarks.filter_map(|remark| {
        let (id, merges) = match remark.kind {
            RemarkKind::Spellings => ("spellings-merge", "true"),
            RemarkKind::MergedSpellings => ("spellings-separate", "false"),
            _ => return None,
        };
        Some(view! {
            <form method="post" action=paths::upload(&upload.id, "table") data-in-place="">
                <input type="hidden" name="table" value=table.name.clone() />
                <input type="hidden" name="column" value=remark.subject.clone() />
                <input type="hidden" name="merge_spellings" value=merges />
                <button class="outline">{t.with(id, [("name", (&remark.subject).into())])}</button>
            </form>
        })
    });
    let buttons: Vec<_> = buttons.collect();
    (!buttons.is_empty()).then(|| view! { <div class="buttons">{buttons}</div> }.into_any())
}
