//! Reads a FROM clause: its relations, their joins, and the conditions that they bring.

use sqlparser::ast::{
    BinaryOperator, Expr, Ident, Join, JoinConstraint, JoinOperator, ObjectName, TableAlias,
    TableFactor, TableWithJoins,
};

use super::analyser::Analyser;
use super::block::{Clause, JoinKind, Relation};
use super::meaning::{Meaning, extend_with_new};
use super::name::Name;
use super::rows::{Output, Rows};
use crate::domain::{Filter, TableSchema};

impl Analyser<'_> {
    /// Adds the relations to the current block, and gives the conditions that bound all the joined rows.
    pub fn read_from(&mut self, from: &[TableWithJoins]) -> Vec<Filter> {
        let mut filters = Vec::new();
        for tables in from {
            self.add_relation(&tables.relation, JoinKind::Inner);
            for join in &tables.joins {
                filters.extend(self.add_join(join));
            }
        }
        let mut inherited = self.inherited_filters();
        extend_with_new(&mut inherited, &filters);
        inherited
    }

    fn add_join(&mut self, join: &Join) -> Vec<Filter> {
        let (kind, constraint) = match &join.join_operator {
            JoinOperator::Join(on) | JoinOperator::Inner(on) | JoinOperator::CrossJoin(on) => {
                (JoinKind::Inner, on)
            }
            JoinOperator::Left(on) | JoinOperator::LeftOuter(on) => (JoinKind::Left, on),
            JoinOperator::Right(on) | JoinOperator::RightOuter(on) => (JoinKind::Right, on),
            JoinOperator::FullOuter(on) => (JoinKind::Full, on),
            _ => {
                self.block_mut().is_opaque = true;
                (JoinKind::Left, &JoinConstraint::None)
            }
        };
        let index = self.add_relation(&join.relation, kind);
        let mut shared_columns = Vec::new();
        let mut filters = Vec::new();
        match constraint {
            JoinConstraint::On(condition) => {
                filters = self.add_conditions(condition, Clause::On(index));
            }
            JoinConstraint::Using(names) | JoinConstraint::UsingAlias(names, _) => {
                shared_columns.extend(names.iter().filter_map(last_part).cloned());
            }
            JoinConstraint::Natural => {
                let outputs = self.scope().relations[index].1.outputs.iter().flatten();
                shared_columns.extend(outputs.map(|output| Ident::new(&output.name)));
            }
            JoinConstraint::None => {}
        }
        for column in shared_columns {
            self.join_on_name(index, column);
        }
        if kind == JoinKind::Inner {
            return filters;
        }
        self.add_part(&filters);
        Vec::new()
    }

    /// Ties a column of the relation at `index` to the earlier column of the same name.
    fn join_on_name(&mut self, index: usize, column: Ident) {
        let earlier = Expr::Identifier(column.clone());
        let found = Name::of(&earlier).and_then(|name| self.scope().column(&name));
        if found.is_none_or(|(relation, _)| relation == index) {
            return;
        }
        let relation = self.scope().relations[index].0.clone();
        self.scope_mut().merged.push((index, column.value.clone()));
        let equality = Expr::BinaryOp {
            left: Box::new(earlier),
            op: BinaryOperator::Eq,
            right: Box::new(Expr::CompoundIdentifier(vec![relation, column])),
        };
        self.add_conditions(&equality, Clause::On(index));
    }

    /// Gives the relation's index.
    fn add_relation(&mut self, factor: &TableFactor, join: JoinKind) -> usize {
        let index = self.scope().relations.len();
        let mut table = None;
        let mut own_name = None;
        let (mut rows, alias) = match factor {
            TableFactor::Table {
                name,
                alias,
                args: None,
                ..
            } => {
                own_name = last_part(name);
                let cte = self.cte_rows(name);
                table = self.stored_table(name).filter(|_| cte.is_none());
                let stored = table.map(|table| self.stored_rows(table));
                (cte.or(stored).unwrap_or_default(), alias)
            }
            TableFactor::Derived {
                subquery, alias, ..
            } => (self.query(subquery), alias),
            TableFactor::Table { alias, .. } | TableFactor::UNNEST { alias, .. } => {
                (Rows::default(), alias)
            }
            _ => {
                self.block_mut().is_opaque = true;
                (Rows::default(), &None::<TableAlias>)
            }
        };
        if let Some(alias) = alias {
            rows = rows.renamed(alias);
        }

        if rows.is_single_row {
            for output in rows.outputs.iter_mut().flatten() {
                output.meaning.is_overall = true;
            }
        }

        let mut sql = self.dialect.printed(factor);
        let name = match alias.as_ref().map(|alias| &alias.name).or(own_name) {
            Some(name) => name.clone(),
            None => {
                let name = Ident::new(format!("unnamed_{index}"));
                sql += &format!(" AS {name}");
                name
            }
        };
        let relation = Relation {
            name: name.to_string(),
            sql,
            table: table.map(|table| table.name.clone()),
            title: own_name
                .map(|name| name.value.clone())
                .or_else(|| rows.first_table())
                .unwrap_or(name.value.clone()),
            join,
            is_whole: rows.outputs.is_some() && rows.filters.is_empty() && !rows.is_limited,
            unique_columns: rows.unique_columns.clone(),
            stored_columns: rows.stored_columns(),
        };
        self.block_mut().relations.push(relation);
        self.scope_mut().relations.push((name, rows));
        index
    }

    fn cte_rows(&self, name: &ObjectName) -> Option<Rows> {
        let name = last_part(name).filter(|_| name.0.len() == 1)?;
        let mut ctes = self.ctes.iter();
        let cte = ctes.rfind(|cte| cte.name.eq_ignore_ascii_case(&name.value))?;
        Some(cte.rows.clone())
    }

    fn stored_rows(&self, table: &TableSchema) -> Rows {
        let outputs = table.columns.iter().map(|described| Output {
            name: described.column.name.clone(),
            meaning: Meaning::of_stored(table, &described.column, self.notes),
            ..Output::default()
        });
        Rows {
            outputs: Some(outputs.collect()),
            unique_columns: Some(table.primary_key.clone()).filter(|key| !key.is_empty()),
            ..Rows::default()
        }
    }

    /// The conditions of the CTEs and subqueries in FROM that bound the joined rows too. Those of an optional relation
    /// do not, nor those of one row that is set beside others as a reference, nor those that two relations disagree on.
    fn inherited_filters(&mut self) -> Vec<Filter> {
        let scope = self.scope();
        let block = &self.blocks[scope.block];
        let mut bounding = Vec::new();
        let mut parts = Vec::new();
        for (index, (_, rows)) in scope.relations.iter().enumerate() {
            let others = scope.relations.iter().enumerate();
            let others: Vec<_> = others.filter(|(other, _)| *other != index).collect();
            let is_reference = rows.is_single_row && !others.is_empty();
            let is_aside = is_reference || block.is_optional(index);
            let (kept, part): (Vec<_>, Vec<_>) = rows.filters.iter().cloned().partition(|filter| {
                let mut filters_elsewhere = others.iter().map(|(_, (_, other))| other);
                if !others.is_empty()
                    && filters_elsewhere
                        .clone()
                        .all(|other| other.filters.contains(filter))
                {
                    return true;
                }
                !is_aside && !filters_elsewhere.any(|other| disagrees(filter, other))
            });
            extend_with_new(&mut bounding, &kept);
            parts.push(part);
        }
        for part in parts {
            self.add_part(&part);
        }
        bounding
    }
}

impl<'a> Analyser<'a> {
    fn stored_table(&self, name: &ObjectName) -> Option<&'a TableSchema> {
        let parts = name.0.iter().filter_map(|part| part.as_ident());
        let parts: Vec<_> = parts.map(|part| part.value.as_str()).collect();
        // A name may start with a catalog or a default schema, which the table's own name leaves out.
        (0..parts.len()).find_map(|start| self.schema.table(&parts[start..].join(".")))
    }
}

/// Whether other rows, which are more than a reference, are bound differently on the same column.
fn disagrees(filter: &Filter, other: &Rows) -> bool {
    let Filter::Comparison(own) = filter else {
        return false;
    };
    let is_on_same_column = |filter: &Filter| matches!(filter, Filter::Comparison(theirs) if theirs.column == own.column);
    !other.is_single_row
        && !other.filters.contains(filter)
        && other.filters.iter().any(is_on_same_column)
}

fn last_part(name: &ObjectName) -> Option<&Ident> {
    name.0.last()?.as_ident()
}
