//! Traces each number and date of an answer to where it came from.
//!
//! A source shows that a figure was not made up. It does not show that the query, or the sentence, is right.

mod arithmetic;
mod cells;
#[cfg(test)]
mod corpus;
mod earlier;
mod written;

use std::ops::Range;

use self::cells::Cells;
use self::earlier::EarlierFigures;
use self::written::Written;
use crate::domain::text::{folded_words, is_among};
use crate::domain::{Comparison, DatePart, Figure, Filter, Origin, Step, Turn};
use crate::language::calendar;
use crate::language::mentions::{Date, Mention, Mentioned, Number, mentions, overlap};
use crate::sql::prose::sql_ranges;

/// Everything that a figure may come from.
#[derive(Clone, Default)]
pub struct Sources {
    cells: Cells,
    stated: Vec<(Mentioned, Origin)>,
    /// Months that were named without a day or a year.
    months: Vec<i8>,
    /// How many rows each result has, and whether that is all of them.
    row_counts: Vec<(usize, bool)>,
    asked_years: Vec<i16>,
    earlier: EarlierFigures,
}

impl Sources {
    pub fn add_text(&mut self, text: &str, origin: Origin) {
        self.stated.extend(
            mentions(text)
                .into_iter()
                .map(|mention| (mention.value, origin)),
        );
        if origin == Origin::Message {
            let words = folded_words(text);
            self.months
                .extend(words.iter().filter_map(|word| calendar::month(word)));
            // « Les cinq premières » may come back as « les 5 premières ».
            let small = [
                "deux two",
                "trois three",
                "quatre four",
                "cinq five",
                "six",
                "sept seven",
                "huit eight",
                "neuf nine",
                "dix ten",
            ];
            let spelled = (2..)
                .zip(small)
                .filter(|(_, names)| words.iter().any(|word| is_among(word, names)));
            self.row_counts
                .extend(spelled.map(|(count, _)| (count, false)));
        }
    }

    pub fn add_filter(&mut self, filter: &Filter) {
        match filter {
            Filter::Comparison(Comparison {
                part: Some(DatePart::Month),
                values,
                ..
            }) => {
                self.months
                    .extend(values.iter().filter_map(|month| month.parse::<i8>().ok()));
            }
            Filter::AnyOf(parts) | Filter::AllOf(parts) | Filter::Part(parts) => {
                return parts.iter().for_each(|part| self.add_filter(part));
            }
            _ => {}
        }
        filter
            .constants()
            .into_iter()
            .for_each(|constant| self.add_text(constant, Origin::Filter));
    }

    /// A year that was asked about. Until there is a result, the years beside it may be offered instead.
    pub fn add_asked_year(&mut self, year: i16) {
        self.add_text(&year.to_string(), Origin::Message);
        self.asked_years.push(year);
    }

    pub fn add_earlier(
        &mut self,
        turns: &[Turn],
        question: &str,
        is_measure: &dyn Fn(&str) -> bool,
    ) {
        self.earlier = EarlierFigures::new(turns, question, is_measure);
    }

    /// Only the rows that the model read can be its source; among a thousand others, any number finds its match.
    pub fn add_result(&mut self, index: usize, step: &Step, rows_read: usize) {
        let table = &step.table;
        table
            .columns
            .iter()
            .for_each(|column| self.add_text(&column.name.replace('_', " "), Origin::Filter));
        if !step.nothing_matched {
            self.cells.add(index, table, rows_read);
            self.row_counts
                .push((table.rows.len(), !table.truncated && !table.limit_reached));
        }
    }

    pub fn check(&self, text: &str) -> Vec<Figure> {
        let quoted_sql = sql_ranges(text);
        let mut mentions = mentions(text);
        mentions.retain(|mention| !quoted_sql.iter().any(|sql| overlap(sql, &mention.range)));
        let written: Vec<_> = mentions
            .iter()
            .map(|mention| Written::new(text, mention))
            .collect();
        let mut origins: Vec<_> = written.iter().map(|figure| self.origin(figure)).collect();
        arithmetic::find(&written, &mut origins, &self.cells);
        let figure = |(Mention { range, .. }, origin): (Mention, _)| Figure { range, origin };
        std::iter::zip(mentions.clone(), origins)
            .map(figure)
            .collect()
    }

    fn origin(&self, figure: &Written) -> Option<Origin> {
        let direct = match figure.value() {
            Mentioned::Number(number) => self.origin_of_number(figure, number),
            Mentioned::Date(readings) => readings
                .iter()
                .find_map(|&date| self.origin_of_date(figure, date)),
            &Mentioned::Time { hour, minute } => {
                // "2:05 PM" is 14:05.
                let is_same = |value: &Mentioned| {
                    [hour, hour + 12]
                        .map(|hour| Mentioned::Time { hour, minute })
                        .contains(value)
                };
                self.cells
                    .with_value(figure, is_same)
                    .or_else(|| self.stated(|value, _| is_same(value)))
            }
        };
        direct.or_else(|| self.earlier.repeats(figure).then_some(Origin::Earlier))
    }

