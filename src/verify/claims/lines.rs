//! The rows that have a value in one series, and the usual ways to pick some of them.

use std::collections::BTreeMap;

use super::evidence::{Evidence, Point};
use super::named::Named;
use super::series::{Series, Tags};
use crate::language::when::When;

/// A label with more values than this has no subtotals worth trying.
const MAX_SUBTOTALS: usize = 8;

pub struct Lines<'a> {
    evidence: &'a Evidence,
    pub index: usize,
    pub series: &'a Series,
    /// The rows that have a value.
    pub all: Vec<usize>,
    /// One for each row, with a value or not.
    tags: Vec<Tags>,
}

impl<'a> Lines<'a> {
    pub fn new(evidence: &'a Evidence, index: usize) -> Self {
        let series = &evidence.series[index];
        let tags = |row| evidence.tags(Point { series: index, row });
        Self {
            evidence,
            index,
            series,
            all: evidence.points(index).map(|point| point.row).collect(),
            tags: (0..series.values.len()).map(tags).collect(),
        }
    }

    pub fn tags(&self, row: usize) -> &Tags {
        &self.tags[row]
    }

    pub fn matching(&self, is_wanted: impl Fn(&Tags) -> bool) -> Vec<usize> {
        let rows = self.all.iter().copied();
        rows.filter(|&row| is_wanted(self.tags(row))).collect()
    }

    pub fn named(&self, named: &Named) -> Vec<usize> {
        self.matching(|tags| named.matches(tags))
    }

    /// The rows that these cells are in, whatever their columns.
    pub fn cited(&self, points: &[Point]) -> Vec<usize> {
        let is_here = |point: &&Point| {
            self.evidence.series[point.series].result == self.series.result
                && self.series.values[point.row].is_some()
        };
        let cited = points.iter().filter(is_here);
        cited.map(|point| point.row).collect()
    }

    /// The rows other than that of the unknown values, whose label is empty or says so.
    pub fn known(&self) -> Vec<usize> {
        let labels = &self.evidence.rows_of(self.index).tags;
        let is_known = |&row: &usize| {
            let mut names = labels[row].names.iter();
            labels[row] != Tags::default() && !names.any(|&name| self.evidence.names[name].is_blank)
        };
        self.all.iter().copied().filter(is_known).collect()
    }

    /// What all these rows are about.
    pub fn shared_tags(&self, rows: &[usize]) -> Tags {
        let mut all_tags = rows.iter().map(|&row| self.tags(row));
        let mut shared = all_tags.next().cloned().unwrap_or_default();
        for tags in all_tags {
            shared.names.retain(|name| tags.names.contains(name));
            shared.when = shared.when.shared_with(tags.when);
        }
        shared
    }

    /// The rows that are about the same as these, one year earlier.
    pub fn year_before(&self, rows: &[usize]) -> Vec<usize> {
        let mut wanted = self.shared_tags(rows);
        let Some(year) = &mut wanted.when.year else {
            return Vec::new();
        };
        *year -= 1;
        self.matching(|tags| tags.is_within(&wanted))
    }

    /// The rows that a row is usually compared with: those beside it, the first, and its own earlier periods.
    pub fn neighbours(&self, row: usize) -> Vec<usize> {
        let position = self.all.partition_point(|&other| other < row);
        let positions = [position.checked_sub(1), Some(position + 1), Some(0)];
        let beside = positions.into_iter().flatten();
        let mut rows: Vec<_> = beside
            .filter_map(|position| self.all.get(position).copied())
            .collect();

        let own = self.tags(row);
        let earlier = self.matching(|tags| tags.names == own.names && tags.when < own.when);
        let previous = earlier.into_iter().max_by_key(|&row| self.tags(row).when);
        rows.extend(previous);
        rows.extend(self.year_before(&[row]));
        rows
    }

    /// The rows that an answer may speak of without naming them: the first two, the last two and the extremes.
    pub fn landmarks(&self) -> Vec<usize> {
        let by_value = self.by_value(&self.all);
        let ends = self.all.iter().take(2).chain(self.all.iter().rev().take(2));
        let extremes = by_value.first().into_iter().chain(by_value.last());
        ends.chain(extremes).copied().collect()
    }

    /// The first, the last and the largest so many of some rows. There are none if that is all of them.
    pub fn runs(&self, rows: &[usize], length: usize) -> Vec<Vec<usize>> {
        if length >= rows.len() {
            return Vec::new();
        }
        vec![
            rows[..length].to_vec(),
            rows[rows.len() - length..].to_vec(),
            self.by_value(rows)[..length].to_vec(),
        ]
    }

    /// The largest first.
    fn by_value(&self, rows: &[usize]) -> Vec<usize> {
        let value = |row: usize| self.series.values[row].unwrap_or_default();
        let mut sorted = rows.to_vec();
        sorted.sort_by(|&one, &other| value(other).total_cmp(&value(one)));
        sorted
    }

    /// The rows of each year, half year, quarter or label, where there are few of those.
    pub fn subtotals(&self) -> Vec<Vec<usize>> {
        let quarter = |tags: &Tags| When {
            month: None,
            day: None,
            ..tags.when
        };
        let half = |tags: &Tags| When {
            quarter: None,
            ..quarter(tags)
        };
        let own_labels = &self.evidence.rows_of(self.index).tags;
        [
            self.partition(|row| self.tags(row).when.year),
            self.partition(|row| half(self.tags(row))),
            self.partition(|row| quarter(self.tags(row))),
            self.partition(|row| own_labels[row].names.first()),
            self.partition(|row| own_labels[row].names.last()),
        ]
        .concat()
    }

    fn partition<Key: Ord>(&self, key: impl Fn(usize) -> Key) -> Vec<Vec<usize>> {
        let mut parts: BTreeMap<Key, Vec<usize>> = BTreeMap::new();
        for &row in &self.all {
            parts.entry(key(row)).or_default().push(row);
        }
        if parts.len() > MAX_SUBTOTALS {
            return Vec::new();
        }
        let groups = parts.into_values().filter(|rows| rows.len() > 1);
        groups.collect()
    }
}
