//! Lists the comparisons with constants as they are written, for whoever must write them again with other values.

use std::ops::ControlFlow;

use sqlparser::ast::{Expr, visit_expressions};

use super::analyser::Analyser;
use super::comparison::parts;
use super::dates::{date_argument, without_shift};
use super::written_tests::{Place, WrittenTest, WrittenValue};
use crate::sql::definitions::is_formula;

impl Analyser<'_> {
    /// Reads a clause of its own, or else one alternative of the current one.
    pub fn in_branch<T>(
        &mut self,
        is_in_where: Option<bool>,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let block = self.scope().block;
        let Some(tests) = &mut self.written_tests else {
            return read(self);
        };
        let outer = tests.place.clone();
        tests.branches += 1;
        if let Some(is_in_where) = is_in_where {
            tests.place = Place {
                block,
                path: Vec::new(),
                is_in_where,
            };
        }
        tests.place.path.push(tests.branches);
        let outcome = read(self);
        if let Some(tests) = &mut self.written_tests {
            tests.place = outer;
        }
        outcome
    }

    pub fn note_test(&mut self, condition: &Expr, is_filter: bool) {
        // While it is taken, the tests inside the subject are not noted, which keeps the cost from doubling at each level.
        let Some(mut tests) = self.written_tests.take() else {
            return;
        };
        let place = match is_filter {
            true => tests.place.clone(),
            false => Place {
                block: self.scope().block,
                ..Place::default()
            },
        };
        if let Some(test) = self.written_test(condition, place) {
            let is_known =
                |known: &WrittenTest| known.values[0].position == test.values[0].position;
            if !tests.found.iter().any(is_known) {
                tests.found.push(test);
            }
        }
        self.written_tests = Some(tests);
    }

    fn written_test(&mut self, condition: &Expr, place: Place) -> Option<WrittenTest> {
        let (subject, operator, values) = parts(condition)?;
        let values: Vec<_> = values
            .into_iter()
            .map(|value| self.written_value(value))
            .collect::<Option<_>>()?;
        // Reading an aggregate or a subquery a second time would list it twice.
        let has_query = visit_expressions(subject, |part| match part {
            Expr::Subquery(_) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        });
        if values.is_empty() || is_formula(subject) || has_query.is_break() {
            return None;
        }
        Some(WrittenTest {
            sql: condition.to_string(),
            subject_sql: subject.to_string(),
            subject: self.meaning(subject),
            date_sql: date_argument(subject).map(Expr::to_string),
            operator,
            values,
            place,
        })
    }

    fn written_value(&self, value: &Expr) -> Option<WrittenValue> {
        let (mut inner, added_months) = without_shift(value);
        while let Expr::Cast { expr, .. } | Expr::Nested(expr) = inner {
            inner = expr;
        }
        let literal = match inner {
            Expr::Value(literal) => literal,
            Expr::TypedString(typed) => &typed.value,
            _ => return None,
        };
        Some(WrittenValue {
            text: literal
                .value
                .clone()
                .into_string()
                .unwrap_or_else(|| literal.to_string()),
            sql: value.to_string(),
            position: self.parsed.range(literal.span)?.start,
            added_months,
        })
    }
}
