//! Names PostgreSQL's types, and turns the text that it sends into cells without losing a digit.

use std::iter::Peekable;
use std::str::Chars;

use tokio_postgres::types::Kind;

use crate::domain::Value;
use crate::source::remote::cells;

/// A type with its domains resolved.
pub struct Type {
    /// Its name in the catalogue, or that of its items.
    pub base: String,
    pub is_enum: bool,
    pub is_array: bool,
    /// Holds the precision and scale of a NUMERIC.
    pub modifier: i32,
}

impl Type {
    pub fn of_column(column: &tokio_postgres::Column) -> Self {
        let (mut base, mut is_array) = (column.type_(), false);
        while let Kind::Array(inner) | Kind::Domain(inner) = base.kind() {
            is_array |= matches!(base.kind(), Kind::Array(_));
            base = inner;
        }
        let is_enum = matches!(base.kind(), Kind::Enum(_));
        Self {
            base: base.name().into(),
            is_enum,
            is_array,
            modifier: column.type_modifier(),
        }
    }

    /// The name that [`crate::domain::Column`] knows it by.
    pub fn name(&self) -> String {
        let name = match self.base.as_str() {
            _ if self.is_enum => "VARCHAR".into(),
            "text" | "varchar" | "bpchar" | "char" | "name" | "citext" => "VARCHAR".into(),
            "bool" => "BOOLEAN".into(),
            "int2" => "SMALLINT".into(),
            "int4" => "INTEGER".into(),
            "int8" => "BIGINT".into(),
            "float4" => "FLOAT".into(),
            "float8" => "DOUBLE".into(),
            "timestamptz" => "TIMESTAMP WITH TIME ZONE".into(),
            "timetz" => "TIME WITH TIME ZONE".into(),
            "numeric" if self.modifier < 4 => "DECIMAL".into(),
            // After a 4-byte header: the precision in the upper half, and a signed scale in the lowest 11 bits.
            "numeric" => format!(
                "DECIMAL({},{})",
                (self.modifier - 4) >> 16,
                (self.modifier - 4) << 21 >> 21
            ),
            other => other.to_uppercase(),
        };
        if self.is_array { name + "[]" } else { name }
    }

    /// What cannot be converted, such as `infinity` or a date before Christ, stays as the server wrote it.
    pub fn cell(&self, text: &str) -> Value {
        if !self.is_array {
            return self.scalar(text);
        }
        // Bounds come first when they are not the usual ones: `[0:1]={a,b}`.
        let items = text
            .split_once('=')
            .filter(|_| text.starts_with('['))
            .map_or(text, |(_, items)| items);
        self.array(&mut items.chars().peekable(), 0)
            .unwrap_or_else(|| text.into())
    }

    fn scalar(&self, text: &str) -> Value {
        let converted = match self.base.as_str() {
            _ if self.is_enum => None,
            "bool" => Some((text == "t").into()),
            "int2" | "int4" | "int8" => text.parse::<i64>().ok().map(cells::integer),
            "float4" | "float8" => text
                .parse::<f64>()
                .ok()
                .filter(|number| number.is_finite())
                .map(Into::into),
            "time" => cells::time(text),
            "timestamp" => cells::timestamp(text),
            "timestamptz" => text.parse().ok().map(cells::instant),
            _ => None,
        };
        converted.unwrap_or_else(|| text.into())
    }

    fn array(&self, text: &mut Peekable<Chars>, depth: usize) -> Option<Value> {
        text.next_if_eq(&'{')
            .filter(|_| depth < cells::MAX_NESTING)?;
        // A box has commas of its own.
        let separator = if self.base == "box" { ';' } else { ',' };
        let mut items = Vec::new();
        while text.next_if_eq(&'}').is_none() {
            if !items.is_empty() {
                text.next_if_eq(&separator)?;
            }
            items.push(match text.peek()? {
                '{' => self.array(text, depth + 1)?,
                '"' => self.scalar(&unquoted(text)?),
                _ => {
                    let is_inside = |letter: &char| *letter != separator && *letter != '}';
                    let bare: String = std::iter::from_fn(|| text.next_if(is_inside)).collect();
                    if bare == "NULL" {
                        Value::Null
                    } else {
                        self.scalar(&bare)
                    }
                }
            });
        }
        Some(items.into())
    }
}

fn unquoted(text: &mut Peekable<Chars>) -> Option<String> {
    text.next();
    let mut item = String::new();
    loop {
        match text.next()? {
            '"' => return Some(item),
            '\\' => item.push(text.next()?),
            letter => item.push(letter),
        }
    }
}
