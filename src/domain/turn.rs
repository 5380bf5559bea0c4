//! A turn of a conversation: one question, its steps and its answer.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Answer, Failure, Feedback, Privacy, QueryErrorKind, Step, Usage, random_id};

/// A question and everything that came of it. It serialises to the stored format. The public JSON is in
/// `render::json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub id: String,
    pub question: String,
    /// The question, reworded so that it can be understood without the conversation, if that was needed.
    pub restated: Option<String>,
    /// The model kept writing its tool calls as text, so later turns guide it as a small model.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub switched_to_text: bool,
    /// While the turn runs, a draft that stops short of any figure that has no source.
    pub answer: Answer,
    /// The query, if it came with the question. No model is asked then.
    pub given_sql: Option<String>,
    pub status: Status,
    pub failure: Option<Failure>,
    /// `None` once the turn has ended.
    pub activity: Option<Activity>,
    /// Stored apart, because they are large and never change.
    #[serde(skip)]
    pub steps: Vec<Arc<Step>>,
    /// The body of each request to the model. Stored apart too, and read back only on demand.
    #[serde(skip)]
    pub requests: Vec<Arc<str>>,
    pub privacy: Privacy,
    pub usage: Usage,
    pub trace_id: Option<String>,
    /// The id of the turn's root span, which feedback is attached to.
    pub span_id: Option<String>,
    /// Stored apart, since it comes after the turn has ended.
    #[serde(skip)]
    pub feedback: Option<Feedback>,
    pub asked_at: Timestamp,
    pub duration_ms: u64,
    /// The number of the last event applied.
    pub last_event: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Running,
    Answered,
    StepLimit,
    Cancelled,
    /// The process that ran it stopped first.
    Interrupted,
    Failed,
}

impl Status {
    pub fn code(self) -> &'static str {
        self.into()
    }
}

/// Consecutive turns of a conversation.
#[derive(Default)]
pub struct TurnPage {
    /// The oldest first. Only the tables that their answers rest on are sure to have been read.
    pub turns: Vec<Turn>,
    /// The id of the turn just before them.
    pub earlier_id: Option<String>,
}

/// What a running turn is doing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    WaitingForModel,
    /// The local model is answering other questions.
    Queued,
    Thinking,
    Querying {
        sql: String,
    },
}

impl Activity {
    pub fn code(&self) -> &'static str {
        match self {
            Self::WaitingForModel => "waiting_for_model",
            Self::Queued => "queued",
            Self::Thinking => "thinking",
            Self::Querying { .. } => "querying",
        }
    }
}

impl Turn {
    pub fn new(question: String, privacy: Privacy, asked_at: Timestamp) -> Self {
        Self {
            id: random_id(),
            question,
            restated: None,
            switched_to_text: false,
            answer: Answer::default(),
            status: Status::Running,
            failure: None,
            activity: Some(Activity::Thinking),
            steps: Vec::new(),
            requests: Vec::new(),
            privacy,
            usage: Usage::default(),
            trace_id: None,
            span_id: None,
            feedback: None,
            given_sql: None,
            asked_at,
            duration_ms: 0,
            last_event: 0,
        }
    }

    /// The question in words that need no conversation before them.
    pub fn whole_question(&self) -> &str {
        self.restated.as_ref().unwrap_or(&self.question)
    }

    pub fn is_running(&self) -> bool {
        self.status == Status::Running
    }

    /// Whether asking the same thing again might do better.
    pub fn is_worth_retrying(&self) -> bool {
        !self.is_running() && (self.status != Status::Answered || self.last_query_timed_out())
    }

    /// The step at that index, if it worked.
    pub fn result(&self, index: usize) -> Option<Arc<Step>> {
        self.steps
            .get(index)
            .filter(|step| step.has_result())
            .cloned()
    }

    /// The steps that the answer rests on, with their indexes. If it cites none, that is the last that worked.
    pub fn cited_steps(&self) -> Vec<(usize, &Step)> {
        let mut indexes = self.answer.steps.clone();
        if indexes.is_empty() {
            indexes.extend(self.steps.iter().rposition(|step| step.has_result()));
        }
        let with_step = |index: usize| Some((index, self.steps.get(index)?.as_ref()));
        indexes.into_iter().filter_map(with_step).collect()
    }

    /// The first of the cited steps that has several rows, or else the first.
    pub fn main_step(&self) -> Option<(usize, &Step)> {
        let cited = self.cited_steps();
        let with_rows = cited.iter().find(|(_, step)| step.table.rows.len() > 1);
        with_rows.or(cited.first()).copied()
    }

    /// The query that would give the main result again. There is none if Python computed that result.
    pub fn query_to_save(&self) -> Option<&str> {
        let (_, step) = self.main_step()?;
        if step.code.is_some() {
            return None;
        }
        Some(&step.sql)
    }

    /// The step whose rows are shown under the answer, with its index. A query's single row is not shown, because the
    /// answer already states it, unless the answer is in doubt.
    pub fn featured_step(&self) -> Option<(usize, &Step)> {
        let (index, step) = self.main_step()?;
        if step.nothing_matched {
            return None;
        }
        let is_in_doubt = self.status != Status::Answered || self.answer.needs_table();
        let is_worth_showing = step.table.rows.len() > 1 || step.code.is_some() || is_in_doubt;
        if is_worth_showing {
            Some((index, step))
        } else {
            None
        }
    }

    /// Roughly the size of its tables as JSON.
    pub fn table_bytes(&self) -> usize {
        self.steps.iter().map(|step| step.table.bytes()).sum()
    }

    pub fn last_query_timed_out(&self) -> bool {
        let error = self.steps.last().and_then(|step| step.error.as_ref());
        error.is_some_and(|error| error.kind == QueryErrorKind::Timeout)
    }

    pub fn end(&mut self, status: Status, failure: Option<Failure>) {
        self.status = status;
        self.failure = failure;
        self.activity = None;
    }
}
