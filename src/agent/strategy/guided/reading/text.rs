//! The words of a message, and which of them have been read.

use std::ops::Range;

use crate::agent::context::knowledge::Knowledge;
use crate::agent::view::View;
use crate::domain::text::{Word, folded_words};
use crate::language::intent;
use crate::language::lexicon::WordList;
use crate::language::mentions::overlap;

/// A message while it is read. Each part of it gives one thing at most.
pub struct Text<'a> {
    pub knowledge: &'a Knowledge,
    pub view: &'a View,
    pub message: &'a str,
    pub words: Vec<Word>,
    pub taken: Vec<Range<usize>>,
}

impl Text<'_> {
    pub fn is_free(&self, range: &Range<usize>) -> bool {
        !self.taken.iter().any(|taken| overlap(taken, range))
    }

    /// Up to `count` folded words before a place.
    pub fn before(&self, offset: usize, count: usize) -> Vec<&str> {
        let end = self.words.partition_point(|word| word.range.end <= offset);
        self.words[end.saturating_sub(count)..end]
            .iter()
            .map(|word| word.folded.as_str())
            .collect()
    }

    pub fn after(&self, offset: usize, count: usize) -> Vec<&str> {
        let following = self.words.iter().filter(|word| word.range.start >= offset);
        following
            .take(count)
            .map(|word| word.folded.as_str())
            .collect()
    }

    /// How many words are neither about the columns nor about how to show the result.
    pub fn unknown_words(&self) -> usize {
        let is_known = |word: &str| {
            let lists = [
                WordList::StopWord,
                WordList::FollowUpFiller,
                WordList::CommonWord,
                WordList::QuestionWord,
                WordList::Request,
                WordList::Turnover,
                WordList::Earlier,
                WordList::Later,
            ];
            lists.iter().any(|list| list.contains(word)) || self.knowledge.vocabulary.knows(word)
        };
        self.words
            .iter()
            .filter(|word| self.is_free(&word.range) && !is_known(&word.folded))
            .count()
    }

    /// Whether nothing is left of it but the words that bring in a condition.
    pub fn only_filters(&self) -> bool {
        let is_filler = |word: &str| {
            let lists = [
                WordList::FollowUpFiller,
                WordList::BeforeFilter,
                WordList::Earlier,
                WordList::Later,
            ];
            lists.iter().any(|list| list.contains(word))
        };
        self.words
            .iter()
            .all(|word| !self.is_free(&word.range) || is_filler(&word.folded))
    }

    pub fn has_superlative(&self) -> bool {
        intent::has_superlative(&folded_words(self.message))
    }

    pub fn has(&self, list: WordList) -> bool {
        let is_phrase =
            |[first, second]: &[Word; 2]| list.contains_phrase(&first.folded, &second.folded);
        list.contains_any(self.words.iter().map(|word| &word.folded))
            || self.words.array_windows().any(is_phrase)
    }
}
