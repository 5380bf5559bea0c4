//! Removes the values from a query, for a trace or a model that may not see them.

use sqlparser::dialect::PostgreSqlDialect;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, Tokenizer, Whitespace, Word};

use super::Dialect;
use crate::domain::Schema;
use crate::domain::text::one_line;

pub struct Statement {
    /// The query with `?` for each literal, and no comments. Aliases become `_1`, `_2` and so on, because a model
    /// puts values in them, as in `AS total_dupont`.
    pub masked: String,
    /// The tables of the schema that the query names.
    pub tables: Vec<String>,
}

impl Statement {
    pub fn read(sql: &str, schema: &Schema, dialect: &Dialect) -> Self {
        // PostgreSQL's tokenizer also knows DuckDB's E'…' and $$…$$ strings, but not where one with a `\'` ends.
        let grammar = match dialect.has_backslash_escapes() {
            true => dialect.parser,
            false => &PostgreSqlDialect {},
        };
        // If it cannot find the end of a string, nothing of the query is kept.
        let tokens = Tokenizer::new(grammar, sql).tokenize().unwrap_or_default();
        let mut masked = String::new();
        let mut tables = Vec::new();
        let mut aliases = Aliases::default();
        for (index, token) in tokens.iter().enumerate() {
            let Token::Word(word) = token else {
                masked += &masked_symbol(token);
                continue;
            };
            let table = schema.table(&word.value);
            if let Some(table) = table
                && !tables.contains(&table.name)
            {
                tables.push(table.name.clone());
            }
            if table.is_some()
                || is_column(word, schema)
                || is_keyword_or_function(word, tokens.get(index + 1))
            {
                masked += &word.to_string();
            } else {
                masked += &format!("_{}", aliases.number(word));
            }
        }
        Self {
            masked: one_line(&masked),
            tables,
        }
    }
}

/// The aliases of a query, in lower case and in the order of their first use.
#[derive(Default)]
struct Aliases(Vec<String>);

impl Aliases {
    /// The alias's number, counted from 1. A new alias gets the next one.
    fn number(&mut self, word: &Word) -> usize {
        let alias = word.value.to_lowercase();
        if let Some(index) = self.0.iter().position(|known| *known == alias) {
            return index + 1;
        }
        self.0.push(alias);
        self.0.len()
    }
}

fn is_column(word: &Word, schema: &Schema) -> bool {
    let mut tables = schema.tables.iter().chain(&schema.hidden_tables);
    tables.any(|table| table.column(&word.value).is_some())
}

fn is_keyword_or_function(word: &Word, next: Option<&Token>) -> bool {
    let is_keyword = word.keyword != Keyword::NoKeyword;
    let is_called = next == Some(&Token::LParen);
    word.quote_style.is_none() && (is_keyword || is_called)
}

/// What stands for a token that is not a word. Anything that is not plainly punctuation is taken for a literal.
fn masked_symbol(token: &Token) -> String {
    if let Token::Whitespace(
        Whitespace::SingleLineComment { .. } | Whitespace::MultiLineComment(_),
    ) = token
    {
        return " ".into();
    }
    let text = token.to_string();
    if text.chars().all(is_operator_or_space) {
        text
    } else {
        "?".into()
    }
}

fn is_operator_or_space(symbol: char) -> bool {
    let starts_a_quotation = matches!(symbol, '\'' | '"' | '$');
    symbol.is_ascii_whitespace() || (symbol.is_ascii_punctuation() && !starts_a_quotation)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::sql::DUCKDB;
    use crate::testing::{schema, seeded};

    #[test]
    fn the_shape_of_a_query_stays_and_its_values_go() {
        let sql = "SELECT round(sum(montant), 2) AS total_dupont -- Dupont\nFROM ventes \
                   WHERE client = 'Dupont' OR client = \"Dupont\" AND date >= DATE '2024-01-01' ORDER BY total_dupont";
        let statement = Statement::read(sql, &schema(), &DUCKDB);
        assert_eq!(
            statement.masked,
            "SELECT round(sum(montant), ?) AS _1 FROM ventes WHERE client = ? OR client = _2 AND date >= DATE ? ORDER BY _1"
        );
        assert_eq!(statement.tables, ["ventes"]);
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn a_value_never_survives_whatever_surrounds_it(
            parts in prop::collection::vec(prop::sample::select(vec![
                "'zq77'", "E'\\'zq77'", "$$zq77$$", "$a$zq77$a$", "\"zq77\"", "zq77", "77", "7.7e7", "0x77", "/* zq77 */",
                "-- zq77\n", "'", "\"", "U&'zq77'", ":zq77", "$zq77", "SELECT", "=", ",", "é77",
            ]), 1..8),
        ) {
            let masked = Statement::read(&parts.join(" "), &schema(), &DUCKDB).masked;
            prop_assert!(!masked.contains("zq") && !masked.contains("77"), "{masked}");
        }
    }
}
