//! Files that hold tables with names and keys of their own.

use super::{Loader, same};
use crate::domain::{LoadProblemKind, Remark, RemarkKind, TableSchema, quoted_identifier};
use crate::import::{DataFile, Result, file_problem, native, sqlite};

impl Loader<'_> {
    pub(super) fn sqlite(&mut self, file: &DataFile, progress: &dyn Fn(f64)) -> Result<()> {
        let database = sqlite::Database::open(&file.path)?;
        let (sources, mut renamed, first) =
            (database.tables()?, Vec::new(), self.schema.tables.len());
        for (index, source @ (name, is_view)) in sources.iter().enumerate() {
            progress(index as f64 / sources.len() as f64);
            let copied = self.table(file, name, "SQLite", |loader, table, reading| {
                (table.primary_key, table.foreign_keys) =
                    (database.primary_key(name), database.foreign_keys(name));
                renamed.push((name, table.name.clone()));
                database
                    .copy(
                        source,
                        loader.connection,
                        &table.name,
                        loader.request.limits,
                    )
                    .map(|remarks| reading.remarks.extend(remarks))
            });
            match copied {
                // It may call a function, or need a module, of the program that wrote the file.
                Err(problem)
                    if problem.kind == LoadProblemKind::Damaged
                        && (*is_view || problem.detail.contains("no such module")) =>
                {
                    self.note(
                        file,
                        Remark::new(RemarkKind::SkippedTable, name).quoting(&problem.detail),
                    );
                }
                other => other?,
            }
        }
        self.follow_renames(first, &renamed);
        Ok(())
    }

    pub(super) fn duckdb(&mut self, file: &DataFile) -> Result<()> {
        let (tables, mut renamed, first) = (
            native::attach(self.connection, &file.path)?,
            Vec::new(),
            self.schema.tables.len(),
        );
        for native::Attached { source, described } in &tables {
            let viewed = self.table(file, &described.name, "DuckDB", |loader, table, _| {
                *table = TableSchema {
                    name: table.name.clone(),
                    ..described.clone()
                };
                renamed.push((&described.name, table.name.clone()));
                let view = format!(
                    "CREATE VIEW {} AS FROM {source}",
                    quoted_identifier(&table.name)
                );
                loader.connection.execute_batch(&view).map_err(file_problem)
            });
            if let Err(problem) = viewed {
                self.note(
                    file,
                    Remark::new(RemarkKind::SkippedTable, &described.name).quoting(&problem.detail),
                );
            }
        }
        self.follow_renames(first, &renamed);
        Ok(())
    }

    /// Points the keys of a database's tables, from `first` on, to the names that its tables were given.
    fn follow_renames(&mut self, first: usize, renamed: &[(&String, String)]) {
        for key in self.schema.tables[first..]
            .iter_mut()
            .flat_map(|table| &mut table.foreign_keys)
        {
            key.table = renamed
                .iter()
                .find(|(own, _)| same(own, &key.table))
                .map(|(_, given)| given.clone())
                .unwrap_or_default();
        }
    }
}
