//! Each request to the model repeats most of the one before, so only the rest is kept.

use std::sync::Arc;

/// How many bytes the request at `position` repeats, and what follows them.
pub fn shorten(requests: &[Arc<str>], position: usize) -> (usize, &str) {
    let body = &requests[position];
    let previous = requests[..position].last().map_or("", Arc::as_ref);
    let common = std::iter::zip(previous.bytes(), body.bytes())
        .take_while(|(old, new)| old == new)
        .count();
    let repeated = body.floor_char_boundary(common);
    (repeated, &body[repeated..])
}

pub fn restore(shortened: Vec<(u32, String)>) -> Vec<String> {
    let mut bodies: Vec<String> = Vec::new();
    for (repeated, rest) in shortened {
        let start = bodies
            .last()
            .and_then(|previous| previous.get(..repeated as usize))
            .unwrap_or_default();
        bodies.push(format!("{start}{rest}"));
    }
    bodies
}
