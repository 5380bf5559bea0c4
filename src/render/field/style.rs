//! Decides how the cells of a column are written, from what the query says of it and from its values.

use fixed_decimal::{Decimal, SignedRoundingMode, UnsignedRoundingMode};

use crate::domain::{
    Column, Computation, Function, Grain, Heading, Language, Quantity, Role, Value, cell_number,
    cell_text,
};
use crate::language::lexicon::WordList;
use crate::language::numbers;
use crate::language::units::name_words;
use crate::language::when::{When, iso_day};

const MONEY_DECIMALS: usize = 2;
/// Below this, money may be the price of a litre or of a kilowatt-hour, which has more decimals.
const MIN_MONEY_IN_CENTS: f64 = 10.0;
const PERCENT_DECIMALS: usize = 1;
const PERCENT: f64 = 100.0;
/// A column that would need more is not padded to a common number of decimals.
const MAX_SHARED_DECIMALS: usize = 6;
const MAX_PADDED_MAGNITUDE: f64 = 1e15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Text,
    /// Digits that name something, and so are not grouped.
    Code,
    Number(Digits),
    /// It is shown as a percentage. The digits are those of the percentage.
    Fraction(Digits),
    /// A year, a quarter or a month, whether the cell is a number, a date or a text.
    Period(Grain),
    Weekday,
    Date,
    Duration,
}

/// How all the numbers of a column are written, so that their digits line up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Digits {
    /// With `None`, each number has its own.
    pub decimals: Option<usize>,
    /// Its numbers may all be years, which are not grouped.
    pub may_be_years: bool,
    /// It has a unit, so that a value like 1e-15 can only be what is left of a subtraction.
    ignores_dust: bool,
}

impl Style {
    pub(super) fn of(column: &Column, heading: &Heading, values: &[&Value]) -> Self {
        if let Some(grain) = period_grain(column, heading, values) {
            return Self::Period(grain);
        }
        if column.is_date() {
            return Self::Date;
        }
        if column.sql_type.starts_with("INTERVAL") {
            return Self::Duration;
        }
        if !column.is_numeric() {
            return match heading.role {
                Role::Period(Grain::Other) => Self::Weekday,
                Role::Period(Grain::Day) => Self::Date,
                _ => Self::Text,
            };
        }
        let is_number_of_something = column.is_integer()
            && !heading.adds_up
            && heading
                .computation
                .as_ref()
                .is_none_or(|computation| *computation == Computation::Group)
            && is_named(column, WordList::NumberedColumn);
        if matches!(heading.role, Role::Identifier | Role::Period(_)) || is_number_of_something {
            return Self::Code;
        }
        let numbers = values.iter().filter_map(|value| cell_number(value));
        if heading.quantity == Quantity::Fraction {
            let percentages: Vec<_> = numbers.map(|number| number * PERCENT).collect();
            return Self::Fraction(Digits::of_percentages(&percentages));
        }
        Self::Number(Digits::of(column, heading, &numbers.collect::<Vec<_>>()))
    }
}

/// Whether the whole name of the column is one word of that list.
pub fn is_named(column: &Column, list: WordList) -> bool {
    matches!(&name_words(&column.name)[..], [word] if list.contains(word))
}

/// The grain of a column whose cells can all be named as periods.
fn period_grain(column: &Column, heading: &Heading, values: &[&Value]) -> Option<Grain> {
    let mut filled = values.iter().filter(|value| !value.is_null());
    let is_named_month = is_named(column, WordList::MonthColumn);
    let grain = match heading.role {
        _ if heading.is_custom_period => return None,
        // A text such as "FY2024" says more than its year.
        Role::Period(Grain::Year) if column.is_text() => return None,
        Role::Period(grain @ (Grain::Year | Grain::Quarter | Grain::Month)) => grain,
        Role::Period(Grain::Day)
            if is_named_month && filled.clone().all(|value| starts_month(value)) =>
        {
            Grain::Month
        }
        Role::Label if is_named_month && column.is_text() => Grain::Month,
        _ => return None,
    };
    let is_period = |value: &&Value| {
        let is_plain_date = heading.role == Role::Label && iso_day(&cell_text(value)).is_some();
        !is_plain_date && When::in_cell(value, Role::Period(grain)).is_some()
    };
    filled.all(is_period).then_some(grain)
}

fn starts_month(value: &Value) -> bool {
    iso_day(&cell_text(value)).is_some_and(|day| day.day() == 1)
}

impl Digits {
    fn of(column: &Column, heading: &Heading, numbers: &[f64]) -> Self {
        let is_plain = heading.unit.is_none() && heading.quantity == Quantity::Other;
        let is_year =
            |number: &f64| When::in_cell(&(*number).into(), Role::Period(Grain::Year)).is_some();
        Self {
            decimals: decimals(column, heading, numbers),
            may_be_years: is_plain && numbers.iter().all(is_year),
            ignores_dust: !is_plain,
        }
    }

