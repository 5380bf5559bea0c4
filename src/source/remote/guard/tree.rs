//! Checks a query's syntax tree: it must only read, and only from visible tables.

use std::collections::HashSet;
use std::ops::ControlFlow;

use sqlparser::ast::{
    ArrayElemTypeDef, DataType, Expr, Ident, ObjectName, ObjectNamePart, Query, Select, Statement,
    TableAlias, TableFactor, Visit, Visitor,
};
use sqlparser::tokenizer::Location;

use super::rules::GuardRules;
use super::visible_tables::{VisibleTable, VisibleTables};
use crate::domain::QueryError;
use crate::source::remote::errors::{ErrorClass, invalid, refused};

/// The keywords that a table's name follows.
const WORDS_BEFORE_A_TABLE: &[&str] = &["from", "join", "straight_join"];

/// What the later checks need to know about a tree.
#[derive(Default)]
pub struct Summary<'a> {
    pub references: Vec<Reference<'a>>,
    pub select_count: usize,
    /// The types that the parser does not know.
    pub custom_types: Vec<String>,
    /// Where the names are that the query gives to its CTEs and subqueries.
    pub alias_starts: HashSet<Location>,
    pub cte_names: Vec<CteName>,
}

/// A place where a query defines a CTE, or reads one.
pub struct CteName {
    pub name: Ident,
    /// It is the same at every place that means one CTE.
    pub number: usize,
    /// Whether it is read with no alias, so that columns may be qualified with its name.
    pub needs_alias: bool,
}

/// A place where a query names a table, and not a CTE.
pub struct Reference<'a> {
    pub table: &'a VisibleTable,
    pub name: Vec<Ident>,
    pub usage: Usage,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    /// After FROM, with nothing more than an alias.
    Plain { has_alias: bool },
    /// After FROM, with a sample, a version or the like.
    Modified,
    /// With its schema, in front of a column.
    Qualifier,
}

pub fn check<'a>(
    rules: &'a GuardRules,
    tables: &'a VisibleTables,
    query: &Query,
) -> Result<Summary<'a>, QueryError> {
    let mut checker = TreeChecker {
        rules,
        tables,
        scopes: Vec::new(),
        summary: Summary::default(),
    };
    match query.visit(&mut checker) {
        ControlFlow::Continue(()) => Ok(checker.summary),
        ControlFlow::Break(error) => Err(error),
    }
}

pub fn not_a_select() -> QueryError {
    refused("Only a SELECT is allowed: the data is read-only.")
}

struct TreeChecker<'a> {
    rules: &'a GuardRules,
    tables: &'a VisibleTables,
    /// There is one for each query that is being visited, with the innermost last.
    scopes: Vec<CteScope>,
    summary: Summary<'a>,
}

/// The CTEs of one query. One that is out of scope must not let a hidden table of the same name through.
struct CteScope {
    names: Vec<String>,
    /// The [`CteName::number`] of the first.
    first_number: usize,
    /// How many subqueries of this query have been visited. The CTEs come first, and in order.
    visited_count: usize,
    is_recursive: bool,
}

impl CteScope {
    fn number_of(&self, name: &str) -> Option<usize> {
        let mut in_scope = self.visited_count;
        if self.is_recursive {
            // The CTE that is being visited can refer to itself.
            in_scope += 1;
        }
        let position = self
            .names
            .iter()
            .take(in_scope)
            .position(|cte| cte == name)?;
        Some(self.first_number + position)
    }
}

