//! Logs, and one OpenTelemetry trace for each turn.
//!
//! Spans are made by hand rather than from log records, so that nothing reaches a collector by accident: whatever may
//! hold a question or a stored value goes through [`Span::content`].

mod span;

use std::collections::HashMap;
use std::io::IsTerminal;
use std::time::Duration;

use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::TracerProvider;
use opentelemetry::{Context, KeyValue};
use opentelemetry_otlp::{Protocol, SpanExporter, WithExportConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing_subscriber::EnvFilter;
use url::Url;

pub use self::span::{Kind, Span};
use crate::config::{Environment, TraceSettings, web_address};

pub const SERVICE: &str = "causette";
/// How long the exit waits for a collector.
const FLUSH_PATIENCE: Duration = Duration::from_secs(2);
/// The name that other GenAI instrumentations give to `--trace-content`.
const CUSTOMARY_CONTENT_SWITCH: &str = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT";

/// Warnings and errors go to standard error; `RUST_LOG` asks for more.
pub fn start_logs() {
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| "error,causette=warn".into());
    let logs = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_target(false)
        .with_writer(std::io::stderr);
    let _ = logs.with_ansi(std::io::stderr().is_terminal()).try_init();
}

/// The caller's span, if the request named one.
#[derive(Clone, Default)]
pub struct RemoteParent(Context);

impl RemoteParent {
    pub fn from_traceparent(traceparent: Option<&str>) -> Self {
        Self::read(|field| traceparent.filter(|_| field == "traceparent"))
    }

    /// Reads W3C trace context through `field`, which is asked for `traceparent` and `tracestate`.
    pub fn read<'a>(field: impl Fn(&str) -> Option<&'a str>) -> Self {
        let fields = ["traceparent", "tracestate"]
            .into_iter()
            .filter_map(|name| Some((name.into(), field(name)?.into())));
        Self(
            TraceContextPropagator::new()
                .extract_with_context(&Context::new(), &fields.collect::<HashMap<_, _>>()),
        )
    }
}

pub struct Telemetry {
    provider: Option<SdkTracerProvider>,
    /// Unset, it goes by whether the data is public.
    with_content: Option<bool>,
    jaeger: Option<Url>,
}

impl Telemetry {
    /// A collector that is set up wrongly costs a warning, never an answer.
    pub fn start(settings: &TraceSettings, environment: &Environment) -> Self {
        let provider = provider(environment).unwrap_or_else(|problem| {
            tracing::warn!("Traces are off: {problem}.");
            None
        });
        let customary = environment.get(CUSTOMARY_CONTENT_SWITCH).map(|value| {
            ["true", "span_only", "span_and_event"]
                .iter()
                .any(|on| on.eq_ignore_ascii_case(value))
        });
        let with_content = settings.trace_content.or(customary);
        Self {
            provider,
            with_content,
            jaeger: settings.jaeger_url.clone(),
        }
    }

    /// The first span of a trace. It does nothing when no collector is set.
    pub fn root(&self, name: String, parent: &RemoteParent, data_is_public: bool) -> Span {
        let with_content = self.with_content.unwrap_or(data_is_public);
        let start = |provider: &SdkTracerProvider| {
            Span::root(provider.tracer(SERVICE), name, &parent.0, with_content)
        };
        self.provider.as_ref().map(start).unwrap_or_default()
    }

    /// What a trace's id is appended to, to give its address in Jaeger.
    pub fn trace_link_prefix(&self) -> Option<String> {
        self.jaeger
            .as_ref()
            .map(|url| format!("{}/trace/", url.as_str().trim_end_matches('/')))
    }

    pub async fn shut_down(&self) {
        let Some(provider) = self.provider.clone() else {
            return;
        };
        let flushed =
            tokio::task::spawn_blocking(move || provider.shutdown_with_timeout(FLUSH_PATIENCE))
                .await;
        if !matches!(flushed, Ok(Ok(()))) {
            tracing::warn!(
                "The last traces were not delivered: check the collector at OTEL_EXPORTER_OTLP_ENDPOINT."
            );
        }
    }
}

/// The exporter reads most `OTEL_*` variables itself, but none of those that turn it off.
fn provider(environment: &Environment) -> Result<Option<SdkTracerProvider>, String> {
    let is = |name, value: &str| {
        environment
            .get(name)
            .is_some_and(|set| set.eq_ignore_ascii_case(value))
    };
    let specific = |suffix: &str| {
        let names = [
            format!("OTEL_EXPORTER_OTLP_TRACES_{suffix}"),
            format!("OTEL_EXPORTER_OTLP_{suffix}"),
        ];
        names
            .into_iter()
            .find_map(|name| environment.get(&name).map(|value| (name, value)))
    };
    let is_wanted = match environment.get("OTEL_TRACES_EXPORTER") {
        Some(exporters) => exporters
            .split(',')
            .any(|exporter| exporter.trim().eq_ignore_ascii_case("otlp")),
        None => specific("ENDPOINT").is_some(),
    };
    if !is_wanted || is("OTEL_SDK_DISABLED", "true") {
        return Ok(None);
    }
    if let Some((name, "grpc")) = specific("PROTOCOL") {
        return Err(format!(
            "{name} is grpc, and Causette speaks http/protobuf (port 4318)"
        ));
    }
    // Left to itself, the exporter would fall back to localhost in silence.
    if let Some((name, endpoint)) = specific("ENDPOINT") {
        web_address(endpoint).map_err(|remedy| format!("{name} is wrong; {remedy}"))?;
    }

    let exporter = SpanExporter::builder()
        .with_http()
        .with_protocol(Protocol::HttpBinary)
        .build();
    let mut resource = Resource::builder()
        .with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")));
    let is_named = environment.get("OTEL_SERVICE_NAME").is_some()
        || environment
            .get("OTEL_RESOURCE_ATTRIBUTES")
            .is_some_and(|attributes| attributes.contains("service.name="));
    if !is_named {
        resource = resource.with_service_name(SERVICE);
    }
    // Batches leave from a thread of their own, and spans are dropped when its queue is full.
    let builder = SdkTracerProvider::builder()
        .with_batch_exporter(exporter.map_err(|error| error.to_string())?);
    Ok(Some(builder.with_resource(resource.build()).build()))
}
