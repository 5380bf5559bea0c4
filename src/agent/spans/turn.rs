//! The root span of a turn, and the span of the feedback on it.

use super::{CONVERSATION, OPERATION, fail};
use crate::domain::{Basis, Feedback, Owner, Status, Turn};
use crate::model::Profile;
use crate::telemetry::{RemoteParent, SERVICE, Span, Telemetry};

pub fn turn(
    telemetry: &Telemetry,
    parent: &RemoteParent,
    conversation_id: &str,
    person: &Owner,
    turn: &Turn,
    data_is_public: bool,
) -> Span {
    let span = telemetry.root(format!("invoke_agent {SERVICE}"), parent, data_is_public);
    span.set(OPERATION, "invoke_agent");
    span.set("gen_ai.agent.name", SERVICE);
    span.set(CONVERSATION, conversation_id.to_owned());
    span.set("causette.turn.id", turn.id.clone());
    span.set("causette.privacy", <&str>::from(turn.privacy));
    identify(&span, person);
    span.content("causette.question", || turn.question.clone());
    span
}

/// A name is personal data, so it counts as content.
fn identify(span: &Span, person: &Owner) {
    span.content("user.id", || {
        person.name().unwrap_or(person.as_str()).to_owned()
    });
}

pub fn opened(span: &Span, profile: &Profile, pruned_messages: usize) {
    span.set("gen_ai.request.model", profile.name.clone());
    span.count("causette.pruned_messages", pruned_messages);
}

/// Jaeger searches by exact value, so each reason is a flag of its own.
pub fn sent_back(span: &Span, reason: &'static str, times: usize) {
    if times == 1 {
        span.set("causette.sent_back", true);
    }
    span.set(format!("causette.sent_back.{reason}"), true);
}

pub fn end_turn(span: Span, turn: &Turn) {
    let answer = &turn.answer;
    let failed_queries = turn
        .steps
        .iter()
        .filter(|step| step.error.is_some())
        .count();
    let unverified_figures = answer.unverified().count();

    span.set("causette.outcome", turn.status.code());
    span.usage(turn.usage);
    span.count("causette.queries", turn.steps.len());
    span.count("causette.failed_queries", failed_queries);
    span.count("causette.figures", answer.figures.len());
    span.count("causette.unverified_figures", unverified_figures);
    span.set("causette.unverified", unverified_figures > 0);
    span.set("causette.caution", !answer.cautions.is_empty());
    for caution in &answer.cautions {
        span.set(
            format!("causette.caution.{}", caution.doubt.check().code()),
            true,
        );
    }
    span.set("causette.not_from_data", answer.basis == Basis::NotFromData);
    span.set("causette.withheld", turn.is_withheld());
    span.set("causette.approved", turn.approved_by.is_some());
    span.set("causette.restated", turn.restated.is_some());
    if let Some(question) = &turn.restated {
        span.content("causette.restated_question", || question.clone());
    }
    span.content("causette.answer", || answer.text.clone());

    if let Some(failure) = &turn.failure {
        fail(&span, failure);
    } else if matches!(turn.status, Status::StepLimit | Status::Interrupted) {
        let code = turn.status.code();
        span.fail(code, code, code);
    }
}

/// It goes in the turn's own trace, since Jaeger finds a trace by the tags of any of its spans.
pub fn feedback(
    telemetry: &Telemetry,
    conversation_id: &str,
    person: &Owner,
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
    identify(&span, person);
    span.content("causette.feedback.comment", || feedback.comment.clone());
}
