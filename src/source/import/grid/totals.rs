//! Tells rows of totals from data. A label is not enough, since Total is a company too: the figures must add up.

use super::classes::{Class, Classes};
use super::row::Row;
use crate::domain::RemarkKind;
use crate::domain::text::{folded_words, is_among};
use crate::source::import::cell::{Cell, Mark};

/// A total of totals reaches back past the groups inside it.
const REMEMBERED_GROUPS: usize = 200;

#[derive(Clone, Copy, Default)]
struct Sum {
    /// With a decimal point, and with a decimal comma.
    values: [f64; 2],
    terms: u64,
}

pub struct Totals {
    sums: Vec<Sum>,
    /// The sums at the top, and after each row of totals.
    starts: Vec<Vec<Sum>>,
    /// The columns of text, codes and dates.
    labels: Vec<usize>,
    has_rows: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Label {
    /// « Moyenne », or « Somme », which is also a département.
    Weak,
    /// « Total Nord »
    Partial,
    Exact,
}

pub fn label(text: &str) -> Option<Label> {
    let bytes = text.as_bytes();
    let has = |part: Option<&[u8]>, word: &str| part.is_some_and(|part| part.eq_ignore_ascii_case(word.as_bytes()));
    let may_start =
        ["tota", "sous", "subt", "sub-", "ense", "somm", "moye", "aver"].iter().any(|cue| has(bytes.get(..4), cue));
    let may_end = has(bytes.get(bytes.len().saturating_sub(5)..), "total") || text.ends_with('計');
    if !(may_start || may_end) || text.len() > 80 {
        return None;
    }
    let words = folded_words(text);
    let is_total = |word: &String| is_among(word, "total totaux totals totale subtotal 合計 小計 総計");
    let is_qualifier = |word: &String| is_among(word, "sous sub grand general generale ht ttc");
    if !words.iter().any(is_total) {
        return matches!(&words[..], [word] if is_among(word, "ensemble somme moyenne average")).then_some(Label::Weak);
    }
    Some(if words.iter().all(|word| is_total(word) || is_qualifier(word)) { Label::Exact } else { Label::Partial })
}

impl Totals {
    pub fn new(classes: &Classes, named: impl Fn(usize) -> bool) -> Self {
        let sums = vec![Sum::default(); classes.columns.len()];
        let labels = (0..sums.len()).filter(|&index| classes.get(index) != Class::Number && named(index)).collect();
        Self { starts: vec![sums.clone()], sums, labels, has_rows: false }
    }

    pub fn add(&mut self, row: &Row) {
        self.has_rows = true;
        for (sum, cell) in self.sums.iter_mut().zip(&row.cells) {
            if let Cell::Number(number) = cell {
                let value = number.value(Mark::Point);
                sum.values[0] += value;
                sum.values[1] += if number.is_ambiguous() { number.value(Mark::Comma) } else { value };
                sum.terms += u64::from(number.digits != 0);
            }
        }
    }

    pub fn end_group(&mut self) {
        if self.starts.len() > REMEMBERED_GROUPS {
            self.starts.remove(1);
        }
        self.starts.push(self.sums.clone());
    }

    /// `None` for a row of data.
    pub fn judge(&self, row: &Row, classes: &Classes) -> Option<RemarkKind> {
        let texts = row.cells.iter().enumerate().filter(|(_, cell)| matches!(cell, Cell::Text));
        let found = texts.filter_map(|(index, _)| Some((label(row.text(index))?, index))).max();
        let is_empty = |index: &&usize| matches!(row.cell(**index), Cell::Empty);
        let empty = self.labels.iter().filter(is_empty).count();
        let Some((label, place)) = found else {
            // With no label, only a row that names less than usual, and whose every figure is a sum.
            let is_bare = empty > 0 && empty + 1 >= self.labels.len();
            let mut starts = self.starts.first().into_iter().chain(self.starts.last());
            return (is_bare && starts.any(|start| self.adds_up(row, start, None))).then_some(RemarkKind::Totals);
        };
        let others = self.labels.iter().filter(|index| **index != place).count();
        let is_thin = classes.get(place) != Class::Text
            || (empty > 0
                && empty * 2 >= others
                && self.labels.iter().filter(|index| **index > place).all(|index| is_empty(&index)));
        if self.starts.iter().any(|start| self.adds_up(row, start, Some(if is_thin { 1 } else { 2 }))) {
            Some(RemarkKind::Totals)
        } else if is_thin && self.has_rows && (label != Label::Weak || empty == others) {
            Some(RemarkKind::UnprovenTotals)
        } else {
            let leads = label == Label::Partial && row.text(place).to_lowercase().starts_with("total ");
            (label == Label::Exact || leads).then_some(RemarkKind::MaybeTotals)
        }
    }

    /// With `least_terms`, half of the figures are enough, since a row of totals may hold rates and averages too.
    fn adds_up(&self, row: &Row, start: &[Sum], least_terms: Option<u64>) -> bool {
        let (mut figures, mut sums, mut terms) = (0, 0, 0);
        for ((cell, sum), start) in row.cells.iter().zip(&self.sums).zip(start) {
            let Cell::Number(number) = cell else { continue };
            let is_sum = |(index, mark): (usize, Mark)| {
                let (value, expected) = (number.value(mark), sum.values[index] - start.values[index]);
                (value - expected).abs() <= (value.abs() * 1e-3).min(0.051).max(value.abs() * 1e-9)
            };
            figures += 1;
            if [Mark::Point, Mark::Comma].into_iter().enumerate().any(is_sum) {
                sums += 1;
                terms = terms.max(sum.terms - start.terms);
            }
        }
        match least_terms {
            Some(least) => sums * 2 >= figures && terms >= least,
            None => sums == figures && terms >= if figures > 1 { 2 } else { 3 },
        }
    }
}
