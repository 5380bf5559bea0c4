//! Parses SQL, and finds or changes parts of sqlparser's syntax tree.

use std::ops::ControlFlow;

use sqlparser::ast::{
    BinaryOperator, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments, GroupByExpr,
    Query, SelectItem, SetExpr, Statement, Visit, Visitor,
};
use sqlparser::dialect::GenericDialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Location, Token, TokenWithSpan, Tokenizer};

use super::Dialect;

/// A tree is dropped recursively, so a very long query could overflow the stack.
const MAX_SQL_BYTES: usize = 6000;
/// A tree is also copied and analysed recursively.
const MAX_DEPTH: usize = 64;

pub fn parse(sql: &str, dialect: &Dialect) -> Option<Vec<Statement>> {
    if sql.len() > MAX_SQL_BYTES {
        return None;
    }
    let mut tokenizer = Tokenizer::new(dialect.parser, sql);
    let tokens = with_where_in_filters(tokenizer.tokenize_with_location().ok()?);
    let has_filter = || {
        tokens
            .iter()
            .any(|token| is_keyword(token, Keyword::FILTER))
    };
    // A small model writes FILTER whatever the engine, and its query is then written again without it.
    let grammar = match !dialect.has_filter_clause && has_filter() {
        true => &GenericDialect,
        false => dialect.parser,
    };
    let mut parser = Parser::new(grammar).with_tokens_with_locations(tokens);
    let statements = parser.parse_statements().ok()?;
    let is_shallow = statements.visit(&mut DepthLimit(0)).is_continue();
    is_shallow.then_some(statements)
}

fn is_keyword(token: &TokenWithSpan, keyword: Keyword) -> bool {
    matches!(&token.token, Token::Word(word) if word.keyword == keyword)
}

/// DuckDB also reads `sum(x) FILTER (x > 0)`, where sqlparser wants the standard's WHERE.
fn with_where_in_filters(tokens: Vec<TokenWithSpan>) -> Vec<TokenWithSpan> {
    let is_blank = |token: &TokenWithSpan| matches!(token.token, Token::Whitespace(_));
    let mut completed: Vec<TokenWithSpan> = Vec::new();
    for token in tokens {
        let mut earlier = completed.iter().rev().filter(|token| !is_blank(token));
        let lacks_where = !is_blank(&token)
            && !is_keyword(&token, Keyword::WHERE)
            && earlier
                .next()
                .is_some_and(|last| last.token == Token::LParen)
            && earlier
                .next()
                .is_some_and(|word| is_keyword(word, Keyword::FILTER))
            && earlier.next().is_some_and(|end| end.token == Token::RParen);
        if lacks_where {
            completed.push(TokenWithSpan::new(Token::make_keyword("WHERE"), token.span));
        }
        completed.push(token);
    }
    completed
}

struct DepthLimit(usize);

impl Visitor for DepthLimit {
    type Break = ();

    fn pre_visit_expr(&mut self, _: &Expr) -> ControlFlow<()> {
        self.0 += 1;
        if self.0 > MAX_DEPTH {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, _: &Expr) -> ControlFlow<()> {
        self.0 -= 1;
        ControlFlow::Continue(())
    }
}

/// How many bytes at the start of a text are a query that reads a table.
pub fn leading_query_length(text: &str) -> Option<usize> {
    let text = &text[..text.floor_char_boundary(MAX_SQL_BYTES)];
    let mut tokens = Vec::new();
    // An apostrophe of the prose is an error here, but the tokens before it are kept.
    let _ = Tokenizer::new(&GenericDialect, text).tokenize_with_location_into_buf(&mut tokens);
    let mut parser = Parser::new(&GenericDialect).with_tokens_with_locations(tokens);
    let query = parser.parse_query().ok()?;
    if query
        .body
        .as_select()
        .is_some_and(|select| select.from.is_empty())
    {
        return None;
    }
    let next = parser.peek_token();
    if next.token == Token::EOF {
        return byte_offset(text, parser.get_current_token().span.end, 1).or(Some(text.len()));
    }
    byte_offset(text, next.span.start, 1)
}

/// sqlparser counts lines and characters from 1. `first_line` is the number that it gave to the text's first line.
pub fn byte_offset(text: &str, location: Location, first_line: u64) -> Option<usize> {
    let lines_before = usize::try_from(location.line.checked_sub(first_line)?).ok()?;
    let characters_before = usize::try_from(location.column.checked_sub(1)?).ok()?;
    let lines = text.split_inclusive('\n').take(lines_before);
    let line_start: usize = lines.map(str::len).sum();
    let characters = text[line_start..].chars().take(characters_before);
    Some(line_start + characters.map(char::len_utf8).sum::<usize>())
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
    Some(dialect.printed(&query))
}

/// The text as one expression, if it is that and nothing more.
pub fn expression(sql: &str, dialect: &Dialect) -> Option<Expr> {
    // The text could close the parenthesis itself, but then the query would not be this one expression.
    let [Statement::Query(query)] = &parse(&format!("SELECT ({sql}\n)"), dialect)?[..] else {
        return None;
    };
    match &query.body.as_select()?.projection[..] {
        [SelectItem::UnnamedExpr(Expr::Nested(inner))]
            if query.to_string() == format!("SELECT ({inner})") =>
        {
            Some((**inner).clone())
        }
        _ => None,
    }
}

/// Whether an expression compares, rather than computes.
pub fn is_condition(sql: &str, dialect: &Dialect) -> bool {
    use BinaryOperator::{And, Eq, Gt, GtEq, Lt, LtEq, NotEq, Or};
    let parser = Parser::new(dialect.parser).try_with_sql(sql);
    match parser.and_then(|mut parser| parser.parse_expr()) {
        Ok(Expr::BinaryOp { op, .. }) => {
            matches!(op, Eq | NotEq | Lt | LtEq | Gt | GtEq | And | Or)
        }
        Ok(other) => matches!(
            other,
            Expr::In { .. }
                | Expr::Between { .. }
                | Expr::Like { .. }
                | Expr::ILike { .. }
                | Expr::IsNull(_)
                | Expr::IsNotNull(_)
        ),
        Err(_) => false,
    }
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

/// The arguments of a call that are expressions. `count(*)` has none.
pub fn arguments(function: &Function) -> Vec<&Expr> {
    let FunctionArguments::List(list) = &function.args else {
        return Vec::new();
    };
    let mut arguments = Vec::new();
    for argument in &list.args {
        if let FunctionArg::Unnamed(FunctionArgExpr::Expr(expression)) = argument {
            arguments.push(expression);
        }
    }
    arguments
}

/// The expressions and the subqueries that are directly inside an expression.
#[derive(Default)]
pub struct Children {
    pub expressions: Vec<Expr>,
    pub queries: Vec<Query>,
    depth: usize,
}

impl Children {
    pub fn of(expression: &Expr) -> Self {
        let mut children = Self::default();
        let _ = expression.visit(&mut children);
        children
    }
}

impl Visitor for Children {
    type Break = ();

    fn pre_visit_expr(&mut self, expression: &Expr) -> ControlFlow<()> {
        if self.depth == 1 {
            self.expressions.push(expression.clone());
        }
        self.depth += 1;
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, _: &Expr) -> ControlFlow<()> {
        self.depth -= 1;
        ControlFlow::Continue(())
    }

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        if self.depth == 1 {
            self.queries.push(query.clone());
        }
        self.depth += 1;
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &Query) -> ControlFlow<()> {
        self.depth -= 1;
        ControlFlow::Continue(())
    }
}
