//! A turn's calls to the model. Each is traced, and counts against the limit on steps.

use super::context::prompt::Prompt;
use super::{Agent, Emit, Question, spans};
use crate::domain::{Activity, Event, Failure, Usage};
use crate::model::{Message, Model, Profile, Reply, Request, Signal};
use crate::telemetry::Span;

/// Receives all the text of a reply so far.
type OnDraft<'a> = &'a mut (dyn FnMut(&str) + Send);

pub struct ModelCalls<'a> {
    model: Box<dyn Model + 'a>,
    prompt: &'a Prompt,
    question: &'a Question<'a>,
    agent: &'a Agent,
    span: &'a Span,
    emit: Emit<'a>,
    /// One for each call made so far.
    usages: Vec<Usage>,
}

impl<'a> ModelCalls<'a> {
    pub fn new(
        model: Box<dyn Model + 'a>,
        prompt: &'a Prompt,
        question: &'a Question<'a>,
        agent: &'a Agent,
        span: &'a Span,
        emit: Emit<'a>,
    ) -> Self {
        Self {
            model,
            prompt,
            question,
            agent,
            span,
            emit,
            usages: Vec::new(),
        }
    }

    pub fn profile(&self) -> &Profile {
        self.model.profile()
    }

    pub fn has_steps_left(&self) -> bool {
        self.usages.len() < self.agent.max_steps
    }

    pub async fn ask(
        &mut self,
        messages: &[Message],
        grammar: Option<&str>,
        on_draft: OnDraft<'_>,
    ) -> Result<Reply, Failure> {
        let emit = self.emit;
        emit(Event::Activity(Activity::Thinking));
        let request = Request {
            system: &self.prompt.system,
            messages,
            tools: &self.prompt.tools,
            max_output_tokens: None,
            asker: self.question.asker,
            cache_key: self.question.cache_key,
            dataset: &self.agent.dataset,
            policy: &self.agent.policy,
            stable_messages: self.prompt.preamble.len(),
            grammar,
        };
        let mut span = spans::Chat::start(
            self.span,
            self.profile(),
            self.question.conversation_id,
            &request,
        );
        let mut on_signal = |signal: Signal<'_>| match signal {
            Signal::Sending(body) => emit(Event::Sent(body.into())),
            Signal::Queued => emit(Event::Activity(Activity::Queued)),
            Signal::Dequeued => emit(Event::Activity(Activity::Thinking)),
            Signal::Retrying => span.retry(),
            Signal::FirstChunk => span.first_chunk(),
            Signal::Draft(written) => on_draft(written),
        };
        let outcome = self.model.reply(&request, &mut on_signal).await;
        span.end(&outcome);

        let reply = outcome?;
        self.usages.push(reply.usage.unwrap_or_default());
        emit(Event::Usage(Usage::total(&self.usages)));
        Ok(reply)
    }
}
