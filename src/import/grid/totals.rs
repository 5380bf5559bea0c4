//! Tells rows of totals from data. A label is not enough, since Total is a company too. Nor is a sum, since 1 + 2 = 3.

use super::classes::{Class, Classes};
use super::roles::Roles;
use super::row::{Row, RowFormula};
use super::summary_labels::SummaryLabel;
use super::sums::{Gap, Sums};
use super::total_labels::{TotalLabel, may_contain_label};
use crate::import::cell::Cell;

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Data,
    /// Its figures are the sums of rows above it.
    Total,
    /// Its figures add up, but may do so by chance. It is a total only if no data follows it.
    TotalIfLast,
    /// It is labelled as a total and names nothing else, but its figures do not add up.
    UnprovenTotal,
    /// The same, but it could be a record with gaps. It is a total only if no data follows it.
    UnprovenTotalIfLast,
    /// It is a mean, a tax or a balance.
    Summary,
    /// The same, if no data follows it.
    SummaryIfLast,
    /// It has some sign of a total, and could as well be data.
    MaybeTotal,
    /// It has such a sign, and the person has said that it is data.
    KeptByChoice,
}

/// What a row names, other than the group of the rows above it. From the weakest sign of a record to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Identity {
    Nothing,
    Name,
    /// A number, a code or a date.
    Identifier,
}

pub struct Totals<'a> {
    classes: &'a Classes,
    roles: &'a Roles,
    sums: Sums<'a>,
    /// For each dimension, the latest text that a record gave it.
    latest_texts: Vec<String>,
    has_rows: bool,
    /// No record has come since the last row that was left out or held back.
    follows_summary: bool,
    /// That row was held back.
    is_holding: bool,
}

impl<'a> Totals<'a> {
    pub fn new(classes: &'a Classes, roles: &'a Roles) -> Self {
        Self {
            classes,
            roles,
            sums: Sums::new(&roles.measures),
            latest_texts: vec![String::new(); roles.dimensions.len()],
            has_rows: false,
            follows_summary: false,
            is_holding: false,
        }
    }

    pub fn add(&mut self, records: &[Row]) {
        self.has_rows = true;
        self.follows_summary = false;
        self.is_holding = false;
        self.sums.add(records);
        for (latest, &column) in self.latest_texts.iter_mut().zip(&self.roles.dimensions) {
            if let Some(row) = records.iter().rfind(|row| !row.is_empty_at(column)) {
                row.text(column).clone_into(latest);
            }
        }
    }

    pub fn end_group(&mut self) {
        self.follows_summary = true;
        self.is_holding = false;
        self.sums.end_group();
    }

    /// Notes that a row is held back as a likely summary.
    pub fn hold(&mut self) {
        self.is_holding = true;
        self.follows_summary = true;
    }

    pub fn gaps(&self, total: &Row) -> Vec<Gap> {
        self.sums.gaps(total)
    }

    /// Whether [`Self::judge`] finds the row to be data, whatever records are added before it.
    pub fn is_plainly_data(&self, row: &Row) -> bool {
        !self.follows_summary
            && row.style.formula.is_none()
            && !may_have_label(row)
            && self.names_a_record(row)
    }

    pub fn judge(&self, row: &Row) -> Verdict {
        let may_have_label = may_have_label(row);
        let label = may_have_label.then(|| strongest_label(row)).flatten();
        let verdict = match label {
            Some((label, column)) => self.judge_labelled(row, label, column),
            None => self.judge_unlabelled(row),
        };
        if verdict == Verdict::Total {
            return verdict;
        }
        // The last total of an invoice includes the tax that is held back.
        let is_plain_total = matches!(label, Some((TotalLabel::Plain, _)));
        if verdict == Verdict::MaybeTotal
            && is_plain_total
            && self.is_holding
            && self.sums.has_ended_a_group()
        {
            return Verdict::SummaryIfLast;
        }
        if (may_have_label || self.follows_summary)
            && let Some(verdict) = self.judge_summary(row)
        {
            return verdict;
        }
        match row.style.formula {
            Some(formula) => self.judge_formula(row, formula).unwrap_or(verdict),
            None => verdict,
        }
    }

