//! Scores the configured model on a file of questions that have reference queries.

mod scoring;

use std::sync::Arc;
use std::time::Duration;

use anyhow::bail;
use serde::{Deserialize, Serialize};

use super::catalog::Catalog;
use super::dataset::ScopedDataset;
use super::error::Result;
use super::text::checked_question;
use super::turns::{Task, Turns};
use crate::domain::{FailureKind, Principal, Table, Turn};
use crate::source::{QueryLimits, QueryRequest, Source};
use crate::telemetry::RemoteParent;

/// The limits are generous, because the user wrote the reference queries and their results must be compared whole.
const REFERENCE_LIMITS: QueryLimits = QueryLimits {
    max_rows: 1_000_000,
    timeout: Duration::from_secs(600),
};
const BYTE_ORDER_MARK: char = '\u{feff}';

/// One line of a question file, which is one conversation.
#[derive(Deserialize)]
pub struct Case {
    pub id: String,
    pub turns: Vec<Check>,
}

/// A question, with either its reference query or what is expected instead.
#[derive(Deserialize)]
pub struct Check {
    question: String,
    sql: Option<String>,
    expect: Option<Expectation>,
    /// The result of `sql`.
    #[serde(skip)]
    reference: Option<Table>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Expectation {
    /// The question is small talk.
    NoQuery,
    /// The data cannot answer the question.
    NoFigure,
}

#[derive(Serialize)]
pub struct Score {
    pub id: String,
    /// The case's id without its number.
    pub kind: String,
    pub right: bool,
    pub data_question: bool,
    pub follow_up: bool,
    /// How many figures were shown with a mark that they are unverified.
    pub unverified_figures: usize,
    pub withheld: bool,
    /// The turn failed, or came with a caution or a marked figure.
    pub warned: bool,
    #[serde(skip)]
    pub turn: Turn,
}

pub struct Evaluation {
    catalog: Arc<Catalog>,
    turns: Arc<Turns>,
}

impl Evaluation {
    pub(super) fn new(catalog: Arc<Catalog>, turns: Arc<Turns>) -> Self {
        Self { catalog, turns }
    }

    /// Reads a question file and runs its reference queries, so that a mistake in it shows before any model is paid.
    pub async fn read_cases(&self, principal: &Principal, text: &str) -> Result<Vec<Case>, String> {
        let dataset = self
            .catalog
            .open(principal, None)
            .await
            .map_err(|error| error.to_string())?;
        let mut cases = Vec::new();
        for (index, line) in text.trim_start_matches(BYTE_ORDER_MARK).lines().enumerate() {
            if line.trim().is_empty() {
                continue;
            }
            match read_case(&dataset, principal, line).await {
                Ok(case) => cases.push(case),
                Err(cause) => return Err(format!("line {}: {cause}", index + 1)),
            }
        }
        if cases.iter().all(|case| case.turns.is_empty()) {
            return Err("it holds no question".into());
        }
        Ok(cases)
    }

    /// Asks the question at that position of a case, in the conversation that was started for the case.
    pub async fn score(
        &self,
        principal: &Principal,
        conversation_id: &str,
        case: &Case,
        position: usize,
    ) -> Result<Score> {
        let check = &case.turns[position];
        let parent = RemoteParent::default();
        let stream = self
            .turns
            .start(
                principal,
                conversation_id,
                Task::Trial(check.question.clone()),
                parent,
            )
            .await?;
        let turn = stream.ended().await;

        let kind = case
            .id
            .trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '-');
        Ok(Score {
            id: case.id.clone(),
            kind: kind.to_owned(),
            right: is_right(check, &turn),
            data_question: check.reference.is_some(),
            follow_up: position > 0,
            unverified_figures: turn.answer.unverified().count(),
            withheld: is_withheld(&turn),
            warned: has_warning(&turn),
            turn,
        })
    }
}

async fn read_case(
    dataset: &ScopedDataset,
    principal: &Principal,
    line: &str,
) -> anyhow::Result<Case> {
    let mut case: Case = serde_json::from_str(line)?;
    for check in &mut case.turns {
        checked_question(&check.question)?;
        match (&check.sql, check.expect) {
            (Some(sql), None) => {
                let request = QueryRequest::new(sql.clone(), REFERENCE_LIMITS);
                check.reference = Some(dataset.source(principal).query(request).await?);
            }
            (None, Some(_)) => {}
            _ => bail!("each turn needs either \"sql\" or \"expect\""),
        }
    }
    Ok(case)
}

fn is_right(check: &Check, turn: &Turn) -> bool {
    let mut results = turn.steps.iter().filter(|step| step.has_result());
    if let Some(reference) = &check.reference {
        return results.any(|step| scoring::matches_reference(&reference.rows, &step.table.rows));
    }
    // A turn that failed states no figure either, but it deserves no credit for that.
    let has_failed = turn.failure.is_some() && !is_withheld(turn);
    if has_failed || turn.answer.unverified().count() > 0 {
        return false;
    }
    match check.expect {
        Some(Expectation::NoFigure) => true,
        Some(Expectation::NoQuery) | None => results.next().is_none(),
    }
}

fn has_warning(turn: &Turn) -> bool {
    let answer = &turn.answer;
    turn.failure.is_some() || !answer.cautions.is_empty() || answer.unverified().next().is_some()
}

fn is_withheld(turn: &Turn) -> bool {
    let failure = turn.failure.as_ref();
    failure.is_some_and(|failure| failure.kind == FailureKind::AnswerWithheld)
}
