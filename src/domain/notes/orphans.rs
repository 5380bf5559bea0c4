//! The notes whose table or column is no longer in the data.

use std::fmt;

use super::{Notes, Wording, entry};
use crate::domain::{Schema, Warning, WarningKind};

/// A table, or one of its columns, that has notes and is not in the data.
#[derive(Clone, Debug, PartialEq)]
pub struct Orphan {
    pub table: String,
    pub column: Option<String>,
}

impl fmt::Display for Orphan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.column {
            Some(column) => write!(f, "{}.{column}", self.table),
            None => f.write_str(&self.table),
        }
    }
}

impl Notes {
    /// The tables and columns that are described here and absent from the data.
    pub fn orphans(&self, schema: &Schema) -> Vec<Orphan> {
        let mut orphans = Vec::new();
        for (name, notes) in &self.tables {
            let orphan = |column: Option<&String>| Orphan {
                table: name.clone(),
                column: column.cloned(),
            };
            match schema.table(name) {
                None => orphans.push(orphan(None)),
                Some(table) => {
                    let absent = notes
                        .columns
                        .keys()
                        .filter(|column| table.column(column).is_none());
                    orphans.extend(absent.map(Some).map(orphan));
                }
            }
        }
        orphans
    }

    /// A warning for each orphan.
    pub fn mismatches(&self, schema: &Schema) -> Vec<Warning> {
        let warning = |orphan: Orphan| {
            let kind = if orphan.column.is_some() {
                "column"
            } else {
                "table"
            };
            WarningKind::OrphanedNotes.saying(format!(
                "The notes describe {kind} {orphan}, which the data lacks: check its name."
            ))
        };
        self.orphans(schema).into_iter().map(warning).collect()
    }

    /// Gives an orphan's notes to another table, or to another column of its table. With no heir, they are deleted.
    pub fn bequeath(&mut self, orphan: &Orphan, heir: Option<&str>) {
        let table = self.table_mut(&orphan.table);
        if let Some(column) = &orphan.column {
            if let Some((notes, heir)) = table.columns.remove(column).zip(heir) {
                entry(&mut table.columns, heir).complete_with(notes);
            }
        } else if let (notes, Some(heir)) = (std::mem::take(table), heir) {
            let table = self.table_mut(heir);
            table.description = Wording::joined(table.description.take(), notes.description);
            for (name, column) in notes.columns {
                entry(&mut table.columns, &name).complete_with(column);
            }
        }
        self.prune();
    }
}
