//! The page on which the owner of a report arranges its blocks.

use leptos::prelude::*;

use super::document::{BackLink, Document, script};
use super::fields::textarea_html;
use super::form_state::save_button;
use super::notice::page_notice;
use super::{assets, paths};
use crate::domain::{Block, Report, Timing, seen_mark};
use crate::render::{Notice, Translator};

/// There is a timing for each block, unless the data is gone. `saved` is the id of what has just been saved.
#[component]
pub fn ReportEditor(
    t: Translator,
    report: Report,
    is_owner: bool,
    timings: Vec<Option<Timing>>,
    notice: Option<Notice>,
    saved: Option<String>,
) -> impl IntoView {
    let back = BackLink {
        href: paths::report(&report.id),
        text: t.get("back-to-report"),
    };
    let is_saved = |id: &str| saved.as_deref() == Some(id);
    let section = |(position, block): (usize, &Block)| {
        let timing = timings.get(position).and_then(Option::as_ref);
        block_section(t, &report, position, timing, is_saved(&block.id))
    };
    let mut sections: Vec<_> = report.blocks.iter().enumerate().map(section).collect();
    if let Some((position, block)) = &report.removed {
        sections.insert(
            (*position).min(sections.len()),
            removed_section(t, &report, block),
        );
    }
    let parts = (
        page_notice(t, notice),
        title_form(t, &report, is_saved(&report.id)),
        sections,
        text_form(t, &report),
        is_owner.then(|| delete_form(t, &report)),
    );
    view! {
        <Document t title=report.title.clone() back>
            <div class="data-page report-editor">{parts} {script(assets::DATA_PAGE_SCRIPT)}</div>
        </Document>
    }
}

fn title_form(t: Translator, report: &Report, is_saved: bool) -> AnyView {
    let action = paths::in_report(&report.id, "title");
    view! {
        <section id="title">
            <form class="notes" method="post" action=action.clone() data-in-place="" data-draft=action>
                <label>{t.get("report-title")} <input name="title" value=report.title.clone() required /></label>
                {save_button(t, &report.id, is_saved)}
            </form>
        </section>
    }
    .into_any()
}

fn block_section(
    t: Translator,
    report: &Report,
    position: usize,
    timing: Option<&Timing>,
    is_saved: bool,
) -> AnyView {
    let block = &report.blocks[position];
    let action = paths::block(&report.id, &block.id);
    let text = block.text().map(|text| {
        view! { <label>{t.get("block-text")} <textarea name="text" rows="3" inner_html=textarea_html(text)></textarea></label> }
    });
    let name = block
        .pinned()
        .map_or(t.get("block-text"), |pinned| pinned.question.clone());
    let understood = block.pinned().zip(timing).map(|(pinned, timing)| {
        let is_doubtful = *timing == Timing::Unclear && !pinned.is_fixed;
        view! { <p class="timing" class:doubt=is_doubtful>{t.timing(timing, pinned)}</p> }
    });
    view! {
        <section id=format!("block-{}", block.id) class="edited-block">
            <h2 dir="auto">{format!("{}. {name}", position + 1)}</h2>
            {understood}
            <form class="notes" method="post" action=action.clone() data-in-place="" data-draft=action>
                <input type="hidden" name="seen_title" value=seen_mark(&block.title) />
                <input type="hidden" name="seen_text" value=seen_mark(block.text().unwrap_or_default()) />
                <label>{t.get("block-title")} <input name="title" value=block.title.clone() placeholder=block.pinned().map(|pinned| pinned.question.clone()) /></label>
                {text}
                {save_button(t, &block.id, is_saved)}
            </form>
            {block_buttons(t, report, position, timing)}
        </section>
    }
    .into_any()
}

fn block_buttons(
    t: Translator,
    report: &Report,
    position: usize,
    timing: Option<&Timing>,
) -> AnyView {
    let block = &report.blocks[position];
    let button = |id: &str, name: &'static str, value: String| {
        view! { <button class="outline" name=name value=value data-key=format!("{name}-{}", block.id)>{t.get(id)}</button> }
    };
    let up = position
        .checked_sub(1)
        .map(|above| button("block-up", "up", above.to_string()));
    let down = (position + 1 < report.blocks.len())
        .then(|| button("block-down", "down", (position + 1).to_string()));
    let with_period = block.pinned().filter(|_| timing != Some(&Timing::Timeless));
    let hold = with_period.map(|pinned| {
        button(
            if pinned.is_fixed {
                "block-release"
            } else {
                "block-hold"
            },
            "fixed",
            (!pinned.is_fixed).to_string(),
        )
    });
    view! {
        <div class="buttons">
            <form method="post" action=paths::block(&report.id, &block.id) data-in-place="">
                {up} {down} {hold}
                <button class="link danger" name="remove" value="true" data-key="undo">{t.get("block-remove")}</button>
            </form>
        </div>
    }
    .into_any()
}

fn removed_section(t: Translator, report: &Report, block: &Block) -> AnyView {
    let name = Some(block.heading())
        .filter(|title| !title.is_empty())
        .map_or(t.get("block-text"), String::from);
    view! {
        <section id="removed">
            <div class="buttons">
                <form method="post" action=paths::in_report(&report.id, "restore") data-in-place="">
                    <span class="hint">{t.with("block-removed", [("name", name.into())])}</span>
                    <button class="link">{t.get("undo")}</button>
                </form>
            </div>
        </section>
    }
    .into_any()
}

fn text_form(t: Translator, report: &Report) -> AnyView {
    let action = paths::in_report(&report.id, "blocks");
    view! {
        <section id="new-text">
            <h2>{t.get("add-text")}</h2>
            <p class="hint">{t.get("add-answer-hint")}</p>
            <form class="notes" method="post" action=action.clone() data-in-place="" data-draft=action>
                <label>{t.get("block-title")} <input name="title" /></label>
                <label>{t.get("block-text")} <textarea name="text" rows="3"></textarea></label>
                <button class="primary" data-key="add">{t.get("add-text-confirm")}</button>
            </form>
        </section>
    }
    .into_any()
}

fn delete_form(t: Translator, report: &Report) -> AnyView {
    view! {
        <section>
            <details>
                <summary class="link danger">{t.get("delete-report")}</summary>
                <form method="post" action=paths::in_report(&report.id, "delete")>
                    <button class="outline danger">{t.get("delete-report-confirm")}</button>
                </form>
            </details>
        </section>
    }
    .into_any()
}
