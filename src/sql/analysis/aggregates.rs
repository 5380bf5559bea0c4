//! Reads aggregates and window functions.

use std::sync::Arc;

use sqlparser::ast::{BinaryOperator, DuplicateTreatment, Expr, FunctionArguments, WindowType};

use super::analyser::Analyser;
use super::block::{Aggregation, Clause, Operand};
use super::formula::Formula;
use super::meaning::{Form, Meaning, extend_with_new};
use crate::domain::{Function, Role};
use crate::language::numbers::is_code;
use crate::language::units::Unit;
use crate::sql::tree::{arguments, function_name};

type Call = sqlparser::ast::Function;

/// Aggregates whose argument is a condition.
const CONDITIONAL_COUNTS: &[&str] = &["count_if", "countif"];
/// Aggregates that give one of the values of their first argument.
const PICKING_AGGREGATES: &[&str] = &[
    "any_value",
    "first",
    "last",
    "arg_max",
    "arg_min",
    "max_by",
    "min_by",
    "mode",
];
const OTHER_AGGREGATES: &[&str] = &[
    "stddev",
    "stddev_samp",
    "stddev_pop",
    "variance",
    "var_samp",
    "var_pop",
    "corr",
    "regr_slope",
    "quantile",
    "quantile_cont",
    "quantile_disc",
    "percentile_cont",
    "percentile_disc",
    "string_agg",
    "group_concat",
    "list",
    "array_agg",
    "bool_and",
    "bool_or",
];
const RANKS: &[&str] = &["rank", "dense_rank", "row_number"];
const OTHER_ROWS: &[&str] = &["lag", "lead", "first_value", "last_value"];

impl Analyser<'_> {
    /// Whether it is a key, straight from a table, that is not that table's own. That one comes first.
    fn is_reference_to_other_table(&self, meaning: &Meaning) -> bool {
        let Some(stored) = meaning.stored().filter(|_| self.blocks.len() == 1) else {
            return false;
        };
        let table = self.schema.table(&stored.table);
        let first = table.and_then(|table| table.columns.first());
        is_code(&stored.column)
            && first.is_some_and(|first| first.column.name != stored.column.name)
    }

    /// `None` if the function is neither.
    pub fn aggregate_or_window(&mut self, call: &Call) -> Option<Meaning> {
        let name = function_name(call);
        if let Some(window) = &call.over {
            return Some(self.window(&name, call, window));
        }
        let function = named_function(&name);
        let is_picking = PICKING_AGGREGATES.contains(&name.as_str());
        if function.is_none() && !is_picking && !OTHER_AGGREGATES.contains(&name.as_str()) {
            return None;
        }

        let mut conditions: Vec<_> = call.filter.as_deref().into_iter().collect();
        let mut argument = arguments(call).first().copied();
        if CONDITIONAL_COUNTS.contains(&name.as_str()) {
            conditions.extend(argument.take());
        }
        let mut value = argument;
        if let Some((condition, result)) = argument.and_then(only_branch) {
            conditions.push(condition);
            value = Some(result);
        }
        let inner = value.map_or_else(Meaning::constant, |value| self.meaning(value));
        // `sum(CASE WHEN … THEN 1 ELSE 0 END)` is how many engines count.
        let counts_rows =
            function == Some(Function::Sum) && value.is_some_and(|value| value.to_string() == "1");
        let function = if counts_rows {
            Some(Function::Count)
        } else {
            function
        };

        let id = self.aggregations.len();
        let is_of_means = inner.aggregate() == Some(Function::Avg) && inner.aggregations.len() == 1;
        let is_of_rates = inner.form == Form::Ratio
            && inner.aggregations.len() == 2
            && !inner.compares_rows
            && !inner.is_share;
        let is_mean_of_means = function == Some(Function::Avg) && (is_of_means || is_of_rates);
        self.aggregations.push(Aggregation {
            id,
            block: self.scope().block,
            function,
            is_distinct: is_distinct(call),
            value: value
                .filter(|_| !inner.is_constant())
                .map(|value| self.operand(value)),
            groups: Vec::new(),
            filters: Vec::new(),
            stated_unit: inner.stated_unit.clone(),
            alias: None,
            averages: if is_mean_of_means {
                inner.aggregations.clone()
            } else {
                Vec::new()
            },
            is_copy: false,
        });

        let of = match (&inner.formula, value) {
            (_, None) => Some(Arc::new(Formula::Number(1.0))),
            (None, Some(value)) if inner.aggregations.is_empty() => Some(Formula::other(value)),
            (known, _) => known.clone(),
        };
        let is_reference = self.is_reference_to_other_table(&inner);
        let mut meaning = match function {
            Some(function) => aggregated(inner, function),
            None if is_picking => inner,
            None => Meaning::made_from(&[inner]),
        };
        let is_known = function.is_some() || is_picking;
        meaning.formula = of
            .filter(|_| is_known)
            .map(|of| Arc::new(Formula::Aggregate { id, of }));
        meaning.is_distinct_count = function == Some(Function::Count) && is_distinct(call);
        meaning.adds_up &= !is_distinct(call);
        meaning.counts_references =
            function == Some(Function::Count) && !is_distinct(call) && is_reference;
        meaning.is_mean_of_condition =
            function == Some(Function::Avg) && value.is_some_and(is_one_if_true);
        meaning.group_keys.clear();
        meaning.aggregations.push(id);
        let mut filters = Vec::new();
        for condition in conditions {
            filters.extend(self.add_conditions(condition, Clause::Aggregate(id)));
        }
        self.add_part(&filters);
        extend_with_new(&mut meaning.filters, &filters);
        self.aggregations[id].filters = filters;
        Some(meaning)
    }

    fn window(&mut self, name: &str, call: &Call, window: &WindowType) -> Meaning {
        let mut within = Vec::new();
        let mut is_ordered = false;
        if let WindowType::WindowSpec(window) = window {
            within = self.meanings(&window.partition_by);
            is_ordered = !window.order_by.is_empty();
            let keys = self.meanings(window.order_by.iter().map(|key| &key.expr));
            self.criteria
                .extend(keys.into_iter().filter_map(|key| key.formula));
        }
        if RANKS.contains(&name) {
            return Meaning {
                role: Role::Rank,
                ranked_within: Meaning::made_from(&within).source_names(),
                ..Meaning::default()
            };
        }
        let argument = arguments(call)
            .first()
            .map(|argument| self.meaning(argument));
        let argument = argument.unwrap_or_else(Meaning::constant);
        let formula = argument
            .formula
            .clone()
            .map(|of| Arc::new(Formula::Window(of)));
        let mut meaning = match named_function(name) {
            Some(function) => Meaning {
                is_overall: !is_ordered,
                adds_up: false,
                is_running_total: is_ordered && function == Function::Sum,
                ..aggregated(argument, function)
            },
            None if OTHER_ROWS.contains(&name) => Meaning {
                compares_rows: true,
                ..argument
            },
            None => Meaning::made_from(&[argument, Meaning::default()]),
        };
        // It is no longer the value of its own row's group.
        meaning.group_keys.clear();
        meaning.form = Form::Other;
        meaning.formula = formula;
        meaning
    }

    /// Gives the aggregations of the current block their groups. If it aggregates the rows that a CTE joined, they
    /// are also listed with the block of that CTE, where the join is.
    pub fn finish_aggregations(&mut self) {
        let block = self.scope().block;
        let mut copies = Vec::new();
        for index in 0..self.aggregations.len() {
            if self.aggregations[index].block == block && !self.aggregations[index].is_copy {
                self.aggregations[index].groups = self.blocks[block].groups.clone();
                copies.extend(self.in_joining_block(&self.aggregations[index]));
            }
        }
        self.aggregations.extend(copies);
    }

    fn in_joining_block(&self, aggregation: &Aggregation) -> Option<Aggregation> {
        let [(_, rows)] = &self.scope().relations[..] else {
            return None;
        };
        // With conditions of its own, the aggregate would not be of all the joined rows.
        if self.blocks[aggregation.block]
            .conditions_of(aggregation.id)
            .next()
            .is_some()
        {
            return None;
        }
        let inner = |outer: &Operand| Some(rows.output(&outer.column()?.name)?.operand.clone());
        let value = match &aggregation.value {
            Some(value) => Some(inner(value)?),
            None => None,
        };
        Some(Aggregation {
            block: rows.joined_in?,
            value,
            groups: aggregation
                .groups
                .iter()
                .map(inner)
                .collect::<Option<_>>()?,
            averages: Vec::new(),
            is_copy: true,
            ..aggregation.clone()
        })
    }
}

