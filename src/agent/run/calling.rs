//! Calls to the model, and the draft that readers see meanwhile.

use super::Run;
use crate::agent::{Emit, spans};
use crate::domain::{Activity, Event, Failure, Usage};
use crate::model::{Message, Reply, Request, Signal};

const ASIDE_TOKENS: usize = 80;

impl Run<'_> {
    pub(super) async fn ask_model(&mut self) -> Result<Reply, Failure> {
        self.call(None).await
    }

    /// A task of its own, whose reply is no part of the answer.
    pub(super) async fn ask_aside(&mut self, task: Vec<Message>) -> Result<String, Failure> {
        let messages = [self.prompt.preamble.clone(), task].concat();
        Ok(self.call(Some(&messages)).await?.message.text)
    }

    async fn call(&mut self, aside: Option<&[Message]>) -> Result<Reply, Failure> {
        (self.emit)(Event::Activity(Activity::Thinking));
        let request = Request {
            system: &self.prompt.system,
            messages: aside.unwrap_or(&self.messages),
            tools: &self.prompt.tools,
            max_output_tokens: aside.map(|_| ASIDE_TOKENS),
            cache_key: self.question.cache_key,
        };
        let mut span = spans::Chat::start(
            self.span,
            self.model.profile(),
            self.question.conversation_id,
            &request,
        );
        let (emit, review, shown) = (self.emit, &self.review, &mut self.shown);
        let mut checked_bytes = 0;
        let mut on_signal = |signal: Signal<'_>| match signal {
            Signal::Sending(body) => emit(Event::Sent(body.into())),
            Signal::Retrying => span.retry(),
            Signal::FirstChunk => span.first_chunk(),
            // Each draft is checked whole, so a long one is checked less and less often.
            Signal::Draft(written)
                if aside.is_none()
                    && written.len().abs_diff(checked_bytes) > checked_bytes / 100 =>
            {
                checked_bytes = written.len();
                show(shown, &review.draft(written), emit);
            }
            Signal::Draft(_) => {}
        };
        let outcome = self.model.reply(&request, &mut on_signal).await;
        span.end(&outcome);

        let reply = outcome?;
        self.usages.push(reply.usage.unwrap_or_default());
        (self.emit)(Event::Usage(Usage::total(&self.usages)));
        Ok(reply)
    }

    pub(super) fn show(&mut self, text: &str) {
        show(&mut self.shown, text, self.emit);
    }
}

fn show(shown: &mut String, text: &str, emit: Emit) {
    match text.strip_prefix(shown.as_str()) {
        Some("") => return,
        Some(added) => emit(Event::AnswerGrew(added.into())),
        None => emit(Event::AnswerReplaced(text.into())),
    }
    text.clone_into(shown);
}
