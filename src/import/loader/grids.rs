//! Loads text files and workbooks, whose tables have to be found among their rows.

use duckdb::Connection;

use super::{Loader, succession};
use crate::domain::{FileFormat, Remark, RemarkKind};
use crate::import::delimited::Delimited;
use crate::import::grid::{Grid, TableLoader, blocks, distinct_names};
use crate::import::input::ReportProgress;
use crate::import::problem::{damaged, engine_problem};
use crate::import::text::TextFile;
use crate::import::workbook::{Container, Workbook};
use crate::import::{DataFile, Result, naming, native};
use crate::sql::DUCKDB;

const MAX_TABLES_IN_GRID: usize = 50;

impl Loader<'_> {
    pub(super) fn load_delimited(&mut self, file: &DataFile, text: &TextFile) -> Result<()> {
        let choices = self.choices(&file.table);
        let encoding = text.encoding.name();
        let mut remarks = Vec::new();
        if choices.encoding.is_none()
            && let Some(word) = text.odd_word()
        {
            remarks.push(
                Remark::new(RemarkKind::MaybeEncoding, encoding)
                    .counting(1)
                    .quoting(&word),
            );
        }
        let grid = Delimited::new(text, choices.separator)?;
        let format = FileFormat::Csv {
            is_gzipped: text.input.is_gzipped,
            encoding: encoding.into(),
            separator: grid.separator().map(char::from),
        };
        self.load_grid(file, &file.table, &format, &grid, &remarks)
    }

    pub(super) fn load_workbook(
        &mut self,
        file: &DataFile,
        container: Container,
        report_progress: ReportProgress,
    ) -> Result<()> {
        let limits = self.request.limits;
        let mut workbook = Workbook::open(&file.path, container, limits.max_unpacked_bytes)?;
        workbook.pads_numbers = !file.keeps_first_columns;
        let tabs = workbook.tabs();
        let inherited =
            succession::inherited_names(file, &mut workbook, &tabs, limits.max_columns)?;
        let mut is_file_name_free = !inherited.contains(&Some(file.table.clone()));
        for (index, tab) in tabs.iter().enumerate() {
            report_progress(index as f64 / tabs.len() as f64);
            let sheet = workbook.sheet(&tab.name)?;
            sheet.check_width(limits.max_columns)?;
            if sheet.is_prose() && tabs.len() > 1 {
                self.add_file_remark(file, Remark::new(RemarkKind::NoTable, &tab.name));
                continue;
            }
            if sheet.width() == 0 {
                continue;
            }
            let takes_file_name =
                is_file_name_free && (file.names_its_sheet || naming::is_default_sheet(&tab.name));
            let name = if let Some(name) = &inherited[index] {
                name.clone()
            } else if takes_file_name {
                file.table.clone()
            } else {
                naming::table_name(&tab.name)
            };
            let mut remarks = Vec::new();
            if tab.is_hidden {
                remarks.push(Remark::new(RemarkKind::HiddenSheet, &tab.name).counting(1));
            }
            let format = FileFormat::Sheet {
                workbook: workbook.format(),
                name: tab.name.clone(),
            };
            self.load_grid(file, &name, &format, &sheet, &remarks)?;
            is_file_name_free = false;
        }
        if workbook.hidden_rows() > 0 {
            let remark = Remark::new(RemarkKind::HiddenRows, "").counting(workbook.hidden_rows());
            self.add_file_remark(file, remark);
        }
        Ok(())
    }

    /// `remarks` are about the grid as a whole.
    fn load_grid(
        &mut self,
        file: &DataFile,
        name: &str,
        format: &FileFormat,
        grid: &dyn Grid,
        remarks: &[Remark],
    ) -> Result<()> {
        let choices = self.choices(name);
        let mut blocks = Vec::new();
        if !choices.keep_side_by_side && choices.header_row.is_none() {
            blocks = blocks::find(grid, self.request.limits.max_columns)?;
        }
        if blocks.is_empty() {
            return self.load_downwards(file, name, format, grid, remarks);
        }
        let mut first_tables = Vec::new();
        for block in &blocks {
            let block_name = naming::table_name(&format!("{name} {}", block.name));
            let position = self.schema.tables.len();
            self.loads_all = self.is_requested(name);
            let loaded = self.load_downwards(file, &block_name, format, block, &[]);
            self.loads_all = false;
            loaded?;
            first_tables.extend(self.schema.tables.get(position).map(|_| position));
        }
        let remarks = remarks
            .iter()
            .cloned()
            .chain(grid.remarks().into_iter().filter_map(Remark::if_any));
        self.add_whole_of(file, name, format, &first_tables, remarks.collect())
    }

    /// The tables that are side by side still answer together to the name of their sheet, as one hidden table.
    fn add_whole_of(
        &mut self,
        file: &DataFile,
        name: &str,
        format: &FileFormat,
        positions: &[usize],
        remarks: Vec<Remark>,
    ) -> Result<()> {
        let tables = positions
            .iter()
            .map(|&position| self.schema.tables[position].name.clone());
        let tables: Vec<_> = tables.collect();
        let count = self.schema.tables.len();
        self.add_table(file, name, format.clone(), |loader, table, reading| {
            reading.remarks.extend(remarks);
            reading
                .remarks
                .push(Remark::new(RemarkKind::SideBySide, &tables.join(", ")));
            put_side_by_side(loader.connection, &table.name, &tables).map_err(engine_problem)
        })?;
        for whole in self.schema.tables.split_off(count) {
            for &position in positions {
                self.schema.tables[position]
                    .read_from
                    .push(whole.name.clone());
            }
            self.schema.hidden_tables.push(whole);
        }
        Ok(())
    }

    /// Loads the table at the top of a grid, then any that are under it. `remarks` go with the first.
    fn load_downwards(
        &mut self,
        file: &DataFile,
        name: &str,
        format: &FileFormat,
        grid: &dyn Grid,
        remarks: &[Remark],
    ) -> Result<()> {
        let first_reading = self.schema.readings.len();
        let mut from_line = 0;
        for number in 1..=MAX_TABLES_IN_GRID {
            let wanted_name = if number == 1 {
                name.into()
            } else {
                format!("{name}_{number}")
            };
            let mut next_table_line = None;
            self.add_table(
                file,
                &wanted_name,
                format.clone(),
                |loader, table, reading| {
                    let table_loader = TableLoader {
                        connection: loader.connection,
                        grid,
                        choices: &loader.choices(&table.name),
                        max_columns: grid.max_width(loader.request.limits.max_columns),
                        from_line,
                        keeps_first_columns: file.keeps_first_columns,
                    };
                    next_table_line = table_loader.load(table, reading)?;
                    Ok(())
                },
            )?;
            if let Some(line) = next_table_line {
                from_line = line;
                continue;
            }
            // Only now has the grid been read to its end.
            if let Some(reading) = self.schema.readings.get_mut(first_reading) {
                let noticed = grid.remarks().into_iter().filter_map(Remark::if_any);
                reading
                    .remarks
                    .extend(remarks.iter().cloned().chain(noticed));
            }
            return Ok(());
        }
        Err(damaged(format!(
            "line {from_line}: more than {MAX_TABLES_IN_GRID} tables, one under the other"
        )))
    }
}

fn put_side_by_side(connection: &Connection, view: &str, tables: &[String]) -> duckdb::Result<()> {
    let tables: Vec<_> = tables
        .iter()
        .map(|name| DUCKDB.quoted_identifier(name))
        .collect();
    let mut names = Vec::new();
    for table in &tables {
        let columns = native::columns(connection, table)?;
        names.extend(columns.into_iter().map(|column| column.name));
    }
    let names = distinct_names(&names, names.len());
    let names: Vec<_> = names
        .iter()
        .map(|name| DUCKDB.quoted_identifier(name))
        .collect();
    connection.execute_batch(&format!(
        "CREATE VIEW {} ({}) AS FROM {}",
        DUCKDB.quoted_identifier(view),
        names.join(", "),
        tables.join(" POSITIONAL JOIN ")
    ))
}