fn named_function(name: &str) -> Option<Function> {
    let function = match name {
        "sum" => Function::Sum,
        "avg" | "mean" => Function::Avg,
        "min" => Function::Min,
        "max" => Function::Max,
        "median" => Function::Median,
        "count" | "count_if" | "countif" => Function::Count,
        _ => return None,
    };
    Some(function)
}

fn aggregated(mut meaning: Meaning, function: Function) -> Meaning {
    if function == Function::Count {
        meaning = Meaning {
            form: Form::Unchanged,
            unit: Some(Unit::COUNT),
            is_rescaled: false,
            ..Meaning::made_from(&[meaning])
        };
    } else if meaning.is_constant() {
        // The mean of 0 and 100, say, under some condition.
        meaning.form = Form::Other;
        meaning.is_rescaled = true;
    }
    // The earliest date is still a date.
    if !matches!(function, Function::Min | Function::Max) {
        meaning.role = Role::Measure;
        meaning.decimals = None;
    }
    meaning.adds_up = matches!(function, Function::Sum | Function::Count);
    meaning.aggregates.push(function);
    meaning
}

/// The condition and the result of `CASE WHEN condition THEN result END`, which may end with `ELSE 0`.
fn only_branch(expression: &Expr) -> Option<(&Expr, &Expr)> {
    let Expr::Case {
        operand: None,
        conditions,
        else_result,
        ..
    } = expression
    else {
        return None;
    };
    let adds_nothing = |other: &Expr| ["0", "0.0", "NULL"].contains(&other.to_string().as_str());
    match &conditions[..] {
        [branch] if else_result.as_deref().is_none_or(adds_nothing) => {
            Some((&branch.condition, &branch.result))
        }
        _ => None,
    }
}

/// Whether it is the 1 that a CASE gives, or a condition that is cast to a number.
fn is_one_if_true(value: &Expr) -> bool {
    use BinaryOperator::{And, Eq, Gt, GtEq, Lt, LtEq, NotEq, Or};
    match value {
        Expr::Cast { expr, .. } | Expr::Nested(expr) => is_one_if_true(expr),
        Expr::BinaryOp { op, .. } => matches!(op, Eq | NotEq | Lt | LtEq | Gt | GtEq | And | Or),
        Expr::IsNull(_) | Expr::IsNotNull(_) | Expr::In { .. } => true,
        _ => ["1", "1.0"].contains(&value.to_string().as_str()),
    }
}

fn is_distinct(call: &Call) -> bool {
    matches!(&call.args, FunctionArguments::List(list)
        if list.duplicate_treatment == Some(DuplicateTreatment::Distinct))
}
