//! Checks that a name which is given as the answer is in a result.

use std::ops::Range;

use super::Reader;
use crate::language::lexicon::WordList;
use crate::language::units::name_words;
use crate::verify::claims::named::{Named, Subject};

/// With one of these, a name may be mentioned because the rows lack it.
const HEDGES: [WordList; 4] = [
    WordList::Negation,
    WordList::Unmatched,
    WordList::Unfilled,
    WordList::Narrowing,
];
/// A first clause this short is no more than a name, as in « Saint-Jean-de-Luz, avec… ».
const MAX_WORDS_OF_BARE_NAME: usize = 3;

impl Reader<'_> {
    /// Whether the sentence gives as its answer a name that no result holds.
    pub(super) fn gives_absent_name(&self, sentence: Range<usize>) -> bool {
        let prose = self.prose;
        let mut named = prose.named_in(sentence.clone());
        if prose.has_any(sentence.clone(), &HEDGES)
            || named.clone().any(|named| self.is_subject_row(named))
            || self.dimensions().next().is_none()
        {
            return false;
        }
        if named.any(|named| self.is_given_though_absent(named)) {
            return true;
        }
        let is_invented = |index: usize| prose.is_unknown_name(index) && self.is_given(index);
        !self.may_name_rows_otherwise() && sentence.into_iter().any(is_invented)
    }

    fn dimensions(&self) -> impl Iterator<Item = &String> {
        let results = self.evidence.results.iter();
        results.flat_map(|rows| &rows.dimensions)
    }

    fn is_subject_row(&self, named: &Named) -> bool {
        let Subject::Names(names) = &named.subject else {
            return false;
        };
        let is_in_a_row = |&name: &usize| self.evidence.names[name].cell.is_some();
        !named.is_reference && names.iter().any(is_in_a_row)
    }

    /// Whether it is a stored value of the sort that the rows are named by, and is given as the answer.
    fn is_given_though_absent(&self, named: &Named) -> bool {
        let Subject::Absent(dimension) = &named.subject else {
            return false;
        };
        let word = named.words.start;
        let is_ranked = self.has_superlative_in(self.prose.sentence_around(word));
        self.dimensions().any(|own| own == dimension)
            && !named.is_reference
            && (self.is_given(word) || (is_ranked && !self.is_in_question(word)))
    }

    /// An unknown name may be the translation of a row's, or describe rows that a figure cites.
    fn may_name_rows_otherwise(&self) -> bool {
        let mut results = self.evidence.results.iter();
        let has_rows = results.any(|rows| !rows.tags.is_empty());
        let mut words = self.dimensions().flat_map(|name| name_words(name));
        let may_be_translated = words.any(|word| WordList::TranslatedColumn.contains(&word));
        let is_about_rows = !self.cited.is_empty()
            || !self.calculated.is_empty()
            || self.prose.named.iter().any(Named::is_name);
        has_rows && (may_be_translated || is_about_rows)
    }

    /// Whether a word stands where the answer to the question would.
    fn is_given(&self, index: usize) -> bool {
        let prose = self.prose;
        let sentence = prose.sentence_around(index);
        let previous = (sentence.start..index).rfind(|&other| {
            !prose.is(other, WordList::DefiniteArticle) && !prose.is(other, WordList::Of)
        });
        let follows_copula = previous.is_some_and(|previous| prose.is(previous, WordList::Copula));
        let is_bare = index == 0 && prose.clause_around(index).len() <= MAX_WORDS_OF_BARE_NAME;
        let stands_out = prose.gap_before(index).ends_with("**") || previous.is_none();
        let is_ranked = stands_out && self.has_superlative_in(sentence);
        (follows_copula || is_bare || is_ranked) && !self.is_in_question(index)
    }

    fn is_in_question(&self, index: usize) -> bool {
        let word = &self.prose.words[index].folded;
        let mut asked = self.question.words.iter();
        asked.any(|asked| asked.folded == *word)
    }
}
