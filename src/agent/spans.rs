//! The spans of a turn, by OpenTelemetry's conventions for generative AI and for databases.

use std::time::Instant;

use opentelemetry::{Array, StringValue, Value as Attribute};
use serde_json::{Value, json};

use crate::domain::{Basis, Failure, FailureKind, Feedback, QueryError, Status, Step, Table, Turn};
use crate::model::{AssistantMessage, Finish, Message, Profile, Reply, Request, TOOLS, ToolCall};
use crate::source::Source;
use crate::sql::masking::Statement;
use crate::telemetry::{Kind, RemoteParent, SERVICE, Span, Telemetry};

const OPERATION: &str = "gen_ai.operation.name";
const CONVERSATION: &str = "gen_ai.conversation.id";

pub fn turn(
    telemetry: &Telemetry,
    parent: &RemoteParent,
    conversation_id: &str,
    turn: &Turn,
    data_is_public: bool,
) -> Span {
    let span = telemetry.root(format!("invoke_agent {SERVICE}"), parent, data_is_public);
    span.set(OPERATION, "invoke_agent");
    span.set("gen_ai.agent.name", SERVICE);
    span.set(CONVERSATION, conversation_id.to_owned());
    span.set("causette.turn.id", turn.id.clone());
    span.set("causette.privacy", <&str>::from(turn.privacy));
    span.content("causette.question", || turn.question.clone());
    span
}

pub(super) fn opened(span: &Span, profile: &Profile, pruned_messages: usize) {
    span.set("gen_ai.request.model", profile.name.clone());
    span.count("causette.pruned_messages", pruned_messages);
}

/// Jaeger searches by exact value, so each reason is a flag of its own.
pub(super) fn sent_back(span: &Span, reason: &'static str, times: usize) {
    if times == 1 {
        span.set("causette.sent_back", true);
    }
    span.set(format!("causette.sent_back.{reason}"), true);
}

pub fn end_turn(span: Span, turn: &Turn) {
    span.set("causette.outcome", turn.status.code());
    span.usage(turn.usage);
    span.count("causette.queries", turn.steps.len());
    span.count(
        "causette.failed_queries",
        turn.steps
            .iter()
            .filter(|step| step.error.is_some())
            .count(),
    );
    span.count("causette.figures", turn.answer.figures.len());
    span.count(
        "causette.unverified_figures",
        turn.answer.unverified().count(),
    );
    span.set(
        "causette.unverified",
        turn.answer.unverified().next().is_some(),
    );
    span.set(
        "causette.not_from_data",
        turn.answer.basis == Basis::NotFromData,
    );
    span.set(
        "causette.withheld",
        turn.failure
            .as_ref()
            .is_some_and(|failure| failure.kind == FailureKind::AnswerWithheld),
    );
    span.set("causette.restated", turn.restated.is_some());
    turn.restated
        .iter()
        .for_each(|question| span.content("causette.restated_question", || question.clone()));
    span.content("causette.answer", || turn.answer.text.clone());
    match (&turn.failure, turn.status) {
        (Some(failure), _) => fail(&span, failure),
        (None, status @ (Status::StepLimit | Status::Interrupted)) => {
            span.fail(status.code(), status.code(), status.code())
        }
        (None, _) => {}
    }
}

/// In the turn's own trace, since Jaeger's search finds a trace by the tags of any of its spans.
pub fn feedback(
    telemetry: &Telemetry,
    conversation_id: &str,
    turn: &Turn,
    feedback: &Feedback,
    data_is_public: bool,
) {
    let ids = turn.trace_id.as_ref().zip(turn.span_id.as_ref());
    let traceparent = ids.map(|(trace, span)| format!("00-{trace}-{span}-01"));
    let parent = RemoteParent::from_traceparent(traceparent.as_deref());
    let span = telemetry.root("feedback".into(), &parent, data_is_public);
    span.link(&parent);
    span.set(CONVERSATION, conversation_id.to_owned());
    span.set("causette.turn.id", turn.id.clone());
    span.set("causette.feedback.rating", <&str>::from(feedback.rating));
    span.content("causette.feedback.comment", || feedback.comment.clone());
}

fn fail(span: &Span, failure: &Failure) {
    span.fail(failure.kind.code(), failure.headline(), &failure.detail);
}

/// One call to the model, with all its retries.
pub(super) struct Chat {
    span: Span,
    started: Instant,
    retries: u32,
}

impl Chat {
    pub fn start(
        parent: &Span,
        profile: &Profile,
        conversation_id: &str,
        request: &Request,
    ) -> Self {
        let span = parent.child(format!("chat {}", profile.name), Kind::Client);
        span.set(OPERATION, "chat");
        span.set(CONVERSATION, conversation_id.to_owned());
        span.set("gen_ai.provider.name", profile.provider_id);
        span.set("gen_ai.request.model", profile.name.clone());
        span.set("gen_ai.request.stream", true);
        span.count(
            "gen_ai.request.max_tokens",
            request
                .max_output_tokens
                .unwrap_or(profile.max_output_tokens),
        );
        profile
            .temperature
            .into_iter()
            .for_each(|temperature| span.set("gen_ai.request.temperature", temperature));
        profile
            .reasoning_effort
            .iter()
            .for_each(|level| span.set("gen_ai.request.reasoning.level", level.clone()));
        span.set("server.address", profile.host.clone());
        span.count("server.port", profile.port);
        span.content("gen_ai.system_instructions", || {
            json!([text_part(request.system)]).to_string()
        });
        span.content("gen_ai.input.messages", || {
            request
                .messages
                .iter()
                .map(message)
                .collect::<Value>()
                .to_string()
        });
        Self {
            span,
            started: Instant::now(),
            retries: 0,
        }
    }

