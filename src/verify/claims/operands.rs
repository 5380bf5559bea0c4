//! What a calculation may rest on: the cells and the groups of rows that the text around a figure points to.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::binding::Statement;
use super::evidence::{Evidence, Point};
use super::named::Named;
use super::series::{Series, Tags};
use crate::domain::Operation;
use crate::language::lexicon::{self, WordList};
use crate::language::units::Unit;
use crate::language::when::When;

/// More cells than this are taken as a group, and not one by one.
const MAX_CELLS: usize = 8;
const MAX_SERIES: usize = 8;
/// The first rows that an answer may add up without saying how many.
const USUAL_TOPS: [usize; 5] = [2, 3, 4, 5, 10];
/// A result this small has no row that the answer is not about.
const FEW_ROWS: usize = 3;

#[derive(Clone)]
pub struct Operand {
    pub value: f64,
    /// `None` for a figure that comes from no result.
    pub series: Option<usize>,
    /// The unit of such a figure.
    pub unit: Option<Unit>,
    pub rows: Vec<usize>,
    pub shape: Shape,
    /// What all its rows are about.
    pub tags: Tags,
    /// The sentence cites it or names it.
    pub is_in_sight: bool,
}

impl Operand {
    pub fn figure(value: f64) -> Self {
        Self {
            value,
            series: None,
            unit: None,
            rows: Vec::new(),
            shape: Shape::Figure,
            tags: Tags::default(),
            is_in_sight: false,
        }
    }

    pub fn is_sum(&self) -> bool {
        matches!(
            self.shape,
            Shape::Group(Operation::Sum) | Shape::Whole(Operation::Sum)
        )
    }

    /// Whether the other is a sum of rows that include its own.
    pub fn is_part_of(&self, whole: &Self) -> bool {
        let is_in_whole = |row| whole.rows.binary_search(row).is_ok();
        self.series == whole.series
            && (self.shape == Shape::Cell || self.is_sum())
            && whole.is_sum()
            && self.rows.iter().all(is_in_whole)
    }

    /// Whether it is made from all the rows of a result that was cut.
    pub fn is_cut_total(&self, evidence: &Evidence) -> bool {
        let is_cut = |series| evidence.rows_of(series).is_cut;
        matches!(self.shape, Shape::Whole(_)) && self.series.is_some_and(is_cut)
    }

    pub fn points(&self) -> Vec<Point> {
        let point = |&row: &usize| {
            Some(Point {
                series: self.series?,
                row,
            })
        };
        self.rows.iter().filter_map(point).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Cell,
    /// Of some of the rows.
    Group(Operation),
    /// Of all the rows.
    Whole(Operation),
    /// Another figure of the text.
    Figure,
    /// The length of a period.
    Constant,
}

/// How far from the figure its operands are looked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Near,
    Far,
}

/// What the text around a figure holds.
#[derive(Default)]
pub struct Surroundings<'a> {
    /// The cells that its sentence cites, the nearest first.
    pub cited: Vec<Point>,
    /// Those of the sentences before, or of the list that follows if there are none.
    pub cited_earlier: Vec<Point>,
    /// Those that it cites after the figure, which may be its parts.
    pub cited_next: Vec<Point>,
    pub named: Vec<&'a Named>,
    /// In the sentence before, and in the question.
    pub named_earlier: Vec<&'a Named>,
    /// Figures nearby that have a source and are no cell.
    pub figures: Vec<Operand>,
    /// The small numbers of its sentence and of the question, such as the five of « les cinq premiers ».
    pub counts: Vec<usize>,
    /// A figure nearby is a ratio, so that this one may be the same ratio for another row.
    pub has_ratio: bool,
    /// The question asks for a difference.
    pub asks_gap: bool,
    /// The question gives a quantity, such as a number of guests, that a price may be multiplied by.
    pub asks_what_if: bool,
}

#[derive(Default)]
pub struct Operands {
    /// What the figure is about.
    pub subjects: Vec<Operand>,
    /// What it may be set against.
    pub others: Vec<Operand>,
}

