//! Finds the figures of a result that are of one period, and the SQL that gives the rows behind each.

use super::measure::{Measure, Sum};
use crate::domain::{CellRef, Column, Filter, Role, Step, Value, cell_text};
use crate::language::when::{When, iso_day};
use crate::sql::Dialect;
use crate::sql::analysis::{Analysis, Block, Clause, Formula, Meaning, Predicate, StoredColumn};
use crate::verify::days::Days;

/// A longer result is a listing, and not a comparison.
const MAX_ROWS: usize = 60;

#[derive(Clone)]
pub struct PeriodFigure {
    pub cell: CellRef,
    /// The cell is this figure, and not something worked out from it and from another.
    pub fills_cell: bool,
    pub when: When,
    pub group: Vec<String>,
    /// What is computed and on which rows, whatever the period.
    pub signature: String,
    pub rows: Rows,
}

/// The pieces of a query on the rows behind a figure.
#[derive(Clone)]
pub struct Rows {
    pub with: String,
    pub from: String,
    pub conditions: Vec<String>,
    pub numerator: String,
    pub denominator: Option<String>,
    /// Those of the measured relation, each as SQL.
    pub columns: Vec<(String, StoredColumn)>,
}

impl Rows {
    pub fn condition(&self) -> String {
        if self.conditions.is_empty() {
            return "TRUE".into();
        }
        self.conditions.join(" AND ")
    }
}

pub struct Reader<'a> {
    pub index: usize,
    pub step: &'a Step,
    pub analysis: &'a Analysis,
    pub meanings: &'a [Meaning],
    pub dialect: &'a Dialect,
}

