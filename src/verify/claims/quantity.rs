//! A number of an answer as a quantity: its unit, and the values that it can stand for.

use std::ops::RangeInclusive;

use super::claim::Claim;
use super::cues::Cues;
use super::prose::Part;
use super::rounding::silent_rounding_step;
use super::series::Series;
use crate::domain::Function;
use crate::domain::text::folded_words;
use crate::language::lexicon::WordList;
use crate::language::mentions::{Mentioned, Number, Reading};
use crate::language::units::{Dimension, Unit};
use crate::sql::analysis::Form;

const MINUTES_IN_HOUR: f64 = 60.0;
const PERCENT: f64 = 100.0;
/// Sizes of files are also counted in powers of 1024.
const BINARY_PREFIX: f64 = 1.024;

pub struct Quantity {
    pub unit: Option<Unit>,
    pub kind: Kind,
    /// With its scale word applied.
    intervals: Vec<RangeInclusive<f64>>,
    /// Without it, for a column that may already count in thousands.
    unscaled: Vec<RangeInclusive<f64>>,
    /// It is a whole number before a plural noun, as in « 12 clients ».
    pub counts_things: bool,
    /// Its likeliest value, without its sign.
    pub value: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Amount,
    Percent,
    /// A difference of percentages.
    Points,
    /// « 3 fois plus ».
    Times,
}

/// How a value stands for a quantity.
#[derive(Clone, Copy, PartialEq)]
pub enum Match {
    AsItIs,
    Converted,
}

impl Quantity {
    /// `next` is the figure that follows. It is a part of this one in « 6 min 34 s ».
    pub fn read(claim: &Claim, next: Option<&Claim>, cues: &Cues) -> Option<Self> {
        let number = match claim.value() {
            Mentioned::Number(number) => number,
            &Mentioned::Time { hour, minute } => {
                let value = f64::from(hour) * MINUTES_IN_HOUR + f64::from(minute);
                let with_seconds = next.and_then(|next| Self::compound(claim, next));
                return with_seconds.or_else(|| Some(Self::clock(claim, value)));
            }
            Mentioned::Date(_) => return None,
        };
        if let Some(whole) = next.and_then(|next| Self::compound(claim, next)) {
            return Some(whole);
        }
        let after = claim.text_after();
        // In "£106 an hour", the symbol comes first, and "an" is no year.
        let symbol = Unit::written(&number.unit).filter(|_| number.has_symbol());
        let own_unit = symbol
            .filter(|symbol| symbol.is_money())
            .or(Unit::starting(after).map(|(unit, _)| unit))
            .or(symbol);
        let unit = own_unit
            .or_else(|| unit_of_header(cues))
            .or_else(|| unit_of_range(claim, next?));
        let is_times = WordList::TimesUnit.contains(&number.unit)
            || has_times_sign(claim)
            || cues.follows_one_in();
        let kind = match unit {
            _ if is_times => Kind::Times,
            None if WordList::Point.contains(&number.unit) => Kind::Points,
            Some(unit) if unit.dimension == Dimension::Percent => Kind::Percent,
            _ => Kind::Amount,
        };
        let (scaled, unscaled) = number.readings.split_at(number.scaled_readings().len());
        // The first figure of « entre 146 et 159 k€ » has the scale of the second.
        let range_end = next
            .filter(|next| is_range(claim, next))
            .and_then(Claim::number);
        let shared_scale = range_end
            .filter(|_| number.scale == 1.0 && own_unit.is_none())
            .map_or(1.0, |end| end.scale);
        let rescaled = |reading: &Reading| Reading {
            value: reading.value * shared_scale,
            step: reading.step * shared_scale,
        };
        let mut readings: Vec<_> = scaled.iter().map(rescaled).collect();
        let value = readings.first()?.value;
        readings.extend(scaled.iter().filter(|_| shared_scale != 1.0));
        let mut intervals = claim.intervals_of(&readings);
        intervals.extend(
            readings
                .iter()
                .filter_map(|&reading| rounded_outwards(reading, cues)),
        );
        Some(Self {
            unit,
            kind,
            intervals,
            unscaled: claim.intervals_of(unscaled),
            counts_things: kind == Kind::Amount && unit.is_none() && is_before_plural(number, cues),
            value,
        })
    }

    fn compound(first: &Claim, second: &Claim) -> Option<Self> {
        let (large, length) = Unit::starting(first.text_after())?;
        let (mut small, _) = Unit::starting(second.text_after())?;
        // The `m` of "2h 39m" is no metre.
        if second.number().is_some_and(|number| number.unit == "m") {
            small = Unit::MINUTE;
        }
        let between = first
            .text_after()
            .get(length..second.range().start - first.range().end)?
            .trim();
        let is_joined = between.is_empty() || WordList::And.contains(between);
        if !is_joined
            || large.dimension != Dimension::Time
            || !large.is_like(small)
            || small.factor >= large.factor
        {
            return None;
        }
        let amount = |claim: &Claim| match claim.value() {
            Mentioned::Number(number) => number.integer(),
            // The start of « 1 h 08 min 42 s ».
            &Mentioned::Time { hour, minute } => {
                Some(i64::from(hour) * MINUTES_IN_HOUR as i64 + i64::from(minute))
            }
            Mentioned::Date(_) => None,
        };
        let [whole, rest] = [first, second].map(amount);
        Some(Self::duration(
            second,
            large.convert(whole? as f64, small) + rest? as f64,
            small,
        ))
    }

