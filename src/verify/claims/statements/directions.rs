//! Checks trends, comparisons and multiples that are said in words.

use std::ops::Range;

use super::Reader;
use crate::language::lexicon::{self, WordList};
use crate::verify::claims::cues::{Direction, DirectionKind, direction_at};
use crate::verify::claims::evidence::Point;
use crate::verify::claims::named::{Named, Subject};
use crate::verify::claims::scope::Scope;
use crate::verify::claims::superlative::superlative_at;

/// A trend over more cells than this is not checked, since every pair of them is compared.
const MAX_POINTS_IN_TREND: usize = 120;
const WORDS_BEFORE_MULTIPLE: usize = 3;

impl Reader<'_> {
    pub(super) fn has_wrong_direction(
        &self,
        index: usize,
        direction: Direction,
        sentence: Range<usize>,
    ) -> bool {
        let prose = self.prose;
        let passage = self.passage_around(index);
        let is_other_direction = |other: usize| {
            direction_at(prose, other)
                .is_some_and(|other| other.kind == direction.kind && other.is_up != direction.is_up)
        };
        // A calculated change has had its direction checked, and a cause need not be in the rows.
        if self.has_calculation_in(passage.clone())
            || prose.has(sentence.start..index, WordList::Cause)
            || passage.clone().any(is_other_direction)
            || passage
                .clone()
                .any(|other| superlative_at(prose, other).is_some())
        {
            return false;
        }
        if self
            .cited_in(passage.clone())
            .iter()
            .any(|point| self.evidence.series[point.series].is_change())
        {
            return false;
        }
        if direction.kind == DirectionKind::Trend
            && self.breaks_steady_trend(index, direction, &sentence, &passage)
        {
            return true;
        }
        let pairs = match direction.kind {
            DirectionKind::Trend => self.pairs_in_time(index, sentence, passage),
            _ => self.pairs_compared(index, passage),
        };
        let goes_that_way = |&(subject, base): &(Point, Point)| {
            let (subject, base) = (self.evidence.value(subject), self.evidence.value(base));
            if direction.is_up {
                subject > base
            } else {
                subject < base
            }
        };
        let may_mean_better = |(point, _): &(Point, Point)| {
            prose.is(index, WordList::Improves) && !self.evidence.series[point.series].is_additive()
        };
        !pairs.is_empty()
            && !pairs
                .iter()
                .any(|pair| goes_that_way(pair) || may_mean_better(pair))
    }

    /// Whether the text says that every period or every row moves one way, and in each series one does not.
    fn breaks_steady_trend(
        &self,
        index: usize,
        direction: Direction,
        sentence: &Range<usize>,
        passage: &Range<usize>,
    ) -> bool {
        let prose = self.prose;
        let evidence = self.evidence;
        let clause = prose.clauses[prose.clause_of(index)].words.clone();
        let is_hedged = prose.has(sentence.clone(), WordList::Narrowing)
            || prose.has(sentence.clone(), WordList::Contrast);
        if !prose.has(clause.clone(), WordList::Steady) || is_hedged {
            return false;
        }
        let named: Vec<_> = prose.named_in(sentence.clone()).collect();
        let names: Vec<_> = prose
            .named_in(clause)
            .filter(|named| matches!(named.subject, Subject::Names(_)))
            .collect();
        let mut points: Vec<_> = self
            .series_in(passage.clone())
            .into_iter()
            .filter(|&series| !evidence.series[series].is_change())
            .flat_map(|series| evidence.points(series))
            .collect();
        points.retain(|&point| {
            names
                .iter()
                .all(|named| named.matches(&evidence.tags(point)))
        });
        // The periods that the sentence names are the ends of the trend.
        let is_period = |named: &&&Named| matches!(named.subject, Subject::Periods(..));
        let named_periods = points
            .iter()
            .map(|&point| evidence.tags(point))
            .filter(|tags| {
                named
                    .iter()
                    .filter(is_period)
                    .any(|named| named.matches(tags))
            });
        let ends: Vec<_> = named_periods.map(|tags| tags.when).collect();
        let (start, end) = (
            ends.iter().min(),
            ends.iter()
                .max()
                .filter(|&end| Some(end) != ends.iter().min()),
        );
        points.retain(|&point| {
            let when = evidence.tags(point).when;
            when.is_set()
                && start.is_none_or(|start| when >= *start)
                && end.is_none_or(|end| when <= *end)
        });
        points.sort_by_cached_key(|&point| (evidence.tags(point).names, evidence.tags(point).when));

        let mut measures = points
            .iter()
            .map(|point| &evidence.series[point.series])
            .take(MAX_POINTS_IN_TREND)
            .peekable();
        measures.peek().is_some()
            && measures.all(|measure| {
                let line: Vec<_> = points
                    .iter()
                    .copied()
                    .filter(|point| evidence.series[point.series].measures_same_as(measure))
                    .collect();
                line.array_windows().any(|&[earlier, later]| {
                    let (before, after) = (evidence.value(earlier), evidence.value(later));
                    let is_next = evidence
                        .tags(earlier)
                        .when
                        .is_before(evidence.tags(later).when)
                        && evidence.tags(earlier).names == evidence.tags(later).names;
                    is_next
                        && if direction.is_up {
                            after < before
                        } else {
                            after > before
                        }
                })
            })
    }

    /// The later and the earlier cell of each change that a trend could be about.
    fn pairs_in_time(
        &self,
        index: usize,
        sentence: Range<usize>,
        passage: Range<usize>,
    ) -> Vec<(Point, Point)> {
        let evidence = self.evidence;
        let prose = self.prose;
        let is_one_line = |later: Point, earlier: Point| {
            let (tags, earlier_tags) = (evidence.tags(later), evidence.tags(earlier));
            earlier_tags.when.is_before(tags.when)
                && tags.names == earlier_tags.names
                && evidence.series[later.series].measures_same_as(&evidence.series[earlier.series])
        };
        let pairs_among = |later: &[Point], earlier: &[Point]| -> Vec<_> {
            let all = later
                .iter()
                .flat_map(|&later| earlier.iter().map(move |&earlier| (later, earlier)));
            all.filter(|&(later, earlier)| is_one_line(later, earlier))
                .collect()
        };
        let is_only_trend = sentence
            .clone()
            .filter(|&other| {
                direction_at(prose, other).is_some_and(|found| found.kind == DirectionKind::Trend)
            })
            .count()
            == 1;
        // In « août tombe à 44 et décembre à 49 », the second figure is another fall.
        let next_statement = (index..sentence.end).find(|&other| prose.is(other, WordList::And));
        let reach = if is_only_trend {
            sentence.start..next_statement.unwrap_or(sentence.end)
        } else {
            passage.clone()
        };
        let cited = self.cited_in(reach);
        let mut pairs = pairs_among(&cited, &cited);
        let named_series = self.series_in(passage.clone());
        pairs.retain(|(later, _)| named_series.contains(&later.series));
        if !pairs.is_empty() {
            // « Avec un seul recul, en mai » is about May and the month before.
            for &later in self
                .cited_in(index..passage.end)
                .iter()
                .take(MAX_POINTS_IN_TREND)
            {
                let all: Vec<_> = evidence.points(later.series).collect();
                pairs.extend(
                    pairs_among(&[later], &all)
                        .into_iter()
                        .max_by_key(|&(_, earlier)| evidence.tags(earlier).when),
                );
            }
        }
        if !pairs.is_empty() || !is_only_trend {
            return pairs;
        }

        let scope = Scope::at(prose, index, evidence, self.asked);
        if !scope.is_sure() {
            return pairs;
        }
        let periods: Vec<_> = prose
            .named_in(sentence)
            .chain(self.asked.iter().copied())
            .filter(|named| matches!(named.subject, Subject::Periods(..)))
            .collect();
        let names: Vec<_> = scope
            .asserted()
            .filter(|named| matches!(named.subject, Subject::Names(_)))
            .collect();
        let mut points: Vec<_> = named_series
            .iter()
            .flat_map(|&series| evidence.points(series))
            .collect();
        points.retain(|&point| {
            evidence.tags(point).when.is_set()
                && (names.is_empty()
                    || names
                        .iter()
                        .any(|named| named.matches(&evidence.tags(point))))
        });
        if points.len() > MAX_POINTS_IN_TREND {
            return pairs;
        }
        let is_named = |point: &Point| {
            periods
                .iter()
                .any(|named| named.matches(&evidence.tags(*point)))
        };
        let named: Vec<_> = points.iter().copied().filter(is_named).collect();
        let previous = |later: Point| {
            pairs_among(&[later], &points)
                .into_iter()
                .max_by_key(|&(_, earlier)| evidence.tags(earlier).when)
        };
        // A named period is set against the one before it, against the other named ones, or starts the change.
        pairs = pairs_among(&named, &named);
        if pairs.is_empty() {
            pairs.extend(named.iter().filter_map(|&later| previous(later)));
            let starts: Vec<_> = named
                .iter()
                .copied()
                .filter(|&point| !scope.selects(&evidence.tags(point)) || previous(point).is_none())
                .collect();
            pairs.extend(pairs_among(&points, &starts));
        }
        if named.is_empty() {
            let is_last = |&later: &Point| pairs_among(&points, &[later]).is_empty();
            let last: Vec<_> = points.iter().copied().filter(is_last).collect();
            pairs = pairs_among(&last, &points);
        }
        pairs
    }

    /// The cells of the two rows in « Brest a reçu plus de pluie que Limoges ».
    fn pairs_compared(&self, index: usize, passage: Range<usize>) -> Vec<(Point, Point)> {
        let prose = self.prose;
        let evidence = self.evidence;
        let clause = prose.clauses[prose.clause_of(index)].words.clone();
        // Being ahead can mean being lower, as for a delay.
        if prose.is(index, WordList::Ahead) || prose.clauses[prose.clause_of(index)].has_figure {
            return Vec::new();
        }
        let bases: Vec<_> = prose
            .named_in(index..clause.end)
            .filter(|named| named.is_reference)
            .collect();
        let subjects: Vec<_> = prose
            .named_in(clause)
            .filter(|named| !named.is_reference)
            .collect();
        let mut pairs = Vec::new();
        let points: Vec<_> = self
            .series_in(passage)
            .into_iter()
            .flat_map(|series| evidence.points(series))
            .collect();
        let only = |wanted: &[&Named], unwanted: &[&Named]| -> Vec<Point> {
            let is_wanted = |&point: &Point| {
                let tags = evidence.tags(point);
                wanted
                    .iter()
                    .any(|named| named.matches(&tags) && !unwanted.is_empty())
                    && !unwanted.iter().all(|named| named.matches(&tags))
            };
            points
                .iter()
                .copied()
                .filter(is_wanted)
                .take(MAX_POINTS_IN_TREND)
                .collect()
        };
        for subject in only(&subjects, &bases) {
            let is_alike = |base: &Point| {
                *base != subject
                    && evidence.series[base.series]
                        .measures_same_as(&evidence.series[subject.series])
            };
            pairs.extend(
                only(&bases, &subjects)
                    .into_iter()
                    .filter(is_alike)
                    .map(|base| (subject, base)),
            );
        }
        pairs
    }

    /// Whether « le double » or "three times" overstates the ratio of the two cells that the sentence cites.
    pub(super) fn has_wrong_multiple(&self, sentence: Range<usize>) -> bool {
        /// « Près du double » is fair from this share of it.
        const NEARLY: f64 = 0.8;
        let prose = self.prose;
        let [one, other] = self.cited_in(sentence.clone())[..] else {
            return false;
        };
        let multiple_at = |index: usize| {
            let spelled = lexicon::small_number(&prose.words[index].folded)
                .filter(|_| prose.is(index + 1, WordList::TimesUnit));
            let named = [(WordList::Double, 2), (WordList::Triple, 3)]
                .into_iter()
                .find(|(list, _)| prose.is(index, *list));
            Some((index, spelled.or(named.map(|(_, factor)| factor))? as f64))
        };
        let Some((index, factor)) = sentence.clone().find_map(multiple_at) else {
            return false;
        };
        // After both figures, it may be about other rows or another measure.
        if self.cited_in(index..sentence.end).is_empty() {
            return false;
        }
        let before = index
            .saturating_sub(WORDS_BEFORE_MULTIPLE)
            .max(sentence.start)..index;
        let is_hedged = prose.has(sentence.clone(), WordList::Negation)
            || prose.has(before.clone(), WordList::LessBeforeThan);
        let names_other_rows = prose
            .named_in(sentence)
            .filter(|named| {
                !named.matches(&self.evidence.tags(one))
                    && !named.matches(&self.evidence.tags(other))
            })
            .count()
            > 0;
        let [one_value, other_value] =
            [one, other].map(|point| self.evidence.value(point).unwrap_or_default());
        let least = if prose.has(before, WordList::MoreBeforeThan) {
            factor
        } else {
            factor * NEARLY
        };
        let ratio = one_value.max(other_value) / one_value.min(other_value);
        one.series == other.series
            && !is_hedged
            && !names_other_rows
            && ratio > 0.0
            && ratio < least
    }
}
