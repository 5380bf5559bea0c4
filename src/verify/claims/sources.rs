//! Gathers everything that a figure may come from, and searches it in order.

use super::cells::Cells;
use super::claim::Claim;
use super::earlier::EarlierFigures;
use super::row_counts::RowCounts;
use super::stated::StatedFigures;
use super::{arithmetic, dates};
use crate::domain::text::folded_words;
use crate::domain::{DatePart, Figure, Filter, Origin, Step, Turn};
use crate::language::mentions::{Mentioned, Number, mentions, overlap};
use crate::language::{calendar, lexicon};
use crate::sql::prose::sql_ranges;

/// Everything that a figure may come from.
#[derive(Clone, Default)]
pub struct Sources {
    cells: Cells,
    stated: StatedFigures,
    row_counts: RowCounts,
    asked_years: Vec<i16>,
    earlier: EarlierFigures,
}

impl Sources {
    pub fn add_text(&mut self, text: &str, origin: Origin) {
        self.stated.add_text(text, origin);
        if origin != Origin::Message {
            return;
        }
        for word in folded_words(text) {
            if let Some(month) = calendar::month(&word) {
                self.stated.add_month(month);
            }
            // « Les cinq premières » may come back as « les 5 premières ».
            if let Some(count) = lexicon::small_number(&word) {
                self.row_counts.add_requested(count);
            }
        }
    }

    pub fn add_filter(&mut self, filter: &Filter) {
        match filter {
            Filter::AnyOf(parts) | Filter::AllOf(parts) | Filter::Part(parts) => {
                for part in parts {
                    self.add_filter(part);
                }
            }
            Filter::Comparison(comparison) => {
                for value in &comparison.values {
                    self.add_text(value, Origin::Filter);
                    if comparison.part == Some(DatePart::Month)
                        && let Ok(month) = value.parse()
                    {
                        self.stated.add_month(month);
                    }
                }
            }
            Filter::Sql(sql) => self.add_text(sql, Origin::Filter),
        }
    }

    /// Adds a year that the person asked about.
    pub fn add_asked_year(&mut self, year: i16) {
        self.add_text(&year.to_string(), Origin::Message);
        self.asked_years.push(year);
    }

    /// Adds the figures of earlier answers. `is_measure` tells whether a folded word names something that the data
    /// measures.
    pub fn add_earlier(
        &mut self,
        turns: &[Turn],
        question: &str,
        is_measure: &dyn Fn(&str) -> bool,
    ) {
        self.earlier = EarlierFigures::new(turns, question, is_measure);
    }

    /// Adds the result of the step at `index`. Only the rows that the model read count, because almost any number has
    /// a match among a thousand rows.
    pub fn add_result(&mut self, index: usize, step: &Step, rows_read: usize) {
        // A name such as `days_above_35` repeats a condition.
        for column in &step.table.columns {
            self.add_text(&column.name.replace('_', " "), Origin::Filter);
        }
        if !step.nothing_matched {
            self.cells.add(index, &step.table, rows_read);
            self.row_counts.add_result(&step.table);
        }
    }

    /// Every figure of a text, with its origin if it has one. Numbers in quoted SQL are not figures.
    pub fn check(&self, text: &str) -> Vec<Figure> {
        let quoted_sql = sql_ranges(text);
        let mut claims = Vec::new();
        for mention in mentions(text) {
            if !quoted_sql.iter().any(|sql| overlap(sql, &mention.range)) {
                claims.push(Claim::new(text, mention));
            }
        }
        let mut figures: Vec<_> = claims
            .iter()
            .map(|claim| Figure {
                range: claim.range(),
                origin: self.origin(claim),
            })
            .collect();
        arithmetic::mark_computed(&claims, &mut figures, &self.cells);
        figures
    }

    fn origin(&self, claim: &Claim) -> Option<Origin> {
        let in_this_turn = match claim.value() {
            Mentioned::Number(number) => self.origin_of_number(claim, number),
            Mentioned::Date(readings) => readings
                .iter()
                .find_map(|date| dates::origin(claim, date, &self.cells, &self.stated)),
            Mentioned::Time { hour, minute } => self.origin_of_time(claim, *hour, *minute),
        };
        if in_this_turn.is_none() && self.earlier.is_repeated_by(claim) {
            return Some(Origin::Earlier);
        }
        in_this_turn
    }

    fn origin_of_number(&self, claim: &Claim, number: &Number) -> Option<Origin> {
        let in_cells = || self.cells.find_number(claim, number);
        let in_texts = || self.stated.find_number(claim, number);
        // A year is the period that was asked about, even if some measurement happens to round to it.
        let found = if number.year().is_some() {
            in_texts().or_else(in_cells)
        } else {
            in_cells().or_else(in_texts)
        };
        if found.is_some() {
            return found;
        }
        if self.row_counts.support(claim, number) {
            return Some(Origin::RowCount);
        }
        if number.year().is_some_and(|year| self.may_suggest(year)) {
            return Some(Origin::Notes);
        }
        None
    }

    /// Until there is a result, the model may offer the year before or after one that was asked about.
    fn may_suggest(&self, year: i16) -> bool {
        self.cells.is_empty()
            && self
                .asked_years
                .iter()
                .any(|asked| asked.abs_diff(year) == 1)
    }

    fn origin_of_time(&self, claim: &Claim, hour: i8, minute: i8) -> Option<Origin> {
        let as_written = Mentioned::Time { hour, minute };
        // "2:05 PM" is 14:05.
        let after_noon = Mentioned::Time {
            hour: hour + 12,
            minute,
        };
        let is_same = |known: &Mentioned| *known == as_written || *known == after_noon;
        self.cells
            .find_date_or_time(claim, is_same)
            .or_else(|| self.stated.find(is_same))
    }
}
