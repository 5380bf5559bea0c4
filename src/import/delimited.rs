//! CSV and its kin: finds the separator, and reads the rows.

use std::collections::HashMap;
use std::io::{Chain, Read};

use csv::{ReaderBuilder, StringRecord};
use parking_lot::Mutex;

use super::grid::{Grid, Row, Rows};
use super::text::{Decoded, TextFile};
use super::{Result, io_problem};
use crate::domain::{LoadProblem, LoadProblemKind, Remark, RemarkKind};

/// The likeliest first, when several fit as well.
const SEPARATORS: [u8; 4] = *b"\t;|,";
const HEAD_BYTES: u64 = 256 << 10;
const HEAD_ROWS: usize = 200;
/// Put after the last line. If it is not read as a row of its own, a quote was never closed.
const END: &str = "\n\0\n";

pub struct Delimited<'a> {
    file: &'a TextFile<'a>,
    /// `None` for a single column.
    pub separator: Option<u8>,
    has_separator_line: bool,
    escapes_with_backslash: bool,
    /// Cells that seem to have swallowed rows, in the latest reading.
    pub rows_in_cell: Mutex<Remark>,
}

impl<'a> Delimited<'a> {
    pub fn new(file: &'a TextFile<'a>, chosen: Option<char>) -> Result<Self> {
        let head = file.head(HEAD_BYTES)?;
        let first = head.lines().next().unwrap_or_default().trim_matches('"');
        let stated = first
            .get(..4)
            .filter(|start| start.eq_ignore_ascii_case("sep="))
            .and(first.as_bytes().get(4).copied());
        let stated = stated.filter(|mark| mark.is_ascii() && !mark.is_ascii_alphanumeric());
        let chosen = chosen.map(|mark| {
            let byte = u8::try_from(mark)
                .ok()
                .filter(|byte| byte.is_ascii() && !b"\"\n\r\0".contains(byte));
            byte.ok_or_else(|| {
                LoadProblem::new(LoadProblemKind::BadChoice, format!("separator = {mark:?}"))
            })
        });
        // `"C:\",` ends in a backslash that escapes nothing.
        let is_escape = |(at, _): (usize, &str)| {
            head[at + 2..]
                .bytes()
                .next()
                .is_some_and(|next| !b"\t;|,\n\"".contains(&next))
        };
        let escapes_with_backslash = head.match_indices("\\\"").any(is_escape);
        let separator = chosen
            .transpose()?
            .or(stated)
            .or_else(|| guess_separator(&head, escapes_with_backslash));
        let rows_in_cell = Remark::new(RemarkKind::RowsInCell, "").into();
        Ok(Self {
            file,
            separator,
            has_separator_line: stated.is_some(),
            escapes_with_backslash,
            rows_in_cell,
        })
    }
}

fn reader<Source: Read>(
    source: Source,
    separator: Option<u8>,
    escapes_with_backslash: bool,
) -> csv::Reader<Source> {
    let mut builder = ReaderBuilder::new();
    // The decoder lets no carriage return through, so as a separator it parts nothing.
    builder
        .delimiter(separator.unwrap_or(b'\r'))
        .terminator(csv::Terminator::Any(b'\n'));
    builder
        .escape(escapes_with_backslash.then_some(b'\\'))
        .has_headers(false)
        .flexible(true)
        .buffer_capacity(64 << 10);
    builder.from_reader(source)
}

