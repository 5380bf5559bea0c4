//! Takes stored values out of an error that was raised before any row was read. Such an error quotes types, and the
//! names that the engine derives from them.

use std::collections::HashSet;

use crate::domain::Schema;
use crate::domain::text::folded_words;
use crate::sql::nested_types;

/// `sql` is the query as the model wrote it.
pub fn redact(message: &str, sql: &str, schema: &Schema) -> String {
    let columns = schema
        .tables
        .iter()
        .chain(&schema.hidden_tables)
        .flat_map(|table| &table.columns);
    if columns
        .clone()
        .all(|described| described.discreet_type.is_none())
    {
        return message.into();
    }
    let mut known_words: HashSet<_> = folded_words(sql).into_iter().collect();
    for table in &schema.tables {
        known_words.extend(folded_words(&table.name));
        for described in &table.columns {
            let column = &described.column;
            known_words.extend(folded_words(&column.name));
            known_words.extend(folded_words(
                described.discreet_type.as_ref().unwrap_or(&column.sql_type),
            ));
        }
    }

    let message = nested_types::without_names(message);
    let is_known = |text: &str| {
        folded_words(text)
            .iter()
            .all(|word| known_words.contains(word))
    };
    let parts = message.split('"').enumerate().map(|(index, part)| {
        let is_name = index % 2 == 1;
        if is_name && !is_known(part) {
            "…"
        } else {
            part
        }
    });
    parts.collect::<Vec<_>>().join("\"")
}
