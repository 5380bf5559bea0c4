//! `list_tables` and `describe_tables`: how a model reads a schema that is too large for the prompt.

use serde_json::{Value, json};

use super::context::knowledge::Knowledge;
use super::context::linking::stems;
use crate::domain::text::{clip, one_line};
use crate::domain::{Column, Language, Table, TableSchema};
use crate::model::{DESCRIBE_TOOL, LIST_TOOL, ToolDefinition};

const LISTED_COLUMNS_BYTES: usize = 120;
const DESCRIBED_AT_ONCE: usize = 12;

pub fn tools() -> [ToolDefinition; 2] {
    let search = |description| json!({"type": "string", "description": description});
    [
        ToolDefinition {
            name: LIST_TOOL,
            description: "Lists tables with their first columns, the best matches first.".into(),
            parameters: json!({"type": "object", "properties": {
                "search": search("Words to look for in the names and descriptions of tables and columns."),
                "offset": {"type": "integer", "description": "How many tables to skip."},
            }}),
        },
        ToolDefinition {
            name: DESCRIBE_TOOL,
            description: "Gives the columns, types, keys and notes of some tables.".into(),
            parameters: json!({"type": "object", "required": ["tables"], "properties": {
                "tables": {"type": "array", "items": {"type": "string"}},
                "search": search("For a table of many columns, words to choose them by."),
            }}),
        },
    ]
}

/// What the model is told, and the names of the tables in it.
pub struct Lookup {
    pub text: String,
    pub tables: Table,
}

fn lookup(text: String, tables: &[&TableSchema]) -> Lookup {
    let columns = vec![Column {
        name: "table".into(),
        sql_type: "VARCHAR".into(),
    }];
    let rows = tables
        .iter()
        .map(|table| vec![table.name.as_str().into()])
        .collect();
    Lookup {
        text,
        tables: Table {
            columns,
            rows,
            ..Table::default()
        },
    }
}

pub fn list(knowledge: &Knowledge, arguments: &Value, max_bytes: usize) -> Lookup {
    let search = arguments["search"].as_str().unwrap_or_default();
    let mut found = knowledge.tables_about(search);
    let mut text = String::new();
    if found.is_empty() {
        text += if search.trim().is_empty() {
            ""
        } else {
            "Nothing matches those words. These are all the tables.\n"
        };
        found = knowledge.schema.tables.iter().collect();
    }
    let offset = usize::try_from(arguments["offset"].as_u64().unwrap_or(0))
        .unwrap_or(usize::MAX)
        .min(found.len());
    let mut end = offset;
    while end < found.len() && text.len() < max_bytes {
        let table = found[end];
        let names: Vec<_> = table
            .columns
            .iter()
            .take(30)
            .map(|described| described.column.name.as_str())
            .collect();
        let about = knowledge
            .notes
            .table(&table.name)
            .and_then(|notes| notes.description.as_ref());
        let about = about
            .map(|about| format!(" -- {}", one_line(&clip(about.text(Language::French), 150))));
        text += &format!(
            "{} ({}){}\n",
            table.sql_name(),
            clip(&names.join(", "), LISTED_COLUMNS_BYTES),
            about.unwrap_or_default()
        );
        end += 1;
    }
    text += &match found.len() - end {
        0 => "That is the end of the list.".into(),
        left => format!("{left} more: search, or give offset {end}."),
    };
    lookup(text, &found[offset..end])
}

/// The error is for the model to read.
pub fn describe(
    knowledge: &Knowledge,
    arguments: &Value,
    max_bytes: usize,
) -> Result<Lookup, String> {
    let given = ["tables", "table_names", "names", "table"]
        .iter()
        .find_map(|key| arguments.get(key));
    let names: Vec<&str> = match given {
        Some(Value::Array(names)) => names.iter().filter_map(Value::as_str).collect(),
        Some(Value::String(names)) => names.split(',').collect(),
        _ => Vec::new(),
    };
    let (mut tables, mut parts) = (Vec::new(), Vec::new());
    for name in names
        .iter()
        .take(DESCRIBED_AT_ONCE)
        .map(|name| name.trim().replace(['"', '`'], ""))
    {
        match knowledge.schema.table(&name) {
            Some(table) => tables.push(table),
            None => parts.push(knowledge.schema.no_such_table(&name)),
        }
    }
    if tables.is_empty() {
        return Err(parts
            .pop()
            .unwrap_or_else(|| r#"Name the tables, such as {"tables": ["a", "b"]}."#.into()));
    }
    let search = stems(arguments["search"].as_str().unwrap_or_default());
    parts.extend(
        tables
            .iter()
            .map(|table| knowledge.describe(table, &search, max_bytes / tables.len())),
    );
    parts.extend(
        (names.len() > DESCRIBED_AT_ONCE)
            .then(|| format!("Only {DESCRIBED_AT_ONCE} tables are described at a time.")),
    );
    Ok(lookup(parts.join("\n\n"), &tables))
}
