//! Logs, and one OpenTelemetry trace for each turn.
//!
//! Spans are created explicitly rather than from log records, so that nothing reaches a collector by accident.
//! Anything that may hold a question or a stored value goes through [`Span::content`].

mod exporter;
mod logs;
mod remote_parent;
mod span;

use std::time::Duration;

use opentelemetry::trace::{Span as _, Tracer, TracerProvider};
use opentelemetry_sdk::trace::SdkTracerProvider;
use tokio::task::spawn_blocking;
use url::Url;

pub use self::logs::start_logs;
pub use self::remote_parent::RemoteParent;
pub use self::span::{Kind, Span};
use crate::config::{Environment, TraceSettings};

pub const SERVICE: &str = "causette";

/// How long the program waits for a collector when it exits.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(2);

/// The variable that other GenAI instrumentations use for `--trace-content`.
const STANDARD_CONTENT_VARIABLE: &str = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT";
/// The values of that variable that put content in spans.
const STANDARD_CONTENT_ON: &[&str] = &["true", "span_only", "span_and_event"];

pub struct Telemetry {
    /// `None` when traces are off.
    provider: Option<SdkTracerProvider>,
    /// When the user has not chosen, content is recorded for public data only.
    records_content: Option<bool>,
    jaeger_url: Option<Url>,
}

impl Telemetry {
    /// If the collector is set up wrongly, this logs a warning and Causette runs without traces.
    pub fn start(settings: &TraceSettings, environment: &Environment) -> Self {
        let provider = exporter::tracer_provider(environment).unwrap_or_else(|problem| {
            tracing::warn!("Traces are off: {problem}.");
            None
        });
        Self {
            provider,
            records_content: settings
                .trace_content
                .or(standard_content_choice(environment)),
            jaeger_url: settings.jaeger_url.clone(),
        }
    }

    /// Starts the first span of a trace. The span records nothing when traces are off.
    pub fn root(&self, name: String, parent: &RemoteParent, data_is_public: bool) -> Span {
        let Some(provider) = &self.provider else {
            return Span::default();
        };
        Span::root(
            provider.tracer(SERVICE),
            name,
            parent,
            self.records_content(data_is_public),
        )
    }

    pub fn records_content(&self, data_is_public: bool) -> bool {
        self.provider.is_some() && self.records_content.unwrap_or(data_is_public)
    }

    /// Append a trace's id to this to get its address in Jaeger.
    pub fn trace_link_prefix(&self) -> Option<String> {
        let jaeger_url = self.jaeger_url.as_ref()?.as_str();
        Some(format!("{}/trace/", jaeger_url.trim_end_matches('/')))
    }

    /// Sends the spans that are still waiting.
    pub async fn shut_down(&self) {
        let Some(provider) = self.provider.clone() else {
            return;
        };
        let outcome = spawn_blocking(move || provider.shutdown_with_timeout(FLUSH_TIMEOUT)).await;
        let was_delivered = matches!(outcome, Ok(Ok(())));
        if !was_delivered {
            tracing::warn!(
                "The last traces were not delivered: check the collector at OTEL_EXPORTER_OTLP_ENDPOINT."
            );
        }
    }
}

/// Returns whether traces are on, or else why the collector did not take the span.
pub async fn send_test_span(environment: &Environment) -> Result<bool, String> {
    let Some(provider) = exporter::tracer_provider(environment)? else {
        return Ok(false);
    };
    provider.tracer(SERVICE).start("doctor").end();
    let outcome = spawn_blocking(move || provider.force_flush()).await;
    let cause = match outcome {
        Ok(Ok(())) => return Ok(true),
        Ok(Err(error)) => error.to_string(),
        Err(error) => error.to_string(),
    };
    // The library quotes the cause inside a dump of its own types.
    let cause = cause.split('"').nth(1).unwrap_or(&cause);
    Err(format!(
        "A test span was not delivered ({cause}). Check that OTEL_EXPORTER_OTLP_ENDPOINT is the collector's HTTP \
         port, usually 4318, and any OTEL_EXPORTER_OTLP_HEADERS"
    ))
}

fn standard_content_choice(environment: &Environment) -> Option<bool> {
    let value = environment
        .get(STANDARD_CONTENT_VARIABLE)?
        .to_ascii_lowercase();
    Some(STANDARD_CONTENT_ON.contains(&value.as_str()))
}
