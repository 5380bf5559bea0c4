//! Measures the check on `tests/fixtures/answers.toml`. `docs/figures.md` reports both error rates.

use serde::Deserialize;

use super::Sources;
use crate::domain::{Origin, Turn};
use crate::testing::{answered, step};

#[derive(Deserialize)]
struct Corpus {
    notes: String,
    measures: String,
    scenes: Vec<Scene>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Scene {
    /// Questions, and answers whose figures all had a source.
    earlier: Vec<(String, String)>,
    question: String,
    filters: Vec<String>,
    columns: Vec<String>,
    rows: Option<String>,
    limit_reached: bool,
    correct: Vec<String>,
    invented: Vec<String>,
}

fn sources(corpus: &Corpus, scene: &Scene) -> Sources {
    let mut sources = Sources::default();
    sources.add_text(&corpus.notes, Origin::Notes);
    let verified = |(question, answer): &(String, String)| {
        let mut turn: Turn = answered(question, answer);
        turn.answer.figures = Sources::default().check(answer);
        turn.answer
            .figures
            .iter_mut()
            .for_each(|figure| figure.origin = Some(Origin::Computed));
        turn
    };
    let earlier: Vec<_> = scene.earlier.iter().map(verified).collect();
    sources.add_earlier(&earlier, &scene.question, &|word| {
        corpus.measures.split(' ').any(|measure| measure == word)
    });
    earlier
        .iter()
        .map(|turn| &turn.question)
        .chain([&scene.question])
        .for_each(|text| sources.add_text(text, Origin::Message));
    scene
        .filters
        .iter()
        .for_each(|constant| sources.add_text(constant, Origin::Filter));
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
    let (mut flagged, mut passed) = (Vec::new(), Vec::new());
    for scene in &corpus.scenes {
        let sources = sources(&corpus, scene);
        let is_flagged = |answer: &&String| {
            sources
                .check(answer)
                .iter()
                .any(|figure| figure.origin.is_none())
        };
        flagged.extend(scene.correct.iter().filter(is_flagged));
        passed.extend(scene.invented.iter().filter(|answer| !is_flagged(answer)));
    }
    let count =
        |answers: fn(&Scene) -> &Vec<String>| corpus.scenes.iter().flat_map(answers).count();
    let rates = [
        format!(
            "| Correct answers that are flagged | {} of {} |",
            flagged.len(),
            count(|scene| &scene.correct)
        ),
        format!(
            "| Answers with an invented figure that pass | {} of {} |",
            passed.len(),
            count(|scene| &scene.invented)
        ),
    ];
    let docs = include_str!("../../../docs/figures.md");
    assert!(
        rates.iter().all(|rate| docs.contains(rate)),
        "{rates:#?}\nflagged: {flagged:#?}\npassed: {passed:#?}"
    );
}
