//! Reads one SELECT: its columns, its groups and its order.

use sqlparser::ast::{
    Distinct, Expr, GroupByExpr, Ident, OrderBy, OrderByKind, OrderBySort, Select, SelectItem,
    SelectItemQualifiedWildcardKind, Value, WildcardAdditionalOptions,
};

use super::analyser::{Alias, Analyser, Scope};
use super::block::{Block, Clause, Operand};
use super::meaning::extend_with_new;
use super::name::Name;
use super::rows::{Order, Output, Rows};
use crate::domain::Filter;

impl Analyser<'_> {
    pub fn select(&mut self, select: &Select, order_by: Option<&OrderBy>) -> Rows {
        let block = self.blocks.len();
        self.blocks.push(Block {
            with: self.with_clause(),
            ..Block::default()
        });
        self.scopes.push(Scope {
            block,
            ..Scope::default()
        });

        let mut filters = self.read_from(&select.from);
        let mut outputs = self.outputs(&select.projection);
        if let Some(condition) = &select.selection {
            extend_with_new(&mut filters, &self.add_conditions(condition, Clause::Where));
        }
        for condition in [&select.having, &select.qualify].into_iter().flatten() {
            extend_with_new(&mut filters, &self.filters(condition));
        }
        let order = order_by.and_then(|order_by| self.order(order_by, outputs.as_deref()));
        let groups = self.groups(&select.group_by, outputs.as_deref().unwrap_or_default());
        for output in outputs.iter_mut().flatten() {
            let key = groups
                .iter()
                .position(|group| group.sql == output.operand.sql);
            output
                .meaning
                .group_keys
                .extend(key.map(|key| (block, key)));
        }
        self.block_mut().groups = groups;
        self.finish_aggregations();

        let rows = self.rows(select, outputs, filters, order);
        self.scopes.pop();
        rows
    }

    fn rows(
        &self,
        select: &Select,
        outputs: Option<Vec<Output>>,
        filters: Vec<Filter>,
        order: Option<Order>,
    ) -> Rows {
        let scope = self.scope();
        let groups = &self.blocks[scope.block].groups;
        let inputs = || scope.relations.iter().map(|(_, rows)| rows);
        let mut aggregations = self.aggregations.iter();
        let aggregates = aggregations.any(|found| found.block == scope.block && !found.is_copy);
        let is_distinct = matches!(select.distinct, Some(Distinct::Distinct | Distinct::On(_)));
        let is_single_row =
            groups.is_empty() && (aggregates || inputs().all(|rows| rows.is_single_row));

        let name_of = |group: &Operand| {
            let mut outputs = outputs.iter().flatten();
            let output = outputs.find(|output| output.operand.sql == group.sql)?;
            Some(output.name.clone())
        };
        let unique_columns = if is_single_row || !groups.is_empty() {
            groups.iter().map(name_of).collect()
        } else {
            let outputs = outputs.as_ref().filter(|_| is_distinct);
            outputs.map(|outputs| outputs.iter().map(|output| output.name.clone()).collect())
        };
        let keeps_first_ranks = filters
            .iter()
            .any(|filter| matches!(filter, Filter::FirstRanks { .. }));
        let passes_rows_on =
            !aggregates && groups.is_empty() && !is_distinct && select.qualify.is_none();
        Rows {
            outputs,
            filters,
            unique_columns,
            is_single_row,
            is_limited: keeps_first_ranks
                || (passes_rows_on && inputs().any(|rows| rows.is_limited)),
            order,
            joined_in: Some(scope.block).filter(|_| passes_rows_on && scope.relations.len() > 1),
        }
    }

    fn outputs(&mut self, projection: &[SelectItem]) -> Option<Vec<Output>> {
        if projection.is_empty() {
            return self.all_columns(None);
        }
        let mut outputs = Vec::new();
        let mut are_all_known = true;
        for item in projection {
            let found = match item {
                SelectItem::UnnamedExpr(expr) => Some(vec![self.output(expr, None)]),
                SelectItem::ExprWithAlias { expr, alias } => {
                    Some(vec![self.output(expr, Some(&alias.value))])
                }
                SelectItem::Wildcard(options) if is_plain(options) => self.all_columns(None),
                SelectItem::QualifiedWildcard(
                    SelectItemQualifiedWildcardKind::ObjectName(name),
                    options,
                ) if is_plain(options) => self.all_columns(Some(&name.to_string())),
                _ => None,
            };
            are_all_known &= found.is_some();
            outputs.extend(found.unwrap_or_default());
        }
        are_all_known.then_some(outputs)
    }

    fn output(&mut self, expression: &Expr, alias: Option<&String>) -> Output {
        let earlier_aggregations = self.aggregations.len();
        let mut output = Output {
            name: alias.cloned().unwrap_or_default(),
            has_alias: alias.is_some(),
            meaning: self.meaning(expression),
            operand: self.operand(expression),
        };
        for aggregation in &mut self.aggregations[earlier_aggregations..] {
            aggregation.alias = aggregation.alias.take().or(alias.cloned());
        }
        if let Some(name) = alias {
            self.scope_mut().aliases.push(Alias {
                name: name.clone(),
                expression: expression.clone(),
                meaning: output.meaning.clone(),
            });
        } else if let Some(name) = Name::of(expression) {
            // A column of a CTE keeps the name that it was given there.
            let mut relations = self.scope().relations.iter();
            let inner = relations.find_map(|(_, rows)| rows.output(&name.column.value));
            output.name = inner
                .map_or(&name.column.value, |inner| &inner.name)
                .clone();
            output.has_alias = inner.is_none_or(|inner| inner.has_alias);
        }
        output
    }

    /// What `*` stands for, or `relation.*`.
    fn all_columns(&self, relation: Option<&str>) -> Option<Vec<Output>> {
        /// A chain of CTEs could double the columns at each link.
        const MAX_COLUMNS: usize = 2000;
        let scope = self.scope();
        let mut outputs = Vec::new();
        for (index, (name, rows)) in scope.relations.iter().enumerate() {
            if relation.is_some_and(|wanted| !wanted.eq_ignore_ascii_case(&name.to_string())) {
                continue;
            }
            for output in rows.outputs.as_ref()? {
                let is_merged = |(merged_in, merged): &(usize, String)| {
                    *merged_in == index && merged.eq_ignore_ascii_case(&output.name)
                };
                if relation.is_none() && scope.merged.iter().any(is_merged) {
                    continue;
                }
                let column = Ident::new(&output.name);
                outputs.push(Output {
                    operand: self.operand(&Expr::CompoundIdentifier(vec![name.clone(), column])),
                    ..output.clone()
                });
            }
        }
        (outputs.len() <= MAX_COLUMNS).then_some(outputs)
    }

    fn groups(&mut self, group_by: &GroupByExpr, outputs: &[Output]) -> Vec<Operand> {
        let GroupByExpr::Expressions(expressions, modifiers) = group_by else {
            let block = self.scope().block;
            let is_aggregated = |id: &usize| self.aggregations[*id].block == block;
            let keys = outputs.iter().filter(|output| {
                !output.meaning.is_constant()
                    && !output.meaning.aggregations.iter().any(is_aggregated)
            });
            return keys.map(|output| output.operand.clone()).collect();
        };
        let adds_totals =
            |key: &Expr| matches!(key, Expr::Rollup(_) | Expr::Cube(_) | Expr::GroupingSets(_));
        if !modifiers.is_empty() || expressions.iter().any(adds_totals) {
            self.block_mut().is_opaque = true;
        }
        let operand = |key: &Expr| match position(key).and_then(|index| outputs.get(index)) {
            Some(output) => output.operand.clone(),
            None => self.operand(self.aliased(key)),
        };
        expressions.iter().map(operand).collect()
    }

    fn order(&mut self, order_by: &OrderBy, outputs: Option<&[Output]>) -> Option<Order> {
        let OrderByKind::Expressions(keys) = &order_by.kind else {
            return None;
        };
        let first = keys.first()?;
        let name = Name::of(&first.expr).map(|name| &name.column.value);
        let sql = self.operand(&first.expr).sql;
        let is_key = |output: &Output| {
            name.is_some_and(|name| name.eq_ignore_ascii_case(&output.name))
                || output.operand.sql == sql
        };
        let column = position(&first.expr).or_else(|| outputs?.iter().position(is_key));
        if column.is_none() {
            // It may hold an aggregate that no column shows.
            let key = self.meaning(&first.expr);
            self.criteria.extend(key.formula);
        }
        Some(Order {
            column,
            is_descending: matches!(first.options.sort, Some(OrderBySort::Desc)),
        })
    }
}

/// The index of the column that a number such as the 2 of `GROUP BY 2` stands for.
fn position(key: &Expr) -> Option<usize> {
    let Expr::Value(literal) = key else {
        return None;
    };
    let Value::Number(digits, _) = &literal.value else {
        return None;
    };
    digits.parse::<usize>().ok()?.checked_sub(1)
}

/// Whether a `*` has no EXCLUDE, REPLACE or the like.
fn is_plain(options: &WildcardAdditionalOptions) -> bool {
    options.to_string().is_empty()
}
