use std::borrow::{Borrow, Cow};
use std::io::Write;

use crate::domain::{Column, Language, Value, cell_text};

/// With no language, standard CSV for programs. With one, what Excel expects in it: a byte order mark and, in French,
/// semicolons and decimal commas. NULL is nothing.
pub fn write(
    mut output: impl Write,
    columns: &[Column],
    rows: impl Iterator<Item = impl Borrow<Vec<Value>>>,
    for_excel_in: Option<Language>,
) -> csv::Result<()> {
    let is_french = for_excel_in == Some(Language::French);
    let mut format = csv::WriterBuilder::new();
    if for_excel_in.is_some() {
        output.write_all("\u{feff}".as_bytes())?;
        format
            .terminator(csv::Terminator::CRLF)
            .delimiter(if is_french { b';' } else { b',' });
    }
    let mut writer = format.from_writer(output);
    writer.write_record(
        columns
            .iter()
            .map(|column| inert(column.name.as_str().into()).into_owned()),
    )?;
    for row in rows {
        writer.write_record(row.borrow().iter().zip(columns).map(
            |(value, column)| match cell_text(value) {
                _ if value.is_null() => String::new(),
                text if column.is_numeric() && text != "-Infinity" => {
                    if is_french {
                        text.replace('.', ",")
                    } else {
                        text.into()
                    }
                }
                text if column.is_date() && for_excel_in.is_some() => {
                    inert(text.replace('T', " ").trim_end_matches('Z').into()).into()
                }
                text => inert(text).into(),
            },
        ))?;
    }
    Ok(writer.flush()?)
}

/// An apostrophe keeps a spreadsheet from running text as a formula.
fn inert(text: Cow<'_, str>) -> Cow<'_, str> {
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula {
        format!("'{text}").into()
    } else {
        text
    }
}
