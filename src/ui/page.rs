use leptos::prelude::*;

use super::composer::Composer;
use super::data_panel::{DataPanel, DataView};
use super::sidebar::{DataChoices, Sidebar};
use super::title_bar::TitleBar;
use super::upload_form::{UploadDialog, UploadOffer};
use super::welcome::Welcome;
use super::{ModelBanner, TurnContext, TurnView, paths};
use crate::domain::{Conversation, Readiness, Turn, Upload};
use crate::render::Translator;

pub struct PageData {
    pub context: TurnContext,
    pub conversations: Vec<Conversation>,
    pub search: String,
    /// `None` until the first question.
    pub open: Option<(Conversation, Vec<Turn>)>,
    pub data: DataView,
    /// The name of the server's own data.
    pub own_data: String,
    pub uploads: Vec<Upload>,
    pub offer: Option<UploadOffer>,
    pub may_sign_out: bool,
    pub model: Readiness,
    /// Why the last request was turned down.
    pub notice: Option<String>,
    /// The question that was turned down, so that it is not lost.
    pub draft: String,
}

#[component]
pub fn Page(data: PageData) -> impl IntoView {
    let PageData {
        context,
        conversations,
        search,
        open,
        data,
        own_data,
        uploads,
        offer,
        may_sign_out,
        model,
        notice,
        draft,
    } = data;
    let (t, (conversation, turns)) = (context.t, open.unzip());
    let turns = turns.unwrap_or_default();
    let (id, title) = conversation
        .clone()
        .map(|open| (open.id, open.title))
        .unzip();
    // Refreshing would wipe a question that was turned down.
    let refreshes = turns.iter().any(Turn::is_running) && draft.is_empty();
    let refresh = id
        .as_deref()
        .filter(|_| refreshes)
        .map(|id| format!("2; url={}", paths::conversation(id)));

    let thread = if turns.is_empty() {
        view! { <Welcome t data=data.clone() saved=context.saved.clone() /> }.into_any()
    } else {
        turns
            .into_iter()
            .map(|turn| view! { <TurnView turn context=context.clone() /> })
            .collect_view()
            .into_any()
    };
    let upload = data.upload_id().map(String::from);
    let choices = DataChoices {
        own: own_data,
        uploads,
        open_upload: upload.clone(),
        takes_uploads: offer.is_some(),
    };
    let credit = data
        .notes
        .credit
        .as_ref()
        .map(|credit| credit.text(t.0).to_owned());

    view! {
        <!DOCTYPE html>
        <html lang=t.0.code()>
            <Head title refresh />
            <body data-chart-library=paths::CHART_LIBRARY.url.as_str()>
                <Sidebar t conversations open_id=id.clone() search data=choices may_sign_out />
                <main>
                    <TitleBar t conversation />
                    <div class="scroller">
                        <div id="thread">{thread}</div>
                    </div>
                    <div class="bottom">
                        <ModelBanner t status=model.clone() />
                        <Composer t conversation_id=id upload notice draft />
                        {credit.map(|credit| view! { <p class="credit">{credit}</p> })}
                    </div>
                    <p id="announcer" class="unseen" role="status"></p>
                </main>
                <div id="tooltip" hidden></div>
                {paths::SCRIPTS.iter().chain([&*paths::UPLOAD_SCRIPT]).map(|script| view! { <script type="module" src=script.url.as_str()></script> }).collect_view()}
                <DataPanel t data model />
                {offer.map(|offer| view! { <UploadDialog t offer /> })}
            </body>
        </html>
    }
    .into_any()
}

/// A plain page. `back` is the address that it leads back to, and the link's text.
#[component]
pub fn Document(
    t: Translator,
    title: String,
    back: (String, String),
    children: Children,
) -> impl IntoView {
    view! {
        <!DOCTYPE html>
        <html lang=t.0.code()>
            <Head title=Some(title.clone()) refresh=None />
            <body>
                <main class="document">
                    <div id="document">
                        <a href=back.0>{back.1}</a>
                        <h1>{title}</h1>
                        {children()}
                    </div>
                </main>
            </body>
        </html>
    }
    .into_any()
}

#[component]
pub fn Head(title: Option<String>, refresh: Option<String>) -> impl IntoView {
    view! {
        <head>
            <meta charset="utf-8" />
            <meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content" />
            <title inner_html=ammonia::clean_text(&title.map_or("Causette".into(), |title| format!("{title} · Causette")))></title>
            <link rel="icon" href=paths::ICON.url.as_str() />
            <link rel="stylesheet" href=paths::STYLESHEET.url.as_str() />
            {refresh.map(|refresh| view! { <noscript inner_html=format!("<meta http-equiv=\"refresh\" content=\"{refresh}\">")></noscript> })}
        </head>
    }
    .into_any()
}
