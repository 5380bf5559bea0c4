//! Writes rows for Excel. Numbers and dates keep their types, and text is never a formula.

use std::io::{Seek, Write};

use rust_xlsxwriter::{
    ColNum, Color, ExcelDateTime, Format, RowNum, Workbook, Worksheet, XlsxError,
};

use super::Translator;
use super::field::{Field, Style};
use crate::domain::instant::without_zone;
use crate::domain::text::clip;
use crate::domain::{Column, Grain, Language, Value, cell_text};
use crate::language::numbers;

/// Excel rounds a number past this many digits, so a longer one is written as text.
const EXACT_DIGITS: usize = 15;
/// Excel's own limit is 32,767 characters.
pub(super) const MAX_CELL_BYTES: usize = 32_000;
const MIN_NUMBER_WITH_EXPONENT: f64 = 1e11;
const HOURS_IN_DAY: f64 = 24.0;

// Column widths are in characters.
/// There is room for the longest number that Excel holds exactly.
const MIN_NUMBER_WIDTH: usize = 18;
const MIN_TEXT_WIDTH: usize = 20;
const MAX_WIDTH: usize = 50;
const CAUTION_WIDTH: u8 = 100;
const HEADER_PADDING: usize = 4;

/// With `fields`, columns and values are named and formatted as they are on the page.
pub fn write(
    output: impl Write + Seek + Send,
    columns: &[Column],
    fields: Option<&[Field]>,
    rows: impl Iterator<Item = Vec<Value>>,
    cautions: &[String],
    t: Translator,
) -> Result<(), XlsxError> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet_with_constant_memory()?;
    sheet.set_freeze_panes(1, 0)?;
    write_table(sheet, 0, columns, fields, rows, t)?;
    if !cautions.is_empty() {
        write_cautions(workbook.add_worksheet(), cautions, t)?;
    }
    workbook.save_to_writer(output)
}

/// The header is on row `top`.
pub(super) fn write_table(
    sheet: &mut Worksheet,
    top: RowNum,
    columns: &[Column],
    fields: Option<&[Field]>,
    rows: impl Iterator<Item = Vec<Value>>,
    t: Translator,
) -> Result<(), XlsxError> {
    let formats = Formats::new(t.language());
    let columns: Vec<_> = columns
        .iter()
        .enumerate()
        .map(|(index, column)| {
            SheetColumn::new(column, fields.map(|fields| &fields[index]), &formats)
        })
        .collect();
    write_header(sheet, top, &columns)?;
    for (row_number, row) in (top + 1..).zip(rows) {
        for (column_number, (value, column)) in (0..).zip(row.iter().zip(&columns)) {
            column.write(sheet, row_number, column_number, value)?;
        }
    }
    Ok(())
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

fn write_header(
    sheet: &mut Worksheet,
    row: RowNum,
    columns: &[SheetColumn],
) -> Result<(), XlsxError> {
    let bold = Format::new().set_bold();
    for (column_number, column) in (0..).zip(columns) {
        let title = column
            .field
            .map_or_else(|| column.column.name.clone(), Field::title);
        let min_width = if column.column.is_numeric() {
            MIN_NUMBER_WIDTH
        } else {
            MIN_TEXT_WIDTH
        };
        let width = (title.chars().count() + HEADER_PADDING).clamp(min_width, MAX_WIDTH);
        sheet.set_column_width(column_number, width as f64)?;
        sheet.write_string_with_format(row, column_number, clip(&title, MAX_CELL_BYTES), &bold)?;
    }
    Ok(())
}

struct SheetColumn<'a> {
    column: &'a Column,
    field: Option<&'a Field>,
    formats: &'a Formats,
    /// That of its numbers, if the field calls for one.
    number_format: Option<Format>,
}

impl<'a> SheetColumn<'a> {
    fn new(column: &'a Column, field: Option<&'a Field>, formats: &'a Formats) -> Self {
        let pattern = field.and_then(number_pattern);
        Self {
            column,
            field,
            formats,
            number_format: pattern.map(|pattern| Format::new().set_num_format(pattern)),
        }
    }

