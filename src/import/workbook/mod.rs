//! Opens xlsx, xlsb, xls and ods files, and gives their sheets one at a time.

mod package;
mod sheet;

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use calamine::{
    Data, DataRef, Dimensions, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsb, Xlsx,
    XlsxError,
};

use self::package::Extras;
use self::sheet::Sheet;
use super::Result;
use super::problem::{damaged, io_problem};
use crate::domain::{LoadProblem, LoadProblemKind, WorkbookFormat};

/// The kind of archive that holds a workbook.
#[derive(Clone, Copy)]
pub enum Container {
    /// xlsx, xlsb or ods.
    Zip,
    /// xls, or an xlsx that has a password.
    Compound,
}

pub struct Workbook {
    sheets: Sheets<BufReader<File>>,
    extras: Extras,
}

/// A sheet that has not been read yet.
pub struct Tab {
    pub name: String,
    pub is_hidden: bool,
}

impl Workbook {
    pub fn open(path: &Path, container: Container, max_bytes: u64) -> Result<Self> {
        let open_file = || File::open(path).map(BufReader::new).map_err(io_problem);
        let (format, extras) = match container {
            Container::Zip => package::inspect(open_file()?, max_bytes)?,
            Container::Compound if matches!(Xlsx::new(open_file()?), Err(XlsxError::Password)) => {
                return Err(LoadProblemKind::Password.into());
            }
            Container::Compound => (WorkbookFormat::Xls, Extras::default()),
        };
        let file = open_file()?;
        let sheets = match format {
            WorkbookFormat::Xlsx => Sheets::Xlsx(Xlsx::new(file).map_err(opening_problem)?),
            WorkbookFormat::Xlsb => Sheets::Xlsb(Xlsb::new(file).map_err(opening_problem)?),
            WorkbookFormat::Xls => Sheets::Xls(Xls::new(file).map_err(opening_problem)?),
            WorkbookFormat::Ods => Sheets::Ods(Ods::new(file).map_err(opening_problem)?),
        };
        Ok(Self { sheets, extras })
    }

    pub fn format(&self) -> WorkbookFormat {
        match self.sheets {
            Sheets::Xlsx(_) => WorkbookFormat::Xlsx,
            Sheets::Xlsb(_) => WorkbookFormat::Xlsb,
            Sheets::Xls(_) => WorkbookFormat::Xls,
            Sheets::Ods(_) => WorkbookFormat::Ods,
        }
    }

    pub fn hidden_rows(&self) -> u64 {
        self.extras.hidden_rows
    }

    /// Charts are not among them.
    pub fn tabs(&self) -> Vec<Tab> {
        let sheets = self.sheets.sheets_metadata().iter();
        sheets
            .filter(|sheet| sheet.typ == SheetType::WorkSheet)
            .map(|sheet| Tab {
                name: sheet.name.clone(),
                is_hidden: sheet.visible != SheetVisible::Visible,
            })
            .collect()
    }

    pub fn sheet(&mut self, name: &str) -> Result<Sheet> {
        let mut sheet = match &mut self.sheets {
            Sheets::Xlsx(workbook) => read_cell_by_cell(workbook, name)?,
            workbook => read_as_range(workbook, name)?,
        };
        for range in self.merged_ranges(name)? {
            sheet.merge(range);
        }
        Ok(sheet)
    }

    fn merged_ranges(&mut self, sheet: &str) -> Result<Vec<Dimensions>> {
        match &mut self.sheets {
            Sheets::Xlsx(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(damaged),
            Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(damaged),
            _ => Ok(self.extras.merged_ranges.remove(sheet).unwrap_or_default()),
        }
    }
}

/// Better than a range where calamine offers it, since one stray cell far down makes a range huge.
fn read_cell_by_cell(workbook: &mut Xlsx<BufReader<File>>, name: &str) -> Result<Sheet> {
    let mut sheet = Sheet::new();
    let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
        let (row, column) = cell.pos;
        if cell.formula.is_some() && cell.value == DataRef::Empty {
            sheet.add_unsaved_formula(row);
        }
        sheet.set(row, column, &Data::from(cell.value));
    }
    Ok(sheet)
}

fn read_as_range(workbook: &mut Sheets<BufReader<File>>, name: &str) -> Result<Sheet> {
    let mut sheet = Sheet::new();
    let range = workbook.worksheet_range(name).map_err(damaged)?;
    let (top, left) = range.start().unwrap_or_default();
    for (row, column, value) in range.used_cells() {
        sheet.set(top + row as u32, left + column as u32, value);
    }
    Ok(sheet)
}

fn opening_problem(error: impl ToString) -> LoadProblem {
    if error.to_string().to_lowercase().contains("password") {
        LoadProblemKind::Password.into()
    } else {
        damaged(error)
    }
}