    /// A row that works on other rows of its columns is no record, unless it has a date or an identifier.
    fn judge_formula(&self, row: &Row, formula: RowFormula) -> Option<Verdict> {
        if !self.has_rows || self.identity(row, None) == Identity::Identifier {
            return None;
        }
        match formula {
            RowFormula::Sum if self.sums.mostly_adding_up(row, 1).is_some() => Some(Verdict::Total),
            RowFormula::Sum => Some(Verdict::UnprovenTotal),
            // A margin or a rate could not be found again from the other rows.
            RowFormula::Other => Some(Verdict::MaybeTotal),
        }
    }

    /// Such a row needs its label, must name nothing else, and must stand where a summary does.
    fn judge_summary(&self, row: &Row) -> Option<Verdict> {
        let (label, label_column) = SummaryLabel::in_row(row)?;
        let is_bare = self.roles.dimensions.iter().all(|&column| {
            column == label_column
                || row.cell(column).is_blank()
                || matches!(row.cell(column), Cell::Moment(_))
        });
        let names_nothing =
            !row.has_date() && self.identity(row, Some(label_column)) == Identity::Nothing;
        match label {
            SummaryLabel::Balance if self.roles.is_ledger && is_bare => {
                let is_at_an_end = !self.has_rows || self.follows_summary;
                Some(if is_at_an_end {
                    Verdict::Summary
                } else {
                    Verdict::SummaryIfLast
                })
            }
            _ if !names_nothing || !self.has_rows => None,
            SummaryLabel::Statistic if self.sums.has_statistic(row) => {
                Some(match self.follows_summary {
                    true => Verdict::Summary,
                    false => Verdict::SummaryIfLast,
                })
            }
            _ => self.follows_summary.then_some(Verdict::SummaryIfLast),
        }
    }

    /// With no label, a row can be a total only if it lacks a key, and names one thing at most.
    fn names_a_record(&self, row: &Row) -> bool {
        self.count_empty_keys(row) == 0 || row.has_date() || self.count_names(row) > 1
    }

    fn judge_unlabelled(&self, row: &Row) -> Verdict {
        if self.names_a_record(row) {
            return Verdict::Data;
        }
        let empty_keys = self.count_empty_keys(row);
        if self.count_names(row) == 0
            && let Some(comparison) = self.sums.mostly_adding_up(row, 2)
        {
            // A record may well lack its only key, such as a sale to an unknown customer.
            return if empty_keys > 1 || comparison.is_beyond_chance() {
                Verdict::Total
            } else {
                Verdict::TotalIfLast
            };
        }
        let last_key = self.roles.keys.last();
        if last_key.is_some_and(|&column| row.is_empty_at(column))
            && let Some(comparison) = self.sums.wholly_adding_up(row)
        {
            return match self.identity(row, None) {
                Identity::Nothing => Verdict::Total,
                // It may say "total" in a language that the lexicon lacks.
                Identity::Name if comparison.is_beyond_chance() => Verdict::Total,
                Identity::Name | Identity::Identifier => Verdict::MaybeTotal,
            };
        }
        // Such as « Solde au 31/03 », where a date should be.
        let has_words_for_date = text_columns(row).any(|column| {
            self.classes.get(column) == Class::Date
                && !row.text(column).starts_with(char::is_numeric)
        });
        if has_words_for_date {
            Verdict::MaybeTotal
        } else {
            Verdict::Data
        }
    }

