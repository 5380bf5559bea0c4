//! The form for what the company has agreed on about an upload: its fiscal year, its metrics and its joins.

use leptos::prelude::*;

use super::fields::{options, textarea_html};
use super::form_state::{FormState, NotesForm};
use super::paths;
use crate::domain::{DefinitionField, MONTHS_IN_YEAR, Notes, Schema, Upload};
use crate::language::calendar::month_name;
use crate::render::Translator;

pub fn definitions_section(
    t: Translator,
    upload: &Upload,
    schema: &Schema,
    state: &FormState,
) -> AnyView {
    let notes = &upload.notes;
    let field = |field: DefinitionField| state.field(field.into(), "", &field.read(notes, ""));
    let (start, seen_start) = field(DefinitionField::FiscalYearStarts);
    let (joins, seen_joins) = field(DefinitionField::Joins);
    let months = (1..=MONTHS_IN_YEAR).map(|number| {
        (
            number.to_string(),
            month_name(number as i8, t.language())
                .unwrap_or_default()
                .to_owned(),
        )
    });
    let months = [(String::new(), t.get("fiscal-none"))]
        .into_iter()
        .chain(months);
    // The empty key is that of a new metric.
    let keys = notes.metrics.keys().map(String::as_str).chain([""]);
    let metrics: Vec<_> = keys
        .map(|key| metric_fields(t, notes, key, schema, state))
        .collect();
    let action = paths::upload(&upload.id, "definitions");
    view! {
        <section id="definitions">
            <h2>{t.get("definitions")}</h2>
            <form method="post" action=action.clone() class="notes" data-in-place="" data-draft=action data-refused=state.is_refused()>
                {seen_start}
                <label>{t.get("fiscal-year-starts")} <select name="fiscal_year_starts">{options(months, &start)}</select></label>
                <p class="hint">{t.get("metrics-hint")}</p>
                {metrics}
                {seen_joins}
                <label>
                    <span>{t.get("joins")} " " <span class="hint">{t.get("joins-hint")}</span></span>
                    <textarea name="joins" rows="2" spellcheck="false" placeholder=t.get("joins-example") inner_html=textarea_html(&joins)></textarea>
                </label>
                {state.footer(t, NotesForm::Definitions)}
            </form>
        </section>
    }
    .into_any()
}

fn metric_fields(
    t: Translator,
    notes: &Notes,
    key: &str,
    schema: &Schema,
    state: &FormState,
) -> AnyView {
    let field = |field: DefinitionField| state.field(field.into(), key, &field.read(notes, key));
    let input = |own: DefinitionField| {
        let (value, seen) = field(own);
        let name: &str = own.into();
        let example = key.is_empty().then(|| t.get(&format!("{name}-example")));
        view! { {seen} <label class=name>{t.get(name)} <input name=name value=value placeholder=example spellcheck="false" /></label> }
    };
    let (table, seen_table) = field(DefinitionField::MetricTable);
    let mut tables: Vec<_> = schema.tables.iter().collect();
    tables.sort_by_key(|table| std::cmp::Reverse(table.rows));
    let mut names: Vec<_> = tables.into_iter().map(|table| table.name.clone()).collect();
    // A metric whose table is gone must not move to another because something else was saved.
    if !table.is_empty() && !names.contains(&table) {
        names.push(table.clone());
    }
    let legend = notes
        .metrics
        .get(key)
        .map_or(t.get("new-metric"), |metric| {
            metric.names_or_key(key).swap_remove(0)
        });
    view! {
        <fieldset class="metric" data-draft=key.to_owned()>
            <legend>{legend}</legend>
            <input type="hidden" name="row" value=key.to_owned() />
            {input(DefinitionField::MetricNames)}
            {seen_table}
            <label>{t.get("metric_table")} <select name="metric_table">{options(names.into_iter().map(|name| (name.clone(), name)), &table)}</select></label>
            {input(DefinitionField::MetricSql)}
            {input(DefinitionField::MetricUnit)}
        </fieldset>
    }
    .into_any()
}
