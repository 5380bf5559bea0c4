//! Tells rows of totals from data. A label is not enough, since Total is a company too: the figures must add up.

use std::sync::LazyLock;

use regex::Regex;

use super::classes::{Class, Classes};
use super::row::Row;
use crate::domain::RemarkKind;
use crate::domain::text::{folded_words, is_among};
use crate::import::cell::{Cell, Mark};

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
    /// « Somme », which is also a département.
    Weak,
    Average,
    /// « Total Nord »
    Partial,
    Exact,
}

/// A quick look at a whole row, which spares most from being read word by word.
fn may_have_label(text: &str) -> bool {
    // Plain alternatives are searched for several times faster than a pattern that ignores case.
    static CUES: LazyLock<Regex> = LazyLock::new(|| {
        let parts = "ota|ebnis|samt|Sum|sum|umul|semble|omme|oyenne|verage";
        Regex::new(&format!("{parts}|{}|計", parts.to_uppercase())).expect("a valid pattern")
    });
    CUES.is_match(text) || text.starts_with('*')
}

pub fn label(text: &str) -> Option<Label> {
    (text.len() <= 80 && may_have_label(text)).then_some(())?;
    let words = folded_words(text);
    let is_total = |word: &String| {
        is_among(
            word,
            "total totaux totals totale totaal subtotal ergebnis gesamtergebnis summe zwischensumme gesamtsumme gesamt insgesamt",
        ) || ["合計", "小計", "総計", "集計"]
            .iter()
            .any(|end| word.ends_with(end))
    };
    let is_qualifier =
        |word: &String| is_among(word, "sous sub grand general generale montant ht ttc");
    match &words[..] {
        _ if words.iter().any(is_total) => Some(
            if words
                .iter()
                .all(|word| is_total(word) || is_qualifier(word))
            {
                Label::Exact
            } else {
                Label::Partial
            },
        ),
        [word] if is_among(word, "moyenne average") => Some(Label::Average),
        [word] if is_among(word, "ensemble somme sum cumul") => Some(Label::Weak),
        [.., last] if last.ends_with('計') => Some(Label::Weak),
        // SAP's mark.
        [] => Some(Label::Weak),
        _ => None,
    }
}

impl Totals {
    pub fn new(classes: &Classes, named: impl Fn(usize) -> bool) -> Self {
        let sums = vec![Sum::default(); classes.columns.len()];
        let mut labels: Vec<_> = (0..sums.len())
            .filter(|&index| classes.get(index) != Class::Number && named(index))
            .collect();
        // Among numbers alone, the first is the key.
        labels.extend(
            (labels.is_empty() && sums.len() > 1)
                .then(|| (0..sums.len()).find(|&index| named(index)))
                .flatten(),
        );
        Self {
            starts: vec![sums.clone()],
            sums,
            labels,
            has_rows: false,
        }
    }

    pub fn add(&mut self, row: &Row) {
        self.has_rows = true;
        for (sum, cell) in self.sums.iter_mut().zip(&row.cells) {
            if let Cell::Number(number) = cell {
                let value = number.value(Mark::Point);
                sum.values[0] += value;
                sum.values[1] += if number.is_ambiguous() {
                    number.value(Mark::Comma)
                } else {
                    value
                };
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
        let texts = row
            .cells
            .iter()
            .enumerate()
            .filter(|(_, cell)| matches!(cell, Cell::Text))
            .map(|(index, _)| index);
        let labelled = may_have_label(row.fields.as_slice()).then(|| {
            texts
                .clone()
                .filter_map(|index| Some((label(row.text(index))?, index)))
                .max()
        });
        let is_empty = |index: &&usize| matches!(row.cell(**index), Cell::Empty);
        let empty = self.labels.iter().filter(is_empty).count();
        let is_dated = || row.cells.iter().any(|cell| matches!(cell, Cell::Moment(_)));
        let adds_up = |least_terms| {
            self.starts
                .iter()
                .any(|start| self.adds_up(row, start, least_terms))
        };
        let Some((label, place)) = labelled.flatten() else {
            // With no such word, only a row that names nothing, or only its group.
            if empty == 0 || empty + 1 < self.labels.len() || is_dated() {
                return None;
            }
            let names_its_group = self.labels.last().is_some_and(|last| is_empty(&last));
            let mut starts = self.starts.first().into_iter().chain(self.starts.last());
            if (empty == self.labels.len() && adds_up(Some(2)))
                || (names_its_group && starts.any(|start| self.adds_up(row, start, None)))
            {
                return Some(RemarkKind::Totals);
            }
            // « Solde au 31/03 », where a date should be.
            return texts
                .into_iter()
                .any(|index| {
                    classes.get(index) == Class::Date
                        && !row.text(index).starts_with(char::is_numeric)
                })
                .then_some(RemarkKind::MaybeTotals);
        };
        let others = self.labels.iter().filter(|index| **index != place).count();
        let is_last_label = self
            .labels
            .iter()
            .filter(|index| **index > place)
            .all(|index| is_empty(&index));
        let is_thin = classes.get(place) != Class::Text
            || (empty > 0 && empty * 2 >= others && is_last_label && !is_dated());
        // A group of one row proves nothing, unless other groups have had their totals.
        if adds_up(Some(if is_thin || self.starts.len() > 1 {
            1
        } else {
            2
        })) {
            Some(RemarkKind::Totals)
        } else if is_thin
            && self.has_rows
            && (label > Label::Average || (label == Label::Average && empty == others))
        {
            Some(RemarkKind::UnprovenTotals)
        } else {
            let text = row.text(place).to_lowercase();
            let is_placed_so = label == Label::Partial
                && !is_dated()
                && (text.starts_with("total ") || text.ends_with(" total"));
            (label == Label::Exact || is_thin || is_placed_so).then_some(RemarkKind::MaybeTotals)
        }
    }

    /// With `least_terms`, half of the figures are enough, since a row of totals may hold rates and averages too.
    fn adds_up(&self, row: &Row, start: &[Sum], least_terms: Option<u64>) -> bool {
        let (mut figures, mut sums, mut terms) = (0, 0, 0);
        for ((cell, sum), start) in row.cells.iter().zip(&self.sums).zip(start) {
            let Cell::Number(number) = cell else { continue };
            let is_sum = |(index, mark): (usize, Mark)| {
                let (value, expected) =
                    (number.value(mark), sum.values[index] - start.values[index]);
                (value - expected).abs() <= (value.abs() * 1e-3).min(0.051).max(value.abs() * 1e-9)
            };
            figures += 1;
            if [Mark::Point, Mark::Comma]
                .into_iter()
                .enumerate()
                .any(is_sum)
            {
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
