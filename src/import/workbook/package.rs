//! Looks inside a zipped workbook before it is opened, for its true size and for what calamine does not report.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

use calamine::Dimensions;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use crate::domain::{LoadProblemKind, WorkbookFormat};
use crate::import::Result;
use crate::import::problem::{damaged, too_large};

type Archive = ZipArchive<BufReader<File>>;

/// What calamine does not report.
#[derive(Default)]
pub struct Extras {
    pub hidden_rows: u64,
    /// By sheet, for ods only.
    pub merged_ranges: HashMap<String, Vec<Dimensions>>,
}

pub fn inspect(file: BufReader<File>, max_bytes: u64) -> Result<(WorkbookFormat, Extras)> {
    let mut archive = ZipArchive::new(file).map_err(damaged)?;
    let format = format_of(&archive).ok_or(LoadProblemKind::UnknownFormat)?;
    if archive
        .decompressed_size()
        .is_some_and(|stated| stated > max_bytes.into())
    {
        return Err(too_large(max_bytes));
    }
    let mut extras = Extras::default();
    // The stated sizes may be false, so the bytes are counted too.
    let mut bytes_left = max_bytes;
    for index in 0..archive.len() {
        let holds_cells = holds_cells(&mut archive, index);
        let part = archive.by_index(index).map_err(damaged)?;
        let mut part = BufReader::new(part.take(bytes_left));
        if holds_cells {
            // If the part is not well formed, calamine will say so.
            let _ = Scanner::new(&mut extras).scan(&mut part);
        }
        io::copy(&mut part, &mut io::sink()).map_err(damaged)?;
        bytes_left = part.into_inner().limit();
        if bytes_left == 0 {
            return Err(too_large(max_bytes));
        }
    }
    Ok((format, extras))
}

fn format_of(archive: &Archive) -> Option<WorkbookFormat> {
    let has_part = |name| archive.index_for_name(name).is_some();
    if has_part("xl/workbook.xml") {
        Some(WorkbookFormat::Xlsx)
    } else if has_part("xl/workbook.bin") {
        Some(WorkbookFormat::Xlsb)
    } else if has_part("content.xml") {
        Some(WorkbookFormat::Ods)
    } else {
        None
    }
}

fn holds_cells(archive: &mut Archive, index: usize) -> bool {
    let Ok(part) = archive.by_index_raw(index) else {
        return false;
    };
    let name = part.name_raw();
    name == b"content.xml" || (name.starts_with(b"xl/worksheets/") && name.ends_with(b".xml"))
}

/// Reads the XML of sheets. The cells of an ods file have no addresses, so it keeps track of where it is.
struct Scanner<'a> {
    extras: &'a mut Extras,
    sheet: String,
    row: u32,
    next_row: u32,
    column: u32,
}

impl<'a> Scanner<'a> {
    fn new(extras: &'a mut Extras) -> Self {
        Self {
            extras,
            sheet: String::new(),
            row: 0,
            next_row: 0,
            column: 0,
        }
    }

    fn scan(&mut self, part: impl BufRead) -> quick_xml::Result<()> {
        let mut reader = quick_xml::Reader::from_reader(part);
        let mut buffer = Vec::new();
        loop {
            buffer.clear();
            let element = match reader.read_event_into(&mut buffer)? {
                Event::Start(element) | Event::Empty(element) => element,
                Event::Eof => return Ok(()),
                _ => continue,
            };
            match element.local_name().as_ref() {
                "row" => self.visit_xlsx_row(&element),
                "table" => self.visit_ods_sheet(&element),
                "table-row" => self.visit_ods_row(&element),
                "table-cell" | "covered-table-cell" => self.visit_ods_cell(&element),
                _ => {}
            }
        }
    }

    fn visit_xlsx_row(&mut self, element: &BytesStart) {
        if matches!(attribute(element, "hidden").as_deref(), Some("1" | "true")) {
            self.extras.hidden_rows += 1;
        }
    }

    fn visit_ods_sheet(&mut self, element: &BytesStart) {
        self.sheet = attribute(element, "table:name").unwrap_or_default();
        self.next_row = 0;
    }

    fn visit_ods_row(&mut self, element: &BytesStart) {
        self.row = self.next_row;
        self.column = 0;
        let repeats = count_attribute(element, "table:number-rows-repeated");
        self.next_row = self.row.saturating_add(repeats);
        if attribute(element, "table:visibility").is_some_and(|value| value != "visible") {
            self.extras.hidden_rows += u64::from(self.next_row - self.row);
        }
    }

    fn visit_ods_cell(&mut self, element: &BytesStart) {
        let height = count_attribute(element, "table:number-rows-spanned");
        let width = count_attribute(element, "table:number-columns-spanned");
        let start = (self.row, self.column);
        let end = (
            self.row.saturating_add(height - 1),
            self.column.saturating_add(width - 1),
        );
        if end != start {
            let ranges = self
                .extras
                .merged_ranges
                .entry(self.sheet.clone())
                .or_default();
            ranges.push(Dimensions { start, end });
        }
        let repeats = count_attribute(element, "table:number-columns-repeated");
        self.column = self.column.saturating_add(repeats);
    }
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let attribute = element.try_get_attribute(name).ok().flatten()?;
    Some(unescape(&attribute.value).ok()?.into())
}

/// At least 1, which is also its value when it is absent.
fn count_attribute(element: &BytesStart, name: &str) -> u32 {
    let count = attribute(element, name).and_then(|text| text.parse().ok());
    count.unwrap_or(1).max(1)
}
