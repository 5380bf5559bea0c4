//! The results that an answer rests on, each with the line that says what it is of.

use leptos::prelude::*;

use super::chart::{chart_area, chart_controls, image_buttons};
use super::context::TurnContext;
use super::icon::{self, Icon};
use super::result::{Opening, ResultCard};
use crate::domain::{Purpose, Turn};
use crate::render::chart::{Charts, merged};

/// The labels that explain less than these are folded.
const MAX_OPEN_BREAKDOWNS: usize = 2;

pub fn results(turn: &Turn, context: &TurnContext) -> Option<AnyView> {
    let t = context.t;
    let cited = turn.cited_steps();
    if cited.is_empty() {
        return None;
    }
    let shared_chart = shared_chart(turn, context);
    let is_explanation = turn.purpose == Purpose::Explanation;
    let has_shared_chart = shared_chart.is_some();
    let sections = cited.into_iter().map(|(index, step)| {
        let is_folded = has_shared_chart || (is_explanation && index > MAX_OPEN_BREAKDOWNS);
        let opening = if is_folded {
            Opening::Folded
        } else {
            Opening::Best
        };
        // The turn has a label of its own when its main result is empty.
        let is_labelled =
            step.nothing_matched && turn.main_step().is_some_and(|(main, _)| main == index);
        let card = (!is_labelled)
            .then(|| view! { <ResultCard result=context.step(turn, index) opening /> });
        // The rows of a breakdown are those of the answer that it explains, which has said what they are.
        let mut lines = Vec::new();
        if !is_explanation {
            lines = t.scope(step);
            lines.extend(t.skipped_checks(step));
        }
        let lines = lines
            .into_iter()
            .map(|line| view! { <p class="scope" title=t.get("filters")>{line}</p> });
        view! { <section class="cited">{card} {lines.collect_view()}</section> }
    });
    Some(view! { <div class="results">{shared_chart} {sections.collect_view()}</div> }.into_any())
}

/// `None` unless the results share their axes.
fn shared_chart(turn: &Turn, context: &TurnContext) -> Option<AnyView> {
    let t = context.t;
    let steps: Vec<_> = turn
        .shown_steps()
        .into_iter()
        .map(|(_, step)| step)
        .collect();
    let whole = merged(&steps, t).filter(|_| turn.purpose != Purpose::Explanation)?;
    let charts = Charts::of(&whole, t);
    let first_view: &str = charts.default_kind()?.into();
    let card = view! {
        <div class="result shared scripted" data-view=first_view>
            <div class="toolbar">
                {chart_controls(t, &charts.measure_choices(), first_view, false)}
                <div class="downloads" role="group" aria-label=t.get("download")>
                    <Icon shape=icon::DOWNLOAD />
                    {image_buttons()}
                </div>
            </div>
            {chart_area(context.turn_path(turn, "chart"))}
        </div>
    };
    Some(card.into_any())
}
