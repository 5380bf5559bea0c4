//! A column as a reader sees it. This is the one place that names columns and writes their cells, for tables,
//! sentences, charts and exports alike.

mod name;
mod style;
#[cfg(test)]
mod tests;

pub use self::style::{Style, is_named};
use super::Translator;
use crate::domain::{
    Function, Grain, Heading, Language, Quantity, Role, Step, Table, Value, cell_number, cell_text,
};
use crate::language::column_names::uncapitalised;
use crate::language::durations::Interval;
use crate::language::units::Unit;
use crate::language::when::When;
use crate::language::{calendar, numbers};
use crate::sql::analysis::headings_by_name;

/// What stands in a cell that has no value.
pub const MISSING: &str = "—";
const PERCENT: f64 = 100.0;

#[derive(Clone)]
pub struct Field {
    /// Without the unit. No two fields of a result have the same, unless their columns do.
    pub name: String,
    /// What it measures, if that is known. Several fields may share it.
    pub subject: Option<String>,
    pub heading: Heading,
    pub style: Style,
    t: Translator,
}

impl Translator {
    /// A field for each column of a step's result.
    pub fn fields(self, step: &Step) -> Vec<Field> {
        self.fields_of(&step.table, &step.headings)
    }

    /// `headings` may be empty.
    pub fn fields_of(self, table: &Table, headings: &[Heading]) -> Vec<Field> {
        let headings = completed(headings, table);
        let names = name::names(&table.columns, &headings, self);
        let mut fields = Vec::new();
        for (index, (heading, name)) in headings.into_iter().zip(names).enumerate() {
            let values: Vec<_> = table.rows.iter().map(|row| &row[index]).collect();
            fields.push(Field {
                name,
                subject: name::subject(&heading, self),
                style: Style::of(&table.columns[index], &heading, &values),
                heading,
                t: self,
            });
        }
        fields
    }

    /// Such as « Ajaccio, Bastia et Corte ». Numbers have commas of their own, so semicolons part them.
    pub fn list(self, items: &[impl AsRef<str>]) -> String {
        let items: Vec<_> = items.iter().map(AsRef::as_ref).collect();
        let [others @ .., _, last] = &items[..] else {
            return items.concat();
        };
        let separator = self.list_separator(&items);
        format!(
            "{} {} {last}",
            items[..=others.len()].join(separator),
            self.get("and")
        )
    }

    pub fn list_separator(self, items: &[impl AsRef<str>]) -> &'static str {
        let has_comma = items.iter().any(|item| item.as_ref().contains(','));
        match (has_comma, self.language()) {
            (false, _) => ", ",
            (true, Language::French) => "\u{202f}; ",
            (true, Language::English) => "; ",
        }
    }

    /// Such as « août 2023 » or « T3 ». `None` if it is not a year, a quarter or a month.
    pub fn period(self, when: When) -> Option<String> {
        let within_year = match when {
            When { day: Some(_), .. } => return None,
            When {
                month: Some(month), ..
            } => calendar::month_name(month, self.language())?.into(),
            When {
                quarter: Some(quarter),
                ..
            } => format!("{}{quarter}", self.get("quarter-letter")),
            When { half: Some(_), .. } => return None,
            _ => return when.year.map(|year| year.to_string()),
        };
        Some(match when.year {
            Some(year) => format!("{within_year} {year}"),
            None => within_year,
        })
    }
}

/// Python's results, queries that could not be parsed and steps of release 856fd24 have no roles. Names stand in.
fn completed(headings: &[Heading], table: &Table) -> Vec<Heading> {
    let is_complete = headings.len() == table.columns.len()
        && headings.iter().all(|heading| heading.role != Role::Unknown);
    if is_complete {
        return headings.to_vec();
    }
    let mut completed = headings_by_name(table);
    for (guess, known) in completed.iter_mut().zip(headings) {
        guess.subject.clone_from(&known.subject);
        guess.function = known.function;
        guess.label.clone_from(&known.label);
        guess.role = match known.function {
            Some(Function::Year) => Role::Period(Grain::Year),
            Some(Function::Quarter) => Role::Period(Grain::Quarter),
            Some(Function::Month) => Role::Period(Grain::Month),
            _ => guess.role,
        };
        guess.prefers_alias = false;
        if let Some(unit) = &known.unit {
            guess.unit = Some(unit.clone());
            if Unit::written(unit).is_some_and(Unit::is_money) {
                guess.quantity = Quantity::Money;
            }
        }
    }
    completed
}

