//! Tells when the words around a figure name another column, or another aggregate, than the one that holds it.

use std::ops::Range;

use super::binding::Statement;
use super::evidence::Point;
use super::series::Series;
use super::superlative::{End, superlative_at};
use crate::domain::Function;
use crate::language::lexicon::WordList;
use crate::language::units::Unit;
use crate::sql::analysis::Form;

/// A noun and the adjective that goes with it.
const WORDS_IN_NOUN: usize = 2;
/// The words for each aggregate.
const AGGREGATES: [(WordList, &[Function]); 5] = [
    (WordList::MeanWord, &[Function::Avg]),
    (WordList::MedianWord, &[Function::Median]),
    (WordList::MaxWord, &[Function::Max]),
    (WordList::MinWord, &[Function::Min]),
    (WordList::AddsUp, &[Function::Sum, Function::Count]),
];

impl Statement<'_> {
    /// Whether the words name another column than that of a figure which is made from these rows.
    pub fn names_other_column(&self, series: usize, rows: &[usize]) -> bool {
        let own = &self.evidence.series[series];
        let is_beside = |other: &&Series| other.result == own.result && other.column != own.column;
        let mut others = self.evidence.series.iter().filter(is_beside);
        others.any(|other| {
            self.names_part(own, other, rows)
                || self.hides_target(own, other)
                || self.names_rate(own, other)
                || self.has_unit_of(other, own)
                || (self.prefers(other, own) && self.could_be_in(other, own, rows))
        })
    }

    /// The words after the figure, unless they say where it is, as in "43 across two clubs".
    fn counted_words(&self) -> Range<usize> {
        let after = self.cues.after.clone();
        if self.cues.prose.is(after.start, WordList::BeforePlace) {
            return after.start..after.start;
        }
        after
    }

    /// The words that say what the figure counts.
    fn noun(&self) -> Vec<&str> {
        let after = self.counted_words();
        let end = after.end.min(after.start + WORDS_IN_NOUN);
        self.cues.prose.plain(after.start..end)
    }

    /// « 2 978 heures facturables » names the column of billable hours, though it has the name of all the hours too.
    fn names_part(&self, own: &Series, part: &Series, rows: &[usize]) -> bool {
        let names_part_alone = |word: &&str| {
            part.is_named_by(&[word])
                && !own.is_named_by(&[word])
                && !own.has_source_named_by(&[word])
        };
        !self.cues.follow(WordList::OutOf)
            && part.meaning.filters.len() > own.meaning.filters.len()
            && part.measures_same_as(own)
            && rows.iter().any(|&row| part.values[row] != own.values[row])
            && self.noun().iter().any(names_part_alone)
    }

    /// Rows may be days, but not those of a count of absences that has the days beside it.
    fn has_unit_of(&self, other: &Series, own: &Series) -> bool {
        let Some((unit, theirs)) = self.quantity.unit.zip(other.meaning.unit) else {
            return false;
        };
        own.is_count()
            && !own.has_word(WordList::DayUnit)
            && !other.is_count()
            && !other.is_class()
            && unit == theirs
    }

    /// « 8 290 kg/ha » is in the column of yields, and not in that of weights.
    fn names_rate(&self, own: &Series, rate: &Series) -> bool {
        let is_its_divisor = |word: &str| rate.is_named_by(&[word]) && !own.is_named_by(&[word]);
        own.is_additive()
            && !own.is_rate()
            && rate.meaning.form == Form::Ratio
            && self.cues.divisor().is_some_and(is_its_divisor)
    }

    /// A year's total is not given « par mois ».
    pub(super) fn names_shorter_period(&self, point: Point) -> bool {
        let series = &self.evidence.series[point.series];
        let when = self.evidence.tags(point).when;
        let is_shorter = |word: &str| {
            let units = [WordList::MonthUnit, WordList::WeekUnit, WordList::DayUnit];
            units.iter().any(|unit| unit.contains(word))
        };
        series.meaning.aggregates == [Function::Sum]
            && series.meaning.form == Form::Unchanged
            && !series.is_rate()
            && when.year.is_some()
            && when.month.is_none()
            && self.cues.divisor().is_some_and(is_shorter)
    }

    /// A budget is not given as a result without saying so.
    fn hides_target(&self, own: &Series, other: &Series) -> bool {
        own.is_target()
            && !other.has_word(WordList::Target)
            && other.is_additive()
            && self.quantity.suits(other)
            && self.is_first_figure
            && !self.cues.sentence_has(WordList::Target)
            && !WordList::Target.contains_any(&self.asked_words)
    }

    /// Whether the words name what sets the other column apart, and nothing that sets the figure's own apart.
    fn prefers(&self, other: &Series, own: &Series) -> bool {
        let cues = &self.cues;
        let around = cues.words();
        let leading = cues.prose.plain(self.scope.words.clone());
        let names_own = own.is_told_from(other, &around)
            || own.is_told_from(other, &leading)
            || own.has_source_told_from(other, &around);
        // In « 6 titres sur 64 n'ont jamais été empruntés », the verb is the first figure's.
        let is_wider =
            own.meaning.is_overall || own.meaning.filters.len() < other.meaning.filters.len();
        let is_whole = cues.follow(WordList::OutOf) && is_wider;
        // The noun that a figure counts outweighs the words further off.
        let noun = self.noun();
        let are_counts = own.is_count() && other.is_count();
        let counts_other = (self.quantity.counts_things || are_counts)
            && own.meaning.filters.is_empty()
            && other.is_told_from(own, &noun)
            && !own.is_named_by(&noun)
            && !own.has_source_named_by(&noun);
        if (names_own && !counts_other) || is_whole {
            return false;
        }
        // Of a count, only the noun after it says what is counted.
        let mut words = match self.quantity.unit {
            None if cues.table.is_empty() => cues.prose.plain(self.counted_words()),
            _ => around,
        };
        // The « jours » of a delay do not name the column `plus_30_jours`.
        words.retain(|word| own.is_count() || Unit::named(word).is_none());
        let is_asked_for = self.is_only_figure
            && other.is_told_from(own, &self.asked_words)
            && !own.is_told_from(other, &self.asked_words)
            && !own.has_source_told_from(other, &self.asked_words);
        other.is_told_from(own, &words) || is_asked_for
    }

    /// Whether the figure could be one of the other column, rather than only speak of it.
    fn could_be_in(&self, other: &Series, own: &Series, rows: &[usize]) -> bool {
        // « 52 tickets sont en retard » names the whole that its figure is a part of.
        let is_money = self.quantity.unit.is_some_and(|unit| unit.is_money());
        let is_wider = other.meaning.filters.len() < own.meaning.filters.len();
        let counts_all_rows =
            own.meaning.aggregate() == Some(Function::Count) && own.meaning.filters.is_empty();
        let is_total = !is_money && !counts_all_rows && other.is_additive() && own.is_additive();
        let other_value: f64 = rows.iter().filter_map(|&row| other.values[row]).sum();
        let is_whole = (is_wider || is_total)
            && other_value >= self.quantity.value
            && !own.meaning.is_distinct_count;

        let is_other_aggregate = own.meaning.aggregate() != other.meaning.aggregate()
            && own.meaning.sources == other.meaning.sources;
        let is_derived =
            is_other_aggregate || matches!(own.meaning.form, Form::Ratio | Form::Difference);
        let is_counted = self.quantity.counts_things && other.is_count();
        let is_alike =
            (is_counted || other.may_have_unit_of(own)) && other.is_share() == own.is_share();
        // Days may be counted rows, but not in a column of invoices.
        let counts_other_things =
            other.is_count() && self.quantity.unit.is_some() && !other.has_word(WordList::DayUnit);
        !counts_other_things
            && self.quantity.suits(other)
            && is_alike
            && !other.is_class()
            && !is_derived
            && !is_whole
    }

    /// A mean is not « le maximum », nor a maximum « le total ».
    pub(super) fn names_other_aggregate(&self, index: usize) -> bool {
        let cues = &self.cues;
        let meaning = &self.evidence.series[index].meaning;
        if meaning.counts_references && WordList::Distinct.contains_any(self.noun()) {
            return true;
        }
        // In « en moyenne sur 412 factures », the word is not about the figure.
        let is_aside = cues.follow(WordList::OutOf)
            || cues.prose.has(cues.before.clone(), WordList::Reference);
        if meaning.aggregate().is_none() || meaning.is_rescaled || is_aside {
            return false;
        }
        let words = self.words_about_aggregate();
        let mut named = AGGREGATES.to_vec();
        named.retain(|(list, _)| list.contains_any(&words));
        if named.is_empty() {
            return self.calls_a_mean_extreme(index) || self.gives_mean_for_extreme(index);
        }
        !named.into_iter().any(|(list, functions)| {
            functions
                .iter()
                .any(|named| meaning.aggregates.contains(named))
                || self.may_be_called(index, list, &words)
        })
    }

    fn words_about_aggregate(&self) -> Vec<&str> {
        let cues = &self.cues;
        let prose = cues.prose;
        let leading = [&cues.before].into_iter().chain(&cues.table);
        let mut words: Vec<_> = leading
            .flat_map(|range| prose.plain(range.clone()))
            .collect();
        // After the figure, only « en moyenne » and « au total » are about it.
        for index in cues.after.clone() {
            let is_aggregate =
                prose.is(index, WordList::MeanWord) || prose.is(index, WordList::Total);
            if is_aggregate && prose.is(index - 1, WordList::BeforeAggregate) {
                words.push(&prose.words[index].folded);
            }
        }
        words
    }

    /// Whether a word of the list suits a series which is not that aggregate.
    fn may_be_called(&self, index: usize, list: WordList, words: &[&str]) -> bool {
        let series = &self.evidence.series[index];
        let function = series.meaning.aggregate();
        if !matches!(list, WordList::MaxWord | WordList::MinWord) {
            return series.has_word(list);
        }
        // Among several rows, the largest of any aggregate is a maximum.
        let is_among_rows = !self.evidence.rows_of(index).is_summary;
        let is_low_record = function == Some(Function::Min) && WordList::Record.contains_any(words);
        // The mean of `temperature_max` is a maximum only if it is also called a mean.
        let hides_mean =
            function == Some(Function::Avg) && !self.cues.sentence_has(WordList::MeanWord);
        is_among_rows || is_low_record || (series.has_word(list) && !hides_mean)
    }

    /// As when the mean of a year is given as « le jour le plus chaud ».
    fn calls_a_mean_extreme(&self, index: usize) -> bool {
        let meaning = &self.evidence.series[index].meaning;
        let is_mere_mean = meaning.aggregate() == Some(Function::Avg)
            && meaning.filters.is_empty()
            && self.evidence.results.len() == 1
            && self.evidence.rows_of(index).is_summary;
        let mut words = self.scope.words.clone();
        is_mere_mean
            && !self.cues.sentence_has(WordList::MeanWord)
            && words.any(|word| superlative_at(self.cues.prose, word).is_some())
    }

    /// The question asks for a maximum, a minimum or a median, the result has it, and the answer opens with the mean beside it.
    fn gives_mean_for_extreme(&self, index: usize) -> bool {
        let own = &self.evidence.series[index];
        let asks_for = |list: WordList| list.contains_any(&self.asked_words);
        let prose = self.cues.prose;
        // As in "the longest delay was 19 minutes".
        let before = self.scope.words.start..self.cues.figure.start;
        let is_the_extreme = [WordList::Copula, WordList::Of, WordList::To]
            .iter()
            .any(|&list| self.cues.follow(list));
        let mut ends = before.filter_map(|index| superlative_at(prose, index));
        let stated = ends.next_back().filter(|_| is_the_extreme);
        let is_asked_for = |other: &Series| {
            let (list, end) = match other.meaning.aggregate() {
                Some(Function::Max) => (WordList::MaxWord, End::Highest),
                Some(Function::Min) => (WordList::MinWord, End::Lowest),
                Some(Function::Median) => (WordList::MedianWord, End::Either),
                _ => return false,
            };
            other.meaning.sources == own.meaning.sources
                && (asks_for(list) || (stated == Some(end) && end != End::Either))
        };
        self.is_first_figure
            && own.is_mean()
            && !asks_for(WordList::MeanWord)
            && !self.cues.sentence_has(WordList::MeanWord)
            && self.evidence.series.iter().any(is_asked_for)
    }
}
