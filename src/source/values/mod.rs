//! The texts that a source stores, and the places where a message names one.

mod index;
mod mentions;

pub use self::index::{StoredValue, ValueIndex};
pub use self::mentions::ValueMention;
