//! Language models, behind one trait. Nothing here knows what the messages are about.

mod adjustments;
mod client;
mod endpoint;
mod failures;
mod families;
mod handle;
mod http;
mod local;
mod model_list;
mod prices;
mod providers;
mod retry;
mod status;
#[cfg(test)]
mod testing;
mod thoughts;
mod transport;
mod wire;

use async_trait::async_trait;
pub use causette_inference_protocol::Fork;
use serde_json::Value;

pub use self::handle::ModelHandle;
pub use self::local::forget_prompts;
pub use self::providers::provider_names;
use crate::config::ToolCalls;
use crate::domain::{Failure, Owner, Usage};

/// An allowance for the role and the separators around each message.
const MESSAGE_OVERHEAD_BYTES: usize = 16;

#[async_trait]
pub trait Model: Send + Sync {
    fn profile(&self) -> &Profile;

    /// Dropping the future closes the request, which stops the provider's work.
    async fn reply(&self, request: &Request<'_>, on_signal: OnSignal<'_>)
    -> Result<Reply, Failure>;
}

/// What callers may know of a model.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    pub name: String,
    /// The provider's name, as shown to people.
    pub provider: &'static str,
    /// The provider's name in OpenTelemetry's conventions.
    pub provider_id: &'static str,
    pub host: String,
    pub port: u16,
    pub tool_calls: ToolCalls,
    /// Whether it keeps to [`Request::grammar`].
    pub takes_grammar: bool,
    pub temperature: Option<f64>,
    pub reasoning_effort: Option<String>,
    pub max_output_tokens: usize,
    pub context_tokens: usize,
    /// Whether the model is known to get many questions wrong.
    pub is_weak: bool,
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub system: &'a str,
    pub messages: &'a [Message],
    pub tools: &'a [ToolDefinition],
    /// A limit for this request alone, lower than the one in the model's profile.
    pub max_output_tokens: Option<usize>,
    /// People take turns at a model that answers one request at a time.
    pub asker: &'a Owner,
    /// The same for every request of a conversation, so that a provider can route them to one cache.
    pub cache_key: &'a str,
    /// The id of the data set whose values the prompt may hold.
    pub dataset: &'a str,
    /// Stands for the rows that the asker may see, in hexadecimal digits. It is empty if that is all of them.
    pub policy: &'a str,
    /// How many of the first messages are the same for every question about it.
    pub stable_messages: usize,
    /// All that the reply may be, in llama.cpp's GBNF.
    pub grammar: Option<&'a str>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    User(String),
    Assistant(AssistantMessage),
    ToolResult { call_id: String, text: String },
}

impl Message {
    pub fn assistant(text: impl Into<String>) -> Self {
        Self::Assistant(AssistantMessage {
            text: text.into(),
            ..AssistantMessage::default()
        })
    }

    /// Roughly how much of the context window it takes.
    pub fn bytes(&self) -> usize {
        let content_bytes = match self {
            Self::User(text) | Self::ToolResult { text, .. } => text.len(),
            Self::Assistant(message) => message.text.len() + message.argument_bytes(),
        };
        MESSAGE_OVERHEAD_BYTES + content_bytes
    }
}

/// What a model said in one reply.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AssistantMessage {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// Reasoning, as the provider sent it. It is never shown, and is sent back only within the same turn.
    pub reasoning: Vec<Value>,
    /// Whether the Responses API marked the text as a `commentary` or as a `final_answer`.
    pub phase: Option<String>,
}

impl AssistantMessage {
    fn argument_bytes(&self) -> usize {
        self.calls.iter().map(|call| call.arguments.len()).sum()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// This should be a JSON object, but a model can write anything.
    pub arguments: String,
    /// What the provider attached to the call and wants back, such as the signature of Gemini's thoughts.
    pub extra_content: Option<Value>,
}

#[derive(Clone, Debug)]
pub struct ToolDefinition {
    pub name: &'static str,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub message: AssistantMessage,
    pub finish: Finish,
    /// `None` when the provider did not say.
    pub usage: Option<Usage>,
    pub id: Option<String>,
    /// The model that answered, which may differ from the one that was asked for.
    pub model: Option<String>,
    /// Where it hesitated, if it wrote under a grammar.
    pub forks: Vec<Fork>,
}

/// Why a reply ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Finish {
    #[default]
    Complete,
    /// It reached the token limit.
    Length,
    /// The provider's content filter stopped it.
    Filtered,
    /// The model began a tool call that its server could not parse.
    MalformedCall,
}

/// An event during a call.
pub enum Signal<'a> {
    /// The request is about to be sent, with this body.
    Sending(&'a str),
    /// The model is busy with other requests, until [`Self::Dequeued`].
    Queued,
    Dequeued,
    Retrying,
    FirstChunk,
    /// All the text that can be shown so far. It usually extends the previous draft, but can be shorter.
    Draft(&'a str),
}

pub type OnSignal<'a> = &'a mut (dyn for<'text> FnMut(Signal<'text>) + Send);
