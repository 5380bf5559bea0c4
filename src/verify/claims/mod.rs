//! Checks the sentence against the rows: each figure, direction, rank and name of an answer.
//!
//! It objects only to what the rows prove wrong, or do not hold. It does not show that the query was the right one.

mod binding;
mod calculations;
mod cells;
mod check;
mod claim;
mod columns;
mod counts;
mod cues;
mod dates;
mod direction;
mod earlier;
mod evidence;
mod finder;
mod lines;
mod named;
mod place;
mod prose;
mod quantity;
mod rounding;
mod scope;
mod series;
mod sources;
mod stated;
mod statements;
mod superlative;
mod surroundings;
#[cfg(test)]
mod tests;
mod text;
mod traced;
mod tracer;

pub use self::check::{Checked, Cited, check};
pub use self::sources::Sources;
use crate::domain::Figure;

/// How many bytes of an unfinished answer can be shown. They stop before the first figure that has no source, or whose
/// sentence may still give it to another row.
pub fn showable_length(draft: &str, figures: &[Figure]) -> usize {
    let breaks = claim::SENTENCE_BREAKS.iter();
    let last_break = breaks.filter_map(|mark| draft.rfind(mark)).max();
    let is_doubtful = |figure: &&Figure| {
        figure.origin.is_none() || last_break.is_none_or(|end| figure.range.end > end)
    };
    let first_doubtful = figures.iter().find(is_doubtful);
    first_doubtful.map_or(draft.len(), |figure| figure.range.start)
}
