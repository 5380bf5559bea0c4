//! Finds the changes over time that a word such as « progresse » can be about.

use super::Reader;
use super::directions::{Compared, MAX_COMPARED_CELLS};
use crate::language::lexicon::WordList;
use crate::verify::claims::direction::{Direction, direction_at};
use crate::verify::claims::evidence::Point;
use crate::verify::claims::named::Named;
use crate::verify::claims::scope::Scope;

impl Reader<'_> {
    /// Whether the text says that every period or every row moves one way, and in each measure one does not.
    pub(super) fn breaks_steady_trend(&self, index: usize, direction: Direction) -> bool {
        let prose = self.prose;
        let evidence = self.evidence;
        let hedges = [WordList::Narrowing, WordList::Contrast];
        if !prose.has(prose.clause_around(index), WordList::Steady)
            || prose.has_any(prose.sentence_around(index), &hedges)
        {
            return false;
        }
        let points = self.points_of_steady_trend(index);
        let turns_back = |&measure: &Point| {
            let mut line = points.clone();
            line.retain(|&point| evidence.measure_the_same(point, measure));
            line.array_windows().any(|&[base, subject]| {
                let step = Compared { subject, base };
                self.is_change(step) && self.goes(step, !direction.is_up)
            })
        };
        !points.is_empty() && points.iter().take(MAX_COMPARED_CELLS).all(turns_back)
    }

    /// By name, then in the order of time.
    fn points_of_steady_trend(&self, index: usize) -> Vec<Point> {
        let prose = self.prose;
        let evidence = self.evidence;
        let mut points = self.points_in(self.passage_around(index));
        points.retain(|&point| {
            let tags = evidence.tags(point);
            let mut names = prose.named_in(prose.clause_around(index));
            tags.when.is_set()
                && !evidence.series[point.series].is_change()
                && names.all(|named| !named.is_name() || named.matches(&tags))
        });

        // The periods that the sentence names are the ends of the trend.
        let in_sentence = prose.named_in(prose.sentence_around(index));
        let named = self.in_periods(&points, in_sentence.collect());
        let ends = named.iter().map(|&point| evidence.tags(point).when);
        let start = ends.clone().min();
        let end = ends.max().filter(|&end| Some(end) != start);
        points.retain(|&point| {
            let when = evidence.tags(point).when;
            start.is_none_or(|start| when >= start) && end.is_none_or(|end| when <= end)
        });
        points.sort_by_cached_key(|&point| {
            let tags = evidence.tags(point);
            (tags.names, tags.when)
        });
        points
    }

    /// The changes between the cells that the text cites, or else between the periods that it names.
    pub(super) fn changes_meant(&self, index: usize) -> Vec<Compared> {
        let prose = self.prose;
        let sentence = prose.sentence_around(index);
        let directions = sentence.filter_map(|other| direction_at(prose, other));
        let is_only_trend = directions.filter(|found| found.is_trend()).count() == 1;
        let cited = self.cited_changes(index, is_only_trend);
        // Each of several trends needs a subject of its own.
        let clause = prose.clause_around(index);
        let has_one_subject = self.evidence.series.len() == 1
            && self
                .evidence
                .results
                .iter()
                .all(|rows| rows.dimensions.is_empty())
            && self.cited.is_empty();
        let has_own_subject = prose.named_in(clause.start..index).any(Named::is_name);
        if cited.is_empty() && (is_only_trend || has_own_subject || has_one_subject) {
            return self.named_changes(index);
        }
        cited
    }

    fn cited_changes(&self, index: usize, is_only_trend: bool) -> Vec<Compared> {
        let sentence = self.prose.sentence_around(index);
        let passage = self.passage_around(index);
        // In « août tombe à 44 et décembre à 49 », the second figure is another fall.
        let next_statement = self.prose.find(index..sentence.end, WordList::And);
        let cited = if is_only_trend {
            self.cited_in(sentence.start..next_statement.unwrap_or(sentence.end))
        } else {
            self.cited_in(passage.clone())
        };
        let series = self.series_in(passage.clone());
        let mut changes = self.changes(&cited, &cited);
        changes.retain(|change| series.contains(&change.subject.series));
        if changes.is_empty() {
            return changes;
        }
        // « Avec un seul recul, en mai » is about May and the month before.
        let cited_after = self.cited_in(index..passage.end);
        for later in cited_after.into_iter().take(MAX_COMPARED_CELLS) {
            let column: Vec<_> = self.evidence.points(later.series).collect();
            changes.extend(self.change_since_previous(later, &column));
        }
        changes
    }

    fn named_changes(&self, index: usize) -> Vec<Compared> {
        let prose = self.prose;
        let evidence = self.evidence;
        let scope = Scope::at(prose, index, evidence, self.asked);
        let names: Vec<_> = scope.asserted().filter(|named| named.is_name()).collect();
        let mut points = self.points_in(self.passage_around(index));
        points.retain(|&point| {
            let tags = evidence.tags(point);
            let is_named = names.is_empty() || names.iter().any(|named| named.matches(&tags));
            tags.when.is_set() && is_named
        });
        // « Par rapport au précédent » leaves no doubt, if the rows are only periods.
        let is_against_previous = prose.has(prose.clause_around(index), WordList::EarlierAnswer)
            && evidence
                .results
                .iter()
                .all(|rows| rows.dimensions.is_empty());
        if !(scope.is_sure() || is_against_previous) || points.len() > MAX_COMPARED_CELLS {
            return Vec::new();
        }

        let in_sentence = prose.named_in(prose.sentence_around(index));
        let periods = in_sentence.chain(self.asked.iter().copied());
        let named = self.in_periods(&points, periods.collect());
        if named.is_empty() {
            let mut latest = points.clone();
            latest.retain(|&point| self.changes(&points, &[point]).is_empty());
            return self.changes(&latest, &points);
        }
        let mut changes = self.changes(&named, &named);
        if !changes.is_empty() {
            // In « après une hausse en 2024, il se tasse en 2025 », the rise is since 2023.
            let clause = prose.clause_around(index);
            if let [own] = prose.named_in(clause).as_slice()
                && !own.is_range()
                && (prose.follows(own.words.start, WordList::During) || own.words.end == index)
            {
                let in_period = self.in_periods(&points, vec![own]).into_iter();
                changes.extend(
                    in_period.filter_map(|point| self.change_since_previous(point, &points)),
                );
            }
            return changes;
        }
        // One period is set against the one before it, or starts the change.
        for point in named {
            let since_previous = self.change_since_previous(point, &points);
            changes.extend(since_previous);
            if since_previous.is_none() || !scope.selects(&evidence.tags(point)) {
                changes.extend(self.changes(&points, &[point]));
            }
        }
        changes
    }

    fn in_periods(&self, points: &[Point], mut named: Vec<&Named>) -> Vec<Point> {
        named.retain(|named| named.is_period());
        let is_named = |&point: &Point| {
            let tags = self.evidence.tags(point);
            named.iter().any(|named| named.matches(&tags))
        };
        points.iter().copied().filter(is_named).collect()
    }

    fn change_since_previous(&self, later: Point, earlier: &[Point]) -> Option<Compared> {
        let changes = self.changes(&[later], earlier).into_iter();
        changes.max_by_key(|change| self.evidence.tags(change.base).when)
    }

    pub(super) fn changes(&self, later: &[Point], earlier: &[Point]) -> Vec<Compared> {
        let mut pairs = Vec::new();
        for &subject in later {
            pairs.extend(earlier.iter().map(|&base| Compared { subject, base }));
        }
        pairs.retain(|&pair| self.is_change(pair));
        pairs
    }

    /// Whether the base is the same thing as the subject, at an earlier time.
    fn is_change(&self, pair: Compared) -> bool {
        let later = self.evidence.tags(pair.subject);
        let earlier = self.evidence.tags(pair.base);
        earlier.when.is_before(later.when)
            && earlier.names == later.names
            && self.evidence.measure_the_same(pair.subject, pair.base)
    }
}
