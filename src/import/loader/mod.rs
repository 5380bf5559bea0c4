//! Takes each file to the reader of its format, and keeps the account.

mod databases;
mod grids;

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU8, Ordering};

use duckdb::Connection;

use super::format::{self, Format};
use super::naming::Names;
use super::text::TextFile;
use super::{
    DataFile, LoadRequest, OnProgress, Progress, Result, damaged, folder, io_problem, native,
};
use crate::domain::{
    LoadProblem, LoadProblemKind, Reading, Remark, RemarkKind, Schema, TableSchema,
    quoted_identifier,
};

const DEMONSTRATION: &[u8] = include_bytes!("../../../data/meteo.parquet");

struct Loader<'a> {
    connection: &'a Connection,
    request: &'a LoadRequest,
    on_progress: &'a OnProgress,
    names: Names,
    /// Its tables have their names, keys and comments, and are not described any further.
    schema: Schema,
}

pub fn load(
    connection: &Connection,
    request: &LoadRequest,
    on_progress: &OnProgress,
) -> Result<Schema> {
    let mut loader = Loader {
        connection,
        request,
        on_progress,
        names: Names::default(),
        schema: Schema::default(),
    };
    if request.files.is_empty() {
        loader.demonstration()?;
    }
    for file in &request.files {
        let loaded = if file.path.is_dir() {
            loader.folder(file)
        } else {
            loader.file(file)
        };
        loaded.map_err(|problem| {
            if problem.file.is_empty() {
                about(file, problem)
            } else {
                problem
            }
        })?;
    }
    let Loader {
        names, mut schema, ..
    } = loader;
    if let Some(unknown) = request
        .tables
        .iter()
        .find(|wanted| !schema.tables.iter().any(|table| same(&table.name, wanted)))
    {
        let problem = LoadProblem::new(LoadProblemKind::UnknownTable, names.all().join(", "));
        return Err(LoadProblem {
            file: unknown.clone(),
            ..problem
        });
    }
    let loaded = Schema {
        tables: schema.tables.clone(),
        ..Schema::default()
    };
    schema.tables.iter_mut().for_each(|table| {
        table
            .foreign_keys
            .retain(|key| loaded.table(&key.table).is_some())
    });
    schema
        .readings
        .iter_mut()
        .for_each(|reading| reading.remarks.sort_by_key(|remark| remark.kind));
    Ok(schema)
}

fn same(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.to_lowercase()
}

/// With the file's name, and without the place where an upload is kept.
fn about(file: &DataFile, problem: LoadProblem) -> LoadProblem {
    let path = std::path::absolute(&file.path).unwrap_or_default();
    LoadProblem {
        file: file.name.clone(),
        detail: problem.detail.replace(&*path.to_string_lossy(), &file.name),
        ..problem
    }
}

