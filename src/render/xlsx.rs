//! A workbook in which numbers are numbers and dates are dates. Text is never a formula.

use std::io::{Seek, Write};

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use crate::domain::text::clip;
use crate::domain::{Column, Language, Value, cell_text};

/// Excel rounds a number past this many digits, so a longer one is written as text.
const EXACT_DIGITS: usize = 15;
/// Excel's own limit is 32,767 characters.
const MAX_CELL_BYTES: usize = 32_000;

pub fn write(
    output: impl Write + Seek + Send,
    columns: &[Column],
    rows: impl Iterator<Item = Vec<Value>>,
    language: Language,
) -> Result<(), XlsxError> {
    let day = if language == Language::French {
        "dd/mm/yyyy"
    } else {
        "yyyy-mm-dd"
    };
    let formats = [day.to_owned(), format!("{day} hh:mm:ss")]
        .map(|pattern| Format::new().set_num_format(pattern));
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet_with_constant_memory()?;
    for (index, column) in (0..).zip(columns) {
        let width = if column.is_numeric() { 12 } else { 20 };
        sheet.set_column_width(
            index,
            (column.name.chars().count() + 4).clamp(width, 50) as f64,
        )?;
        sheet.write_string_with_format(
            0,
            index,
            clip(&column.name, MAX_CELL_BYTES),
            &Format::new().set_bold(),
        )?;
    }
    sheet.set_freeze_panes(1, 0)?;
    for (line, row) in (1..).zip(rows) {
        for (index, (value, column)) in (0..).zip(row.iter().zip(columns)) {
            write_cell(sheet, (line, index), value, column, &formats)?;
        }
    }
    workbook.save_to_writer(output)
}

fn write_cell(
    sheet: &mut Worksheet,
    (row, index): (u32, u16),
    value: &Value,
    column: &Column,
    formats: &[Format; 2],
) -> Result<(), XlsxError> {
    let text = cell_text(value);
    let is_exact =
        || value.is_f64() || text.replace(['-', '.'], "").trim_matches('0').len() <= EXACT_DIGITS;
    let number = (column.is_numeric() && is_exact())
        .then(|| text.parse::<f64>().ok())
        .flatten()
        .filter(|number| number.is_finite());
    // Excel's calendar begins in 1900; an earlier date stays text.
    let date = (column.is_date() && text.starts_with(char::is_numeric))
        .then(|| ExcelDateTime::parse_from_str(&text).ok())
        .flatten();
    match (value, number, date) {
        (Value::Null, ..) => Ok(sheet),
        (Value::Bool(flag), ..) => sheet.write_boolean(row, index, *flag),
        (_, Some(number), _) => sheet.write_number(row, index, number),
        (_, _, Some(date)) => sheet.write_datetime_with_format(
            row,
            index,
            date,
            &formats[usize::from(text.len() > 10)],
        ),
        _ => sheet.write_string(row, index, clip(&text, MAX_CELL_BYTES)),
    }
    .map(drop)
}
