use opentelemetry::trace::{SpanRef, Status, TraceContextExt, Tracer};
use opentelemetry::{Context, Key, KeyValue, Value};
use opentelemetry_sdk::trace::SdkTracer;

pub use opentelemetry::trace::SpanKind as Kind;

use super::RemoteParent;
use crate::domain::Usage;
use crate::domain::text::clip;

/// Collectors refuse very large spans.
const MAX_CONTENT_BYTES: usize = 32 << 10;

/// A span that ends when it is dropped, so stopping a turn closes all of its spans. The default one records nothing.
#[derive(Default)]
pub struct Span(Option<Recording>);

struct Recording {
    tracer: SdkTracer,
    context: Context,
    with_content: bool,
}

impl Span {
    pub(super) fn root(
        tracer: SdkTracer,
        name: String,
        parent: &Context,
        with_content: bool,
    ) -> Self {
        Self::start(tracer, name, Kind::Internal, parent, with_content)
    }

    pub fn child(&self, name: String, kind: Kind) -> Self {
        let start = |parent: &Recording| {
            Self::start(
                parent.tracer.clone(),
                name,
                kind,
                &parent.context,
                parent.with_content,
            )
        };
        self.0.as_ref().map(start).unwrap_or_default()
    }

    fn start(
        tracer: SdkTracer,
        name: String,
        kind: Kind,
        parent: &Context,
        with_content: bool,
    ) -> Self {
        let context = parent.with_span(
            tracer
                .span_builder(name)
                .with_kind(kind)
                .start_with_context(&tracer, parent),
        );
        // A trace that the sampler left out will never be found, so it has no id either.
        let is_sampled = context.span().span_context().is_sampled();
        Self(is_sampled.then_some(Recording {
            tracer,
            context,
            with_content,
        }))
    }

    fn inner(&self) -> Option<SpanRef<'_>> {
        self.0.as_ref().map(|recording| recording.context.span())
    }

    pub fn is_recording(&self) -> bool {
        self.0.is_some()
    }

    pub fn has_content(&self) -> bool {
        self.0
            .as_ref()
            .is_some_and(|recording| recording.with_content)
    }

    pub fn trace_id(&self) -> Option<String> {
        self.inner()
            .map(|span| span.span_context().trace_id().to_string())
    }

    pub fn id(&self) -> Option<String> {
        self.inner()
            .map(|span| span.span_context().span_id().to_string())
    }

    pub fn link(&self, RemoteParent(other): &RemoteParent) {
        if let Some(span) = self
            .inner()
            .filter(|_| other.span().span_context().is_valid())
        {
            span.add_link(other.span().span_context().clone(), Vec::new());
        }
    }

    /// For what never holds a question, an answer or a stored value.
    pub fn set(&self, key: impl Into<Key>, value: impl Into<Value>) {
        if let Some(span) = self.inner() {
            span.set_attribute(KeyValue::new(key, value));
        }
    }

    pub fn count(&self, key: &'static str, count: impl TryInto<i64>) {
        self.set(key, count.try_into().unwrap_or(i64::MAX));
    }

    /// For everything else. It is recorded only with `--trace-content`.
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

    /// `headline` quotes nothing; `message` may, and takes its place only with `--trace-content`.
    pub fn fail(&self, error_type: &'static str, headline: &str, message: &str) {
        let Some(span) = self.inner() else { return };
        span.set_attribute(KeyValue::new("error.type", error_type));
        let description = if self.has_content() {
            message
        } else {
            headline
        };
        // Also as an attribute, since not every viewer shows a status's description.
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
