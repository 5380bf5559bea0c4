//! Reads Trino's types, and gives them the names that the rest of Causette knows.

use crate::source::caps::MAX_NESTING;
use crate::source::remote::types::{Field, Notation, Type};

const NOTATION: Notation = Notation {
    opening: "(",
    closing: ")",
    quote: '"',
};
/// How the types that have several words end.
const LONG_TYPE_ENDINGS: [&str; 3] = [" with time zone", " day to second", " year to month"];
/// Each of those types has this many words, as in `interval day to second`.
const LONG_TYPE_WORDS: usize = 4;

/// Reads a type as Trino writes it, such as `array(row(at timestamp(3) with time zone))`.
pub fn parse(text: &str) -> Type {
    parse_at_depth(text, 0)
}

fn parse_at_depth(text: &str, depth: usize) -> Type {
    let (base, rest) = text.split_once('(').unwrap_or((text, ""));
    if depth > MAX_NESTING {
        return Type::Scalar(base.to_uppercase());
    }
    let (arguments, suffix) = rest.rsplit_once(')').unwrap_or_default();
    let arguments = NOTATION.split(arguments, ',');
    let inner = |text: &str| Box::new(parse_at_depth(text, depth + 1));
    match (base, arguments.as_slice()) {
        ("array", [item]) => Type::Array(inner(item)),
        ("map", [key, value]) => Type::Map {
            key: inner(key),
            value: inner(value),
        },
        ("row", fields) => {
            let fields = fields.iter().map(|field| parse_field(field, depth + 1));
            Type::Row(fields.collect())
        }
        ("decimal", [precision, scale]) => Type::Scalar(format!("DECIMAL({precision},{scale})")),
        ("char", _) => Type::Scalar("VARCHAR".into()),
        ("real", _) => Type::Scalar("FLOAT".into()),
        _ => Type::Scalar(format!("{base}{suffix}").to_uppercase()),
    }
}

/// Reads `name type`, or a type alone. It is read from the end, because a name with spaces is not
/// always quoted.
fn parse_field(text: &str, depth: usize) -> Field {
    let words = NOTATION.split(text, ' ');
    let has_long_type = LONG_TYPE_ENDINGS.iter().any(|end| text.ends_with(end));
    let type_word_count = if has_long_type { LONG_TYPE_WORDS } else { 1 };
    let (name_words, type_words) = words.split_at(words.len().saturating_sub(type_word_count));

    let name = NOTATION.unquoted(&name_words.join(" "));
    Field {
        name: if name.is_empty() { None } else { Some(name) },
        field_type: parse_at_depth(&type_words.join(" "), depth),
    }
}
