//! Reads the expressions that turn a date into a period.

use sqlparser::ast::{BinaryOperator, Expr, Function};

use super::analyser::Analyser;
use super::meaning::{Form, Meaning};
use crate::domain::{Grain, MONTHS_IN_YEAR, Role};
use crate::language::units::Unit;
use crate::sql::tree::{arguments, function_name};

/// How an expression gets a period from a date.
struct Extraction<'a> {
    date: &'a Expr,
    grain: Grain,
    /// The period has its year, and so never comes back.
    is_truncation: bool,
}

impl Analyser<'_> {
    pub fn period(&mut self, expression: &Expr) -> Option<Meaning> {
        let extraction = Extraction::read(expression)?;
        let (date, shift_months) = without_shift(extraction.date);
        let date = self.meaning(date);
        let is_plain_date = matches!(
            date.form,
            Form::Unchanged | Form::TruncatedDate { shift_months: 0 }
        );
        let form = if !is_plain_date || !date.aggregates.is_empty() {
            Form::Other
        } else if extraction.is_truncation {
            Form::TruncatedDate { shift_months }
        } else {
            Form::DatePart { shift_months }
        };
        Some(Meaning {
            role: Role::Period(extraction.grain),
            form,
            ..Meaning::made_from(&[date])
        })
    }
}

impl<'a> Extraction<'a> {
    fn read(expression: &'a Expr) -> Option<Self> {
        let function = match expression {
            Expr::Extract { field, expr, .. } => return Self::part(&field.to_string(), expr),
            Expr::Function(function) => function,
            _ => return None,
        };
        match (function_name(function).as_str(), &arguments(function)[..]) {
            ("date_part" | "datepart", [part, date]) => Self::part(&part.to_string(), date),
            ("date_trunc" | "datetrunc", [part, date]) => Some(Self {
                is_truncation: true,
                ..Self::part(&part.to_string(), date)?
            }),
            ("trunc", [date, part]) => Some(Self {
                is_truncation: true,
                ..Self::part(&part.to_string(), date)?
            }),
            ("strftime", [format, date]) if matches!(format, Expr::Value(_)) => {
                Self::formatted(format, date)
            }
            ("strftime" | "to_char" | "date_format", [date, format]) => {
                Self::formatted(format, date)
            }
            ("date", [date]) => Some(Self {
                date,
                grain: Grain::Day,
                is_truncation: true,
            }),
            (name, [date]) => Self::part(name, date),
            _ => None,
        }
    }

    /// `name` may be in quotes or in capitals.
    fn part(name: &str, date: &'a Expr) -> Option<Self> {
        let grain = match name.trim_matches('\'').to_lowercase().as_str() {
            "year" => Grain::Year,
            "quarter" => Grain::Quarter,
            "month" | "monthname" | "mm" => Grain::Month,
            "week" | "weekofyear" => Grain::Week,
            "day" | "dayofmonth" => Grain::Day,
            "hour" | "dow" | "isodow" | "dayofweek" | "dayname" | "weekday" | "doy"
            | "dayofyear" => Grain::Other,
            _ => return None,
        };
        Some(Self {
            date,
            grain,
            is_truncation: false,
        })
    }

    fn formatted(format: &Expr, date: &'a Expr) -> Option<Self> {
        let (grain, is_truncation) = match format.to_string().trim_matches('\'') {
            "%Y" | "YYYY" | "yyyy" => (Grain::Year, false),
            "%m" | "MM" | "%B" | "%b" | "MMMM" => (Grain::Month, false),
            "%Y-%m" | "YYYY-MM" | "yyyy-MM" | "%Y-%m-01" => (Grain::Month, true),
            "%Y-%m-%d" | "YYYY-MM-DD" | "yyyy-MM-dd" => (Grain::Day, true),
            _ => return None,
        };
        Some(Self {
            date,
            grain,
            is_truncation,
        })
    }
}

/// The date in `month(date)`.
pub fn date_argument(expression: &Expr) -> Option<&Expr> {
    Some(Extraction::read(expression)?.date)
}

/// The date in `date - INTERVAL 3 MONTH`, and the months that are added to it.
pub fn without_shift(date: &Expr) -> (&Expr, i32) {
    let Expr::BinaryOp { left, op, right } = date else {
        return (date, 0);
    };
    match (op, months(right)) {
        (BinaryOperator::Plus, Some(months)) => (left, months),
        (BinaryOperator::Minus, Some(months)) => (left, -months),
        _ => (date, 0),
    }
}

fn months(interval: &Expr) -> Option<i32> {
    let text = interval.to_string().to_lowercase().replace('\'', "");
    let ["interval", count, unit] = text.split(' ').collect::<Vec<_>>()[..] else {
        return None;
    };
    let count = i32::from(count.parse::<i8>().ok()?);
    match unit.trim_end_matches('s') {
        "month" => Some(count),
        "year" => Some(count * MONTHS_IN_YEAR),
        _ => None,
    }
}

/// The period that a text such as `year || '-Q' || quarter` names.
pub fn joined_label(left: &Meaning, right: &Meaning) -> Option<Meaning> {
    let parts = [left, right].into_iter().filter(|part| !part.is_constant());
    let mut finest = None;
    for part in parts {
        let Role::Period(grain) = part.role else {
            return None;
        };
        if finest.is_none_or(|(known, _)| grain > known) {
            finest = Some((grain, part));
        }
    }
    let (_, part) = finest?;
    Some(Meaning {
        group_keys: Vec::new(),
        ..part.clone()
    })
}

/// The unit of a call such as `date_diff('hour', start, end)`.
pub fn duration_unit(function: &Function) -> Option<Unit> {
    let name = function_name(function);
    if !["date_diff", "datediff", "date_sub"].contains(&name.as_str()) {
        return None;
    }
    let part = arguments(function).first()?.to_string().to_lowercase();
    let singular = part.trim_matches('\'').trim_end_matches('s');
    Unit::named(&format!("{singular}s"))
}
