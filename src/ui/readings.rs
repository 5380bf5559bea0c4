//! The accounts of how files were read: what was guessed, left out or renamed.

use leptos::prelude::*;

use super::data_view::DataView;
use super::paths;
use crate::domain::{Reading, Remark, Schema};
use crate::render::Translator;

const MAX_SUMMARY_WARNINGS: usize = 3;

/// How one table, or one file, was read.
pub fn full(t: Translator, reading: &Reading, schema: &Schema) -> AnyView {
    shortened(t, reading, schema, reading.remarks.len())
}

/// Like [`full`], but remarks beyond `limit` are only counted.
pub fn shortened(t: Translator, reading: &Reading, schema: &Schema, limit: usize) -> AnyView {
    let remarks = reading.remarks.iter().take(limit);
    let items = remarks.map(|remark| {
        view! { <li class:doubt=remark.is_doubt()>{t.remark(remark)}</li> }
    });
    view! {
        <div class="reading">
            <p class="hint">{t.reading(reading, schema)}</p>
            <ul>
                {items.collect_view()}
                {overflow_item(t, reading.remarks.len(), limit)}
            </ul>
        </div>
    }
    .into_any()
}

/// What to know before the first question: the main warnings, and a link to all the rest.
pub fn summary(t: Translator, data: &DataView) -> Option<AnyView> {
    if data.schema.readings.is_empty() {
        return None;
    }
    let warnings = warnings(&data.schema);
    let shown = warnings.iter().take(MAX_SUMMARY_WARNINGS);
    let items = shown.map(|warning| warning_item(t, warning));
    let first_table = warnings
        .first()
        .and_then(|warning| warning.reading.table.as_deref());
    let link_text = match data.editable() {
        Some(_) => t.get("review-reading"),
        None => t.get("see-reading"),
    };
    let summary = view! {
        <div class="reading summary" class:plain=warnings.is_empty()>
            <ul>
                {items.collect_view()}
                {overflow_item(t, warnings.len(), MAX_SUMMARY_WARNINGS)}
            </ul>
            <a href=paths::data_table(data.upload_id(), first_table)>{link_text}</a>
        </div>
    };
    Some(summary.into_any())
}

struct Warning<'a> {
    reading: &'a Reading,
    remark: &'a Remark,
}

/// The warnings of all the readings, the most serious first.
fn warnings(schema: &Schema) -> Vec<Warning<'_>> {
    let mut warnings = Vec::new();
    for reading in &schema.readings {
        for remark in &reading.remarks {
            if remark.is_warning() {
                warnings.push(Warning { reading, remark });
            }
        }
    }
    warnings.sort_by_key(|warning| warning.remark.kind);
    warnings
}

fn warning_item(t: Translator, warning: &Warning) -> AnyView {
    let Warning { reading, remark } = warning;
    let place = reading.table.as_ref().unwrap_or(&reading.file).clone();
    view! { <li class:doubt=remark.is_doubt()><b>{place}</b> " · " {t.remark(remark)}</li> }
        .into_any()
}

/// Says how many remarks are not listed, if there are any.
fn overflow_item(t: Translator, total: usize, limit: usize) -> Option<AnyView> {
    if total <= limit {
        return None;
    }
    Some(view! { <li>{t.count("more-remarks", total - limit)}</li> }.into_any())
}
