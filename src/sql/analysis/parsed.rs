//! A parsed query that can tell where each part of its tree is in its text.

use std::ops::Range;

use sqlparser::ast::Statement;
use sqlparser::tokenizer::Span;

use crate::sql::Dialect;
use crate::sql::tree::{byte_offset, parse};

pub struct ParsedQuery<'a> {
    pub statements: Vec<Statement>,
    sql: &'a str,
    /// The number that the parser gave to the first line of `sql`.
    first_line: u64,
}

impl<'a> ParsedQuery<'a> {
    pub fn new(sql: &'a str, dialect: &Dialect) -> Option<Self> {
        if let Some(statements) = parse(sql, dialect) {
            return Some(Self {
                statements,
                sql,
                first_line: 1,
            });
        }
        // DuckDB accepts `FROM t WHERE …` with no SELECT, and sqlparser does not.
        Some(Self {
            statements: parse(&format!("SELECT *\n{sql}"), dialect)?,
            sql,
            first_line: 2,
        })
    }

    /// The bytes of the text that a span covers.
    pub fn range(&self, span: Span) -> Option<Range<usize>> {
        let start = byte_offset(self.sql, span.start, self.first_line)?;
        let end = byte_offset(self.sql, span.end, self.first_line)?;
        Some(start..end)
    }
}