    /// `15:08` is hours and minutes, or minutes and seconds.
    fn clock(claim: &Claim, minutes: f64) -> Self {
        let mut quantity = Self::duration(claim, minutes, Unit::MINUTE);
        if claim.text().contains(':') {
            let in_minutes = |seconds: f64| seconds / MINUTES_IN_HOUR;
            quantity
                .intervals
                .push(in_minutes(minutes - 0.5)..=in_minutes(minutes + 1.0));
        }
        quantity
    }

    fn duration(claim: &Claim, value: f64, unit: Unit) -> Self {
        // The last part is cut off as often as it is rounded.
        let mut intervals = claim.intervals_of(&[Reading { value, step: 1.0 }]);
        intervals.push(value..=value + 1.0);
        Self {
            unit: Some(unit),
            kind: Kind::Amount,
            intervals,
            unscaled: Vec::new(),
            counts_things: false,
            value,
        }
    }

    /// Whether it takes in the figure that follows.
    pub fn is_compound(first: &Claim, second: &Claim) -> bool {
        Self::compound(first, second).is_some()
    }

    /// Whether it has no unit and counts nothing, as the number of a month or a rank.
    pub fn is_bare(&self) -> bool {
        self.kind == Kind::Amount && self.unit.is_none() && !self.counts_things
    }

    /// Whether it is a fair way to write a value, whatever its sign and its unit.
    pub fn is(&self, value: f64) -> bool {
        self.intervals
            .iter()
            .any(|interval| interval.contains(&value.abs()))
    }

    /// How wide the values that it stands for are, as a share of its own.
    pub fn looseness(&self) -> f64 {
        let first = self.intervals.first();
        first.map_or(1.0, |interval| {
            (interval.end() - interval.start()) / self.value
        })
    }

    /// Whether it could be in the unit of a series.
    pub fn suits(&self, series: &Series) -> bool {
        let own = series.meaning.unit;
        match (self.kind, self.unit, own) {
            (Kind::Percent, ..) => series.may_be_percent(),
            (Kind::Points | Kind::Times, ..) => {
                own.is_none_or(|own| matches!(own.dimension, Dimension::Percent | Dimension::Count))
            }
            // Rows are often days or months.
            (_, Some(unit), Some(_)) if series.is_count() => {
                unit.dimension == Dimension::Time
                    || series.meaning.aggregate() != Some(Function::Count) && !unit.is_money()
            }
            (_, Some(unit), Some(own)) => own.is_like(unit),
            (_, None, Some(own)) if self.counts_things => {
                // Nights and stays may be counted in days.
                own.dimension == Dimension::Count
                    || (own.is_like(Unit::DAY) && own.factor >= Unit::DAY.factor)
            }
            _ => true,
        }
    }

    /// How it stands for a value of a series, if it does. `is_difference` keeps a conversion from adding an offset.
    pub fn matches(&self, value: f64, series: &Series, is_difference: bool) -> Option<Match> {
        if !self.suits(series) {
            return None;
        }
        let meaning = &series.meaning;
        if matches!(self.kind, Kind::Percent | Kind::Points) {
            if meaning.is_from_fractions && meaning.form == Form::Unchanged && !meaning.is_rescaled
            {
                return self.is(value * PERCENT).then_some(Match::AsItIs);
            }
            let is_in_percent =
                meaning.stated_unit.as_deref() == Some("%") || series.is_too_large_for_fractions();
            let is_fraction = (meaning.is_plain_ratio && value.abs() <= 1.0)
                || (meaning.is_mean_of_condition && !meaning.is_rescaled);
            let is_match =
                (!is_fraction && self.is(value)) || (!is_in_percent && self.is(value * PERCENT));
            return is_match.then_some(Match::AsItIs);
        }
        let is_fractional_count = self.counts_things && value.fract() != 0.0;
        if is_fractional_count
            && meaning.stored().is_some()
            && meaning.form == Form::Unchanged
            && value < PERCENT
        {
            return None;
        }
        let is_unscaled = |value: f64| {
            self.unscaled
                .iter()
                .any(|interval| interval.contains(&value.abs()))
        };
        match (meaning.unit.filter(|_| !series.is_count()), self.unit) {
            (Some(own), Some(unit)) => {
                let zero = if is_difference {
                    own.convert(0.0, unit)
                } else {
                    0.0
                };
                let converted = own.convert(value, unit) - zero;
                let is_binary = |power| {
                    own.dimension == Dimension::Data
                        && self.is(converted / BINARY_PREFIX.powi(power))
                };
                if self.is(converted) || (1..=4).any(is_binary) {
                    let is_same_unit = own.factor == unit.factor || own.is_money();
                    return Some(if is_same_unit {
                        Match::AsItIs
                    } else {
                        Match::Converted
                    });
                }
                (own.is_money() && meaning.is_rescaled && is_unscaled(value))
                    .then_some(Match::AsItIs)
            }
            (Some(own), None) => (self.is(value)
                || (own.is_money() && self.is(value * own.factor)))
            .then_some(Match::AsItIs),
            (None, _) if self.is(value) || (meaning.is_rescaled && is_unscaled(value)) => {
                Some(Match::AsItIs)
            }
            (None, Some(unit)) if unit.is_money() => {
                self.is(value / unit.factor).then_some(Match::AsItIs)
            }
            (None, Some(unit)) if !series.is_count() => {
                self.matches_in_unstated_unit(value, unit, series)
            }
            (None, _) => None,
        }
    }

