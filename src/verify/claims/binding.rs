//! Binds a figure to the cell that its words name: the row, the column, the aggregate and the sign.

use super::cues::Cues;
use super::direction::{DirectionKind, direction_at};
use super::evidence::{Evidence, Point};
use super::named::{Named, Subject};
use super::prose::{Opening, Part};
use super::quantity::{Match, Quantity};
use super::scope::Scope;
use super::superlative::superlative_at;
use crate::domain::Function;
use crate::language::lexicon::WordList;
use crate::language::units::Dimension;
use crate::sql::analysis::Form;

/// A longer answer goes into the rows one by one.
const MAX_WORDS_OF_SHORT_ANSWER: usize = 40;
/// A figure that this many different cells round to could come from any of them, or from none.
const AMBIGUOUS_CELLS: usize = 4;

/// A figure, with all that its text says about it.
pub struct Statement<'a> {
    pub quantity: Quantity,
    pub cues: Cues<'a>,
    pub scope: Scope<'a>,
    pub evidence: &'a Evidence,
    /// The plain words of the question.
    pub asked_words: Vec<&'a str>,
    /// Names and periods apart, the answer has no figure before it.
    pub is_first_figure: bool,
    pub is_only_figure: bool,
}

#[derive(Clone, Copy)]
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
            && !self.names_shorter_period(point)
            && !self.gives_all_years_for_one(point)
            && !self.names_other_aggregate(point.series)
            && !self.hides_running_total(point)
            && !self.has_other_sign(point)
    }

    /// Whether the figure is written with a unit that its cell does not have.
    pub fn misreads_unit_of(&self, point: Point) -> bool {
        let value = self.evidence.value(point).unwrap_or_default();
        let series = &self.evidence.series[point.series];
        self.quantity.unit.is_some() && self.quantity.matches(value, series, true).is_none()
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
        let is_next_in_list = prose.is(clause.words.start, WordList::And)
            && clause.words.start + 1 == self.cues.figure.start
            && !series[previous.series].is_class()
            && !prose.has(self.cues.sentence.clone(), WordList::Between);
        let adds_detail =
            is_short_aside || is_next_in_list || prose.is(clause.words.start, WordList::With);
        let follows_figure = index > 0 && prose.clauses[index - 1].has_figure;
        let names_no_row =
            prose.named_in(clause.words.clone()).next().is_none() && self.scope.is_sure();
        let values = &series[previous.series].values;
        let is_certain = values
            .iter()
            .filter(|&value| *value == values[previous.row])
            .count()
            == 1;
        // In « 7 177 $ contre 3 632 $, avec 17 clients contre 8 », the details come in pairs too.
        let next = prose.clauses.get(index + 1);
        let is_set_against_next = next.is_some_and(|next| {
            let is_link = prose.is(next.words.start, WordList::Reference)
                || prose.is(next.words.start, WordList::And);
            is_link && prose.starts_figure(next.words.start + 1)
        });
        let is_detail = is_other_column
            && adds_detail
            && !self.cues.starts_range()
            && !is_set_against_next
            && follows_figure
            && clause.header.is_none();
        is_detail && names_no_row && is_certain && previous.row != point.row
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

    /// The sum of all the years is not that of « en 2025 ».
    fn gives_all_years_for_one(&self, point: Point) -> bool {
        let evidence = self.evidence;
        let prose = self.cues.prose;
        if !evidence.rows_of(point.series).is_of_all_years {
            return false;
        }
        let mut periods = prose
            .named_in(self.cues.sentence.clone())
            .filter(|named| named.is_period());
        let (Some(year), None) = (periods.next(), periods.next()) else {
            return false;
        };
        evidence.series[point.series].meaning.aggregates == [Function::Sum]
            && !evidence.tags(point).when.is_set()
            && matches!(year.subject, Subject::Periods(first, last) if first == last && first.year.is_some())
            && self.scope.words.contains(&year.words.start)
            && prose.follows(year.words.start, WordList::During)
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

    /// Whether a budget is what is said to be above or below, as in « le budget dépasse les ventes de 5 k€ ».
    pub fn is_about_target(&self) -> bool {
        let prose = self.cues.prose;
        let mut words = self.scope.words.clone();
        let direction = words.find(|&index| direction_at(prose, index).is_some());
        let end = direction.unwrap_or(usize::MAX).min(self.cues.figure.start);
        prose.has(self.scope.words.start..end, WordList::Target)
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
            DirectionKind::Comparison => series.is_gap_to_target() && !self.is_about_target(),
        };
        is_signed && value != 0.0 && direction.is_up != (value > 0.0)
    }
}
