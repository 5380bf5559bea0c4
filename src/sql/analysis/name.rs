//! A name in an expression.

use sqlparser::ast::{Expr, Ident};

/// Such as `city` or `sales.city`.
pub struct Name<'a> {
    pub relation: Option<&'a Ident>,
    pub column: &'a Ident,
}

impl<'a> Name<'a> {
    pub fn of(expression: &'a Expr) -> Option<Self> {
        let (relation, column) = match expression {
            Expr::Identifier(column) => (None, column),
            Expr::CompoundIdentifier(path) => match &path[..] {
                [.., relation, column] => (Some(relation), column),
                _ => return None,
            },
            _ => return None,
        };
        Some(Self { relation, column })
    }
}
