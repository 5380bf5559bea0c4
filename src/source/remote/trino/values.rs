//! Names Trino's types, and turns the JSON that it sends into cells without losing a digit.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use crate::domain::{Value, identifier};
use crate::source::remote::cells;

pub enum Type {
    /// By the name that [`crate::domain::Column`] knows it by.
    Scalar(String),
    Array(Box<Type>),
    Map(Box<Type>, Box<Type>),
    /// A field may have no name.
    Row(Vec<(Option<String>, Type)>),
}

impl Type {
    /// Reads a type as Trino writes it, such as `array(row(at timestamp(3) with time zone))`.
    pub fn parse(text: &str) -> Self {
        Self::nested(text, 0)
    }

    fn nested(text: &str, depth: usize) -> Self {
        let (base, rest) = text.split_once('(').unwrap_or((text, ""));
        let (inside, suffix) = rest.rsplit_once(')').unwrap_or_default();
        let inner = |text: &str| Self::nested(text, depth + 1);
        match (base, split(inside, ',').as_slice()) {
            _ if depth > cells::MAX_NESTING => Self::Scalar(base.to_uppercase()),
            ("array", [item]) => Self::Array(inner(item).into()),
            ("map", [key, value]) => Self::Map(inner(key).into(), inner(value).into()),
            ("row", fields) => Self::Row(
                fields
                    .iter()
                    .map(|text| field(text))
                    .map(|(name, of)| (name, inner(&of)))
                    .collect(),
            ),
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
            Self::Map(key, value) => format!("MAP({}, {})", key.name(), value.name()),
            Self::Row(fields) => {
                let field = |(name, of): &(Option<String>, Self)| match name {
                    Some(name) => format!("{} {}", identifier(name), of.name()),
                    None => of.name(),
                };
                format!(
                    "ROW({})",
                    fields.iter().map(field).collect::<Vec<_>>().join(", ")
                )
            }
        }
    }

    /// What cannot be converted, such as a time in picoseconds, stays as the server wrote it.
    pub fn cell(&self, value: Value) -> Value {
        match (self, value) {
            (Self::Array(item), Value::Array(items)) => {
                items.into_iter().map(|value| item.cell(value)).collect()
            }
            (Self::Map(_, of), Value::Object(map)) => map
                .into_iter()
                .map(|(key, value)| (key, of.cell(value)))
                .collect(),
            (Self::Row(fields), Value::Array(items)) => row(fields, items),
            (Self::Scalar(name), value) => scalar(name, &value).unwrap_or(value),
            (_, value) => value,
        }
    }
}

fn scalar(name: &str, value: &Value) -> Option<Value> {
    match name {
        "BIGINT" => value.as_i64().map(cells::integer),
        "TIME" => cells::time(value.as_str()?),
        "TIMESTAMP" => cells::timestamp(value.as_str()?),
        "TIMESTAMP WITH TIME ZONE" => instant(value.as_str()?).map(cells::instant),
        _ => None,
    }
}

/// Trino writes a local time and its zone, which does not tell apart the two 02:30 of a night when clocks go back.
fn instant(text: &str) -> Option<jiff::Timestamp> {
    let (local, zone) = text.rsplit_once(' ')?;
    if zone.starts_with(['+', '-']) {
        return format!("{local}{zone}").parse().ok();
    }
    TimeZone::get(zone)
        .ok()?
        .to_ambiguous_timestamp(local.parse::<DateTime>().ok()?)
        .unambiguous()
        .ok()
}

/// An object, unless some fields have no name of their own.
fn row(fields: &[(Option<String>, Type)], items: Vec<Value>) -> Value {
    let names: Vec<_> = fields.iter().filter_map(|(name, _)| name.clone()).collect();
    let cells = fields
        .iter()
        .zip(items)
        .map(|((_, of), value)| of.cell(value));
    let are_distinct = names
        .iter()
        .enumerate()
        .all(|(index, name)| !names[..index].contains(name));
    if names.len() == fields.len() && are_distinct {
        names.into_iter().zip(cells).collect()
    } else {
        cells.collect()
    }
}

/// Splits at each `separator` that is outside brackets and quotes.
fn split(text: &str, separator: char) -> Vec<&str> {
    let (mut depth, mut is_quoted) = (0, false);
    let is_separator = |letter| {
        match letter {
            '"' => is_quoted = !is_quoted,
            '(' if !is_quoted => depth += 1,
            ')' if !is_quoted => depth -= 1,
            _ => {}
        }
        letter == separator && depth == 0 && !is_quoted
    };
    text.split(is_separator).map(str::trim).collect()
}

/// The name and the type of a row's field. It is read from the end, as a name with spaces is not always quoted.
fn field(text: &str) -> (Option<String>, String) {
    let words = split(text, ' ');
    let has_long_type = [" with time zone", " day to second", " year to month"]
        .iter()
        .any(|end| text.ends_with(end));
    let (name, of) = words.split_at(
        words
            .len()
            .saturating_sub(if has_long_type { 4 } else { 1 }),
    );
    let name = name.join(" ");
    let unquoted = name
        .strip_prefix('"')
        .and_then(|name| name.strip_suffix('"'))
        .map(|name| name.replace("\"\"", "\""));
    (
        Some(unquoted.unwrap_or(name)).filter(|name| !name.is_empty()),
        of.join(" "),
    )
}
