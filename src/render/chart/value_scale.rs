//! Writes the values of a chart briefly, such as « 2,5 M€ », on its axis and beside its marks.

use serde_json::json;

use super::shape::Shape;
use crate::domain::{Language, Quantity, Value};
use crate::language::numbers;
use crate::render::Translator;
use crate::render::field::{Field, Style};

const CURRENCIES: [&str; 3] = ["€", "$", "£"];
const PERCENT: f64 = 100.0;
/// Each multiple, from the size at which it is used, with the id of its symbol.
const MULTIPLES: [(f64, f64, &str); 3] = [
    (1e9, 1e9, "multiple-billion"),
    (1e6, 1e6, "multiple-million"),
    (1e4, 1e3, "multiple-thousand"),
];
/// Other numbers than money are written in full up to this size.
const MIN_SHORTENED_NUMBER: f64 = 1e6;
/// From this size, cents only lengthen a label.
const MIN_MONEY_WITHOUT_CENTS: f64 = 1000.0;
const LABEL_DIGITS: i32 = 3;

pub struct ValueScale {
    t: Translator,
    /// One of [`CURRENCIES`], or nothing.
    currency: &'static str,
    quantity: Quantity,
    largest: f64,
}

/// What is written around a number, once it has been divided.
struct Notation {
    divisor: f64,
    prefix: String,
    suffix: String,
}

impl ValueScale {
    pub fn of(shape: &Shape, measures: &[usize]) -> Self {
        let field = &shape.fields[measures[0]];
        Self {
            t: shape.t,
            currency: currency_of(field).unwrap_or_default(),
            quantity: field.heading.quantity,
            largest: measures
                .iter()
                .map(|&measure| shape.largest(measure))
                .fold(0.0, f64::max),
        }
    }

    /// For an axis that goes further than any one value, as that of a stack does.
    pub fn reaching(self, largest: f64) -> Self {
        Self { largest, ..self }
    }

    pub fn shows_unit(field: &Field) -> bool {
        currency_of(field).is_some() || field.unit() == Some("%")
    }

    /// The settings of an axis or of a legend. Only fixed texts go into its expression.
    pub fn guide(&self) -> Value {
        let Notation {
            divisor,
            prefix,
            suffix,
        } = self.notation(self.largest);
        let [prefix, suffix] = [prefix, suffix].map(Value::from);
        let number = format!("format(abs(datum.value) / {divisor}, ',~f')");
        let label = format!(
            "datum.value == 0 ? '0' : (datum.value < 0 ? '−' : '') + {prefix} + {number} + {suffix}"
        );
        json!({"labelExpr": label, "tickCount": 6, "labelOverlap": true})
    }

    pub fn label(&self, value: f64, field: &Field) -> String {
        let Notation {
            divisor,
            prefix,
            suffix,
        } = self.notation(value.abs());
        let size = value.abs();
        let number = if divisor > 1.0 || field.style == Style::Duration {
            self.briefly(size / divisor)
        } else if self.quantity == Quantity::Money && size >= MIN_MONEY_WITHOUT_CENTS {
            numbers::grouped(&format!("{size:.0}"), self.t.language())
        } else {
            field.text(&size.into())
        };
        let sign = if value < 0.0 { "−" } else { "" };
        format!("{sign}{prefix}{number}{suffix}")
    }

    fn briefly(&self, size: f64) -> String {
        let whole_digits = size.max(1.0).log10().floor() as i32 + 1;
        let decimals = (LABEL_DIGITS - whole_digits).max(0) as usize;
        let rounded: f64 = format!("{size:.decimals$}").parse().unwrap_or(size);
        numbers::grouped(&rounded.to_string(), self.t.language())
    }

    fn notation(&self, size: f64) -> Notation {
        let (divisor, multiple) = self.multiple(size);
        let is_french = self.t.language() == Language::French;
        let (prefix, suffix) = match self.quantity {
            Quantity::Percent | Quantity::Fraction => ("", "%".into()),
            _ if is_french => ("", multiple + self.currency),
            _ => (self.currency, multiple),
        };
        let space = if is_french && !suffix.is_empty() {
            "\u{a0}"
        } else {
            ""
        };
        Notation {
            divisor,
            prefix: prefix.into(),
            suffix: format!("{space}{suffix}"),
        }
    }

    fn multiple(&self, size: f64) -> (f64, String) {
        let is_shortened = match self.quantity {
            Quantity::Fraction => return (1.0 / PERCENT, String::new()),
            Quantity::Percent => false,
            _ => !self.currency.is_empty() || size >= MIN_SHORTENED_NUMBER,
        };
        match MULTIPLES
            .iter()
            .find(|(from, ..)| is_shortened && size >= *from)
        {
            Some((_, divisor, id)) => (*divisor, self.t.get(id)),
            None => (1.0, String::new()),
        }
    }
}

fn currency_of(field: &Field) -> Option<&'static str> {
    CURRENCIES
        .into_iter()
        .find(|currency| field.unit() == Some(currency))
}
