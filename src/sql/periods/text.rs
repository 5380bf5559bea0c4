//! A query as a list of tokens, so that a part of it can be replaced and the rest left as it was written.

use std::ops::Range;

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, Tokenizer};

use crate::language::period_names::{MonthName, year_in};
use crate::sql::Dialect;
use crate::sql::tree::byte_offset;

const CLOCK_WORDS: &[&str] = &["current_date", "current_timestamp"];
const CLOCK_FUNCTIONS: &[&str] = &["now", "today", "current_date"];
/// A longer query is not read for its periods, since finding each token's place takes a time that grows with the square.
const MAX_SQL_BYTES: usize = 20_000;

pub struct QueryText<'a> {
    pub sql: &'a str,
    /// With their bytes. Spaces and comments are left out.
    pub tokens: Vec<(Range<usize>, Token)>,
    dialect: &'static (dyn sqlparser::dialect::Dialect + Sync),
}

impl<'a> QueryText<'a> {
    pub fn new(sql: &'a str, dialect: &Dialect) -> Option<Self> {
        if sql.len() > MAX_SQL_BYTES {
            return None;
        }
        let mut tokens = Vec::new();
        for found in Tokenizer::new(dialect.parser, sql)
            .tokenize_with_location()
            .ok()?
        {
            if !matches!(found.token, Token::Whitespace(_)) {
                let range =
                    byte_offset(sql, found.span.start, 1)?..byte_offset(sql, found.span.end, 1)?;
                tokens.push((range, found.token));
            }
        }
        Some(Self {
            sql,
            tokens,
            dialect: dialect.parser,
        })
    }

    /// Every place where a piece of SQL is written, whatever its spaces and its case.
    pub fn places_of(&self, piece: &str) -> Vec<Range<usize>> {
        let mut wanted = Tokenizer::new(self.dialect, piece)
            .tokenize()
            .unwrap_or_default();
        wanted.retain(|token| !matches!(token, Token::Whitespace(_)));
        let is_same = |one: &Token, other: &Token| match (one, other) {
            (Token::Word(one), Token::Word(other)) => one.value.eq_ignore_ascii_case(&other.value),
            _ => one == other,
        };
        let runs = self.tokens.windows(wanted.len().max(1));
        runs.filter(|run| {
            !wanted.is_empty()
                && run
                    .iter()
                    .zip(&wanted)
                    .all(|((_, one), other)| is_same(one, other))
        })
        .map(|run| run[0].0.start..run[run.len() - 1].0.end)
        .collect()
    }

    /// The place of a piece of SQL that has the byte at `position`.
    pub fn place_of(&self, piece: &str, position: usize) -> Option<Range<usize>> {
        self.places_of(piece)
            .into_iter()
            .find(|range| range.contains(&position))
    }

    /// Where it asks for today's date.
    pub fn clock_readings(&self) -> Vec<Range<usize>> {
        let calls = CLOCK_FUNCTIONS.iter().map(|name| format!("{name}()"));
        let pieces = calls.chain(CLOCK_WORDS.iter().map(|word| word.to_string()));
        pieces.flat_map(|piece| self.places_of(&piece)).collect()
    }

    /// Whether it multiplies or divides by this number.
    pub fn has_factor(&self, factor: i32) -> bool {
        self.tokens.array_windows().any(|[(_, operator), (_, operand)]| {
            matches!(operator, Token::Mul | Token::Div)
                && matches!(operand, Token::Number(digits, _) if digits.parse() == Ok(f64::from(factor)))
        })
    }

    /// Whether it has a month in a string, such as `'nov.-26'`, in a list.
    pub fn lists_month(&self) -> bool {
        self.tokens.array_windows().any(|[(_, keyword), _, (_, first)]| {
            matches!(keyword, Token::Word(word) if word.keyword == Keyword::IN)
                && matches!(first, Token::SingleQuotedString(string) if MonthName::only(string).is_some())
        })
    }

    pub fn has_year_number(&self) -> bool {
        self.tokens.iter().any(
            |(_, token)| matches!(token, Token::Number(digits, _) if year_in(digits).is_some()),
        )
    }
}