impl Operands {
    pub fn gather(statement: &Statement, around: &Surroundings, reach: Reach) -> Self {
        let mut operands = Self::default();
        let evidence = statement.evidence;
        let selected = |series: usize| -> Vec<usize> {
            let points = evidence
                .points(series)
                .filter(|&point| statement.scope.selects(&evidence.tags(point)));
            points.map(|point| point.row).collect()
        };
        // The series that the sentence names or cites come first, and then the latest.
        let words = statement.cues.words();
        let mut all_series: Vec<_> = (0..evidence.series.len()).rev().collect();
        all_series.sort_by_key(|&series| {
            let is_cited = around.cited.iter().any(|point| point.series == series);
            (
                !evidence.series[series].is_named_by(&words),
                !is_cited,
                Reverse(evidence.series[series].result),
                series,
            )
        });
        for series in all_series.into_iter().take(MAX_SERIES) {
            let gatherer = Gatherer {
                statement,
                around,
                reach,
                series,
                all: evidence.points(series).map(|point| point.row).collect(),
            };
            if evidence.series[series].is_class() {
                operands
                    .subjects
                    .extend(gatherer.weighted_means(&gatherer.all, Shape::Whole));
            } else {
                gatherer.add_to(&mut operands, selected(series));
            }
        }
        operands.subjects.extend(around.figures.iter().cloned());
        operands
    }
}

struct Gatherer<'a> {
    statement: &'a Statement<'a>,
    around: &'a Surroundings<'a>,
    reach: Reach,
    series: usize,
    /// The rows that have a value.
    all: Vec<usize>,
}