impl Field {
    pub fn unit(&self) -> Option<&str> {
        self.heading.unit.as_deref()
    }

    /// The name, with the unit unless the name has it.
    pub fn title(&self) -> String {
        match self.unit_beside_name() {
            Some(unit) => format!("{} ({unit})", self.name),
            None => self.name.clone(),
        }
    }

    pub fn unit_beside_name(&self) -> Option<&str> {
        let is_in_name = |unit: &&str| {
            let mut words = self.name.split([' ', '(', ')']);
            words.any(|word| word == *unit)
        };
        self.unit().filter(|unit| !is_in_name(unit))
    }

    /// Whether its cells line up on the right.
    pub fn is_numeric(&self) -> bool {
        matches!(
            self.style,
            Style::Number(_) | Style::Fraction(_) | Style::Duration
        )
    }

    /// A cell without its unit, as it stands under its heading.
    pub fn text(&self, value: &Value) -> String {
        match value {
            Value::Null => MISSING.into(),
            Value::Bool(_) | Value::Array(_) | Value::Object(_) => self.nested(value),
            _ => self
                .styled(value)
                .unwrap_or_else(|| cell_text(value).into()),
        }
    }

    pub fn text_with_unit(&self, value: &Value) -> String {
        let text = self.text(value);
        match self.unit_of(value) {
            Some(unit) => format!("{text}\u{a0}{unit}"),
            None => text,
        }
    }

    /// A cell that must name its row by itself. A bare number gets the name of its column, as in « semaine 7 ».
    pub fn text_as_name(&self, value: &Value) -> String {
        match self.style {
            Style::Code | Style::Number(_) => {
                format!("{} {}", uncapitalised(&self.name), self.text(value))
            }
            _ => self.text(value),
        }
    }

    /// A missing value has no unit.
    pub fn unit_of(&self, value: &Value) -> Option<&str> {
        self.unit().filter(|_| cell_number(value).is_some())
    }

    /// The size of a cell. A duration counts in hours.
    pub fn number(&self, value: &Value) -> Option<f64> {
        match self.style {
            Style::Duration => Interval::parse(value.as_str()?).map(Interval::hours),
            Style::Number(_) | Style::Fraction(_) | Style::Code => cell_number(value),
            _ => None,
        }
    }

    /// The period that a cell stands for.
    pub fn when(&self, value: &Value) -> Option<When> {
        match self.style {
            Style::Period(grain) => When::in_cell(value, Role::Period(grain)),
            Style::Date | Style::Text if value.is_string() => When::in_cell(value, Role::Label),
            _ => None,
        }
    }

    /// `None` if the cell does not fit the style, and so is shown as it is.
    fn styled(&self, value: &Value) -> Option<String> {
        let language = self.t.language();
        match self.style {
            Style::Text | Style::Code => None,
            Style::Weekday => {
                let french = calendar::french_weekday(value.as_str()?);
                french
                    .filter(|_| language == Language::French)
                    .map(String::from)
            }
            Style::Period(_) => self.t.period(self.when(value)?),
            Style::Date => calendar::in_words(value.as_str()?, language),
            Style::Duration => Some(Interval::parse(value.as_str()?)?.in_words(language)),
            Style::Number(digits) => digits.write(value, language),
            Style::Fraction(digits) => {
                digits.write(&(cell_number(value)? * PERCENT).into(), language)
            }
        }
    }

    /// A truth value, a list, a structure, or something inside one.
    fn nested(&self, value: &Value) -> String {
        let language = self.t.language();
        match value {
            Value::Null => MISSING.into(),
            Value::Bool(true) => self.t.get("yes"),
            Value::Bool(false) => self.t.get("no"),
            Value::Number(number) => match number.as_f64().filter(|_| number.is_f64()) {
                Some(float) => numbers::float(float, language),
                None => number.to_string(),
            },
            Value::String(text) => {
                calendar::in_words(text, language).unwrap_or_else(|| text.clone())
            }
            Value::Array(items) => {
                let items: Vec<_> = items.iter().map(|item| self.nested(item)).collect();
                self.t.list(&items)
            }
            Value::Object(members) => {
                let member =
                    |(name, value): (&String, _)| self.t.named_value(name, &self.nested(value));
                let members: Vec<_> = members.iter().map(member).collect();
                members.join(" · ")
            }
        }
    }
}
