use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Activity, Answer, Event, Failure, Feedback, Privacy, QueryErrorKind, Step};

/// A question and everything that came of it. Its serialised form is the stored one; `render::json` has the public one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub id: String,
    pub question: String,
    /// The question as it would be asked with no conversation before it, when the model had to spell that out.
    pub restated: Option<String>,
    /// While the turn runs, a draft that stops short of any figure that has no source.
    pub answer: Answer,
    /// The query, when it was given and no model was asked.
    pub given_sql: Option<String>,
    pub status: Status,
    pub failure: Option<Failure>,
    /// What a running turn is doing.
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
    /// Of its root span, for feedback to be attached to.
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// Cached tokens included.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    /// Reasoning tokens included.
    pub output_tokens: u64,
    pub cost_usd: Option<f64>,
}

impl Usage {
    /// The total of several model calls. Its cost is unknown if that of any call is.
    pub fn total(calls: &[Self]) -> Self {
        let sum = |tokens: fn(&Self) -> u64| calls.iter().map(tokens).fold(0, u64::saturating_add);
        Self {
            input_tokens: sum(|call| call.input_tokens),
            cached_tokens: sum(|call| call.cached_tokens),
            output_tokens: sum(|call| call.output_tokens),
            cost_usd: if calls.is_empty() {
                None
            } else {
                calls.iter().map(|call| call.cost_usd).sum()
            },
        }
    }
}

impl Turn {
    pub fn new(question: String, privacy: Privacy, asked_at: Timestamp) -> Self {
        Self {
            id: super::random_id(),
            question,
            restated: None,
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

    /// The step that the answer most likely rests on, with its index: the last that worked.
    pub fn main_step(&self) -> Option<(usize, &Step)> {
        self.steps
            .iter()
            .map(Arc::as_ref)
            .enumerate()
            .rfind(|(_, step)| step.has_result())
    }

    /// The query that gives the main result again. Python's does not come from its query alone.
    pub fn query_to_save(&self) -> Option<&str> {
        self.main_step()
            .filter(|(_, step)| step.code.is_none())
            .map(|(_, step)| step.sql.as_str())
    }

    /// The step whose rows go under the sentence. A single row is in the sentence already, unless that is in doubt.
    pub fn featured_step(&self) -> Option<(usize, &Step)> {
        let is_in_doubt = self.status != Status::Answered || self.answer.needs_table();
        let helps = |step: &Step| {
            !step.nothing_matched
                && (step.table.rows.len() > 1 || step.code.is_some() || is_in_doubt)
        };
        self.main_step().filter(|(_, step)| helps(step))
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

    /// Every reader of a stream rebuilds the turn this way, so they all agree.
    pub fn apply(&mut self, number: u64, event: &Event) {
        match event {
            Event::Snapshot(turn) => *self = Self::clone(turn),
            Event::Activity(activity) => self.activity = Some(activity.clone()),
            Event::Restated(question) => self.restated = Some(question.clone()),
            Event::Step(step) => self.steps.push(step.clone()),
            Event::AnswerGrew(text) => self.answer.text.push_str(text),
            Event::AnswerReplaced(text) => self.answer.text.clone_from(text),
            Event::Sent(body) => self.requests.push(body.clone()),
            Event::Usage(usage) => self.usage = *usage,
        }
        self.last_event = number;
    }
}
