//! Ties the words of a question to the data: stored values, periods, columns, the glossary and similar examples.

mod values;
mod vocabulary;

pub use self::values::{StoredValue, ValueIndex, ValueMention, key, typos_between};
pub use self::vocabulary::{Vocabulary, stems};
