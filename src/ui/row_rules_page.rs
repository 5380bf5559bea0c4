//! The page on which the owner of an upload says which rows each group sees, and looks at the data as one of them.

use std::collections::BTreeSet;
use std::sync::Arc;

use leptos::prelude::*;

use super::audience_fields::{TypedAudience, audience_fields};
use super::document::{BackLink, form_page};
use super::fields::{hidden_field, options, textarea_html};
use super::{paths, table_schema};
use crate::domain::text::digest;
use crate::domain::{Audience, ResourceKind, Schema, Share, TablePreview, TableSchema, ValueRule};
use crate::render::{Notice, Translator};

const MAX_SHOWN_VALUES: usize = 12;

pub struct RowRulesView {
    pub upload_id: String,
    pub name: String,
    pub schema: Arc<Schema>,
    pub share: Share,
    pub draft: Option<RuleDraft>,
    pub preview: Option<(Audience, Vec<TablePreview>)>,
    pub notice: Option<Notice>,
}

/// A rule whose column has been chosen.
#[derive(Default)]
pub struct RuleDraft {
    pub table: String,
    pub column: String,
    /// `None` if there are too many to pick from.
    pub offered: Option<Vec<String>>,
    /// What a refused form held.
    pub values: Vec<String>,
    pub typed: TypedAudience,
}

pub fn row_rules_page(t: Translator, view: RowRulesView) -> AnyView {
    let action = paths::upload(&view.upload_id, "rows");
    let tables = view
        .schema
        .tables
        .iter()
        .map(|table| table_section(t, &view, table, &action));
    let is_stray = |rule: &&ValueRule| {
        view.schema
            .tables
            .iter()
            .all(|table| table.name != rule.table)
    };
    let strays: Vec<_> = view
        .share
        .row_rules
        .rules
        .iter()
        .filter(is_stray)
        .map(|rule| rule_item(t, rule, &action, false))
        .collect();
    let strays = (!strays.is_empty()).then(|| view! { <section><h2>{t.get("stray-rules")}</h2> <ul class="entries">{strays}</ul></section> });
    let sections = view! {
        <p>{t.get("row-rules-hint")}</p>
        {tables.collect_view()}
        {strays}
        {preview_section(t, &view, &action)}
    };
    let back = BackLink {
        href: paths::sharing(ResourceKind::Dataset.into(), &view.upload_id),
        text: t.get("back-to-sharing"),
    };
    let title = t.with("row-rules-title", [("name", view.name.as_str().into())]);
    form_page(t, title, back, view.notice, sections.into_any())
}

fn table_section(t: Translator, view: &RowRulesView, table: &TableSchema, action: &str) -> AnyView {
    let all = &view.share.row_rules;
    let own = all.rules.iter().filter(|rule| rule.table == table.name);
    let rules: Vec<_> = own
        .map(|rule| rule_item(t, rule, action, table.column(&rule.column).is_some()))
        .collect();
    let state = if !rules.is_empty() {
        view! { <ul class="entries">{rules}</ul> <p class="hint">{t.get("table-ruled")}</p> }
            .into_any()
    } else if all.rules.is_empty() {
        view! { <p class="hint">{t.get("table-whole")}</p> }.into_any()
    } else {
        whole_form(t, table, all.whole_tables.contains(&table.name), action)
    };
    let form = match view
        .draft
        .as_ref()
        .filter(|draft| draft.table == table.name)
    {
        Some(draft) => rule_form(t, &view.schema, draft, action),
        None => column_form(t, table, action),
    };
    view! {
        <section class="ruled" aria-label=table.name.clone()>
            <h2>{table.name.clone()} " " <span class="hint">{t.size(table.rows)}</span></h2>
            {state}
            {form}
        </section>
    }
    .into_any()
}

fn rule_item(t: Translator, rule: &ValueRule, action: &str, fits: bool) -> AnyView {
    let mut values: Vec<_> = rule.values.iter().take(MAX_SHOWN_VALUES).cloned().collect();
    if rule.values.len() > MAX_SHOWN_VALUES {
        values.push(t.count("more-values", rule.values.len() - MAX_SHOWN_VALUES));
    }
    let misfit = (!fits).then(|| view! { " " <span class="doubt">{t.with("rule-misfit", [("table", rule.table.as_str().into())])}</span> });
    view! {
        <li>
            <span><b>{t.audience(&rule.to)}</b> " · " {t.named_value(&rule.column, &values.join(", "))} {misfit}</span>
            <form method="post" action=action.to_owned() data-in-place="">
                {hidden_field("table", &rule.table)}
                {hidden_field("column", &rule.column)}
                {hidden_field("remove", &rule.to.to_string())}
                <button class="outline">{t.get("remove-rule")}</button>
            </form>
        </li>
    }
    .into_any()
}

