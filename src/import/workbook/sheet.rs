//! A sheet's cells, written out as text so that they are read as those of a text file are.

use std::collections::{BTreeMap, HashSet, btree_map};
use std::ops::Range;

use calamine::{Data, Dimensions, ExcelDateTime};
use jiff::SignedDuration;

use super::number_format::NumberFormat;
use crate::domain::{Remark, RemarkKind};
use crate::import::Result;
use crate::import::cell::{Cell, Origin, SECONDS_PER_DAY, Unit};
use crate::import::grid::{Grid, Row, RowStyle, Rows};
use crate::import::problem::check_width;

/// How many cells all the merges of a sheet may fill, whatever they claim to cover.
const MAX_MERGED_CELLS: usize = 5_000_000;
/// A long text that is copied counts as one more cell for every so many bytes.
const BYTES_PER_MERGED_CELL: usize = 32;
const MAX_MERGED_WIDTH: u32 = 100;
const MAX_PADDED_DIGITS: usize = 30;
const MAX_COLUMNS: u32 = 1 << 16;
/// A longer cell is taken for a sentence.
const SENTENCE_BYTES: usize = 60;
/// A row costs as much as its last cell is far to the right, so only this many may reach past the limit on columns.
const MAX_ROWS_WITH_STRAYS: usize = 100;
const MAX_PROSE_ROWS: usize = 200;
/// Numbers outside this range are written with an exponent.
const PLAIN_MAGNITUDES: Range<f64> = 1e-15..1e30;
/// The last day of the year 9999, as a spreadsheet counts days.
const LAST_SERIAL_DAY: f64 = 2_958_465.0;

#[derive(Clone)]
struct SheetCell {
    column: u32,
    origin: Origin,
    text: String,
}

impl SheetCell {
    fn is_filled(&self) -> bool {
        !self.text.is_empty()
    }

    fn is_number(&self) -> bool {
        self.origin == Origin::Typed && self.text.parse::<f64>().is_ok()
    }

    fn format(&mut self, format: NumberFormat) {
        if let Some(unit) = format.unit {
            self.origin = Origin::Formatted(unit);
            // A column that mixes currencies stays text, and must still show them.
            if unit != Unit::Fraction {
                self.text = format!("{} {}", self.text, unit.symbol());
            }
        } else if self.text.len() < format.min_digits && self.text.parse::<u64>().is_ok() {
            self.origin = Origin::Text;
            self.text = format!(
                "{:0>1$}",
                self.text,
                format.min_digits.min(MAX_PADDED_DIGITS)
            );
        }
    }
}

pub struct Sheet {
    /// By row, counted from 0. The cells of a row are in the order of their columns.
    rows: BTreeMap<u32, Vec<SheetCell>>,
    /// Only for the rows that have one.
    styles: BTreeMap<u32, RowStyle>,
    pub counts_from_1904: bool,
    has_scaled_numbers: bool,
    cells_filled_by_merges: usize,
    unsaved_formulas: Remark,
    errors: Remark,
    merged_labels: Remark,
    merged_numbers: Remark,
    merged_amounts: Remark,
}

impl Sheet {
    pub fn new() -> Self {
        Self {
            rows: BTreeMap::new(),
            styles: BTreeMap::new(),
            counts_from_1904: false,
            has_scaled_numbers: false,
            cells_filled_by_merges: 0,
            unsaved_formulas: Remark::new(RemarkKind::UnsavedFormulas, ""),
            errors: Remark::new(RemarkKind::ErrorCells, ""),
            merged_labels: Remark::new(RemarkKind::MergedCells, ""),
            merged_numbers: Remark::new(RemarkKind::MergedNumbers, ""),
            merged_amounts: Remark::new(RemarkKind::MergedAmounts, ""),
        }
    }

    pub fn set(&mut self, row: u32, column: u32, value: &Data) {
        let (origin, text) = match value {
            Data::Empty => return,
            Data::String(text) if text.trim().is_empty() => return,
            // `_x000D_` is how xlsx escapes a carriage return.
            Data::String(text) => (
                Origin::Text,
                text.replace("_x000D_", "").replace("\r\n", "\n"),
            ),
            Data::Error(error) => {
                self.errors.add(line_of(row), &error.to_string());
                (Origin::Text, String::new())
            }
            Data::DateTime(moment) if moment.is_duration() => {
                (Origin::Formatted(Unit::Hour), date_text(moment))
            }
            typed => (Origin::Typed, typed_text(typed)),
        };
        insert_if_vacant(
            self.rows.entry(row).or_default(),
            SheetCell {
                column,
                origin,
                text,
            },
        );
    }

