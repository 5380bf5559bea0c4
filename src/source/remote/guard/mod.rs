//! Decides whether a query may run on a live database.
//!
//! sqlparser is not the server's parser, so the server never gets the text as it was written. It gets
//! the text that was checked, in which nothing is left for the two to disagree on: see [`tokens`].

mod cte_names;
mod names;
mod operands;
mod row_filters;
mod rules;
mod tokens;
mod tree;
mod visible_tables;

use std::collections::HashSet;

use sqlparser::ast::{Expr, LimitClause, Query, Statement, Value};
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;

pub use self::names::{Names, refused_function};
pub use self::rules::GuardRules;
use self::tokens::{Tokens, syntax_error};
use self::tree::{Summary, not_a_select};
use self::visible_tables::VisibleTables;
use super::errors::{ErrorClass, invalid, refused};
use super::tables::Catalog;
use crate::domain::QueryError;
use crate::source::caps::check_sql_length;
use crate::source::errors::{EMPTY_QUERY, write_refusal};
use crate::sql::CaseFolding;

pub struct Guard {
    rules: &'static GuardRules,
    tables: VisibleTables,
    /// The stored names that the server would misread without their quotes.
    names_needing_quotes: HashSet<String>,
}

/// A query that may be sent to the server.
#[derive(Debug, Default)]
pub struct Checked {
    /// One SELECT, with no comment and no semicolon.
    pub sql: String,
    /// The outermost LIMIT, when it is a plain number.
    pub limit: Option<usize>,
    pub names: Names,
}

impl Checked {
    /// For SQL that Causette itself wrote.
    pub fn trusted(sql: &str) -> Self {
        Self {
            sql: sql.into(),
            ..Self::default()
        }
    }
}

impl Guard {
    pub fn new(rules: &'static GuardRules, catalog: &Catalog) -> Self {
        Self {
            rules,
            tables: VisibleTables::new(catalog, rules.dialect),
            names_needing_quotes: names_needing_quotes(rules, catalog),
        }
    }

    pub fn check(&self, written: &str) -> Result<Checked, QueryError> {
        let (checked, summary) = self.check_text_and_tree(written)?;
        if !self.rules.renames_ctes || summary.cte_names.is_empty() {
            return Ok(checked);
        }
        let renamed = self.with_ctes_renamed(&checked.sql, &summary.cte_names)?;
        Ok(self.check_text_and_tree(&renamed)?.0)
    }

    /// The places in the summary are in the checked text.
    fn check_text_and_tree(&self, written: &str) -> Result<(Checked, Summary<'_>), QueryError> {
        check_sql_length(written)?;
        (self.rules.check_text)(written)?;
        let normalised = self.tokenize(written)?.to_sql()?;
        let sql = self.quote_stored_names(normalised)?;

        // All that follows reads the very text that the server will get.
        let tokens = self.tokenize(&sql)?;
        check_keywords(&tokens)?;
        let query = self.parse(&sql)?;
        let mut names = names::check(self.rules, &tokens)?;
        let mut summary = tree::check(self.rules, &self.tables, &query)?;
        names::check_allowed_calls(self.rules, &tokens, &summary.alias_starts)?;
        // The parser skips over the contents of some brackets, such as those of a type.
        if summary.select_count != tokens.count(Keyword::SELECT) {
            return Err(refused(
                "A SELECT is in an unexpected place. Write the query more simply.",
            ));
        }
        if self.rules.reads_anything_as_a_number {
            operands::check(&query, &summary.references)?;
        }
        names.types = std::mem::take(&mut summary.custom_types);

        let checked = Checked {
            sql,
            limit: limit(&query),
            names,
        };
        Ok((checked, summary))
    }

    /// A server may read a bare `Clients` as `clients`, so a name that is spelled exactly as it is
    /// stored gets quotes.
    fn quote_stored_names(&self, sql: String) -> Result<String, QueryError> {
        if self.names_needing_quotes.is_empty() {
            return Ok(sql);
        }
        // The checks that follow refuse such a query, and say why.
        let Ok(query) = self.parse(&sql) else {
            return Ok(sql);
        };
        let identifier_starts = tree::identifier_starts(&query);
        self.tokenize(&sql)?.to_sql_quoting(|word, start| {
            // The same word can be a keyword elsewhere, as in `extract(Year FROM day)`.
            let is_name =
                identifier_starts.contains(&start) || self.rules.implicit_calls.contains(&word);
            is_name && self.names_needing_quotes.contains(word)
        })
    }

    fn tokenize(&self, sql: &str) -> Result<Tokens, QueryError> {
        Tokens::read(self.rules.dialect, sql)
    }

    fn parse(&self, sql: &str) -> Result<Box<Query>, QueryError> {
        let parser = self.rules.dialect.parser;
        let mut statements = Parser::parse_sql(parser, sql).map_err(syntax_error)?;
        match statements.pop() {
            Some(Statement::Query(query)) if statements.is_empty() => Ok(query),
            _ => Err(not_a_select()),
        }
    }
}

fn names_needing_quotes(rules: &GuardRules, catalog: &Catalog) -> HashSet<String> {
    let mut stored = HashSet::new();
    for table in &catalog.tables {
        stored.insert(table.schema.as_str());
        stored.insert(table.name.as_str());
        for schema in &table.description.columns {
            stored.insert(schema.column.name.as_str());
        }
    }

    let quotes_keep_case = rules.dialect.case_folding == CaseFolding::UnquotedNames;
    let mut needing_quotes = HashSet::new();
    for &name in &stored {
        // If the lower-case spelling is stored too, a bare name keeps meaning that one.
        let is_lost_by_folding =
            quotes_keep_case && !stored.contains(name.to_ascii_lowercase().as_str());
        if is_lost_by_folding || rules.implicit_calls.contains(&name) {
            needing_quotes.insert(name.to_owned());
        }
    }
    needing_quotes
}

fn check_keywords(tokens: &Tokens) -> Result<(), QueryError> {
    let first = tokens.first_word().ok_or_else(|| refused(EMPTY_QUERY))?;
    match first.keyword {
        Keyword::SELECT | Keyword::WITH | Keyword::VALUES | Keyword::TABLE => {}
        Keyword::FROM => {
            return Err(invalid(
                ErrorClass::Parser,
                "A query starts with SELECT or WITH in this dialect.",
            ));
        }
        _ => return Err(refused(write_refusal(&first.value.to_uppercase()))),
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

/// The number in the query's `LIMIT n` or `FETCH FIRST n ROWS`.
fn limit(query: &Query) -> Option<usize> {
    let quantity = match &query.limit_clause {
        Some(LimitClause::LimitOffset {
            limit: Some(limit), ..
        }) => limit,
        _ => query.fetch.as_ref()?.quantity.as_ref()?,
    };
    let Expr::Value(quantity) = quantity else {
        return None;
    };
    let Value::Number(digits, _) = &quantity.value else {
        return None;
    };
    digits.parse().ok()
}