impl Visitor for TreeChecker<'_> {
    type Break = QueryError;

    /// A statement inside a query is a write, such as `WITH gone AS (DELETE …)`.
    fn pre_visit_statement(&mut self, _: &Statement) -> ControlFlow<QueryError> {
        ControlFlow::Break(not_a_select())
    }

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<QueryError> {
        if !query.locks.is_empty() {
            return ControlFlow::Break(refused(
                "FOR UPDATE and FOR SHARE are not allowed: they lock rows.",
            ));
        }
        let ctes = query.with.iter().flat_map(|with| &with.cte_tables);
        let starts = ctes.clone().map(|cte| cte.alias.name.span.start);
        self.summary.alias_starts.extend(starts);
        let first_number = self.summary.cte_names.len();
        for (cte, number) in ctes.clone().zip(first_number..) {
            self.summary.cte_names.push(CteName {
                name: cte.alias.name.clone(),
                number,
                needs_alias: false,
            });
        }
        let scope = CteScope {
            first_number,
            names: ctes.map(|cte| self.folded(&cte.alias.name)).collect(),
            visited_count: 0,
            is_recursive: query.with.as_ref().is_some_and(|with| with.recursive),
        };
        self.scopes.push(scope);
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &Query) -> ControlFlow<QueryError> {
        self.scopes.pop();
        if let Some(outer) = self.scopes.last_mut() {
            outer.visited_count += 1;
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, _: &Select) -> ControlFlow<QueryError> {
        self.summary.select_count += 1;
        ControlFlow::Continue(())
    }

    /// Where the parser expects a name, it takes nearly any word for one. If that word were FROM, it
    /// would miss the table that follows.
    fn pre_visit_ident(&mut self, name: &Ident) -> ControlFlow<QueryError> {
        let is_bare = name.quote_style.is_none();
        if is_bare && WORDS_BEFORE_A_TABLE.contains(&name.value.to_ascii_lowercase().as_str()) {
            let message = format!("{name} is not expected here. Quote it if it is a name.");
            return ControlFlow::Break(invalid(ErrorClass::Parser, &message));
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, factor: &TableFactor) -> ControlFlow<QueryError> {
        match self.check_table_factor(factor) {
            Ok(()) => ControlFlow::Continue(()),
            Err(error) => ControlFlow::Break(error),
        }
    }

    fn pre_visit_expr(&mut self, expression: &Expr) -> ControlFlow<QueryError> {
        match expression {
            Expr::Cast { data_type, .. } => self.note_type(data_type),
            Expr::CompoundIdentifier(parts) => self.note_qualifier(parts),
            Expr::TypedString(typed) => self.note_type(&typed.data_type),
            _ => {}
        }
        ControlFlow::Continue(())
    }
}

impl TreeChecker<'_> {
    /// Checks one item of a FROM clause.
    fn check_table_factor(&mut self, factor: &TableFactor) -> Result<(), QueryError> {
        if let TableFactor::Table { alias, .. }
        | TableFactor::Derived { alias, .. }
        | TableFactor::Function { alias, .. } = factor
        {
            let start = alias.iter().map(|alias| alias.name.span.start);
            self.summary.alias_starts.extend(start);
        }
        match factor {
            TableFactor::Table {
                name,
                alias,
                args: None,
                ..
            } => {
                if self.note_cte(name, alias.is_none()) {
                    return Ok(());
                }
                let plain = alias
                    .as_ref()
                    .map_or(name.to_string(), |alias| format!("{name} {alias}"));
                let usage = match factor.to_string() == plain {
                    true => Usage::Plain {
                        has_alias: alias.is_some(),
                    },
                    false => Usage::Modified,
                };
                self.check_table(name, usage)
            }
            TableFactor::Table { name, alias, .. } | TableFactor::Function { name, alias, .. } => {
                self.note_column_types(alias.as_ref());
                self.check_table_function(name)
            }
            TableFactor::UNNEST { alias, .. } => {
                self.note_column_types(alias.as_ref());
                Ok(())
            }
            // What these contain is visited in its turn.
            TableFactor::Derived { .. }
            | TableFactor::NestedJoin { .. }
            | TableFactor::Pivot { .. }
            | TableFactor::Unpivot { .. }
            | TableFactor::MatchRecognize { .. } => Ok(()),
            _ => Err(refused(
                "Only tables, subqueries and UNNEST are allowed after FROM.",
            )),
        }
    }

    /// Returns whether the name is that of a CTE.
    fn note_cte(&mut self, name: &ObjectName, needs_alias: bool) -> bool {
        let [ObjectNamePart::Identifier(name)] = name.0.as_slice() else {
            return false;
        };
        let folded = self.folded(name);
        let mut scopes = self.scopes.iter().rev();
        let Some(number) = scopes.find_map(|scope| scope.number_of(&folded)) else {
            return false;
        };
        self.summary.cte_names.push(CteName {
            name: name.clone(),
            number,
            needs_alias,
        });
        true
    }

    fn check_table(&mut self, name: &ObjectName, usage: Usage) -> Result<(), QueryError> {
        let parts = self.folded_parts(name);
        let table = self
            .tables
            .find(&parts)
            .ok_or_else(|| self.tables.no_such_table(&parts))?;
        let name = name
            .0
            .iter()
            .filter_map(|part| part.as_ident())
            .cloned()
            .collect();
        self.summary
            .references
            .push(Reference { table, name, usage });
        Ok(())
    }

    fn note_qualifier(&mut self, parts: &[Ident]) {
        let [name @ .., _column] = parts else { return };
        let folded: Vec<_> = name.iter().map(|part| self.folded(part)).collect();
        if let Some(table) = self.tables.find(&folded).filter(|_| name.len() > 1) {
            self.summary.references.push(Reference {
                table,
                name: name.to_vec(),
                usage: Usage::Qualifier,
            });
        }
    }

    fn check_table_function(&self, name: &ObjectName) -> Result<(), QueryError> {
        let name = self.folded_parts(name).join(".");
        let own_name = match name.split_once('.') {
            Some((schema, own_name)) if self.rules.builtin_schema == Some(schema) => own_name,
            _ => &name,
        };
        if self
            .rules
            .dialect
            .allowed_table_functions
            .contains(&own_name)
        {
            return Ok(());
        }
        Err(refused(format!(
            "The table function {name} is not allowed. Read from the tables."
        )))
    }

    /// An alias can give types to its columns, as in `AS t(a integer)`.
    fn note_column_types(&mut self, alias: Option<&TableAlias>) {
        let Some(alias) = alias else {
            return;
        };
        for column in &alias.columns {
            if let Some(data_type) = &column.data_type {
                self.note_type(data_type);
            }
        }
    }

    fn note_type(&mut self, mut data_type: &DataType) {
        while let DataType::Array(
            ArrayElemTypeDef::SquareBracket(item, _) | ArrayElemTypeDef::Qualified(item, _),
        ) = data_type
        {
            data_type = item;
        }
        if let DataType::Custom(name, _) = data_type
            && let Some(own_name) = self.folded_parts(name).pop()
        {
            self.summary.custom_types.push(own_name);
        }
    }

    /// A part that is not a plain name is left empty, and so matches nothing.
    fn folded_parts(&self, name: &ObjectName) -> Vec<String> {
        let mut parts = Vec::new();
        for part in &name.0 {
            let folded = part.as_ident().map(|part| self.folded(part));
            parts.push(folded.unwrap_or_default());
        }
        parts
    }

    fn folded(&self, name: &Ident) -> String {
        let dialect = self.rules.dialect;
        dialect.folded_name(&name.value, name.quote_style)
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
