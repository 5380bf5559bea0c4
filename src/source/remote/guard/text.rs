//! Writes a query again from its tokens, so that any reader finds the same ones.
//!
//! Comments go. Every string becomes a plain `'…'`, whether it was `E'…'`, `U&'…'` or `$$…$$`, and no quote touches a
//! word that could be taken for its prefix. Outside quotes, only letters, digits and known punctuation remain.

use std::fmt::Display;

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Location, Token, TokenWithSpan, Tokenizer, Whitespace, Word};

use super::dialect;
use crate::domain::{QueryError, literal, quoted_identifier};
use crate::source::remote::{Product, invalid, refused};

/// A chain of operators makes a tree as deep as it is long, and dropping that tree takes stack.
const MAX_TOKENS: usize = 10_000;
const PUNCTUATION: &str = "()[],.:+-*/%^<>=!~|&#@?{}";

/// One statement, with its blanks and without its semicolon.
pub struct Tokens(Vec<TokenWithSpan>);

impl Tokens {
    pub fn read(product: Product, sql: &str) -> Result<Self, QueryError> {
        let all = Tokenizer::new(dialect::of(product), sql)
            .tokenize_with_location()
            .map_err(unreadable)?;
        let mut statements = (all.split(|token| token.token == Token::SemiColon))
            .filter(|statement| statement.iter().any(|token| !is_blank(&token.token)));
        let tokens = Self(statements.next().unwrap_or_default().to_vec());
        if statements.next().is_some() {
            return Err(refused(
                "Only one statement may run at a time. Send a single SELECT.",
            ));
        }
        if tokens.solid().count() > MAX_TOKENS {
            return Err(refused(format!(
                "The query has more than {MAX_TOKENS} words and signs. Shorten it."
            )));
        }
        Ok(tokens)
    }

    /// Those that are not blanks or comments.
    pub fn solid(&self) -> impl Iterator<Item = &Token> {
        self.0
            .iter()
            .map(|token| &token.token)
            .filter(|token| !is_blank(token))
    }

    pub fn first_word(&self) -> Option<&Word> {
        self.solid().find_map(|token| {
            if let Token::Word(word) = token {
                Some(word)
            } else {
                None
            }
        })
    }

    pub fn count(&self, keyword: Keyword) -> usize {
        self.solid()
            .filter(|token| matches!(token, Token::Word(word) if word.keyword == keyword))
            .count()
    }

    /// `needs_quotes` is asked about each bare word that no bracket follows, with where it starts.
    pub fn plain(
        &self,
        needs_quotes: impl Fn((&str, Location)) -> bool,
    ) -> Result<String, QueryError> {
        let mut sql = String::new();
        for (index, TokenWithSpan { token, span }) in self.0.iter().enumerate() {
            let is_call = || {
                self.0
                    .get(index + 1)
                    .is_some_and(|next| next.token == Token::LParen)
            };
            let text = match token {
                Token::Word(word) if !is_call() && needs_quotes((&word.value, span.start)) => {
                    quoted_identifier(&word.value)
                }
                _ => plain(token)?,
            };
            if sql
                .chars()
                .next_back()
                .zip(text.chars().next())
                .is_some_and(|(last, next)| would_merge(last, next))
            {
                sql.push(' ');
            }
            sql.push_str(&text);
        }
        if sql.contains('\0') {
            return Err(refused("The query holds a NUL character. Remove it."));
        }
        Ok(sql.trim_matches([' ', '\n']).into())
    }
}

fn plain(token: &Token) -> Result<String, QueryError> {
    Ok(match token {
        Token::Whitespace(Whitespace::Newline) => "\n".into(),
        Token::Whitespace(_) => " ".into(),
        Token::Word(word) if word.quote_style == Some('"') => quoted_identifier(&word.value),
        Token::Word(word) if word.quote_style.is_none() && is_bare_word(&word.value) => {
            word.value.clone()
        }
        Token::Number(digits, false) => digits.clone(),
        Token::SingleQuotedString(text)
        | Token::EscapedStringLiteral(text)
        | Token::UnicodeStringLiteral(text)
        | Token::NationalStringLiteral(text) => literal(text),
        Token::DollarQuotedString(quoted) => literal(&quoted.value),
        Token::HexStringLiteral(digits) | Token::SingleQuotedByteStringLiteral(digits)
            if digits.chars().all(|digit| digit.is_ascii_hexdigit()) =>
        {
            token.to_string()
        }
        _ => {
            let signs = token.to_string();
            if signs.contains("--")
                || signs.contains("/*")
                || !signs.chars().all(|sign| PUNCTUATION.contains(sign))
            {
                return Err(invalid(
                    "Parser",
                    &format!("{signs} is not expected. Quote names with \", texts with '."),
                ));
            }
            signs
        }
    })
}

/// A `$` is left out, as it could open a string after a number.
fn is_bare_word(word: &str) -> bool {
    word.chars()
        .all(|letter| letter.is_alphanumeric() || letter == '_')
}

/// Whether the end of one token and the start of the next could be read as something else.
fn would_merge(last: char, next: char) -> bool {
    let is_wordlike = |letter: char| letter.is_alphanumeric() || "_'\"&".contains(letter);
    (is_wordlike(last) && is_wordlike(next)) || matches!((last, next), ('-', '-') | ('/', '*'))
}

fn is_blank(token: &Token) -> bool {
    matches!(token, Token::Whitespace(_))
}

pub fn unreadable(error: impl Display) -> QueryError {
    invalid(
        "Parser",
        error.to_string().trim_start_matches("sql parser error: "),
    )
}

/// A name in the case that the server looks it up in.
pub fn folded(product: Product, name: &str, is_quoted: bool) -> String {
    if is_quoted && product == Product::Postgres {
        name.into()
    } else {
        name.to_ascii_lowercase()
    }
}
