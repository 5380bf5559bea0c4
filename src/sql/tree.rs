//! Parses SQL, and finds or changes parts of sqlparser's syntax tree.

use sqlparser::ast::{
    BinaryOperator, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments, GroupByExpr,
    Select, SetExpr, Statement,
};
use sqlparser::parser::Parser;

use super::Dialect;

/// A tree is dropped recursively, so a very long query could overflow the stack.
const MAX_SQL_BYTES: usize = 6000;

pub fn parse(sql: &str, dialect: &Dialect) -> Option<Vec<Statement>> {
    if sql.len() > MAX_SQL_BYTES {
        return None;
    }
    Parser::parse_sql(dialect.parser, sql).ok()
}

/// The query, grouped by every column that it selects without an aggregate.
pub fn with_group_by_all(sql: &str, dialect: &Dialect) -> Option<String> {
    let Statement::Query(mut query) = parse(sql, dialect)?.pop()? else {
        return None;
    };
    let SetExpr::Select(select) = &mut *query.body else {
        return None;
    };
    select.group_by = GroupByExpr::All(Vec::new());
    Some(query.to_string())
}

/// The SELECT that gives a query its rows. A union has none.
pub fn outermost_select(statements: &[Statement]) -> Option<&Select> {
    let [Statement::Query(query)] = statements else {
        return None;
    };
    query.body.as_select()
}

/// The operands of a chain of ANDs, or of ORs, from left to right and without their parentheses.
pub fn operands<'a>(chain: &'a Expr, operator: &BinaryOperator) -> Vec<&'a Expr> {
    let mut operands = Vec::new();
    let mut pending = vec![chain];
    while let Some(expression) = pending.pop() {
        match expression {
            Expr::Nested(inner) => pending.push(inner),
            Expr::BinaryOp { left, op, right } if op == operator => {
                pending.push(right);
                pending.push(left);
            }
            operand => operands.push(operand),
        }
    }
    operands
}

/// A function's name, in lower case.
pub fn function_name(function: &Function) -> String {
    function.name.to_string().to_lowercase()
}

pub fn arguments(function: &Function) -> &[FunctionArg] {
    match &function.args {
        FunctionArguments::List(list) => &list.args,
        FunctionArguments::None | FunctionArguments::Subquery(_) => &[],
    }
}

/// The argument of a call that has exactly one.
pub fn only_argument(function: &Function) -> Option<&Expr> {
    match arguments(function) {
        [FunctionArg::Unnamed(FunctionArgExpr::Expr(argument))] => Some(argument),
        _ => None,
    }
}