impl Reader<'_> {
    pub fn figures(&self) -> Vec<PeriodFigure> {
        let mut figures = Vec::new();
        if self.step.table.rows.len() > MAX_ROWS {
            return figures;
        }
        for (column, meaning) in self
            .meanings
            .iter()
            .enumerate()
            .filter(|(_, meaning)| meaning.role == Role::Measure)
        {
            let Some(formula) = meaning.formula.as_deref() else {
                continue;
            };
            for (term, measure) in self.terms(formula) {
                for row in 0..self.step.table.rows.len() {
                    let cell = CellRef {
                        step: self.index,
                        row,
                        column,
                    };
                    figures.extend(self.figure(cell, &measure, std::ptr::eq(term, formula)));
                }
            }
        }
        figures
    }

    /// The largest parts of a formula that are each of one period.
    fn terms<'f>(&self, formula: &'f Formula) -> Vec<(&'f Formula, Measure)> {
        let measure = Measure::of(formula, self.analysis);
        let context = |id: usize| {
            (
                self.analysis.aggregations[id].block,
                self.own_predicates(id, true)
                    .iter()
                    .map(|own| &own.condition.sql)
                    .collect::<Vec<_>>(),
            )
        };
        let mut contexts: Vec<_> = measure
            .iter()
            .flat_map(Measure::totals)
            .map(|total| context(total.id))
            .collect();
        contexts.dedup();
        match (measure, formula) {
            (Some(measure), _) if contexts.len() == 1 => vec![(formula, measure)],
            (_, Formula::Operation(left, _, right)) => [left, right]
                .into_iter()
                .flat_map(|side| self.terms(side))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// Those of an aggregate's FILTER that are about dates, or else those that are not.
    fn own_predicates(&self, id: usize, about_dates: bool) -> Vec<&Predicate> {
        let block = &self.analysis.blocks[self.analysis.aggregations[id].block];
        block
            .clause(Clause::Aggregate(id))
            .filter(|predicate| is_about_dates(predicate) == about_dates)
            .collect()
    }

    fn figure(&self, cell: CellRef, measure: &Measure, fills_cell: bool) -> Option<PeriodFigure> {
        let first = &self.analysis.aggregations[measure.totals().next()?.id];
        let block = Some(&self.analysis.blocks[first.block]).filter(|block| !block.is_opaque)?;
        let predicates: Vec<_> = block
            .clause(Clause::Where)
            .chain(self.own_predicates(first.id, true))
            .collect();
        let mut conditions: Vec<_> = predicates
            .iter()
            .map(|predicate| format!("({})", predicate.condition.sql))
            .collect();

        let (mut when, mut group) = (When::default(), Vec::new());
        for (key, operand) in block.groups.iter().enumerate() {
            let column = self
                .meanings
                .iter()
                .position(|meaning| meaning.group_keys.contains(&(first.block, key)))?;
            let value = &self.step.table.rows[cell.row][column];
            conditions.push(self.equality(&operand.sql, value, &self.step.table.columns[column]));
            match When::in_cell(value, self.meanings[column].role)
                .filter(|_| !self.meanings[column].is_custom_period())
            {
                Some(own) => when = when.with(own),
                None => group.push(cell_text(value).into_owned()),
            }
        }
        let of_inner_queries = self.meanings[cell.column]
            .filters
            .iter()
            .chain(&self.analysis.filters);
        let filters: Vec<&Filter> = of_inner_queries
            .chain(
                predicates
                    .iter()
                    .filter_map(|predicate| predicate.filter.as_ref()),
            )
            .collect();
        let when = Some(when.with(Days::new(filters).period()))
            .filter(|when| when.is_set() && when.day.is_none())?;

        let numerator = self.sum_sql(&measure.numerator);
        let denominator = measure.denominator.as_ref().map(|sum| self.sum_sql(sum));
        let others = block
            .clause(Clause::Where)
            .filter(|predicate| !is_about_dates(predicate));
        let inputs = first.value.iter().flat_map(|value| &value.inputs);
        let relation = block.relations.get(
            inputs
                .map(|input| input.relation)
                .next()
                .unwrap_or_default(),
        )?;
        let qualified = |(name, stored): &(String, StoredColumn)| {
            (
                format!("{}.{}", relation.name, self.dialect.quoted_identifier(name)),
                stored.clone(),
            )
        };
        Some(PeriodFigure {
            cell,
            fills_cell,
            when,
            signature: format!(
                "{numerator} {denominator:?} {} {group:?}",
                Block::all_of(others)
            ),
            group,
            rows: Rows {
                with: block.with.clone(),
                from: block.joined(),
                conditions,
                numerator,
                denominator,
                columns: relation.stored_columns.iter().map(qualified).collect(),
            },
        })
    }

    fn equality(&self, key_sql: &str, value: &Value, column: &Column) -> String {
        let text = cell_text(value).into_owned();
        let literal = match iso_day(&text) {
            _ if value.is_null() => return format!("({key_sql}) IS NULL"),
            Some(day) if column.is_date() => format!("DATE '{day}'"),
            _ if column.is_numeric() || value.is_boolean() => text,
            _ => self.dialect.literal(&text),
        };
        format!("{key_sql} = {literal}")
    }

    fn sum_sql(&self, sum: &Sum) -> String {
        let mut sql = String::new();
        for (factor, total) in &sum.0 {
            let mut value = self.analysis.aggregations[total.id]
                .value
                .as_ref()
                .map_or("1".into(), |value| value.sql.clone());
            let own = self.own_predicates(total.id, false);
            if !own.is_empty() {
                value = format!("CASE WHEN {} THEN {value} END", Block::all_of(own));
            }
            let total = if total.is_count {
                format!("count({value})")
            } else {
                format!("coalesce(sum({value}), 0)")
            };
            let sign = match (*factor < 0.0, sql.is_empty()) {
                (true, _) => " - ",
                (false, false) => " + ",
                (false, true) => "",
            };
            let times = if factor.abs() == 1.0 {
                String::new()
            } else {
                format!("{} * ", factor.abs())
            };
            sql += &format!("{sign}{times}{total}");
        }
        sql
    }
}

fn is_about_dates(predicate: &Predicate) -> bool {
    Days::new(&predicate.filter).are_bounded()
}
