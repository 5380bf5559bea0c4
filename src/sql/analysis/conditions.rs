//! Reads conditions, and puts each in a form that can be said in words.

use std::ops::ControlFlow;

use sqlparser::ast::{BinaryOperator, Expr, Query, Value, Visit, visit_expressions};

use super::analyser::Analyser;
use super::block::{Clause, Operand, Predicate};
use super::comparison::{LocatedComparison, Test};
use super::meaning::{Form, Meaning, extend_with_new};
use crate::domain::{Comparison, DatePart, Filter, Grain, Operator, Role};
use crate::sql::tree::operands;

impl Analyser<'_> {
    /// Adds the conditions of a clause to the current block, and gives those that filter.
    pub fn add_conditions(&mut self, conditions: &Expr, clause: Clause) -> Vec<Filter> {
        let is_in_where = !matches!(clause, Clause::Aggregate(_));
        self.in_branch(Some(is_in_where), |analyser| {
            analyser.add_predicates(conditions, clause)
        })
    }

    fn add_predicates(&mut self, conditions: &Expr, clause: Clause) -> Vec<Filter> {
        let mut filters = Vec::new();
        for condition in operands(conditions, &BinaryOperator::And) {
            let link = self.link(condition);
            let (filter, comparison) = self.filter(condition);
            let is_key = link.is_some() && !matches!(clause, Clause::Aggregate(_));
            let predicate = Predicate {
                clause,
                condition: self.operand(condition),
                filter: filter.filter(|_| !is_key),
                link,
                comparison,
            };
            filters.extend(predicate.filter.clone());
            self.block_mut().predicates.push(predicate);
        }
        filters
    }

    /// The conditions of a clause that applies to groups.
    pub fn filters(&mut self, conditions: &Expr) -> Vec<Filter> {
        let conditions = operands(conditions, &BinaryOperator::And).into_iter();
        self.in_branch(Some(true), |analyser| {
            conditions
                .filter_map(|condition| analyser.filter(condition).0)
                .collect()
        })
    }

    fn link(&self, condition: &Expr) -> Option<[Operand; 2]> {
        let Expr::BinaryOp {
            left,
            op: BinaryOperator::Eq,
            right,
        } = condition
        else {
            return None;
        };
        let (left, right) = (self.operand(left), self.operand(right));
        (left.only_relation()? != right.only_relation()?).then_some([left, right])
    }

    /// There is no filter for a condition that is always true, such as `1 = 1`.
    fn filter(&mut self, condition: &Expr) -> (Option<Filter>, Option<LocatedComparison>) {
        if let Some(alternatives) = self.split(condition, &BinaryOperator::Or) {
            return (Some(Filter::AnyOf(alternatives)), None);
        }
        if let Some(requirements) = self.split(condition, &BinaryOperator::And) {
            return (Some(Filter::AllOf(requirements)), None);
        }
        self.note_test(condition, true);
        let Some(test) = Test::read(condition, self.parsed) else {
            let meaning = self.meaning(condition);
            let filter = other_filter(condition, &meaning);
            return (Some(filter).filter(|_| !meaning.is_constant()), None);
        };
        let subject = self.meaning(test.subject);
        self.criteria.extend(subject.formula.clone());
        if subject.is_constant() {
            return (None, None);
        }
        match plain_filter(&test, &subject) {
            Some(Filter::Comparison(comparison)) => {
                let located = test.located(condition, &comparison, &subject, self.dialect);
                (Some(Filter::Comparison(comparison)), located)
            }
            Some(filter) => (Some(filter), None),
            None => (Some(other_filter(condition, &subject)), None),
        }
    }

    /// A filter for each operand, if the condition is a chain of that operator.
    fn split(&mut self, condition: &Expr, operator: &BinaryOperator) -> Option<Vec<Filter>> {
        let parts = operands(condition, operator);
        if parts.len() < 2 {
            return None;
        }
        let filter = |part| match operator {
            BinaryOperator::Or => self.in_branch(None, |analyser| analyser.filter(part).0),
            _ => self.filter(part).0,
        };
        Some(parts.into_iter().filter_map(filter).collect())
    }
}

