//! Checks that a name which is given as the answer is in a result.

use std::ops::Range;

use super::Reader;
use crate::domain::text::folded_words;
use crate::language::lexicon::WordList;
use crate::language::units::name_words;
use crate::verify::claims::named::{Named, Subject};
use crate::verify::claims::superlative::superlative_at;

impl Reader<'_> {
    /// Whether the sentence gives as its answer a name that no result holds.
    pub(super) fn gives_absent_name(&self, sentence: Range<usize>) -> bool {
        let prose = self.prose;
        let evidence = self.evidence;
        let is_hedged = [
            WordList::Negation,
            WordList::Unmatched,
            WordList::Unfilled,
            WordList::Narrowing,
        ]
        .iter()
        .any(|list| prose.has(sentence.clone(), *list));
        let names_a_row = prose.named_in(sentence.clone()).any(|named| !named.is_reference && matches!(&named.subject, Subject::Names(names) if names.iter().any(|&name| evidence.names[name].cell.is_some())));
        let dimensions: Vec<_> = evidence
            .results
            .iter()
            .flat_map(|rows| &rows.dimensions)
            .collect();
        if is_hedged || names_a_row || dimensions.is_empty() {
            return false;
        }
        let asked = folded_words(self.question);
        let has_superlative = sentence
            .clone()
            .any(|index| superlative_at(prose, index).is_some());
        let is_given = |index: usize| {
            let mut before = (sentence.start..index).rev();
            let previous = before.find(|&other| {
                !prose.is(other, WordList::DefiniteArticle) && !prose.is(other, WordList::Of)
            });
            let follows_copula =
                previous.is_some_and(|previous| prose.is(previous, WordList::Copula));
            let is_whole_answer = previous.is_none()
                && prose.clauses[prose.clause_of(index)].words.len() <= 3
                && index == 0;
            let is_emphasised = prose.gap_before(index).ends_with("**");
            (follows_copula
                || is_whole_answer
                || (has_superlative && (is_emphasised || previous.is_none())))
                && !asked.contains(&prose.words[index].folded)
        };
        let is_stored_elsewhere = |named: &Named| {
            matches!(&named.subject, Subject::Absent(dimension) if dimensions.contains(&dimension))
                && !named.is_reference
                && (has_superlative && !asked.contains(&prose.words[named.words.start].folded)
                    || is_given(named.words.start))
        };
        if prose.named_in(sentence.clone()).any(is_stored_elsewhere) {
            return true;
        }
        // An unknown name may be the translation of a row's, or describe rows that a figure cites.
        let has_rows = evidence.results.iter().any(|rows| !rows.tags.is_empty());
        let may_be_translated = dimensions
            .iter()
            .any(|dimension| WordList::TranslatedColumn.contains_any(name_words(dimension)));
        let is_about_rows = !self.cited.is_empty()
            || !self.calculated.is_empty()
            || prose
                .named
                .iter()
                .any(|named| matches!(named.subject, Subject::Names(_)));
        (!has_rows || (!may_be_translated && !is_about_rows))
            && sentence
                .clone()
                .any(|index| prose.is_unknown_name(index) && is_given(index))
    }
}
