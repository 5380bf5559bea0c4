//! Keeps the running sums of a table's measures, and compares a row's figures with them.

use super::row::Row;
use crate::import::cell::{ByMark, Cell, DecimalMark, Number};

/// A total of totals reaches back past the groups inside it.
const REMEMBERED_GROUPS: usize = 200;
/// A total may have been rounded, by a thousandth of itself at most and never by more than to one decimal.
const RELATIVE_ROUNDING: f64 = 1e-3;
const MAX_ROUNDING: f64 = 0.051;
/// The error of adding up floats, which grows with their sum.
const RELATIVE_FLOAT_ERROR: f64 = 1e-9;
/// 30 is often the sum of the rows above by chance, and 1,243 hardly ever.
const DIGITS_BEYOND_CHANCE: usize = 4;

/// « Moyenne » is also the size between two others.
const MIN_ROWS_OF_A_STATISTIC: u64 = 3;
const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];

/// The running sum of a column.
#[derive(Clone, Copy, Default)]
struct Sum {
    value: ByMark<f64>,
    /// How many numbers went into it, zeros apart.
    terms: u64,
    /// The same, zeros included.
    count: u64,
}

/// How the sum of all the rows compares with one figure of a row of totals.
pub struct Gap {
    pub column: usize,
    /// By how much the sum exceeds the figure. It is zero if they agree.
    pub excess: f64,
    /// A figure that is nowhere near the sum may be a mean or a rate.
    pub is_near: bool,
}

/// How a row's figures compare with the sums of a group of rows.
#[derive(Default)]
pub struct Comparison {
    figures: usize,
    matching_figures: usize,
    /// The most terms in any sum that a figure matches.
    terms: u64,
    /// The significant digits of the figures that match a sum of several terms.
    matching_digits: usize,
}

impl Comparison {
    pub fn has_only_sums(&self) -> bool {
        self.matching_figures == self.figures
    }

    pub fn is_beyond_chance(&self) -> bool {
        self.matching_digits >= DIGITS_BEYOND_CHANCE
    }
}

pub struct Sums<'a> {
    measures: &'a [usize],
    /// One for each measure.
    sums: Vec<Sum>,
    /// The lowest and the highest value of each measure.
    extremes: Vec<[f64; 2]>,
    /// The sums as they were at the top, and after each row of totals.
    group_starts: Vec<Vec<Sum>>,
}

impl<'a> Sums<'a> {
    pub fn new(measures: &'a [usize]) -> Self {
        let sums = vec![Sum::default(); measures.len()];
        Self {
            measures,
            extremes: vec![[f64::INFINITY, f64::NEG_INFINITY]; measures.len()],
            group_starts: vec![sums.clone()],
            sums,
        }
    }

    pub fn add(&mut self, rows: &[Row]) {
        let columns = self.sums.iter_mut().zip(&mut self.extremes);
        for ((sum, [lowest, highest]), &column) in columns.zip(self.measures) {
            for row in rows {
                let Cell::Number(number) = row.cell(column) else {
                    continue;
                };
                let value = number.value(DecimalMark::Point);
                *lowest = lowest.min(value);
                *highest = highest.max(value);
                sum.count += 1;
                sum.value.point += value;
                sum.value.comma += if number.is_ambiguous() {
                    number.value(DecimalMark::Comma)
                } else {
                    value
                };
                if number.digits != 0 {
                    sum.terms += 1;
                }
            }
        }
    }

    pub fn end_group(&mut self) {
        if self.group_starts.len() > REMEMBERED_GROUPS {
            // The top of the table stays, for the grand total.
            self.group_starts.remove(1);
        }
        self.group_starts.push(self.sums.clone());
    }

    pub fn has_ended_a_group(&self) -> bool {
        self.group_starts.len() > 1
    }

    /// Half of the figures are enough, since a row of totals may hold rates and averages too.
    pub fn mostly_adding_up(&self, row: &Row, min_terms: u64) -> Option<Comparison> {
        self.group_starts
            .iter()
            .map(|start| self.compare(row, start))
            .filter(|found| found.matching_figures * 2 >= found.figures && found.terms >= min_terms)
            .max_by_key(|found| found.matching_digits)
    }

