//! Takes each file to the reader of its format, and records how each table was read.

mod databases;
mod grids;
mod succession;

use std::collections::HashSet;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path;
use std::sync::atomic::{AtomicU8, Ordering};

use duckdb::Connection;
use tempfile::NamedTempFile;

use super::format::{self, BinaryFormat, TextFormat};
use super::grid::Texts;
use super::input::{Input, ReportProgress};
use super::naming::TableNames;
use super::problem::{damaged, engine_problem, io_problem};
use super::text::TextFile;
use super::{
    DataFile, LoadRequest, OnProgress, Progress, Result, folder, native, spellings, stack,
};
use crate::domain::{
    Choices, FileFormat, LoadProblem, LoadProblemKind, Reading, Remark, RemarkKind, Schema,
    TableSchema,
};
use crate::sql::DUCKDB;

const WEATHER: &[u8] = include_bytes!("../../../data/meteo.parquet");

/// The tables of the schema have their names, keys and comments, and are not described any further.
pub fn load(
    connection: &Connection,
    request: &LoadRequest,
    on_progress: &OnProgress,
) -> Result<Schema> {
    let mut loader = Loader {
        connection,
        request,
        on_progress,
        names: TableNames::default(),
        schema: Schema::default(),
        loads_all: false,
    };
    if request.files.is_empty() {
        loader.load_weather()?;
    }
    for file in &request.files {
        if file.path.is_dir() {
            loader.load_folder(file)?;
        } else {
            loader.load_file(file)?;
        }
    }
    loader.check_requested_tables()?;

    let mut schema = loader.schema;
    stack::stack_tables(connection, &mut schema, &mut loader.names, &request.choices)?;
    drop_dangling_keys(&mut schema.tables);
    for reading in &mut schema.readings {
        reading.remarks.sort_by_key(|remark| remark.kind);
    }
    Ok(schema)
}

struct Loader<'a> {
    connection: &'a Connection,
    request: &'a LoadRequest,
    on_progress: &'a OnProgress,
    names: TableNames,
    schema: Schema,
    /// While the parts of a table that `--tables` names are loaded, their own names need not be in it.
    loads_all: bool,
}

