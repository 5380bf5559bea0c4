//! Traces each number and date of an answer to where it came from.
//!
//! A source shows that a figure was not made up. It does not show that the query or the sentence is right.

mod arithmetic;
mod cells;
mod claim;
#[cfg(test)]
mod corpus;
mod dates;
mod earlier;
mod rounding;
mod row_counts;
mod sources;
mod stated;

pub use self::sources::Sources;
use crate::domain::Figure;

/// Room for « 23 » to become « 23 septembre 2023 », or for « 1,2 » to become « 1,2 milliard ».
const FIGURE_GROWTH_BYTES: usize = 18;

/// How many bytes of an unfinished answer can be shown. They stop before the first figure that has no source, or that
/// may still be incomplete.
pub fn showable_length(draft: &str, figures: &[Figure]) -> usize {
    for figure in figures {
        let may_grow = figure.range.end + FIGURE_GROWTH_BYTES > draft.len();
        if may_grow || figure.origin.is_none() {
            return figure.range.start;
        }
    }
    draft.len()
}
