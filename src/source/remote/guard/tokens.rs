//! Writes a query again from its tokens, so that any reader finds the same ones.
//!
//! Comments are removed. Every string becomes a plain `'…'`, whether it was `E'…'`, `U&'…'` or
//! `$$…$$`, and no quote touches a word that could be taken for its prefix. Outside quotes, only
//! letters, digits and known punctuation remain.

use std::fmt::Display;

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Location, Token, TokenWithSpan, Tokenizer, Whitespace, Word};

use crate::domain::QueryError;
use crate::source::errors::{NUL_CHARACTER, SEVERAL_STATEMENTS};
use crate::source::remote::errors::{ErrorClass, invalid, refused};
use crate::sql::Dialect;

/// A chain of operators makes a tree as deep as it is long, and dropping that tree takes stack.
const MAX_TOKENS: usize = 10_000;
const PUNCTUATION: &str = "()[],.:+-*/%^<>=!~|&#@?{}";

/// One statement, with its whitespace and comments, and without its semicolon.
pub struct Tokens {
    dialect: &'static Dialect,
    tokens: Vec<TokenWithSpan>,
}

impl Tokens {
    pub fn read(dialect: &'static Dialect, sql: &str) -> Result<Self, QueryError> {
        let all_tokens = Tokenizer::new(dialect.parser, sql)
            .tokenize_with_location()
            .map_err(syntax_error)?;
        let mut statements = all_tokens
            .split(|token| token.token == Token::SemiColon)
            .filter(|statement| statement.iter().any(|token| is_significant(&token.token)));
        let first = Self {
            dialect,
            tokens: statements.next().unwrap_or_default().to_vec(),
        };
        if statements.next().is_some() {
            return Err(refused(SEVERAL_STATEMENTS));
        }
        if first.significant().count() > MAX_TOKENS {
            return Err(refused(format!(
                "The query has more than {MAX_TOKENS} words and signs. Shorten it."
            )));
        }
        Ok(first)
    }

    /// The tokens that are not whitespace or comments.
    pub fn significant(&self) -> impl Iterator<Item = &Token> {
        self.tokens
            .iter()
            .map(|token| &token.token)
            .filter(|token| is_significant(token))
    }

    /// Each word that a bracket follows, with where it starts.
    pub fn words_before_a_bracket(&self) -> Vec<(&Word, Location)> {
        let tokens = self.tokens.iter();
        let significant: Vec<_> = tokens
            .filter(|token| is_significant(&token.token))
            .collect();
        let mut words = Vec::new();
        for pair in significant.windows(2) {
            if let (Token::Word(word), Token::LParen) = (&pair[0].token, &pair[1].token) {
                words.push((word, pair[0].span.start));
            }
        }
        words
    }

    fn words(&self) -> impl Iterator<Item = &Word> {
        self.significant().filter_map(|token| match token {
            Token::Word(word) => Some(word),
            _ => None,
        })
    }

    pub fn first_word(&self) -> Option<&Word> {
        self.words().next()
    }

    pub fn count(&self, keyword: Keyword) -> usize {
        self.words().filter(|word| word.keyword == keyword).count()
    }

    pub fn to_sql(&self) -> Result<String, QueryError> {
        self.to_sql_quoting(|_, _| false)
    }

    /// `needs_quotes` is asked about each word that no bracket follows, with where the word starts.
    pub fn to_sql_quoting(
        &self,
        needs_quotes: impl Fn(&str, Location) -> bool,
    ) -> Result<String, QueryError> {
        let mut sql = String::new();
        for (index, TokenWithSpan { token, span }) in self.tokens.iter().enumerate() {
            let next = self.tokens.get(index + 1);
            let is_call = next.is_some_and(|next| next.token == Token::LParen);
            let text = match token {
                Token::Word(word) if !is_call && needs_quotes(&word.value, span.start) => {
                    self.dialect.quoted_identifier(&word.value)
                }
                _ => self.token_text(token)?,
            };
            if self.would_merge(&sql, &text) {
                sql.push(' ');
            }
            sql.push_str(&text);
        }
        if sql.contains('\0') {
            return Err(refused(NUL_CHARACTER));
        }
        Ok(sql.trim_matches([' ', '\n']).into())
    }

    fn token_text(&self, token: &Token) -> Result<String, QueryError> {
        let dialect = self.dialect;
        Ok(match token {
            Token::Whitespace(Whitespace::Newline) => "\n".into(),
            // The tokenizer counts comments as whitespace.
            Token::Whitespace(_) => " ".into(),
            Token::Word(word) if word.quote_style == Some(dialect.identifier_quote) => {
                dialect.quoted_identifier(&word.value)
            }
            Token::Word(word) if word.quote_style.is_none() && is_bare_word(&word.value) => {
                word.value.clone()
            }
            Token::Number(digits, has_long_suffix) if !has_long_suffix => digits.clone(),
            Token::SingleQuotedString(text)
            | Token::EscapedStringLiteral(text)
            | Token::UnicodeStringLiteral(text)
            | Token::NationalStringLiteral(text) => dialect.literal(text),
            Token::DollarQuotedString(quoted) => dialect.literal(&quoted.value),
            Token::HexStringLiteral(digits) | Token::SingleQuotedByteStringLiteral(digits)
                if digits.chars().all(|digit| digit.is_ascii_hexdigit()) =>
            {
                token.to_string()
            }
            _ => self.punctuation_text(token)?,
        })
    }

    /// A token of any other kind must be known punctuation, with nothing in it that opens a comment.
    fn punctuation_text(&self, token: &Token) -> Result<String, QueryError> {
        let signs = token.to_string();
        let is_known = signs.chars().all(|sign| PUNCTUATION.contains(sign));
        let has_hash_comment = self.dialect.parser.supports_hash_comment() && signs.contains('#');
        let opens_comment = signs.contains("--") || signs.contains("/*") || has_hash_comment;
        if is_known && !opens_comment {
            return Ok(signs);
        }
        let quote = self.dialect.identifier_quote;
        let message = format!("{signs} is not expected. Quote names with {quote}, texts with '.");
        Err(invalid(ErrorClass::Parser, &message))
    }

    /// Whether the end of one text and the start of the next could be read together as something else:
    /// a longer word, a string with a prefix such as `E'` or `U&'`, or a comment.
    fn would_merge(&self, before: &str, after: &str) -> bool {
        let (Some(last), Some(next)) = (before.chars().next_back(), after.chars().next()) else {
            return false;
        };
        let is_wordlike = |letter: char| {
            letter.is_alphanumeric()
                || "_'\"&".contains(letter)
                || letter == self.dialect.identifier_quote
        };
        let opens_comment = matches!((last, next), ('-', '-') | ('/', '*'));
        opens_comment || (is_wordlike(last) && is_wordlike(next))
    }
}

/// A `$` is not allowed, as it could open a string after a number.
fn is_bare_word(word: &str) -> bool {
    word.chars()
        .all(|letter| letter.is_alphanumeric() || letter == '_')
}

fn is_significant(token: &Token) -> bool {
    !matches!(token, Token::Whitespace(_))
}

pub fn syntax_error(error: impl Display) -> QueryError {
    let message = error.to_string();
    let message = message.trim_start_matches("sql parser error: ");
    invalid(ErrorClass::Parser, message)
}
