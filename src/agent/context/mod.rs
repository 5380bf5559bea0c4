//! What the model is told: the prompt, the history, and what may be disclosed of the data.

pub mod disclosure;
pub mod follow_up;
pub mod history;
pub mod knowledge;
pub mod linking;
pub mod prompt;
pub mod restating;
mod table_search;
pub mod turn;
pub mod window;
