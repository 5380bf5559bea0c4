//! The main page: a conversation, with the sidebar, the question box and the data panel.

use leptos::prelude::*;

use super::composer::Composer;
use super::context::TurnContext;
use super::data_panel::DataPanel;
use super::data_view::DataView;
use super::document::{Head, script};
use super::model_status::ModelBanner;
use super::sidebar::{DataChoices, Sidebar, Team};
use super::title_bar::{TitleBar, copy_form};
use super::turn::TurnView;
use super::upload_form::{UploadDialog, UploadOffer};
use super::welcome::Welcome;
use super::{assets, paths};
use crate::domain::{Conversation, Held, Readiness, Right, SavedQuestion, Turn, TurnPage, Upload};
use crate::render::{Notice, Translator};

pub struct PageData {
    pub context: TurnContext,
    /// Those that the sidebar lists.
    pub conversations: Vec<Conversation>,
    pub search: String,
    /// `None` until the first question.
    pub open: Option<(Held<Conversation>, TurnPage)>,
    pub shows_latest_turns: bool,
    pub data: DataView,
    /// The name of the server's own data.
    pub own_data: String,
    pub uploads: Vec<Held<Upload>>,
    /// `None` if the server takes no uploads.
    pub offer: Option<UploadOffer>,
    pub team: Team,
    /// Says who can see what is asked here, on a server that has a sign-in.
    pub onlookers: Option<String>,
    pub model: Readiness,
    /// Why the last request was refused.
    pub notice: Option<Notice>,
    /// What was asked for does not exist, or is not the reader's. The notice then takes the place of the thread.
    pub is_missing: bool,
    /// A saved question that has just been removed, with its place in the list.
    pub removed: Option<(usize, SavedQuestion)>,
    /// The question that was refused. It goes back in the question box, so that it is not lost.
    pub draft: String,
}

impl PageData {
    /// Without JavaScript, the page follows a running turn by reloading itself.
    fn refresh_url(&self) -> Option<String> {
        let (conversation, page) = self.open.as_ref()?;
        // Reloading would wipe the draft.
        if page.turns.iter().any(Turn::is_running) && self.draft.is_empty() {
            return Some(paths::conversation(&conversation.item.id));
        }
        None
    }
}

#[component]
pub fn Page(data: PageData) -> impl IntoView {
    let refresh_url = data.refresh_url();
    let PageData {
        context,
        conversations,
        search,
        open,
        shows_latest_turns,
        data,
        own_data,
        uploads,
        offer,
        team,
        onlookers,
        model,
        mut notice,
        is_missing,
        removed,
        draft,
    } = data;
    let t = context.t;
    let (conversation, page) = open.unzip();
    let conversation_id = conversation.as_ref().map(|open| open.item.id.clone());
    let title = match &conversation {
        Some(open) => Some(open.item.title.clone()),
        None => is_missing.then(|| t.get("missing-title")),
    };
    let upload_id = data.upload_id().map(String::from);

    let data_choices = DataChoices {
        own_name: own_data,
        uploads,
        open_upload_id: upload_id.clone(),
        takes_uploads: offer.is_some(),
    };
    let thread = match (notice.take_if(|_| is_missing), page.unwrap_or_default()) {
        (Some(notice), _) => missing(t, notice),
        (None, page)
            if page.turns.is_empty() && page.earlier_id.is_none() && shows_latest_turns =>
        {
            view! { <Welcome t data=data.clone() saved=context.saved.clone() removed /> }.into_any()
        }
        (None, page) => turns(page, shows_latest_turns, &context),
    };
    let may_share = team.may_share;
    let read_only = conversation.as_ref().filter(|open| open.right == Right::Read).map(|open| {
        let text = t.with("read-only-conversation", [("person", t.person(&open.owner).into())]);
        view! { <div class="banner read-only">{text} {copy_form(t, &open.item.id, "primary")}</div> }
    });
    let credit = data.notes.credit.as_ref().map(|credit| t.wording(credit));

    view! {
        <!DOCTYPE html>
        <html lang=t.language().code()>
            <Head title refresh_url />
            <body data-chart-library=assets::CHART_LIBRARY.url.as_str()>
                <Sidebar
                    t
                    conversations
                    open_id=conversation_id.clone()
                    search
                    data=data_choices
                    reports=context.reports.clone()
                    team
                />
                <main>
                    <TitleBar t conversation may_share />
                    <div class="scroller">
                        <div id="thread">{thread}</div>
                    </div>
                    <div class="bottom">
                        <ModelBanner t status=model.clone() />
                        <div id="read-only" data-region="">{read_only}</div>
                        <Composer t conversation_id upload_id notice draft />
                        {onlookers.map(|text| view! { <p id="onlookers" data-region="">{text}</p> })}
                        {credit.map(|credit| view! { <p class="credit">{credit}</p> })}
                    </div>
                    <p id="announcer" class="unseen" role="status"></p>
                </main>
                <div id="tooltip" hidden></div>
                {script(assets::CONVERSATION_SCRIPT)}
                <DataPanel t data model />
                {offer.map(|offer| view! { <UploadDialog t offer /> })}
            </body>
        </html>
    }
    .into_any()
}

fn missing(t: Translator, notice: Notice) -> AnyView {
    view! {
        <section class="welcome missing" role="alert">
            <h2>{t.get("missing-title")}</h2>
            <p>{notice.text}</p>
            <a class="button outline" href="/">{t.get("missing-home")}</a>
        </section>
    }
    .into_any()
}

/// A page of the conversation's turns.
fn turns(page: TurnPage, shows_latest_turns: bool, context: &TurnContext) -> AnyView {
    let t = context.t;
    let conversation = paths::conversation(&context.conversation_id);
    let earlier = page.earlier_id.map(|id| {
        let href = format!("{conversation}?until={id}");
        view! { <a id="earlier" class="button outline more" href=href data-turn=id>{t.get("earlier-turns")}</a> }
    });
    let latest = (!shows_latest_turns).then(|| {
        view! { <a id="latest" class="button outline more" href=conversation>{t.get("latest-turns")}</a> }
    });
    let turns = page
        .turns
        .into_iter()
        .map(|turn| view! { <TurnView turn context=context.clone() /> });
    view! { {earlier} {turns.collect_view()} {latest} }.into_any()
}
