//! Reads superlatives.

use super::prose::{Part, Prose};
use crate::language::lexicon::{WordList, english};

/// Which end of a ranking a superlative means.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Highest,
    Lowest,
    /// It depends on what is measured, as for « le plus froid ».
    Either,
}

/// The superlative that a word makes, if it makes one.
pub fn superlative_at(prose: &Prose, index: usize) -> Option<End> {
    let is = |offset: usize, list| prose.is(index + offset, list);
    let follows = |list| index > 0 && prose.is(index - 1, list);
    if is(0, WordList::More) || is(0, WordList::Less) {
        if !follows(WordList::DefiniteArticle) && !follows(WordList::Possessive) {
            return None;
        }
        let is_bare = prose.parts.get(index + 1) != Some(&Part::Plain)
            || is(1, WordList::StopWord)
            || !prose.gap_before(index + 1).trim().is_empty();
        let is_high = is_bare || is(1, WordList::High);
        if is(1, WordList::AboutOrder) {
            return None;
        }
        return Some(match (is_high, is(1, WordList::Low)) {
            (false, false) => End::Either,
            _ if is_high == is(0, WordList::More) => End::Highest,
            _ => End::Lowest,
        });
    }
    // "At least" and "most of" rank nothing.
    if prose.parts[index] != Part::Plain
        || follows(WordList::At) && is(0, WordList::Trails)
        || is(0, WordList::Most) && !follows(WordList::DefiniteArticle)
    {
        return None;
    }
    let word = &prose.words[index].folded;
    let has_ending = word.ends_with(english::SUPERLATIVE_ENDING)
        && !prose.words[index].is_capitalised
        && !is(0, WordList::NotSuperlative);
    let is_before_noun = prose.words.get(index + 1).is_none_or(|next| {
        next.folded.ends_with('s') || !prose.gap_before(index + 1).trim().is_empty()
    });
    if is(0, WordList::Highest)
        || is(0, WordList::Peak)
        || (is(0, WordList::Most) && is_before_noun)
    {
        Some(End::Highest)
    } else if is(0, WordList::Lowest) {
        Some(End::Lowest)
    } else {
        (is(0, WordList::Leads) || is(0, WordList::Trails) || has_ending).then_some(End::Either)
    }
}
