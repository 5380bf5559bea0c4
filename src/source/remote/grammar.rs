//! Helps to write a grammar for sqlparser.

/// Writes each of these methods as one that returns `true`.
macro_rules! enable {
    ($($feature:ident),+ $(,)?) => {
        $(fn $feature(&self) -> bool {
            true
        })+
    };
}

pub(crate) use enable;
