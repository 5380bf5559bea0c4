//! `other_definition`: tells whether a query computes a metric as the notes define it.
//!
//! `sum(a) - sum(b)` and `sum(a - b)` are the same metric. So two formulas are compared by working both out on a few
//! made-up rows, and not by their text.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use crate::domain::{Doubt, FRACTION, Filter, Function, Heading, Notes, Quantity, Role, Schema};
use crate::language::column_names::capitalised;
use crate::language::units::Unit;
use crate::sql::Dialect;
use crate::sql::analysis::{Analysis, Arithmetic, Clause, Formula, Meaning};

const ROWS: usize = 12;
const SEEDS: [u64; 2] = [1, 2];
const TOLERANCE: f64 = 1e-9;
/// A metric is still itself in thousands, or in percent.
const SCALES: [f64; 7] = [1.0, 1e2, 1e-2, 1e3, 1e-3, 1e6, 1e-6];
const PERCENT: f64 = 100.0;

pub struct Definition {
    pub key: String,
    name: String,
    sql: String,
    table: String,
    unit: Option<String>,
    /// The conditions that are written in it.
    conditions: Vec<Filter>,
    /// What it gives with each seed.
    values: [f64; 2],
}

/// What a query does with a metric.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MetricUse {
    /// It computes it, or something of which it is a part, such as its growth. Or else that cannot be told.
    Faithful,
    Different,
    /// It computes nothing on the metric's table.
    Unrelated,
}

impl Definition {
    pub fn all(notes: &Notes, schema: &Schema, dialect: &Dialect) -> Vec<Self> {
        let read = |key: &String| Self::new(key, notes, schema, dialect);
        notes.metrics.keys().filter_map(read).collect()
    }

    fn new(key: &str, notes: &Notes, schema: &Schema, dialect: &Dialect) -> Option<Self> {
        let metric = &notes.metrics[key];
        let table = schema.table(&metric.table)?;
        let query = format!("SELECT {}\nFROM {}", metric.sql, dialect.table_name(table));
        let analysis = Analysis::of(&query, dialect, schema, notes)?;
        let formula = analysis.output_meanings()?.first()?.formula.clone()?;
        let aggregations = analysis.aggregations.iter();
        let conditions: Vec<_> = aggregations
            .flat_map(|aggregation| aggregation.filters.clone())
            .collect();
        let values = SEEDS.map(|seed| Sample::new(&analysis, &conditions, seed).value(&formula));
        Some(Self {
            key: key.into(),
            name: metric.names_or_key(key).swap_remove(0),
            sql: metric.sql.clone(),
            table: table.name.clone(),
            unit: metric.unit.clone(),
            conditions,
            values,
        })
    }

    pub fn doubt(&self) -> Doubt {
        Doubt::OtherDefinition {
            metric: self.name.clone(),
            sql: self.sql.clone(),
        }
    }

    /// Marks the columns that are this metric, and gives them its name and its unit if they lack their own.
    pub fn name_columns(
        &self,
        analysis: &Analysis,
        meanings: &[Meaning],
        headings: &mut [Heading],
    ) {
        if !self.is_on_table_of(analysis) {
            return;
        }
        for (meaning, heading) in meanings.iter().zip(headings) {
            let formula = meaning
                .formula
                .as_deref()
                .filter(|formula| formula.has_aggregate());
            let Some(scale) = formula.and_then(|formula| self.scale_of(analysis, formula)) else {
                continue;
            };
            heading.metric = Some(self.name.clone());
            if heading.is_unnamed {
                heading.label = Some(capitalised(&self.name));
            }
            if heading.unit.is_none() {
                self.give_unit(heading, meaning, scale);
            }
        }
    }

    fn give_unit(&self, heading: &mut Heading, meaning: &Meaning, scale: f64) {
        match self.unit.as_deref() {
            Some("%" | FRACTION) => {
                let mut parts = meaning.formula.iter().flat_map(|formula| formula.parts());
                let is_in_percent = parts.any(|part| *part == Formula::Number(PERCENT));
                let is_fraction =
                    !is_in_percent && meaning.formula.as_deref().is_some_and(Formula::has_ratio);
                heading.unit = Some("%".into());
                heading.quantity = if is_fraction {
                    Quantity::Fraction
                } else {
                    Quantity::Percent
                };
            }
            Some(unit) if scale == 1.0 => {
                heading.unit = Some(unit.into());
                if Unit::written(unit).is_some_and(Unit::is_money) {
                    heading.quantity = Quantity::Money;
                }
            }
            _ => {}
        }
    }

    pub fn use_in(&self, analysis: &Analysis, meanings: &[Meaning]) -> MetricUse {
        let measures: Vec<_> = meanings
            .iter()
            .filter(|meaning| meaning.role == Role::Measure)
            .collect();
        let formulas: Option<Vec<&Arc<Formula>>> = measures
            .iter()
            .map(|meaning| meaning.formula.as_ref())
            .collect();
        let Some(formulas) = formulas else {
            return MetricUse::Faithful;
        };
        let is_computed = |formula: &&Arc<Formula>| {
            !matches!(***formula, Formula::Column(_) | Formula::Number(_))
        };
        if !self.is_on_table_of(analysis) || !formulas.iter().any(is_computed) {
            return MetricUse::Unrelated;
        }
        let mut candidates = formulas.into_iter().chain(&analysis.criteria);
        if candidates.any(|formula| self.is_behind(analysis, formula)) {
            MetricUse::Faithful
        } else {
            MetricUse::Different
        }
    }

    fn is_on_table_of(&self, analysis: &Analysis) -> bool {
        analysis.tables().any(|table| table == self.table)
    }

