//! Reads the rows of CSV and similar files.

mod separator;

use std::io::Read;

use csv::{ErrorKind, ReaderBuilder, Terminator};
use memchr::memchr_iter;
use parking_lot::Mutex;

use super::Result;
use super::grid::{Grid, Row, Rows};
use super::problem::{damaged, io_problem};
use super::text::TextFile;
use crate::domain::{LoadProblem, LoadProblemKind, Remark, RemarkKind};

/// How much of the file is looked at to find its separator and its way of escaping quotes.
const HEAD_BYTES: usize = 256 << 10;
const BUFFER_BYTES: usize = 64 << 10;
/// Put after the last line. If it is not read as a row of its own, a quote was never closed.
const END_MARKER: &str = "\n\0\n";

/// How a file's cells are separated and quoted.
#[derive(Clone, Copy)]
struct Syntax {
    /// `None` for a single column.
    separator: Option<u8>,
    escapes_with_backslash: bool,
}

impl Syntax {
    fn reader<Source: Read>(self, source: Source) -> csv::Reader<Source> {
        let mut builder = ReaderBuilder::new();
        // A `TextFile` gives no carriage return, so as a separator it splits nothing.
        builder.delimiter(self.separator.unwrap_or(b'\r'));
        if self.escapes_with_backslash {
            builder.escape(Some(b'\\'));
        }
        builder
            .terminator(Terminator::Any(b'\n'))
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(BUFFER_BYTES)
            .from_reader(source)
    }
}

pub struct Delimited<'a> {
    file: &'a TextFile<'a>,
    syntax: Syntax,
    /// Whether the first line is Excel's `sep=;`.
    has_separator_line: bool,
    /// Cells that seem to have swallowed rows, since the rows were last read from the top.
    rows_in_cell: Mutex<Remark>,
}

impl<'a> Delimited<'a> {
    pub fn new(file: &'a TextFile<'a>, chosen_separator: Option<char>) -> Result<Self> {
        let head = file.head(HEAD_BYTES)?;
        let escapes_with_backslash = escapes_with_backslash(&head);
        let declared = separator::declared(&head);
        let separator = match chosen_separator {
            Some(chosen) => Some(separator::checked(chosen)?),
            None => declared.or_else(|| separator::guess(&head, escapes_with_backslash)),
        };
        Ok(Self {
            file,
            syntax: Syntax {
                separator,
                escapes_with_backslash,
            },
            has_separator_line: declared.is_some(),
            rows_in_cell: Mutex::new(Remark::new(RemarkKind::RowsInCell, "")),
        })
    }
}

/// Looks for a `\"` inside a cell. At the end of one, as in `"C:\",`, the backslash escapes nothing.
fn escapes_with_backslash(head: &str) -> bool {
    const AFTER_A_CELL: &[u8] = b"\t;|,\n\"";
    head.as_bytes()
        .windows(3)
        .any(|bytes| matches!(bytes, [b'\\', b'"', next] if !AFTER_A_CELL.contains(next)))
}

impl Grid for Delimited<'_> {
    fn rows(&self) -> Result<Box<dyn Rows + Send + '_>> {
        *self.rows_in_cell.lock() = Remark::new(RemarkKind::RowsInCell, "");
        let text = self.file.open()?.chain(END_MARKER.as_bytes());
        Ok(Box::new(DelimitedRows {
            grid: self,
            reader: self.syntax.reader(text),
            last_line: 0,
            last_width: 0,
        }))
    }

    fn is_delimited(&self) -> bool {
        true
    }

    fn separator(&self) -> Option<u8> {
        self.syntax.separator
    }

    fn remarks(&self) -> Vec<Remark> {
        let bad_bytes = Remark::new(RemarkKind::BadBytes, self.file.encoding.name())
            .counting(self.file.replaced_characters());
        vec![bad_bytes, self.rows_in_cell.lock().clone()]
    }
}

struct DelimitedRows<'a, Source> {
    grid: &'a Delimited<'a>,
    reader: csv::Reader<Source>,
    /// The line on which the last row that was not blank ended.
    last_line: u64,
    /// How many cells that row had.
    last_width: usize,
}

impl<Source: Read> Rows for DelimitedRows<'_, Source> {
    fn read(&mut self, row: &mut Row) -> Result<bool> {
        while self
            .reader
            .read_record(&mut row.fields)
            .map_err(csv_problem)?
        {
            let text = row.fields.as_slice();
            if text == END_MARKER.trim() {
                break;
            }
            let end_line = self.reader.position().line() - 1;
            let may_span_lines = end_line > self.last_line + 1;
            let line_breaks = if may_span_lines {
                memchr_iter(b'\n', text.as_bytes()).count() as u64
            } else {
                0
            };
            if text.ends_with(END_MARKER) {
                return Err(unclosed_quote(end_line + 1 - line_breaks));
            }
            row.line = end_line - line_breaks;
            let is_separator_line = row.line == 1 && self.grid.has_separator_line;
            if text.trim_start().is_empty() || is_separator_line {
                continue;
            }
            if line_breaks > 0 {
                self.check_quotes(row)?;
            }
            row.blanks_before = row.line - self.last_line - 1;
            self.last_line = end_line;
            self.last_width = row.fields.len();
            return Ok(true);
        }
        Ok(false)
    }
}

impl<Source> DelimitedRows<'_, Source> {
    /// A stray quote joins everything up to the next one into a cell, and the rows in between would be lost.
    fn check_quotes(&self, row: &Row) -> Result<()> {
        let Some(separator) = self.grid.syntax.separator else {
            return Ok(());
        };
        let width = self.last_width;
        if width <= 1 {
            return Ok(());
        }
        let width_of = |text: &str| text.matches(char::from(separator)).count() + 1;
        for cell in row.fields.iter().filter(|cell| cell.contains('\n')) {
            if row.fields.len() != width && width_of(cell) >= width {
                return Err(unclosed_quote(row.line));
            }
            let inner_rows = cell
                .lines()
                .skip(1)
                .filter(|line| width_of(line) == width)
                .count();
            // With two columns, any line of prose that has one comma looks like a row.
            if inner_rows > 1 || (inner_rows == 1 && width > 2) {
                self.grid.rows_in_cell.lock().add(row.line, cell);
            }
        }
        Ok(())
    }
}

fn unclosed_quote(line: u64) -> LoadProblem {
    LoadProblem::new(LoadProblemKind::UnclosedQuote, line)
}

fn csv_problem(error: csv::Error) -> LoadProblem {
    match error.into_kind() {
        ErrorKind::Io(error) => io_problem(error),
        other => damaged(format!("{other:?}")),
    }
}