    fn judge_labelled(&self, row: &Row, label: TotalLabel, label_column: usize) -> Verdict {
        let keys = &self.roles.keys;
        let empty_keys = self.count_empty_keys(row);
        let other_keys = keys.len() - usize::from(keys.contains(&label_column));
        let mut later_keys = keys.iter().filter(|&&column| column > label_column);
        let names_little_else = empty_keys > 0
            && empty_keys * 2 >= other_keys
            && later_keys.all(|&column| row.is_empty_at(column))
            && !row.has_date();
        let is_label_misplaced = self.classes.get(label_column) != Class::Text;
        let is_unlike_data = is_label_misplaced || names_little_else;
        let identity = self.identity(row, Some(label_column));

        // A group of one row proves nothing, unless other groups have had their totals.
        let has_seen_totals = self.sums.has_ended_a_group();
        let min_terms = if is_unlike_data || has_seen_totals {
            1
        } else {
            2
        };
        if let Some(comparison) = self.sums.mostly_adding_up(row, min_terms) {
            return match (identity, label) {
                _ if comparison.is_beyond_chance() => Verdict::Total,
                (Identity::Nothing, _)
                    if !is_unlike_data
                        && (label == TotalLabel::Ambiguous
                            || !(comparison.has_only_sums() || has_seen_totals)) =>
                {
                    Verdict::TotalIfLast
                }
                (Identity::Nothing, _) => Verdict::Total,
                (Identity::Name, TotalLabel::Plain) => Verdict::TotalIfLast,
                (Identity::Name | Identity::Identifier, _) => Verdict::MaybeTotal,
            };
        }

        let is_label_convincing = match label {
            TotalLabel::Plain => true,
            // « Total Énergies » may only lack its town.
            TotalLabel::WithName => is_label_misplaced || has_seen_totals || empty_keys > 1,
            TotalLabel::Average => empty_keys == other_keys,
            TotalLabel::Ambiguous => false,
        };
        if is_unlike_data && is_label_convincing && identity == Identity::Nothing && self.has_rows {
            let is_bare = empty_keys > 1 && label != TotalLabel::WithName;
            return if is_bare || is_label_misplaced || has_seen_totals {
                Verdict::UnprovenTotal
            } else {
                Verdict::UnprovenTotalIfLast
            };
        }
        let reads_as_subtotal = label == TotalLabel::WithName
            && !row.has_date()
            && begins_or_ends_with_total(row.text(label_column));
        if label == TotalLabel::Plain || is_unlike_data || reads_as_subtotal {
            Verdict::MaybeTotal
        } else {
            Verdict::Data
        }
    }

    fn count_empty_keys(&self, row: &Row) -> usize {
        let keys = self.roles.keys.iter();
        keys.filter(|&&column| row.is_empty_at(column)).count()
    }

    fn count_names(&self, row: &Row) -> usize {
        let dimensions = self.roles.dimensions.iter();
        dimensions
            .filter(|&&column| !row.is_empty_at(column))
            .count()
    }

    fn identity(&self, row: &Row, label_column: Option<usize>) -> Identity {
        let dimensions = self.roles.dimensions.iter().zip(&self.latest_texts);
        dimensions
            .filter(|&(&column, latest)| Some(column) != label_column && row.text(column) != latest)
            .map(|(&column, _)| match row.cell(column) {
                Cell::Empty | Cell::Missing(_) => Identity::Nothing,
                Cell::Number(_) | Cell::Code | Cell::Moment(_) => Identity::Identifier,
                _ => Identity::Name,
            })
            .max()
            .unwrap_or(Identity::Nothing)
    }
}

fn may_have_label(row: &Row) -> bool {
    may_contain_label(row.fields.joined()) || row.first_text().starts_with('*')
}

/// The label, with its column.
pub fn strongest_label(row: &Row) -> Option<(TotalLabel, usize)> {
    text_columns(row)
        .filter_map(|column| Some((TotalLabel::of(row.text(column))?, column)))
        .max()
}

fn begins_or_ends_with_total(text: &str) -> bool {
    let text = text.to_lowercase();
    text.starts_with("total ") || text.ends_with(" total")
}

fn text_columns(row: &Row) -> impl Iterator<Item = usize> {
    (0..row.cells.len()).filter(|&column| matches!(row.cell(column), Cell::Text))
}
