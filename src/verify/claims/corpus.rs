//! Measures the check on `tests/fixtures/answers.toml`. `docs/figures.md` reports both error rates.

use serde::Deserialize;

use super::Sources;
use crate::domain::{Origin, Turn};
use crate::testing::{answered, step};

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
    turn.answer.figures = Sources::default().check(answer);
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

    sources.add_text(&scene.question, Origin::Message);
    for constant in &scene.filters {
        sources.add_text(constant, Origin::Filter);
    }
    if let Some(rows) = &scene.rows {
        let mut step = step(&scene.columns, serde_json::from_str(rows).unwrap());
        step.table.limit_reached = scene.limit_reached;
        sources.add_result(0, &step, usize::MAX);
    }
    sources
}

#[test]
fn the_error_rates_are_those_that_the_docs_report() {
    let corpus: Corpus =
        toml::from_str(include_str!("../../../tests/fixtures/answers.toml")).unwrap();
    let mut wrongly_flagged = Vec::new();
    let mut wrongly_passed = Vec::new();
    let mut correct = 0;
    let mut invented = 0;
    for scene in &corpus.scenes {
        let sources = sources(&corpus, scene);
        let is_flagged = |answer: &str| {
            sources
                .check(answer)
                .iter()
                .any(|figure| figure.origin.is_none())
        };
        wrongly_flagged.extend(scene.correct.iter().filter(|answer| is_flagged(answer)));
        wrongly_passed.extend(scene.invented.iter().filter(|answer| !is_flagged(answer)));
        correct += scene.correct.len();
        invented += scene.invented.len();
    }

    let docs = include_str!("../../../docs/figures.md");
    let flagged = wrongly_flagged.len();
    let row = format!("| Correct answers that are flagged | {flagged} of {correct} |");
    assert!(docs.contains(&row), "{row}\n{wrongly_flagged:#?}");
    let passed = wrongly_passed.len();
    let row = format!("| Answers with an invented figure that pass | {passed} of {invented} |");
    assert!(docs.contains(&row), "{row}\n{wrongly_passed:#?}");
}
