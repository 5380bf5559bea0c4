//! Lays a query out and tells its parts apart. Only white space changes, so what is shown still runs the same.

use sqlparser::dialect::PostgreSqlDialect;
use sqlparser::tokenizer::{Location, Token, Tokenizer, Whitespace};

use crate::domain::text::is_among;

const CLAUSES: &str = "SELECT FROM WHERE GROUP HAVING QUALIFY ORDER LIMIT UNION EXCEPT INTERSECT JOIN LEFT RIGHT INNER FULL CROSS";
const KEYWORDS: &str = "ALL AND AS ASC BETWEEN BY CASE CAST DESC DISTINCT ELSE END EXISTS FALSE FILTER ILIKE IN INTERVAL IS LIKE NOT \
    NULL NULLS OFFSET ON OR OUTER OVER PARTITION PIVOT RECURSIVE THEN TRUE USING WHEN WITH";

/// Pieces of the query, each with its class: `keyword`, `literal`, `remark` or none.
pub fn highlighted(sql: &str) -> Vec<(&'static str, String)> {
    let Ok(tokens) = Tokenizer::new(&PostgreSqlDialect {}, sql).tokenize_with_location() else {
        return vec![("", sql.into())];
    };
    // A query that has line breaks was laid out by its author.
    let is_laid_out = sql.contains('\n');
    let mut rest = Cursor {
        text: sql,
        at: Location { line: 1, column: 1 },
    };
    let (mut pieces, mut previous): (Vec<(&str, String)>, _) = (Vec::new(), String::new());
    // For each open parenthesis, whether it holds a query: the FROM of EXTRACT begins no line.
    let mut nesting = vec![true];
    for (index, token) in tokens.iter().enumerate() {
        let text = rest.take_until(token.span.end);
        let word = if matches!(token.token, Token::Word(_)) {
            text.to_uppercase()
        } else {
            String::new()
        };
        let is_call = tokens
            .get(index + 1)
            .is_some_and(|next| next.token == Token::LParen);
        let class = match &token.token {
            Token::Whitespace(
                Whitespace::SingleLineComment { .. } | Whitespace::MultiLineComment(_),
            ) => "remark",
            Token::Word(_)
                if (is_among(&word, CLAUSES) && !is_call) || is_among(&word, KEYWORDS) =>
            {
                "keyword"
            }
            Token::Number(..)
            | Token::SingleQuotedString(_)
            | Token::EscapedStringLiteral(_)
            | Token::DollarQuotedString(_) => "literal",
            _ => "",
        };
        match token.token {
            Token::LParen => nesting.push(false),
            Token::RParen if nesting.len() > 1 => drop(nesting.pop()),
            _ if word == "SELECT" => nesting
                .last_mut()
                .into_iter()
                .for_each(|holds_query| *holds_query = true),
            _ => {}
        }
        let opens_clause = class == "keyword"
            && is_among(&word, CLAUSES)
            && !is_among(&previous, "LEFT RIGHT INNER FULL CROSS OUTER ASOF DISTINCT");
        if let Some(("", space)) = pieces.last_mut().filter(|(_, last)| last == " ")
            && opens_clause
            && !is_laid_out
            && nesting.last() == Some(&true)
        {
            *space = format!("\n{}", "  ".repeat((nesting.len() - 1).min(8)));
        }
        if !word.is_empty() {
            previous = word;
        }
        pieces.push((class, text.into()));
    }
    pieces.push(("", rest.text.into()));
    pieces
}

/// Slices the original text, since a token does not keep how it was spelled.
struct Cursor<'a> {
    text: &'a str,
    at: Location,
}

impl<'a> Cursor<'a> {
    fn take_until(&mut self, end: Location) -> &'a str {
        let mut length = 0;
        for letter in self.text.chars() {
            if self.at >= end {
                break;
            }
            self.at = if letter == '\n' {
                Location {
                    line: self.at.line + 1,
                    column: 1,
                }
            } else {
                Location {
                    column: self.at.column + 1,
                    ..self.at
                }
            };
            length += letter.len_utf8();
        }
        let taken;
        (taken, self.text) = self.text.split_at(length);
        taken
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn laid_out(sql: &str) -> String {
        highlighted(sql).into_iter().map(|(_, text)| text).collect()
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
            let (before, after) = (&sql, laid_out(&sql));
            prop_assert_eq!(before.split_whitespace().collect::<Vec<_>>(), after.split_whitespace().collect::<Vec<_>>());
        }
    }
}
