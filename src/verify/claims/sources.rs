//! Gathers everything that a figure may come from, and searches it in order.

use std::sync::Arc;

use super::cells::{Cells, Support};
use super::claim::Claim;
use super::dates;
use super::earlier::EarlierFigures;
use super::evidence::Evidence;
use super::stated::StatedFigures;
use crate::domain::text::folded_words;
use crate::domain::{DatePart, Doubt, Filter, FiscalStart, Operator, Origin, Step, Turn};
use crate::language::lexicon::WordList;
use crate::language::mentions::{Date, Mentioned, Number};
use crate::language::units::Unit;
use crate::language::when::iso_day;
use crate::language::{calendar, lexicon};
use crate::source::values::ValueIndex;
use crate::sql::analysis::{Analysis, Meaning};

/// Everything that a figure may come from.
#[derive(Clone, Default)]
pub struct Sources {
    pub(super) evidence: Evidence,
    /// The stored texts, which tell a name that a result lacks from any other word.
    pub(super) values: Arc<ValueIndex>,
    pub(super) question: String,
    cells: Cells,
    stated: StatedFigures,
    /// The numbers that the audit measured.
    measured: Vec<f64>,
    /// The numbers that the queries hold, in their conditions or elsewhere.
    constants: Vec<f64>,
    /// Those that they multiply or divide by.
    factors: Vec<f64>,
    /// The question or a query counts years from another month than January.
    has_fiscal_years: bool,
    asked_years: Vec<i16>,
    earlier: EarlierFigures,
}

impl Sources {
    pub fn set_fiscal_year(&mut self, start: Option<FiscalStart>, today: jiff::civil::Date) {
        self.evidence.fiscal_calendar = start.map(|start| (start, today));
    }