impl Gatherer<'_> {
    fn evidence(&self) -> &Evidence {
        self.statement.evidence
    }

    fn tags(&self, row: usize) -> Tags {
        self.evidence().tags(Point {
            series: self.series,
            row,
        })
    }

    fn add_to(&self, operands: &mut Operands, selected: Vec<usize>) {
        let scope = &self.statement.scope;
        let is_named = !selected.is_empty() && selected.len() < self.all.len();
        let in_sentence = self.rows_in(&self.around.cited, &self.around.named);
        let earlier = self.rows_in(&self.around.cited_earlier, &self.around.named_earlier);

        let mut subject_rows = match (is_named && scope.is_sure(), in_sentence.is_empty()) {
            (true, _) => selected.clone(),
            _ if self.all.len() <= FEW_ROWS => self.all.clone(),
            (false, false) => [
                &in_sentence[..],
                if self.reach == Reach::Far || self.statement.cues.direction().is_some() {
                    &earlier
                } else {
                    &[]
                },
            ]
            .concat(),
            (false, true) => earlier.clone(),
        };
        if !is_named
            && (subject_rows.is_empty()
                || (self.reach == Reach::Far && in_sentence.is_empty())
                || !scope.is_sure())
        {
            subject_rows.extend(self.landmarks());
        }
        subject_rows.retain(|&row| !scope.excludes(&self.tags(row)));
        // In « en retrait de 3 % sur 2024 », the row that is named after the figure is not its subject.
        if scope
            .asserted()
            .all(|named| named.words.start > self.statement.cues.figure.start)
        {
            subject_rows.extend(self.rows_in(&self.around.cited, &[]));
        }
        let subject_rows = without_repeats(subject_rows);
        operands.subjects.extend(self.cells(&subject_rows));

        let mut other_rows = [&in_sentence[..], &earlier].concat();
        other_rows.extend(
            subject_rows
                .iter()
                .take(MAX_CELLS)
                .flat_map(|&row| self.neighbours(row)),
        );
        if self.reach == Reach::Far || self.all.len() <= FEW_ROWS {
            other_rows.extend(self.landmarks());
        }
        other_rows.retain(|row| {
            !subject_rows
                .iter()
                .take(MAX_CELLS)
                .any(|subject| subject == row)
        });
        operands
            .others
            .extend(self.cells(&without_repeats(other_rows)));

        let mut groups = vec![selected.clone(), self.rows_in(&self.around.cited_next, &[])];
        for named in scope.asserted() {
            let mut rows = self.rows_named(named);
            rows.retain(|row| selected.contains(row));
            groups.push(rows);
        }
        if !is_named || !scope.is_sure() {
            let cited_lately = [&self.around.cited[..], &self.around.cited_earlier].concat();
            groups.extend([
                in_sentence.clone(),
                earlier.clone(),
                self.rows_in(&cited_lately, &[]),
            ]);
            groups.extend(
                [&self.around.cited, &self.around.cited_earlier]
                    .map(|cited| self.rows_in(cited, &[])),
            );
            groups.extend(
                self.around
                    .named
                    .iter()
                    .chain(&self.around.named_earlier)
                    .map(|named| self.rows_named(named))
                    .filter(|_| !is_named),
            );
        }
        groups.extend(self.runs(if is_named { &selected } else { &self.all }));
        if self.statement.cues.sentence_has(WordList::OtherRow)
            || self.statement.cues.sentence_has(WordList::Excluding)
        {
            let mut listed = vec![in_sentence, earlier];
            listed.extend(self.runs(&self.all));
            groups.extend(listed.iter().map(|listed| {
                self.all
                    .iter()
                    .copied()
                    .filter(|row| !listed.contains(row))
                    .collect()
            }));
        }
        if let [row] = selected[..]
            && self.statement.cues.have(WordList::RunningTotal)
        {
            let up_to_row: Vec<_> = self
                .all
                .iter()
                .copied()
                .filter(|&other| other <= row)
                .collect();
            operands
                .subjects
                .extend(self.totals(&up_to_row, Shape::Group));
        }
        if !is_named && self.reach == Reach::Far {
            groups.extend(self.subtotals());
        }
        operands.subjects.extend(self.groups(groups));
        let named = self.around.named.iter().chain(&self.around.named_earlier);
        let mut other_groups: Vec<_> = named
            .flat_map(|named| self.groups_like(named, &selected))
            .collect();
        other_groups.push(self.same_part_of_previous_year(&selected));
        operands.others.extend(self.groups(other_groups));

        let wholes = self.totals(&self.all, Shape::Whole);
        // After a few of its rows, the sum of a result that was cut means nothing unless the text asks for it.
        let cues = &self.statement.cues;
        let cites_some = self
            .around
            .cited
            .iter()
            .any(|point| point.series == self.series);
        let adds_up = cues.sentence_has(WordList::Together)
            || cues.sentence_has(WordList::Listed)
            || cues.have(WordList::SumWord)
            || !self.around.counts.is_empty();
        let is_stray = self.evidence().rows_of(self.series).is_cut && cites_some && !adds_up;
        if (!is_named || self.may_be_whole()) && !is_stray {
            operands.subjects.extend(wholes);
        } else {
            operands.others.extend(wholes);
        }
    }

    /// As the second figure of « Lyon en a 112 sur 246 » is, though its clause names a row.
    fn may_be_whole(&self) -> bool {
        let cues = &self.statement.cues;
        cues.follow(WordList::OutOf)
            || cues.prose.has(cues.before.clone(), WordList::Reference)
            || cues.have(WordList::SumWord) && !self.around.cited.is_empty()
            || !self.statement.scope.is_sure()
    }

    /// The rows of this result that are cited, or that are named one by one.
    fn rows_in(&self, cited: &[Point], named: &[&Named]) -> Vec<usize> {
        let series = &self.evidence().series;
        let result = series[self.series].result;
        let cited = cited
            .iter()
            .filter(|point| series[point.series].result == result);
        let mut rows: Vec<_> = cited.map(|point| point.row).collect();
        for named in named {
            let matching = self.rows_named(named);
            if matching.len() <= MAX_CELLS && matching.len() < self.all.len() {
                rows.extend(matching);
            } else if let (Some(&first), Some(&last), true) =
                (matching.first(), matching.last(), named.is_range())
            {
                rows.extend([first, last]);
            }
        }
        rows.retain(|&row| series[self.series].values[row].is_some());
        without_repeats(rows)
    }

    fn rows_named(&self, named: &Named) -> Vec<usize> {
        self.all
            .iter()
            .copied()
            .filter(|&row| named.matches(&self.tags(row)))
            .collect()
    }

    /// The rows that a name covers, and those of them that have the names of the selected rows.
    fn groups_like(&self, named: &Named, selected: &[usize]) -> [Vec<usize>; 2] {
        let rows = self.rows_named(named);
        let shared = self.shared_tags(selected).names;
        let mut alike = rows.clone();
        alike.retain(|&row| {
            shared
                .iter()
                .all(|name| self.tags(row).names.contains(name))
        });
        [rows, alike]
    }

    fn same_part_of_previous_year(&self, selected: &[usize]) -> Vec<usize> {
        let mut wanted = self.shared_tags(selected);
        let Some(year) = &mut wanted.when.year else {
            return Vec::new();
        };
        *year -= 1;
        let is_wanted = |&row: &usize| {
            let tags = self.tags(row);
            tags.when.is_within(wanted.when)
                && wanted.names.iter().all(|name| tags.names.contains(name))
        };
        self.all.iter().copied().filter(is_wanted).collect()
    }

    /// The rows that a row is usually compared with: those beside it, the first, and its own earlier periods.
    fn neighbours(&self, row: usize) -> Vec<usize> {
        let own = self.tags(row);
        let position = self.all.partition_point(|&other| other < row);
        let mut rows: Vec<_> = [position.checked_sub(1), Some(position + 1), Some(0)]
            .into_iter()
            .filter_map(|position| self.all.get(position?).copied())
            .collect();
        if own.when.is_set() {
            let alike = self
                .all
                .iter()
                .copied()
                .map(|other| (self.tags(other), other));
            let earlier = alike.filter(|(tags, _)| tags.names == own.names && tags.when < own.when);
            rows.extend(
                earlier
                    .max_by_key(|(tags, _)| tags.when)
                    .map(|(_, other)| other),
            );
            rows.extend(self.same_part_of_previous_year(&[row]));
        }
        rows
    }

    /// The rows that an answer may speak of without naming them: the first two, the last two and the extremes.
    fn landmarks(&self) -> Vec<usize> {
        let by_value = self.by_value(&self.all);
        let ends = |rows: &[usize], count: usize| {
            [
                &rows[..count.min(rows.len())],
                &rows[rows.len().saturating_sub(count)..],
            ]
            .concat()
        };
        [ends(&self.all, 2), ends(&by_value, 1)].concat()
    }

    /// The largest first.
    fn by_value(&self, rows: &[usize]) -> Vec<usize> {
        let values = &self.evidence().series[self.series].values;
        let mut sorted = rows.to_vec();
        sorted.sort_by(|&one, &other| {
            values[other]
                .unwrap_or_default()
                .total_cmp(&values[one].unwrap_or_default())
        });
        sorted
    }

    /// The rows of each year, half year, quarter or label, where there are few of those.
    fn subtotals(&self) -> Vec<Vec<usize>> {
        let keys: [fn(When) -> When; 3] = [
            |when| When {
                year: when.year,
                ..When::default()
            },
            |when| When {
                quarter: None,
                month: None,
                day: None,
                ..when
            },
            |when| When {
                month: None,
                day: None,
                ..when
            },
        ];
        let mut partitions = vec![BTreeMap::<_, Vec<usize>>::new(); keys.len() + 1];
        for &row in &self.all {
            let tags = &self.evidence().rows_of(self.series).tags[row];
            for (partition, key) in partitions.iter_mut().zip(keys) {
                partition
                    .entry((key(tags.when), None))
                    .or_default()
                    .push(row);
            }
            partitions[keys.len()]
                .entry((When::default(), tags.names.first().copied()))
                .or_default()
                .push(row);
        }
        partitions.retain(|partition| partition.len() <= MAX_CELLS);
        partitions
            .into_iter()
            .flat_map(BTreeMap::into_values)
            .collect()
    }

    /// The first, the last and the largest few of some rows.
    fn runs(&self, rows: &[usize]) -> Vec<Vec<usize>> {
        let mut lengths = self.around.counts.clone();
        if self.reach == Reach::Far && self.statement.cues.sentence_has(WordList::Together) {
            lengths.extend(USUAL_TOPS);
        }
        lengths.retain(|&length| length < rows.len());
        let largest = self.by_value(rows);
        let run = |length: usize| {
            [
                &rows[..length],
                &rows[rows.len() - length..],
                &largest[..length],
            ]
            .map(<[usize]>::to_vec)
        };
        without_repeats(lengths).into_iter().flat_map(run).collect()
    }

    fn cells(&self, rows: &[usize]) -> Vec<Operand> {
        let values = &self.evidence().series[self.series].values;
        let cell = |&row: &usize| Some(self.operand(values[row]?, &[row], Shape::Cell));
        rows.iter().take(MAX_CELLS).filter_map(cell).collect()
    }

    fn groups(&self, mut groups: Vec<Vec<usize>>) -> Vec<Operand> {
        groups.retain(|rows| rows.len() > 1 && rows.len() < self.all.len());
        groups.iter_mut().for_each(|rows| rows.sort_unstable());
        let groups = without_repeats(groups);
        groups
            .iter()
            .flat_map(|rows| self.totals(rows, Shape::Group))
            .collect()
    }

    /// The sum and the mean of some rows, where they mean something.
    fn totals(&self, rows: &[usize], shape: fn(Operation) -> Shape) -> Vec<Operand> {
        let series = &self.evidence().series[self.series];
        let cues = &self.statement.cues;
        if rows.len() < 2 {
            return Vec::new();
        }
        let sum: f64 = rows.iter().filter_map(|&row| series.values[row]).sum();
        let mut totals = Vec::new();
        if series.is_additive() {
            totals.push(self.operand(sum, rows, shape(Operation::Sum)));
        }
        let is_per_row = cues.sentence_has(WordList::Ratio) && series.is_additive();
        if is_per_row || cues.sentence_has(WordList::MeanWord) || cues.have(WordList::Approximately)
        {
            totals.push(self.operand(sum / rows.len() as f64, rows, shape(Operation::Mean)));
        }
        totals.extend(self.weighted_means(rows, shape));
        totals
    }

    /// The overall mean or rate of rows that each have their own, and a count.
    fn weighted_means(&self, rows: &[usize], shape: fn(Operation) -> Shape) -> Vec<Operand> {
        let all_series = &self.evidence().series;
        let series = &all_series[self.series];
        if series.is_additive() && !series.is_class() {
            return Vec::new();
        }
        let is_weight = |other: &&Series| {
            other.result == series.result && other.column != series.column && other.is_count()
        };
        let mean = |weights: &Series| {
            let weighted = rows
                .iter()
                .filter_map(|&row| series.values[row].zip(weights.values[row]));
            let (sum, weight) = weighted.fold((0.0, 0.0), |(sum, total), (value, weight)| {
                (sum + value * weight, total + weight)
            });
            self.operand(sum / weight, rows, shape(Operation::WeightedMean))
        };
        all_series
            .iter()
            .find(is_weight)
            .map(mean)
            .into_iter()
            .collect()
    }

    fn operand(&self, value: f64, rows: &[usize], shape: Shape) -> Operand {
        let tags = self.shared_tags(rows);
        let is_cited = |point: &Point| point.series == self.series && rows == [point.row];
        let is_named = |named: &&Named| {
            named.matches(&tags) && !named.is_range() && self.rows_named(named) == rows
        };
        Operand {
            value,
            series: Some(self.series),
            unit: None,
            rows: rows.to_vec(),
            shape,
            is_in_sight: self.all.len() == 2
                || self.around.cited.iter().any(is_cited)
                || self.around.named.iter().any(is_named),
            tags,
        }
    }

    fn shared_tags(&self, rows: &[usize]) -> Tags {
        let mut all_tags = rows.iter().map(|&row| self.tags(row));
        let mut shared = all_tags.next().unwrap_or_default();
        for tags in all_tags {
            shared.names.retain(|name| tags.names.contains(name));
            shared.when = shared.when.shared_with(tags.when);
        }
        shared
    }
}

/// The number from two to ten that a word spells, or the small one that it writes in digits.
pub fn small_count(word: &str) -> Option<usize> {
    const MAX_DIGITS: usize = 2;
    let in_digits = word
        .parse()
        .ok()
        .filter(|&count| count > 1 && word.len() <= MAX_DIGITS);
    lexicon::small_number(word).or(in_digits)
}

fn without_repeats<T: PartialEq>(items: Vec<T>) -> Vec<T> {
    let mut distinct = Vec::new();
    for item in items {
        if !distinct.contains(&item) {
            distinct.push(item);
        }
    }
    distinct
}
