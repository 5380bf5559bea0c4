//! The page on which an owner shares a data set, a report or a conversation.

use leptos::prelude::*;

use super::audience_fields::{TypedAudience, audience_fields};
use super::document::{BackLink, form_page};
use super::fields::{hidden_field, options};
use super::paths;
use crate::domain::{Grant, ResourceKind, Right, Shareable};
use crate::render::{Notice, Translator};

pub struct SharingView {
    pub kind: ResourceKind,
    pub id: String,
    pub shareable: Shareable,
    pub knows_names: bool,
    pub has_admins: bool,
    /// Whether the reader owns the upload that it is about.
    pub owns_data: bool,
    /// What a refused form held.
    pub typed: TypedAudience,
    pub notice: Option<Notice>,
}

pub fn sharing_page(t: Translator, view: SharingView) -> AnyView {
    let (kind, id): (&str, _) = (view.kind.into(), &view.id);
    let action = paths::sharing(kind, id);
    let href = match view.kind {
        ResourceKind::Dataset => paths::data_table(Some(id), None),
        ResourceKind::Report => paths::report(id),
        ResourceKind::Conversation => paths::conversation(id),
    };
    let grants: Vec<_> = view
        .shareable
        .share
        .grants
        .iter()
        .map(|grant| grant_item(t, &action, grant))
        .collect();
    let list = match grants.is_empty() {
        true => view! { <p class="hint">{t.get("shared-with-nobody")}</p> }.into_any(),
        false => {
            view! { <ul class="entries">{grants}</ul> <p class="hint">{t.get("shared-hint")}</p> }
                .into_any()
        }
    };
    let sections = view! {
        <p>{t.get(&format!("sharing-{kind}"))}</p>
        {about_data(t, &view)}
        <section id="grants"><h2>{t.get("shared-with")}</h2> {list}</section>
        {grant_form(t, &view, action)}
    };
    let title = t.with(
        "sharing-title",
        [("name", view.shareable.title.as_str().into())],
    );
    form_page(
        t,
        title,
        BackLink {
            href,
            text: t.get("back-plain"),
        },
        view.notice,
        sections.into_any(),
    )
}

/// What a grant shows depends on the rights to the data.
fn about_data(t: Translator, view: &SharingView) -> Option<AnyView> {
    let upload_id = view.shareable.upload_id.as_ref()?;
    if view.kind != ResourceKind::Dataset {
        let href = paths::sharing(ResourceKind::Dataset.into(), upload_id);
        let link = view
            .owns_data
            .then(|| view! { <a href=href>{t.get("share-data")}</a> });
        return Some(
            view! { <p class="banner">{t.get("sharing-needs-data")} {link}</p> }.into_any(),
        );
    }
    let admins = view
        .has_admins
        .then(|| view! { <p>{t.get("sharing-admins")}</p> });
    let rules = view.knows_names.then(|| {
        let count = view.shareable.share.row_rules.rules.len();
        view! { <p class="banner">{t.count("sharing-rules", count)} <a href=paths::upload(upload_id, "rows")>{t.get("row-rules")}</a></p> }
    });
    Some(view! { {admins} {rules} }.into_any())
}

fn grant_item(t: Translator, action: &str, grant: &Grant) -> AnyView {
    let audience = t.audience(&grant.to);
    let label = t.with("revoke-grant-of", [("people", audience.as_str().into())]);
    view! {
        <li>
            <span>{audience} " " <span class="tag">{t.right(grant.right)}</span></span>
            <form method="post" action=action.to_owned() data-in-place="">
                {hidden_field("revoke", &grant.to.to_string())}
                <button class="outline" aria-label=label data-key="grant">{t.get("revoke-grant")}</button>
            </form>
        </li>
    }
    .into_any()
}

fn grant_form(t: Translator, view: &SharingView, action: String) -> AnyView {
    let (kinds, title): (&[&str], _) = match view.knows_names {
        true => (&["user", "group", "everyone"], "share-with"),
        false => (&["everyone"], "share-with-password"),
    };
    let rights =
        [Right::Read, Right::Edit].map(|right| (<&str>::from(right).to_owned(), t.right(right)));
    view! {
        <section id="new-grant">
            <h2>{t.get(title)}</h2>
            <form method="post" action=action data-in-place="">
                <div class="choices">
                    {audience_fields(t, &view.typed, kinds)}
                    <label>{t.get("grant-right")} <select name="right">{options(rights, "read")}</select></label>
                </div>
                <p class="hint">{t.get(&format!("edit-right-{}", <&str>::from(view.kind)))}</p>
                <button class="primary" data-key="grant">{t.get("share")}</button>
            </form>
        </section>
    }
    .into_any()
}
