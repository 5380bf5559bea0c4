//! The sidebar: the data sets, the reports, the list of conversations, and the choice of language.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use leptos::prelude::*;

use super::fields::upload_field;
use super::icon::{self, Icon};
use super::{assets, paths};
use crate::domain::{Conversation, Held, Language, Report, Right, Upload};
use crate::render::Translator;

const HOURS_PER_DAY: i64 = 24;

/// The data sets that a new conversation can be about.
pub struct DataChoices {
    /// The name of the server's own data.
    pub own_name: String,
    pub uploads: Vec<Held<Upload>>,
    pub open_upload_id: Option<String>,
    pub takes_uploads: bool,
}

/// The reader among their colleagues.
pub struct Team {
    /// `None` unless they have signed in by name.
    pub name: Option<String>,
    pub may_sign_out: bool,
    /// Whether the server has a sign-in, and so anyone to share with.
    pub may_share: bool,
    pub may_review: bool,
    pub shared_conversations: Vec<Held<Conversation>>,
}

/// It is a popover, so that a phone can open it without JavaScript. Wide screens always show it.
#[component]
pub fn Sidebar(
    t: Translator,
    conversations: Vec<Conversation>,
    open_id: Option<String>,
    search: String,
    data: DataChoices,
    reports: Arc<[Held<Report>]>,
    team: Team,
) -> impl IntoView {
    let open_id = open_id.as_deref();
    let upload_id = data.open_upload_id.as_deref();
    let current_path = open_id.map_or("/".into(), paths::conversation);
    let list = if !conversations.is_empty() {
        conversation_groups(t, &conversations, open_id, &search)
    } else if search.is_empty() {
        view! { <p class="hint">{t.get("no-conversations")}</p> }.into_any()
    } else {
        view! { <p class="hint">{t.get("no-match")}</p> }.into_any()
    };
    let is_searching = !search.is_empty();
    let shared =
        shared_conversations(t, &team.shared_conversations, open_id).filter(|_| !is_searching);
    view! {
        <nav id="sidebar" popover="auto" class:searching=is_searching aria-label=t.get("conversations")>
            <p class="brand">
                <img src=assets::ICON.url.as_str() alt="" width="26" height="26" />
                "Causette"
            </p>
            <a class="button outline" href=paths::welcome(upload_id)>
                <Icon shape=icon::PLUS />
                {t.get("new-conversation")}
            </a>
            {data.takes_uploads.then(|| dataset_list(t, &data))}
            <div id="reports" data-region="">{report_list(t, &reports)}</div>
            <form role="search" action=current_path>
                {upload_field(upload_id)}
                <input
                    id="search"
                    type="search"
                    name="search"
                    value=search
                    aria-label=t.get("search")
                    placeholder=t.get("search")
                />
            </form>
            <div id="conversations" data-region="">{shared} {list}</div>
            {account_links(t, &team)}
            {language_form(t, open_id, upload_id)}
        </nav>
    }
    .into_any()
}

fn account_links(t: Translator, team: &Team) -> AnyView {
    let reviews = team.may_review.then(|| view! { <a href=paths::REVIEWS><Icon shape=icon::CHECK /> <span>{t.get("reviews")}</span></a> });
    let account = team.name.clone().map(
        |name| view! { <a href=paths::ACCOUNT><Icon shape=icon::PERSON /> <span>{name}</span></a> },
    );
    let sign_out = team.may_sign_out.then(|| {
        view! {
            <form id="sign-out" method="post" action=paths::SIGN_OUT>
                <button class="link">{t.get("sign-out")}</button>
            </form>
        }
    });
    view! { <div id="account">{reviews} {account} {sign_out}</div> }.into_any()
}

fn shared_conversations(
    t: Translator,
    shared: &[Held<Conversation>],
    open_id: Option<&str>,
) -> Option<AnyView> {
    shared.first()?;
    let links = shared
        .iter()
        .map(|held| conversation_link(&held.item, open_id, "", Some(t.person(&held.owner))));
    Some(
        view! { <h2 class="hint">{t.get("shared-with-you")}</h2> <ul>{links.collect_view()}</ul> }
            .into_any(),
    )
}

/// Whose it is, unless it is the reader's own.
fn owner_line<T>(t: Translator, held: &Held<T>) -> Option<AnyView> {
    (held.right != Right::Own).then(|| view! { <small>{t.person(&held.owner)}</small> }.into_any())
}

