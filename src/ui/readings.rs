use leptos::prelude::*;

use super::{DataView, paths};
use crate::domain::{Reading, Remark, Schema};
use crate::render::Translator;

const DOUBTS_AT_FIRST_SIGHT: usize = 3;

/// How one table, or one file, was read. Past `limit`, the remarks are only counted.
pub fn reading(t: Translator, reading: &Reading, schema: &Schema, limit: usize) -> AnyView {
    let item =
        |remark: &Remark| view! { <li class:doubt=remark.is_doubt()>{t.remark(remark)}</li> };
    let more = reading.remarks.len().saturating_sub(limit);
    view! {
        <div class="reading">
            <p class="hint">{t.reading(reading, schema)}</p>
            <ul>
                {reading.remarks.iter().take(limit).map(item).collect_view()}
                {(more > 0).then(|| view! { <li>{t.count("more-remarks", more)}</li> })}
            </ul>
        </div>
    }
    .into_any()
}

/// What to know before the first question: the guesses, and the way to all the rest.
pub fn summary(t: Translator, data: &DataView) -> Option<AnyView> {
    data.schema.readings.first()?;
    let remarks = data
        .schema
        .readings
        .iter()
        .flat_map(|reading| reading.remarks.iter().map(move |remark| (reading, remark)));
    let mut warnings: Vec<_> = remarks.filter(|(_, remark)| remark.is_warning()).collect();
    warnings.sort_by_key(|(_, remark)| remark.kind);
    let item = |(reading, remark): &(&Reading, &Remark)| {
        let place = reading
            .table
            .clone()
            .unwrap_or_else(|| reading.file.clone());
        view! { <li class:doubt=remark.is_doubt()><b>{place}</b> " · " {t.remark(remark)}</li> }
    };
    let more = warnings.len().saturating_sub(DOUBTS_AT_FIRST_SIGHT);
    let first_table = warnings
        .first()
        .and_then(|(reading, _)| reading.table.as_deref());
    let link = t.get(if data.upload.is_some() {
        "review-reading"
    } else {
        "see-reading"
    });
    Some(
        view! {
            <div class="reading summary" class:plain=warnings.is_empty()>
                <ul>
                    {warnings.iter().take(DOUBTS_AT_FIRST_SIGHT).map(item).collect_view()}
                    {(more > 0).then(|| view! { <li>{t.count("more-remarks", more)}</li> })}
                </ul>
                <a href=paths::data_table(data.upload_id(), first_table)>{link}</a>
            </div>
        }
        .into_any(),
    )
}
