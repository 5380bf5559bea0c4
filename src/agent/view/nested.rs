//! Lets free SQL read the view, in a `WITH` clause, a subquery or a side of a `UNION`.

use std::ops::ControlFlow;

use sqlparser::ast::{ObjectName, Query, SetExpr, Statement, VisitMut, VisitorMut};

use sqlparser::parser::Parser;

use super::flat::FlatQuery;
use super::parsing::last_name;
use super::{View, joining};
use crate::sql::tree::parse;

/// The query with real tables in the place of the view. It is `None` if no part of it could be rewritten.
pub fn on_tables(view: &View, sql: &str) -> Option<String> {
    let [statement @ Statement::Query(_)] = &mut parse(sql, view.dialect)?[..] else {
        return None;
    };
    // The model may give the view's name to a table of its own.
    if let Statement::Query(query) = &*statement
        && let Some(with) = &query.with
        && with
            .cte_tables
            .iter()
            .any(|table| table.alias.name.value.eq_ignore_ascii_case(&view.name))
    {
        return None;
    }
    let mut rewriter = Rewriter {
        view,
        has_changed: false,
    };
    let _ = statement.visit(&mut rewriter);
    rewriter
        .has_changed
        .then(|| view.dialect.printed(statement))
}

struct Rewriter<'a> {
    view: &'a View,
    has_changed: bool,
}

impl Rewriter<'_> {
    fn joined(&mut self, sql: &str) -> Option<Box<Query>> {
        let flat = FlatQuery::parse(self.view, sql).ok()??;
        let real = joining::write(self.view, Some(&flat).filter(|flat| flat.needs_view)?).ok()?;
        let Statement::Query(query) = parse(&real, self.view.dialect)?.pop()? else {
            return None;
        };
        self.has_changed = true;
        Some(query)
    }

    fn join_each_side(&mut self, body: &mut SetExpr) {
        if let SetExpr::SetOperation { left, right, .. } = body {
            for side in [left, right] {
                match self.joined(&self.view.dialect.printed(side)) {
                    Some(query) => **side = SetExpr::Query(query),
                    None => self.join_each_side(side),
                }
            }
        }
    }
}

impl VisitorMut for Rewriter<'_> {
    type Break = ();

    fn pre_visit_query(&mut self, query: &mut Query) -> ControlFlow<()> {
        if !self.view.is_one_table() {
            match self.joined(&self.view.dialect.printed(query)) {
                Some(joined) => *query = *joined,
                None => self.join_each_side(&mut query.body),
            }
        }
        ControlFlow::Continue(())
    }

    /// With one table, the view is only another name for it.
    fn pre_visit_relation(&mut self, name: &mut ObjectName) -> ControlFlow<()> {
        let view = self.view;
        if view.is_one_table()
            && last_name(name).is_some_and(|name| name.eq_ignore_ascii_case(&view.name))
            && let Ok(table) = Parser::new(view.dialect.parser)
                .try_with_sql(&view.dialect.table_name(view.table(0)))
                .and_then(|mut parser| parser.parse_object_name(false))
        {
            *name = table;
            self.has_changed = true;
        }
        ControlFlow::Continue(())
    }
}
