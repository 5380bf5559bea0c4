//! Saved questions, in the formats that `--notes` and `causette eval` read.

use serde::Serialize;
use serde_json::json;

use crate::domain::{Example, SavedQuestion};

/// The part of a notes file that holds examples.
#[derive(Serialize)]
struct NotesFile {
    examples: Vec<Example>,
}

pub fn as_notes(questions: &[SavedQuestion]) -> Result<String, toml::ser::Error> {
    let examples = questions.iter().flat_map(examples).collect();
    toml::to_string(&NotesFile { examples })
}

/// One line of JSON for each question that needs no Python. The file has room for one query, so it gets the first.
pub fn as_evaluation(questions: &[SavedQuestion]) -> String {
    let mut lines = String::new();
    let with_sql = questions
        .iter()
        .filter_map(|saved| Some((saved, *saved.plain_sql().first()?)));
    for (index, (saved, sql)) in with_sql.enumerate() {
        let case = json!({
            "id": format!("saved-{}", index + 1),
            "turns": [{"question": saved.question, "sql": sql}],
        });
        lines += &format!("{case}\n");
    }
    lines
}

/// One for each query.
fn examples(saved: &SavedQuestion) -> impl Iterator<Item = Example> {
    saved.plain_sql().into_iter().map(|sql| Example {
        question: saved.question.clone(),
        sql: sql.clone(),
    })
}
