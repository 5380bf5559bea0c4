//! Writes rows as CSV, for programs or for Excel.

use std::borrow::Borrow;
use std::io::Write;

use super::field::{Field, Style};
use crate::domain::instant::without_zone;
use crate::domain::{Column, Language, Quantity, Value, cell_number, cell_text};
use crate::language::numbers;

const BYTE_ORDER_MARK: &str = "\u{feff}";
/// The tail of an average is cut after this many decimals, unless it is too small to have as many digits there.
const MAX_DECIMALS: usize = 6;
const PERCENT: f64 = 100.0;

/// Who a file is for.
#[derive(Clone, Copy)]
pub enum Audience<'a> {
    /// Standard CSV, with every digit.
    Program,
    /// What Excel expects in that language: a byte order mark and, in French, semicolons and decimal commas. With
    /// fields, columns and values are named as they are on the page.
    Excel(Language, Option<&'a [Field]>),
}

/// NULL is always an empty field.
pub fn write(
    mut output: impl Write,
    columns: &[Column],
    rows: impl Iterator<Item = impl Borrow<Vec<Value>>>,
    audience: Audience,
) -> csv::Result<()> {
    let mut builder = csv::WriterBuilder::new();
    let mut titles: Vec<_> = columns.iter().map(|column| column.name.clone()).collect();
    if let Audience::Excel(language, fields) = audience {
        output.write_all(BYTE_ORDER_MARK.as_bytes())?;
        builder.terminator(csv::Terminator::CRLF);
        if language == Language::French {
            builder.delimiter(b';');
        }
        if let Some(fields) = fields {
            titles = fields.iter().map(Field::title).collect();
        }
    }

    let mut writer = builder.from_writer(output);
    writer.write_record(titles.into_iter().map(escape_formula))?;
    for row in rows {
        let cells = row.borrow().iter().zip(columns).enumerate();
        writer.write_record(cells.map(|(index, (value, column))| match audience {
            _ if value.is_null() => String::new(),
            Audience::Program => for_program(value, column),
            Audience::Excel(language, None) => for_excel(value, column, language),
            Audience::Excel(language, Some(fields)) => {
                for_reader(value, column, &fields[index], language)
            }
        }))?;
    }
    Ok(writer.flush()?)
}

fn for_program(value: &Value, column: &Column) -> String {
    let text = cell_text(value).into_owned();
    // A spreadsheet would run "-Infinity" as a formula, unlike any other negative number.
    if column.is_numeric() && text != "-Infinity" {
        return text;
    }
    escape_formula(text)
}

fn for_excel(value: &Value, column: &Column, language: Language) -> String {
    if column.is_date() {
        // Excel does not recognise a timestamp that has ISO 8601's `T`, or a zone.
        return escape_formula(without_zone(&cell_text(value)).replace('T', " "));
    }
    let text = match value.as_f64().filter(|_| value.is_f64()) {
        Some(float) => numbers::without_noise(float),
        None => for_program(value, column),
    };
    if column.is_numeric() {
        with_decimal_mark(text, language)
    } else {
        text
    }
}

/// Numbers and days stay in a form that a spreadsheet reads as such.
fn for_reader(value: &Value, column: &Column, field: &Field, language: Language) -> String {
    let number = cell_number(value);
    let digits = match (field.style, number) {
        (Style::Number(digits), Some(_)) if field.heading.quantity == Quantity::Money => {
            digits.plain(value)
        }
        (Style::Number(digits), Some(number)) if digits.is_dust(number) => Some("0".into()),
        (Style::Number(_), Some(number)) if value.is_f64() => Some(shortened(number)),
        (Style::Fraction(_), Some(number)) => Some(shortened(number * PERCENT) + "%"),
        (Style::Number(_) | Style::Fraction(_) | Style::Code | Style::Date, _) => None,
        (Style::Duration, _) => field.number(value).filter(|hours| *hours >= 0.0).map(clock),
        (Style::Text | Style::Weekday | Style::Period(_), _) => {
            return escape_formula(field.text(value));
        }
    };
    match digits {
        Some(digits) => with_decimal_mark(digits, language),
        None => for_excel(value, column, language),
    }
}

fn shortened(number: f64) -> String {
    let scale = 10_f64.powi(MAX_DECIMALS as i32);
    let has_long_tail =
        numbers::exact_decimals(number).is_none() && (0.1..1e9).contains(&number.abs());
    numbers::without_noise(if has_long_tail {
        (number * scale).round() / scale
    } else {
        number
    })
}

/// Such as `26:30:00`, which a spreadsheet can sort and add.
fn clock(hours: f64) -> String {
    let seconds = (hours * 3600.0).round() as u64;
    format!(
        "{}:{:02}:{:02}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    )
}

fn with_decimal_mark(number: String, language: Language) -> String {
    match language {
        Language::French => number.replace('.', ","),
        Language::English => number,
    }
}

/// An apostrophe keeps a spreadsheet from running text as a formula.
fn escape_formula(text: String) -> String {
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}") } else { text }
}
