//! Checks an answer against the data, without calling a model.

pub mod claims;
