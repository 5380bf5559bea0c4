//! Links the words of a question to the data: its columns, the glossary and the worked
//! examples.

mod glossary;
mod similarity;
mod vocabulary;

pub use self::glossary::Term;
pub use self::similarity::most_similar;
pub use self::vocabulary::Vocabulary;