    pub fn style_mut(&mut self, row: u32) -> &mut RowStyle {
        self.styles.entry(row).or_default()
    }

    /// Whether a cell is the first of its row to hold something.
    pub fn begins_row(&self, row: u32, column: u32) -> bool {
        let first = self.rows.get(&row).and_then(|cells| filled(cells).next());
        first.is_some_and(|cell| cell.column == column)
    }

    /// Applies a format to the numbers among some cells.
    pub fn format(&mut self, cells: Dimensions, format: NumberFormat) {
        let (top, left) = cells.start;
        let (bottom, right) = cells.end;
        for (_, row) in self.rows.range_mut(top..=bottom) {
            let first = row.partition_point(|cell| cell.column < left);
            let covered = row[first..]
                .iter_mut()
                .take_while(|cell| cell.column <= right);
            for cell in covered.filter(|cell| cell.is_number()) {
                cell.format(format);
                self.has_scaled_numbers |= format.is_scaled;
            }
        }
    }

    pub fn add_unsaved_formula(&mut self, row: u32) {
        self.unsaved_formulas.add(line_of(row), "");
    }

    /// A label that is merged down its rows belongs to each. An amount does not, or it would be counted many times.
    pub fn merge(&mut self, range: Dimensions) {
        let (top, left) = range.start;
        let (bottom, right) = range.end;
        if top > bottom || self.cells_filled_by_merges >= MAX_MERGED_CELLS {
            return;
        }
        let Some(top_row) = self.rows.get_mut(&top) else {
            return;
        };
        let Ok(index) = top_row.binary_search_by_key(&left, |cell| cell.column) else {
            return;
        };
        let cell = top_row[index].clone();
        let last_column = right.min(left.saturating_add(MAX_MERGED_WIDTH));
        for column in left.saturating_add(1)..=last_column {
            insert_if_vacant(
                top_row,
                SheetCell {
                    column,
                    origin: Origin::Merged,
                    text: String::new(),
                },
            );
            self.cells_filled_by_merges += 1;
        }
        if bottom == top {
            return;
        }
        match Cell::read(&cell.text, cell.origin) {
            // A whole number that begins its row is a label too: a year, or the number of an order.
            Cell::Number(number) if index == 0 && number.whole().is_some() => {
                self.merged_numbers.add(line_of(top), &cell.text);
            }
            Cell::Number(_) => {
                self.merged_amounts.add(line_of(top), &cell.text);
                return;
            }
            _ => self.merged_labels.add(line_of(top), &cell.text),
        }
        for (_, row) in self.rows.range_mut(top + 1..=bottom) {
            insert_if_vacant(row, cell.clone());
            self.cells_filled_by_merges += 1 + cell.text.len() / BYTES_PER_MERGED_CELL;
        }
    }

    /// A few stray cells far to the right count only for their own columns, and not for the empty ones between.
    pub fn check_width(&self, max_columns: usize) -> Result<()> {
        let is_beyond = |cell: &SheetCell| cell.column as usize >= max_columns;
        let rows_beyond = self
            .rows
            .values()
            .filter(|row| filled(row).next_back().is_some_and(is_beyond));
        match rows_beyond.count() {
            0 => Ok(()),
            1..=MAX_ROWS_WITH_STRAYS => {
                let cells = self.rows.values().flat_map(|row| filled(row));
                let columns: HashSet<_> = cells.map(|cell| cell.column).collect();
                check_width(columns.len(), max_columns)
            }
            _ => check_width(self.width(), max_columns),
        }
    }

    pub fn width(&self) -> usize {
        let last_cells = self.rows.values().filter_map(|row| filled(row).next_back());
        last_cells
            .map(|cell| cell.column as usize + 1)
            .max()
            .unwrap_or(0)
    }