    fn origin_of_number(&self, figure: &Written, number: &Number) -> Option<Origin> {
        let is_stated = |value: &Mentioned, origin| match value {
            // Small numbers are everywhere: « 35 villes » is no source for « 35 °C », nor `> 35` for « 35 jours ».
            Mentioned::Number(stated)
                if origin == Origin::Notes && is_small(stated) && !same_unit(number, stated) =>
            {
                false
            }
            Mentioned::Number(stated)
                if origin == Origin::Filter && is_small(stated) && !figure.is_a_condition() =>
            {
                false
            }
            Mentioned::Number(stated) if origin == Origin::Notes && !figure.is_approximate() => {
                same_number(number, stated)
            }
            Mentioned::Number(stated) => stated
                .readings
                .iter()
                .any(|reading| figure.states(reading.value)),
            Mentioned::Date(dates) => dates.iter().any(|date| figure.is_part_of(date)),
            Mentioned::Time { .. } => false,
        };
        let in_cell = || self.cells.with_number(figure, number);
        // A year is the period that was asked about, even if some measurement happens to round to it.
        let found = if number.year().is_some() {
            self.stated(is_stated).or_else(in_cell)
        } else {
            in_cell().or_else(|| self.stated(is_stated))
        };
        let is_neighbour = |year: i16| {
            self.cells.is_empty()
                && self
                    .asked_years
                    .iter()
                    .any(|asked| asked.abs_diff(year) == 1)
        };
        (found.or_else(|| {
            self.is_row_count(figure, number)
                .then_some(Origin::RowCount)
        }))
        .or_else(|| {
            number
                .year()
                .is_some_and(is_neighbour)
                .then_some(Origin::Notes)
        })
    }

    fn is_row_count(&self, figure: &Written, number: &Number) -> bool {
        let Some(integer) = number.integer().filter(|_| !number.has_symbol()) else {
            return false;
        };
        self.row_counts.iter().any(|&(count, is_whole)| {
            let count = count as i64;
            (integer == count && (is_whole || !figure.claims_a_total()))
                || (figure.is_rank() && (1..=count).contains(&integer))
        })
    }

    fn origin_of_date(&self, figure: &Written, date: Date) -> Option<Origin> {
        let holds = |value: &Mentioned| matches!(value, Mentioned::Date(known) if known.iter().any(|known| covers(known, &date)));
        let whole = self
            .cells
            .with_value(figure, holds)
            .or_else(|| self.stated(|value, _| holds(value)));
        whole.or_else(|| self.origin_of_parts(figure, date))
    }

    /// A date put together from a year that was asked about and a month or a day found elsewhere.
    fn origin_of_parts(&self, figure: &Written, date: Date) -> Option<Origin> {
        let is_year = |value: &Mentioned| match value {
            Mentioned::Number(number) => number.year() == date.year,
            Mentioned::Date(dates) => dates.iter().any(|known| known.year == date.year),
            Mentioned::Time { .. } => false,
        };
        let year = match date.year {
            Some(year) => Some(
                self.stated(|value, _| is_year(value))
                    .or_else(|| self.cells.with_integers(&[year.into()]))?,
            ),
            None => None,
        };
        let parts: Vec<i64> = [Some(date.month), date.day]
            .into_iter()
            .flatten()
            .map(i64::from)
            .collect();
        let without_year = |value: &Mentioned| matches!(value, Mentioned::Date(known) if known.contains(&Date { year: None, ..date }));
        let is_month_known =
            self.months.contains(&date.month) || self.cells.names_month(date.month);
        let is_bound = figure.is_bound()
            && date
                .day
                .is_none_or(|day| day == 1 || day >= if date.month == 2 { 28 } else { 30 });
        let is_period = (is_month_known && (date.day.is_none() || is_bound))
            || (is_bound && matches!(date.month, 1 | 12));
        (self
            .cells
            .with_integers(&parts)
            .filter(|_| !self.cells.has_dates()))
        .or_else(|| self.stated(|value, _| without_year(value)))
        .or_else(|| is_period.then(|| year.unwrap_or(Origin::Message)))
    }

    /// The person's own words come first among the statements that fit.
    fn stated(&self, fits: impl Fn(&Mentioned, Origin) -> bool) -> Option<Origin> {
        let fitting = self
            .stated
            .iter()
            .filter(|(value, origin)| fits(value, *origin));
        fitting
            .map(|&(_, origin)| origin)
            .min_by_key(|&origin| origin != Origin::Message)
    }
}

fn same_number(one: &Number, other: &Number) -> bool {
    one.readings.iter().any(|reading| {
        other
            .readings
            .iter()
            .any(|other| other.value == reading.value)
    })
}

fn is_small(number: &Number) -> bool {
    number.readings.iter().all(|reading| reading.value < 100.0)
}

fn same_unit(one: &Number, other: &Number) -> bool {
    !one.unit.is_empty() && one.unit.trim_end_matches('s') == other.unit.trim_end_matches('s')
}

/// Whether a known date says all that `date` says.
fn covers(known: &Date, date: &Date) -> bool {
    known.month == date.month
        && date.day.is_none_or(|_| date.day == known.day)
        && date.year.is_none_or(|_| date.year == known.year)
}

/// How much of a draft can be shown: it stops before any figure that has no source, or that may still grow.
pub fn showable_length(draft: &str, figures: &[Figure]) -> usize {
    /// Room for « 23 » to become « 23 septembre 2023 », or « 1,2 » to become « 1,2 milliard ».
    const GROWTH_BYTES: usize = 18;
    let is_settled = |range: &Range<usize>| range.end + GROWTH_BYTES <= draft.len();
    let held = figures
        .iter()
        .find(|figure| figure.origin.is_none() || !is_settled(&figure.range));
    held.map_or(draft.len(), |figure| figure.range.start)
}
