//! Scores the configured model on a file of questions that have reference queries.

mod scoring;

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Service, checked_question};
use crate::domain::{ConversationKey, FailureKind, Table, Turn};
use crate::source::{QueryLimits, QueryRequest};

/// References are the user's own, and must be compared whole.
const REFERENCE_LIMITS: QueryLimits = QueryLimits {
    max_rows: 1_000_000,
    timeout: Duration::from_secs(600),
};

/// One conversation.
#[derive(Deserialize)]
pub struct Case {
    pub id: String,
    pub turns: Vec<Check>,
}

#[derive(Deserialize)]
pub struct Check {
    pub question: String,
    sql: Option<String>,
    expect: Option<Expectation>,
    #[serde(skip)]
    reference: Option<Table>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Expectation {
    /// Small talk.
    NoQuery,
    /// The data cannot answer.
    NoFigure,
}

#[derive(Serialize)]
pub struct Score {
    pub id: String,
    /// The id without its number.
    pub kind: String,
    pub right: bool,
    pub data_question: bool,
    pub follow_up: bool,
    /// Shown, with their mark.
    pub unverified_figures: usize,
    pub withheld: bool,
    #[serde(skip)]
    pub turn: Turn,
}

impl Service {
    /// Reads a question file and runs its references, so that a mistake in it shows before any model is paid.
    pub async fn read_cases(&self, text: &str) -> Result<Vec<Case>, String> {
        let mut cases = Vec::new();
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
        for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
            cases.push(
                self.read_case(line)
                    .await
                    .map_err(|cause| format!("line {number}: {cause}"))?,
            );
        }
        if cases.iter().all(|case| case.turns.is_empty()) {
            Err("it holds no question".into())
        } else {
            Ok(cases)
        }
    }

    async fn read_case(&self, line: &str) -> anyhow::Result<Case> {
        let mut case: Case = serde_json::from_str(line)?;
        for check in &mut case.turns {
            checked_question(&check.question)?;
            anyhow::ensure!(
                check.sql.is_some() != check.expect.is_some(),
                "each turn needs either \"sql\" or \"expect\""
            );
            if let Some(sql) = check.sql.clone() {
                check.reference = Some(
                    self.dataset
                        .source
                        .query(QueryRequest {
                            sql,
                            limits: REFERENCE_LIMITS,
                        })
                        .await?,
                );
            }
        }
        Ok(case)
    }

    /// Asks the question at that position of a case, in the case's conversation.
    pub async fn score(
        self: &Arc<Self>,
        key: &ConversationKey,
        case: &Case,
        position: usize,
    ) -> super::Result<Score> {
        let check = &case.turns[position];
        let turn = self
            .ask(key, &check.question, Default::default())
            .await?
            .ended()
            .await;
        let mut results = turn
            .steps
            .iter()
            .filter(|step| step.has_result())
            .map(|step| &step.table);
        let unverified_figures = turn.answer.unverified().count();
        let withheld = turn
            .failure
            .as_ref()
            .is_some_and(|failure| failure.kind == FailureKind::AnswerWithheld);
        let right = match (&check.reference, check.expect) {
            (Some(reference), _) => {
                results.any(|result| scoring::holds(&reference.rows, &result.rows))
            }
            // A provider that is down states no figure either.
            _ if unverified_figures > 0 || (turn.failure.is_some() && !withheld) => false,
            (None, expectation) => {
                expectation == Some(Expectation::NoFigure) || results.next().is_none()
            }
        };
        let kind = case
            .id
            .trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '-')
            .into();
        let (data_question, follow_up) = (check.reference.is_some(), position > 0);
        Ok(Score {
            id: case.id.clone(),
            kind,
            right,
            data_question,
            follow_up,
            unverified_figures,
            withheld,
            turn,
        })
    }
}