    /// `duree_min` may be in minutes, though `min` is more often a minimum.
    fn matches_in_unstated_unit(&self, value: f64, unit: Unit, series: &Series) -> Option<Match> {
        let own = series.possible_unit().filter(|own| own.is_like(unit))?;
        self.is(own.convert(value, unit))
            .then_some(Match::Converted)
    }
}

/// As in « ×3 » and « 3× ». Between two figures, the sign is that of a product.
fn has_times_sign(claim: &Claim) -> bool {
    let is_figure = |letter: char| letter.is_numeric() || "€$£".contains(letter);
    let before = claim.text_before().strip_suffix('×');
    let after = claim.text_after().trim_start().strip_prefix('×');
    before.is_some_and(|text| !text.trim_end().ends_with(is_figure))
        || after.is_some_and(|text| !text.trim_start().starts_with(is_figure))
}

fn is_before_plural(number: &Number, cues: &Cues) -> bool {
    let noun = &number.unit;
    let is_plain = cues.prose.parts.get(cues.figure.end) == Some(&Part::Plain);
    let is_grammar = [
        WordList::StopWord,
        WordList::CommonWord,
        WordList::Contrast,
        WordList::Lesser,
        WordList::OutOf,
        WordList::Excluding,
        WordList::Reference,
    ];
    number.integer().is_some()
        && is_plain
        && noun.ends_with('s')
        && !is_grammar.iter().any(|list| list.contains(noun))
}

/// The unit that ends the header of a column or of a row, such as « Pluie (mm) », or the corner of the table.
fn unit_of_header(cues: &Cues) -> Option<Unit> {
    let text = cues.prose.text;
    let mut headers = cues
        .table
        .iter()
        .chain(&cues.corner)
        .filter(|header| !header.is_empty());
    headers.find_map(|header| {
        let word = cues.prose.words[header.start].range.start;
        let start = text[..word].rfind('|')? + 1;
        let cell = text[start..].split(['|', '\n']).next()?;
        let cell = cell.trim_end_matches([' ', ')', '*']);
        let last = cell.rsplit(['(', ' ']).next()?;
        let is_symbol = !last.chars().all(char::is_alphabetic) || cell.contains('(');
        // In « Jours ≥ 30 °C », it is the unit of the threshold.
        let follows_number = cell[..cell.len() - last.len()]
            .trim_end()
            .ends_with(char::is_numeric);
        let unit = Unit::written(last).filter(|_| !follows_number)?;
        // « Mois » heads a column of periods, and « Jours » one of counts.
        (is_symbol || unit.dimension != Dimension::Time).then_some(unit)
    })
}

/// Whether two figures are the ends of a range, as in « de 12 à 15 % ».
fn is_range(first: &Claim, second: &Claim) -> bool {
    let between = first
        .text_after()
        .get(..second.range().start - first.range().end);
    // In « 69 à 10 % », the first figure counts what is at that rate.
    let is_opened = first.follows(WordList::BeforeRangeStart);
    let value = |claim: &Claim| Some(claim.number()?.readings.first()?.value);
    let may_be_range = is_opened || value(first) <= value(second);
    between.map(str::trim).is_some_and(|between| {
        if WordList::To.contains_any(folded_words(between)) && !may_be_range {
            return false;
        }
        ["-", "–", "à", "→"].contains(&between)
            || WordList::Contrast.contains(between)
            || WordList::RangeConnector.contains(between)
    })
}

/// The unit that the first figure of a range shares with the second.
fn unit_of_range(first: &Claim, second: &Claim) -> Option<Unit> {
    let (unit, _) = Unit::starting(second.text_after()).filter(|_| is_range(first, second))?;
    Some(unit)
}

/// The ends of « entre 52 et 59 » are rounded away from what they enclose.
fn rounded_outwards(reading: Reading, cues: &Cues) -> Option<RangeInclusive<f64>> {
    /// « 6 000 » may be rounded to tens, though it has one significant digit.
    const LEAST_ROUNDING: f64 = 0.002;
    let value = reading.value;
    let step = silent_rounding_step(reading).max(value * LEAST_ROUNDING);
    if cues.follow(WordList::Between) {
        return Some(value..=value + step);
    }
    let ends_range = cues.follow(WordList::And)
        && cues
            .prose
            .has(cues.sentence.start..cues.figure.start, WordList::Between);
    ends_range.then_some(value - step..=value)
}