fn whole_form(t: Translator, table: &TableSchema, is_whole: bool, action: &str) -> AnyView {
    let (state, change) = if is_whole {
        ("table-whole", "close-table")
    } else {
        ("table-closed", "open-table")
    };
    view! {
        <div class="buttons">
            <span class:doubt=!is_whole>{t.get(state)}</span>
            <form method="post" action=action.to_owned() data-in-place="">
                {hidden_field("table", &table.name)}
                {hidden_field("whole", &(!is_whole).to_string())}
                <button class="link" data-key=format!("whole-{}", digest(&table.name))>{t.get(change)}</button>
            </form>
        </div>
    }
    .into_any()
}

fn column_form(t: Translator, table: &TableSchema, action: &str) -> AnyView {
    let columns = table
        .columns
        .iter()
        .map(|described| (described.column.name.clone(), described.column.name.clone()));
    view! {
        <div class="buttons">
            <form action=format!("{action}#new-rule")>
                {hidden_field("table", &table.name)}
                <label class="choice">{t.get("rule-column")} <select name="column">{options(columns, "")}</select></label>
                <button class="outline">{t.get("choose-values")}</button>
            </form>
        </div>
    }
    .into_any()
}

fn rule_form(t: Translator, schema: &Schema, draft: &RuleDraft, action: &str) -> AnyView {
    let checkbox = |name: &'static str, value: &String, text: String, is_checked: bool| {
        view! { <label class="choice"><input type="checkbox" name=name value=value.clone() checked=is_checked /> {text}</label> }
    };
    let values = match &draft.offered {
        Some(offered) => {
            let boxes = offered.iter().map(|value| checkbox("value", value, value.clone(), draft.values.contains(value)));
            view! { <div class="values">{boxes.collect_view()}</div> }.into_any()
        }
        None => view! {
            <label>{t.get("typed-values")} <textarea name="values" rows="5" inner_html=textarea_html(&draft.values.join("\n"))></textarea></label>
        }
        .into_any(),
    };
    // Whoever keeps a region's sales from its neighbours seldom means to show them its customers.
    let with_column = schema
        .tables
        .iter()
        .filter(|table| table.name != draft.table && table.column(&draft.column).is_some());
    let others = with_column.map(|table| {
        checkbox(
            "also",
            &table.name,
            t.with("rule-also", [("table", table.name.as_str().into())]),
            true,
        )
    });
    view! {
        <form id="new-rule" class="notes" method="post" action=action.to_owned()>
            {hidden_field("table", &draft.table)}
            {hidden_field("column", &draft.column)}
            <div class="choices">{audience_fields(t, &draft.typed, &["group", "user", "everyone"])}</div>
            <fieldset><legend>{t.with("rule-values", [("column", draft.column.as_str().into())])}</legend> {values}</fieldset>
            <div>{others.collect_view()}</div>
            <div class="buttons">
                <button class="primary">{t.get("add-rule")}</button>
                <a class="link" href=action.to_owned()>{t.get("undo")}</a>
            </div>
        </form>
    }
    .into_any()
}

fn preview_section(t: Translator, view: &RowRulesView, action: &str) -> Option<AnyView> {
    let ruled = view.share.row_rules.rules.iter().map(|rule| &rule.to);
    let audiences: BTreeSet<_> = ruled
        .chain(view.share.grants.iter().map(|grant| &grant.to))
        .collect();
    audiences.first()?;
    let link = |audience: &Audience| {
        let href = paths::with_parameter(action.into(), "as", &audience.to_string()) + "#preview";
        let is_open = view
            .preview
            .as_ref()
            .is_some_and(|(open, _)| open == audience);
        view! { <a href=href aria-current=is_open.then_some("page")>{t.audience(audience)}</a> }
    };
    let tables = view
        .preview
        .iter()
        .flat_map(|(_, tables)| tables)
        .map(|table| table_preview(t, table));
    let section = view! {
        <section id="preview">
            <h2>{t.get("view-as")}</h2>
            <nav class="tabs" aria-label=t.get("view-as")>{audiences.into_iter().map(link).collect_view()}</nav>
            {tables.collect_view()}
        </section>
    };
    Some(section.into_any())
}

fn table_preview(t: Translator, table: &TablePreview) -> AnyView {
    let size = match &table.seen {
        Some(seen) => t.with(
            "rows-out-of",
            [
                ("rows", t.size(seen.rows).into()),
                (
                    "total",
                    t.integer(table.whole_rows.unwrap_or_default()).into(),
                ),
            ],
        ),
        None => t.get("closed-to-them"),
    };
    let rows = table
        .seen
        .as_ref()
        .filter(|seen| !seen.samples.is_empty())
        .map(|seen| table_schema::preview(t, seen));
    view! { <h3>{table.name.clone()} " " <span class="hint">{size}</span></h3> {rows} }.into_any()
}
