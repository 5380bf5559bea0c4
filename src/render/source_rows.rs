//! Describes the row that a figure was read from, to show beside that figure.

use std::collections::HashMap;
use std::sync::Arc;

use super::Translator;
use super::field::Field;
use crate::domain::text::{clip, one_line};
use crate::domain::{CellRef, Filter, Step};

/// Of a wider row, only the first columns and the figure's own are shown.
const MAX_COLUMNS: usize = 8;
const MAX_VALUE_BYTES: usize = 80;
const MAX_SCOPE_BYTES: usize = 300;

pub struct SourceRows<'a> {
    steps: &'a [Arc<Step>],
    t: Translator,
    /// The fields and the conditions of each step that has been asked for.
    known: HashMap<usize, (Vec<Field>, String)>,
}

impl<'a> SourceRows<'a> {
    pub fn new(steps: &'a [Arc<Step>], t: Translator) -> Self {
        Self {
            steps,
            t,
            known: HashMap::new(),
        }
    }

    /// A line for each cell, with a mark on the figure's own, then the conditions of its query. `None` if the table
    /// has not been read.
    pub fn describe(&mut self, cell: CellRef) -> Option<String> {
        let t = self.t;
        let step = self.steps.get(cell.step)?;
        let row = step.table.rows.get(cell.row)?;
        let (fields, scope) = self.known.entry(cell.step).or_insert_with(|| {
            let mut filters = step.filters.clone().unwrap_or_default();
            filters.retain(|filter| !matches!(filter, Filter::Part(_)));
            (
                t.fields(step),
                one_line(&clip(&t.filters(&filters), MAX_SCOPE_BYTES)),
            )
        });
        let mut lines = Vec::new();
        for (column, (field, value)) in fields.iter().zip(row).enumerate() {
            if column < MAX_COLUMNS || column == cell.column {
                let mark = if column == cell.column && row.len() > 1 {
                    "▸ "
                } else {
                    ""
                };
                let text = one_line(&clip(&field.text_with_unit(value), MAX_VALUE_BYTES));
                lines.push(format!("{mark}{}", t.named_value(&field.name, &text)));
            }
        }
        if !scope.is_empty() {
            lines.push(t.named_value(&t.get("filters"), scope));
        }
        Some(lines.join("\n"))
    }
}
