//! Describes a tool's arguments to the model, and reads those that it sends.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::sql::statement::unwrapped;

/// The keywords of JSON Schema that every provider accepts. The others would only cost tokens.
const PORTABLE_KEYWORDS: [&str; 6] = [
    "type",
    "enum",
    "items",
    "properties",
    "required",
    "description",
];

pub fn schema<T: JsonSchema>() -> Value {
    let mut schema = SchemaSettings::default()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(RecursiveTransform(keep_portable_keywords))
        .into_generator()
        .into_root_schema_for::<T>();
    // The struct's own doc comment is for programmers.
    if let Some(keywords) = schema.as_object_mut() {
        keywords.shift_remove("description");
    }
    schema.to_value()
}

fn keep_portable_keywords(schema: &mut schemars::Schema) {
    let mut kept = Map::new();
    for keyword in PORTABLE_KEYWORDS {
        if let Some(value) = schema.remove(keyword) {
            kept.insert(keyword.into(), value);
        }
    }
    *schema = kept.into();
}

pub fn parse<T: DeserializeOwned>(json: &str) -> Option<T> {
    let object: Map<String, Value> = serde_json::from_str(json).ok()?;
    serde_json::from_value(object.into()).ok()
}

/// For an optional argument. One that cannot be read is no reason to reject the whole call.
pub fn or_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: DeserializeOwned + Default,
{
    let value = Value::deserialize(deserializer)?;
    Ok(serde_json::from_value(value).unwrap_or_default())
}

/// For a query, which a model may have wrapped in a code fence.
pub fn sql<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let text = String::deserialize(deserializer)?;
    Ok(unwrapped(&text).into())
}
