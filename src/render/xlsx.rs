//! Writes rows for Excel. Numbers and dates keep their types, and text is never a formula.

use std::io::{Seek, Write};

use rust_xlsxwriter::{
    ColNum, Color, ExcelDateTime, Format, RowNum, Workbook, Worksheet, XlsxError,
};

use super::Translator;
use crate::domain::instant::without_zone;
use crate::domain::text::clip;
use crate::domain::{Column, Language, Value, cell_text};

/// Excel rounds a number past this many digits, so a longer one is written as text.
const EXACT_DIGITS: usize = 15;
/// Excel's own limit is 32,767 characters.
const MAX_CELL_BYTES: usize = 32_000;

// Column widths are in characters.
const MIN_NUMBER_WIDTH: usize = 12;
const MIN_TEXT_WIDTH: usize = 20;
const MAX_WIDTH: usize = 50;
const CAUTION_WIDTH: u8 = 100;
const HEADER_PADDING: usize = 4;

pub fn write(
    output: impl Write + Seek + Send,
    columns: &[Column],
    rows: impl Iterator<Item = Vec<Value>>,
    cautions: &[String],
    t: Translator,
) -> Result<(), XlsxError> {
    let formats = DateFormats::new(t.language());
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet_with_constant_memory()?;
    write_header(sheet, columns)?;
    for (row_number, row) in (1..).zip(rows) {
        for (column_number, (value, column)) in (0..).zip(row.iter().zip(columns)) {
            write_cell(sheet, row_number, column_number, value, column, &formats)?;
        }
    }
    if !cautions.is_empty() {
        write_cautions(workbook.add_worksheet(), cautions, t)?;
    }
    workbook.save_to_writer(output)
}

/// They have a sheet of their own, so that the first one holds nothing but the rows.
fn write_cautions(
    sheet: &mut Worksheet,
    cautions: &[String],
    t: Translator,
) -> Result<(), XlsxError> {
    let wrapped = Format::new().set_text_wrap();
    sheet.set_name(t.get("cautions-sheet"))?;
    sheet.set_tab_color(Color::Orange);
    sheet.set_column_width(0, CAUTION_WIDTH)?;
    for (row_number, caution) in (0..).zip(cautions) {
        sheet.write_string_with_format(row_number, 0, caution, &wrapped)?;
    }
    Ok(())
}

fn write_header(sheet: &mut Worksheet, columns: &[Column]) -> Result<(), XlsxError> {
    let bold = Format::new().set_bold();
    for (column_number, column) in (0..).zip(columns) {
        let name = clip(&column.name, MAX_CELL_BYTES);
        sheet.set_column_width(column_number, width(column) as f64)?;
        sheet.write_string_with_format(0, column_number, name, &bold)?;
    }
    sheet.set_freeze_panes(1, 0)?;
    Ok(())
}

fn width(column: &Column) -> usize {
    let min_width = if column.is_numeric() {
        MIN_NUMBER_WIDTH
    } else {
        MIN_TEXT_WIDTH
    };
    let header_width = column.name.chars().count() + HEADER_PADDING;
    header_width.clamp(min_width, MAX_WIDTH)
}

fn write_cell(
    sheet: &mut Worksheet,
    row_number: RowNum,
    column_number: ColNum,
    value: &Value,
    column: &Column,
    formats: &DateFormats,
) -> Result<(), XlsxError> {
    if value.is_null() {
        return Ok(());
    }
    let text = cell_text(value);
    if let Some(boolean) = value.as_bool() {
        sheet.write_boolean(row_number, column_number, boolean)?;
    } else if column.is_numeric()
        && let Some(number) = exact_number(value, &text)
    {
        sheet.write_number(row_number, column_number, number)?;
    } else if column.is_date()
        && let Some(date) = excel_date(&text)
    {
        let format = formats.for_text(&text);
        sheet.write_datetime_with_format(row_number, column_number, date, format)?;
    } else {
        sheet.write_string(row_number, column_number, clip(&text, MAX_CELL_BYTES))?;
    }
    Ok(())
}

/// The value as a number, if Excel can hold it without rounding. `text` is the value as text.
fn exact_number(value: &Value, text: &str) -> Option<f64> {
    if !value.is_f64() && significant_digits(text) > EXACT_DIGITS {
        return None;
    }
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

fn significant_digits(number: &str) -> usize {
    number.replace(['-', '.'], "").trim_matches('0').len()
}

/// `None` for a date before 1900, where Excel's calendar begins.
fn excel_date(text: &str) -> Option<ExcelDateTime> {
    if !text.starts_with(char::is_numeric) {
        return None;
    }
    ExcelDateTime::parse_from_str(without_zone(text)).ok()
}

struct DateFormats {
    date: Format,
    date_and_time: Format,
}

impl DateFormats {
    fn new(language: Language) -> Self {
        let date = match language {
            Language::French => "dd/mm/yyyy",
            Language::English => "yyyy-mm-dd",
        };
        Self {
            date: Format::new().set_num_format(date),
            date_and_time: Format::new().set_num_format(format!("{date} hh:mm:ss")),
        }
    }

    fn for_text(&self, iso_text: &str) -> &Format {
        if iso_text.len() > "YYYY-MM-DD".len() {
            &self.date_and_time
        } else {
            &self.date
        }
    }
}