impl Loader<'_> {
    fn load_weather(&mut self) -> Result<()> {
        // DuckDB reads Parquet from paths only.
        let mut copy = NamedTempFile::new().map_err(io_problem)?;
        copy.write_all(WEATHER).map_err(io_problem)?;
        self.load_file(&DataFile {
            name: "meteo.parquet".into(),
            table: "meteo".into(),
            ..DataFile::at(copy.path().into())
        })?;
        self.schema.readings.clear();
        Ok(())
    }

    fn load_folder(&mut self, folder: &DataFile) -> Result<()> {
        let paths = folder::files(&folder.path).map_err(|problem| naming_file(folder, problem))?;
        let mut has_data = false;
        for path in paths {
            let relative_path = path.strip_prefix(&folder.path).unwrap_or(&path);
            let file = DataFile {
                name: relative_path.to_string_lossy().into_owned(),
                ..DataFile::at(path)
            };
            if self.load_if_data(&file)? {
                has_data = true;
            } else {
                self.add_file_remark(&file, Remark::new(RemarkKind::SkippedFile, &file.name));
            }
        }
        if !has_data {
            return Err(naming_file(folder, LoadProblemKind::NoTables.into()));
        }
        Ok(())
    }

    /// Returns whether the file held data.
    fn load_if_data(&mut self, file: &DataFile) -> Result<bool> {
        use LoadProblemKind::{Empty, NoTables, NotText, UnknownFormat};
        if !folder::looks_like_data(&file.path) {
            return Ok(false);
        }
        match self.load_file(file) {
            Ok(()) => Ok(true),
            Err(problem) if matches!(problem.kind, UnknownFormat | NotText | Empty | NoTables) => {
                Ok(false)
            }
            Err(problem) => Err(problem),
        }
    }

    fn load_file(&mut self, file: &DataFile) -> Result<()> {
        let progress = FileProgress::start(&file.name, self.on_progress);
        let tables_before = self.names.count();
        // Readers of old binary formats are known to panic on damaged files.
        let read = AssertUnwindSafe(|| self.read_file(file, &|share| progress.report(share)));
        let outcome = catch_unwind(read).unwrap_or_else(|_| Err(damaged("its reader stopped")));
        outcome.map_err(|problem| naming_file(file, problem))?;
        if self.names.count() == tables_before {
            return Err(naming_file(file, LoadProblemKind::NoTables.into()));
        }
        Ok(())
    }

    fn read_file(&mut self, file: &DataFile, report_progress: ReportProgress) -> Result<()> {
        let limits = self.request.limits;
        let input = Input::new(&file.path, limits.max_unpacked_bytes, report_progress)?;
        match format::of_binary(&input)? {
            Some(BinaryFormat::Parquet) => self.load_parquet(file),
            Some(BinaryFormat::Workbook(container)) => {
                self.load_workbook(file, container, report_progress)
            }
            Some(BinaryFormat::Sqlite) => self.load_sqlite(file, report_progress),
            Some(BinaryFormat::Duckdb) if limits.allows_duckdb => self.load_duckdb(file),
            Some(BinaryFormat::Duckdb) => Err(LoadProblemKind::DuckdbUpload.into()),
            None => self.load_text(file, &input),
        }
    }

    fn load_text(&mut self, file: &DataFile, input: &Input) -> Result<()> {
        let chosen_encoding = self.choices(&file.table).encoding;
        let encoding = chosen_encoding.as_deref().or(file.encoding.as_deref());
        let text = TextFile::new(input, encoding)?;
        match format::of_text(&text, &file.name)? {
            TextFormat::Delimited => self.load_delimited(file, &text),
            TextFormat::Json => self.load_json(file, &text),
        }
    }

    fn load_parquet(&mut self, file: &DataFile) -> Result<()> {
        let max_columns = self.request.limits.max_columns;
        self.add_table(
            file,
            &file.table,
            FileFormat::Parquet,
            |loader, table, _| {
                native::load_parquet(loader.connection, &file.path, &table.name, max_columns)
            },
        )
    }

    fn load_json(&mut self, file: &DataFile, text: &TextFile) -> Result<()> {
        let max_columns = self.request.limits.max_columns;
        self.add_table(
            file,
            &file.table,
            FileFormat::Json,
            |loader, table, reading| {
                let remarks = native::load_json(
                    loader.connection,
                    text,
                    &table.name,
                    max_columns,
                    !file.keeps_first_columns,
                )?;
                reading.remarks.extend(remarks);
                loader.type_texts(file, table, reading)
            },
        )
    }

    fn type_texts(
        &self,
        file: &DataFile,
        table: &TableSchema,
        reading: &mut Reading,
    ) -> Result<()> {
        let foreign_keys = table.foreign_keys.iter().flat_map(|key| &key.columns);
        let texts = Texts {
            connection: self.connection,
            table: &table.name,
            choices: &self.choices(&table.name),
            keys: foreign_keys.chain(&table.primary_key).cloned().collect(),
            keeps_first_columns: file.keeps_first_columns,
        };
        texts.give_types(reading)
    }

    /// Names a table, and has `create` make it unless `--tables` leaves it out.
    fn add_table(
        &mut self,
        file: &DataFile,
        wanted_name: &str,
        format: FileFormat,
        create: impl FnOnce(&Self, &mut TableSchema, &mut Reading) -> Result<()>,
    ) -> Result<()> {
        let name = self.names.reserve(wanted_name, &file.table);
        if !self.is_requested(&name) {
            return Ok(());
        }
        let mut reading = Reading {
            file: file.name.clone(),
            table: Some(name.clone()),
            format,
            ..Reading::default()
        };
        if name != wanted_name && self.is_requested(wanted_name) {
            reading
                .remarks
                .push(Remark::new(RemarkKind::RenamedTable, wanted_name));
        }
        let mut table = TableSchema {
            name,
            ..TableSchema::default()
        };
        if let Err(problem) = create(self, &mut table, &mut reading) {
            let drop_table = format!(
                "DROP TABLE IF EXISTS {}",
                DUCKDB.quoted_identifier(&table.name)
            );
            let _ = self.connection.execute_batch(&drop_table);
            return Err(problem);
        }
        if !reading.is_duckdb_database() && !reading.has_remark(RemarkKind::SideBySide) {
            reading
                .remarks
                .extend(self.merge_spellings(&table.name).map_err(engine_problem)?);
        }
        self.schema.tables.push(table);
        self.schema.readings.push(reading);
        Ok(())
    }

    fn merge_spellings(&self, table: &str) -> duckdb::Result<Vec<Remark>> {
        let merged = self.choices(table).merged_columns;
        let mut remarks = Vec::new();
        if merged.is_empty() {
            return Ok(remarks);
        }
        for column in native::columns(self.connection, &DUCKDB.quoted_identifier(table))? {
            if merged.contains(&column.name.to_lowercase()) {
                remarks.extend(spellings::merge(
                    self.connection,
                    &column.name,
                    &[(table, &column)],
                )?);
            }
        }
        Ok(remarks)
    }

    /// Adds a remark that belongs to no table. With `--tables` it is dropped, since it could name a hidden table.
    fn add_file_remark(&mut self, file: &DataFile, remark: Remark) {
        if self.request.tables.is_empty() {
            self.schema.readings.push(Reading {
                file: file.name.clone(),
                remarks: vec![remark],
                ..Reading::default()
            });
        }
    }

    fn choices(&self, table: &str) -> Choices {
        let choices = self.request.choices.get(&table.to_lowercase());
        choices.cloned().unwrap_or_default()
    }

    fn is_requested(&self, table: &str) -> bool {
        let requested = &self.request.tables;
        self.loads_all
            || requested.is_empty()
            || requested.iter().any(|name| is_same_name(name, table))
    }

    fn check_requested_tables(&self) -> Result<()> {
        for requested in &self.request.tables {
            let mut loaded = self.schema.tables.iter().chain(&self.schema.hidden_tables);
            if !loaded.any(|table| is_same_name(&table.name, requested)) {
                let known = self.names.sorted().join(", ");
                let mut problem = LoadProblem::new(LoadProblemKind::UnknownTable, known);
                problem.file.clone_from(requested);
                return Err(problem);
            }
        }
        Ok(())
    }
}

