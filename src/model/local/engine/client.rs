//! The engine as a [`Model`]. It writes one reply at a time, in the order in which they were asked for.

use std::time::Duration;

use async_trait::async_trait;
use causette_inference_protocol::{
    self as protocol, Command, Event, Generate, Generated, Load, Role, StableStart,
};
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::process::{Engine, EngineError, Program};
use crate::domain::{Failure, FailureKind, Usage};
use crate::model::local::states;
use crate::model::thoughts::{showable_draft, without_thoughts};
use crate::model::{
    AssistantMessage, Finish, Message, Model, OnSignal, Profile, Reply, Request, Signal,
};
use crate::scheduling::FairPool;

pub struct EngineClient {
    profile: Profile,
    timeout: Duration,
    program: Program,
    load: Load,
    /// Its one place is the right to use the engine.
    queue: FairPool,
    engine: Mutex<Engine>,
}

/// Stops the engine's work when a turn is dropped half way.
struct Working<'a>(&'a mut Engine);

impl Drop for Working<'_> {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

#[async_trait]
impl Model for EngineClient {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    async fn reply(
        &self,
        request: &Request<'_>,
        on_signal: OnSignal<'_>,
    ) -> Result<Reply, Failure> {
        let _place = match self.queue.try_take(request.asker) {
            Some(place) => place,
            None => {
                on_signal(Signal::Queued);
                let place = self.queue.take(request.asker).await;
                on_signal(Signal::Dequeued);
                place
            }
        };
        let mut engine = self.engine.lock().await;
        let Ok(outcome) =
            timeout(self.timeout, self.generate(&mut engine, request, on_signal)).await
        else {
            let seconds = self.timeout.as_secs_f64();
            let detail =
                format!("The local model did not finish within {seconds} s (--model-timeout).");
            return Err(Failure::new(FailureKind::ProviderTimeout, detail));
        };
        outcome.map_err(|error| match error {
            EngineError::PromptTooLong(cause) => Failure::new(
                FailureKind::ContextOverflow,
                format!("{cause} Raise --context-tokens."),
            ),
            other => Failure::new(FailureKind::ProviderDown, other.to_string()),
        })
    }
}

impl EngineClient {
    pub fn new(
        profile: Profile,
        timeout: Duration,
        program: Program,
        load: Load,
        engine: Engine,
    ) -> Self {
        Self {
            profile,
            timeout,
            program,
            load,
            queue: FairPool::new(1, 0),
            engine: Mutex::new(engine),
        }
    }

    async fn generate(
        &self,
        engine: &mut Engine,
        request: &Request<'_>,
        on_signal: OnSignal<'_>,
    ) -> Result<Reply, EngineError> {
        if !engine.settle().await {
            tracing::warn!("The local model's engine had stopped, and is started again.");
            (*engine, _) = Engine::load(&self.program, &self.load).await?;
        }
        let command = self.command(request);
        on_signal(Signal::Sending(&serde_json::json!(command).to_string()));
        let working = Working(engine);
        working.0.send(Command::Generate(command));

        let mut text = String::new();
        loop {
            match working.0.next().await? {
                Event::Text(more) => {
                    if text.is_empty() {
                        on_signal(Signal::FirstChunk);
                    }
                    text += &more;
                    on_signal(Signal::Draft(&showable_draft(&text)));
                }
                Event::Generated(generated) => return Ok(reply(&text, generated)),
                _ => return Err(working.0.misunderstood()),
            }
        }
    }

    fn command(&self, request: &Request) -> Generate {
        let message = |role, content: &str| protocol::Message {
            role,
            content: content.into(),
        };
        let mut messages = vec![message(Role::System, request.system)];
        messages.extend(request.messages.iter().map(|original| match original {
            Message::User(text) | Message::ToolResult { text, .. } => message(Role::User, text),
            Message::Assistant(assistant) => message(Role::Assistant, &assistant.text),
        }));
        Generate {
            messages,
            stable_start: Some(StableStart {
                messages: 1 + request.stable_messages,
                folder: states::folder_name(request.dataset, request.policy),
            }),
            grammar: request.grammar.map(String::from),
            max_tokens: request
                .max_output_tokens
                .unwrap_or(self.profile.max_output_tokens),
            temperature: self.profile.temperature.unwrap_or_default() as f32,
        }
    }
}

fn reply(text: &str, generated: Generated) -> Reply {
    Reply {
        message: AssistantMessage {
            text: without_thoughts(text).trim().into(),
            ..AssistantMessage::default()
        },
        finish: if generated.reached_limit {
            Finish::Length
        } else {
            Finish::Complete
        },
        usage: Some(Usage {
            input_tokens: generated.prompt_tokens as u64,
            cached_tokens: generated.cached_tokens as u64,
            output_tokens: generated.written_tokens as u64,
            cost_usd: None,
        }),
        forks: generated.forks,
        ..Reply::default()
    }
}
