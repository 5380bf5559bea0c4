//! Opens xlsx, xlsb, xls and ods files, and gives their sheets one at a time.

mod formula;
mod number_format;
mod package;
mod sheet;

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use calamine::{
    Data, DataRef, Dimensions, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsb, Xlsx,
    XlsxError, XlsxFormulaMetadata,
};

use self::number_format::NumberFormat;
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
    /// The first release took no notice of leading zeros that are only a format.
    pub pads_numbers: bool,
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
        Ok(Self {
            sheets,
            extras,
            pads_numbers: true,
        })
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

    /// A sheet may be read twice: for its header when its file replaces another, and then for its rows.
    pub fn sheet(&mut self, name: &str) -> Result<Sheet> {
        let mut sheet = match &mut self.sheets {
            Sheets::Xlsx(workbook) => {
                let mut sheet = read_cell_by_cell(workbook, name)?;
                apply_styles(workbook, name, &mut sheet, self.pads_numbers)?;
                sheet
            }
            workbook => read_as_range(workbook, name)?,
        };
        sheet.counts_from_1904 = self.counts_from_1904();
        for &(cells, unit) in self.extras.units.get(name).into_iter().flatten() {
            let format = NumberFormat {
                unit: Some(unit),
                ..NumberFormat::default()
            };
            sheet.format(cells, format);
        }
        for &(row, level) in self.extras.outline_levels(name) {
            sheet.style_mut(row).outline_level = level;
        }
        for range in self.merged_ranges(name)? {
            sheet.merge(range);
        }
        Ok(sheet)
    }

    fn counts_from_1904(&self) -> bool {
        match &self.sheets {
            Sheets::Xlsx(workbook) => workbook.has_1904_epoch(),
            Sheets::Xlsb(workbook) => workbook.has_1904_epoch(),
            Sheets::Xls(workbook) => workbook.has_1904_epoch(),
            Sheets::Ods(_) => false,
        }
    }

    fn merged_ranges(&mut self, sheet: &str) -> Result<Vec<Dimensions>> {
        match &mut self.sheets {
            Sheets::Xlsx(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(damaged),
            Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(damaged),
            _ => Ok(self
                .extras
                .merged_ranges
                .get(sheet)
                .cloned()
                .unwrap_or_default()),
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
        if let Some(
            XlsxFormulaMetadata::Normal { formula } | XlsxFormulaMetadata::Shared { formula, .. },
        ) = &cell.formula
            && let Some(kind) = formula::over_own_column(formula, column)
        {
            let style = sheet.style_mut(row);
            style.formula = style.formula.max(Some(kind));
        }
        sheet.set(row, column, &Data::from(cell.value));
    }
    Ok(sheet)
}

/// This takes a second pass, since calamine gives a cell with its formula or with its style, and not with both.
fn apply_styles(
    workbook: &mut Xlsx<BufReader<File>>,
    name: &str,
    sheet: &mut Sheet,
    pads_numbers: bool,
) -> Result<()> {
    let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let mut formats = Vec::new();
    for style in cells.styles() {
        let code = style
            .number_format
            .as_ref()
            .map(|format| &format.format_code);
        let mut format = code
            .map(|code| NumberFormat::parse(code))
            .unwrap_or_default();
        if !pads_numbers {
            format.min_digits = 0;
        }
        formats.push(format);
    }
    while let Some((row, column, id)) = cells.next_style_id().map_err(damaged)? {
        let style = &cells.styles()[id];
        let indent = style
            .alignment
            .as_ref()
            .and_then(|alignment| alignment.indent);
        let is_bold = style.font.as_ref().is_some_and(|font| font.is_bold());
        if (is_bold || indent.is_some()) && sheet.begins_row(row, column) {
            let row_style = sheet.style_mut(row);
            row_style.indent = indent.unwrap_or(0);
            row_style.is_bold = is_bold;
        }
        if formats[id] != NumberFormat::default() {
            sheet.format(Dimensions::new((row, column), (row, column)), formats[id]);
        }
    }
    Ok(())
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