/// Reports the progress of one file, each time that its percentage changes.
struct FileProgress<'a> {
    file: &'a str,
    on_progress: &'a OnProgress,
    last_percent: AtomicU8,
}

impl<'a> FileProgress<'a> {
    fn start(file: &'a str, on_progress: &'a OnProgress) -> Self {
        on_progress(Progress {
            file: file.into(),
            percent: 0,
        });
        Self {
            file,
            on_progress,
            last_percent: AtomicU8::new(0),
        }
    }

    fn report(&self, share: f64) {
        let percent = (share * 100.0) as u8;
        if self.last_percent.swap(percent, Ordering::Relaxed) != percent {
            (self.on_progress)(Progress {
                file: self.file.into(),
                percent,
            });
        }
    }
}

/// Drops the foreign keys that point to a table that was not loaded.
fn drop_dangling_keys(tables: &mut [TableSchema]) {
    let loaded: HashSet<_> = tables
        .iter()
        .map(|table| table.name.to_ascii_lowercase())
        .collect();
    for table in tables {
        table
            .foreign_keys
            .retain(|key| loaded.contains(&key.table.to_ascii_lowercase()));
    }
}

fn is_same_name(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.to_lowercase()
}

/// Puts the file's name in a problem, and takes out its path, which would show where an upload is kept.
fn naming_file(file: &DataFile, problem: LoadProblem) -> LoadProblem {
    let path = path::absolute(&file.path).unwrap_or_default();
    LoadProblem {
        kind: problem.kind,
        file: file.name.clone(),
        detail: problem.detail.replace(&*path.to_string_lossy(), &file.name),
    }
}
