//! Saved questions, in the formats that `--notes` and `causette eval` read.

use serde::Serialize;
use serde_json::json;

use crate::domain::SavedQuestion;

pub fn as_notes(questions: &[SavedQuestion]) -> Result<String, toml::ser::Error> {
    #[derive(Serialize)]
    struct Example<'a> {
        question: &'a str,
        sql: &'a str,
    }
    #[derive(Serialize)]
    struct Notes<'a> {
        examples: Vec<Example<'a>>,
    }
    toml::to_string(&Notes {
        examples: questions
            .iter()
            .map(|saved| Example {
                question: &saved.question,
                sql: &saved.sql,
            })
            .collect(),
    })
}

pub fn as_evaluation(questions: &[SavedQuestion]) -> String {
    let case = |(number, saved): (usize, &SavedQuestion)| {
        format!(
            "{}\n",
            json!({"id": format!("saved-{number}"), "turns": [{"question": saved.question, "sql": saved.sql}]})
        )
    };
    (1..).zip(questions).map(case).collect()
}
