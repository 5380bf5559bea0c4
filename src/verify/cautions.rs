//! Keeps, of all that the audit found, what bears on the answer as it stands.

use std::sync::Arc;

use super::audit::Finding;
use super::claims::{Checked, Cited};
use crate::domain::text::{clip, folded_words, one_line};
use crate::domain::{Caution, Doubt, Step};
use crate::language::lexicon::WordList;

const MAX_PASSAGE_BYTES: usize = 200;
/// More cautions of one kind would only hide the others.
const MAX_OF_ONE_KIND: usize = 3;

pub struct Answered<'a> {
    pub text: &'a str,
    pub checked: &'a Checked,
    pub steps: &'a [Arc<Step>],
    /// The steps that it rests on.
    pub cited: &'a [usize],
    /// One list for each step.
    pub findings: &'a [Vec<Finding>],
    /// A report shows all its rows, so every finding bears on it, whatever its text says.
    pub is_report: bool,
}

impl Answered<'_> {
    /// `ignored` holds the conditions of the question that no query applied.
    pub fn cautions(&self, ignored: impl Iterator<Item = Doubt>) -> Vec<Caution> {
        let Some(&first_step) = self.cited.first() else {
            return Vec::new();
        };
        let words = folded_words(&self.text.replace(['*', '_'], " "));
        let mut cautions: Vec<Caution> = Vec::new();
        for &step in self.cited {
            for finding in &self.findings[step] {
                let of_same_kind: Vec<_> = cautions
                    .iter()
                    .filter(|caution| caution.doubt.check() == finding.doubt.check())
                    .collect();
                let is_new = of_same_kind.len() < MAX_OF_ONE_KIND
                    && !of_same_kind
                        .iter()
                        .any(|caution| is_same_fault(&caution.doubt, &finding.doubt));
                let bears_on_text = || {
                    !is_acknowledged(&finding.doubt, &words) && self.rests_on(step, finding, &words)
                };
                if is_new && (self.is_report || bears_on_text()) {
                    cautions.push(Caution {
                        step,
                        doubt: finding.doubt.clone(),
                        row: finding.row,
                        rows_sql: finding.rows_sql.clone(),
                    });
                }
            }
        }
        let contradictions = self
            .checked
            .contradictions
            .iter()
            .take(MAX_OF_ONE_KIND)
            .map(|found| Doubt::Contradiction {
                objected: found.objected,
                passage: clip(
                    &one_line(&self.text[found.range.clone()].replace('*', "")),
                    MAX_PASSAGE_BYTES,
                )
                .into(),
            });
        let ignored = ignored.take(MAX_OF_ONE_KIND);
        cautions.extend(ignored.chain(contradictions).map(|doubt| Caution {
            step: first_step,
            doubt,
            row: None,
            rows_sql: None,
        }));
        cautions
    }

    fn rests_on(&self, step: usize, finding: &Finding, words: &[String]) -> bool {
        let in_step = |cited: &&Cited| cited.cell.step == step;
        let cited: Vec<_> = self.checked.cited.iter().filter(in_step).collect();
        let named: Vec<_> = self.checked.named.iter().filter(in_step).collect();
        if cited
            .iter()
            .any(|cited| finding.told_by.contains(&cited.cell.column))
        {
            return false;
        }
        let concerned: Vec<_> = if cited.is_empty() {
            named
                .iter()
                .filter(|named| finding.covers_row(named.cell.row))
                .collect()
        } else {
            cited
                .iter()
                .filter(|cited| finding.covers(cited.cell))
                .collect()
        };
        // With no figure and no name, the table is the answer.
        let is_table_alone = cited.is_empty() && named.is_empty();
        if !matches!(finding.doubt, Doubt::PartialPeriod { .. }) {
            // « Aucun jour en 2015 » rests on a row, with no figure.
            let is_cited = |row: usize| cited.iter().any(|cited| cited.cell.row == row);
            let is_only_named = finding.row.is_some_and(|row| {
                !is_cited(row) && named.iter().any(|named| named.cell.row == row)
            });
            return is_table_alone
                || !concerned.is_empty()
                || (is_only_named && WordList::Negation.contains_any(words));
        }
        if is_table_alone {
            return self.steps[step].table.rows.len() > 1 || finding.compares_periods;
        }
        let says_change = WordList::Rise.contains_any(words) || WordList::Fall.contains_any(words);
        let others = self.checked.cited.iter().chain(&self.checked.named);
        let is_set_against = |partial: &Cited, other: &Cited| {
            let is_other_row = other.cell.step == step && other.cell.row != partial.cell.row;
            let is_other_period =
                other.when.is_before(partial.when) || partial.when.is_before(other.when);
            is_other_period || (finding.has_own_periods && is_other_row)
        };
        concerned.iter().any(|partial| {
            let is_compared = says_change
                || finding.compares_periods
                || others.clone().any(|other| is_set_against(partial, other));
            is_compared && (partial.when.is_set() || finding.has_own_periods)
        })
    }
}

/// An answer that gives the warning itself needs no other.
fn is_acknowledged(doubt: &Doubt, words: &[String]) -> bool {
    let list = match doubt {
        Doubt::PartialPeriod { .. } => WordList::Incomplete,
        Doubt::MissingValues { .. } | Doubt::MissingExcluded { .. } => WordList::Unfilled,
        Doubt::DroppedRows { .. } => WordList::Unmatched,
        Doubt::OtherSpellings { .. } | Doubt::SplitSpellings { .. } => WordList::Spelling,
        _ => return false,
    };
    let pairs = words
        .array_windows()
        .map(|[one, next]| format!("{one}_{next}"));
    list.contains_any(words) || list.contains_any(pairs)
}

/// Several aggregates over one bad join make one caution.
pub fn is_same_fault(one: &Doubt, other: &Doubt) -> bool {
    use Doubt::*;
    match (one, other) {
        (
            RepeatedRows { table, joined, .. },
            RepeatedRows {
                table: other_table,
                joined: other_joined,
                ..
            },
        )
        | (
            DroppedRows { table, joined, .. },
            DroppedRows {
                table: other_table,
                joined: other_joined,
                ..
            },
        ) => table == other_table && joined == other_joined,
        (
            PartialPeriod { edge, day, .. },
            PartialPeriod {
                edge: other_edge,
                day: other_day,
                ..
            },
        ) => edge == other_edge && day == other_day,
        _ => one == other,
    }
}