impl Loader<'_> {
    fn demonstration(&mut self) -> Result<()> {
        // DuckDB reads Parquet from paths only.
        let mut copy = tempfile::NamedTempFile::new().map_err(io_problem)?;
        copy.write_all(DEMONSTRATION).map_err(io_problem)?;
        self.file(&DataFile {
            path: copy.path().into(),
            name: "meteo.parquet".into(),
            table: "meteo".into(),
            names_its_sheet: false,
        })?;
        self.schema.readings.clear();
        Ok(())
    }

    fn folder(&mut self, folder: &DataFile) -> Result<()> {
        let mut has_data = false;
        for (path, is_data) in folder::files(&folder.path)? {
            let name = path
                .strip_prefix(&folder.path)
                .unwrap_or(&path)
                .to_string_lossy()
                .into_owned();
            let file = DataFile {
                name,
                ..DataFile::at(path)
            };
            match if is_data {
                self.file(&file)
            } else {
                Err(LoadProblem::new(LoadProblemKind::UnknownFormat, ""))
            } {
                Ok(()) => has_data = true,
                Err(LoadProblem {
                    kind:
                        LoadProblemKind::UnknownFormat
                        | LoadProblemKind::Empty
                        | LoadProblemKind::NoTables,
                    ..
                }) => {
                    self.note(&file, Remark::new(RemarkKind::SkippedFile, &file.name));
                }
                Err(problem) => return Err(about(&file, problem)),
            }
        }
        if has_data {
            Ok(())
        } else {
            Err(LoadProblem::new(LoadProblemKind::NoTables, ""))
        }
    }

    fn file(&mut self, file: &DataFile) -> Result<()> {
        let (on_progress, told) = (self.on_progress, AtomicU8::new(0));
        on_progress(Progress {
            file: file.name.clone(),
            percent: 0,
        });
        let progress = |share: f64| {
            let percent = (share * 100.0) as u8;
            if told.swap(percent, Ordering::Relaxed) != percent {
                on_progress(Progress {
                    file: file.name.clone(),
                    percent,
                });
            }
        };
        let (limits, known) = (self.request.limits, self.names.count());
        let text = TextFile::new(&file.path, limits.max_unpacked_bytes, &progress)?;
        // Readers of old binary formats are known to panic on damaged files.
        let read = AssertUnwindSafe(|| match format::of(&text, &file.name)? {
            Format::Delimited => self.delimited(file, text),
            format @ (Format::Zipped | Format::Compound) => {
                self.workbook(file, format == Format::Zipped, &progress)
            }
            Format::Sqlite => self.sqlite(file, &progress),
            Format::Duckdb if limits.allows_duckdb => self.duckdb(file),
            Format::Duckdb => Err(LoadProblem::new(LoadProblemKind::DuckdbUpload, "")),
            Format::Parquet => self.table(file, &file.table, "Parquet", |loader, table, _| {
                native::parquet(
                    loader.connection,
                    &file.path,
                    &table.name,
                    limits.max_columns,
                )
            }),
            Format::Json => self.table(file, &file.table, "JSON", |loader, table, reading| {
                native::json(loader.connection, &text, &table.name, limits.max_columns)
                    .map(|remarks| reading.remarks.extend(remarks))
            }),
        });
        catch_unwind(read).unwrap_or_else(|_| Err(damaged("its reader stopped")))?;
        if self.names.count() > known {
            Ok(())
        } else {
            Err(LoadProblem::new(LoadProblemKind::NoTables, ""))
        }
    }

    /// Names a table, and has `create` make it unless `--tables` leaves it out.
    fn table(
        &mut self,
        file: &DataFile,
        wanted: &str,
        format: &str,
        create: impl FnOnce(&Self, &mut TableSchema, &mut Reading) -> Result<()>,
    ) -> Result<()> {
        let name = self.names.take(wanted, &file.table);
        let shows = |name: &str| {
            self.request.tables.is_empty()
                || self.request.tables.iter().any(|listed| same(listed, name))
        };
        if !shows(&name) {
            return Ok(());
        }
        let mut reading = Reading {
            file: file.name.clone(),
            table: Some(name.clone()),
            format: format.into(),
            ..Reading::default()
        };
        reading.remarks.extend(
            (name != wanted && shows(wanted))
                .then(|| Remark::new(RemarkKind::RenamedTable, wanted)),
        );
        let mut table = TableSchema {
            name,
            ..TableSchema::default()
        };
        if let Err(problem) = create(self, &mut table, &mut reading) {
            let _ = self.connection.execute_batch(&format!(
                "DROP TABLE IF EXISTS {}",
                quoted_identifier(&table.name)
            ));
            return Err(problem);
        }
        self.schema.tables.push(table);
        self.schema.readings.push(reading);
        Ok(())
    }

    /// A remark about no table. With `--tables` it could name one that must not exist.
    fn note(&mut self, file: &DataFile, remark: Remark) {
        if self.request.tables.is_empty() {
            self.schema.readings.push(Reading {
                file: file.name.clone(),
                remarks: vec![remark],
                ..Reading::default()
            });
        }
    }
}
