//! The figures of texts: the person's messages, the notes, and the conditions of queries.

use super::claim::Claim;
use crate::domain::Origin;
use crate::language::lexicon::WordList;
use crate::language::mentions::{Mentioned, Number, mentions};
use crate::language::units::Unit;

/// Numbers below this are so common that one matches by chance, unless the words around it agree too.
const SMALL_NUMBER_LIMIT: f64 = 100.0;

#[derive(Clone, Default)]
pub struct StatedFigures {
    figures: Vec<StatedFigure>,
    /// Months that were named on their own, with no day or year.
    months: Vec<i8>,
}

#[derive(Clone)]
struct StatedFigure {
    value: Mentioned,
    origin: Origin,
}

impl StatedFigures {
    pub fn add_text(&mut self, text: &str, origin: Origin) {
        for mention in mentions(text) {
            self.figures.push(StatedFigure {
                value: mention.value,
                origin,
            });
        }
    }

    pub fn add_month(&mut self, month: i8) {
        self.months.push(month);
    }

    pub fn names_month(&self, month: i8) -> bool {
        self.months.contains(&month)
    }

    pub fn find(&self, matches: impl Fn(&Mentioned) -> bool) -> Option<Origin> {
        best_origin(self.figures.iter().filter(|figure| matches(&figure.value)))
    }

    pub fn find_number(&self, claim: &Claim, number: &Number) -> Option<Origin> {
        // As in « mois 7 ».
        let is_month = |&month: &i8| number.integer() == Some(month.into());
        if claim.follows(WordList::MonthUnit) && self.months.iter().any(is_month) {
            return Some(Origin::Filter);
        }
        best_origin(
            self.figures
                .iter()
                .filter(|figure| figure.supports(claim, number)),
        )
    }
}

/// The person's own words are preferred. Otherwise the first figure wins.
fn best_origin<'a>(figures: impl Iterator<Item = &'a StatedFigure>) -> Option<Origin> {
    let origins: Vec<_> = figures.map(|figure| figure.origin).collect();
    if origins.contains(&Origin::Message) {
        return Some(Origin::Message);
    }
    origins.first().copied()
}

impl StatedFigure {
    fn supports(&self, claim: &Claim, claimed: &Number) -> bool {
        let stated = match &self.value {
            Mentioned::Number(number) => number,
            Mentioned::Date(dates) => return dates.iter().any(|date| claim.is_part_of(date)),
            Mentioned::Time { .. } => return false,
        };
        let needs_same_unit = is_small(stated) || Unit::starting(claim.text_after()).is_some();
        match self.origin {
            // The year 2024 is no source for « environ 2 000 € ».
            _ if stated.year().is_some() && !have_same_value(claimed, stated) => false,
            // « 35 villes » in the notes is no source for « 35 °C ».
            Origin::Notes if needs_same_unit && !have_same_unit(claimed, stated) => false,
            // A figure of the notes may be rounded only if the sentence says so.
            Origin::Notes if !claim.is_approximate() => have_same_value(claimed, stated),
            // The condition `> 35` is no source for « 35 jours ».
            Origin::Filter if is_small(stated) && !claim.states_a_condition() => false,
            _ => claim.could_mean_number(stated),
        }
    }
}

fn is_small(number: &Number) -> bool {
    number
        .readings
        .iter()
        .all(|reading| reading.value < SMALL_NUMBER_LIMIT)
}

fn have_same_value(one: &Number, other: &Number) -> bool {
    let is_value_of_other =
        |value: f64| other.readings.iter().any(|reading| reading.value == value);
    one.readings
        .iter()
        .any(|reading| is_value_of_other(reading.value))
}

/// A plural is the same unit as its singular.
fn have_same_unit(one: &Number, other: &Number) -> bool {
    !one.unit.is_empty() && one.unit.trim_end_matches('s') == other.unit.trim_end_matches('s')
}
