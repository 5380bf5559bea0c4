//! The menu that pins an answer to a report.

use leptos::prelude::*;

use super::context::TurnContext;
use super::fields::key_field;
use super::icon::{self, Icon};
use super::paths;
use crate::domain::{Report, Right, Turn};

/// `None` if the turn has no result. The script fills `charts` with those that are on screen.
pub fn pin_menu(turn: &Turn, context: &TurnContext) -> Option<AnyView> {
    let t = context.t;
    turn.cited_steps().first()?;
    let is_pinned = context
        .reports
        .iter()
        .any(|report| report.item.has_turn(&turn.id));
    let choice = |report: &Report| {
        view! { <button class="outline" name="report" value=report.id.clone() formnovalidate data-key="pin">{report.title.clone()}</button> }
    };
    let on_this_data = context
        .reports
        .iter()
        .filter(|report| report.right >= Right::Edit && report.item.dataset == context.dataset_id)
        .map(|report| &report.item);
    let choices: Vec<_> = on_this_data.map(choice).collect();
    let existing = (!choices.is_empty()).then(|| {
        view! { <div class="reports" role="group" aria-label=t.get("pin-to")><span class="hint">{t.get("pin-to")}</span> {choices}</div> }
    });
    let action = context.turn_path(turn, "pin");
    // The first button of a form is the one that Enter presses, so the stylesheet is what puts the reports first.
    let menu = view! {
        <details class="pop pin" class:is-saved=is_pinned>
            <summary class="button quiet" data-key="pin" aria-label=t.get("pin") title=t.get("pin")>
                <Icon shape=icon::PIN />
            </summary>
            <form method="post" action=action.clone() data-in-place="" data-draft=action>
                {key_field()}
                <input type="hidden" name="charts" />
                <label>
                    {t.get("new-report")}
                    <input name="title" placeholder=t.get("new-report-example") required />
                </label>
                <div class="notice" role="alert"></div>
                <button class="outline" data-key="pin">{t.get("create-report")}</button>
                {existing}
            </form>
        </details>
    };
    Some(menu.into_any())
}

/// Links to the reports that have the turn.
pub fn pinned_line(turn: &Turn, context: &TurnContext) -> Option<AnyView> {
    let with_turn = context
        .reports
        .iter()
        .map(|report| &report.item)
        .filter(|report| report.has_turn(&turn.id));
    let links: Vec<_> = with_turn
        .map(|report| view! { <a href=paths::report(&report.id)>{report.title.clone()}</a> })
        .collect();
    (!links.is_empty()).then(|| {
        view! { <p class="pinned hint" role="status">{context.t.get("pinned-to")} {links}</p> }
            .into_any()
    })
}
