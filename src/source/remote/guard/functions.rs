//! Finds every name that could be a call. It reads tokens, so that a call counts wherever the grammar puts it.

use sqlparser::tokenizer::Token;

use super::text::{Tokens, folded};
use crate::domain::QueryError;
use crate::domain::text::is_among;
use crate::source::remote::{Product, refused};

/// These types turn numbers into the names of tables and roles, hidden ones included.
const CATALOGUE_TYPES: &str = "aclitem regclass regcollation regnamespace regoper regoperator regproc regprocedure \
    regrole regtype";

/// What only PostgreSQL's own catalogue can judge, as the query is about to run.
#[derive(Debug, Default, PartialEq)]
pub struct Names {
    /// Those before a bracket.
    pub calls: Vec<String>,
    /// Those after a dot, since `x.f` means `f(x)` when `x` has no such field.
    pub fields: Vec<String>,
    /// The types that the parser does not know. A table's name is also a type, which would show its columns.
    pub types: Vec<String>,
}

pub fn check(product: Product, tokens: &Tokens) -> Result<Names, QueryError> {
    let tokens: Vec<_> = tokens.solid().collect();
    let name_at = |index: usize| match tokens.get(index) {
        Some(Token::Word(word)) => Some(folded(product, &word.value, word.quote_style.is_some())),
        _ => None,
    };
    let is_postgres = product == Product::Postgres;
    let mut names = Names::default();
    for (index, name) in (0..tokens.len()).filter_map(|index| Some((index, name_at(index)?))) {
        if is_postgres && is_among(name.trim_start_matches('_'), CATALOGUE_TYPES) {
            return Err(refused(format!(
                "The type {name} is not allowed: it reaches beyond the data."
            )));
        }
        let is_after_dot = index > 1 && *tokens[index - 1] == Token::Period;
        if tokens.get(index + 1) == Some(&&Token::LParen) {
            // Any other qualified function is not one of the engine's own.
            if is_after_dot
                && !(is_postgres && name_at(index - 2).is_some_and(|schema| schema == "pg_catalog"))
            {
                return Err(refused_function(&name));
            }
            names.calls.push(name);
        } else if is_after_dot {
            names.fields.push(name);
        }
    }
    Ok(names)
}

pub fn refused_function(name: &str) -> QueryError {
    refused(format!(
        "The function {name} is not allowed: it could reach beyond the data."
    ))
}
