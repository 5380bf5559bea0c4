//! A sheet's cells, written out as text so that they are read as those of a text file are.

use std::collections::{BTreeMap, btree_map};

use calamine::{Data, Dimensions, ExcelDateTime};

use super::Result;
use super::cell::Cell;
use super::grid::{Grid, Origin, Row, Rows};
use crate::domain::{Remark, RemarkKind};

/// How many cells all the merges of a sheet may fill, whatever they claim to cover.
const MERGED_CELLS: usize = 5_000_000;
const MERGED_WIDTH: u32 = 100;
const SENTENCE_BYTES: usize = 60;

/// In the order of their columns.
type Cells = Vec<(u32, Origin, String)>;

pub struct Sheet {
    rows: BTreeMap<u32, Cells>,
    covered: usize,
    pub unsaved_formulas: Remark,
    pub errors: Remark,
    pub merged: Remark,
    pub merged_numbers: Remark,
    pub merged_amounts: Remark,
}

impl Sheet {
    pub fn new() -> Self {
        use RemarkKind::{ErrorCells, MergedAmounts, MergedCells, MergedNumbers, UnsavedFormulas};
        let [
            unsaved_formulas,
            errors,
            merged,
            merged_numbers,
            merged_amounts,
        ] = [
            UnsavedFormulas,
            ErrorCells,
            MergedCells,
            MergedNumbers,
            MergedAmounts,
        ]
        .map(|kind| Remark::new(kind, ""));
        Self {
            rows: BTreeMap::new(),
            covered: 0,
            unsaved_formulas,
            errors,
            merged,
            merged_numbers,
            merged_amounts,
        }
    }

    pub fn set(&mut self, (row, column): (u32, u32), value: &Data) {
        let (origin, text) = match value {
            Data::Empty => return,
            Data::String(text) if text.trim().is_empty() => return,
            Data::String(text) => (
                Origin::Written,
                text.replace("_x000D_", "").replace("\r\n", "\n"),
            ),
            Data::Float(number) if *number != 0.0 && !(1e-15..1e30).contains(&number.abs()) => {
                (Origin::Typed, format!("{number:e}"))
            }
            Data::DateTime(moment) => (Origin::Typed, written(moment)),
            Data::DurationIso(span) => (
                Origin::Typed,
                span.parse()
                    .map_or(span.clone(), |span: jiff::SignedDuration| {
                        clock(span.as_secs())
                    }),
            ),
            Data::Error(error) => {
                self.errors.add(u64::from(row) + 1, &error.to_string());
                (Origin::Written, String::new())
            }
            other => (Origin::Typed, other.to_string()),
        };
        put(self.rows.entry(row).or_default(), (column, origin, text));
    }

    /// A label that is merged down its rows belongs to each. An amount does not, or it would be counted many times.
    pub fn merge(
        &mut self,
        &Dimensions {
            start: (top, left),
            end: (bottom, right),
        }: &Dimensions,
    ) {
        let Some(first) = self
            .rows
            .get_mut(&top)
            .filter(|_| top <= bottom && self.covered < MERGED_CELLS)
        else {
            return;
        };
        let Ok(place) = first.binary_search_by_key(&left, |cell| cell.0) else {
            return;
        };
        let cell = first[place].clone();
        for column in left.saturating_add(1)..=right.min(left.saturating_add(MERGED_WIDTH)) {
            put(first, (column, Origin::Continued, String::new()));
            self.covered += 1;
        }
        let (remark, is_label) = match Cell::read(&cell.2, cell.1 == Origin::Typed) {
            _ if bottom == top => return,
            // A year, or the number of an order.
            Cell::Number(number) if place == 0 && number.whole().is_some() => {
                (&mut self.merged_numbers, true)
            }
            Cell::Number(_) => (&mut self.merged_amounts, false),
            _ => (&mut self.merged, true),
        };
        remark.add(u64::from(top) + 1, &cell.2);
        if is_label {
            for (_, cells) in self.rows.range_mut(top + 1..=bottom) {
                put(cells, cell.clone());
                self.covered += 1 + cell.2.len() / 32;
            }
        }
    }

    pub fn width(&self) -> usize {
        self.rows
            .values()
            .filter_map(|cells| cells.iter().rfind(|cell| !cell.2.is_empty()))
            .map(|cell| cell.0 as usize + 1)
            .max()
            .unwrap_or(0)
    }

    /// Notes and definitions: a text here and there, and hardly ever two on a row.
    pub fn is_prose(&self) -> bool {
        let filled = |cells: &Cells| cells.iter().filter(|cell| !cell.2.is_empty()).count();
        let cells = || {
            self.rows
                .values()
                .flatten()
                .filter(|cell| !cell.2.is_empty())
        };
        let is_scattered =
            cells().any(|cell| cells().next().is_some_and(|first| first.0 != cell.0));
        let has_sentences =
            cells().filter(|cell| cell.2.len() > SENTENCE_BYTES).count() * 4 > self.rows.len();
        self.rows.len() < 200
            && self.rows.values().filter(|cells| filled(cells) > 1).count() * 5 < self.rows.len()
            && cells().filter(|cell| cell.1 == Origin::Typed).count() < 2
            && (is_scattered || has_sentences)
    }
}

/// A cell that has a value keeps it.
fn put(cells: &mut Cells, cell: (u32, Origin, String)) {
    if let Err(place) = cells.binary_search_by_key(&cell.0, |other| other.0) {
        cells.insert(place, cell);
    }
}

fn written(moment: &ExcelDateTime) -> String {
    if moment.is_duration() || moment.as_f64() < 1.0 {
        return clock((moment.as_f64() * 86_400.0).round() as i64);
    } else if moment.as_f64() > 2_958_465.0 {
        // Past the year 9999.
        return moment.as_f64().to_string();
    }
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, 0) => format!("{year:04}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, milli) => {
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
    }
}

fn clock(seconds: i64) -> String {
    let (sign, seconds) = (if seconds < 0 { "-" } else { "" }, seconds.unsigned_abs());
    format!(
        "{sign}{:02}:{:02}:{:02}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    )
}

impl Grid for Sheet {
    fn rows(&self) -> Result<Box<dyn Rows + Send + '_>> {
        Ok(Box::new(Lines {
            rows: self.rows.iter(),
            last_line: 0,
        }))
    }

    fn is_delimited(&self) -> bool {
        false
    }
}

struct Lines<'a> {
    rows: btree_map::Iter<'a, u32, Cells>,
    last_line: u64,
}

impl Rows for Lines<'_> {
    fn read(&mut self, row: &mut Row) -> Result<bool> {
        let Some((index, cells)) = self
            .rows
            .find(|(_, cells)| cells.iter().any(|cell| !cell.2.is_empty()))
        else {
            return Ok(false);
        };
        row.line = u64::from(*index) + 1;
        row.blanks_before = row.line - std::mem::replace(&mut self.last_line, row.line) - 1;
        row.fields.clear();
        row.origins.clear();
        for (column, origin, text) in cells.iter().filter(|cell| cell.0 < 1 << 16) {
            while row.origins.len() < *column as usize {
                row.fields.push_field("");
                row.origins.push(Origin::Written);
            }
            row.fields.push_field(text);
            row.origins.push(*origin);
        }
        Ok(true)
    }
}
