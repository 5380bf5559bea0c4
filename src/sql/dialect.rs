//! What differs in SQL from one engine to another. Each engine has one [`Dialect`].

use std::borrow::Cow;

use jiff::civil::Date;
use sqlparser::dialect::AnsiDialect;

use super::reserved_words::RESERVED_WORDS;
use crate::domain::text::clip;
use crate::domain::{DatePart, Schema, TableSchema};

/// How many tables an error about a missing table names.
const MAX_LISTED_TABLES: usize = 15;
/// How much of a missing table's name is repeated in the error.
const MAX_QUOTED_NAME_BYTES: usize = 200;
/// How much of a missing table's name is compared with the names that exist.
const MAX_COMPARED_NAME_BYTES: usize = 100;

#[derive(Debug)]
pub struct Dialect {
    /// The engine's name, as the model is told it.
    pub name: &'static str,
    /// What a model that is used to other engines must be told. It is often empty.
    pub advice: &'static str,
    pub parser: &'static (dyn sqlparser::dialect::Dialect + Sync),

    /// The character around a quoted name. Inside the name, it is doubled.
    pub identifier_quote: char,
    /// Escapes a text so that it can stand between single quotes.
    pub escape_string: fn(text: &str) -> String,
    /// The type that a cast to text names.
    pub text_type: &'static str,
    pub float_type: &'static str,
    /// The words that need quotes to serve as a name, in lower case.
    pub reserved_words: &'static [&'static str],
    pub case_folding: CaseFolding,

    pub date_part_syntax: DatePartSyntax,
    /// Whether `day = '2024-01-31'` works without `DATE` in front of the text.
    pub compares_dates_with_text: bool,
    /// A date column, with NULL in the place of the dates that only stand for a missing one.
    pub real_date: fn(column: &str) -> String,
    /// A key of `ORDER BY` that puts its smallest value first, and missing ones last.
    pub ascending: fn(key: &str) -> String,
    /// The same, with the largest value first.
    pub descending: fn(key: &str) -> String,
    /// Whether an aggregate may be followed by `FILTER (WHERE …)`.
    pub has_filter_clause: bool,
    /// An expression that gives each row a number of its own, in any order.
    pub row_number: &'static str,
    /// The terms of an `ORDER BY` that puts first the values of a column that are most like a text. Both are SQL.
    pub order_by_similarity: fn(column: &str, text: &str) -> String,

    /// The only functions that a query may use as a table, in lower case. They only unfold their
    /// arguments. Others could reach files or settings, or take SQL as a string, which would run
    /// unchecked.
    pub allowed_table_functions: &'static [&'static str],
    /// The scalar functions that a query may not call, in lower case.
    pub refused_functions: &'static [&'static str],
}

/// Which names the engine puts in lower case before it looks them up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaseFolding {
    /// `"Clients"` and `Clients` both mean `clients`.
    AllNames,
    /// `Clients` means `clients`, but `"Clients"` is another name.
    UnquotedNames,
    /// `Clients` and `clients` are two tables.
    Never,
}

#[derive(Debug)]
pub enum DatePartSyntax {
    /// `extract(year FROM day)`
    Extract,
    /// `year(day)`
    Function,
}

impl Dialect {
    /// The defaults, close to standard SQL. An engine's dialect lists what it does differently.
    pub const STANDARD: Self = Self {
        name: "SQL",
        advice: "",
        parser: &AnsiDialect {},
        identifier_quote: '"',
        escape_string: double_single_quotes,
        text_type: "VARCHAR",
        float_type: "DOUBLE PRECISION",
        reserved_words: RESERVED_WORDS,
        case_folding: CaseFolding::UnquotedNames,
        date_part_syntax: DatePartSyntax::Extract,
        compares_dates_with_text: false,
        real_date: str::to_owned,
        ascending: str::to_owned,
        descending: |key| format!("{key} DESC NULLS LAST"),
        has_filter_clause: true,
        row_number: "row_number() OVER ()",
        order_by_similarity: order_by_prefix_and_length,
        allowed_table_functions: &["unnest"],
        refused_functions: &[],
    };

