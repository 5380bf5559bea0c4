//! Finds the column that a name stands for, and writes expressions with their names resolved.

use std::ops::ControlFlow;

use sqlparser::ast::{Expr, Ident, Query, VisitMut, VisitorMut, visit_expressions_mut};

use super::analyser::{Alias, Analyser, Scope};
use super::block::{Input, Operand};
use super::meaning::Meaning;
use super::name::Name;
use crate::domain::Function;
use crate::sql::Dialect;
use crate::sql::tree::function_name;

const NULL_REPLACERS: &[&str] = &["coalesce", "ifnull", "nvl"];

impl Scope {
    /// The index of the relation that has a column, and what the column means.
    pub fn column(&self, name: &Name) -> Option<(usize, Meaning)> {
        let is_named = |relation: &Ident| {
            name.relation
                .is_none_or(|wanted| wanted.value.eq_ignore_ascii_case(&relation.value))
        };
        let relations = self.relations.iter().enumerate();
        let candidates = relations.filter(|(_, (relation, _))| is_named(relation));
        let mut unknown = Vec::new();
        for (index, (_, rows)) in candidates {
            if let Some(output) = rows.output(&name.column.value) {
                return Some((index, output.meaning.clone()));
            }
            if rows.outputs.is_none() {
                unknown.push(index);
            }
        }
        match unknown[..] {
            [only] if self.alias(name).is_none() => Some((only, Meaning::default())),
            _ => None,
        }
    }

    pub fn alias(&self, name: &Name) -> Option<&Alias> {
        let mut aliases = self.aliases.iter().filter(|_| name.relation.is_none());
        aliases.find(|alias| alias.name.eq_ignore_ascii_case(&name.column.value))
    }
}

impl Analyser<'_> {
    pub fn meaning_of_name(&mut self, name: &Name) -> Meaning {
        for (depth, scope) in self.scopes.iter().enumerate().rev() {
            let column = scope.column(name).map(|(_, meaning)| meaning);
            let alias = || scope.alias(name).map(|alias| alias.meaning.clone());
            if let Some(meaning) = column.or_else(alias) {
                for correlated in &self.scopes[depth + 1..] {
                    self.blocks[correlated.block].is_opaque = true;
                }
                return meaning;
            }
        }
        Meaning::default()
    }

    pub fn operand(&self, expression: &Expr) -> Operand {
        let mut qualifier = Qualifier {
            scope: self.scope(),
            dialect: self.dialect,
            inputs: Vec::new(),
            subqueries: 0,
            null_handlers: 0,
            null_replacers: 0,
        };
        let mut expression = expression.clone();
        let _ = expression.visit(&mut qualifier);
        Operand {
            sql: self.dialect.printed(&expression),
            inputs: qualifier.inputs,
        }
    }

    /// What a name or a position in GROUP BY or ORDER BY stands for.
    pub fn aliased<'e>(&'e self, expression: &'e Expr) -> &'e Expr {
        let scope = self.scope();
        let alias = Name::of(expression)
            .filter(|name| scope.column(name).is_none())
            .and_then(|name| scope.alias(&name));
        alias.map_or(expression, |alias| &alias.expression)
    }
}

/// Puts its relation's name in front of each column, and notes the columns.
struct Qualifier<'a> {
    scope: &'a Scope,
    dialect: &'a Dialect,
    inputs: Vec<Input>,
    /// How many of each enclose the expression that is being visited.
    subqueries: usize,
    null_handlers: usize,
    null_replacers: usize,
}

impl Qualifier<'_> {
    fn qualify(&mut self, expression: &mut Expr) {
        let Some(name) = Name::of(expression) else {
            return;
        };
        let Some((relation, meaning)) = self.scope.column(&name) else {
            return;
        };
        let (relation_name, rows) = &self.scope.relations[relation];
        // One spelling for each column lets expressions be compared as text.
        let column = match rows.output(&name.column.value) {
            Some(output) if meaning.stored().is_some() && !output.has_alias => {
                Ident::with_quote(self.dialect.identifier_quote, &output.name)
            }
            _ => name.column.clone(),
        };
        let column_name = column.value.clone();
        *expression = Expr::CompoundIdentifier(vec![relation_name.clone(), column]);
        self.inputs.push(Input {
            relation,
            name: column_name,
            sql: self.dialect.printed(&expression),
            stored: meaning.stored().cloned(),
            is_typical_value: matches!(
                meaning.aggregate(),
                Some(Function::Avg | Function::Median | Function::Min | Function::Max)
            ),
            handles_null: self.null_handlers > 0,
            is_replaced_if_null: self.null_replacers > 0,
        });
    }

    /// Replaces an alias of the SELECT with its expression. An alias inside that one stays, since a chain of them
    /// could double the text at each link.
    fn expand_alias(&mut self, expression: &mut Expr) {
        let Some(name) = Name::of(expression) else {
            return;
        };
        if self.scope.column(&name).is_none()
            && let Some(alias) = self.scope.alias(&name)
        {
            let mut inner = alias.expression.clone();
            let _ = visit_expressions_mut(&mut inner, |part| {
                self.qualify(part);
                ControlFlow::<()>::Continue(())
            });
            *expression = Expr::Nested(Box::new(inner));
        }
    }
}

impl VisitorMut for Qualifier<'_> {
    type Break = ();

    fn pre_visit_query(&mut self, _: &mut Query) -> ControlFlow<()> {
        self.subqueries += 1;
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &mut Query) -> ControlFlow<()> {
        self.subqueries -= 1;
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expression: &mut Expr) -> ControlFlow<()> {
        self.null_handlers += usize::from(handles_null(expression));
        self.null_replacers += usize::from(replaces_null(expression));
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, expression: &mut Expr) -> ControlFlow<()> {
        self.null_handlers -= usize::from(handles_null(expression));
        self.null_replacers -= usize::from(replaces_null(expression));
        if self.subqueries == 0 {
            self.qualify(expression);
            self.expand_alias(expression);
        }
        ControlFlow::Continue(())
    }
}

fn handles_null(expression: &Expr) -> bool {
    use Expr::{IsDistinctFrom, IsNotDistinctFrom, IsNotNull, IsNull};
    let is_test = matches!(
        expression,
        IsNull(_) | IsNotNull(_) | IsDistinctFrom(..) | IsNotDistinctFrom(..)
    );
    is_test || replaces_null(expression)
}

fn replaces_null(expression: &Expr) -> bool {
    matches!(expression, Expr::Function(function) if NULL_REPLACERS.contains(&function_name(function).as_str()))
}
