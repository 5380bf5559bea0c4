//! Text files and workbooks, whose tables have to be found among their rows.

use std::sync::atomic::Ordering;

use super::Loader;
use crate::domain::{Choices, Remark, RemarkKind};
use crate::import::delimited::Delimited;
use crate::import::grid::{Grid, check_width};
use crate::import::text::TextFile;
use crate::import::workbook::Workbook;
use crate::import::{DataFile, Result, damaged, grid, naming};

const MAX_STACKED_TABLES: usize = 50;

impl Loader<'_> {
    fn choices(&self, table: &str) -> Choices {
        self.request
            .choices
            .get(&table.to_lowercase())
            .cloned()
            .unwrap_or_default()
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
            let Some(from_line) = next.take() else {
                return Ok(());
            };
            let wanted = if index == 0 {
                name.into()
            } else {
                format!("{name}_{}", index + 1)
            };
            self.table(file, &wanted, format, |loader, table, reading| {
                let (connection, max_columns) =
                    (loader.connection, loader.request.limits.max_columns);
                let choices = &loader.choices(&table.name);
                next = grid::Loading {
                    connection,
                    grid,
                    table: &table.name,
                    choices,
                    separator,
                    max_columns,
                    from_line,
                }
                .load(reading)?;
                reading.takes_choices = true;
                reading.remarks.extend(
                    remarks()
                        .into_iter()
                        .filter(|remark| remark.count > 0 && index == 0),
                );
                reading.remarks.extend(next.map(|line| Remark {
                    lines: vec![line],
                    ..Remark::new(RemarkKind::SecondTable, "")
                }));
                Ok(())
            })?;
        }
        next.map_or(Ok(()), |line| {
            Err(damaged(format!(
                "line {line}: more than {MAX_STACKED_TABLES} tables, one under the other"
            )))
        })
    }

    pub(super) fn delimited(&mut self, file: &DataFile, mut text: TextFile) -> Result<()> {
        let choices = self.choices(&file.table);
        choices
            .encoding
            .iter()
            .try_for_each(|label| text.choose_encoding(label))?;
        let odd_word = text.odd_word().filter(|_| choices.encoding.is_none());
        let rows = Delimited::new(&text, choices.separator)?;
        let separator = rows.separator.map(|byte| {
            if byte == b'\t' {
                " · tab".into()
            } else {
                format!(" · \"{}\"", char::from(byte))
            }
        });
        let format = format!(
            "CSV{} · {}{}",
            if text.is_gzipped { " · gzip" } else { "" },
            text.encoding.name(),
            separator.unwrap_or_default()
        );
        self.grid(file, &file.table, &format, &rows, rows.separator, || {
            let bad_bytes = Remark::new(RemarkKind::BadBytes, text.encoding.name())
                .counting(text.bad_bytes.load(Ordering::Relaxed));
            let odd = odd_word.iter().map(|word| {
                Remark::new(RemarkKind::MaybeEncoding, text.encoding.name())
                    .counting(1)
                    .quoting(word)
            });
            odd.chain([bad_bytes, rows.rows_in_cell.lock().clone()])
                .collect()
        })
    }

    pub(super) fn workbook(
        &mut self,
        file: &DataFile,
        is_zipped: bool,
        progress: &dyn Fn(f64),
    ) -> Result<()> {
        let mut workbook = Workbook::open(
            &file.path,
            is_zipped,
            self.request.limits.max_unpacked_bytes,
        )?;
        let (sheets, mut is_first) = (workbook.sheet_names(), true);
        for (index, (name, is_hidden)) in sheets.iter().enumerate() {
            progress(index as f64 / sheets.len() as f64);
            let sheet = workbook.sheet(name)?;
            check_width(sheet.width(), self.request.limits.max_columns)?;
            if sheet.is_prose() && sheets.len() > 1 {
                self.note(file, Remark::new(RemarkKind::NoTable, name));
            } else if sheet.width() > 0 {
                let is_unnamed = naming::is_default_sheet(name) || file.names_its_sheet;
                let wanted = if is_unnamed && is_first {
                    file.table.clone()
                } else {
                    naming::plain(name)
                };
                let hidden =
                    Remark::new(RemarkKind::HiddenSheet, name).counting(u8::from(*is_hidden));
                let remarks = || {
                    [
                        &sheet.unsaved_formulas,
                        &sheet.errors,
                        &sheet.merged,
                        &sheet.merged_numbers,
                        &sheet.merged_amounts,
                        &hidden,
                    ]
                    .map(Remark::clone)
                    .into()
                };
                self.grid(
                    file,
                    &wanted,
                    &format!("{} · {name}", workbook.format()),
                    &sheet,
                    None,
                    remarks,
                )?;
                is_first = false;
            }
        }
        if workbook.hidden_rows() > 0 {
            self.note(
                file,
                Remark::new(RemarkKind::HiddenRows, "").counting(workbook.hidden_rows()),
            );
        }
        Ok(())
    }
}
