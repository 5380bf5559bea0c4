//! Sets up the export of traces to a collector, from the standard `OTEL_*` variables.
//!
//! The library reads most of these variables itself, but none of those that turn the export on or off.

use opentelemetry::KeyValue;
use opentelemetry_otlp::{Protocol, SpanExporter, WithExportConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;

use super::SERVICE;
use crate::config::{Environment, web_address};

// In each list, the variable for traces outranks the general one.
const ENDPOINT_VARIABLES: &[&str] = &[
    "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT",
    "OTEL_EXPORTER_OTLP_ENDPOINT",
];
const PROTOCOL_VARIABLES: &[&str] = &[
    "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL",
    "OTEL_EXPORTER_OTLP_PROTOCOL",
];

/// Returns `None` if traces are not wanted, and an explanation if they are set up wrongly.
pub fn tracer_provider(environment: &Environment) -> Result<Option<SdkTracerProvider>, String> {
    if !is_export_wanted(environment) {
        return Ok(None);
    }
    check_collector(environment)?;

    let exporter = SpanExporter::builder()
        .with_http()
        .with_protocol(Protocol::HttpBinary)
        .build()
        .map_err(|error| error.to_string())?;
    // Batches are sent from a separate thread. When its queue is full, spans are dropped.
    let provider = SdkTracerProvider::builder()
        .with_batch_exporter(exporter)
        .with_resource(resource(environment))
        .build();
    Ok(Some(provider))
}

fn is_export_wanted(environment: &Environment) -> bool {
    let disabled = environment.get("OTEL_SDK_DISABLED");
    if disabled.is_some_and(|value| value.eq_ignore_ascii_case("true")) {
        return false;
    }
    match environment.get("OTEL_TRACES_EXPORTER") {
        Some(exporters) => exporters
            .split(',')
            .any(|exporter| exporter.trim().eq_ignore_ascii_case("otlp")),
        None => first_set(environment, ENDPOINT_VARIABLES).is_some(),
    }
}

fn check_collector(environment: &Environment) -> Result<(), String> {
    if let Some(protocol) = first_set(environment, PROTOCOL_VARIABLES)
        && protocol.value == "grpc"
    {
        return Err(format!(
            "{} is grpc, and Causette speaks http/protobuf (port 4318)",
            protocol.name
        ));
    }
    // Given a wrong address, the library would silently use localhost.
    if let Some(endpoint) = first_set(environment, ENDPOINT_VARIABLES)
        && let Err(remedy) = web_address(endpoint.value)
    {
        return Err(format!("{} is wrong; {remedy}", endpoint.name));
    }
    Ok(())
}

fn resource(environment: &Environment) -> Resource {
    let version = KeyValue::new("service.version", env!("CARGO_PKG_VERSION"));
    let mut resource = Resource::builder().with_attribute(version);
    if !has_service_name(environment) {
        resource = resource.with_service_name(SERVICE);
    }
    resource.build()
}

fn has_service_name(environment: &Environment) -> bool {
    let attributes = environment
        .get("OTEL_RESOURCE_ATTRIBUTES")
        .unwrap_or_default();
    environment.get("OTEL_SERVICE_NAME").is_some() || attributes.contains("service.name=")
}

struct Variable<'a> {
    name: &'a str,
    value: &'a str,
}

fn first_set<'a>(environment: &'a Environment, names: &[&'a str]) -> Option<Variable<'a>> {
    for name in names {
        if let Some(value) = environment.get(name) {
            return Some(Variable { name, value });
        }
    }
    None
}
