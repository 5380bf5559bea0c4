//! The state of one analysis. The files beside this one add methods to [`Analyser`], each for one part of SQL.

use std::sync::Arc;

use sqlparser::ast::{Expr, Ident};

use super::block::{Aggregation, Block};
use super::formula::Formula;
use super::meaning::Meaning;
use super::parsed::ParsedQuery;
use super::rows::Rows;
use super::written_tests::WrittenTests;
use crate::domain::{Filter, Notes, Schema};
use crate::sql::Dialect;

pub struct Analyser<'a> {
    pub parsed: &'a ParsedQuery<'a>,
    pub dialect: &'a Dialect,
    pub schema: &'a Schema,
    pub notes: &'a Notes,
    pub blocks: Vec<Block>,
    pub aggregations: Vec<Aggregation>,
    /// The groups of conditions that bound only a part of the query.
    pub parts: Vec<Vec<Filter>>,
    /// See [`super::Analysis::criteria`].
    pub criteria: Vec<Arc<Formula>>,
    /// `None` unless they are asked for.
    pub written_tests: Option<WrittenTests>,
    /// Those that can be named here, the innermost last.
    pub ctes: Vec<Cte>,
    /// One for each SELECT that is being read, the innermost last.
    pub scopes: Vec<Scope>,
}

pub struct Cte {
    pub name: String,
    pub sql: String,
    pub is_recursive: bool,
    pub rows: Rows,
}

/// The names that a SELECT can use.
#[derive(Default)]
pub struct Scope {
    pub block: usize,
    /// One for each relation of the block.
    pub relations: Vec<(Ident, Rows)>,
    /// The columns that USING has merged with an earlier one: a relation's index and a name.
    pub merged: Vec<(usize, String)>,
    pub aliases: Vec<Alias>,
}

pub struct Alias {
    pub name: String,
    pub expression: Expr,
    pub meaning: Meaning,
}

impl<'a> Analyser<'a> {
    pub fn new(
        parsed: &'a ParsedQuery<'a>,
        dialect: &'a Dialect,
        schema: &'a Schema,
        notes: &'a Notes,
    ) -> Self {
        Self {
            parsed,
            dialect,
            schema,
            notes,
            blocks: Vec::new(),
            aggregations: Vec::new(),
            parts: Vec::new(),
            criteria: Vec::new(),
            written_tests: None,
            ctes: Vec::new(),
            scopes: Vec::new(),
        }
    }

    /// Expressions are read only inside a SELECT.
    pub fn scope(&self) -> &Scope {
        self.scopes.last().expect("a SELECT is being read")
    }

    pub fn scope_mut(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("a SELECT is being read")
    }

    pub fn block_mut(&mut self) -> &mut Block {
        let index = self.scope().block;
        &mut self.blocks[index]
    }

    pub fn add_part(&mut self, filters: &[Filter]) {
        if !filters.is_empty() && !self.parts.iter().any(|part| part == filters) {
            self.parts.push(filters.to_vec());
        }
    }
}