fn plain_filter(test: &Test, subject: &Meaning) -> Option<Filter> {
    let mut comparison = Comparison {
        column: String::new(),
        part: None,
        operator: test.operator,
        values: test.values.iter().map(|value| value.text.clone()).collect(),
    };
    if subject.role == Role::Rank {
        let keeps_first = match (test.operator, &comparison.values[..]) {
            (Operator::Is, [rank]) => rank == "1",
            (operator, _) => operator == Operator::AtMost,
        };
        let count = comparison.values.pop().filter(|_| keeps_first)?;
        let within = subject.ranked_within.clone();
        return Some(Filter::FirstRanks { count, within });
    }
    comparison.column = match &subject.sources[..] {
        [only] => only.column.name.clone(),
        // A name that resolves to nothing is still the best word for its column.
        [] if subject.aggregates.is_empty() => {
            return test.on_bare_name(comparison).map(Filter::Comparison);
        }
        [] => String::new(),
        _ => return None,
    };
    match (subject.form, subject.role, &subject.aggregates[..]) {
        (Form::Unchanged, _, []) => {}
        (Form::Unchanged, _, [function]) => {
            return Some(Filter::OnAggregate(*function, comparison));
        }
        (Form::DatePart { shift_months: 0 }, Role::Period(grain), []) => {
            comparison.part = Some(date_part(grain)?);
        }
        (Form::TruncatedDate { shift_months: 0 }, Role::Period(grain), []) => {
            on_truncated_date(&mut comparison, grain)?;
        }
        _ => return None,
    }
    Some(Filter::Comparison(comparison))
}

fn date_part(grain: Grain) -> Option<DatePart> {
    match grain {
        Grain::Year => Some(DatePart::Year),
        Grain::Quarter => Some(DatePart::Quarter),
        Grain::Month => Some(DatePart::Month),
        Grain::Day => Some(DatePart::Day),
        Grain::Week | Grain::Other => None,
    }
}

/// Cuts each value down to its year or its month. That keeps the meaning only if the value starts its period.
fn on_truncated_date(comparison: &mut Comparison, grain: Grain) -> Option<()> {
    let (kept, start) = match grain {
        Grain::Year => ("YYYY".len(), "-01-01"),
        Grain::Month => ("YYYY-MM".len(), "-01"),
        Grain::Day => return Some(()),
        _ => return None,
    };
    for value in &mut comparison.values {
        let (period, rest) = value.split_at_checked(kept)?;
        if !rest.is_empty() && rest != start {
            return None;
        }
        *value = period.into();
    }
    comparison.part = date_part(grain);
    Some(())
}

fn other_filter(condition: &Expr, meaning: &Meaning) -> Filter {
    Filter::Other {
        columns: meaning.source_names(),
        constants: constants_in(condition),
    }
}

/// The texts and the numbers that are written in a part of a query.
pub fn constants_in(tree: &impl Visit) -> Vec<String> {
    let mut constants = Vec::new();
    let _ = visit_expressions(tree, |expression| {
        let value = match expression {
            Expr::Value(literal) => Some(&literal.value),
            Expr::TypedString(typed) => Some(&typed.value.value),
            _ => None,
        };
        if let Some(Value::SingleQuotedString(text) | Value::Number(text, _)) = value {
            extend_with_new(&mut constants, std::slice::from_ref(text));
        }
        ControlFlow::<()>::Continue(())
    });
    constants
}

pub fn factors_in(query: &Query) -> Vec<String> {
    let mut factors = Vec::new();
    let _ = visit_expressions(query, |expression| {
        if let Expr::BinaryOp { left, op, right } = expression
            && matches!(op, BinaryOperator::Multiply | BinaryOperator::Divide)
        {
            for side in [left, right] {
                if let Expr::Value(literal) = &**side {
                    extend_with_new(&mut factors, &[literal.value.to_string()]);
                }
            }
        }
        ControlFlow::<()>::Continue(())
    });
    factors
}
