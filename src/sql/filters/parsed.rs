//! A parsed query that can tell where each part of its tree is in its text.

use std::ops::Range;

use sqlparser::ast::Statement;
use sqlparser::tokenizer::{Location, Span};

use crate::sql::Dialect;
use crate::sql::tree::parse;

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
        Some(self.offset(span.start)?..self.offset(span.end)?)
    }

    /// sqlparser counts lines and characters, both from 1.
    fn offset(&self, location: Location) -> Option<usize> {
        let lines_before = usize::try_from(location.line.checked_sub(self.first_line)?).ok()?;
        let characters_before = usize::try_from(location.column.checked_sub(1)?).ok()?;
        let lines = self.sql.split_inclusive('\n').take(lines_before);
        let line_start: usize = lines.map(str::len).sum();
        let characters = self.sql[line_start..].chars().take(characters_before);
        Some(line_start + characters.map(char::len_utf8).sum::<usize>())
    }
}
