//! Describes a result without its values. The model learns whether it has one row or several, and
//! how to refer to its cells.

use super::layout::{ResultLayout, RowFormat};
use crate::agent::query::QueryOutcome;
use crate::agent::references::reference;
use crate::domain::text::{clip, folded_words};
use crate::domain::{Column, ResultOutline, Schema, Step};

/// A reference names its column by one letter.
const MAX_COLUMNS: usize = 26;

pub fn write(outcome: &QueryOutcome, layout: ResultLayout) -> String {
    let is_one_row = outcome.step.table.rows.len() == 1;
    let row = if is_one_row { Some(0) } else { None };
    let references = references(outcome, row, layout);
    let text = match layout.format {
        RowFormat::SpelledOut(_) if is_one_row => references,
        RowFormat::SpelledOut(_) => format!("Several rows: {references}"),
        RowFormat::Json if is_one_row => {
            format!(
                "One row, hidden from you. Write these references where its values go: {references}"
            )
        }
        RowFormat::Json => format!(
            "Several rows, hidden from you; the user sees the table. Each of these lists a whole \
             column: {references}. For one cell, add its row: {} is the first.",
            reference(layout.step, 0, Some(0))
        ),
    };
    clip(&text, layout.max_bytes).into()
}

/// A reference to each cell of `row`, or with no row, to each whole column.
fn references(outcome: &QueryOutcome, row: Option<usize>, layout: ResultLayout) -> String {
    let names = column_names(&outcome.step, &outcome.written_sql, layout.schema);
    let mut parts = Vec::new();
    for (index, name) in names.iter().take(MAX_COLUMNS).enumerate() {
        parts.push(layout.named_value(name, &reference(layout.step, index, row)));
    }
    parts.join(", ")
}

/// The same facts as [`write`] gives. `written` is the query as the model wrote it.
pub fn outline(step: &Step, written: &str, schema: &Schema) -> ResultOutline {
    if step.nothing_matched {
        return ResultOutline {
            columns: Vec::new(),
            row_count: "none",
        };
    }
    ResultOutline {
        columns: column_names(step, written, schema),
        row_count: if step.table.rows.len() == 1 {
            "one"
        } else {
            "several"
        },
    }
}

fn column_names(step: &Step, written: &str, schema: &Schema) -> Vec<String> {
    let name =
        |(index, column): (usize, &Column)| match is_safe_name(&column.name, step, written, schema)
        {
            true => column.name.clone(),
            false => format!("column {}", index + 1),
        };
    step.table.columns.iter().enumerate().map(name).collect()
}

/// A pivot, an ENUM or a substitution can turn stored values into column names. A name is safe if
/// the schema has it, or if the model wrote its words, in that order.
fn is_safe_name(name: &str, step: &Step, written: &str, schema: &Schema) -> bool {
    // Python code could pick among the schema's names according to what it read.
    if step.code.is_some() && !written.contains(name) {
        return false;
    }
    if schema.columns().any(|(_, column)| column.name == name) {
        return true;
    }
    if name.contains('\'') {
        return false;
    }
    // The engine names an expression in its own spelling, so only its words can be compared.
    let is_expression = name.contains('(');
    if !is_expression && !written.contains(name) {
        return false;
    }
    let words = folded_words(&name.replace("count_star", "count"));
    !words.is_empty()
        && folded_words(written)
            .windows(words.len())
            .any(|run| run == words)
}
