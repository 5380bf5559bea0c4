use leptos::prelude::*;

use super::paths;
use crate::domain::{Readiness, SetupProblem, SetupStage};
use crate::render::Translator;

/// Says what the local model is doing, or why there is none. Empty when all is well.
#[component]
pub fn ModelBanner(t: Translator, status: Readiness) -> impl IntoView {
    let stream = matches!(status, Readiness::Preparing(_)).then_some(paths::MODEL_STREAM);
    let content = match status {
        Readiness::Preparing(stage) => view! { <Progress t stage /> }.into_any(),
        Readiness::Unavailable(problem) => view! { <Problem t problem /> }.into_any(),
        Readiness::Ready { model, is_weak, .. } => is_weak
            .then(
                || view! { <p class="weak">{t.with("weak-model", [("model", model.into())])}</p> },
            )
            .into_any(),
    };
    view! { <div id="model" data-region="" data-stream=stream>{content}</div> }.into_any()
}

#[component]
fn Progress(t: Translator, stage: SetupStage) -> impl IntoView {
    let (done, total) = stage
        .bytes()
        .map(|(done, total)| (done.to_string(), total.to_string()))
        .unzip();
    view! {
        <div class="banner">
            <strong>{t.setup_stage(&stage)}</strong>
            <progress value=done max=total aria-label=t.get("model")></progress>
            <p>{t.get("setup-meanwhile")} " " <a class="scriptless" href="">{t.get("setup-refresh")}</a></p>
        </div>
    }
}

#[component]
fn Problem(t: Translator, problem: SetupProblem) -> impl IntoView {
    let link = |address: &'static str| view! { <a href=format!("https://{address}") rel="noreferrer">{address}</a> };
    let (heading, advice) = match problem {
        SetupProblem::NoOllama => (
            t.get("setup-no-model"),
            view! { <p>{t.get("setup-get-ollama")} " " {link("ollama.com/download")}</p> }
                .into_any(),
        ),
        SetupProblem::Failed(cause) => (
            t.get("setup-failed"),
            view! { <p lang="en">{cause}</p> }.into_any(),
        ),
    };
    view! {
        <div class="banner warning">
            <strong>{heading}</strong>
            {advice}
            <p>{t.get("setup-get-key")} " " {link("console.x.ai")}</p>
            <form method="post" action=paths::MODEL_RETRY>
                <button class="outline">{t.get("retry")}</button>
            </form>
        </div>
    }
}
