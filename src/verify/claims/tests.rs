//! Tests of the check on made-up results, with no analysis of their queries. `tests/causette/answers.rs` runs real ones.

use proptest::prelude::*;
use serde::Deserialize;

use super::{Sources, check};
use crate::domain::{Origin, Turn};
use crate::testing::{answered, seeded, step};

#[derive(Deserialize)]
struct Corpus {
    notes: String,
    /// The words that name a measure, separated by spaces.
    measures: String,
    scenes: Vec<Scene>,
}

/// A question and its result, with answers that must pass and answers that must be flagged.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Scene {
    /// Earlier questions, each with an answer whose figures all had a source.
    earlier: Vec<(String, String)>,
    question: String,
    filters: Vec<String>,
    columns: Vec<String>,
    /// As JSON. `None` when no query ran.
    rows: Option<String>,
    limit_reached: bool,
    correct: Vec<String>,
    invented: Vec<String>,
}

fn turn_with_sourced_figures(question: &str, answer: &str) -> Turn {
    let mut turn = answered(question, answer);
    turn.answer.figures = check(answer, &[], &Sources::default()).figures;
    for figure in &mut turn.answer.figures {
        figure.origin = Some(Origin::Computed);
    }
    turn
}

fn sources(corpus: &Corpus, scene: &Scene) -> Sources {
    let mut sources = Sources::default();
    sources.add_text(&corpus.notes, Origin::Notes);

    let mut earlier = Vec::new();
    for (question, answer) in &scene.earlier {
        sources.add_text(question, Origin::Message);
        earlier.push(turn_with_sourced_figures(question, answer));
    }
    let is_measure = |word: &str| corpus.measures.split(' ').any(|measure| measure == word);
    sources.add_earlier(&earlier, &scene.question, &is_measure);

    sources.set_question(&scene.question, Default::default());
    for constant in &scene.filters {
        sources.add_text(constant, Origin::Filter);
    }
    if let Some(rows) = &scene.rows {
        let mut step = step(&scene.columns, serde_json::from_str(rows).unwrap());
        step.table.limit_reached = scene.limit_reached;
        sources.add_result(0, &step, usize::MAX, None);
    }
    sources
}

#[test]
fn numbers_and_dates_are_traced_however_they_are_written() {
    let corpus: Corpus = toml::from_str(include_str!(
        "../../../tests/fixtures/answers/wordings.toml"
    ))
    .unwrap();
    let mut wrongly_flagged = Vec::new();
    let mut wrongly_passed = Vec::new();

    for scene in &corpus.scenes {
        let sources = sources(&corpus, scene);
        let is_flagged = |answer: &str| {
            check(answer, &[], &sources)
                .figures
                .iter()
                .any(|figure| figure.origin.is_none())
        };
        wrongly_flagged.extend(scene.correct.iter().filter(|answer| is_flagged(answer)));
        wrongly_passed.extend(scene.invented.iter().filter(|answer| !is_flagged(answer)));
    }

    // Those two rest on figures of earlier turns that they do not cite.
    assert!(wrongly_flagged.len() <= 2, "{wrongly_flagged:#?}");
    assert!(wrongly_passed.len() <= 3, "{wrongly_passed:#?}");
}

/// Pieces of answers, mixed with any other character.
const ANSWER_LIKE_TEXT: &str = r"(Lyon|Nice|2023|mars|12|7,5|0|%|€|°C|h|min|le plus|hausse|de|à|et|respectivement|que|3e|est|SELECT|[ .,;:()|\n*+/→-]| |\PC){0,40}";

fn two_towns() -> Sources {
    let rows = serde_json::json!([
        ["Lyon", "2023-03-01", 12, 7.5],
        ["Nice", "2024-03-01", 0, null]
    ]);
    let step = step(&["ville", "mois DATE", "n BIGINT", "montant DOUBLE"], rows);
    let mut sources = Sources::default();
    sources.set_question("Et 12 à Lyon en 2023 ?", Default::default());
    sources.add_result(0, &step, usize::MAX, None);
    sources
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_text_gives_figures_in_order_and_whole(text in ANSWER_LIKE_TEXT) {
        let checked = check(&text, &[], &two_towns());
        let mut previous_end = 0;
        for figure in checked.figures {
            prop_assert!(previous_end <= figure.range.start && text.get(figure.range.clone()).is_some());
            prop_assert!(figure.origin.is_none() || !figure.is_contradicted);
            previous_end = figure.range.end;
        }
        prop_assert!(checked.contradictions.into_iter().all(|found| text.get(found.range).is_some()));
    }
}
