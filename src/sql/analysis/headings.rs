//! Says how each column of a result is to be shown: its name, its unit and what kind of number it holds.

use super::meaning::{Form, Meaning};
use super::rows::Output;
use crate::domain::{
    Column, Computation, Function, Grain, Heading, Notes, Quantity, Role, Value, Wording,
    cell_number,
};
use crate::language::lexicon::WordList;
use crate::language::units::{Unit, name_words};

const PERCENT_FACTOR: f64 = 100.0;
/// A quotient that is named as a change may be well over 100 %, unlike one that is named as a rate.
const MAX_CHANGE_FRACTION: f64 = 10.0;

/// One column of a result.
pub struct ResultColumn<'a> {
    pub column: &'a Column,
    pub values: Vec<&'a Value>,
    pub meaning: &'a Meaning,
    /// `None` if the query's columns could not be matched with those of its result.
    pub output: Option<&'a Output>,
}

impl ResultColumn<'_> {
    pub fn heading(&self, notes: &Notes) -> Heading {
        let meaning = self.meaning;
        let mut heading = Heading {
            role: meaning.role,
            computation: computation(meaning),
            is_unnamed: !self.has_alias() && meaning.stored().is_none(),
            prefers_alias: self.prefers_alias(),
            is_custom_period: self.is_custom_period(),
            ..Heading::default()
        };
        if meaning.role == Role::Measure {
            heading.quantity = self.quantity();
            heading.unit = self.unit(heading.quantity);
            heading.decimals = meaning.decimals;
            heading.is_change = self.is_change();
            heading.adds_up = meaning.adds_up;
        }
        (heading.subject, heading.function) = self.name(notes);
        heading
    }

    fn has_alias(&self) -> bool {
        self.output.is_none_or(|output| output.has_alias)
    }

    /// What the column is about, and the function that was applied to that.
    fn name(&self, notes: &Notes) -> (Option<Wording>, Option<Function>) {
        let meaning = self.meaning;
        let function = match (meaning.form, meaning.role, &meaning.aggregates[..]) {
            (Form::Unchanged, _, []) => None,
            (Form::Unchanged, _, [function]) => Some(*function),
            (Form::DatePart { .. } | Form::TruncatedDate { .. }, Role::Period(grain), []) => {
                match grain {
                    Grain::Year => Some(Function::Year),
                    Grain::Quarter => Some(Function::Quarter),
                    Grain::Month => Some(Function::Month),
                    Grain::Day => Some(Function::Day),
                    Grain::Week | Grain::Other => return (None, None),
                }
            }
            _ => return (None, None),
        };
        let source = match &meaning.sources[..] {
            [source] => Some(source),
            _ => None,
        };
        let label = source
            .and_then(|source| notes.column(&source.table, &source.column.name))
            .and_then(|notes| notes.label.clone());
        if !self.has_alias() {
            let name = source.map(|source| Wording::Plain(source.column.name.clone()));
            return (label.or(name.filter(|_| function.is_some())), function);
        }
        match label {
            Some(label) if meaning.form == Form::Unchanged => (Some(label), function),
            _ => (None, None),
        }
    }

    /// An alias says what a count counts, which date a column holds, or which rows it is about. One that is written
    /// as a title is meant to be read.
    fn prefers_alias(&self) -> bool {
        let name = &self.column.name;
        let says_more = self.meaning.aggregate() == Some(Function::Count)
            || self.column.is_date()
            || !self.meaning.filters.is_empty()
            || name.contains(' ')
            || name.starts_with(char::is_uppercase);
        self.has_alias() && says_more
    }

    fn is_custom_period(&self) -> bool {
        let meaning = self.meaning;
        if !matches!(meaning.role, Role::Period(_)) {
            return false;
        }
        // `date_diff('month', start, end) AS months` is only named like a period.
        let is_only_named = self
            .output
            .is_some_and(|output| output.meaning.role != meaning.role)
            && meaning.stored().is_none()
            && !meaning.sources.is_empty();
        let is_shifted = matches!(
            meaning.form,
            Form::DatePart { shift_months } | Form::TruncatedDate { shift_months } if shift_months != 0
        );
        is_shifted || is_only_named
    }

    fn quantity(&self) -> Quantity {
        let meaning = self.meaning;
        let factor = meaning.factor.unwrap_or(1.0);
        let words = name_words(&self.column.name);
        let is_percent = meaning.unit.is_some_and(Unit::is_percent);
        let is_named_as_ratio =
            meaning.is_quotient && (is_percent || WordList::PercentageColumn.contains_any(&words));
        let is_part_of_whole = meaning.is_from_fractions
            || meaning.is_mean_of_condition
            || (meaning.is_share && meaning.is_proportion);

        if factor == PERCENT_FACTOR
            && (is_part_of_whole || is_named_as_ratio || meaning.is_proportion)
        {
            return Quantity::Percent;
        }
        // `hourly_rate` is a quotient too, and is told from a fraction by its size.
        let largest_fraction = if self.is_change() {
            MAX_CHANGE_FRACTION
        } else {
            1.0
        };
        let numbers = self.values.iter().filter_map(|value| cell_number(value));
        let is_small = numbers.map(f64::abs).all(|size| size <= largest_fraction);
        let is_fraction = is_part_of_whole || (is_named_as_ratio && is_small);
        if factor == 1.0 && is_fraction && meaning.stated_unit.as_deref() != Some("%") {
            return Quantity::Fraction;
        }
        match meaning.unit {
            Some(unit) if unit.is_percent() => Quantity::Percent,
            Some(unit) if unit.is_money() && !meaning.is_proportion => Quantity::Money,
            Some(Unit::COUNT) => Quantity::Count,
            _ => Quantity::Other,
        }
    }

    fn unit(&self, quantity: Quantity) -> Option<String> {
        if matches!(quantity, Quantity::Percent | Quantity::Fraction) {
            return Some("%".into());
        }
        let known = self.meaning.unit.and_then(Unit::symbol);
        self.meaning.stated_unit.clone().or(known.map(String::from))
    }

    /// A margin is a difference too, but of two different columns.
    fn is_change(&self) -> bool {
        let meaning = self.meaning;
        let words = name_words(&self.column.name);
        let is_named = self.has_alias() || meaning.stored().is_some();
        let says_so = WordList::ChangeColumn.contains_any(&words)
            || WordList::DifferenceColumn.contains_any(&words);
        (is_named && says_so) || (meaning.form == Form::Difference && meaning.sources.len() == 1)
    }
}

fn computation(meaning: &Meaning) -> Option<Computation> {
    if !meaning.group_keys.is_empty() {
        return Some(Computation::Group);
    }
    let columns = meaning.source_names();
    match (meaning.form, &meaning.aggregates[..]) {
        (Form::Unchanged | Form::Product, [function]) if !meaning.compares_rows => {
            Some(Computation::Aggregate {
                function: *function,
                columns,
                is_distinct: meaning.is_distinct_count,
            })
        }
        _ if meaning.role == Role::Measure && meaning.stored().is_none() => {
            Some(Computation::Formula { columns })
        }
        _ => None,
    }
}
