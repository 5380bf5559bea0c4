//! A turn of a conversation: one question, its steps and its answer.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    Answer, Clearance, Failure, FailureKind, Feedback, GivenQuery, Owner, Privacy, Purpose,
    QueryErrorKind, Rating, Step, Usage, random_id,
};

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
    /// The first query, if they came with the question. No model writes any then.
    pub given_sql: Option<String>,
    /// All the given queries. Release 856fd24 stored only `given_sql`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub given: Vec<GivenQuery>,
    #[serde(default, skip_serializing_if = "Purpose::is_answer")]
    pub purpose: Purpose,
    /// The id of the turn that it asks again. It continues the turns before that one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeats: Option<String>,
    /// It tells a form that is sent a second time from a new one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub submission_id: Option<String>,
    /// The rows that whoever ran it could see.
    #[serde(default, skip_serializing_if = "Clearance::is_unrestricted")]
    pub clearance: Clearance,
    /// Who asked it, unless that is the conversation's owner.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asked_by: Option<Owner>,
    /// The reviewer who vouched for its queries, if it is an approved question.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approved_by: Option<Owner>,
    /// It stands in for a turn that its reader may not see. Only a copy of a conversation stores this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retelling: Option<Retelling>,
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

/// What a reader gets of a turn that was run on other rows than theirs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Retelling {
    /// The results of its queries on their own rows, with no commentary.
    RunAgain,
    /// Only its question.
    Hidden,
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
    /// A query is waiting for a sleeping database.
    WakingWarehouse,
}

impl Activity {
    pub fn code(&self) -> &'static str {
        match self {
            Self::WaitingForModel => "waiting_for_model",
            Self::Queued => "queued",
            Self::Thinking => "thinking",
            Self::Querying { .. } => "querying",
            Self::WakingWarehouse => "waking_warehouse",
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
            given: Vec::new(),
            purpose: Purpose::Answer,
            repeats: None,
            submission_id: None,
            clearance: Clearance::default(),
            asked_by: None,
            approved_by: None,
            retelling: None,
            asked_at,
            duration_ms: 0,
            last_event: 0,
        }
    }

    /// The turn with nothing that came from the data.
    pub fn hidden(&self) -> Self {
        Self {
            id: self.id.clone(),
            status: self.status,
            failure: self
                .failure
                .as_ref()
                .map(|failure| Failure::new(failure.kind, "")),
            activity: self.is_running().then_some(Activity::Thinking),
            purpose: self.purpose,
            repeats: self.repeats.clone(),
            asked_by: self.asked_by.clone(),
            retelling: Some(Retelling::Hidden),
            last_event: self.last_event,
            ..Self::new(self.typed_question().into(), self.privacy, self.asked_at)
        }
    }

    /// The question of a breakdown goes on to name a row, which nobody typed.
    pub fn typed_question(&self) -> &str {
        match self.purpose {
            Purpose::Explanation => self
                .question
                .split_inclusive('?')
                .next()
                .unwrap_or_default(),
            _ => &self.question,
        }
    }

    pub fn is_marked_wrong(&self) -> bool {
        self.feedback
            .as_ref()
            .is_some_and(|feedback| feedback.rating == Rating::Down)
    }

    pub fn is_withheld(&self) -> bool {
        self.failure
            .as_ref()
            .is_some_and(|failure| failure.kind == FailureKind::AnswerWithheld)
    }

    pub fn has_broken_approval(&self) -> bool {
        self.approved_by.is_some() && self.failure.is_some()
    }

    /// The codes of the reasons for a reviewer to look at it.
    pub fn review_reasons(&self) -> Vec<&'static str> {
        let reasons = [
            ("marked_wrong", self.is_marked_wrong()),
            ("withheld", self.is_withheld()),
            ("approval_failed", self.has_broken_approval()),
            ("caution", !self.answer.cautions.is_empty()),
        ];
        reasons
            .into_iter()
            .filter_map(|(code, applies)| applies.then_some(code))
            .collect()
    }

    pub fn needs_review(&self) -> bool {
        !self.review_reasons().is_empty()
    }

    /// The queries that a reviewer starts from: those that the answer rests on, or else the last that was tried.
    pub fn queries_to_review(&self) -> Vec<String> {
        let cited: Vec<_> = self
            .queries_to_save()
            .into_iter()
            .map(|query| query.sql)
            .collect();
        if !cited.is_empty() {
            return cited;
        }
        self.steps
            .iter()
            .rfind(|step| !step.is_lookup())
            .map(|step| step.sql.clone())
            .into_iter()
            .collect()
    }

    /// Whether its question says what its queries do. That of a person's own query may be a mere title.
    pub fn is_real_question(&self) -> bool {
        self.given_sql.is_none() || self.approved_by.is_some()
    }

    /// The question in words that need no conversation before them.
    pub fn whole_question(&self) -> &str {
        let whole = self
            .restated
            .as_ref()
            .or(self.answer.whole_question.as_ref());
        whole.unwrap_or(&self.question)
    }

    /// Empty if a model writes them.
    pub fn given_queries(&self) -> Vec<GivenQuery> {
        if self.given.is_empty() {
            return self
                .given_sql
                .iter()
                .cloned()
                .map(GivenQuery::from)
                .collect();
        }
        self.given.clone()
    }

    pub fn is_running(&self) -> bool {
        self.status == Status::Running
    }

    /// Whether it ended with no answer to rely on.
    pub fn went_wrong(&self) -> bool {
        !self.is_running() && (self.status != Status::Answered || self.last_query_timed_out())
    }

    /// Whether asking the same thing again, with nothing changed, might do better.
    pub fn is_worth_retrying(&self) -> bool {
        let may_pass = self
            .failure
            .as_ref()
            .is_none_or(|failure| failure.kind.may_pass());
        self.went_wrong() && (may_pass || self.last_query_timed_out())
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

    /// The queries that would give the answer's results again, each with the index of its step.
    pub fn queries_to_pin(&self) -> Vec<(usize, GivenQuery)> {
        let query = |(index, step)| {
            (
                index,
                self.given
                    .get(index)
                    .cloned()
                    .unwrap_or_else(|| GivenQuery::of_step(step)),
            )
        };
        self.cited_steps().into_iter().map(query).collect()
    }

    /// The same, without the way in which they were shown.
    pub fn queries_to_save(&self) -> Vec<GivenQuery> {
        let queries = self.queries_to_pin().into_iter();
        queries.map(|(_, query)| query.bare()).collect()
    }

    /// The cited steps that have rows to show under the answer.
    pub fn shown_steps(&self) -> Vec<(usize, &Step)> {
        let mut steps = self.cited_steps();
        steps.retain(|(_, step)| !step.nothing_matched);
        steps
    }

    /// Whether it was answered from rows, so that a follow-up has something to build on. The model never sees a
    /// query that the person gave.
    pub fn invites_follow_up(&self) -> bool {
        self.status == Status::Answered && self.is_real_question() && !self.shown_steps().is_empty()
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
