//! Describes a table as a `CREATE TABLE` statement, with its notes as comments.

use crate::domain::text::{clip, one_line};
use crate::domain::{
    ColumnSchema, ForeignKey, Language, Notes, Schema, TableSchema, Value, cell_text,
};
use crate::sql::Dialect;

pub const MAX_SAMPLE_BYTES: usize = 40;

/// Each level includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Detail {
    /// Names, types, keys and notes. Nothing comes from the rows.
    Structure,
    /// The number of rows, the ranges of dates, the values of an ENUM, and the rare keys of a structure.
    Statistics,
    /// A few rows.
    Samples,
}

pub struct TableWriter<'a> {
    pub dialect: &'a Dialect,
    pub schema: &'a Schema,
    pub notes: &'a Notes,
    pub detail: Detail,
}

impl TableWriter<'_> {
    pub fn write(&self, table: &TableSchema) -> String {
        let mut lines = vec![self.first_line(table)];
        lines.extend(
            table
                .columns
                .iter()
                .map(|column| self.column(table, column)),
        );
        if !table.primary_key.is_empty() {
            lines.push(format!(
                "  PRIMARY KEY ({}),",
                self.name_list(&table.primary_key)
            ));
        }
        lines.extend(table.foreign_keys.iter().map(|key| self.foreign_key(key)));
        lines.push(");".into());
        if self.detail >= Detail::Samples {
            lines.extend(table.samples.iter().map(|row| sample_row(row)));
        }
        lines.join("\n")
    }

    fn first_line(&self, table: &TableSchema) -> String {
        let mut remarks = Vec::new();
        remarks.extend(description(table, self.notes, self.detail).map(String::from));
        if self.detail >= Detail::Statistics
            && let Some(rows) = table.rows
        {
            remarks.push(format!("{rows} rows."));
        }
        format!(
            "CREATE TABLE {} ({}",
            self.dialect.table_name(table),
            comment(&remarks.join(" "))
        )
    }

    fn column(&self, table: &TableSchema, described: &ColumnSchema) -> String {
        let column = &described.column;
        let mut remarks = Vec::new();
        if let Some(notes) = self.notes.column(&table.name, &column.name) {
            if let Some(description) = &notes.description {
                remarks.push(description.text(Language::French).to_owned());
            }
            remarks.extend(notes.explained_unit());
        }
        if self.detail >= Detail::Statistics
            && let Some((first, last)) = &described.range
        {
            remarks.push(format!("{first} to {last}"));
        }
        let sql_type = match &described.discreet_type {
            Some(discreet) if self.detail < Detail::Statistics => discreet,
            _ => &column.sql_type,
        };
        format!(
            "  {} {sql_type},{}",
            self.dialect.identifier(&column.name),
            comment(&remarks.join(", "))
        )
    }

    fn foreign_key(&self, key: &ForeignKey) -> String {
        let target = match self.schema.table(&key.table) {
            Some(table) if table.name == key.table => self.dialect.table_name(table),
            _ => {
                let parts: Vec<_> = key
                    .table
                    .split('.')
                    .map(|part| self.dialect.identifier(part))
                    .collect();
                parts.join(".")
            }
        };
        format!(
            "  FOREIGN KEY ({}) REFERENCES {target} ({}),",
            self.name_list(&key.columns),
            self.name_list(&key.references)
        )
    }

    fn name_list(&self, names: &[String]) -> String {
        let names: Vec<_> = names
            .iter()
            .map(|name| self.dialect.identifier(name))
            .collect();
        names.join(", ")
    }
}

/// What the notes say of a table, or else its title, which comes from the file as its rows do.
pub fn description<'a>(
    table: &'a TableSchema,
    notes: &'a Notes,
    detail: Detail,
) -> Option<&'a str> {
    let written = notes
        .table(&table.name)
        .and_then(|notes| notes.description.as_ref());
    let title = table
        .title
        .as_deref()
        .filter(|_| detail >= Detail::Statistics);
    written.map(|text| text.text(Language::French)).or(title)
}

fn sample_row(row: &[Value]) -> String {
    let cells: Vec<_> = row
        .iter()
        .map(|cell| one_line(&clip(&cell_text(cell), MAX_SAMPLE_BYTES)))
        .collect();
    format!("-- Sample row: {}", cells.join("|"))
}

fn comment(text: &str) -> String {
    let text = one_line(text);
    if text.is_empty() {
        text
    } else {
        format!(" -- {text}")
    }
}
