//! Looks inside a zipped workbook before it is opened: its true size, and what calamine does not report.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::{Result, damaged, io_problem, too_large};
use crate::domain::{LoadProblem, LoadProblemKind};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Xlsx,
    Xlsb,
    Ods,
}

pub struct Package {
    pub kind: Kind,
    pub hidden_rows: u64,
    /// By sheet, for ods alone.
    pub merges: HashMap<String, Vec<Dimensions>>,
}

pub fn survey(path: &Path, max_bytes: u64) -> Result<Package> {
    let mut archive =
        ZipArchive::new(BufReader::new(File::open(path).map_err(io_problem)?)).map_err(damaged)?;
    let parts = [
        ("xl/workbook.xml", Kind::Xlsx),
        ("xl/workbook.bin", Kind::Xlsb),
        ("content.xml", Kind::Ods),
    ];
    let kind = parts
        .into_iter()
        .find(|(part, _)| archive.index_for_name(part).is_some());
    let (_, kind) = kind.ok_or_else(|| LoadProblem::new(LoadProblemKind::UnknownFormat, ""))?;
    if archive
        .decompressed_size()
        .is_some_and(|stated| stated > max_bytes.into())
    {
        return Err(too_large(max_bytes));
    }
    // The stated sizes may be false, so the bytes are counted too.
    let (mut package, mut left) = (
        Package {
            kind,
            hidden_rows: 0,
            merges: HashMap::new(),
        },
        max_bytes,
    );
    let sheets: Vec<_> = (0..archive.len())
        .map(|index| is_sheet(&mut archive, index))
        .collect();
    for (index, is_sheet) in sheets.into_iter().enumerate() {
        let mut part = BufReader::new(archive.by_index(index).map_err(damaged)?.take(left));
        // A part that is not well formed is calamine's to report.
        if is_sheet {
            let _ = package.scan(&mut part);
        }
        io::copy(&mut part, &mut io::sink()).map_err(damaged)?;
        left = Some(part.into_inner().limit())
            .filter(|left| *left > 0)
            .ok_or_else(|| too_large(max_bytes))?;
    }
    Ok(package)
}

fn is_sheet(archive: &mut ZipArchive<BufReader<File>>, index: usize) -> bool {
    let name = archive
        .by_index_raw(index)
        .ok()
        .map(|part| String::from_utf8_lossy(part.name_raw()).into_owned());
    name.is_some_and(|name| {
        name == "content.xml" || (name.starts_with("xl/worksheets/") && name.ends_with(".xml"))
    })
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let found = element.try_get_attribute(name).ok()??;
    Some(quick_xml::escape::unescape(&found.value).ok()?.into())
}

impl Package {
    fn scan(&mut self, part: &mut dyn BufRead) -> quick_xml::Result<()> {
        let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(part), Vec::new());
        let (mut sheet, mut row, mut next_row, mut column) = (String::new(), 0_u32, 0_u32, 0_u32);
        loop {
            buffer.clear();
            let element = match reader.read_event_into(&mut buffer)? {
                Event::Start(element) | Event::Empty(element) => element,
                Event::Eof => return Ok(()),
                _ => continue,
            };
            let count = |name| {
                attribute(&element, name)
                    .and_then(|text| text.parse::<u32>().ok())
                    .unwrap_or(1)
                    .max(1)
            };
            match element.local_name().as_ref() {
                "row" => {
                    self.hidden_rows += u64::from(
                        attribute(&element, "hidden").is_some_and(|is| is == "1" || is == "true"),
                    )
                }
                "table" => {
                    (sheet, next_row) = (attribute(&element, "table:name").unwrap_or_default(), 0)
                }
                "table-row" => {
                    (row, column) = (next_row, 0);
                    next_row = row.saturating_add(count("table:number-rows-repeated"));
                    if attribute(&element, "table:visibility").is_some_and(|is| is != "visible") {
                        self.hidden_rows += u64::from(next_row - row);
                    }
                }
                "table-cell" | "covered-table-cell" => {
                    let last = |first: u32, span| first.saturating_add(count(span) - 1);
                    let end = (
                        last(row, "table:number-rows-spanned"),
                        last(column, "table:number-columns-spanned"),
                    );
                    if end != (row, column) {
                        self.merges
                            .entry(sheet.clone())
                            .or_default()
                            .push(Dimensions {
                                start: (row, column),
                                end,
                            });
                    }
                    column = column.saturating_add(count("table:number-columns-repeated"));
                }
                _ => {}
            }
        }
    }
}