    fn of_percentages(percentages: &[f64]) -> Self {
        Self {
            decimals: percent_decimals(percentages),
            may_be_years: false,
            ignores_dust: true,
        }
    }

    /// `None` for what is not a number, such as NaN.
    pub(super) fn write(self, value: &Value, language: Language) -> Option<String> {
        let number = cell_number(value)?;
        let Some(plain) = self.plain(value) else {
            return Some(numbers::float(number, language));
        };
        Some(match self.may_be_years {
            true => numbers::localised(&plain, language),
            false => numbers::grouped(&plain, language),
        })
    }

    /// The digits with a decimal point. `None` if the column's decimals do not suit this number.
    pub fn plain(self, value: &Value) -> Option<String> {
        let number = cell_number(value)?;
        let Some(decimals) = self.decimals else {
            let is_whole = number.fract() == 0.0 && number.abs() < MAX_PADDED_MAGNITUDE;
            return match value.is_f64() {
                true => is_whole.then(|| numbers::without_noise(number)),
                false => Some(cell_text(value).into()),
            };
        };
        let digits = match value.is_f64() {
            true if self.is_dust(number) => "0".into(),
            true => numbers::without_noise(number),
            false => cell_text(value).into_owned(),
        };
        let position = -(decimals as i16);
        let exact: Decimal = digits.parse().ok()?;
        let half_up = SignedRoundingMode::Unsigned(UnsignedRoundingMode::HalfExpand);
        let mut rounded = exact.clone().rounded_with_mode(position, half_up);
        // A small value is not zero.
        if rounded.is_zero() && !exact.is_zero() {
            return None;
        }
        rounded.absolute.trim_end();
        rounded.absolute.pad_end(position);
        Some(rounded.to_string())
    }

    pub fn is_dust(self, number: f64) -> bool {
        self.ignores_dust && numbers::is_dust(number)
    }
}

fn decimals(column: &Column, heading: &Heading, numbers: &[f64]) -> Option<usize> {
    let largest = numbers.iter().copied().map(f64::abs).fold(0.0, f64::max);
    if column.is_integer() || (column.is_float() && largest >= MAX_PADDED_MAGNITUDE) {
        return None;
    }
    let exact = exact_decimals(numbers);
    if heading.quantity == Quantity::Money {
        // What the query rounded to whole euros has no cents to show.
        let cents = heading
            .decimals
            .map_or(MONEY_DECIMALS, |rounded| rounded.min(MONEY_DECIMALS));
        return match exact {
            Some(exact) if largest < MIN_MONEY_IN_CENTS => Some(exact.max(cents)),
            _ => Some(cents),
        };
    }
    // A decimal keeps its own scale.
    if !column.is_float() {
        return None;
    }
    let is_average = matches!(
        heading.computation,
        Some(Computation::Aggregate {
            function: Function::Avg,
            ..
        })
    );
    let useful = useful_decimals(numbers);
    match exact {
        Some(exact) if is_average && heading.decimals.is_none() => {
            Some(useful.map_or(exact, |useful| exact.min(useful)))
        }
        Some(exact) => Some(exact),
        None if heading.decimals.is_some() => heading.decimals,
        None if heading.quantity == Quantity::Percent => percent_decimals(numbers),
        None => useful,
    }
}

/// One decimal, or more if the usual percentage is under one.
fn percent_decimals(percentages: &[f64]) -> Option<usize> {
    match exact_decimals(percentages) {
        Some(exact) if exact <= MONEY_DECIMALS => Some(exact),
        _ if median_size(percentages)? >= 1.0 => Some(PERCENT_DECIMALS),
        _ => useful_decimals(percentages),
    }
}

/// The decimals that show every number in full. `None` if one has a long tail.
fn exact_decimals(numbers: &[f64]) -> Option<usize> {
    let mut most = 0;
    for &number in numbers.iter().filter(|number| !numbers::is_dust(**number)) {
        most = most.max(numbers::exact_decimals(number)?);
    }
    Some(most)
}

/// The decimals that suit the usual number of a column.
fn useful_decimals(numbers: &[f64]) -> Option<usize> {
    let decimals = numbers::useful_decimals(median_size(numbers)?);
    (decimals <= MAX_SHARED_DECIMALS).then_some(decimals)
}

fn median_size(numbers: &[f64]) -> Option<f64> {
    let mut sizes: Vec<_> = numbers
        .iter()
        .map(|number| number.abs())
        .filter(|size| *size > 0.0)
        .collect();
    sizes.sort_by(f64::total_cmp);
    sizes.get(sizes.len() / 2).copied()
}
