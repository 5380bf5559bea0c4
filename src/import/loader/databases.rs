//! Loads SQLite and DuckDB files, whose tables have names and keys of their own.

use super::{Loader, is_same_name};
use crate::domain::{FileFormat, LoadProblem, LoadProblemKind, Remark, RemarkKind, TableSchema};
use crate::import::input::ReportProgress;
use crate::import::problem::file_problem;
use crate::import::sqlite::{Database, Relation};
use crate::import::{DataFile, Result, native};
use crate::sql::DUCKDB;

/// A table's name in its file, and the name that it was given here.
struct Renaming<'a> {
    original: &'a str,
    given: String,
}

impl Loader<'_> {
    pub(super) fn load_sqlite(
        &mut self,
        file: &DataFile,
        report_progress: ReportProgress,
    ) -> Result<()> {
        let database = Database::open(&file.path)?;
        let relations = database.relations()?;
        let first_table = self.schema.tables.len();
        let mut renamings = Vec::new();
        for (index, relation) in relations.iter().enumerate() {
            report_progress(index as f64 / relations.len() as f64);
            let name = &relation.name;
            let outcome =
                self.add_table(file, name, FileFormat::Sqlite, |loader, table, reading| {
                    renamings.push(Renaming {
                        original: name,
                        given: table.name.clone(),
                    });
                    table.is_derived = relation.is_view;
                    table.primary_key = database.primary_key(name);
                    table.foreign_keys = database.foreign_keys(name);
                    let remarks = database.copy(
                        relation,
                        loader.connection,
                        &table.name,
                        loader.request.limits,
                    )?;
                    reading.remarks.extend(remarks);
                    loader.type_texts(file, table, reading)
                });
            match outcome {
                Ok(()) => {}
                Err(problem) if may_need_its_own_program(relation, &problem) => {
                    self.skip_table(file, name, &problem)
                }
                Err(problem) => return Err(problem),
            }
        }
        rename_referenced_tables(&mut self.schema.tables[first_table..], &renamings);
        Ok(())
    }

    pub(super) fn load_duckdb(&mut self, file: &DataFile) -> Result<()> {
        let attached_tables = native::attach(self.connection, &file.path)?;
        let first_table = self.schema.tables.len();
        let mut renamings = Vec::new();
        for attached in &attached_tables {
            let name = &attached.schema.name;
            let outcome = self.add_table(file, name, FileFormat::Duckdb, |loader, table, _| {
                renamings.push(Renaming {
                    original: name,
                    given: table.name.clone(),
                });
                *table = TableSchema {
                    name: table.name.clone(),
                    ..attached.schema.clone()
                };
                let view = DUCKDB.quoted_identifier(&table.name);
                let create = format!("CREATE VIEW {view} AS FROM {}", attached.sql_name);
                loader
                    .connection
                    .execute_batch(&create)
                    .map_err(file_problem)
            });
            if let Err(problem) = outcome {
                self.skip_table(file, name, &problem);
            }
        }
        rename_referenced_tables(&mut self.schema.tables[first_table..], &renamings);
        Ok(())
    }

    fn skip_table(&mut self, file: &DataFile, table: &str, problem: &LoadProblem) {
        let remark = Remark::new(RemarkKind::SkippedTable, table).quoting(&problem.detail);
        self.add_file_remark(file, remark);
    }
}

/// A view may call a function, and a virtual table may need a module, of the program that wrote the file.
fn may_need_its_own_program(relation: &Relation, problem: &LoadProblem) -> bool {
    problem.kind == LoadProblemKind::Damaged
        && (relation.is_view || problem.detail.contains("no such module"))
}

/// Points the foreign keys of one file's tables to the names that its tables were given. A key to a table that was
/// left out points to no name, and is dropped later.
fn rename_referenced_tables(tables: &mut [TableSchema], renamings: &[Renaming]) {
    for key in tables.iter_mut().flat_map(|table| &mut table.foreign_keys) {
        let renaming = renamings
            .iter()
            .find(|renaming| is_same_name(renaming.original, &key.table));
        key.table = renaming
            .map(|renaming| renaming.given.clone())
            .unwrap_or_default();
    }
}
