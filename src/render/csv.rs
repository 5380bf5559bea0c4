//! Writes rows as CSV, for programs or for Excel.

use std::borrow::Borrow;
use std::io::Write;

use crate::domain::instant::without_zone;
use crate::domain::{Column, Language, Value, cell_text};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Writes standard CSV if `for_excel_in` is `None`.
///
/// With a language, it writes what Excel expects in that language: a byte order mark and, in
/// French, semicolons and decimal commas. NULL is always an empty field.
pub fn write(
    mut output: impl Write,
    columns: &[Column],
    rows: impl Iterator<Item = impl Borrow<Vec<Value>>>,
    for_excel_in: Option<Language>,
) -> csv::Result<()> {
    let mut builder = csv::WriterBuilder::new();
    if for_excel_in.is_some() {
        output.write_all(BYTE_ORDER_MARK.as_bytes())?;
        builder.terminator(csv::Terminator::CRLF);
    }
    if for_excel_in == Some(Language::French) {
        builder.delimiter(b';');
    }

    let mut writer = builder.from_writer(output);
    let names = columns.iter().map(|column| column.name.clone());
    writer.write_record(names.map(escape_formula))?;
    for row in rows {
        let cells = row.borrow().iter().zip(columns);
        writer.write_record(cells.map(|(value, column)| field(value, column, for_excel_in)))?;
    }
    Ok(writer.flush()?)
}

fn field(value: &Value, column: &Column, for_excel_in: Option<Language>) -> String {
    if value.is_null() {
        return String::new();
    }
    let text = cell_text(value);
    // A spreadsheet would run "-Infinity" as a formula, unlike any other negative number.
    if column.is_numeric() && text != "-Infinity" {
        return match for_excel_in {
            Some(Language::French) => text.replace('.', ","),
            _ => text.into_owned(),
        };
    }
    if column.is_date() && for_excel_in.is_some() {
        // Excel does not recognise a timestamp that has ISO 8601's `T`, or a zone.
        return escape_formula(without_zone(&text).replace('T', " "));
    }
    escape_formula(text.into_owned())
}

/// An apostrophe keeps a spreadsheet from running text as a formula.
fn escape_formula(text: String) -> String {
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}") } else { text }
}
