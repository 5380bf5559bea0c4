//! Checks an answer against the data, without calling a model.

pub mod audit;
pub mod cautions;
pub mod claims;
mod days;
