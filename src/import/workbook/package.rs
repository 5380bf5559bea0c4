//! Looks inside a zipped workbook before it is opened, for its true size and for what calamine does not report.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

use calamine::Dimensions;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::number_format::unit_in;
use crate::domain::{LoadProblemKind, WorkbookFormat};
use crate::import::Result;
use crate::import::cell::Unit;
use crate::import::problem::{damaged, too_large};

type Archive = ZipArchive<BufReader<File>>;

/// What calamine does not report.
#[derive(Default)]
pub struct Extras {
    pub hidden_rows: u64,
    /// By sheet, for ods only.
    pub merged_ranges: HashMap<String, Vec<Dimensions>>,
    /// The same, for the cells that hold a percentage or a currency.
    pub units: HashMap<String, Vec<(Dimensions, Unit)>>,
    /// For xlsx, the rows that are in an outline and their levels, by the file name of the sheet's part.
    outline_levels: HashMap<String, Vec<(u32, u8)>>,
    /// A sheet's name leads to the id of a relationship, and that leads to the file name of its part.
    relationships: HashMap<String, String>,
    parts: HashMap<String, String>,
}

impl Extras {
    pub fn outline_levels(&self, sheet: &str) -> &[(u32, u8)] {
        let part = self
            .relationships
            .get(sheet)
            .and_then(|id| self.parts.get(id));
        part.and_then(|part| self.outline_levels.get(part))
            .map_or(&[], Vec::as_slice)
    }
}

pub fn inspect(file: BufReader<File>, max_bytes: u64) -> Result<(WorkbookFormat, Extras)> {
    let mut archive = ZipArchive::new(file).map_err(damaged)?;
    let format = format_of(&mut archive).ok_or(LoadProblemKind::UnknownFormat)?;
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
        let name = part_name(&mut archive, index);
        let part = archive.by_index(index).map_err(damaged)?;
        let mut part = BufReader::new(part.take(bytes_left));
        if is_scanned(&name) {
            // If the part is not well formed, calamine will say so.
            let _ = Scanner::new(&mut extras, &name).scan(&mut part);
        }
        io::copy(&mut part, &mut io::sink()).map_err(damaged)?;
        bytes_left = part.into_inner().limit();
        if bytes_left == 0 {
            return Err(too_large(max_bytes));
        }
    }
    Ok((format, extras))
}

/// Excel keeps its parts in `xl/`, and other programs need not.
fn format_of(archive: &mut Archive) -> Option<WorkbookFormat> {
    (0..archive.len()).find_map(|index| match &*part_name(archive, index) {
        "content.xml" => Some(WorkbookFormat::Ods),
        name if file_name(name) == "workbook.bin" => Some(WorkbookFormat::Xlsb),
        name if is_workbook(name) && name.ends_with(".xml") => Some(WorkbookFormat::Xlsx),
        _ => None,
    })
}

/// In lower case.
fn part_name(archive: &mut Archive, index: usize) -> String {
    let part = archive.by_index_raw(index);
    part.map(|part| String::from_utf8_lossy(part.name_raw()).to_lowercase())
        .unwrap_or_default()
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The list of sheets, or its relationships.
fn is_workbook(name: &str) -> bool {
    file_name(name).starts_with("workbook")
}

fn is_scanned(name: &str) -> bool {
    let is_sheet = name.contains("worksheets") && name.ends_with(".xml");
    name == "content.xml" || is_sheet || (is_workbook(name) && name.contains(".xml"))
}

/// Reads the XML of sheets. The cells of an ods file have no addresses, so it keeps track of where it is.
struct Scanner<'a> {
    extras: &'a mut Extras,
    /// Its name in an ods file, and that of its part in an xlsx file.
    sheet: String,
    row: u32,
    next_row: u32,
    column: u32,
}

impl<'a> Scanner<'a> {
    fn new(extras: &'a mut Extras, part: &str) -> Self {
        Self {
            extras,
            sheet: file_name(part).into(),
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
                "sheet" => self.visit_xlsx_sheet(&element),
                "Relationship" => self.visit_relationship(&element),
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
        let line = attribute(element, "r").and_then(|text| text.parse().ok());
        self.next_row = line.unwrap_or(self.next_row.saturating_add(1));
        let level = attribute(element, "outlineLevel").and_then(|text| text.parse().ok());
        if let Some(level @ 1..) = level {
            let levels = self.extras.outline_levels.entry(self.sheet.clone());
            levels
                .or_default()
                .push((self.next_row.saturating_sub(1), level));
        }
    }

    fn visit_xlsx_sheet(&mut self, element: &BytesStart) {
        let sheet = attribute(element, "name").zip(attribute(element, "r:id"));
        self.extras.relationships.extend(sheet);
    }

    fn visit_relationship(&mut self, element: &BytesStart) {
        let part = attribute(element, "Target").map(|path| file_name(&path).to_lowercase());
        self.extras.parts.extend(attribute(element, "Id").zip(part));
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
        let unit = match attribute(element, "office:value-type").as_deref() {
            Some("percentage") => Some(Unit::Fraction),
            Some("currency") => {
                attribute(element, "office:currency").and_then(|code| unit_in(&code))
            }
            _ => None,
        };
        if let Some(unit) = unit {
            let end = (
                self.next_row.saturating_sub(1).max(self.row),
                self.column - 1,
            );
            let units = self.extras.units.entry(self.sheet.clone()).or_default();
            units.push((Dimensions { start, end }, unit));
        }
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
