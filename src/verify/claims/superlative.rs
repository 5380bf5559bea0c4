//! Reads superlatives and ranks.

use super::prose::{Part, Prose};
use crate::language::lexicon::{self, WordList, english};

/// How many words apart an ordinal and its superlative can be, as in « la deuxième ville la plus chaude ».
const ORDINAL_REACH: usize = 3;
/// An ordinal before one of these is about time.
const TIME_WORDS: [WordList; 6] = [
    WordList::YearUnit,
    WordList::MonthUnit,
    WordList::DayOrDate,
    WordList::YearOrMonth,
    WordList::TimesUnit,
    WordList::To,
];

#[derive(Clone, Copy)]
pub struct Rank {
    /// From one.
    pub position: usize,
    pub end: End,
}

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
        if is(1, WordList::AboutOrder) {
            return None;
        }
        let is_high = is_bare.then_some(true).or(prose.is_high(index + 1));
        return Some(match is_high {
            None => End::Either,
            Some(is_high) if is_high == is(0, WordList::More) => End::Highest,
            Some(_) => End::Lowest,
        });
    }
    // "At least" and "most of" rank nothing.
    if prose.parts[index] != Part::Plain
        || follows(WordList::At) && is(0, WordList::Trails)
        || is(0, WordList::Most) && !follows(WordList::DefiniteArticle)
    {
        return None;
    }
    // « Un creux » may be one of several.
    if follows(WordList::One) && (is(0, WordList::Trails) || is(0, WordList::Peak)) {
        return None;
    }
    let word = &prose.words[index].folded;
    let has_ending = word.ends_with(english::SUPERLATIVE_ENDING)
        && !prose.words[index].is_capitalised
        && !is(0, WordList::NotSuperlative);
    let is_before_noun = prose.words.get(index + 1).is_none_or(|next| {
        next.folded.ends_with('s') || !prose.gap_before(index + 1).trim().is_empty()
    });
    let is_high = prose.is_high(index).filter(|_| has_ending);
    if is(0, WordList::Highest)
        || is_high == Some(true)
        || is(0, WordList::Peak)
        || (is(0, WordList::Most) && is_before_noun)
    {
        Some(End::Highest)
    } else if is(0, WordList::Lowest) || is_high == Some(false) {
        Some(End::Lowest)
    } else {
        (is(0, WordList::Leads) || is(0, WordList::Trails) || has_ending).then_some(End::Either)
    }
}

/// The rank that a word gives to one row.
pub fn rank_at(prose: &Prose, index: usize) -> Option<Rank> {
    let Some(end) = superlative_at(prose, index) else {
        let position =
            ordinal_at(prose, index).filter(|&position| ranks(prose, index, position))?;
        let end = End::Either;
        return Some(Rank { position, end });
    };
    let is_count = |other: usize| {
        lexicon::small_number(&prose.words[other].folded).is_some()
            || matches!(prose.parts[other], Part::Figure(_))
    };
    let clause = prose.clause_around(index);
    let mut before = (clause.start..index).rev().take(ORDINAL_REACH);
    let has_next_word = index + 1 < prose.words.len() && prose.gap_before(index + 1) == " ";
    // « Les trois meilleurs » and "top 5" are several rows.
    if before.clone().any(is_count) || (has_next_word && is_count(index + 1)) {
        return None;
    }
    let position = before.find_map(|other| ordinal_at(prose, other));
    Some(Rank {
        position: position.unwrap_or(1),
        end,
    })
}

fn ordinal_at(prose: &Prose, index: usize) -> Option<usize> {
    // The last is the first from the other end. In "was last sold", it is about time.
    let ends_phrase =
        index + 1 == prose.clause_around(index).end || prose.is(index + 1, WordList::Of);
    if prose.is(index, WordList::Last) && prose.follows(index, WordList::RankNoun) && ends_phrase {
        return Some(1);
    }
    lexicon::ordinal(&prose.words[index].folded).filter(|_| prose.parts[index] == Part::Plain)
}

/// Whether an ordinal gives a rank by itself, as in « arrive deuxième » and not in « le deuxième mois ».
fn ranks(prose: &Prose, index: usize, position: usize) -> bool {
    let follows = |distance: usize, list| index >= distance && prose.is(index - distance, list);
    let is_beside_noun = prose.is(index + 1, WordList::RankNoun) || follows(1, WordList::RankNoun);
    let is_about_time = TIME_WORDS.iter().any(|&list| prose.is(index + 1, list));
    let follows_copula = follows(1, WordList::DefiniteArticle) && follows(2, WordList::Copula);
    // As in « notre première source de recettes ».
    let is_owned = follows(1, WordList::Ours);
    let is_in_digits = prose.words[index].folded.starts_with(char::is_numeric) && position > 1;
    let mut after = (index + 1..prose.words.len()).take(ORDINAL_REACH);
    let is_before_superlative = after.any(|next| superlative_at(prose, next).is_some());
    (is_beside_noun || is_in_digits || ((follows_copula || is_owned) && !is_about_time))
        && !is_before_superlative
}
