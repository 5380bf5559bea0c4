//! Checks what is said of all the rows, or of one against the rest, as in « la seule région en baisse ».

use std::collections::HashMap;
use std::ops::Range;

use super::Reader;
use super::directions::Compared;
use crate::language::lexicon::{self, WordList};
use crate::verify::claims::evidence::Point;
use crate::verify::claims::named::Named;
use crate::verify::claims::prose::Part;
use crate::verify::claims::series::Series;

/// Those of « seule la région Est », between the word for "only" and the trend.
const MAX_WORDS_IN_SUBJECT: usize = 4;
/// « La seule année en baisse » sets a period against the others, and not a row.
const PERIODS: [WordList; 4] = [
    WordList::YearOrMonth,
    WordList::QuarterUnit,
    WordList::WeekUnit,
    WordList::DayOrDate,
];

impl Reader<'_> {
    /// As in « toutes les régions reculent ».
    pub(super) fn is_said_of_all_rows(&self, index: usize) -> bool {
        let prose = self.prose;
        let sentence = prose.sentence_around(index);
        let clause = prose.clause_around(index);
        let hedges = [
            WordList::Narrowing,
            WordList::Excluding,
            WordList::Including,
            WordList::Contrast,
            WordList::OtherRow,
        ];
        // "All three" may be some of the rows.
        let is_counted = prose
            .plain(clause.start..index)
            .into_iter()
            .any(|word| lexicon::small_number(word).is_some());
        prose.is(clause.start, WordList::Every)
            && !is_counted
            && !prose.has_any(sentence.clone(), &hedges)
            && !prose.named_in(sentence).any(Named::is_name)
    }

    /// Whether one row is said to be "more than the others combined", and none is in any column.
    pub(super) fn wrongly_outweighs_the_rest(&self, sentence: Range<usize>) -> bool {
        let prose = self.prose;
        let Some(more) = prose.find(sentence.clone(), WordList::Greater) else {
            return false;
        };
        let compared = more..prose.clause_around(more).end;
        let [rows] = &self.evidence.results[..] else {
            return false;
        };
        let names = prose
            .named_in(sentence.clone())
            .filter(|named| named.is_name())
            .count();
        let is_one_row = names == 1 || (names == 0 && prose.is(sentence.start, WordList::Pronoun));
        let is_against_rest = prose.has(compared.clone(), WordList::Others)
            && prose.has(compared, WordList::Together)
            && rows.is_one_list();
        if !is_one_row || !is_against_rest || prose.has(sentence.clone(), WordList::Negation) {
            return false;
        }

        let has_majority = |series: &Series| {
            let values = || series.values.iter().flatten();
            let total: f64 = values().sum();
            values().any(|&value| value > total - value)
        };
        let mut additive = self
            .evidence
            .series
            .iter()
            .filter(|series| series.is_additive())
            .peekable();
        additive.peek().is_some() && !additive.any(has_majority)
    }

    /// Whether all the changes of some row go the other way.
    pub(super) fn has_exception(&self, changes: &[Compared], is_up: bool) -> bool {
        let mut goes_against = HashMap::new();
        for &change in changes {
            let names = self.evidence.tags(change.subject).names;
            *goes_against.entry(names).or_insert(true) &= self.goes(change, !is_up);
        }
        goes_against.into_values().any(|is_against| is_against)
    }

    /// Whether the trend at an index is denied to all other rows, with no word that narrows it.
    pub(super) fn is_said_of_one_row_only(&self, index: usize) -> bool {
        let prose = self.prose;
        let clause = prose.clause_around(index);
        let start = index.saturating_sub(MAX_WORDS_IN_SUBJECT).max(clause.start);
        let Some(only) = prose.find(start..index, WordList::Only) else {
            return false;
        };
        let opens_subject = only == clause.start || prose.follows(only, WordList::DefiniteArticle);
        // « La seule forte hausse » allows for smaller ones, and so does « à baisser nettement ».
        let follows_subject =
            prose.parts[index - 1] == Part::Name || prose.follows(index, WordList::StopWord);
        let is_unqualified = WordList::StopWord.contains_all(prose.plain(index + 1..clause.end));
        opens_subject
            && follows_subject
            && is_unqualified
            && !prose.has_any(only..index, &PERIODS)
            && !prose.has(prose.sentence_around(index), WordList::Narrowing)
    }

    /// Whether a row that the sentence does not name changes the same way, between the same periods.
    pub(super) fn another_row_goes(&self, change: Compared, is_up: bool, index: usize) -> bool {
        let evidence = self.evidence;
        let in_sentence = self.prose.named_in(self.prose.sentence_around(index));
        let names: Vec<_> = in_sentence.filter(|named| named.is_name()).collect();
        let others_like = |own: Point| -> Vec<Point> {
            let rows = &evidence.rows_of(own.series).tags;
            let is_other = |point: &Point| {
                let tags = &rows[point.row];
                tags.when == rows[own.row].when && !names.iter().any(|named| named.matches(tags))
            };
            evidence.points(own.series).filter(is_other).collect()
        };
        let changes = self.changes(&others_like(change.subject), &others_like(change.base));
        !names.is_empty() && changes.into_iter().any(|other| self.goes(other, is_up))
    }
}
