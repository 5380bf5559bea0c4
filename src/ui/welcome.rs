//! What an empty conversation shows: what the data covers, and questions to click.

use std::sync::Arc;

use leptos::prelude::*;

use super::data_view::DataView;
use super::fields::{key_field, upload_field};
use super::icon::{self, Icon};
use super::{assets, paths, readings};
use crate::domain::{SavedQuestion, Schema};
use crate::render::Translator;

const MAX_NAMED_TABLES: usize = 8;

#[component]
pub fn Welcome(
    t: Translator,
    data: DataView,
    saved: Arc<[SavedQuestion]>,
    removed: Option<(usize, SavedQuestion)>,
) -> impl IntoView {
    let title = data.title(t).unwrap_or_else(|| t.get("welcome-title"));
    let description = match &data.notes.description {
        Some(description) => t.wording(description),
        None => describe_tables(t, &data.schema),
    };
    let starters = t.starters(&data.schema, &data.notes);
    view! {
        <section class="welcome">
            <img src=assets::ICON.url.as_str() alt="" width="44" height="44" />
            <h2>{title}</h2>
            <p>{description}</p>
            {data.is_restricted.then(|| view! { <p class="mark"><Icon shape=icon::LOCK /> {t.get("restricted-data")}</p> })}
            {readings::summary(t, &data)}
            {data.sharing_path().map(|href| view! { <p><a class="link" href=href>{t.get("share-data")}</a></p> })}
            {saved_questions(t, &saved, removed, data.upload_id())}
            <form
                class="starters"
                method="post"
                action=paths::ASK
                aria-label=t.get("starters")
                data-in-place=""
            >
                {upload_field(data.upload_id())}
                {key_field()}
                {starters.into_iter().map(starter_button).collect_view()}
            </form>
        </section>
    }
    .into_any()
}

fn starter_button(question: String) -> impl IntoView {
    // French puts a space before a question mark, and the line must not break there.
    let label = question.replace(" ?", "\u{a0}?");
    view! { <button name="question" value=question>{label}</button> }
}

fn saved_questions(
    t: Translator,
    questions: &[SavedQuestion],
    removed: Option<(usize, SavedQuestion)>,
    upload_id: Option<&str>,
) -> Option<AnyView> {
    let mut items: Vec<_> = questions
        .iter()
        .map(|saved| saved_question(t, saved, upload_id))
        .collect();
    if let Some((position, saved)) = removed {
        items.insert(
            position.min(items.len()),
            removed_question(t, saved, upload_id),
        );
    }
    if items.is_empty() {
        return None;
    }
    Some(
        view! { <ul class="starters saved" aria-label=t.get("saved-questions")>{items}</ul> }
            .into_any(),
    )
}

/// It keeps the question's place, so that no other question's button comes under the pointer. The form holds the only
/// copy of what was removed.
fn removed_question(t: Translator, saved: SavedQuestion, upload_id: Option<&str>) -> AnyView {
    let text = t.with(
        "saved-removed",
        [("question", saved.question.as_str().into())],
    );
    view! {
        <li class="removed">
            <form method="post" action=paths::SAVED_RESTORE data-in-place="">
                {upload_field(upload_id)}
                <input type="hidden" name="question" value=saved.question />
                <input type="hidden" name="queries" value=serde_json::json!(saved.queries).to_string() />
                <button class="link" data-key=saved.id>{t.get("undo")}</button>
                <span class="hint" role="status">{text}</span>
            </form>
        </li>
    }
    .into_any()
}

fn saved_question(t: Translator, saved: &SavedQuestion, upload_id: Option<&str>) -> AnyView {
    let remove_label = t.with("unsave", [("question", saved.question.as_str().into())]);
    view! {
        <li>
            <form method="post" action=paths::saved(&saved.id, "run") data-in-place="">
                {upload_field(upload_id)}
                {key_field()}
                <button>
                    <Icon shape=icon::BOOKMARK />
                    {saved.question.clone()}
                </button>
            </form>
            <form method="post" action=paths::saved(&saved.id, "delete") data-in-place="">
                {upload_field(upload_id)}
                <button class="quiet" data-key=saved.id.clone() aria-label=remove_label.clone() title=remove_label>
                    <Icon shape=icon::CLOSE />
                </button>
            </form>
        </li>
    }
    .into_any()
}

/// A sentence that names the tables, for data whose notes have no description.
fn describe_tables(t: Translator, schema: &Schema) -> String {
    if schema.tables.is_empty() {
        return String::new();
    }
    let mut names = Vec::new();
    for table in schema.tables.iter().take(MAX_NAMED_TABLES) {
        names.push(match table.rows {
            Some(rows) => format!("{} ({})", table.name, t.count("rows", rows)),
            None => table.name.clone(),
        });
    }
    if schema.tables.len() > MAX_NAMED_TABLES {
        names.push(t.count("more-tables", schema.tables.len() - MAX_NAMED_TABLES));
    }
    t.with("welcome-tables", [("tables", names.join(", ").into())])
}
