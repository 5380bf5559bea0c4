//! Finds every name that could be a call. It reads tokens and not the tree, so that a call counts
//! wherever the grammar puts it.

use std::collections::HashSet;

use sqlparser::tokenizer::{Location, Token};

use super::rules::GuardRules;
use super::tokens::Tokens;
use crate::domain::QueryError;
use crate::source::remote::errors::refused;

/// The words of the grammar, and the types, that a bracket may follow.
#[rustfmt::skip]
const WORDS_BEFORE_A_BRACKET: &[&str] = &[
    "against", "all", "and", "any", "as", "between", "binary", "both", "by", "case", "char", "cube", "datetime",
    "dec", "decimal", "distinct", "div", "else", "except", "exists", "filter", "float", "for", "from", "group",
    "having", "ilike", "in", "intersect", "interval", "join", "lateral", "leading", "like", "limit", "minus", "not",
    "nulls", "numeric", "of", "on", "or", "over", "pivot", "qualify", "regexp", "rlike", "rollup", "row", "select",
    "sets", "some", "tablesample", "then", "time", "trailing", "union", "unpivot", "using", "values", "varchar",
    "when", "where", "xor",
];

/// The names that only the server's own catalog can judge. An engine may look them up just before
/// it runs the query.
#[derive(Debug, Default, PartialEq)]
pub struct Names {
    /// The names before a bracket.
    pub calls: Vec<String>,
    /// The names after a dot, since `x.f` can mean `f(x)` when `x` has no such field.
    pub fields: Vec<String>,
    /// The types that the parser does not know. A table's name can also be a type, which would show
    /// its columns.
    pub types: Vec<String>,
}

/// Collects the calls and the fields, and refuses the names that the rules alone forbid.
pub fn check(rules: &GuardRules, tokens: &Tokens) -> Result<Names, QueryError> {
    let tokens: Vec<_> = tokens.significant().collect();
    let mut names = Names::default();
    for (index, token) in tokens.iter().enumerate() {
        let Some(name) = folded_name(rules, token) else {
            continue;
        };
        if (rules.is_refused_type)(&name) {
            return Err(refused(format!(
                "The type {name} is not allowed: it reaches beyond the data."
            )));
        }
        let qualifier = match tokens[..index] {
            [.., qualifier, Token::Period] => Some(qualifier),
            _ => None,
        };
        let is_call = matches!(tokens.get(index + 1), Some(Token::LParen));
        if is_call {
            check_call(rules, qualifier, &name)?;
            names.calls.push(name);
        } else if qualifier.is_some() {
            names.fields.push(name);
        }
    }
    Ok(names)
}

/// Where the rules list the functions, refuses any other name before a bracket, unless it is an alias with its columns.
pub fn check_allowed_calls(
    rules: &GuardRules,
    tokens: &Tokens,
    alias_starts: &HashSet<Location>,
) -> Result<(), QueryError> {
    let Some(allowed) = rules.allowed_functions else {
        return Ok(());
    };
    for (word, start) in tokens.words_before_a_bracket() {
        let name = word.value.to_ascii_lowercase();
        let is_grammar =
            word.quote_style.is_none() && WORDS_BEFORE_A_BRACKET.contains(&name.as_str());
        if !is_grammar && !allowed.contains(&name.as_str()) && !alias_starts.contains(&start) {
            let engine = rules.dialect.name;
            return Err(refused(format!(
                "The function {name} is not allowed: it is not one of {engine}'s usual functions on numbers, dates and text."
            )));
        }
    }
    Ok(())
}

fn check_call(rules: &GuardRules, qualifier: Option<&Token>, name: &str) -> Result<(), QueryError> {
    // A function of any other schema is not one of the engine's own.
    let is_foreign = qualifier.is_some_and(|schema| !is_builtin_schema(rules, schema));
    if is_foreign || rules.dialect.refused_functions.contains(&name) {
        return Err(refused_function(name));
    }
    Ok(())
}

fn is_builtin_schema(rules: &GuardRules, token: &Token) -> bool {
    match (folded_name(rules, token), rules.builtin_schema) {
        (Some(schema), Some(builtin)) => schema == builtin,
        _ => false,
    }
}

fn folded_name(rules: &GuardRules, token: &Token) -> Option<String> {
    match token {
        Token::Word(word) => Some(rules.dialect.folded_name(&word.value, word.quote_style)),
        _ => None,
    }
}

pub fn refused_function(name: &str) -> QueryError {
    refused(format!(
        "The function {name} is not allowed: it could reach beyond the data."
    ))
}
