//! A query as it may appear in a trace that holds no content.

use sqlparser::dialect::PostgreSqlDialect;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, Tokenizer, Whitespace, Word};

use crate::domain::Schema;
use crate::domain::text::one_line;

pub struct Statement {
    /// Literals are `?`. Comments are gone, and aliases are numbered, since a model writes `AS total_dupont`.
    pub masked: String,
    /// The tables of the schema that it names.
    pub tables: Vec<String>,
}

impl Statement {
    pub fn read(sql: &str, schema: &Schema) -> Self {
        // This dialect has DuckDB's strings: E'…' and $$…$$. Where the end of a string is unknown, nothing is kept.
        let tokens = Tokenizer::new(&PostgreSqlDialect {}, sql)
            .tokenize()
            .unwrap_or_default();
        let is_column = |name: &str| {
            schema
                .tables
                .iter()
                .any(|table| table.column(name).is_some())
        };
        let (mut masked, mut tables, mut aliases) = (String::new(), Vec::new(), Vec::new());
        for (index, token) in tokens.iter().enumerate() {
            match token {
                Token::Word(word) => {
                    let table = schema.table(&word.value).map(|table| &table.name);
                    tables.extend(table.filter(|name| !tables.contains(*name)).cloned());
                    if table.is_some()
                        || is_column(&word.value)
                        || is_syntax(word, tokens.get(index + 1))
                    {
                        masked += &word.to_string();
                    } else {
                        let alias = word.value.to_lowercase();
                        let number = aliases
                            .iter()
                            .position(|known| *known == alias)
                            .unwrap_or(aliases.len());
                        aliases.extend((number == aliases.len()).then_some(alias));
                        masked += &format!("_{}", number + 1);
                    }
                }
                Token::Whitespace(
                    Whitespace::SingleLineComment { .. } | Whitespace::MultiLineComment(_),
                ) => masked.push(' '),
                // Whatever is not plainly punctuation is taken for a literal.
                other => match other.to_string() {
                    symbol if symbol.chars().all(is_operator_or_space) => masked += &symbol,
                    _ => masked.push('?'),
                },
            }
        }
        Self {
            masked: one_line(&masked),
            tables,
        }
    }
}

fn is_syntax(word: &Word, next: Option<&Token>) -> bool {
    word.quote_style.is_none()
        && (word.keyword != Keyword::NoKeyword || next == Some(&Token::LParen))
}

fn is_operator_or_space(symbol: char) -> bool {
    symbol.is_ascii_whitespace()
        || (symbol.is_ascii_punctuation() && !matches!(symbol, '\'' | '"' | '$'))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{schema, seeded};

    #[test]
    fn the_shape_of_a_query_stays_and_its_values_go() {
        let sql = "SELECT round(sum(montant), 2) AS total_dupont -- Dupont\nFROM ventes \
                   WHERE client = 'Dupont' OR client = \"Dupont\" AND date >= DATE '2024-01-01' ORDER BY total_dupont";
        let statement = Statement::read(sql, &schema());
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
            let masked = Statement::read(&parts.join(" "), &schema()).masked;
            prop_assert!(!masked.contains("zq") && !masked.contains("77"), "{masked}");
        }
    }
}
