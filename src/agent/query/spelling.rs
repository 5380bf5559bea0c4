//! Chooses the stored value that a misspelled one was meant to be.

use crate::language::spelling::{key, typos_between};

/// A stored value that the query may have meant.
pub struct Candidate<'a> {
    pub value: &'a str,
    pub column: &'a str,
    /// The value is not in the column that the query compared.
    pub is_in_other_column: bool,
}

/// The fields are compared in order, and the lowest rank is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    typos: usize,
    is_in_other_column: bool,
}

/// The candidate that is the fewest typos from what was written, unless a different one is just as near.
pub fn clear_match<'a>(written: &str, candidates: &'a [Candidate]) -> Option<&'a Candidate<'a>> {
    let written = key(written);
    let mut ranked = Vec::new();
    for candidate in candidates {
        if let Some(typos) = typos_between(&written, &key(candidate.value)) {
            let rank = Rank {
                typos,
                is_in_other_column: candidate.is_in_other_column,
            };
            ranked.push((rank, candidate));
        }
    }
    ranked.sort_by_key(|&(rank, _)| rank);

    let (&(best_rank, best), others) = ranked.split_first()?;
    let is_ambiguous = others
        .iter()
        .any(|&(rank, other)| rank == best_rank && !is_same_value_in_two_columns(best, other));
    if is_ambiguous { None } else { Some(best) }
}

fn is_same_value_in_two_columns(one: &Candidate, other: &Candidate) -> bool {
    one.column != other.column && key(one.value) == key(other.value)
}
