//! Describes the flat view, with a line for each column.

use super::Disclosure;
use super::table_definition::{Detail, MAX_SAMPLE_BYTES, description};
use crate::agent::view::{Field, View};
use crate::domain::text::one_line;
use crate::domain::{Language, Notes};
use crate::source::values::ValueIndex;

pub struct ViewWriter<'a> {
    pub view: &'a View,
    pub notes: &'a Notes,
    pub values: &'a ValueIndex,
    pub disclosure: Disclosure,
    pub detail: Detail,
}

impl ViewWriter<'_> {
    pub fn write(&self) -> String {
        let view = self.view;
        let mut lines = vec![format!("The columns of {}:", view.name)];
        for (index, part) in view.parts.iter().enumerate() {
            let table = view.table(index);
            if part.is_role {
                lines.push(format!(
                    "{}.*: the same columns as {}",
                    view.part_sql(index),
                    table.own_name()
                ));
                continue;
            }
            match description(table, self.notes, self.detail) {
                Some(text) => lines.push(format!("-- {}: {}", part.name, one_line(text))),
                None => lines.push(format!("-- {}", part.name)),
            }
            let fields = view
                .fields_of(index)
                .filter(|&field| !view.repeats_key(field));
            lines.extend(fields.map(|field| self.line(field)));
        }
        lines.join("\n")
    }

    fn line(&self, field: Field) -> String {
        let view = self.view;
        let mut remarks = Vec::new();
        if let Some(notes) = self
            .notes
            .column(&view.table(field.part).name, &view.column(field).name)
        {
            remarks.extend(
                notes
                    .description
                    .iter()
                    .map(|text| one_line(text.text(Language::French))),
            );
            remarks.extend(notes.explained_unit());
        }
        remarks.push(self.content(field));
        format!("{}: {}", view.field_sql(field), remarks.join(", "))
    }

    /// What the column holds.
    fn content(&self, field: Field) -> String {
        let view = self.view;
        let (table, column) = (view.table(field.part), view.column(field));
        if let Some(target) = view.target(field) {
            return format!("id of {}", view.part_sql(target));
        }
        if column.is_date() {
            return match &view.described(field).range {
                Some((first, last)) if self.detail >= Detail::Statistics => {
                    format!("date, {first} to {last}")
                }
                _ => "date".into(),
            };
        }
        if column.is_numeric() {
            return if view.is_identifier(field) {
                "id"
            } else {
                "number"
            }
            .into();
        }
        if column.sql_type == "BOOLEAN" {
            return "true or false".into();
        }
        if self.detail < Detail::Samples {
            return "text".into();
        }
        let literal = |value: &str| view.literal(field, &one_line(value));
        let few = self.disclosure.few_values(self.values, table, column);
        if !few.is_empty() {
            return few.into_iter().map(literal).collect::<Vec<_>>().join(", ");
        }
        let position = table
            .columns
            .iter()
            .position(|known| known.column == *column);
        let mut samples = table
            .samples
            .iter()
            .filter_map(|row| row.get(position?)?.as_str());
        match samples.find(|sample| sample.len() <= MAX_SAMPLE_BYTES) {
            Some(sample) => format!("such as {}", literal(sample)),
            None => "text".into(),
        }
    }
}