    /// A name as SQL, quoted only if it has to be, because models copy what they are shown.
    pub fn identifier<'a>(&self, name: &'a str) -> Cow<'a, str> {
        if is_plain_word(name) && !self.is_reserved(name) {
            name.into()
        } else {
            self.quoted_identifier(name).into()
        }
    }

    fn is_reserved(&self, word: &str) -> bool {
        self.reserved_words
            .iter()
            .any(|reserved| reserved.eq_ignore_ascii_case(word))
    }

    /// A name as SQL, always quoted.
    pub fn quoted_identifier(&self, name: &str) -> String {
        let quote = self.identifier_quote;
        let escaped = name.replace(quote, &format!("{quote}{quote}"));
        format!("{quote}{escaped}{quote}")
    }

    pub fn has_backslash_escapes(&self) -> bool {
        self.parser.supports_string_literal_backslash_escape()
    }

    /// A part of a syntax tree as SQL. sqlparser reads the backslashes of a string, and does not write them back.
    pub fn printed(&self, node: &impl ToString) -> String {
        match self.has_backslash_escapes() {
            true => node.to_string().replace('\\', r"\\"),
            false => node.to_string(),
        }
    }

    /// A text as a SQL string.
    pub fn literal(&self, text: &str) -> String {
        format!("'{}'", (self.escape_string)(text))
    }

    /// A table's name from a query, in the case in which the engine looks it up. `quote` is the character
    /// that was written around it, if any.
    pub fn folded_name(&self, name: &str, quote: Option<char>) -> String {
        match self.case_folding {
            CaseFolding::Never => name.to_owned(),
            CaseFolding::UnquotedNames if quote.is_some() => name.to_owned(),
            CaseFolding::UnquotedNames | CaseFolding::AllNames => name.to_ascii_lowercase(),
        }
    }

    pub fn as_text(&self, sql: &str) -> String {
        format!("CAST({sql} AS {})", self.text_type)
    }

    pub fn as_float(&self, sql: &str) -> String {
        format!("CAST({sql} AS {})", self.float_type)
    }

    /// A table's name as SQL, with its namespace if it has one.
    pub fn table_name(&self, table: &TableSchema) -> String {
        let own_name = self.identifier(table.own_name());
        match &table.namespace {
            Some(namespace) => format!("{}.{own_name}", self.identifier(namespace)),
            None => own_name.into_owned(),
        }
    }

    /// The error for a table that the schema lacks, which names the tables that it has.
    pub fn no_such_table(&self, schema: &Schema, name: &str) -> String {
        format!(
            "The table {} does not exist. {}",
            clip(name, MAX_QUOTED_NAME_BYTES),
            self.tables_like(schema, name)
        )
    }

    /// A sentence that names the tables, or those nearest to `name` if there are many.
    pub fn tables_like(&self, schema: &Schema, name: &str) -> String {
        let mut tables: Vec<_> = schema.tables.iter().collect();
        let mut subject = "The tables";
        if tables.len() > MAX_LISTED_TABLES {
            sort_nearest_first(&mut tables, name);
            tables.truncate(MAX_LISTED_TABLES);
            subject = "The nearest tables";
        }
        let names: Vec<_> = tables.iter().map(|table| self.table_name(table)).collect();
        format!("{subject} are: {}.", names.join(", "))
    }

    pub fn date_literal(&self, date: Date) -> String {
        if self.compares_dates_with_text {
            format!("'{date}'")
        } else {
            format!("DATE '{date}'")
        }
    }

    /// The SQL for one part of a date, which is itself SQL.
    pub fn date_part(&self, part: DatePart, date: &str) -> String {
        let part: &str = part.into();
        match self.date_part_syntax {
            DatePartSyntax::Extract => format!("extract({part} FROM {date})"),
            DatePartSyntax::Function => format!("{part}({date})"),
        }
    }
}

fn is_plain_word(name: &str) -> bool {
    let starts_well = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    let is_word_part = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    starts_well && name.chars().all(is_word_part)
}

fn double_single_quotes(text: &str) -> String {
    text.replace('\'', "''")
}

fn sort_nearest_first(tables: &mut [&TableSchema], name: &str) {
    /// A sort key cannot be a float, so similarities are compared in millionths.
    const PRECISION: f64 = 1e6;
    let name = clip(name, MAX_COMPARED_NAME_BYTES).to_lowercase();
    tables.sort_by_cached_key(|table| {
        let similarity = strsim::jaro_winkler(&name, &table.name.to_lowercase());
        std::cmp::Reverse((similarity * PRECISION) as i32)
    });
}

/// Standard SQL has no measure of similarity.
fn order_by_prefix_and_length(column: &str, text: &str) -> String {
    format!(
        "lower(substr({column}, 1, 3)) <> lower(substr({text}, 1, 3)), abs(length({column}) - length({text}))"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_quoted_only_if_it_has_to_be() {
        for (name, sql) in [
            ("ville_2", "ville_2"),
            ("Order", "\"Order\""),
            ("2024", "\"2024\""),
            ("durée", "\"durée\""),
            ("a\"b", "\"a\"\"b\""),
        ] {
            assert_eq!(Dialect::STANDARD.identifier(name), sql);
        }
    }

    #[test]
    fn quoting_follows_the_dialect() {
        let dialect = Dialect {
            identifier_quote: '`',
            escape_string: |text| text.replace('\'', "\\'"),
            ..Dialect::STANDARD
        };
        assert_eq!(dialect.identifier("a`b"), "`a``b`");
        assert_eq!(dialect.literal("l'eau"), r"'l\'eau'");
        assert_eq!(Dialect::STANDARD.literal("l'eau"), "'l''eau'");
    }
}
