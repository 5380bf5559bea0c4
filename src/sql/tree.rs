//! Finding one's way in sqlparser's tree.

use sqlparser::ast::{
    BinaryOperator, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, GroupByExpr, Ident,
    Select, SetExpr, Statement,
};
use sqlparser::dialect::DuckDbDialect;
use sqlparser::parser::Parser;

use crate::domain::text::is_among;
use crate::domain::{DatePart, Operator};

/// The tree is dropped recursively, so its size is bounded.
const MAX_SQL_BYTES: usize = 6000;

pub fn parse(sql: &str) -> Option<Vec<Statement>> {
    Parser::parse_sql(
        &DuckDbDialect,
        Some(sql).filter(|sql| sql.len() <= MAX_SQL_BYTES)?,
    )
    .ok()
}

/// The query, grouped by every column that it selects without an aggregate.
pub fn grouped(sql: &str) -> Option<String> {
    let Statement::Query(mut query) = parse(sql)?.pop()? else {
        return None;
    };
    let SetExpr::Select(select) = &mut *query.body else {
        return None;
    };
    select.group_by = GroupByExpr::All(Vec::new());
    Some(query.to_string())
}

pub fn outermost(statements: &[Statement]) -> Option<&Select> {
    let [Statement::Query(query)] = statements else {
        return None;
    };
    query.body.as_select()
}

/// The parts of a chain of ANDs, or of ORs.
pub fn operands<'a>(condition: &'a Expr, wanted: &BinaryOperator) -> Vec<&'a Expr> {
    let (mut pending, mut parts) = (vec![condition], Vec::new());
    while let Some(next) = pending.pop() {
        match next {
            Expr::Nested(inner) => pending.push(inner),
            Expr::BinaryOp { left, op, right } if op == wanted => {
                pending.extend([&**right, &**left])
            }
            part => parts.push(part),
        }
    }
    parts
}

pub fn operator(operator: &BinaryOperator) -> Option<Operator> {
    Some(match operator {
        BinaryOperator::Eq => Operator::Is,
        BinaryOperator::NotEq => Operator::IsNot,
        BinaryOperator::Lt => Operator::Below,
        BinaryOperator::LtEq => Operator::AtMost,
        BinaryOperator::Gt => Operator::Above,
        BinaryOperator::GtEq => Operator::AtLeast,
        _ => return None,
    })
}

/// The only argument of a call to one of these functions.
pub fn argument_of<'a>(expression: &'a Expr, functions: &str) -> Option<(&'a Expr, String)> {
    let Expr::Function(function) = expression else {
        return None;
    };
    let FunctionArguments::List(list) = &function.args else {
        return None;
    };
    let [FunctionArg::Unnamed(FunctionArgExpr::Expr(argument))] = &list.args[..] else {
        return None;
    };
    Some((argument, function.name.to_string().to_lowercase()))
        .filter(|(_, name)| is_among(name, functions))
}

pub fn untidied(mut expression: &Expr) -> (&Expr, Vec<String>) {
    let mut functions = Vec::new();
    while let Some((inner, function)) = argument_of(expression, "lower upper strip_accents") {
        functions.insert(0, function);
        expression = inner;
    }
    (expression, functions)
}

pub fn column_of(subject: &Expr) -> Option<(&Ident, Option<DatePart>)> {
    let part_of = |date, part: String| {
        Some((
            column_of(date).filter(|(_, part)| part.is_none())?.0,
            Some(part.trim_matches('\'').parse().ok()?),
        ))
    };
    match subject {
        Expr::Identifier(column) => Some((column, None)),
        Expr::CompoundIdentifier(path) => Some((path.last()?, None)),
        Expr::Extract { field, expr, .. } => part_of(expr, field.to_string()),
        Expr::Function(function) => {
            let FunctionArguments::List(list) = &function.args else {
                return None;
            };
            match &list.args[..] {
                [FunctionArg::Unnamed(FunctionArgExpr::Expr(date))] => {
                    part_of(date, function.name.to_string())
                }
                [part, FunctionArg::Unnamed(FunctionArgExpr::Expr(date))]
                    if function.name.to_string().eq_ignore_ascii_case("date_part") =>
                {
                    part_of(date, part.to_string())
                }
                _ => None,
            }
        }
        _ => None,
    }
}
