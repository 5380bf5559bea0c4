//! Opens xlsx, xlsb, xls and ods files, and gives their sheets one at a time.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use calamine::{
    Data, DataRef, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsb, Xlsx, XlsxError,
};

use super::package::{self, Kind, Package};
use super::sheet::Sheet;
use super::{Result, damaged, io_problem};
use crate::domain::{LoadProblem, LoadProblemKind};

pub struct Workbook {
    sheets: Sheets<BufReader<File>>,
    package: Option<Package>,
}

impl Workbook {
    pub fn open(path: &Path, is_zipped: bool, max_bytes: u64) -> Result<Self> {
        let package = is_zipped
            .then(|| package::survey(path, max_bytes))
            .transpose()?;
        let file = || File::open(path).map(BufReader::new).map_err(io_problem);
        let sheets = match package.as_ref().map(|package| package.kind) {
            Some(Kind::Xlsx) => Sheets::Xlsx(Xlsx::new(file()?).map_err(unopened)?),
            Some(Kind::Xlsb) => Sheets::Xlsb(Xlsb::new(file()?).map_err(unopened)?),
            Some(Kind::Ods) => Sheets::Ods(Ods::new(file()?).map_err(unopened)?),
            None if matches!(Xlsx::new(file()?), Err(XlsxError::Password)) => {
                return Err(unopened(XlsxError::Password));
            }
            None => Sheets::Xls(Xls::new(file()?).map_err(unopened)?),
        };
        Ok(Self { sheets, package })
    }

    pub fn format(&self) -> &'static str {
        match self.sheets {
            Sheets::Xlsx(_) => "xlsx",
            Sheets::Xlsb(_) => "xlsb",
            Sheets::Xls(_) => "xls",
            Sheets::Ods(_) => "ods",
        }
    }

    pub fn hidden_rows(&self) -> u64 {
        self.package
            .as_ref()
            .map_or(0, |package| package.hidden_rows)
    }

    /// Each with whether it is hidden. Charts are not among them.
    pub fn sheet_names(&self) -> Vec<(String, bool)> {
        let sheets = self
            .sheets
            .sheets_metadata()
            .iter()
            .filter(|sheet| sheet.typ == SheetType::WorkSheet);
        sheets
            .map(|sheet| (sheet.name.clone(), sheet.visible != SheetVisible::Visible))
            .collect()
    }

    pub fn sheet(&mut self, name: &str) -> Result<Sheet> {
        let mut sheet = Sheet::new();
        if let Sheets::Xlsx(workbook) = &mut self.sheets {
            // Cell by cell, since one stray cell far down would make a whole range huge.
            let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
            while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
                if cell.formula.is_some() && cell.value == DataRef::Empty {
                    sheet.unsaved_formulas.add(u64::from(cell.pos.0) + 1, "");
                }
                sheet.set(cell.pos, &Data::from(cell.value));
            }
        } else {
            let range = self.sheets.worksheet_range(name).map_err(damaged)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                sheet.set((top + row as u32, left + column as u32), value);
            }
        }
        let merges = match &mut self.sheets {
            Sheets::Xlsx(workbook) => workbook.merge_cells_by_sheet_name(name).map_err(damaged)?,
            Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(name).map_err(damaged)?,
            _ => self
                .package
                .as_mut()
                .and_then(|package| package.merges.remove(name))
                .unwrap_or_default(),
        };
        merges.iter().for_each(|merge| sheet.merge(merge));
        Ok(sheet)
    }
}

fn unopened(error: impl ToString) -> LoadProblem {
    let has_password = error.to_string().to_lowercase().contains("password");
    if has_password {
        LoadProblem::new(LoadProblemKind::Password, "")
    } else {
        damaged(error)
    }
}
