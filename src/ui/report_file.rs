//! A run of a report as one HTML file, which loads nothing. Where scripts are not allowed, it still has its tables.

use leptos::prelude::*;

use super::assets;
use super::report_page::{
    block_heading, commentary, is_one_figure, problem, run_heading, without_turn,
};
use super::result::is_large_figure;
use super::table::{MAX_CELL_BYTES, whole_table};
use crate::domain::{RunBlock, RunResults, Step, Turn};
use crate::render::Translator;
use crate::render::chart::{Annotations, Charts};

const CONTENT_POLICY: &str =
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";

pub fn report_file(results: &RunResults, t: Translator) -> AnyView {
    let title = t.run_title(&results.run);
    let blocks = results.blocks().map(|(block, turn)| {
        let body = turn.map_or_else(|| without_turn(t, block), |turn| turn_body(t, block, turn));
        let is_figure = turn.is_some_and(|turn| is_one_figure(turn, t));
        view! {
            <section class="turn block" class:narrow=is_figure>
                {block_heading(t, block)}
                <div class="reply">{body}</div>
            </section>
        }
    });
    let mut steps = results.turns.iter().flatten().flat_map(Turn::shown_steps);
    let has_chart = steps.any(|(_, step)| Charts::of(step, t).default_kind().is_some());
    let scripts = has_chart.then(|| {
        let [library, drawing] = assets::inline_chart_scripts();
        view! { <script inner_html=library></script> <script type="module" inner_html=drawing></script> }
    });
    let head = format!(
        r#"<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{CONTENT_POLICY}"><meta name="viewport" content="width=device-width, initial-scale=1"><title>{}</title><style>{}</style>"#,
        ammonia::clean_text(&title),
        assets::STYLESHEET.content
    );
    view! {
        <!DOCTYPE html>
        <html lang=t.language().code()>
            <head inner_html=head></head>
            <body>
                <main class="document">
                    <div id="document">
                        <h1>{title}</h1>
                        <div class="report exported">
                            {run_heading(t, &results.run)}
                            <div class="blocks">{blocks.collect_view()}</div>
                        </div>
                    </div>
                </main>
                <div id="tooltip" hidden></div>
                {scripts}
            </body>
        </html>
    }
    .into_any()
}

fn turn_body(t: Translator, block: &RunBlock, turn: &Turn) -> AnyView {
    if let Some(problem) = problem(t, block, Some(turn)) {
        return problem;
    }
    let cautions = turn.answer.cautions.iter().map(|caution| {
        view! { <p class="caution" role="note"><span><strong>{t.get("caution")}</strong> " " {t.caution(turn, caution)}</span></p> }
    });
    let results = turn
        .shown_steps()
        .into_iter()
        .map(|(_, step)| result(t, step));
    view! { {commentary(t, turn)} {cautions.collect_view()} {results.collect_view()} }.into_any()
}

fn result(t: Translator, step: &Step) -> AnyView {
    let charts = Charts::of(step, t);
    let annotations = Annotations {
        cautions: Vec::new(),
        file_name: Box::new(|_| String::new()),
    };
    let specification = charts
        .default_kind()
        .and_then(|kind| charts.specification(kind, None, Some(annotations)));
    let chart = specification.map(|specification| view! { <div class="chart" data-specification=specification.to_string()></div> });
    let mut lines = t.cuts(step, step.table.rows.len(), MAX_CELL_BYTES);
    lines.extend(t.scope(step));
    view! {
        <div class="result" class:large=is_large_figure(step, charts.fields())>
            {chart}
            <div class="rows">{whole_table(t, &step.table, charts.fields())}</div>
        </div>
        {lines.into_iter().map(|line| view! { <p class="scope">{line}</p> }).collect_view()}
        <details class="technical">
            <summary class="hint">"SQL"</summary>
            <pre>{step.sql.clone()} {step.code.clone().map(|code| format!("\n\n{code}"))}</pre>
        </details>
    }
    .into_any()
}
