//! Works out what an expression means.

use std::sync::Arc;

use sqlparser::ast::{BinaryOperator, DataType, Expr, Function};

use super::analyser::Analyser;
use super::comparison::comparison_operator;
use super::dates;
use super::formula::Formula;
use super::meaning::{Form, Meaning, extend_with_new};
use super::name::Name;
use crate::domain::{Function as Aggregate, Grain, Role};
use crate::language::units::{Dimension, Unit};
use crate::sql::tree::{Children, arguments, function_name};

/// Functions that change how their first argument is written, and not what it means.
const FORMATTING_FUNCTIONS: &[&str] = &["round", "trunc", "abs", "nullif"];
/// Functions that give one of their arguments.
const CHOOSING_FUNCTIONS: &[&str] = &["coalesce", "ifnull", "greatest", "least"];

impl Analyser<'_> {
    pub fn meaning(&mut self, expression: &Expr) -> Meaning {
        if let Some(name) = Name::of(expression) {
            return self.meaning_of_name(&name);
        }
        if let Some(period) = self.period(expression) {
            return period;
        }
        self.note_test(expression, false);
        match expression {
            Expr::Nested(inner) => self.meaning(inner),
            Expr::Value(value) => {
                let factor = value.to_string().parse().ok();
                Meaning {
                    factor,
                    formula: factor.map(|number| Arc::new(Formula::Number(number))),
                    ..Meaning::constant()
                }
            }
            Expr::TypedString(_) | Expr::Interval(_) => Meaning::constant(),
            Expr::Cast {
                expr, data_type, ..
            } => cast(self.meaning(expr), data_type),
            Expr::Ceil { expr, .. } | Expr::Floor { expr, .. } => reworded(self.meaning(expr)),
            Expr::BinaryOp { left, op, right } => {
                let (left, right) = (self.meaning(left), self.meaning(right));
                if comparison_operator(op).is_some() {
                    self.criteria.extend(
                        [&left, &right]
                            .into_iter()
                            .filter_map(|side| side.formula.clone()),
                    );
                }
                Meaning {
                    formula: Formula::operation(left.formula.as_ref(), op, right.formula.as_ref()),
                    ..arithmetic(left, op, right)
                }
            }
            Expr::Function(function) => self.call(function, expression),
            Expr::Case {
                operand,
                conditions,
                else_result,
                ..
            } => {
                let tests = conditions.iter().map(|branch| &branch.condition);
                let results = conditions.iter().map(|branch| &branch.result);
                let tests = self.meanings(operand.as_deref().into_iter().chain(tests));
                let results = self.meanings(results.chain(else_result.as_deref()));
                choice(&tests, &results)
            }
            Expr::Subquery(query) => {
                let rows = self.subquery(query);
                let first = rows.outputs.into_iter().flatten().next();
                let mut meaning = reworded(first.unwrap_or_default().meaning);
                extend_with_new(&mut meaning.filters, &rows.filters);
                meaning.is_overall = true;
                meaning.adds_up = false;
                meaning
            }
            _ => self.made_from_children(expression),
        }
    }

    pub fn meanings<'e>(
        &mut self,
        expressions: impl IntoIterator<Item = &'e Expr>,
    ) -> Vec<Meaning> {
        let meaning = |expression| self.meaning(expression);
        expressions.into_iter().map(meaning).collect()
    }

    pub fn made_from_children(&mut self, expression: &Expr) -> Meaning {
        let children = Children::of(expression);
        let mut parts = self.meanings(&children.expressions);
        for query in &children.queries {
            self.subquery(query);
            parts.push(Meaning::default());
        }
        Meaning::made_from(&parts)
    }

    fn call(&mut self, function: &Function, expression: &Expr) -> Meaning {
        if let Some(aggregate) = self.aggregate_or_window(function) {
            return aggregate;
        }
        let name = function_name(function);
        let arguments = arguments(function);
        if let Some(first) = arguments.first()
            && FORMATTING_FUNCTIONS.contains(&name.as_str())
        {
            let mut meaning = reworded(self.meaning(first));
            if name == "abs" {
                meaning.formula = None;
            }
            if name == "round" {
                let decimals = arguments.get(1);
                meaning.decimals = decimals.map_or(Some(0), |count| count.to_string().parse().ok());
            }
            return meaning;
        }
        if CHOOSING_FUNCTIONS.contains(&name.as_str()) {
            let mut chosen = Meaning::one_of(&self.meanings(arguments));
            if chosen.role == Role::Label {
                chosen.form = Form::Other;
            }
            return chosen;
        }
        Meaning {
            unit: dates::duration_unit(function),
            is_rescaled: dates::duration_unit(function).is_none(),
            ..self.made_from_children(expression)
        }
    }
}

/// The same thing, in a value that no longer matches its group's key.
fn reworded(mut meaning: Meaning) -> Meaning {
    meaning.group_keys.clear();
    meaning
}

fn cast(meaning: Meaning, data_type: &DataType) -> Meaning {
    let mut meaning = reworded(meaning);
    if *data_type == DataType::Date && meaning.stored().is_some() {
        meaning.role = Role::Period(Grain::Day);
        meaning.form = Form::TruncatedDate { shift_months: 0 };
    }
    meaning
}

