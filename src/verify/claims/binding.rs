//! Binds a figure to the cell that its words name: the row, the column, the aggregate and the sign.

use super::cues::{Cues, DirectionKind};
use super::evidence::{Evidence, Point};
use super::named::{Named, Subject};
use super::prose::{Opening, Part};
use super::quantity::{Match, Quantity};
use super::scope::Scope;
use super::series::Series;
use super::superlative::superlative_at;
use crate::domain::Function;
use crate::language::lexicon::WordList;
use crate::language::units::Dimension;
use crate::sql::analysis::Form;

/// A longer answer goes into the rows one by one.
const MAX_WORDS_OF_SHORT_ANSWER: usize = 40;
/// A noun and the adjective that goes with it.
const WORDS_IN_NOUN: usize = 2;
/// A figure that this many different cells round to could come from any of them, or from none.
const AMBIGUOUS_CELLS: usize = 4;

/// A figure, with all that its text says about it.
pub struct Statement<'a> {
    pub quantity: Quantity,
    pub cues: Cues<'a>,
    pub scope: Scope<'a>,
    pub evidence: &'a Evidence,
}

pub enum Binding {
    Bound(Point, Match),
    /// The figure is in a cell, which is not the one that its words name.
    Contradicted,
    Unbound,
}

impl Statement<'_> {
    /// `previous` is the cell of the figure before, if it is in the same sentence.
    pub fn bind(&self, previous: Option<Point>) -> Binding {
        let evidence = self.evidence;
        let mut holders = Vec::new();
        for point in evidence.all_points() {
            let series = &evidence.series[point.series];
            let found = evidence.value(point).and_then(|value| {
                self.quantity
                    .matches(value, series, series.meaning.form == Form::Difference)
            });
            holders.extend(found.map(|found| (point, found)));
        }
        if holders.is_empty() {
            return Binding::Unbound;
        }
        holders.retain(|&(point, _)| self.agrees_with(point, previous));
        let words = self.cues.words();
        let is_ambiguous = |point: Point| {
            let in_column = holders
                .iter()
                .filter(|(other, _)| other.series == point.series);
            let mut values: Vec<_> = in_column
                .filter_map(|&(other, _)| evidence.value(other))
                .collect();
            values.sort_by(f64::total_cmp);
            values.dedup();
            let rows = &evidence.rows_of(point.series).tags;
            values.len() >= AMBIGUOUS_CELLS
                && self.scope.support(&rows[point.row]) == 0
                && !self.cues.have(WordList::Approximately)
        };
        let likeliest = holders.iter().copied().rev().max_by_key(|&(point, found)| {
            let series = &evidence.series[point.series];
            let is_in_same_row = previous.is_some_and(|previous| self.share_row(previous, point));
            let support = self.scope.support(&evidence.tags(point));
            (
                found == Match::AsItIs,
                support,
                series.is_named_by(&words),
                is_in_same_row,
                series.result,
            )
        });
        match likeliest {
            Some((point, _)) if is_ambiguous(point) => Binding::Unbound,
            Some((point, found)) => Binding::Bound(point, found),
            None => Binding::Contradicted,
        }
    }

    pub fn agrees_with(&self, point: Point, previous: Option<Point>) -> bool {
        !self.scope.excludes(&self.evidence.tags(point))
            && !self.leaves_its_row(point, previous)
            && !self.names_other_column(point.series, &[point.row])
            && !self.names_more_rows(point)
            && !self.names_other_aggregate(point.series)
            && !self.hides_running_total(point)
            && !self.has_other_sign(point)
    }

    fn share_row(&self, one: Point, other: Point) -> bool {
        let series = &self.evidence.series;
        series[one.series].result == series[other.series].result && one.row == other.row
    }

    /// In « 833 $ (21 clients) », the second figure is about the row of the first.
    fn leaves_its_row(&self, point: Point, previous: Option<Point>) -> bool {
        let Some(previous) = previous else {
            return false;
        };
        let prose = self.cues.prose;
        let index = prose.clause_of(self.cues.figure.start);
        let clause = &prose.clauses[index];
        let series = &self.evidence.series;
        let is_other_column = previous.series != point.series
            && series[previous.series].result == series[point.series].result;
        let is_short_aside =
            clause.opening == Opening::Parenthesis && clause.words.start == self.cues.figure.start;
        let adds_detail = is_short_aside || prose.is(clause.words.start, WordList::With);
        let follows_figure = index > 0 && prose.clauses[index - 1].has_figure;
        let names_no_row =
            prose.named_in(clause.words.clone()).next().is_none() && self.scope.is_sure();
        let values = &series[previous.series].values;
        let is_certain = values
            .iter()
            .filter(|&value| *value == values[previous.row])
            .count()
            == 1;
        let is_detail = is_other_column && adds_detail && follows_figure && clause.header.is_none();
        is_detail && names_no_row && is_certain && previous.row != point.row
    }

    /// Whether the words name another column than that of a figure which is made from these rows.
    pub fn names_other_column(&self, series: usize, rows: &[usize]) -> bool {
        let evidence = self.evidence;
        let own = &evidence.series[series];
        let prose = self.cues.prose;
        let around = self.cues.words();
        let leading = prose.plain(self.scope.words.clone());
        let is_beside = |other: &&Series| other.result == own.result && other.column != own.column;
        let after = &self.cues.after;
        let nouns = prose.plain(after.start..after.end.min(after.start + WORDS_IN_NOUN));
        // « 2 978 heures facturables » names the column of billable hours, though it has the name of all the hours too.
        let is_named_part = |other: &Series| {
            let has_own_condition = other.meaning.filters.len() > own.meaning.filters.len();
            let is_named = nouns.iter().any(|noun| {
                other.is_named_by(&[noun])
                    && !own.is_named_by(&[noun])
                    && !own.has_source_named_by(&[noun])
            });
            has_own_condition
                && is_named
                && other.measures_same_as(own)
                && rows.iter().any(|&row| other.values[row] != own.values[row])
        };
        if !self.cues.follow(WordList::OutOf)
            && evidence.series.iter().filter(is_beside).any(is_named_part)
        {
            return true;
        }
        if own.is_named_by(&around) || own.is_named_by(&leading) || own.has_source_named_by(&around)
        {
            return false;
        }
        // Of a count, only the noun after it says what is counted.
        let words = match self.quantity.unit {
            None if self.cues.table.is_empty() => prose.plain(self.cues.after.clone()),
            _ => around,
        };
        let is_money = self.quantity.unit.is_some_and(|unit| unit.is_money());
        let is_rival = |other: &Series| {
            let value: f64 = rows.iter().filter_map(|&row| other.values[row]).sum();
            // « 52 tickets sont en retard » names the whole that its figure is a part of.
            let may_be_whole = (!is_money && other.is_additive())
                || other.meaning.filters.len() < own.meaning.filters.len();
            let is_whole =
                may_be_whole && value >= self.quantity.value && !own.meaning.is_distinct_count;
            let is_other_aggregate = own.meaning.aggregate() != other.meaning.aggregate()
                && own.meaning.sources == other.meaning.sources;
            let is_derived =
                matches!(own.meaning.form, Form::Ratio | Form::Difference) || is_other_aggregate;
            let is_alike = other.may_have_unit_of(own) && other.is_share() == own.is_share();
            other.is_named_by(&words)
                && self.quantity.suits(other)
                && is_alike
                && !other.is_class()
                && !is_derived
                && !is_whole
        };
        evidence.series.iter().filter(is_beside).any(is_rival)
    }

    /// One month's figure is not that of « juillet et août ».
    fn names_more_rows(&self, point: Point) -> bool {
        use WordList::{
            Approximately, AsksGroups, Condition, Fall, Gap, Greater, Lesser, MeanWord, MinWord,
            OtherRow, Reference, Rise,
        };
        let evidence = self.evidence;
        let prose = self.cues.prose;
        let sentence = self.cues.sentence.clone();
        let is_about_one = [
            OtherRow,
            AsksGroups,
            MeanWord,
            MinWord,
            Rise,
            Fall,
            Gap,
            Reference,
            Condition,
            Greater,
            Lesser,
            Approximately,
        ];
        let figures = (0..prose.words.len())
            .take(MAX_WORDS_OF_SHORT_ANSWER)
            .filter(|&index| prose.parts[index] == Part::Figure(index));
        if !evidence.series[point.series].is_additive()
            || prose.words.len() > MAX_WORDS_OF_SHORT_ANSWER
            || figures.count() > 1
            || is_about_one
                .iter()
                .any(|list| self.cues.sentence_has(*list))
            || sentence
                .clone()
                .any(|index| superlative_at(prose, index).is_some())
        {
            return false;
        }
        let is_period = |named: &&Named| matches!(named.subject, Subject::Periods(..));
        let periods: Vec<_> = self.scope.asserted().filter(is_period).collect();
        let names_several = periods.len() > 1 || periods.iter().any(|named| named.is_range());
        let is_other_named = |other: Point| {
            let (own, theirs) = (evidence.tags(point), evidence.tags(other));
            evidence.value(other) != evidence.value(point)
                && own.names == theirs.names
                && self.scope.selects(&theirs)
        };
        names_several && self.scope.is_sure() && evidence.points(point.series).any(is_other_named)
    }

    /// The total so far is not the figure of its last period.
    fn hides_running_total(&self, point: Point) -> bool {
        let is_running = self.evidence.series[point.series].meaning.is_running_total;
        let says_so = [WordList::RunningTotal, WordList::SumWord, WordList::SoFar]
            .iter()
            .any(|list| self.cues.sentence_has(*list));
        let names_one_period = self.scope.selects(&self.evidence.tags(point))
            && !self.scope.asserted().any(Named::is_range);
        is_running
            && point.row > 0
            && names_one_period
            && !says_so
            && self.cues.table.is_empty()
            && self.cues.prose.sentences.len() == 1
    }

    /// A mean is not « le maximum », nor a maximum « le total ».
    fn names_other_aggregate(&self, series: usize) -> bool {
        let rows = self.evidence.rows_of(series);
        let series = &self.evidence.series[series];
        let meaning = &series.meaning;
        let Some(function) = meaning.aggregate().filter(|_| !meaning.is_rescaled) else {
            return false;
        };
        // In « en moyenne sur 412 factures », the word is not about the figure.
        if self.cues.follow(WordList::OutOf)
            || self
                .cues
                .prose
                .has(self.cues.before.clone(), WordList::Reference)
        {
            return false;
        }
        let prose = self.cues.prose;
        let mut words = prose.plain(self.cues.before.clone());
        words.extend(
            self.cues
                .table
                .iter()
                .flat_map(|range| prose.plain(range.clone())),
        );
        let mut after = self.cues.after.clone();
        let adverbial = after.find(|&index| {
            (prose.is(index, WordList::MeanWord) || prose.is(index, WordList::Total))
                && prose.is(index - 1, WordList::BeforeAggregate)
        });
        words.extend(adverbial.map(|index| prose.words[index].folded.as_str()));

        let kinds = [
            (WordList::MeanWord, &[Function::Avg][..]),
            (WordList::MedianWord, &[Function::Median]),
            (WordList::MaxWord, &[Function::Max]),
            (WordList::MinWord, &[Function::Min]),
            (WordList::AddsUp, &[Function::Sum, Function::Count]),
        ];
        let mut is_named_otherwise = false;
        for (list, functions) in kinds
            .into_iter()
            .filter(|(list, _)| list.contains_any(&words))
        {
            let is_extreme = matches!(list, WordList::MaxWord | WordList::MinWord);
            // Among several rows, the largest of any aggregate is a maximum. A record may be a low one.
            let may_be_extreme_row = is_extreme
                && (!rows.is_summary
                    || function == Function::Min && WordList::Record.contains_any(&words));
            if may_be_extreme_row
                || series.has_word(list)
                    && !(is_extreme
                        && function == Function::Avg
                        && !WordList::MeanWord
                            .contains_any(prose.plain(self.cues.sentence.clone())))
                || functions
                    .iter()
                    .any(|named| meaning.aggregates.contains(named))
            {
                return false;
            }
            is_named_otherwise = true;
        }
        let calls_it_extreme = self
            .scope
            .words
            .clone()
            .any(|index| superlative_at(prose, index).is_some());
        let is_mere_mean = rows.is_summary
            && function == Function::Avg
            && meaning.filters.is_empty()
            && self.evidence.results.len() == 1
            && !self.cues.sentence_has(WordList::MeanWord);
        is_named_otherwise || (calls_it_extreme && is_mere_mean)
    }

    fn has_other_sign(&self, point: Point) -> bool {
        let series = &self.evidence.series[point.series];
        let value = self.evidence.value(point).unwrap_or_default();
        let is_temperature = self
            .quantity
            .unit
            .is_some_and(|unit| unit.dimension == Dimension::Temperature);
        let Some(direction) = self.cues.direction() else {
            // « Une baisse de 3 °C » may state -3, but « il a fait 3 °C » does not.
            return is_temperature && value < 0.0 && !self.cues.sentence_has(WordList::Negative);
        };
        let is_signed = match direction.kind {
            DirectionKind::Sign => {
                series.is_change()
                    || is_temperature
                    || (direction.is_up && series.meaning.form != Form::Difference)
            }
            DirectionKind::Trend => series.is_change(),
            DirectionKind::Comparison => false,
        };
        is_signed && value != 0.0 && direction.is_up != (value > 0.0)
    }
}