fn dataset_list(t: Translator, data: &DataChoices) -> AnyView {
    let link = |upload_id: Option<&str>, name: &str, owner: Option<AnyView>| {
        let is_open = data.open_upload_id.as_deref() == upload_id;
        view! {
            <li>
                <a href=paths::welcome(upload_id) aria-current=is_open.then_some("true")>
                    <Icon shape=icon::TABLE />
                    <span>{name.to_owned()} {owner}</span>
                </a>
            </li>
        }
    };
    let mut links = vec![link(None, &data.own_name, None)];
    for upload in &data.uploads {
        links.push(link(
            Some(&upload.item.id),
            &upload.item.name,
            owner_line(t, upload),
        ));
    }
    view! {
        <div id="datasets">
            <ul aria-label=t.get("datasets")>{links}</ul>
            <button class="quiet" popovertarget="upload">
                <Icon shape=icon::UPLOAD />
                {t.get("add-data")}
            </button>
        </div>
    }
    .into_any()
}

fn report_list(t: Translator, reports: &[Held<Report>]) -> Option<AnyView> {
    let link = |report: &Held<Report>| {
        view! {
            <li>
                <a href=paths::report(&report.item.id)>
                    <Icon shape=icon::PIN />
                    <span>{report.item.title.clone()} {owner_line(t, report)}</span>
                </a>
            </li>
        }
    };
    let links: Vec<_> = reports.iter().map(link).collect();
    (!links.is_empty()).then(|| view! { <ul aria-label=t.get("reports")>{links}</ul> }.into_any())
}

/// The conversations, under headings such as "Today". They must be sorted, the latest first.
fn conversation_groups(
    t: Translator,
    conversations: &[Conversation],
    open_id: Option<&str>,
    search: &str,
) -> AnyView {
    let link = |conversation: &Conversation| {
        let namesakes = conversations
            .iter()
            .filter(|other| other.title == conversation.title);
        // This tells apart conversations that have the same title.
        let time = (namesakes.count() > 1).then(|| t.moment(conversation.updated_at));
        conversation_link(conversation, open_id, search, time)
    };
    let mut groups = Vec::new();
    for group in conversations.chunk_by(|one, other| Age::of(one) == Age::of(other)) {
        let heading = t.get(Age::of(&group[0]).message_id());
        let links = group.iter().map(link);
        groups.push(view! {
            <h2 class="hint">{heading}</h2>
            <ul>{links.collect_view()}</ul>
        });
    }
    groups.into_any()
}

/// The link keeps the search, so that the other results are still there once it is followed.
fn conversation_link(
    conversation: &Conversation,
    open_id: Option<&str>,
    search: &str,
    detail: Option<String>,
) -> AnyView {
    let is_open = open_id == Some(&conversation.id);
    let mut href = paths::conversation(&conversation.id);
    if !search.is_empty() {
        href = paths::with_parameter(href, "search", search);
    }
    view! {
        <li>
            <a href=href aria-current=is_open.then_some("page")>
                {unbroken(&conversation.title)}
                {detail.map(|detail| view! { <small>{detail}</small> })}
            </a>
        </li>
    }
    .into_any()
}

/// A French question mark must not be left alone on a line.
fn unbroken(title: &str) -> String {
    title.replace(" ?", "\u{a0}?")
}

/// The hidden fields let the server come back to the same page.
fn language_form(t: Translator, open_id: Option<&str>, upload_id: Option<&str>) -> AnyView {
    let conversation_field =
        open_id.map(|id| view! { <input type="hidden" name="conversation" value=id.to_owned() /> });
    let button = |language: Language, name: &'static str| {
        let code = language.code();
        let is_chosen = language == t.language();
        view! {
            <button name="language" value=code lang=code aria-pressed=is_chosen.to_string()>
                {name}
            </button>
        }
    };
    view! {
        <form id="language" class="views" method="post" action=paths::LANGUAGE data-region="">
            {conversation_field}
            {upload_field(upload_id)}
            {button(Language::French, "Français")}
            {button(Language::English, "English")}
        </form>
    }
    .into_any()
}

/// When a conversation was last used.
#[derive(Clone, Copy, PartialEq)]
enum Age {
    Today,
    Yesterday,
    ThisWeek,
    Earlier,
}

impl Age {
    /// Days are those of the server's time zone, which is usually the person's too.
    fn of(conversation: &Conversation) -> Self {
        let zone = TimeZone::system();
        let today = zone.to_datetime(Timestamp::now()).date();
        let last_used = zone.to_datetime(conversation.updated_at).date();
        let days = today.duration_since(last_used).as_hours() / HOURS_PER_DAY;
        match days {
            ..=0 => Self::Today,
            1 => Self::Yesterday,
            2..=7 => Self::ThisWeek,
            _ => Self::Earlier,
        }
    }

    fn message_id(self) -> &'static str {
        match self {
            Self::Today => "today",
            Self::Yesterday => "yesterday",
            Self::ThisWeek => "this-week",
            Self::Earlier => "earlier",
        }
    }
}
