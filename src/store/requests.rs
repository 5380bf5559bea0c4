//! Stores a turn's requests to the model compactly. Each repeats most of the one before, so only the rest is kept.

use std::iter::zip;
use std::sync::Arc;

/// A request, as its difference from the one before.
pub struct RequestDelta {
    /// How many bytes at its start are the same as in the request before.
    pub repeated_bytes: usize,
    pub rest: String,
}

impl RequestDelta {
    /// The delta of the request at `position`.
    pub fn at(requests: &[Arc<str>], position: usize) -> Self {
        let request = &requests[position];
        let previous = requests[..position].last().map_or("", Arc::as_ref);
        let common_bytes = zip(previous.bytes(), request.bytes())
            .take_while(|(old, new)| old == new)
            .count();
        let repeated_bytes = request.floor_char_boundary(common_bytes);
        Self {
            repeated_bytes,
            rest: request[repeated_bytes..].to_owned(),
        }
    }
}

/// Rebuilds whole requests from all the deltas of a turn, in order.
pub fn restore(deltas: Vec<RequestDelta>) -> Vec<String> {
    let mut requests: Vec<String> = Vec::new();
    for delta in deltas {
        let previous = requests.last().map_or("", String::as_str);
        let repeated = previous.get(..delta.repeated_bytes).unwrap_or_default();
        requests.push(format!("{repeated}{}", delta.rest));
    }
    requests
}
