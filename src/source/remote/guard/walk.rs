//! Walks a query's tree: it must only read, and only from visible tables.

use std::collections::HashSet;
use std::ops::ControlFlow;

use sqlparser::ast::{
    ArrayElemTypeDef, DataType, Expr, Ident, ObjectName, Query, Select, Statement, TableAlias,
    TableFactor, Visit, Visitor,
};
use sqlparser::tokenizer::Location;

use super::text::folded;
use super::{Guard, not_a_read};
use crate::domain::QueryError;
use crate::domain::text::is_among;
use crate::source::remote::{Product, invalid, refused};

/// Those that only unfold their arguments.
const POSTGRES_TABLE_FUNCTIONS: &str = "generate_series generate_subscripts unnest string_to_table regexp_matches \
    regexp_split_to_table json_array_elements json_array_elements_text json_each json_each_text json_object_keys \
    json_to_record json_to_recordset jsonb_array_elements jsonb_array_elements_text jsonb_each jsonb_each_text \
    jsonb_object_keys jsonb_path_query jsonb_to_record jsonb_to_recordset";
const TRINO_TABLE_FUNCTIONS: &str = "unnest";

#[derive(Default)]
pub struct Seen {
    pub selects: usize,
    /// The types that the parser does not know.
    pub types: Vec<String>,
}

pub fn check(guard: &Guard, query: &Query) -> Result<Seen, QueryError> {
    let mut walk = Walk {
        guard,
        scopes: Vec::new(),
        seen: Seen::default(),
    };
    query
        .visit(&mut walk)
        .break_value()
        .map_or(Ok(walk.seen), Err)
}

struct Walk<'a> {
    guard: &'a Guard,
    /// One for each query that is being visited, the innermost last.
    scopes: Vec<Scope>,
    seen: Seen,
}

/// A CTE that is out of scope must not vouch for a hidden table of the same name.
struct Scope {
    ctes: Vec<String>,
    /// How many of them have been visited. They come first, and in order.
    defined: usize,
    is_recursive: bool,
}

impl Scope {
    fn has(&self, name: &str) -> bool {
        self.ctes
            .iter()
            .take(self.defined + usize::from(self.is_recursive))
            .any(|cte| cte == name)
    }
}

impl Visitor for Walk<'_> {
    type Break = QueryError;

    fn pre_visit_statement(&mut self, _: &Statement) -> ControlFlow<QueryError> {
        ControlFlow::Break(not_a_read())
    }

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<QueryError> {
        if !query.locks.is_empty() {
            return ControlFlow::Break(refused(
                "FOR UPDATE and FOR SHARE are not allowed: they lock rows.",
            ));
        }
        let ctes = query
            .with
            .iter()
            .flat_map(|with| &with.cte_tables)
            .map(|cte| self.folded(&cte.alias.name));
        let is_recursive = query.with.as_ref().is_some_and(|with| with.recursive);
        self.scopes.push(Scope {
            ctes: ctes.collect(),
            defined: 0,
            is_recursive,
        });
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &Query) -> ControlFlow<QueryError> {
        self.scopes.pop();
        if let Some(outer) = self.scopes.last_mut() {
            outer.defined += 1;
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, _: &Select) -> ControlFlow<QueryError> {
        self.seen.selects += 1;
        ControlFlow::Continue(())
    }

    /// The parser takes nearly any word for a name where it expects one, and would then miss the table that follows.
    fn pre_visit_ident(&mut self, name: &Ident) -> ControlFlow<QueryError> {
        if name.quote_style.is_none() && is_among(&self.folded(name), "from join") {
            return ControlFlow::Break(invalid(
                "Parser",
                &format!("{name} is not expected here. Quote it if it is a name."),
            ));
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, factor: &TableFactor) -> ControlFlow<QueryError> {
        self.check_factor(factor)
            .err()
            .map_or(ControlFlow::Continue(()), ControlFlow::Break)
    }

    fn pre_visit_expr(&mut self, expression: &Expr) -> ControlFlow<QueryError> {
        match expression {
            Expr::Cast { data_type, .. } => self.note_type(data_type),
            Expr::TypedString(typed) => self.note_type(&typed.data_type),
            _ => {}
        }
        ControlFlow::Continue(())
    }
}

impl Walk<'_> {
    fn check_factor(&mut self, factor: &TableFactor) -> Result<(), QueryError> {
        match factor {
            TableFactor::Table {
                name, args: None, ..
            } => match self.parts(name).as_slice() {
                [own] if self.scopes.iter().any(|scope| scope.has(own)) => Ok(()),
                parts => self.guard.check_table(parts),
            },
            TableFactor::Table { name, alias, .. } | TableFactor::Function { name, alias, .. } => {
                self.note_column_types(alias.as_ref());
                self.check_table_function(name)
            }
            TableFactor::UNNEST { alias, .. } => {
                self.note_column_types(alias.as_ref());
                Ok(())
            }
            TableFactor::Derived { .. }
            | TableFactor::NestedJoin { .. }
            | TableFactor::MatchRecognize { .. } => Ok(()),
            _ => Err(refused(
                "Only tables, subqueries and UNNEST are allowed after FROM.",
            )),
        }
    }

    fn check_table_function(&self, name: &ObjectName) -> Result<(), QueryError> {
        let allowed = match self.guard.product {
            Product::Postgres => POSTGRES_TABLE_FUNCTIONS,
            Product::Trino => TRINO_TABLE_FUNCTIONS,
        };
        let name = self.parts(name).join(".");
        if is_among(name.strip_prefix("pg_catalog.").unwrap_or(&name), allowed) {
            return Ok(());
        }
        Err(refused(format!(
            "The table function {name} is not allowed. Read from the tables."
        )))
    }

    fn note_column_types(&mut self, alias: Option<&TableAlias>) {
        let columns = alias.into_iter().flat_map(|alias| &alias.columns);
        columns
            .filter_map(|column| column.data_type.as_ref())
            .for_each(|data_type| self.note_type(data_type));
    }

    fn note_type(&mut self, mut data_type: &DataType) {
        while let DataType::Array(
            ArrayElemTypeDef::SquareBracket(item, _) | ArrayElemTypeDef::Qualified(item, _),
        ) = data_type
        {
            data_type = item;
        }
        if let DataType::Custom(name, _) = data_type {
            self.seen.types.extend(self.parts(name).pop());
        }
    }

    /// A part that is not a plain name is empty, and so matches nothing.
    fn parts(&self, name: &ObjectName) -> Vec<String> {
        name.0
            .iter()
            .map(|part| {
                part.as_ident()
                    .map(|part| self.folded(part))
                    .unwrap_or_default()
            })
            .collect()
    }

    fn folded(&self, name: &Ident) -> String {
        folded(self.guard.product, &name.value, name.quote_style.is_some())
    }
}

/// Where the words that serve as names are, as opposed to those that serve as keywords.
pub fn identifier_starts(query: &Query) -> HashSet<Location> {
    struct Starts(HashSet<Location>);

    impl Visitor for Starts {
        type Break = ();

        fn pre_visit_ident(&mut self, name: &Ident) -> ControlFlow<()> {
            self.0.insert(name.span.start);
            ControlFlow::Continue(())
        }
    }

    let mut starts = Starts(HashSet::new());
    let _ = query.visit(&mut starts);
    starts.0
}
