use std::sync::Arc;

use leptos::prelude::*;

use super::icon::{self, Icon};
use super::{DataView, paths, readings};
use crate::domain::{SavedQuestion, Schema};
use crate::render::Translator;

const NAMED_TABLES: usize = 8;

/// What an empty conversation shows: what the data covers, and questions to click.
#[component]
pub fn Welcome(t: Translator, data: DataView, saved: Arc<[SavedQuestion]>) -> impl IntoView {
    let (DataView { schema, notes, .. }, title) = (
        &data,
        data.title(t).unwrap_or_else(|| t.get("welcome-title")),
    );
    let description = notes
        .description
        .as_ref()
        .map_or_else(|| contents(t, schema), |text| text.text(t.0).into());
    let starter = |question: String| view! { <button name="question" value=question.clone()>{question.replace(" ?", "\u{a0}?")}</button> };
    view! {
        <section class="welcome">
            <img src=paths::ICON.url.as_str() alt="" width="44" height="44" />
            <h2>{title}</h2>
            <p>{description}</p>
            {readings::summary(t, &data)}
            {(!saved.is_empty()).then(|| view! { <ul class="starters saved" aria-label=t.get("saved-questions")>{saved.iter().map(|one| saved_starter(t, one, data.upload_id())).collect_view()}</ul> })}
            <form class="starters" method="post" action=paths::ASK aria-label=t.get("starters") data-in-place="">
                {data_field(data.upload_id())}
                {t.starters(schema, notes).into_iter().map(starter).collect_view()}
            </form>
        </section>
    }
    .into_any()
}

/// Tells a form that starts a conversation which data it is about.
pub fn data_field(upload: Option<&str>) -> Option<AnyView> {
    upload.map(|id| view! { <input type="hidden" name="data" value=id.to_owned() /> }.into_any())
}

fn saved_starter(t: Translator, saved: &SavedQuestion, upload: Option<&str>) -> AnyView {
    let remove = t.with("unsave", [("question", (&saved.question).into())]);
    view! {
        <li>
            <form method="post" action=paths::saved(&saved.id, "run") data-in-place="">
                {data_field(upload)}
                <button><Icon shape=icon::BOOKMARK /> {saved.question.clone()}</button>
            </form>
            <form method="post" action=paths::saved(&saved.id, "delete") data-in-place="">
                {data_field(upload)}
                <button class="quiet" aria-label=remove.clone() title=remove><Icon shape=icon::CLOSE /></button>
            </form>
        </li>
    }
    .into_any()
}

fn contents(t: Translator, schema: &Schema) -> String {
    let named = schema.tables.iter().take(NAMED_TABLES);
    let mut tables: Vec<_> = named
        .map(|table| format!("{} ({})", table.name, t.size(table.rows)).replace(" ()", ""))
        .collect();
    tables.extend(
        (schema.tables.len() > NAMED_TABLES)
            .then(|| t.count("more-tables", schema.tables.len() - NAMED_TABLES)),
    );
    if tables.is_empty() {
        String::new()
    } else {
        t.with("welcome-tables", [("tables", tables.join(", ").into())])
    }
}
