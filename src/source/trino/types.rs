//! Reads Trino's types, and gives them the names that the rest of Causette knows.

use super::dialect::DIALECT;
use crate::source::caps::MAX_NESTING;

/// How the types that have several words end.
const LONG_TYPE_ENDINGS: [&str; 3] = [" with time zone", " day to second", " year to month"];
/// Each of those types has this many words, as in `interval day to second`.
const LONG_TYPE_WORDS: usize = 4;

pub enum Type {
    /// It holds the name that [`crate::domain::Column`] knows the type by.
    Scalar(String),
    Array(Box<Type>),
    Map {
        key: Box<Type>,
        value: Box<Type>,
    },
    Row(Vec<Field>),
}

pub struct Field {
    pub name: Option<String>,
    pub field_type: Type,
}

impl Type {
    /// Reads a type as Trino writes it, such as `array(row(at timestamp(3) with time zone))`.
    pub fn parse(text: &str) -> Self {
        Self::parse_at_depth(text, 0)
    }

    fn parse_at_depth(text: &str, depth: usize) -> Self {
        let (base, rest) = text.split_once('(').unwrap_or((text, ""));
        if depth > MAX_NESTING {
            return Self::Scalar(base.to_uppercase());
        }
        let (arguments, suffix) = rest.rsplit_once(')').unwrap_or_default();
        let arguments = split_outside_brackets(arguments, ',');
        let inner = |text: &str| Box::new(Self::parse_at_depth(text, depth + 1));
        match (base, arguments.as_slice()) {
            ("array", [item]) => Self::Array(inner(item)),
            ("map", [key, value]) => Self::Map {
                key: inner(key),
                value: inner(value),
            },
            ("row", fields) => {
                let fields = fields.iter().map(|field| Field::parse(field, depth + 1));
                Self::Row(fields.collect())
            }
            ("decimal", [precision, scale]) => {
                Self::Scalar(format!("DECIMAL({precision},{scale})"))
            }
            ("char", _) => Self::Scalar("VARCHAR".into()),
            ("real", _) => Self::Scalar("FLOAT".into()),
            _ => Self::Scalar(format!("{base}{suffix}").to_uppercase()),
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Scalar(name) => name.clone(),
            Self::Array(item) => item.name() + "[]",
            Self::Map { key, value } => format!("MAP({}, {})", key.name(), value.name()),
            Self::Row(fields) => {
                let fields: Vec<_> = fields.iter().map(Field::declaration).collect();
                format!("ROW({})", fields.join(", "))
            }
        }
    }
}

impl Field {
    /// Reads `name type`, or a type alone. It is read from the end, because a name with spaces is not
    /// always quoted.
    fn parse(text: &str, depth: usize) -> Self {
        let words = split_outside_brackets(text, ' ');
        let has_long_type = LONG_TYPE_ENDINGS.iter().any(|end| text.ends_with(end));
        let type_word_count = if has_long_type { LONG_TYPE_WORDS } else { 1 };
        let (name_words, type_words) = words.split_at(words.len().saturating_sub(type_word_count));

        let name = unquoted(&name_words.join(" "));
        Self {
            name: if name.is_empty() { None } else { Some(name) },
            field_type: Type::parse_at_depth(&type_words.join(" "), depth),
        }
    }

    fn declaration(&self) -> String {
        let type_name = self.field_type.name();
        match &self.name {
            Some(name) => format!("{} {type_name}", DIALECT.identifier(name)),
            None => type_name,
        }
    }
}

fn unquoted(name: &str) -> String {
    let inside_quotes = name
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    match inside_quotes {
        Some(inside) => inside.replace("\"\"", "\""),
        None => name.to_owned(),
    }
}

/// Splits at each `separator` that is outside brackets and quotes, and trims the parts.
fn split_outside_brackets(text: &str, separator: char) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut part_start = 0;
    let mut depth = 0;
    let mut is_quoted = false;
    for (position, letter) in text.char_indices() {
        match letter {
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '(' => depth += 1,
            ')' => depth -= 1,
            _ if letter == separator && depth == 0 => {
                parts.push(text[part_start..position].trim());
                part_start = position + letter.len_utf8();
            }
            _ => {}
        }
    }
    parts.push(text[part_start..].trim());
    parts
}
