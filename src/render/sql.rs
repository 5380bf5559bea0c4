//! Lays out a query and classifies its tokens for highlighting.
//!
//! Only white space changes, so the query that is shown runs the same as the original.

use sqlparser::dialect::PostgreSqlDialect;
use sqlparser::tokenizer::{Location, Token, Tokenizer, Whitespace};

/// The words that begin a clause.
const CLAUSES: &[&str] = &[
    "SELECT",
    "FROM",
    "WHERE",
    "GROUP",
    "HAVING",
    "QUALIFY",
    "ORDER",
    "LIMIT",
    "UNION",
    "EXCEPT",
    "INTERSECT",
    "JOIN",
    "LEFT",
    "RIGHT",
    "INNER",
    "FULL",
    "CROSS",
];
/// After one of these the clause goes on, as in `LEFT JOIN` or `IS DISTINCT FROM`.
const CLAUSE_MODIFIERS: &[&str] = &[
    "LEFT", "RIGHT", "INNER", "FULL", "CROSS", "OUTER", "ASOF", "DISTINCT",
];
const OTHER_KEYWORDS: &[&str] = &[
    "ALL",
    "AND",
    "AS",
    "ASC",
    "BETWEEN",
    "BY",
    "CASE",
    "CAST",
    "DESC",
    "DISTINCT",
    "ELSE",
    "END",
    "EXISTS",
    "FALSE",
    "FILTER",
    "ILIKE",
    "IN",
    "INTERVAL",
    "IS",
    "LIKE",
    "NOT",
    "NULL",
    "NULLS",
    "OFFSET",
    "ON",
    "OR",
    "OUTER",
    "OVER",
    "PARTITION",
    "PIVOT",
    "RECURSIVE",
    "THEN",
    "TRUE",
    "USING",
    "WHEN",
    "WITH",
];
const MAX_INDENT_LEVELS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Highlight {
    Keyword,
    Literal,
    Comment,
    Plain,
}

pub struct Piece {
    pub highlight: Highlight,
    pub text: String,
}

impl Piece {
    fn plain(text: &str) -> Self {
        Self {
            highlight: Highlight::Plain,
            text: text.into(),
        }
    }
}

/// Splits a query into pieces, and puts each clause on a line of its own.
pub fn highlighted(sql: &str) -> Vec<Piece> {
    let Ok(tokens) = Tokenizer::new(&PostgreSqlDialect {}, sql).tokenize_with_location() else {
        return vec![Piece::plain(sql)];
    };
    // A query that has line breaks was laid out by its author.
    let needs_layout = !sql.contains('\n');
    let mut cursor = Cursor::new(sql);
    let mut layout = Layout::default();
    let mut pieces: Vec<Piece> = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let text = cursor.take_until(token.span.end);
        let next = tokens.get(index + 1).map(|next| &next.token);
        let highlight = highlight_of(&token.token, text, next);
        let begins_line = layout.advance(&token.token, text, highlight);
        if begins_line
            && needs_layout
            && let Some(previous) = pieces.last_mut()
            && previous.text == " "
        {
            previous.text = layout.line_break();
        }
        let text = text.into();
        pieces.push(Piece { highlight, text });
    }
    pieces.push(Piece::plain(cursor.rest));
    pieces
}

fn highlight_of(token: &Token, text: &str, next: Option<&Token>) -> Highlight {
    match token {
        Token::Word(_) if is_keyword(text, next) => Highlight::Keyword,
        Token::Number(..)
        | Token::SingleQuotedString(_)
        | Token::EscapedStringLiteral(_)
        | Token::DollarQuotedString(_) => Highlight::Literal,
        Token::Whitespace(
            Whitespace::SingleLineComment { .. } | Whitespace::MultiLineComment(_),
        ) => Highlight::Comment,
        _ => Highlight::Plain,
    }
}

fn is_keyword(word: &str, next: Option<&Token>) -> bool {
    let word = word.to_uppercase();
    // `left(name, 3)` is a function, not a join.
    let is_call = next == Some(&Token::LParen);
    OTHER_KEYWORDS.contains(&word.as_str()) || (CLAUSES.contains(&word.as_str()) && !is_call)
}

/// What a pair of parentheses holds.
#[derive(PartialEq)]
enum Parentheses {
    Query,
    Expression,
}

/// Follows the tokens of a query, to tell where its lines begin.
#[derive(Default)]
struct Layout {
    /// Those that are open, outermost first.
    open: Vec<Parentheses>,
    /// In upper case.
    previous_word: String,
}

impl Layout {
    /// Takes the next token, and returns whether it begins a line.
    fn advance(&mut self, token: &Token, text: &str, highlight: Highlight) -> bool {
        match token {
            Token::LParen => self.open.push(Parentheses::Expression),
            Token::RParen => {
                self.open.pop();
            }
            Token::Word(_) => return self.advance_word(text.to_uppercase(), highlight),
            _ => {}
        }
        false
    }

    fn advance_word(&mut self, word: String, highlight: Highlight) -> bool {
        if word == "SELECT"
            && let Some(innermost) = self.open.last_mut()
        {
            *innermost = Parentheses::Query;
        }
        let begins_clause = highlight == Highlight::Keyword
            && CLAUSES.contains(&word.as_str())
            && !CLAUSE_MODIFIERS.contains(&self.previous_word.as_str());
        self.previous_word = word;
        // The FROM of `extract(year FROM day)` is not a clause.
        begins_clause && self.open.last() != Some(&Parentheses::Expression)
    }

    fn line_break(&self) -> String {
        let levels = self.open.len().min(MAX_INDENT_LEVELS);
        format!("\n{}", "  ".repeat(levels))
    }
}

/// Slices the original text, since a token does not keep how it was spelled.
struct Cursor<'a> {
    rest: &'a str,
    location: Location,
}

impl<'a> Cursor<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            rest: text,
            location: Location { line: 1, column: 1 },
        }
    }

    fn take_until(&mut self, end: Location) -> &'a str {
        let mut length = 0;
        for letter in self.rest.chars() {
            if self.location >= end {
                break;
            }
            if letter == '\n' {
                self.location.line += 1;
                self.location.column = 1;
            } else {
                self.location.column += 1;
            }
            length += letter.len_utf8();
        }
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn laid_out(sql: &str) -> String {
        highlighted(sql)
            .into_iter()
            .map(|piece| piece.text)
            .collect()
    }

    #[test]
    fn each_clause_begins_a_line() {
        assert_eq!(
            laid_out(
                "select extract(year from d), 'a from b' from (select * from t) left join u on true order by 1"
            ),
            "select extract(year from d), 'a from b'\nfrom (select *\n  from t)\nleft join u on true\norder by 1"
        );
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn nothing_but_white_space_changes(sql in "(SELECT| FROM | WHERE |'é from'|\"売\"|--|/\\*|\\*/|[()'$ \n\r]|1\\.5|\\PC){0,12}") {
            let after = laid_out(&sql);
            prop_assert_eq!(sql.split_whitespace().collect::<Vec<_>>(), after.split_whitespace().collect::<Vec<_>>());
        }
    }
}