fn guess_separator(head: &str, escapes_with_backslash: bool) -> Option<u8> {
    // Then any other separator that fits comes first.
    let is_decimal_comma =
        |around: &&[u8]| around[0].is_ascii_digit() && around[2].is_ascii_digit();
    let commas = || {
        head.as_bytes()
            .windows(3)
            .filter(|around| around[1] == b',')
    };
    let are_decimal_commas = commas().filter(is_decimal_comma).count() * 2 > commas().count()
        && head
            .lines()
            .take(HEAD_ROWS)
            .find(|line| line.contains(','))
            .is_some_and(|line| line.contains([';', '\t', '|']));
    let score = |separator: u8| {
        let records =
            reader(head.as_bytes(), Some(separator), escapes_with_backslash).into_records();
        let rows: Vec<_> = records
            .flatten()
            .filter(|row| !row.as_slice().trim().is_empty())
            .take(HEAD_ROWS)
            .collect();
        // Titles and footers are outside the rows that have the separator.
        let (first, last) = (
            rows.iter().position(|row| row.len() > 1)?,
            rows.iter().rposition(|row| row.len() > 1)?,
        );
        let mut widths = HashMap::<usize, usize>::new();
        rows[first..=last]
            .iter()
            .for_each(|row| *widths.entry(row.len()).or_default() += 1);
        let split = last + 1 - first - widths.remove(&1).unwrap_or(0);
        let is_usual = (split * 4 >= rows.len() && split * 3 >= (last + 1 - first) * 2)
            || (first == 0 && split * 2 > rows.len());
        // A lone name above `1,5` and `2,25` heads one column.
        let is_decimal = |row: &StringRecord| {
            row.len() <= 2
                && row.iter().all(|part| {
                    part.trim_matches(['-', '€', '%', ' '])
                        .parse::<u64>()
                        .is_ok()
                })
        };
        // So does one above `Dupont, Jean`.
        let is_name = |row: &StringRecord| {
            first == 1
                && !rows[0].as_slice().contains(' ')
                && row.len() <= 2
                && row.iter().skip(1).all(|part| part.starts_with(' '))
        };
        let is_one_column = separator == b','
            && first > 0
            && rows[first..]
                .iter()
                .all(|row| is_decimal(row) || is_name(row));
        (is_usual && !is_one_column && (split > 1 || first == 0)).then(|| {
            if separator == b',' && are_decimal_commas {
                0
            } else {
                split + widths.values().max().unwrap_or(&0)
            }
        })
    };
    SEPARATORS
        .into_iter()
        .rev()
        .filter_map(|separator| Some((score(separator)?, separator)))
        .max_by_key(|(score, _)| *score)
        .map(|(_, separator)| separator)
}

impl Grid for Delimited<'_> {
    fn rows(&self) -> Result<Box<dyn Rows + Send + '_>> {
        *self.rows_in_cell.lock() = Remark::new(RemarkKind::RowsInCell, "");
        let reader = reader(
            self.file.open()?.chain(END.as_bytes()),
            self.separator,
            self.escapes_with_backslash,
        );
        Ok(Box::new(Lines {
            format: self,
            reader,
            last_line: 0,
            last_width: 0,
        }))
    }

    fn is_delimited(&self) -> bool {
        true
    }
}

struct Lines<'a> {
    format: &'a Delimited<'a>,
    reader: csv::Reader<Chain<Decoded<'a>, &'static [u8]>>,
    /// Where the latest row that was not blank ended.
    last_line: u64,
    last_width: usize,
}

impl Rows for Lines<'_> {
    fn read(&mut self, row: &mut Row) -> Result<bool> {
        loop {
            let is_read = self
                .reader
                .read_record(&mut row.fields)
                .map_err(|error| match error.into_kind() {
                    csv::ErrorKind::Io(error) => io_problem(error),
                    other => LoadProblem::new(LoadProblemKind::Damaged, format!("{other:?}")),
                })?;
            let text = row.fields.as_slice();
            if !is_read || text == END.trim() {
                return Ok(false);
            }
            let end = self.reader.position().line() - 1;
            let breaks = if end > self.last_line + 1 {
                memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64
            } else {
                0
            };
            if text.ends_with(END) {
                return Err(LoadProblem::new(
                    LoadProblemKind::UnclosedQuote,
                    end + 1 - breaks,
                ));
            }
            row.line = end - breaks;
            if text.trim_start().is_empty() || (row.line == 1 && self.format.has_separator_line) {
                continue;
            }
            if breaks > 0 {
                self.check_quotes(row)?;
            }
            row.blanks_before = row.line - self.last_line - 1;
            (self.last_line, self.last_width) = (end, row.fields.len());
            return Ok(true);
        }
    }
}

impl Lines<'_> {
    /// A stray quote joins everything up to the next one into a cell, and the rows in between would be lost.
    fn check_quotes(&self, row: &Row) -> Result<()> {
        let Some(separator) = self
            .format
            .separator
            .map(char::from)
            .filter(|_| self.last_width > 1)
        else {
            return Ok(());
        };
        for cell in row.fields.iter().filter(|cell| cell.contains('\n')) {
            let is_whole_row = |line: &&str| line.matches(separator).count() + 1 == self.last_width;
            let inner_rows = cell.lines().skip(1).filter(is_whole_row).count();
            if row.fields.len() != self.last_width
                && cell.matches(separator).count() + 1 >= self.last_width
            {
                return Err(LoadProblem::new(LoadProblemKind::UnclosedQuote, row.line));
            } else if inner_rows > 0 && (self.last_width > 2 || inner_rows > 1) {
                self.format.rows_in_cell.lock().add(row.line, cell);
            }
        }
        Ok(())
    }
}
