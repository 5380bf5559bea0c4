//! Everything that a turn holds while it runs.

use super::attempts::Attempts;
use super::draft::Draft;
use crate::agent::context::knowledge::Knowledge;
use crate::agent::context::turn::TurnContext;
use crate::agent::context::window::Window;
use crate::agent::model_calls::ModelCalls;
use crate::agent::review::Review;
use crate::agent::strategy::Strategy;
use crate::agent::{Agent, Emit, Question};
use crate::domain::Failure;
use crate::model::{Message, Model, Reply};
use crate::source::SourceShare;
use crate::telemetry::Span;

/// A draft is checked again when it has grown by one part in this many.
const DRAFT_GROWTH: usize = 12;

pub struct State<'a> {
    pub agent: &'a Agent,
    pub source: SourceShare<'a>,
    pub strategy: &'a dyn Strategy,
    pub span: &'a Span,
    pub emit: Emit<'a>,
    pub turn: TurnContext<'a>,
    pub window: Window,
    pub model: ModelCalls<'a>,
    /// All that the model reads after the system prompt.
    pub messages: Vec<Message>,
    pub attempts: Attempts,
    pub review: Review,
    pub draft: Draft<'a>,
}

impl<'a> State<'a> {
    pub fn new(
        agent: &'a Agent,
        knowledge: &'a Knowledge,
        strategy: &'a dyn Strategy,
        model: &'a dyn Model,
        question: &'a Question<'a>,
        span: &'a Span,
        emit: Emit<'a>,
    ) -> Self {
        let turn = TurnContext::new(knowledge, question);
        Self {
            agent,
            source: agent.source.share_of(question.asker),
            strategy,
            span,
            emit,
            window: Window::of(model.profile()),
            model: ModelCalls::new(
                strategy.adapt(model),
                strategy.prompt(),
                question,
                agent,
                span,
                emit,
            ),
            messages: Vec::new(),
            attempts: Attempts::default(),
            review: Review::new(&turn),
            draft: Draft::new(emit),
            turn,
        }
    }

    /// Whether the last result has more rows than the model can be trusted to describe.
    pub fn last_result_is_too_long(&self) -> bool {
        let Some(max_rows) = self.strategy.safeguards().max_rows_to_describe else {
            return false;
        };
        let last_step = self.review.steps().last();
        last_step.is_some_and(|step| step.has_result() && step.table.rows.len() > max_rows)
    }

    /// Answers a reply of which nothing can be kept.
    pub fn tell_model(&mut self, advice: &str) {
        // Some providers refuse a user's message that comes right after a tool's.
        self.messages.push(Message::assistant("…"));
        self.messages.push(Message::User(advice.into()));
    }

    /// Readers see the reply as it is written, as far as its figures can be verified.
    pub async fn ask_model(&mut self) -> Result<Reply, Failure> {
        let mut checked_bytes = 0;
        let mut awaited_bytes = 0;
        let is_hidden = self.last_result_is_too_long();
        let mut on_draft = |written: &str| {
            if is_hidden || written.len().abs_diff(checked_bytes) <= awaited_bytes {
                return;
            }
            let shown = self.review.showable_part(written);
            self.draft.show(&shown);
            checked_bytes = written.len();
            // Each draft is checked whole. Waiting for a share more text keeps the total cost linear, and a draft
            // that a figure holds back is checked less and less often.
            let held_bytes = checked_bytes.saturating_sub(shown.len());
            awaited_bytes = held_bytes.max(checked_bytes / DRAFT_GROWTH);
        };
        let brief = &self.turn.brief;
        let grammar = if self.review.has_result() {
            &brief.later_grammar
        } else {
            &brief.grammar
        };
        self.model
            .ask(&self.messages, grammar.as_deref(), &mut on_draft)
            .await
    }
}
