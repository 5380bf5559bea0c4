//! The texts that a source stores, and the places where a message names one.

mod index;
mod mentions;
mod near_keys;

pub use self::index::{StoredValue, ValueIndex};
pub use self::mentions::ValueMention;
