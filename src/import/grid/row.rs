//! A row as a text file or a sheet gives it.

use std::ops::Range;

use csv::StringRecord;

use crate::import::Result;
use crate::import::cell::Cell;

/// Rows that can be read again from the top.
pub trait Grid: Sync {
    fn rows(&self) -> Result<Box<dyn Rows + Send + '_>>;

    /// Whether a row's length means something, as in a text file.
    fn is_delimited(&self) -> bool;
}

pub trait Rows {
    /// Fills `row` with the next one that is not blank, if there is one.
    fn read(&mut self, row: &mut Row) -> Result<bool>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Written,
    /// A workbook's own number or date.
    Typed,
    /// Covered by a merged cell to its left.
    Continued,
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// As an editor or a spreadsheet numbers it.
    pub line: u64,
    pub blanks_before: u64,
    pub fields: StringRecord,
    /// Empty for a text file.
    pub origins: Vec<Origin>,
    /// Set by [`Self::classify`].
    pub cells: Vec<Cell>,
    /// Where each cell is in the fields, once it is trimmed.
    places: Vec<Range<usize>>,
}

impl Row {
    pub fn classify(&mut self) {
        self.cells.clear();
        self.places.clear();
        let all = self.fields.as_slice();
        for (index, field) in self.fields.iter().enumerate() {
            let (text, is_typed) = (
                tidied(field),
                self.origins.get(index) == Some(&Origin::Typed),
            );
            let start = text.as_ptr().addr() - all.as_ptr().addr();
            self.places.push(start..start + text.len());
            self.cells.push(Cell::read(text, is_typed));
        }
    }

    #[inline]
    pub fn text(&self, index: usize) -> &str {
        self.places
            .get(index)
            .and_then(|place| self.fields.as_slice().get(place.clone()))
            .unwrap_or_default()
    }

    #[inline]
    pub fn cell(&self, index: usize) -> Cell {
        self.cells.get(index).copied().unwrap_or(Cell::Empty)
    }

    /// The positions of the cells that hold something.
    pub fn filled(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.cells
            .iter()
            .enumerate()
            .filter(|(_, cell)| !matches!(cell, Cell::Empty))
            .map(|(index, _)| index)
    }

    pub fn count(&self) -> usize {
        self.filled().count()
    }

    /// Up to its last filled cell.
    pub fn span(&self) -> usize {
        self.filled().next_back().map_or(0, |last| last + 1)
    }

    pub fn first_text(&self) -> &str {
        self.filled().next().map_or("", |index| self.text(index))
    }

    /// To quote it in a remark.
    pub fn quote(&self) -> String {
        self.filled()
            .take(6)
            .map(|index| self.text(index))
            .collect::<Vec<_>>()
            .join(" | ")
    }
}

#[inline]
fn tidied(field: &str) -> &str {
    let is_plain = |byte: Option<&u8>| {
        byte.is_some_and(|byte| (byte.is_ascii_graphic() && *byte != b'=') || *byte == 0xc3)
    };
    if is_plain(field.as_bytes().first()) && is_plain(field.as_bytes().last()) {
        return field;
    }
    let text = field.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
    // How exports keep a spreadsheet from dropping leading zeros.
    text.strip_prefix("=\"")
        .and_then(|rest| rest.strip_suffix('"'))
        .filter(|code| !code.contains('"'))
        .unwrap_or(text)
}
