//! Decides whether a query may run on a live database.
//!
//! sqlparser is not the server's parser, so the server never gets the text as it was written. It gets the text that was
//! checked, in which nothing is left for them to disagree on: see [`text`].

pub mod dialect;
mod functions;
mod text;
mod walk;

use std::collections::HashSet;

use sqlparser::ast::{Expr, LimitClause, Query, Statement, Value};
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;

use self::text::Tokens;
use super::tables::Discovery;
use super::{Product, invalid, refused};
use crate::domain::QueryError;

pub use self::functions::{Names, refused_function};

const MAX_SQL_BYTES: usize = 100_000;
const MAX_LISTED_TABLES: usize = 50;

pub struct Guard {
    pub product: Product,
    catalog: String,
    tables: Vec<Visible>,
    /// The stored names that PostgreSQL would misread without their quotes.
    misread_names: HashSet<String>,
}

struct Visible {
    schema: String,
    name: String,
    is_in_default_schema: bool,
    shown: String,
}

#[derive(Debug, Default)]
pub struct Checked {
    /// One SELECT, with no comment and no semicolon.
    pub sql: String,
    /// The outermost LIMIT, when it is a plain number.
    pub limit: Option<usize>,
    pub names: Names,
}

impl Checked {
    pub fn trusted(sql: &str) -> Self {
        Self {
            sql: sql.into(),
            ..Self::default()
        }
    }
}

impl Guard {
    pub fn new(
        Discovery {
            product,
            catalog,
            tables,
            ..
        }: &Discovery,
    ) -> Self {
        let columns = tables
            .iter()
            .flat_map(|table| &table.described.columns)
            .map(|described| &described.column.name);
        let names: HashSet<_> = tables
            .iter()
            .flat_map(|table| [&table.schema, &table.name])
            .chain(columns)
            .collect();
        let is_misread =
            |name: &&String| *name == "user" || !names.contains(&name.to_ascii_lowercase());
        let misread_names = match product {
            Product::Postgres => names.iter().copied().filter(is_misread).cloned().collect(),
            Product::Trino => HashSet::new(),
        };
        let tables = tables.iter().map(|table| Visible {
            schema: table.schema.clone(),
            name: table.name.clone(),
            is_in_default_schema: table.described.namespace.is_none(),
            shown: match table
                .described
                .name
                .contains(|letter: char| letter.is_ascii_uppercase())
            {
                true => table.exact_sql_name(),
                false => table.described.sql_name(),
            },
        });
        Self {
            product: *product,
            catalog: catalog.clone(),
            tables: tables.collect(),
            misread_names,
        }
    }

    pub fn check(&self, sql: &str) -> Result<Checked, QueryError> {
        if sql.len() > MAX_SQL_BYTES {
            return Err(refused(format!(
                "The query is longer than {MAX_SQL_BYTES} bytes. Shorten it."
            )));
        }
        let sql = self.with_stored_names(Tokens::read(self.product, sql)?.plain(|_| false)?)?;
        let tokens = Tokens::read(self.product, &sql)?;
        check_keywords(&tokens)?;
        let query = self.parse(&sql)?;
        let mut names = functions::check(self.product, &tokens)?;
        let seen = walk::check(self, &query)?;
        // The parser skips over the contents of some brackets, such as those of a type.
        if seen.selects != tokens.count(Keyword::SELECT) {
            return Err(refused(
                "A SELECT is in an unexpected place. Write the query more simply.",
            ));
        }
        names.types = seen.types;
        Ok(Checked {
            sql,
            limit: limit(&query),
            names,
        })
    }

    /// PostgreSQL reads a bare `Clients` as `clients`, so a name that is spelled exactly as it is stored gets quotes.
    fn with_stored_names(&self, sql: String) -> Result<String, QueryError> {
        let Some(Ok(query)) = (!self.misread_names.is_empty()).then(|| self.parse(&sql)) else {
            return Ok(sql);
        };
        let identifiers = walk::identifier_starts(&query);
        Tokens::read(self.product, &sql)?.plain(|(word, start)| {
            self.misread_names.contains(word) && (word == "user" || identifiers.contains(&start))
        })
    }

    fn parse(&self, sql: &str) -> Result<Box<Query>, QueryError> {
        let statements =
            Parser::parse_sql(dialect::of(self.product), sql).map_err(text::unreadable)?;
        match <[Statement; 1]>::try_from(statements) {
            Ok([Statement::Query(query)]) => Ok(query),
            _ => Err(not_a_read()),
        }
    }

    /// `name` is already folded to the case that the server will look for.
    fn check_table(&self, name: &[String]) -> Result<(), QueryError> {
        let is_named = |table: &Visible| match name {
            [own] => table.is_in_default_schema && table.name == *own,
            [schema, own] => table.schema == *schema && table.name == *own,
            [catalog, schema, own] => {
                self.catalog == *catalog && table.schema == *schema && table.name == *own
            }
            _ => false,
        };
        if self.tables.iter().any(is_named) {
            return Ok(());
        }
        let listed: Vec<_> = self
            .tables
            .iter()
            .take(MAX_LISTED_TABLES)
            .map(|table| table.shown.as_str())
            .collect();
        let more = if listed.len() < self.tables.len() {
            " and others"
        } else {
            ""
        };
        let (name, listed) = (name.join("."), listed.join(", "));
        Err(refused(format!(
            "The table {name} does not exist. The tables are: {listed}{more}."
        )))
    }
}

fn check_keywords(tokens: &Tokens) -> Result<(), QueryError> {
    let first = tokens
        .first_word()
        .ok_or_else(|| refused("The query is empty. Send a SELECT."))?;
    match first.keyword {
        Keyword::SELECT | Keyword::WITH | Keyword::VALUES | Keyword::TABLE => {}
        Keyword::FROM => {
            return Err(invalid(
                "Parser",
                "A query starts with SELECT or WITH in this dialect.",
            ));
        }
        _ => {
            let word = first.value.to_uppercase();
            return Err(refused(format!(
                "{word} is not allowed: the data is read-only. Send a SELECT."
            )));
        }
    }
    // The servers take `TABLE t` and `TABLE(function())` in more places than the parser knows of.
    if tokens.count(Keyword::TABLE) > 0 {
        return Err(refused(
            "TABLE is not allowed. Write SELECT … FROM one of the tables.",
        ));
    }
    if tokens.count(Keyword::INTO) > 0 {
        return Err(refused(
            "INTO is not allowed: the data is read-only. Send a plain SELECT.",
        ));
    }
    Ok(())
}

fn not_a_read() -> QueryError {
    refused("Only a SELECT is allowed: the data is read-only.")
}

fn limit(query: &Query) -> Option<usize> {
    let quantity = match (&query.limit_clause, &query.fetch) {
        (
            Some(LimitClause::LimitOffset {
                limit: Some(limit), ..
            }),
            _,
        ) => limit,
        (_, Some(fetch)) => fetch.quantity.as_ref()?,
        _ => return None,
    };
    let Expr::Value(quantity) = quantity else {
        return None;
    };
    let Value::Number(digits, _) = &quantity.value else {
        return None;
    };
    digits.parse().ok()
}
