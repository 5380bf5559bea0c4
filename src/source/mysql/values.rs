//! Names MySQL's types, and turns the text that it sends into cells without losing a digit.

use mysql_async::Column;
use mysql_async::consts::{ColumnFlags, ColumnType};
use serde_json::Number;

use crate::domain::Value;
use crate::source::caps::integer;
use crate::source::remote::cells;

/// The character set of bytes that are not text.
const BINARY_CHARACTER_SET: u16 = 63;

pub struct Type {
    /// Its name in `information_schema`.
    base: String,
    is_unsigned: bool,
    /// The precision and the scale of a DECIMAL, such as `12,2`.
    digits: String,
    /// How many bits a BIT has, in a result.
    width: u32,
}

impl Type {
    /// Reads a type as `information_schema` writes it, such as `decimal(12,2) unsigned`.
    pub fn parse(text: &str) -> Self {
        let mut parts = text.split(['(', ')', ' ']);
        Self {
            base: parts.next().unwrap_or_default().to_lowercase(),
            digits: parts.next().unwrap_or_default().to_owned(),
            is_unsigned: text.contains(" unsigned"),
            width: 0,
        }
    }

    pub fn of_column(column: &Column) -> Self {
        use ColumnType::*;
        let base = match column.column_type() {
            MYSQL_TYPE_TINY => "tinyint",
            MYSQL_TYPE_SHORT => "smallint",
            MYSQL_TYPE_INT24 | MYSQL_TYPE_LONG => "int",
            MYSQL_TYPE_LONGLONG => "bigint",
            MYSQL_TYPE_YEAR => "year",
            // That is how MariaDB marks a computed BIT, which it sends in digits.
            MYSQL_TYPE_BIT if column.flags().contains(ColumnFlags::BINARY_FLAG) => "bigint",
            MYSQL_TYPE_BIT => "bit",
            MYSQL_TYPE_DECIMAL | MYSQL_TYPE_NEWDECIMAL => "decimal",
            MYSQL_TYPE_FLOAT => "float",
            MYSQL_TYPE_DOUBLE => "double",
            MYSQL_TYPE_DATE | MYSQL_TYPE_NEWDATE => "date",
            MYSQL_TYPE_TIME => "time",
            MYSQL_TYPE_DATETIME | MYSQL_TYPE_TIMESTAMP => "datetime",
            MYSQL_TYPE_JSON => "json",
            MYSQL_TYPE_NULL => "int",
            _ if column.character_set() == BINARY_CHARACTER_SET => "blob",
            _ => "text",
        };
        let is_unsigned = column.flags().contains(ColumnFlags::UNSIGNED_FLAG);
        // The length of a DECIMAL counts its sign and its point.
        let scale = column.decimals();
        let signs = u32::from(!is_unsigned) + u32::from(scale > 0);
        let precision = column.column_length().saturating_sub(signs);
        Self {
            base: base.into(),
            is_unsigned,
            digits: format!("{precision},{scale}"),
            width: column.column_length(),
        }
    }

    /// The name that [`crate::domain::Column`] knows it by.
    pub fn name(&self) -> String {
        let sign = if self.is_unsigned { "U" } else { "" };
        match self.base.as_str() {
            "tinyint" | "smallint" | "bigint" => format!("{sign}{}", self.base.to_uppercase()),
            "mediumint" | "int" => format!("{sign}INTEGER"),
            "year" => "SMALLINT".into(),
            "bit" => "UBIGINT".into(),
            "decimal" => format!("DECIMAL({})", self.digits),
            "datetime" => "TIMESTAMP".into(),
            "char" | "enum" | "set" | "tinytext" | "text" | "mediumtext" | "longtext" => {
                "VARCHAR".into()
            }
            "binary" | "varbinary" | "tinyblob" | "mediumblob" | "longblob" => "BLOB".into(),
            other => other.to_uppercase(),
        }
    }

    /// What cannot be converted, such as `0000-00-00` or a time of 800 hours, stays as the server wrote it.
    pub fn cell(&self, bytes: &[u8]) -> Value {
        let text = String::from_utf8_lossy(bytes);
        let converted = match self.base.as_str() {
            "tinyint" | "smallint" | "int" | "bigint" | "year" => {
                text.parse::<i128>().ok().map(integer)
            }
            "bit" => packed_bits(bytes, self.width)
                .or_else(|| text.parse().ok())
                .map(integer),
            "float" | "double" => text
                .parse()
                .ok()
                .and_then(Number::from_f64)
                .map(Value::Number),
            "decimal" => Some(without_zero_fill(&text).into()),
            "time" => cells::time(&text),
            "datetime" => cells::timestamp(&text),
            "blob" => Some(hexadecimal(bytes).into()),
            _ => None,
        };
        converted.unwrap_or_else(|| text.into())
    }
}

/// `None` if the bytes do not fit that width. MySQL sends some computed values in digits, and does not mark them.
fn packed_bits(bytes: &[u8], width: u32) -> Option<u64> {
    let number = bytes
        .iter()
        .fold(0_u64, |number, byte| (number << 8) | u64::from(*byte));
    let has_its_length = bytes.len() == width.div_ceil(8) as usize;
    (has_its_length && number.unbounded_shr(width) == 0).then_some(number)
}

/// A ZEROFILL column sends `0012.50`.
fn without_zero_fill(mut digits: &str) -> &str {
    while let [b'0', b'0'..=b'9', ..] = digits.as_bytes() {
        digits = &digits[1..];
    }
    digits
}

/// As PostgreSQL writes bytes.
fn hexadecimal(bytes: &[u8]) -> String {
    let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    format!("\\x{digits}")
}
