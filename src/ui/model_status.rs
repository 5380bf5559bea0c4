//! The banner about the local model.

use leptos::prelude::*;

use super::notice::technical_detail;
use super::paths;
use crate::domain::{Readiness, SetupProblem, SetupStage};
use crate::render::Translator;

/// Says what the local model is doing, or why there is none. It is empty when all is well.
#[component]
pub fn ModelBanner(t: Translator, status: Readiness) -> impl IntoView {
    let stream = match status {
        Readiness::Preparing(_) => Some(paths::MODEL_STREAM),
        _ => None,
    };
    let content = match status {
        Readiness::Preparing(stage) => Some(progress_banner(t, &stage)),
        Readiness::Unavailable(problem) => Some(problem_banner(t, problem)),
        Readiness::Ready { model, is_weak, .. } if is_weak => Some(weak_model_warning(t, model)),
        Readiness::Ready { .. } => None,
    };
    view! { <div id="model" data-region="" data-stream=stream>{content}</div> }.into_any()
}

fn progress_banner(t: Translator, stage: &SetupStage) -> AnyView {
    // With no value, the bar shows activity instead of a proportion.
    let (done, total) = stage.bytes().unzip();
    view! {
        <div class="banner">
            <strong>{t.setup_stage(stage)}</strong>
            <progress value=done max=total aria-label=t.get("model")></progress>
            <p>
                {t.get("setup-meanwhile")}
                " "
                <a class="scriptless" href="">{t.get("setup-refresh")}</a>
            </p>
        </div>
    }
    .into_any()
}

fn problem_banner(t: Translator, problem: SetupProblem) -> AnyView {
    let explanation = match problem {
        SetupProblem::NoOllama => view! {
            <strong>{t.get("setup-no-model")}</strong>
            <p>{t.get("setup-get-ollama")} " " {external_link("ollama.com/download")}</p>
        }
        .into_any(),
        SetupProblem::Failed(cause) => view! {
            <strong>{t.get("setup-failed")}</strong>
            {technical_detail(t, cause)}
        }
        .into_any(),
    };
    view! {
        <div class="banner warning">
            {explanation}
            <p>{t.get("setup-get-key")} " " {external_link("console.x.ai")}</p>
            <form method="post" action=paths::MODEL_RETRY>
                <button class="outline">{t.get("retry")}</button>
            </form>
        </div>
    }
    .into_any()
}

fn weak_model_warning(t: Translator, model: String) -> AnyView {
    let warning = t.with("weak-model", [("model", model.into())]);
    view! { <p class="weak">{warning}</p> }.into_any()
}

fn external_link(address: &'static str) -> impl IntoView {
    view! { <a href=format!("https://{address}") rel="noreferrer">{address}</a> }
}
