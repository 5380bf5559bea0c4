//! What differs in SQL from one engine to another. Each engine has one [`Dialect`].

use std::borrow::Cow;

use jiff::civil::Date;

use crate::domain::{self, DatePart, Schema, TableSchema};

pub struct Dialect {
    /// The engine's name, as the model is told it.
    pub name: &'static str,
    pub parser: &'static (dyn sqlparser::dialect::Dialect + Sync),
    pub date_part_syntax: DatePartSyntax,
    /// Whether `day = '2024-01-31'` works without `DATE` in front of the text.
    pub compares_dates_with_text: bool,
    /// The terms of an `ORDER BY` that puts first the values of a column that are most like a text. Both are SQL.
    pub order_by_similarity: fn(column: &str, text: &str) -> String,
}

pub enum DatePartSyntax {
    /// `extract(year FROM day)`
    Extract,
    /// `year(day)`
    Function,
}

impl Dialect {
    /// Standard SQL. An engine's dialect lists what it does differently.
    pub const STANDARD: Self = Self {
        name: "SQL",
        parser: &sqlparser::dialect::AnsiDialect {},
        date_part_syntax: DatePartSyntax::Extract,
        compares_dates_with_text: false,
        order_by_similarity: order_by_prefix_and_length,
    };

    /// A name as SQL, quoted only if it has to be, because models copy what they are shown.
    pub fn identifier<'a>(&self, name: &'a str) -> Cow<'a, str> {
        domain::identifier(name)
    }

    /// A name as SQL, always quoted.
    pub fn quoted_identifier(&self, name: &str) -> String {
        domain::quoted_identifier(name)
    }

    /// A text as a SQL string.
    pub fn literal(&self, text: &str) -> String {
        domain::literal(text)
    }

    /// A table's name as SQL, with its namespace if it has one.
    pub fn table_name(&self, table: &TableSchema) -> String {
        table.sql_name()
    }

    /// The error for a table that the schema lacks, which names the tables that it has.
    pub fn no_such_table(&self, schema: &Schema, name: &str) -> String {
        schema.no_such_table(name)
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

/// Standard SQL has no measure of similarity.
fn order_by_prefix_and_length(column: &str, text: &str) -> String {
    format!(
        "lower(substr({column}, 1, 3)) <> lower(substr({text}, 1, 3)), abs(length({column}) - length({text}))"
    )
}
