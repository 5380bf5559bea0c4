//! Checks that a name which is given as the answer is in a result.

use std::ops::Range;

use super::Reader;
use crate::language::lexicon::WordList;
use crate::language::units::name_words;
use crate::verify::claims::evidence::name_key;
use crate::verify::claims::named::{Named, Subject};
use crate::verify::claims::series::Tags;

/// With one of these, a name may be mentioned because the rows lack it.
const HEDGES: [WordList; 4] = [
    WordList::Negation,
    WordList::Unmatched,
    WordList::Unfilled,
    WordList::Narrowing,
];
/// A first clause this short is no more than a name, as in « Saint-Jean-de-Luz, avec… ».
const MAX_WORDS_OF_BARE_NAME: usize = 3;
/// How much a name and its translation often have in common.
const SHARED_START_BYTES: usize = 3;

impl Reader<'_> {
    /// Whether the sentence gives as its answer a name that no result holds.
    pub(super) fn gives_absent_name(&self, sentence: Range<usize>) -> bool {
        let prose = self.prose;
        if prose.has_any(sentence.clone(), &HEDGES) || self.dimensions().next().is_none() {
            return false;
        }
        if self.lists_stranger(sentence.clone()) {
            return true;
        }
        let mut named = prose.named_in(sentence.clone());
        if named
            .clone()
            .any(|named| !named.is_reference && self.is_in_a_row(named))
        {
            return false;
        }
        if named.any(|named| self.is_given_though_absent(named)) {
            return true;
        }
        let is_invented = |index: usize| {
            prose.is_unknown_name(index) && self.is_given(index) && !self.starts_like_a_label(index)
        };
        !self.may_name_rows_otherwise() && sentence.into_iter().any(is_invented)
    }

    /// Whether an unknown name is listed among labels that are written as the rows have them.
    fn lists_stranger(&self, sentence: Range<usize>) -> bool {
        let prose = self.prose;
        let mut labels = prose.named_in(sentence.clone());
        let lists_rows = labels.any(|named| self.is_in_a_row(named));
        let is_stranger = |index: usize| {
            prose.is_unknown_name(index)
                && !self.is_in_question(index)
                && !self.starts_like_a_label(index)
                && self.is_listed(self.proper_name_around(index))
        };
        let is_absent = |named: &Named| {
            self.is_of_the_rows_sort(named)
                && !self.is_in_question(named.words.start)
                && self.is_listed(named.words.clone())
        };
        let has_stranger =
            sentence.clone().any(is_stranger) || self.gives_unknown_phrase(sentence.clone());
        let mut named = prose.named_in(sentence);
        lists_rows && (named.any(is_absent) || (has_stranger && !self.may_be_translated()))
    }

    /// As in « C'est le **laiton**, devant l'acier », when the answer never names the first row.
    fn gives_unknown_phrase(&self, sentence: Range<usize>) -> bool {
        let prose = self.prose;
        let Some(start) = sentence
            .clone()
            .find(|&word| prose.gap_before(word).ends_with("**"))
        else {
            return false;
        };
        let end = (start + 1..sentence.end).find(|&word| prose.gap_before(word).contains("**"));
        let phrase = start..end.unwrap_or(sentence.end);
        let is_named = |tags: &Tags| {
            prose
                .named
                .iter()
                .any(|named| named.is_name() && named.matches(tags))
        };
        let mut first_rows = self
            .evidence
            .results
            .iter()
            .filter_map(|rows| rows.tags.first());
        sentence.start == 0
            && self
                .word_before(start)
                .is_some_and(|word| prose.is(word, WordList::Copula))
            && prose.follows(start, WordList::DefiniteArticle)
            && prose.has(phrase.end..sentence.end, WordList::Precedes)
            && prose.plain(phrase.clone()).len() == phrase.len()
            && !self.has_superlative_in(phrase)
            && !self.starts_like_a_label(start)
            && !first_rows.any(is_named)
    }

    /// The capitalised words that follow each other around one.
    fn proper_name_around(&self, index: usize) -> Range<usize> {
        let prose = self.prose;
        let clause = prose.clause_around(index);
        let is_outside = |&other: &usize| {
            !prose.words[other].is_capitalised || prose.is(other, WordList::StopWord)
        };
        let start = (clause.start..index)
            .rfind(is_outside)
            .map_or(clause.start, |word| word + 1);
        start..(index..clause.end).find(is_outside).unwrap_or(clause.end)
    }

    /// Whether a name stands as the rows of a ranking do: in bold, before its figure, or after « suivi de ».
    fn is_listed(&self, name: Range<usize>) -> bool {
        let prose = self.prose;
        let is_bold = prose.gap_before(name.start).ends_with("**")
            && prose.gap_before(name.end).starts_with("**");
        let has_figure = prose.gap_before(name.end).contains('(')
            && !self.cited_in(name.end..name.end + 1).is_empty();
        let is_follower = self
            .word_before(name.start)
            .is_some_and(|word| prose.is(word, WordList::Precedes));
        let is_stored = name
            .clone()
            .any(|word| self.is_stored(name.start..word + 1));
        // Any word has a capital at the start of a sentence.
        let is_name = name.len() > 1
            || prose.is(name.end, WordList::Copula)
            || prose.sentence_around(name.start).start < name.start;
        ((is_bold && is_name) || has_figure || is_follower) && !is_stored
    }

    /// « Londres » may be the row `London`.
    fn starts_like_a_label(&self, index: usize) -> bool {
        let word = &self.prose.words[index].folded;
        let start = &word[..word.floor_char_boundary(SHARED_START_BYTES)];
        let mut labels = self.evidence.by_key.keys();
        labels.any(|label| label.starts_with(start) && !label.contains(' '))
    }

    fn is_stored(&self, words: Range<usize>) -> bool {
        let words: Vec<_> = self.prose.words[words]
            .iter()
            .map(|word| &word.folded)
            .collect();
        self.evidence.by_key.contains_key(&name_key(&words))
    }

    /// In its sentence, articles and « de » apart.
    fn word_before(&self, index: usize) -> Option<usize> {
        let prose = self.prose;
        (prose.sentence_around(index).start..index).rfind(|&other| {
            !prose.is(other, WordList::DefiniteArticle)
                && !prose.is(other, WordList::Of)
                && !prose.is(other, WordList::By)
        })
    }

    fn may_be_translated(&self) -> bool {
        let mut words = self.dimensions().flat_map(|name| name_words(name));
        words.any(|word| WordList::TranslatedColumn.contains(&word))
    }

    fn dimensions(&self) -> impl Iterator<Item = &String> {
        let results = self.evidence.results.iter();
        results.flat_map(|rows| &rows.dimensions)
    }

    fn is_in_a_row(&self, named: &Named) -> bool {
        let Subject::Names(names) = &named.subject else {
            return false;
        };
        let is_in_a_row = |&name: &usize| self.evidence.names[name].cell.is_some();
        names.iter().any(is_in_a_row)
    }

    /// Whether it is a stored value that no result has, of the sort that the rows are named by.
    fn is_of_the_rows_sort(&self, named: &Named) -> bool {
        let Subject::Absent(dimension) = &named.subject else {
            return false;
        };
        self.dimensions().any(|own| own == dimension)
    }

    fn is_given_though_absent(&self, named: &Named) -> bool {
        let word = named.words.start;
        let is_ranked = self.has_superlative_in(self.prose.sentence_around(word));
        self.is_of_the_rows_sort(named)
            && !named.is_reference
            && (self.is_given(word) || (is_ranked && !self.is_in_question(word)))
    }

    /// An unknown name may be the translation of a row's, or describe rows that a figure cites.
    fn may_name_rows_otherwise(&self) -> bool {
        let mut results = self.evidence.results.iter();
        let has_rows = results.any(|rows| !rows.tags.is_empty());
        let is_about_rows = !self.cited.is_empty()
            || !self.calculated.is_empty()
            || self.prose.named.iter().any(Named::is_name);
        has_rows && (self.may_be_translated() || is_about_rows)
    }

    /// Whether a word stands where the answer to the question would.
    fn is_given(&self, index: usize) -> bool {
        let prose = self.prose;
        let sentence = prose.sentence_around(index);
        let previous = self.word_before(index);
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
