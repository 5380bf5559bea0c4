//! Reads W3C trace context, so that a turn can continue its caller's trace.

use std::collections::HashMap;

use opentelemetry::Context;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry_sdk::propagation::TraceContextPropagator;

const TRACEPARENT: &str = "traceparent";
const TRACESTATE: &str = "tracestate";

/// The caller's span, if the request named one.
#[derive(Clone, Default)]
pub struct RemoteParent(Context);

impl RemoteParent {
    pub fn from_traceparent(traceparent: Option<&str>) -> Self {
        Self::read(|field| match field {
            TRACEPARENT => traceparent,
            _ => None,
        })
    }

    /// Calls `get_field` for the values of `traceparent` and `tracestate`.
    pub fn read<'a>(get_field: impl Fn(&str) -> Option<&'a str>) -> Self {
        let mut fields = HashMap::new();
        for name in [TRACEPARENT, TRACESTATE] {
            if let Some(value) = get_field(name) {
                fields.insert(name.to_owned(), value.to_owned());
            }
        }
        Self(TraceContextPropagator::new().extract_with_context(&Context::new(), &fields))
    }

    pub(super) fn context(&self) -> &Context {
        &self.0
    }
}
