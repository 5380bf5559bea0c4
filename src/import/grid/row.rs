//! A row as a text file or a sheet gives it.

use std::ops::Range;

use csv::StringRecord;

use crate::domain::Remark;
use crate::import::Result;
use crate::import::cell::{ACCENTED_LETTER_START, Cell, Origin};
use crate::language::lexicon::WordList;

const QUOTED_CELLS: usize = 6;

/// Rows that can be read again from the top.
pub trait Grid: Sync {
    fn rows(&self) -> Result<Box<dyn Rows + Send + '_>>;

    /// Whether a row's length means something, as it does in a text file.
    fn is_delimited(&self) -> bool;

    fn separator(&self) -> Option<u8>;

    /// What it noticed about itself while its rows were read. Some of these may have a count of zero.
    fn remarks(&self) -> Vec<Remark>;
}

pub trait Rows {
    /// Fills `row` with the next one that is not blank, and returns whether there was one.
    fn read(&mut self, row: &mut Row) -> Result<bool>;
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
    /// Where the trimmed text of each cell is in the fields.
    text_ranges: Vec<Range<usize>>,
}

impl Row {
    pub fn classify(&mut self) {
        self.cells.clear();
        self.text_ranges.clear();
        let all_fields = self.fields.as_slice();
        for (index, field) in self.fields.iter().enumerate() {
            let text = trim_field(field);
            let start = text.as_ptr().addr() - all_fields.as_ptr().addr();
            self.text_ranges.push(start..start + text.len());
            self.cells.push(Cell::read(text, self.origin(index)));
        }
    }

    #[inline]
    pub fn text(&self, index: usize) -> &str {
        let range = self.text_ranges.get(index);
        range
            .and_then(|range| self.fields.as_slice().get(range.clone()))
            .unwrap_or_default()
    }

    #[inline]
    pub fn cell(&self, index: usize) -> &Cell {
        self.cells.get(index).unwrap_or(&Cell::Empty)
    }

    #[inline]
    pub fn origin(&self, index: usize) -> Origin {
        self.origins.get(index).copied().unwrap_or(Origin::Text)
    }

    pub fn has_merged_cells(&self) -> bool {
        self.origins.contains(&Origin::Merged)
    }

    /// The positions of the cells that hold something.
    pub fn filled(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.cells.len()).filter(|&index| !matches!(self.cells[index], Cell::Empty))
    }

    pub fn filled_count(&self) -> usize {
        self.filled().count()
    }

    /// The number of cells up to the last one that is filled.
    pub fn width(&self) -> usize {
        self.filled().next_back().map_or(0, |last| last + 1)
    }

    pub fn first_text(&self) -> &str {
        self.filled().next().map_or("", |index| self.text(index))
    }

    /// Whether it is a comment, or a note such as « Source : INSEE ».
    pub fn is_note(&self) -> bool {
        if self.filled_count() > 2 {
            return false;
        }
        let text = self.first_text().to_lowercase();
        text.ends_with(':')
            || text.starts_with("# ")
            || text.starts_with("* ")
            || has_footnote_label(&text)
    }

    /// Its first cells, to quote in a remark.
    pub fn excerpt(&self) -> String {
        let texts: Vec<_> = self
            .filled()
            .take(QUOTED_CELLS)
            .map(|index| self.text(index))
            .collect();
        texts.join(" | ")
    }
}

/// The label may be in the plural.
fn has_footnote_label(text: &str) -> bool {
    let labels = WordList::FootnoteLabel.words().iter();
    labels
        .filter_map(|label| text.strip_prefix(label))
        .any(|rest| {
            rest.trim_start_matches(['s', ' ', '\u{a0}'])
                .starts_with(':')
        })
}

#[inline]
fn trim_field(field: &str) -> &str {
    // Most fields need no trimming, and their first and last bytes are enough to tell.
    let is_plain =
        |byte: &u8| (byte.is_ascii_graphic() && *byte != b'=') || *byte == ACCENTED_LETTER_START;
    let bytes = field.as_bytes();
    if bytes.first().is_some_and(is_plain) && bytes.last().is_some_and(is_plain) {
        return field;
    }
    let text = field.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
    // Exports write `="01400"` to keep a spreadsheet from dropping leading zeros.
    text.strip_prefix("=\"")
        .and_then(|rest| rest.strip_suffix('"'))
        .filter(|code| !code.contains('"'))
        .unwrap_or(text)
}
