//! Loads text files and workbooks, whose tables have to be found among their rows.

use super::Loader;
use crate::domain::{FileFormat, Remark, RemarkKind};
use crate::import::delimited::Delimited;
use crate::import::grid::{Grid, TableLoader};
use crate::import::input::ReportProgress;
use crate::import::problem::{check_width, damaged};
use crate::import::text::TextFile;
use crate::import::workbook::{Container, Workbook};
use crate::import::{DataFile, Result, naming};

const MAX_STACKED_TABLES: usize = 50;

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
        let tabs = workbook.tabs();
        let mut is_first_table = true;
        for (index, tab) in tabs.iter().enumerate() {
            report_progress(index as f64 / tabs.len() as f64);
            let sheet = workbook.sheet(&tab.name)?;
            check_width(sheet.width(), limits.max_columns)?;
            if sheet.is_prose() && tabs.len() > 1 {
                self.add_file_remark(file, Remark::new(RemarkKind::NoTable, &tab.name));
                continue;
            }
            if sheet.width() == 0 {
                continue;
            }
            let takes_file_name =
                is_first_table && (file.names_its_sheet || naming::is_default_sheet(&tab.name));
            let name = if takes_file_name {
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
            is_first_table = false;
        }
        if workbook.hidden_rows() > 0 {
            let remark = Remark::new(RemarkKind::HiddenRows, "").counting(workbook.hidden_rows());
            self.add_file_remark(file, remark);
        }
        Ok(())
    }

    /// Loads the table at the top of a grid, then any that are under it. `remarks` are about the grid as a whole,
    /// and go with its first table.
    fn load_grid(
        &mut self,
        file: &DataFile,
        name: &str,
        format: &FileFormat,
        grid: &dyn Grid,
        remarks: &[Remark],
    ) -> Result<()> {
        let mut from_line = 0;
        for number in 1..=MAX_STACKED_TABLES {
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
                        table: &table.name,
                        choices: &loader.choices(&table.name),
                        max_columns: loader.request.limits.max_columns,
                        from_line,
                    };
                    next_table_line = table_loader.load(reading)?;
                    if number == 1 {
                        reading.remarks.extend_from_slice(remarks);
                        reading
                            .remarks
                            .extend(grid.remarks().into_iter().filter_map(Remark::if_any));
                    }
                    Ok(())
                },
            )?;
            match next_table_line {
                Some(line) => from_line = line,
                None => return Ok(()),
            }
        }
        Err(damaged(format!(
            "line {from_line}: more than {MAX_STACKED_TABLES} tables, one under the other"
        )))
    }
}