    pub fn retry(&mut self) {
        self.retries += 1;
    }

    pub fn first_chunk(&self) {
        self.span.set(
            "gen_ai.response.time_to_first_chunk",
            self.started.elapsed().as_secs_f64(),
        );
    }

    pub fn end(self, outcome: &Result<Reply, Failure>) {
        let span = &self.span;
        span.count("causette.retries", self.retries);
        let reason = match outcome {
            Err(_) => "error",
            Ok(Reply {
                finish: Finish::Length,
                ..
            }) => "length",
            Ok(Reply {
                finish: Finish::Filtered,
                ..
            }) => "content_filter",
            Ok(reply) if reply.message.calls.is_empty() => "stop",
            Ok(_) => "tool_calls",
        };
        span.set(
            "gen_ai.response.finish_reasons",
            Attribute::Array(Array::String(vec![StringValue::from(reason)])),
        );
        let Ok(reply) = outcome.as_ref().inspect_err(|failure| fail(span, failure)) else {
            return;
        };
        reply
            .id
            .iter()
            .for_each(|id| span.set("gen_ai.response.id", id.clone()));
        reply
            .model
            .iter()
            .for_each(|model| span.set("gen_ai.response.model", model.clone()));
        if let Some(usage) = reply.usage {
            span.usage(usage);
            span.count("gen_ai.usage.cache_read.input_tokens", usage.cached_tokens);
        }
        span.content("gen_ai.output.messages", || {
            json!([{"role": "assistant", "parts": parts(&reply.message), "finish_reason": reason}])
                .to_string()
        });
    }
}

fn text_part(text: &str) -> Value {
    json!({"type": "text", "content": text})
}

fn parts(said: &AssistantMessage) -> Vec<Value> {
    let calls = said
        .calls
        .iter()
        .map(|call| json!({"type": "tool_call", "id": call.id, "name": call.name, "arguments": call.arguments}));
    (!said.text.is_empty())
        .then(|| text_part(&said.text))
        .into_iter()
        .chain(calls)
        .collect()
}

fn message(message: &Message) -> Value {
    match message {
        Message::User(text) => json!({"role": "user", "parts": [text_part(text)]}),
        Message::Assistant(said) => json!({"role": "assistant", "parts": parts(said)}),
        Message::ToolResult { call_id, text } => {
            json!({"role": "tool", "parts": [{"type": "tool_call_response", "id": call_id, "response": text}]})
        }
    }
}

pub(super) fn tool(parent: &Span, call: &ToolCall, conversation_id: &str) -> Span {
    // A name that the model made up could hold anything.
    let name = TOOLS
        .into_iter()
        .find(|name| *name == call.name)
        .unwrap_or("unknown");
    let span = parent.child(format!("execute_tool {name}"), Kind::Internal);
    span.set(OPERATION, "execute_tool");
    span.set(CONVERSATION, conversation_id.to_owned());
    span.set("gen_ai.agent.name", SERVICE);
    span.set("gen_ai.tool.name", name);
    span.set("gen_ai.tool.type", "function");
    span.set("gen_ai.tool.call.id", call.id.clone());
    span.content("gen_ai.tool.call.arguments", || call.arguments.clone());
    span
}

pub(super) fn end_tool(span: &Span, step: &Step) {
    step.error.iter().for_each(|error| fail_query(span, error));
    span.set("causette.nothing_matched", step.nothing_matched);
    span.count("causette.substitutions", step.substitutions.len());
}

pub(super) fn python(parent: &Span, code: &str, input_rows: usize) -> Span {
    let span = parent.child("python".into(), Kind::Internal);
    span.count("causette.python.input_rows", input_rows);
    span.content("causette.python.code", || code.into());
    span
}

pub(super) fn query(parent: &Span, sql: &str, source: &dyn Source) -> Span {
    if !parent.is_recording() {
        return Span::default();
    }
    let Statement { masked, tables } = Statement::read(sql, source.schema());
    let summary = format!("SELECT {}", tables.join(" ")).trim_end().to_owned();
    let is_embedded = source.is_embedded();
    let span = parent.child(
        summary.clone(),
        if is_embedded {
            Kind::Internal
        } else {
            Kind::Client
        },
    );
    span.set("db.system.name", source.dialect().name.to_lowercase());
    if is_embedded {
        span.set("db.namespace", "memory");
    }
    span.set("db.operation.name", "SELECT");
    span.set("db.query.summary", summary);
    span.set(
        "db.query.text",
        if span.has_content() {
            sql.into()
        } else {
            masked
        },
    );
    span
}

pub(super) fn end_query(span: Span, result: &Result<Table, QueryError>) {
    match result {
        Ok(table) => {
            span.count("db.response.returned_rows", table.rows.len());
            span.set("causette.truncated", table.truncated);
        }
        Err(error) => fail_query(&span, error),
    }
}

fn fail_query(span: &Span, error: &QueryError) {
    span.fail(error.code(), error.class(), &error.message);
}