    /// Whether it holds notes and definitions: a text here and there, and hardly ever two on a row.
    pub fn is_prose(&self) -> bool {
        let height = self.rows.len();
        if height >= MAX_PROSE_ROWS {
            return false;
        }
        let cells: Vec<_> = self.rows.values().flat_map(|row| filled(row)).collect();
        let wide_rows = self
            .rows
            .values()
            .filter(|row| filled(row).count() > 1)
            .count();
        let typed_values = cells
            .iter()
            .filter(|cell| cell.origin != Origin::Text)
            .count();
        let sentences = cells
            .iter()
            .filter(|cell| cell.text.len() > SENTENCE_BYTES)
            .count();
        let is_scattered = cells.iter().any(|cell| cell.column != cells[0].column);
        wide_rows * 5 < height && typed_values < 2 && (is_scattered || sentences * 4 > height)
    }
}

/// A row's number as a spreadsheet shows it.
fn line_of(row: u32) -> u64 {
    u64::from(row) + 1
}

fn filled(row: &[SheetCell]) -> impl DoubleEndedIterator<Item = &SheetCell> {
    row.iter().filter(|cell| cell.is_filled())
}

fn insert_if_vacant(row: &mut Vec<SheetCell>, cell: SheetCell) {
    if let Err(index) = row.binary_search_by_key(&cell.column, |other| other.column) {
        row.insert(index, cell);
    }
}

fn typed_text(value: &Data) -> String {
    match value {
        Data::Float(number) if *number != 0.0 && !PLAIN_MAGNITUDES.contains(&number.abs()) => {
            format!("{number:e}")
        }
        Data::DateTime(moment) => date_text(moment),
        Data::DurationIso(text) => match text.parse::<SignedDuration>() {
            Ok(duration) => clock_text(duration.as_secs()),
            Err(_) => text.clone(),
        },
        other => other.to_string(),
    }
}

fn date_text(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if moment.is_duration() || days < 1.0 {
        return clock_text((days * SECONDS_PER_DAY as f64).round() as i64);
    }
    if days > LAST_SERIAL_DAY {
        return days.to_string();
    }
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, 0) => format!("{year:04}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, milli) => {
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
    }
}

fn clock_text(seconds: i64) -> String {
    let sign = if seconds < 0 { "-" } else { "" };
    let seconds = seconds.unsigned_abs();
    format!(
        "{sign}{:02}:{:02}:{:02}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    )
}

impl Grid for Sheet {
    fn rows(&self) -> Result<Box<dyn Rows + Send + '_>> {
        Ok(Box::new(SheetRows {
            rows: self.rows.iter(),
            styles: &self.styles,
            last_line: 0,
        }))
    }

    fn is_delimited(&self) -> bool {
        false
    }

    fn separator(&self) -> Option<u8> {
        None
    }

    fn max_width(&self, _max_columns: usize) -> usize {
        MAX_COLUMNS as usize
    }

    fn counts_from_1904(&self) -> bool {
        self.counts_from_1904
    }

    fn has_scaled_numbers(&self) -> bool {
        self.has_scaled_numbers
    }

    fn remarks(&self) -> Vec<Remark> {
        vec![
            self.unsaved_formulas.clone(),
            self.errors.clone(),
            self.merged_labels.clone(),
            self.merged_numbers.clone(),
            self.merged_amounts.clone(),
        ]
    }
}

struct SheetRows<'a> {
    rows: btree_map::Iter<'a, u32, Vec<SheetCell>>,
    styles: &'a BTreeMap<u32, RowStyle>,
    last_line: u64,
}

impl Rows for SheetRows<'_> {
    fn read(&mut self, row: &mut Row) -> Result<bool> {
        let next = self
            .rows
            .find(|(_, cells)| cells.iter().any(SheetCell::is_filled));
        let Some((&index, cells)) = next else {
            return Ok(false);
        };
        row.line = line_of(index);
        row.blanks_before = row.line - self.last_line - 1;
        self.last_line = row.line;
        row.style = self.styles.get(&index).copied().unwrap_or_default();
        row.fields.clear();
        row.origins.clear();
        for cell in cells.iter().filter(|cell| cell.column < MAX_COLUMNS) {
            while row.origins.len() < cell.column as usize {
                row.fields.push("");
                row.origins.push(Origin::Text);
            }
            row.fields.push(&cell.text);
            row.origins.push(cell.origin);
        }
        Ok(true)
    }
}
