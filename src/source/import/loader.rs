//! Takes each file to the reader of its format, and keeps the account.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU8, Ordering};

use duckdb::Connection;

use super::delimited::Delimited;
use super::format::{self, Format};
use super::grid::{self, Grid, check_width};
use super::naming::{self, Names};
use super::text::TextFile;
use super::workbook::Workbook;
use super::{
    DataFile, LoadRequest, OnProgress, Progress, Result, damaged, file_problem, folder, io_problem, native, sqlite,
};
use crate::domain::{
    Choices, LoadProblem, LoadProblemKind, Reading, Remark, RemarkKind, Schema, TableSchema, quoted_identifier,
};

const DEMONSTRATION: &[u8] = include_bytes!("../../../data/meteo.parquet");
const MAX_STACKED_TABLES: usize = 50;

struct Loader<'a> {
    connection: &'a Connection,
    request: &'a LoadRequest,
    on_progress: &'a OnProgress,
    names: Names,
    /// Its tables have their names, keys and comments, and are not described any further.
    schema: Schema,
}

pub fn load(connection: &Connection, request: &LoadRequest, on_progress: &OnProgress) -> Result<Schema> {
    let mut loader = Loader { connection, request, on_progress, names: Names::default(), schema: Schema::default() };
    if request.files.is_empty() {
        loader.demonstration()?;
    }
    for file in &request.files {
        let loaded = if file.path.is_dir() { loader.folder(file) } else { loader.file(file) };
        loaded.map_err(|problem| if problem.file.is_empty() { about(file, problem) } else { problem })?;
    }
    let Loader { names, mut schema, .. } = loader;
    if let Some(unknown) =
        request.tables.iter().find(|wanted| !schema.tables.iter().any(|table| same(&table.name, wanted)))
    {
        let problem = LoadProblem::new(LoadProblemKind::UnknownTable, names.all().join(", "));
        return Err(LoadProblem { file: unknown.clone(), ..problem });
    }
    let loaded = Schema { tables: schema.tables.clone(), ..Schema::default() };
    schema.tables.iter_mut().for_each(|table| table.foreign_keys.retain(|key| loaded.table(&key.table).is_some()));
    schema.readings.iter_mut().for_each(|reading| reading.remarks.sort_by_key(|remark| remark.kind));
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
            let name = path.strip_prefix(&folder.path).unwrap_or(&path).to_string_lossy().into_owned();
            let file = DataFile { name, ..DataFile::at(path) };
            match if is_data { self.file(&file) } else { Err(LoadProblem::new(LoadProblemKind::UnknownFormat, "")) } {
                Ok(()) => has_data = true,
                Err(LoadProblem {
                    kind: LoadProblemKind::UnknownFormat | LoadProblemKind::Empty | LoadProblemKind::NoTables,
                    ..
                }) => {
                    self.note(&file, Remark::new(RemarkKind::SkippedFile, &file.name));
                }
                Err(problem) => return Err(about(&file, problem)),
            }
        }
        if has_data { Ok(()) } else { Err(LoadProblem::new(LoadProblemKind::NoTables, "")) }
    }

    fn file(&mut self, file: &DataFile) -> Result<()> {
        let (on_progress, told) = (self.on_progress, AtomicU8::new(0));
        on_progress(Progress { file: file.name.clone(), percent: 0 });
        let progress = |share: f64| {
            let percent = (share * 100.0) as u8;
            if told.swap(percent, Ordering::Relaxed) != percent {
                on_progress(Progress { file: file.name.clone(), percent });
            }
        };
        let (limits, known) = (self.request.limits, self.names.all().len());
        let text = TextFile::new(&file.path, limits.max_unpacked_bytes, &progress)?;
        // Readers of old binary formats are known to panic on damaged files.
        let read = AssertUnwindSafe(|| match format::of(&text, &file.name)? {
            Format::Delimited => self.delimited(file, text),
            format @ (Format::Zipped | Format::Compound) => self.workbook(file, format == Format::Zipped, &progress),
            Format::Sqlite => self.sqlite(file, &progress),
            Format::Duckdb if limits.allows_duckdb => self.duckdb(file),
            Format::Duckdb => Err(LoadProblem::new(LoadProblemKind::DuckdbUpload, "")),
            Format::Parquet => self.table(file, &file.table, "Parquet", |loader, table, _| {
                native::parquet(loader.connection, &file.path, &table.name, limits.max_columns)
            }),
            Format::Json => self.table(file, &file.table, "JSON", |loader, table, reading| {
                native::json(loader.connection, &text, &table.name, limits.max_columns)
                    .map(|remarks| reading.remarks.extend(remarks))
            }),
        });
        catch_unwind(read).unwrap_or_else(|_| Err(damaged("its reader stopped")))?;
        if self.names.all().len() > known { Ok(()) } else { Err(LoadProblem::new(LoadProblemKind::NoTables, "")) }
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
        let shows =
            |name: &str| self.request.tables.is_empty() || self.request.tables.iter().any(|listed| same(listed, name));
        if !shows(&name) {
            return Ok(());
        }
        let mut reading =
            Reading { file: file.name.clone(), table: Some(name.clone()), format: format.into(), ..Reading::default() };
        reading
            .remarks
            .extend((name != wanted && shows(wanted)).then(|| Remark::new(RemarkKind::RenamedTable, wanted)));
        let mut table = TableSchema { name, ..TableSchema::default() };
        if let Err(problem) = create(self, &mut table, &mut reading) {
            let _ = self.connection.execute_batch(&format!("DROP TABLE IF EXISTS {}", quoted_identifier(&table.name)));
            return Err(problem);
        }
        self.schema.tables.push(table);
        self.schema.readings.push(reading);
        Ok(())
    }

    /// A remark about no table. With `--tables` it could name one that must not exist.
    fn note(&mut self, file: &DataFile, remark: Remark) {
        if self.request.tables.is_empty() {
            self.schema.readings.push(Reading { file: file.name.clone(), remarks: vec![remark], ..Reading::default() });
        }
    }

    fn choices(&self, table: &str) -> Choices {
        self.request.choices.get(&table.to_lowercase()).cloned().unwrap_or_default()
    }

    /// Loads the table at the top of a grid, then any that are under it. `remarks` are about the grid as a whole.
    fn grid(
        &mut self,
        file: &DataFile,
        name: &str,
        format: &str,
        grid: &dyn Grid,
        separator: Option<u8>,
        remarks: impl Fn() -> Vec<Remark>,
    ) -> Result<()> {
        let mut next = Some(0);
        for index in 0..MAX_STACKED_TABLES {
            let Some(from_line) = next.take() else { return Ok(()) };
            let wanted = if index == 0 { name.into() } else { format!("{name}_{}", index + 1) };
            self.table(file, &wanted, format, |loader, table, reading| {
                let (connection, max_columns) = (loader.connection, loader.request.limits.max_columns);
                let choices = &loader.choices(&table.name);
                next =
                    grid::Loading { connection, grid, table: &table.name, choices, separator, max_columns, from_line }
                        .load(reading)?;
                reading.takes_choices = true;
                reading.remarks.extend(remarks().into_iter().filter(|remark| remark.count > 0 && index == 0));
                reading
                    .remarks
                    .extend(next.map(|line| Remark { lines: vec![line], ..Remark::new(RemarkKind::SecondTable, "") }));
                Ok(())
            })?;
        }
        next.map_or(Ok(()), |line| {
            Err(damaged(format!("line {line}: more than {MAX_STACKED_TABLES} tables, one under the other")))
        })
    }

    fn delimited(&mut self, file: &DataFile, mut text: TextFile) -> Result<()> {
        let choices = self.choices(&file.table);
        choices.encoding.iter().try_for_each(|label| text.choose_encoding(label))?;
        let rows = Delimited::new(&text, choices.separator)?;
        let separator = rows
            .separator
            .map(|byte| if byte == b'\t' { " · tab".into() } else { format!(" · \"{}\"", char::from(byte)) });
        let format = format!(
            "CSV{} · {}{}",
            if text.is_gzipped { " · gzip" } else { "" },
            text.encoding.name(),
            separator.unwrap_or_default()
        );
        self.grid(file, &file.table, &format, &rows, rows.separator, || {
            let bad_bytes = Remark::new(RemarkKind::BadBytes, text.encoding.name())
                .counting(text.bad_bytes.load(Ordering::Relaxed));
            vec![bad_bytes, rows.rows_in_cell.lock().clone()]
        })
    }

    fn workbook(&mut self, file: &DataFile, is_zipped: bool, progress: &dyn Fn(f64)) -> Result<()> {
        let mut workbook = Workbook::open(&file.path, is_zipped, self.request.limits.max_unpacked_bytes)?;
        let (sheets, mut is_first) = (workbook.sheet_names(), true);
        for (index, (name, is_hidden)) in sheets.iter().enumerate() {
            progress(index as f64 / sheets.len() as f64);
            let sheet = workbook.sheet(name)?;
            check_width(sheet.width(), self.request.limits.max_columns)?;
            if sheet.is_prose() && sheets.len() > 1 {
                self.note(file, Remark::new(RemarkKind::NoTable, name));
            } else if sheet.width() > 0 {
                let is_unnamed = naming::is_default_sheet(name) || (file.names_its_sheet && sheets.len() == 1);
                let wanted = if is_unnamed && is_first { file.table.clone() } else { naming::plain(name) };
                let hidden = Remark::new(RemarkKind::HiddenSheet, name).counting(u8::from(*is_hidden));
                let remarks =
                    || [&sheet.unsaved_formulas, &sheet.errors, &sheet.merged, &hidden].map(Remark::clone).into();
                self.grid(file, &wanted, &format!("{} · {name}", workbook.format()), &sheet, None, remarks)?;
                is_first = false;
            }
        }
        if workbook.hidden_rows() > 0 {
            self.note(file, Remark::new(RemarkKind::HiddenRows, "").counting(workbook.hidden_rows()));
        }
        Ok(())
    }

    fn sqlite(&mut self, file: &DataFile, progress: &dyn Fn(f64)) -> Result<()> {
        let database = sqlite::Database::open(&file.path)?;
        let (sources, mut renamed, first) = (database.tables()?, Vec::new(), self.schema.tables.len());
        for (index, source @ (name, is_view)) in sources.iter().enumerate() {
            progress(index as f64 / sources.len() as f64);
            let copied = self.table(file, name, "SQLite", |loader, table, reading| {
                (table.primary_key, table.foreign_keys) = (database.primary_key(name), database.foreign_keys(name));
                renamed.push((name, table.name.clone()));
                database
                    .copy(source, loader.connection, &table.name, loader.request.limits)
                    .map(|remarks| reading.remarks.extend(remarks))
            });
            match copied {
                // It may call a function, or need a module, of the program that wrote the file.
                Err(problem)
                    if problem.kind == LoadProblemKind::Damaged
                        && (*is_view || problem.detail.contains("no such module")) =>
                {
                    self.note(file, Remark::new(RemarkKind::SkippedTable, name).quoting(&problem.detail));
                }
                other => other?,
            }
        }
        self.follow_renames(first, &renamed);
        Ok(())
    }

    fn duckdb(&mut self, file: &DataFile) -> Result<()> {
        let (tables, mut renamed, first) =
            (native::attach(self.connection, &file.path)?, Vec::new(), self.schema.tables.len());
        for native::Attached { source, described } in &tables {
            let viewed = self.table(file, &described.name, "DuckDB", |loader, table, _| {
                *table = TableSchema { name: table.name.clone(), ..described.clone() };
                renamed.push((&described.name, table.name.clone()));
                let view = format!("CREATE VIEW {} AS FROM {source}", quoted_identifier(&table.name));
                loader.connection.execute_batch(&view).map_err(file_problem)
            });
            if let Err(problem) = viewed {
                self.note(file, Remark::new(RemarkKind::SkippedTable, &described.name).quoting(&problem.detail));
            }
        }
        self.follow_renames(first, &renamed);
        Ok(())
    }

    /// Points the keys of a database's tables, from `first` on, to the names that its tables were given.
    fn follow_renames(&mut self, first: usize, renamed: &[(&String, String)]) {
        for key in self.schema.tables[first..].iter_mut().flat_map(|table| &mut table.foreign_keys) {
            key.table = renamed
                .iter()
                .find(|(own, _)| same(own, &key.table))
                .map(|(_, given)| given.clone())
                .unwrap_or_default();
        }
    }
}
