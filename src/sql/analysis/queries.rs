//! Reads a whole query: its CTEs, its unions and its limit.

use sqlparser::ast::{
    LimitClause, OrderBy, Query, SetExpr, SetOperator, SetQuantifier, TableAlias,
};

use super::analyser::{Analyser, Cte};
use super::meaning::Meaning;
use super::rows::{Output, Rows};

impl Analyser<'_> {
    pub fn query(&mut self, query: &Query) -> Rows {
        let outer_ctes = self.ctes.len();
        if let Some(with) = &query.with {
            for cte in &with.cte_tables {
                let rows = self.query(&cte.query);
                self.ctes.push(Cte {
                    name: cte.alias.name.value.clone(),
                    sql: self.dialect.printed(cte),
                    is_recursive: with.recursive,
                    rows: rows.renamed(&cte.alias),
                });
            }
        }
        let mut rows = self.body(&query.body, query.order_by.as_ref());
        self.ctes.truncate(outer_ctes);

        if let Some(limit) = limit(query) {
            rows.is_limited = true;
            rows.joined_in = None;
            if limit == "1" {
                rows.unique_columns = Some(Vec::new());
            }
        }
        rows
    }

    /// The rows of a subquery in an expression. Its conditions do not bound the query around it.
    pub fn subquery(&mut self, query: &Query) -> Rows {
        let rows = self.query(query);
        self.add_part(&rows.filters);
        rows
    }

    /// The WITH clause that holds every CTE that can be named here.
    pub fn with_clause(&self) -> String {
        if self.ctes.is_empty() {
            return String::new();
        }
        let is_recursive = self.ctes.iter().any(|cte| cte.is_recursive);
        let keyword = if is_recursive {
            "WITH RECURSIVE"
        } else {
            "WITH"
        };
        let definitions: Vec<_> = self.ctes.iter().map(|cte| cte.sql.as_str()).collect();
        format!("{keyword} {} ", definitions.join(", "))
    }

    fn body(&mut self, body: &SetExpr, order_by: Option<&OrderBy>) -> Rows {
        match body {
            SetExpr::Select(select) => self.select(select, order_by),
            SetExpr::Query(query) => self.query(query),
            SetExpr::SetOperation {
                left,
                op,
                set_quantifier,
                right,
            } => {
                let left = self.body(left, None);
                let right = self.body(right, None);
                if *op != SetOperator::Union {
                    self.add_part(&right.filters);
                    return Rows {
                        outputs: left.outputs,
                        filters: left.filters,
                        ..Rows::default()
                    };
                }
                let is_by_position = matches!(
                    set_quantifier,
                    SetQuantifier::All | SetQuantifier::Distinct | SetQuantifier::None
                );
                let mut rows = self.union(left, right);
                rows.outputs.take_if(|_| !is_by_position);
                rows
            }
            _ => Rows::default(),
        }
    }

    /// Only the conditions that both sides have bound a union.
    fn union(&mut self, left: Rows, right: Rows) -> Rows {
        let mut filters = left.filters.clone();
        filters.retain(|filter| right.filters.contains(filter));
        for side in [&left, &right] {
            let mut own = side.filters.clone();
            own.retain(|filter| !filters.contains(filter));
            self.add_part(&own);
        }
        let either = |(left, right): (Output, Output)| Output {
            meaning: Meaning::one_of(&[left.meaning.clone(), right.meaning]),
            ..left
        };
        let outputs = left.outputs.zip(right.outputs);
        Rows {
            outputs: outputs.map(|(left, right)| left.into_iter().zip(right).map(either).collect()),
            filters,
            is_limited: left.is_limited || right.is_limited,
            ..Rows::default()
        }
    }
}

impl Rows {
    /// With the names of an alias such as `t(a, b)`.
    pub fn renamed(mut self, alias: &TableAlias) -> Self {
        if !alias.columns.is_empty() {
            self.unique_columns.take_if(|columns| !columns.is_empty());
        }
        for (output, column) in self.outputs.iter_mut().flatten().zip(&alias.columns) {
            output.name.clone_from(&column.name.value);
            output.has_alias = true;
        }
        self
    }
}

fn limit(query: &Query) -> Option<String> {
    let limit = match &query.limit_clause {
        Some(LimitClause::LimitOffset { limit, .. }) => limit.as_ref(),
        Some(LimitClause::OffsetCommaLimit { limit, .. }) => Some(limit),
        None => query.fetch.as_ref()?.quantity.as_ref(),
    };
    limit.map(ToString::to_string)
}
