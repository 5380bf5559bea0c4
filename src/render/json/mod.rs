//! The public JSON.
//!
//! These types are kept apart from the stored ones because programs rely on them: fields are only
//! ever added. The doc comments of the structs and their fields appear in the OpenAPI document.

mod about;
mod conversation;
mod report;
mod saved;
mod schema;
mod step;
mod table;
mod turn;

pub use self::about::About;
pub use self::conversation::{Conversation, ConversationList};
pub use self::report::{Report, Run, RunSummary};
pub use self::saved::SavedQuestion;
pub use self::schema::Schema;
pub use self::step::Step;
pub use self::table::Table;
pub use self::turn::{Problem, Turn, Usage};
