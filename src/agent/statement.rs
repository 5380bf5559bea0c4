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
    let fields = t.fields(step);
    let row_text = |row: usize| {
        let mut labels = Vec::new();
        let mut measures = Vec::new();
        for (column, field) in fields.iter().enumerate() {
            let value = reference(index, column, Some(row));
            if matches!(field.heading.role, Role::Label | Role::Period(_)) && fields.len() > 1 {
                labels.push(value);
                continue;
            }
            let unit = field.unit_of(&table.rows[row][column]);
            let value = unit.map_or(value.clone(), |unit| format!("{value} {unit}"));
            measures.push(t.named_value(&escaped_for_markdown(&field.name), &value));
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