    /// A stricter test: every figure must be a sum of the whole table, or of the last group.
    pub fn wholly_adding_up(&self, row: &Row) -> Option<Comparison> {
        let starts = [self.group_starts.first(), self.group_starts.last()];
        let starts = starts.into_iter().flatten();
        starts.map(|start| self.compare(row, start)).find(|found| {
            // A single figure is too often the sum of two others by chance.
            let min_terms = if found.figures > 1 { 2 } else { 3 };
            found.has_only_sums() && found.terms >= min_terms
        })
    }

    /// Whether one of the row's figures is the mean, the lowest or the highest of the rows above.
    pub fn has_statistic(&self, row: &Row) -> bool {
        self.measures.iter().enumerate().any(|(index, &column)| {
            let Cell::Number(number) = row.cell(column) else {
                return false;
            };
            let end = &self.sums[index];
            let is_extreme = self.extremes[index].contains(&number.value(DecimalMark::Point));
            let mut starts = self.group_starts.iter().map(|sums| &sums[index]);
            (is_extreme && end.count >= MIN_ROWS_OF_A_STATISTIC)
                || starts.any(|start| is_mean_between(number, start, end))
        })
    }

    /// One for each of the row's figures.
    pub fn gaps(&self, row: &Row) -> Vec<Gap> {
        let mut gaps = Vec::new();
        for (&column, sum) in self.measures.iter().zip(&self.sums) {
            let Cell::Number(number) = row.cell(column) else {
                continue;
            };
            let [with_point, with_comma] = MARKS.map(|mark| sum.value[mark] - number.value(mark));
            let excess = if is_sum_between(number, &Sum::default(), sum) {
                0.0
            } else if with_point.abs() <= with_comma.abs() {
                with_point
            } else {
                with_comma
            };
            gaps.push(Gap {
                column,
                excess,
                is_near: excess.abs() < number.value(DecimalMark::Point).abs(),
            });
        }
        gaps
    }

    fn compare(&self, row: &Row, group_start: &[Sum]) -> Comparison {
        let mut comparison = Comparison::default();
        for ((&column, end), start) in self.measures.iter().zip(&self.sums).zip(group_start) {
            let Cell::Number(number) = row.cell(column) else {
                continue;
            };
            comparison.figures += 1;
            if !is_sum_between(number, start, end) {
                continue;
            }
            let terms = end.terms - start.terms;
            comparison.matching_figures += 1;
            comparison.terms = comparison.terms.max(terms);
            if terms > 1 {
                comparison.matching_digits += significant_digits(number);
            }
        }
        comparison
    }
}

fn is_sum_between(number: &Number, start: &Sum, end: &Sum) -> bool {
    MARKS
        .into_iter()
        .any(|mark| is_total_of(number.value(mark), end.value[mark] - start.value[mark]))
}

/// Whether a figure is a sum, give or take its rounding.
pub fn is_total_of(figure: f64, sum: f64) -> bool {
    let rounding = (figure.abs() * RELATIVE_ROUNDING).min(MAX_ROUNDING);
    (figure - sum).abs() <= rounding.max(figure.abs() * RELATIVE_FLOAT_ERROR)
}

fn is_mean_between(number: &Number, start: &Sum, end: &Sum) -> bool {
    let count = end.count - start.count;
    count >= MIN_ROWS_OF_A_STATISTIC
        && MARKS.into_iter().any(|mark| {
            let mean = (end.value[mark] - start.value[mark]) / count as f64;
            let rounding = 10_f64.powi(-i32::from(number.scale(mark))) / 2.0;
            (number.value(mark) - mean).abs() <= rounding + mean.abs() * RELATIVE_FLOAT_ERROR
        })
}

fn significant_digits(number: &Number) -> usize {
    let digits = number.digits.unsigned_abs().to_string();
    digits.trim_end_matches('0').len()
}