    fn write(
        &self,
        sheet: &mut Worksheet,
        row: RowNum,
        column: ColNum,
        value: &Value,
    ) -> Result<(), XlsxError> {
        if value.is_null() {
            return Ok(());
        }
        let text = cell_text(value);
        if let Some(number) = self.number(value, &text) {
            // Excel's general format would write a code of twelve digits as 1.23E+11.
            let is_long = number.abs() >= MIN_NUMBER_WITH_EXPONENT && number.fract() == 0.0;
            match self
                .number_format
                .as_ref()
                .or(is_long.then_some(&self.formats.whole))
            {
                Some(format) => sheet.write_number_with_format(row, column, number, format)?,
                None => sheet.write_number(row, column, number)?,
            };
        } else if let Some((date, format)) = self.date(&text) {
            sheet.write_datetime_with_format(row, column, date, format)?;
        } else if let (Some(boolean), None) = (value.as_bool(), self.field) {
            sheet.write_boolean(row, column, boolean)?;
        } else {
            let worded = self
                .field
                .filter(|field| !matches!(field.style, Style::Number(_)))
                .map(|field| field.text(value));
            sheet.write_string(
                row,
                column,
                clip(worded.as_deref().unwrap_or(&text), MAX_CELL_BYTES),
            )?;
        }
        Ok(())
    }

    fn number(&self, value: &Value, text: &str) -> Option<f64> {
        let style = self.field.map(|field| field.style);
        match style {
            Some(Style::Duration) => {
                let hours = self.field?.number(value).filter(|hours| *hours >= 0.0)?;
                return Some(hours / HOURS_IN_DAY);
            }
            Some(Style::Period(Grain::Quarter | Grain::Month)) => return None,
            _ if !self.column.is_numeric() => return None,
            _ => {}
        }
        let number = exact_number(value, text)?;
        match style {
            Some(Style::Number(digits)) if digits.is_dust(number) => Some(0.0),
            _ if value.is_f64() => numbers::without_noise(number).parse().ok(),
            _ => Some(number),
        }
    }

    fn date(&self, text: &str) -> Option<(ExcelDateTime, &Format)> {
        if !self.column.is_date() {
            return None;
        }
        let format = match self.field.map(|field| field.style) {
            Some(Style::Period(Grain::Month)) => &self.formats.month,
            Some(Style::Period(_)) => return None,
            _ if text.len() > "YYYY-MM-DD".len() => &self.formats.date_and_time,
            _ => &self.formats.date,
        };
        Some((excel_date(text)?, format))
    }
}

/// The number format that shows a column as the page does. Excel puts in the reader's own marks.
pub(super) fn number_pattern(field: &Field) -> Option<String> {
    let decimals = |count: usize| {
        if count == 0 {
            String::new()
        } else {
            format!(".{}", "0".repeat(count))
        }
    };
    match field.style {
        Style::Number(digits) if digits.may_be_years => None,
        Style::Number(digits) => Some(format!("#,##0{}", decimals(digits.decimals?))),
        Style::Fraction(digits) => Some(format!("0{}%", decimals(digits.decimals.unwrap_or(2)))),
        Style::Code => Some("0".into()),
        Style::Duration => Some("[h]:mm:ss".into()),
        _ => None,
    }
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

struct Formats {
    whole: Format,
    month: Format,
    date: Format,
    date_and_time: Format,
}

impl Formats {
    fn new(language: Language) -> Self {
        // The code in brackets names the language of the months.
        let (date, month) = match language {
            Language::French => ("dd/mm/yyyy", "[$-40C]mmmm yyyy"),
            Language::English => ("yyyy-mm-dd", "[$-809]mmmm yyyy"),
        };
        Self {
            whole: Format::new().set_num_format("0"),
            month: Format::new().set_num_format(month),
            date: Format::new().set_num_format(date),
            date_and_time: Format::new().set_num_format(format!("{date} hh:mm:ss")),
        }
    }
}
