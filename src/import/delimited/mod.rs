//! Reads the rows of CSV and similar files.

mod records;
mod separator;

use std::io::{BufRead, BufReader};

use parking_lot::Mutex;

use self::records::{Outcome, Records, Syntax};
use super::Result;
use super::grid::{Grid, Row, Rows};
use super::problem::io_problem;
use super::text::TextFile;
use crate::domain::{LoadProblem, LoadProblemKind, Remark, RemarkKind};

/// How much of the file is looked at to find its separator and its way of escaping quotes.
const HEAD_BYTES: usize = 256 << 10;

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
        let text = BufReader::new(self.file.open()?);
        Ok(Box::new(DelimitedRows {
            grid: self,
            records: Records::new(text, self.syntax),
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
    records: Records<Source>,
    /// The line on which the last row that was not blank ended.
    last_line: u64,
    /// How many cells that row had.
    last_width: usize,
}

impl<Source: BufRead> Rows for DelimitedRows<'_, Source> {
    fn read(&mut self, row: &mut Row) -> Result<bool> {
        loop {
            row.line = self.records.lines_read + 1;
            match self.records.read(&mut row.fields).map_err(io_problem)? {
                Outcome::Record => {}
                Outcome::UnclosedQuote => return Err(unclosed_quote(row.line)),
                Outcome::End => return Ok(false),
            }
            let is_separator_line = row.line == 1 && self.grid.has_separator_line;
            if row.fields.is_blank() || is_separator_line {
                continue;
            }
            let end_line = self.records.lines_read;
            if end_line > row.line {
                self.check_quotes(row)?;
            }
            row.blanks_before = row.line - self.last_line - 1;
            self.last_line = end_line;
            self.last_width = row.fields.len();
            return Ok(true);
        }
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
