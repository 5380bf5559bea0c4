//! Names PostgreSQL's types, and turns the text that it sends into cells without losing a digit.

use std::iter::Peekable;
use std::str::Chars;

use serde_json::Number;
use tokio_postgres::types::Kind;

use crate::domain::Value;
use crate::source::caps::{MAX_NESTING, integer};
use crate::source::remote::cells;

/// PostgreSQL adds the size of a header to the modifier of a NUMERIC. A smaller modifier means that
/// no precision was given.
const MODIFIER_OFFSET: i32 = 4;
/// The precision is in the modifier's upper half.
const PRECISION_SHIFT: u32 = 16;
/// The scale is a signed number in the modifier's lowest bits.
const SCALE_BITS: u32 = 11;

/// A type with its domains resolved.
pub struct Type {
    /// Its name in the catalog, or that of its items if it is an array.
    pub base: String,
    pub is_enum: bool,
    pub is_array: bool,
    /// Holds the precision and scale of a NUMERIC.
    pub modifier: i32,
}

impl Type {
    pub fn of_column(column: &tokio_postgres::Column) -> Self {
        let mut base = column.type_();
        let mut is_array = false;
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
            "numeric" => decimal_name(self.modifier),
            other => other.to_uppercase(),
        };
        if self.is_array { name + "[]" } else { name }
    }

    /// What cannot be converted, such as `infinity` or a date before Christ, stays as the server wrote it.
    pub fn cell(&self, text: &str) -> Value {
        if !self.is_array {
            return self.scalar(text);
        }
        let mut letters = without_bounds(text).chars().peekable();
        self.read_array(&mut letters, 0)
            .unwrap_or_else(|| text.into())
    }

    fn scalar(&self, text: &str) -> Value {
        let converted = match self.base.as_str() {
            _ if self.is_enum => None,
            "bool" => Some(Value::Bool(text == "t")),
            "int2" | "int4" | "int8" => text.parse::<i64>().ok().map(integer),
            "float4" | "float8" => finite_float(text),
            "time" => cells::time(text),
            "timestamp" => cells::timestamp(text),
            "timestamptz" => instant(text),
            _ => None,
        };
        converted.unwrap_or_else(|| text.into())
    }

    /// Reads an array as PostgreSQL writes it, such as `{a,"b c",NULL}` or `{{1,2},{3,4}}`.
    fn read_array(&self, letters: &mut Peekable<Chars>, depth: usize) -> Option<Value> {
        if depth >= MAX_NESTING {
            return None;
        }
        letters.next_if_eq(&'{')?;
        // A box has commas of its own.
        let separator = if self.base == "box" { ';' } else { ',' };
        let mut items = Vec::new();
        while letters.next_if_eq(&'}').is_none() {
            if !items.is_empty() {
                letters.next_if_eq(&separator)?;
            }
            let item = match letters.peek()? {
                '{' => self.read_array(letters, depth + 1)?,
                '"' => self.scalar(&read_quoted_item(letters)?),
                _ => match read_bare_item(letters, separator).as_str() {
                    "NULL" => Value::Null,
                    text => self.scalar(text),
                },
            };
            items.push(item);
        }
        Some(items.into())
    }
}

fn instant(text: &str) -> Option<Value> {
    cells::instant(text.parse().ok()?, text.parse().ok()?)
}

fn decimal_name(modifier: i32) -> String {
    if modifier < MODIFIER_OFFSET {
        return "DECIMAL".into();
    }
    let packed = modifier - MODIFIER_OFFSET;
    let precision = packed >> PRECISION_SHIFT;
    // Shifting up and back down drops the other bits and keeps the sign.
    let other_bits = i32::BITS - SCALE_BITS;
    let scale = (packed << other_bits) >> other_bits;
    format!("DECIMAL({precision},{scale})")
}

fn finite_float(text: &str) -> Option<Value> {
    let number: f64 = text.parse().ok()?;
    Number::from_f64(number).map(Value::Number)
}

/// An array's bounds come first when they are not the usual ones: `[0:1]={a,b}`.
fn without_bounds(array: &str) -> &str {
    match array.split_once('=') {
        Some((bounds, items)) if bounds.starts_with('[') => items,
        _ => array,
    }
}

fn read_bare_item(letters: &mut Peekable<Chars>, separator: char) -> String {
    let mut item = String::new();
    while let Some(letter) = letters.next_if(|&letter| letter != separator && letter != '}') {
        item.push(letter);
    }
    item
}

fn read_quoted_item(letters: &mut Peekable<Chars>) -> Option<String> {
    letters.next_if_eq(&'"')?;
    let mut item = String::new();
    loop {
        match letters.next()? {
            '"' => return Some(item),
            '\\' => item.push(letters.next()?),
            letter => item.push(letter),
        }
    }
}
