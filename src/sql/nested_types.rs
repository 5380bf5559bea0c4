//! Reads the names of DuckDB's nested types, which can hold stored values: the labels of an ENUM, and the keys of a
//! JSON object that was made a STRUCT.

use crate::domain::Value;

/// The types whose brackets list such names.
const NAMING_TYPES: [&str; 3] = ["ENUM(", "STRUCT(", "UNION("];
/// With one record, the keys of a map would all be in most of them.
const MIN_RECORDS_WITH_KEY: usize = 2;

pub fn may_name_values(text: &str) -> bool {
    NAMING_TYPES.iter().any(|start| text.contains(start))
}

/// A text, such as an error's, with nothing left between the brackets of those types.
pub fn without_names(mut text: &str) -> String {
    let mut kept = String::new();
    loop {
        let starts = NAMING_TYPES.iter();
        let ends = starts.filter_map(|start| Some(text.find(start)? + start.len()));
        let Some(inside) = ends.min() else {
            return kept + text;
        };
        kept += &text[..inside - 1];
        text = split_list(&text[inside..]).1;
    }
}

/// A type with no label, and with only the keys that most of the `records` have. Each record is a cell of that type.
pub fn with_common_keys(sql_type: &str, records: &[&Value]) -> String {
    let by_record: Vec<_> = records.iter().map(|&record| vec![record]).collect();
    common_type(sql_type, &by_record)
}

/// A record has several values at one place if that is inside a list.
fn common_type(sql_type: &str, by_record: &[Vec<&Value>]) -> String {
    let Some(rest) = sql_type.strip_prefix("STRUCT(") else {
        return without_names(sql_type);
    };
    let (fields, list_marks) = split_list(rest);
    let mut shown = Vec::new();
    for field in &fields {
        let (written_name, field_type) = split_field(field);
        let name = unquoted(written_name);
        let mut field_values: Vec<Vec<_>> = Vec::new();
        for values in by_record {
            field_values.push(
                values
                    .iter()
                    .flat_map(|value| values_at(value, &name))
                    .collect(),
            );
        }
        let count = field_values
            .iter()
            .filter(|values| !values.is_empty())
            .count();
        if count >= MIN_RECORDS_WITH_KEY && count * 2 > by_record.len() {
            shown.push(format!(
                "{written_name} {}",
                common_type(field_type, &field_values)
            ));
        }
    }
    if shown.len() < fields.len() {
        shown.push("…".into());
    }
    format!("STRUCT({}){list_marks}", shown.join(", "))
}

/// What an object has under a key, or what the objects of a list have.
fn values_at<'a>(value: &'a Value, key: &str) -> Vec<&'a Value> {
    match value {
        Value::Array(items) => items.iter().flat_map(|item| values_at(item, key)).collect(),
        _ => value
            .get(key)
            .filter(|found| !found.is_null())
            .into_iter()
            .collect(),
    }
}

/// Takes what follows an opening bracket. Returns its items, and what follows the closing one. A text that was cut
/// before it has nothing left.
fn split_list(text: &str) -> (Vec<&str>, &str) {
    let mut items = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    let mut open_quote = None;
    for (index, letter) in text.char_indices() {
        match letter {
            // A doubled quote closes, and opens again.
            _ if open_quote == Some(letter) => open_quote = None,
            _ if open_quote.is_some() => {}
            '"' | '\'' => open_quote = Some(letter),
            '(' => depth += 1,
            ')' if depth > 0 => depth -= 1,
            ',' | ')' if depth == 0 => {
                items.push(text[start..index].trim());
                start = index + 1;
                if letter == ')' {
                    return (items, &text[start..]);
                }
            }
            _ => {}
        }
    }
    (items, "")
}

/// Splits `"a b" INTEGER` into its name and its type.
fn split_field(field: &str) -> (&str, &str) {
    let mut is_in_quotes = false;
    let ends_name = |letter: char| {
        is_in_quotes ^= letter == '"';
        letter == ' ' && !is_in_quotes
    };
    field.split_once(ends_name).unwrap_or(("", field))
}

fn unquoted(name: &str) -> String {
    match name
        .strip_prefix('"')
        .and_then(|name| name.strip_suffix('"'))
    {
        Some(inside) => inside.replace("\"\"", "\""),
        None => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::sql::DUCKDB;
    use crate::testing::seeded;

    #[test]
    fn only_the_keys_of_most_records_are_kept_at_every_depth() {
        let sql_type = r#"STRUCT("a b" DECIMAL(9,2), notes STRUCT(ana BIGINT, bob BIGINT), lignes STRUCT(n BIGINT, e ENUM('x'), rare BIGINT)[])"#;
        let records = json!([
            {"a b": 1, "notes": {"ana": 1, "bob": null}, "lignes": [{"n": 1, "e": "x", "rare": 1}, {"n": 1, "rare": 1}]},
            {"a b": 2, "notes": {"ana": null, "bob": 2}, "lignes": [{"n": 2, "e": "x"}]},
            null,
        ]);
        let records: Vec<_> = records.as_array().unwrap().iter().collect();
        assert_eq!(
            with_common_keys(sql_type, &records),
            r#"STRUCT("a b" DECIMAL(9,2), notes STRUCT(…), lignes STRUCT(n BIGINT, e ENUM, …)[])"#
        );
        assert_eq!(with_common_keys(sql_type, &records[..1]), "STRUCT(…)");
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn no_name_is_left_wherever_a_message_is_cut(name in r#"[(),'" ]{0,4}z[(),'" z]{0,4}"#, length in 0_usize..80) {
            let (key, label) = (DUCKDB.quoted_identifier(&name), DUCKDB.literal(&name));
            let message = format!("'f(ENUM({label}), STRUCT({key} ENUM({label}))[])'.");
            prop_assert_eq!(without_names(&message), "'f(ENUM, STRUCT[])'.");
            prop_assert!(!without_names(&message[..length.min(message.len())]).contains('z'));
        }
    }
}
