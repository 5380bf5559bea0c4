//! A turn's calls to the model. Each is traced, and counts against the limit on steps.

use super::context::prompt::Prompt;
use super::{Emit, Question, spans};
use crate::domain::{Activity, Event, Failure, Usage};
use crate::model::{Message, Model, Profile, Reply, Request, Signal};
use crate::telemetry::Span;

const MAX_SIDE_TASK_TOKENS: usize = 80;

/// Receives all the text of a reply so far.
type OnDraft<'a> = &'a mut (dyn FnMut(&str) + Send);

pub struct ModelCalls<'a> {
    model: Box<dyn Model + 'a>,
    prompt: &'a Prompt,
    question: &'a Question<'a>,
    max_steps: usize,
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
        max_steps: usize,
        span: &'a Span,
        emit: Emit<'a>,
    ) -> Self {
        Self {
            model,
            prompt,
            question,
            max_steps,
            span,
            emit,
            usages: Vec::new(),
        }
    }

    pub fn profile(&self) -> &Profile {
        self.model.profile()
    }

    pub fn steps_left(&self) -> usize {
        self.max_steps.saturating_sub(self.usages.len())
    }

    pub fn has_steps_left(&self) -> bool {
        self.steps_left() > 0
    }

    pub async fn ask(
        &mut self,
        messages: &[Message],
        on_draft: OnDraft<'_>,
    ) -> Result<Reply, Failure> {
        self.call(messages, None, on_draft).await
    }

    /// Gives the model a short task whose reply is not part of the answer. The request starts like
    /// any other, so that the model's cache of the prompt still serves.
    pub async fn ask_side_task(&mut self, task: Vec<Message>) -> Result<String, Failure> {
        let mut messages = self.prompt.preamble.clone();
        messages.extend(task);
        let reply = self
            .call(&messages, Some(MAX_SIDE_TASK_TOKENS), &mut |_| {})
            .await?;
        Ok(reply.message.text)
    }

    async fn call(
        &mut self,
        messages: &[Message],
        max_output_tokens: Option<usize>,
        on_draft: OnDraft<'_>,
    ) -> Result<Reply, Failure> {
        let emit = self.emit;
        emit(Event::Activity(Activity::Thinking));
        let request = Request {
            system: &self.prompt.system,
            messages,
            tools: &self.prompt.tools,
            max_output_tokens,
            cache_key: self.question.cache_key,
        };
        let mut span = spans::Chat::start(
            self.span,
            self.profile(),
            self.question.conversation_id,
            &request,
        );
        let mut on_signal = |signal: Signal<'_>| match signal {
            Signal::Sending(body) => emit(Event::Sent(body.into())),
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