fn choice(tests: &[Meaning], results: &[Meaning]) -> Meaning {
    let mut chosen = Meaning::one_of(results);
    let tested = Meaning::made_from(tests);
    extend_with_new(&mut chosen.aggregations, &tested.aggregations);
    // A test on each row chooses among the rows, where one on totals only guards against a division by zero.
    if chosen.aggregations.is_empty() {
        chosen.formula = None;
    }
    if chosen.is_constant() {
        // It names classes of what is tested, such as seasons.
        return Meaning {
            form: Form::Other,
            ..tested
        };
    }
    chosen
}

fn arithmetic(left: Meaning, operator: &BinaryOperator, right: Meaning) -> Meaning {
    let mut whole = Meaning::made_from(&[left.clone(), right.clone()]);
    if whole.is_constant() {
        return whole;
    }
    match operator {
        BinaryOperator::Plus | BinaryOperator::Minus => {
            let mut result = Meaning::one_of(&[left.clone(), right.clone()]);
            let has_constant = left.is_constant() || right.is_constant();
            if matches!(result.role, Role::Period(_)) {
                return whole;
            }
            if !has_constant {
                result.aggregates.clear();
            }
            let is_difference = *operator == BinaryOperator::Minus;
            result.form = if is_difference {
                Form::Difference
            } else {
                Form::Other
            };
            result
        }
        BinaryOperator::Multiply | BinaryOperator::Divide | BinaryOperator::DuckIntegerDivide => {
            let is_product = *operator == BinaryOperator::Multiply;
            let factors = [&left, &right].map(|part| part.factor.unwrap_or(1.0));
            let factor = if is_product {
                factors[0] * factors[1]
            } else {
                factors[0] / factors[1]
            };
            if left.is_constant() || right.is_constant() {
                let is_inverse = left.is_constant() && !is_product;
                let scaled = if left.is_constant() { right } else { left };
                let multiplier = factor / scaled.factor.unwrap_or(1.0);
                let unit = rescaled_money(&scaled, multiplier).filter(|_| !is_inverse);
                return Meaning {
                    is_rescaled: true,
                    factor: Some(factor),
                    decimals: None,
                    is_plain_ratio: false,
                    role: Role::Unknown,
                    form: if scaled.form == Form::Unchanged {
                        Form::Other
                    } else {
                        scaled.form
                    },
                    unit,
                    stated_unit: unit.and_then(Unit::symbol).map(String::from),
                    ..reworded(scaled)
                };
            }
            whole.role = Role::Measure;
            whole.filters.clone_from(&left.filters);
            whole
                .filters
                .retain(|filter| right.filters.contains(filter));
            whole.form = if is_product {
                Form::Product
            } else {
                Form::Ratio
            };
            whole.is_rescaled |= !is_product;
            let is_plain_total = |part: &Meaning| {
                !part.is_rescaled
                    && part.form == Form::Unchanged
                    && matches!(part.aggregate(), Some(Aggregate::Sum | Aggregate::Count))
            };
            whole.is_plain_ratio = !is_product && is_plain_total(&left) && is_plain_total(&right);
            whole.is_share = !is_product && right.is_overall;
            whole.factor = Some(factor);
            whole.is_quotient = !is_product;
            whole.is_proportion = !is_product && are_alike(&left, &right);
            whole.adds_up = whole.is_share && left.adds_up;
            if is_product {
                // A price times a quantity, or times what is left after a discount, is still money.
                let is_money = |part: &&Meaning| part.unit.is_some_and(Unit::is_money);
                let money = [&left, &right].into_iter().find(is_money);
                whole.unit = money.and_then(|part| part.unit);
                whole.stated_unit = money.and_then(|part| part.stated_unit.clone());
            } else if right
                .unit
                .is_some_and(|unit| unit.dimension == Dimension::Count)
                && left.unit.is_some_and(Unit::is_money)
            {
                whole.unit = left.unit;
                whole.stated_unit = left.stated_unit;
            }
            whole
        }
        BinaryOperator::StringConcat => dates::joined_label(&left, &right).unwrap_or(whole),
        _ => whole,
    }
}

/// Thousands of euros that are multiplied by 1000 are euros, and the other way round.
fn rescaled_money(amount: &Meaning, multiplier: f64) -> Option<Unit> {
    let mut unit = amount
        .unit
        .filter(|unit| unit.is_money() && amount.adds_up)?;
    unit.factor /= multiplier;
    unit.symbol().and(Some(unit))
}

/// Whether both measure the same kind of thing.
fn are_alike(one: &Meaning, other: &Meaning) -> bool {
    let is_count = |part: &Meaning| part.aggregates.first() == Some(&Aggregate::Count);
    match (is_count(one), is_count(other)) {
        (false, false) => {
            let is_money = |part: &Meaning| part.unit.is_some_and(Unit::is_money);
            one.sources == other.sources || (is_money(one) && is_money(other))
        }
        (one, other) => one && other,
    }
}