    /// Whether a formula is this metric, or sets it against something else.
    fn is_behind(&self, analysis: &Analysis, formula: &Formula) -> bool {
        if self.scale_of(analysis, formula).is_some() || self.is_numerator_of(analysis, formula) {
            return true;
        }
        let parts = match formula {
            Formula::Window(of) => vec![of],
            // The sum of something else is another total, but its mean or its largest value is a new question.
            Formula::Aggregate { id, of }
                if analysis.aggregations[*id].function != Some(Function::Sum)
                    || of.has_aggregate() =>
            {
                vec![of]
            }
            Formula::Operation(left, _, right) if self.compares(analysis, formula) => {
                vec![left, right]
            }
            _ => Vec::new(),
        };
        parts.into_iter().any(|part| self.is_behind(analysis, part))
    }

    /// Whether it has a ratio, another row, another table, or the same thing on both sides of a difference.
    fn compares(&self, analysis: &Analysis, formula: &Formula) -> bool {
        let is_foreign = |part: &Formula| match part {
            Formula::Window(_) => true,
            Formula::Column(stored) => stored.table != self.table,
            _ => false,
        };
        formula.has_ratio()
            || formula.parts().into_iter().any(is_foreign)
            || self.values_of(analysis, formula)[0].abs() < TOLERANCE
    }

    /// As a margin is of `1 - cost / sales`.
    fn is_numerator_of(&self, analysis: &Analysis, formula: &Formula) -> bool {
        let quotients = self.values_of(analysis, formula);
        formula.divisors().any(|divisor| {
            let divisors = self.values_of(analysis, divisor);
            self.scale([0, 1].map(|seed| quotients[seed] * divisors[seed]))
                .is_some()
        })
    }

    /// What the formula is this metric multiplied by, if it is this metric.
    fn scale_of(&self, analysis: &Analysis, formula: &Formula) -> Option<f64> {
        self.scale(self.values_of(analysis, formula))
    }

    fn scale(&self, values: [f64; 2]) -> Option<f64> {
        SCALES.into_iter().find(|scale| {
            let mut pairs = values.iter().zip(self.values);
            pairs.all(|(value, own)| (value / (own * scale) - 1.0).abs() < TOLERANCE)
        })
    }

    fn values_of(&self, analysis: &Analysis, formula: &Formula) -> [f64; 2] {
        SEEDS.map(|seed| Sample::new(analysis, &self.conditions, seed).value(formula))
    }
}

/// Made-up rows. Each of the metric's conditions keeps some of them, and any other condition keeps them all.
struct Sample<'a> {
    analysis: &'a Analysis,
    conditions: &'a [Filter],
    seed: u64,
}

impl<'a> Sample<'a> {
    fn new(analysis: &'a Analysis, conditions: &'a [Filter], seed: u64) -> Self {
        Self {
            analysis,
            conditions,
            seed,
        }
    }

    /// A formula on single rows counts as their sum.
    fn value(&self, formula: &Formula) -> f64 {
        if formula.has_aggregate() {
            return self.on_row(formula, 0);
        }
        let rows = self.rows_under(self.analysis.filters.iter().collect());
        rows.into_iter().map(|row| self.on_row(formula, row)).sum()
    }

    fn on_row(&self, formula: &Formula, row: usize) -> f64 {
        match formula {
            Formula::Number(number) => *number,
            Formula::Column(stored) => self.noise((&stored.table, &stored.column.name, row)),
            Formula::Other(sql) => self.noise((sql, row)),
            Formula::Operation(left, operator, right) => {
                Arithmetic::apply(*operator, self.on_row(left, row), self.on_row(right, row))
            }
            Formula::Window(of) => self.noise(self.on_row(of, row).to_bits()),
            Formula::Aggregate { id, of } => self.aggregate(*id, of),
        }
    }

    fn aggregate(&self, id: usize, of: &Formula) -> f64 {
        let aggregation = &self.analysis.aggregations[id];
        if of.has_aggregate() {
            let value = self.on_row(of, 0);
            // Totals add up to a total, and one of several rates is a rate. A mean of either is something else.
            return match aggregation.function {
                Some(Function::Sum) if !of.has_ratio() => value,
                None | Some(Function::Min | Function::Max) => value,
                _ => self.noise(value.to_bits()),
            };
        }
        let in_where = self.analysis.blocks[aggregation.block].clause(Clause::Where);
        let filters = in_where.filter_map(|predicate| predicate.filter.as_ref());
        let filters = filters
            .chain(&aggregation.filters)
            .chain(&self.analysis.filters);
        let rows = self.rows_under(filters.collect());
        let count = rows.len() as f64;
        let sum: f64 = rows.into_iter().map(|row| self.on_row(of, row)).sum();
        match aggregation.function {
            Some(Function::Sum) if !aggregation.is_distinct => sum,
            Some(Function::Avg) if !aggregation.is_distinct => sum / count,
            Some(Function::Count) if !aggregation.is_distinct => count,
            function => self.noise((format!("{function:?}"), sum.to_bits())),
        }
    }

    /// Each condition of the metric leaves out a row of its own.
    fn rows_under(&self, filters: Vec<&Filter>) -> Vec<usize> {
        let is_left_out = |row: usize| {
            self.conditions
                .get(row)
                .is_some_and(|condition| filters.contains(&condition))
        };
        (0..ROWS.max(self.conditions.len() + 1))
            .filter(|row| !is_left_out(*row))
            .collect()
    }

    /// A number from 1 to 2 that depends on nothing else.
    fn noise(&self, key: impl Hash) -> f64 {
        let mut hasher = DefaultHasher::new();
        (self.seed, key).hash(&mut hasher);
        1.0 + hasher.finish() as f64 / u64::MAX as f64
    }
}
