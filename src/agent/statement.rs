//! States a short result in plain words, in the place of a sentence that failed its check.

use super::references::reference;
use crate::domain::text::escaped_for_markdown;
use crate::domain::{Language, Role, Step};
use crate::render::Translator;

/// A larger result reads better as its table.
const MAX_ROWS: usize = 5;
const MAX_COLUMNS: usize = 4;

/// The text, with a reference in the place of each value. `index` is the step's position in its turn.
pub fn statement(step: &Step, index: usize, language: Language) -> Option<String> {
    let t = Translator(language);
    if step.nothing_matched {
        return Some(t.get("statement-nothing"));
    }
    let table = &step.table;
    if table.rows.len() > MAX_ROWS || table.columns.len() > MAX_COLUMNS {
        return None;
    }
    let row_text = |row| {
        let mut labels = Vec::new();
        let mut measures = Vec::new();
        for column in 0..table.columns.len() {
            let value = reference(index, column, Some(row));
            let role = step.headings.get(column).map(|heading| heading.role);
            if matches!(role, Some(Role::Label | Role::Period(_))) && table.columns.len() > 1 {
                labels.push(value);
                continue;
            }
            let unit = step
                .unit(column)
                .filter(|_| table.rows[row][column].is_number());
            let value = unit.map_or(value.clone(), |unit| format!("{value} {unit}"));
            let name = escaped_for_markdown(&t.name(step, column));
            measures.push(t.with(
                "statement-value",
                [("name", name.into()), ("value", value.into())],
            ));
        }
        let mut parts = vec![labels.join(", "), measures.join(" · ")];
        parts.retain(|part| !part.is_empty());
        parts.join(" — ")
    };
    if table.rows.len() == 1 {
        return Some(row_text(0) + ".");
    }
    let lines: Vec<_> = (0..table.rows.len())
        .map(|row| format!("- {}", row_text(row)))
        .collect();
    Some(lines.join("\n"))
}
