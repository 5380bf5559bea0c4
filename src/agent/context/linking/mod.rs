//! Links the words of a question to the data: its stored values, its columns, the glossary and
//! the worked examples.

mod glossary;
mod similarity;
mod spelling;
mod stemming;
mod value_mentions;
mod values;
mod vocabulary;

pub use self::glossary::Term;
pub use self::similarity::most_similar;
pub use self::spelling::{key, typos_between};
pub use self::stemming::stems;
pub use self::value_mentions::ValueMention;
pub use self::values::{StoredValue, ValueIndex};
pub use self::vocabulary::Vocabulary;
