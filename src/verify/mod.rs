//! Checks an answer against the data, without calling a model.

pub mod audit;
pub mod cautions;
pub mod cited;
pub mod claims;
pub mod days;
