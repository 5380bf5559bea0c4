use jiff::tz::TimeZone;
use leptos::prelude::*;

use super::icon::{self, Icon};
use super::paths;
use super::welcome::data_field;
use crate::domain::{Conversation, Language, Upload};
use crate::render::Translator;

/// The data sets that a new conversation can be about.
pub struct DataChoices {
    /// The name of the server's own.
    pub own: String,
    pub uploads: Vec<Upload>,
    pub open_upload: Option<String>,
    pub takes_uploads: bool,
}

/// A popover, so that it opens on a phone with no script. Wide screens show it all the time.
#[component]
pub fn Sidebar(
    t: Translator,
    conversations: Vec<Conversation>,
    open_id: Option<String>,
    search: String,
    data: DataChoices,
    may_sign_out: bool,
) -> impl IntoView {
    let entry = |Conversation { id, title, .. }: &Conversation| {
        let current = (open_id.as_ref() == Some(id)).then_some("page");
        view! { <li><a href=paths::conversation(id) aria-current=current>{title.clone()}</a></li> }
    };
    let groups = conversations
        .chunk_by(|one, other| age(one) == age(other))
        .map(|group| {
            view! {
                <h2 class="hint">{t.get(age(&group[0]))}</h2>
                <ul>{group.iter().map(entry).collect_view()}</ul>
            }
        });
    let nothing = conversations.is_empty().then(|| {
        t.get(if search.is_empty() {
            "no-conversations"
        } else {
            "no-match"
        })
    });
    let upload = data.open_upload.as_deref();
    let here = open_id.as_deref().map_or("/".into(), paths::conversation);
    let language = |(language, name): (Language, &'static str)| {
        view! { <button name="language" value=language.code() lang=language.code() aria-pressed=(language == t.0).to_string()>{name}</button> }
    };
    view! {
        <nav id="sidebar" popover="auto" aria-label=t.get("conversations")>
            <p class="brand">
                <img src=paths::ICON.url.as_str() alt="" width="26" height="26" />
                "Causette"
            </p>
            <a class="button outline" href=paths::welcome(upload)>
                <Icon shape=icon::PLUS />
                {t.get("new-conversation")}
            </a>
            {datasets(t, &data)}
            <form role="search" action=here>
                {data_field(upload)}
                <input id="search" type="search" name="search" value=search aria-label=t.get("search") placeholder=t.get("search") />
            </form>
            <div id="conversations" data-region="">
                {nothing.map(|nothing| view! { <p class="hint">{nothing}</p> })}
                {groups.collect_view()}
            </div>
            <form id="language" class="views" method="post" action=paths::LANGUAGE data-region="">
                {open_id.clone().map(|id| view! { <input type="hidden" name="conversation" value=id /> })}
                {data_field(upload)}
                {[(Language::French, "Français"), (Language::English, "English")].map(language)}
            </form>
            {may_sign_out.then(|| view! { <form method="post" action=paths::SIGN_OUT><button class="link">{t.get("sign-out")}</button></form> })}
        </nav>
    }
    .into_any()
}

fn datasets(t: Translator, data: &DataChoices) -> Option<AnyView> {
    let entry = |id: Option<&str>, name: &String| {
        let current = (data.open_upload.as_deref() == id).then_some("true");
        view! { <li><a href=paths::welcome(id) aria-current=current><Icon shape=icon::TABLE /> <span>{name.clone()}</span></a></li> }
    };
    let uploads = data
        .uploads
        .iter()
        .map(|upload| entry(Some(&upload.id), &upload.name))
        .collect_view();
    data.takes_uploads.then(|| {
        view! {
            <div id="datasets">
                <ul aria-label=t.get("datasets")>{entry(None, &data.own)} {uploads}</ul>
                <button class="quiet" popovertarget="upload"><Icon shape=icon::UPLOAD /> {t.get("add-data")}</button>
            </div>
        }
        .into_any()
    })
}

/// In the server's time zone, which is usually the person's.
fn age(conversation: &Conversation) -> &'static str {
    let day = |moment| TimeZone::system().to_datetime(moment).date();
    match day(jiff::Timestamp::now())
        .duration_since(day(conversation.updated_at))
        .as_hours()
        / 24
    {
        ..=0 => "today",
        1 => "yesterday",
        2..=7 => "this-week",
        _ => "earlier",
    }
}
