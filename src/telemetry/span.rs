//! One span of a trace. It records questions, answers and stored values only if content is turned on.

use opentelemetry::trace::{SpanRef, Status, TraceContextExt, Tracer};
use opentelemetry::{Context, Key, KeyValue, Value};
use opentelemetry_sdk::trace::SdkTracer;

pub use opentelemetry::trace::SpanKind as Kind;

use super::RemoteParent;
use crate::domain::Usage;
use crate::domain::text::clip;

/// Collectors refuse very large spans.
const MAX_CONTENT_BYTES: usize = 32 * 1024;

/// A span ends when it is dropped, so stopping a turn closes all of its spans. The default span records nothing.
#[derive(Default)]
pub struct Span(Option<Recording>);

struct Recording {
    tracer: SdkTracer,
    /// Holds the library's span.
    context: Context,
    records_content: bool,
}

impl Span {
    pub(super) fn root(
        tracer: SdkTracer,
        name: String,
        parent: &RemoteParent,
        records_content: bool,
    ) -> Self {
        Self::start(
            tracer,
            name,
            Kind::Internal,
            parent.context(),
            records_content,
        )
    }

    pub fn child(&self, name: String, kind: Kind) -> Self {
        let Some(parent) = &self.0 else {
            return Self::default();
        };
        let tracer = parent.tracer.clone();
        Self::start(tracer, name, kind, &parent.context, parent.records_content)
    }

    fn start(
        tracer: SdkTracer,
        name: String,
        kind: Kind,
        parent: &Context,
        records_content: bool,
    ) -> Self {
        let span = tracer
            .span_builder(name)
            .with_kind(kind)
            .start_with_context(&tracer, parent);
        let context = parent.with_span(span);
        // A trace that the sampler left out cannot be looked up, so its id must not be shown.
        if !context.span().span_context().is_sampled() {
            return Self::default();
        }
        Self(Some(Recording {
            tracer,
            context,
            records_content,
        }))
    }

    fn inner(&self) -> Option<SpanRef<'_>> {
        Some(self.0.as_ref()?.context.span())
    }

    pub fn is_recording(&self) -> bool {
        self.0.is_some()
    }

    /// Whether [`Self::content`] records anything.
    pub fn has_content(&self) -> bool {
        self.0
            .as_ref()
            .is_some_and(|recording| recording.records_content)
    }

    pub fn trace_id(&self) -> Option<String> {
        Some(self.inner()?.span_context().trace_id().to_string())
    }

    pub fn id(&self) -> Option<String> {
        Some(self.inner()?.span_context().span_id().to_string())
    }

    /// Links this span to another, if `other` names one.
    pub fn link(&self, other: &RemoteParent) {
        let Some(span) = self.inner() else { return };
        let target = other.context().span().span_context().clone();
        if target.is_valid() {
            span.add_link(target, Vec::new());
        }
    }

    /// Sets an attribute that never holds a question, an answer or a stored value.
    pub fn set(&self, key: impl Into<Key>, value: impl Into<Value>) {
        if let Some(span) = self.inner() {
            span.set_attribute(KeyValue::new(key, value));
        }
    }

    /// Sets an attribute to an integer of any type.
    pub fn count(&self, key: &'static str, count: impl TryInto<i64>) {
        self.set(key, count.try_into().unwrap_or(i64::MAX));
    }

    /// Sets an attribute that may hold a question, an answer or a stored value, but only if content is turned on.
    pub fn content(&self, key: &'static str, text: impl FnOnce() -> String) {
        if self.has_content() {
            self.set(key, clip(&text(), MAX_CONTENT_BYTES).into_owned());
        }
    }

    pub fn usage(&self, usage: Usage) {
        self.count("gen_ai.usage.input_tokens", usage.input_tokens);
        self.count("gen_ai.usage.output_tokens", usage.output_tokens);
        if let Some(usd) = usage.cost_usd {
            self.set("causette.cost_usd", usd);
        }
    }

    /// Marks the span as failed.
    ///
    /// `message` may quote a question or a stored value, so it is recorded only if content is turned on. Otherwise
    /// `headline` is recorded, and it must quote nothing.
    pub fn fail(&self, error_type: &'static str, headline: &str, message: &str) {
        let Some(span) = self.inner() else { return };
        let description = if self.has_content() {
            message
        } else {
            headline
        };
        span.set_attribute(KeyValue::new("error.type", error_type));
        // The description is also an attribute, because not every viewer shows that of a status.
        span.set_attribute(KeyValue::new("causette.error", description.to_owned()));
        span.set_status(Status::error(description.to_owned()));
    }
}

impl Drop for Span {
    fn drop(&mut self) {
        if let Some(span) = self.inner() {
            span.end();
        }
    }
}
