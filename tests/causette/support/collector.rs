//! An OTLP/HTTP collector that decodes what it is sent.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::routing::post;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value::Value as Any;
use opentelemetry_proto::tonic::common::v1::{AnyValue, KeyValue};
use opentelemetry_proto::tonic::trace::v1::status::StatusCode;
use prost::Message;
use serde_json::{Value, json};

pub struct Collector {
    pub url: String,
    exports: Arc<Mutex<Vec<ExportTraceServiceRequest>>>,
}

#[derive(Debug)]
pub struct Span {
    pub name: String,
    pub trace_id: String,
    pub parent_id: String,
    pub linked_traces: Vec<String>,
    pub is_error: bool,
    /// The span's own, and those of its resource.
    pub attributes: Value,
    id: String,
    start: u64,
    _status_message: String,
}

/// Spans in the order in which they began.
#[derive(Debug)]
pub struct Trace(pub Vec<Span>);

impl Collector {
    pub async fn start() -> Self {
        let exports: Arc<Mutex<Vec<_>>> = Arc::default();
        let kept = exports.clone();
        let receive = async move |body: Bytes| {
            kept.lock()
                .unwrap()
                .push(ExportTraceServiceRequest::decode(body).unwrap())
        };
        Self {
            url: super::serve(Router::new().route("/v1/traces", post(receive))).await,
            exports,
        }
    }

    /// Everything received since the last call.
    pub fn take(&self) -> Trace {
        let mut spans = Vec::new();
        for batch in self
            .exports
            .lock()
            .unwrap()
            .drain(..)
            .flat_map(|export| export.resource_spans)
        {
            let resource = batch.resource.unwrap().attributes;
            spans.extend(
                batch
                    .scope_spans
                    .into_iter()
                    .flat_map(|scope| scope.spans)
                    .map(|span| {
                        let status = span.status.unwrap_or_default();
                        Span {
                            name: span.name,
                            trace_id: hex(&span.trace_id),
                            parent_id: hex(&span.parent_span_id),
                            linked_traces: span
                                .links
                                .iter()
                                .map(|link| hex(&link.trace_id))
                                .collect(),
                            is_error: status.code() == StatusCode::Error,
                            attributes: json!(
                                resource
                                    .iter()
                                    .chain(&span.attributes)
                                    .map(entry)
                                    .collect::<BTreeMap<_, _>>()
                            ),
                            id: hex(&span.span_id),
                            start: span.start_time_unix_nano,
                            _status_message: status.message,
                        }
                    }),
            );
        }
        spans.sort_by_key(|span| span.start);
        Trace(spans)
    }
}

impl Trace {
    /// One line a span, indented under its parent, with `!` for an error.
    pub fn outline(&self) -> Vec<String> {
        let parent = |span: &&Span| self.0.iter().find(|other| other.id == span.parent_id);
        let line = |span| {
            let depth = std::iter::successors(Some(span), parent).count() - 1;
            format!(
                "{}{}{}",
                "  ".repeat(depth),
                span.name,
                if span.is_error { " !" } else { "" }
            )
        };
        self.0.iter().map(line).collect()
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn entry(attribute: &KeyValue) -> (&str, Value) {
    (&attribute.key, value(attribute.value.as_ref().unwrap()))
}

fn value(any: &AnyValue) -> Value {
    match any.value.as_ref().unwrap() {
        Any::StringValue(text) => json!(text),
        Any::BoolValue(flag) => json!(flag),
        Any::IntValue(number) => json!(number),
        Any::DoubleValue(number) => json!(number),
        Any::ArrayValue(array) => array.values.iter().map(value).collect(),
        other => panic!("unexpected attribute {other:?}"),
    }
}