    pub fn set_question(&mut self, question: &str, values: Arc<ValueIndex>) {
        self.add_text(question, Origin::Message);
        self.has_fiscal_years |= WordList::Fiscal.contains_any(folded_words(question));
        self.question = question.into();
        self.values = values;
    }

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
                self.stated.add_text(&count.to_string(), Origin::Filter);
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
                    if comparison.part == Some(DatePart::Month)
                        && let Ok(month) = value.parse()
                    {
                        self.stated.add_month(month);
                        continue;
                    }
                    self.add_text(value, Origin::Filter);
                    // « Jusqu'au 31 mars » is how people say "before 1 April".
                    let same_bound = match (comparison.operator, iso_day(value)) {
                        (Operator::Below, Some(day)) => day.yesterday().ok(),
                        (Operator::Above, Some(day)) => day.tomorrow().ok(),
                        _ => None,
                    };
                    if let Some(day) = same_bound {
                        self.add_text(&day.to_string(), Origin::Filter);
                    }
                }
            }
            other => {
                for constant in other.constants() {
                    self.add_text(constant, Origin::Filter);
                }
            }
        }
    }

    /// Adds what the audit measured, which the answer may repeat as a warning.
    pub fn add_doubt(&mut self, doubt: &Doubt) {
        self.measured.extend(doubt.numbers());
        if let Doubt::PartialPeriod { day, .. } | Doubt::DateBound { day, .. } = doubt {
            self.add_text(day, Origin::Notes);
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

    /// Adds the result of the step at `index`. Only the rows that were read count, because almost any number has a
    /// match among a thousand rows. There is no analysis of a result that Python computed.
    pub fn add_result(
        &mut self,
        index: usize,
        step: &Step,
        rows_read: usize,
        analysis: Option<&Analysis>,
    ) {
        let columns = &step.table.columns;
        // A name such as `days_above_35` repeats a condition.
        for column in columns {
            self.add_text(&column.name.replace('_', " "), Origin::Filter);
        }
        for constant in analysis.iter().flat_map(|analysis| &analysis.constants) {
            self.constants.extend(constant.parse::<f64>());
        }
        for factor in analysis.iter().flat_map(|analysis| &analysis.factors) {
            // A power of ten only changes the scale.
            let value = factor.parse::<f64>().ok();
            self.factors
                .extend(value.filter(|value| value.log10().fract() != 0.0));
        }
        let meanings = match analysis {
            Some(analysis) => analysis.meanings(&step.table),
            None => Meaning::of_unknown_columns(columns),
        };
        self.has_fiscal_years |= meanings.iter().any(Meaning::is_custom_period);
        self.evidence
            .add(index, step, rows_read, &meanings, analysis);
        if !step.nothing_matched {
            self.cells.add(index, &step.table, rows_read, &meanings);
        }
    }

    /// Where a figure that is no measure comes from. `is_bare` says that it has no unit.
    pub(super) fn origin(&self, claim: &Claim, is_bare: bool, support: Support) -> Option<Origin> {
        let in_this_turn = match claim.value() {
            Mentioned::Number(number) => self.origin_of_number(claim, number, is_bare, support),
            Mentioned::Date(readings) => {
                let mut readings = readings.iter();
                readings.find_map(|date| self.origin_of_date(claim, date, support))
            }
            Mentioned::Time { hour, minute } => self.origin_of_time(*hour, *minute, support),
        };
        if in_this_turn.is_none() && self.earlier.is_repeated_by(claim) {
            return Some(Origin::Earlier);
        }
        in_this_turn
    }

    /// Whether the figure is a bound or a factor inside a query, as in `CASE WHEN delay > 15` and `hours / 7`.
    pub(super) fn is_constant_of_a_query(&self, claim: &Claim) -> bool {
        let readings = claim.number().map_or(&[][..], |number| &number.readings);
        let is_among = |known: &[f64], scale: f64| {
            readings
                .iter()
                .any(|own| known.contains(&(own.value * scale)))
        };
        let is_bound = claim.bound().is_some() || claim.follows(WordList::Within);
        // « 5 minutes » may be `300` in the query.
        let seconds =
            Unit::starting(claim.text_after()).filter(|(unit, _)| unit.is_like(Unit::MINUTE));
        let is_in_seconds = seconds.is_some_and(|(unit, _)| is_among(&self.constants, unit.factor));
        is_among(&self.factors, 1.0)
            || (is_bound && is_among(&self.constants, 1.0))
            || (is_in_seconds && claim.states_a_condition())
    }

    fn origin_of_number(
        &self,
        claim: &Claim,
        number: &Number,
        is_bare: bool,
        support: Support,
    ) -> Option<Origin> {
        let in_cells = || self.cells.find_number(claim, number, is_bare, support);
        let in_texts = || self.stated.find_number(claim, number);
        let Some(year) = number.year() else {
            let is_measured = || {
                self.measured.iter().any(|&value| claim.could_mean(value))
                    && claim.is_in_a_warning()
            };
            return in_cells()
                .or_else(in_texts)
                .or_else(|| is_measured().then_some(Origin::Notes));
        };
        let suggested = || self.may_suggest(year).then_some(Origin::Notes);
        // The year that was asked about stays the person's, even if a row has it too.
        let asked = in_texts().filter(|origin| *origin == Origin::Message);
        asked.or_else(in_cells).or_else(in_texts).or_else(suggested)
    }

    fn origin_of_date(&self, claim: &Claim, date: &Date, support: Support) -> Option<Origin> {
        let origin = dates::origin(claim, date, &self.cells, &self.stated, support);
        // As in « l'exercice 2024/25 (avril 2024 à mars 2025) ».
        let bounds_fiscal_year =
            self.has_fiscal_years && dates::may_start_or_end_month(date) && claim.is_in_a_range();
        origin.or(bounds_fiscal_year.then_some(Origin::Filter))
    }

    /// Until there is a result, the model may offer the year before or after one that was asked about.
    fn may_suggest(&self, year: i16) -> bool {
        let has_rows = self
            .evidence
            .results
            .iter()
            .any(|rows| !rows.tags.is_empty());
        let mut asked_years = self.asked_years.iter();
        !has_rows && asked_years.any(|asked| asked.abs_diff(year) == 1)
    }

    fn origin_of_time(&self, hour: i8, minute: i8, support: Support) -> Option<Origin> {
        let as_written = Mentioned::Time { hour, minute };
        // "2:05 PM" is 14:05.
        let after_noon = Mentioned::Time {
            hour: hour + 12,
            minute,
        };
        let is_bound_of_query = minute == 0 && self.constants.contains(&hour.into());
        let is_same = |known: &Mentioned| *known == as_written || *known == after_noon;
        self.cells
            .find_date_or_time(support, is_same)
            .or_else(|| self.stated.find(is_same))
            .or(is_bound_of_query.then_some(Origin::Filter))
    }
}
