//! The types of the engines that write them as text, with lists, maps and records inside each other.

use crate::domain::Value;
use crate::sql::Dialect;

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
    /// Goes through lists and maps, which every engine sends alike, and gives each other value to `convert`.
    pub fn cell(&self, value: Value, convert: fn(&Self, Value) -> Value) -> Value {
        match (self, value) {
            (Self::Array(item_type), Value::Array(items)) => items
                .into_iter()
                .map(|item| item_type.cell(item, convert))
                .collect(),
            (
                Self::Map {
                    value: entry_type, ..
                },
                Value::Object(entries),
            ) => entries
                .into_iter()
                .map(|(key, entry)| (key, entry_type.cell(entry, convert)))
                .collect(),
            (_, value) => convert(self, value),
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
    fn declaration(&self) -> String {
        let type_name = self.field_type.name();
        match &self.name {
            Some(name) => format!("{} {type_name}", Dialect::STANDARD.identifier(name)),
            None => type_name,
        }
    }
}

/// The brackets and the quote of an engine's types.
pub struct Notation {
    pub opening: &'static str,
    pub closing: &'static str,
    pub quote: char,
}

impl Notation {
    pub fn unquoted(&self, name: &str) -> String {
        let quote = self.quote;
        match name
            .strip_prefix(quote)
            .and_then(|rest| rest.strip_suffix(quote))
        {
            Some(inside) => inside.replace(&format!("{quote}{quote}"), &quote.to_string()),
            None => name.to_owned(),
        }
    }

    /// Splits at each `separator` that is outside brackets and quotes, and trims the parts.
    pub fn split<'a>(&self, text: &'a str, separator: char) -> Vec<&'a str> {
        let mut parts = Vec::new();
        let mut part_start = 0;
        let mut depth = 0;
        let mut is_quoted = false;
        for (position, letter) in text.char_indices() {
            match letter {
                _ if letter == self.quote => is_quoted = !is_quoted,
                _ if is_quoted => {}
                _ if self.opening.contains(letter) => depth += 1,
                _ if self.closing.contains(letter) => depth -= 1,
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
}
