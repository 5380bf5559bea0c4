//! The place of a chart, and the controls that choose what it shows. `public/charts.js` draws it.

use leptos::prelude::*;

use crate::domain::ChartKind;
use crate::render::Translator;
use crate::render::chart::MeasureChoice;

/// `path` serves its specification.
pub fn chart_area(path: String) -> impl IntoView {
    view! { <div class="chart" data-chart=path></div> }
}

/// A button for each kind of chart, and a list of the measures if there are several. `current` names a kind.
pub fn chart_controls(
    t: Translator,
    choices: &[MeasureChoice],
    current: &str,
    has_table: bool,
) -> AnyView {
    let mut kinds = Vec::new();
    for kind in choices.iter().flat_map(|choice| &choice.kinds) {
        if !kinds.contains(kind) {
            kinds.push(*kind);
        }
    }
    kinds.extend(has_table.then_some(ChartKind::None));
    let button = |kind: ChartKind| {
        let name: &str = kind.into();
        let is_offered = kind == ChartKind::None || choices[0].kinds.contains(&kind);
        view! {
            <button type="button" data-choose=name aria-pressed=(name == current).to_string() hidden=!is_offered>
                {t.get(&format!("view-{name}"))}
            </button>
        }
    };
    let measures = (choices.len() > 1).then(|| {
        view! {
            <select class="measure scripted" aria-label=t.get("measure") autocomplete="off">
                {choices.iter().map(measure_option).collect_view()}
            </select>
        }
    });
    view! {
        <div class="views scripted" role="group" aria-label=t.get("views")>
            {kinds.into_iter().map(button).collect_view()}
        </div>
        {measures}
    }
    .into_any()
}

fn measure_option(choice: &MeasureChoice) -> impl IntoView + use<> {
    let kinds: Vec<&str> = choice.kinds.iter().copied().map(Into::into).collect();
    let column = choice.column.map(|column| column.to_string());
    view! { <option value=column.unwrap_or_default() data-kinds=kinds.join(" ")>{choice.name.clone()}</option> }
}

pub fn image_buttons() -> impl IntoView {
    ["png", "svg"].map(|format| {
        view! { <button type="button" class="quiet scripted" data-image=format>{format.to_uppercase()}</button> }
    })
}
