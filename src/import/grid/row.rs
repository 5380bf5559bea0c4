//! A row as a text file or a sheet gives it.

use std::ops::{Range, RangeInclusive};

use super::fields::Fields;
use crate::domain::Remark;
use crate::import::Result;
use crate::import::cell::{ACCENTED_LETTER_START, Cell, Origin};
use crate::import::problem::check_width;
use crate::language::lexicon::WordList;

/// How many rows are looked at to find the header.
const HEAD_ROWS: usize = 100;
const QUOTED_CELLS: usize = 6;

/// Rows that can be read again from the top.
pub trait Grid: Sync {
    fn rows(&self) -> Result<Box<dyn Rows + Send + '_>>;

    /// Whether a row's length means something, as it does in a text file.
    fn is_delimited(&self) -> bool;

    fn separator(&self) -> Option<u8>;

    /// How far to the right a row may reach, under that limit on columns. A sheet has been checked as a whole.
    fn max_width(&self, max_columns: usize) -> usize {
        max_columns
    }

    /// Whether its workbook counts days from 1904, and not from 1900.
    fn counts_from_1904(&self) -> bool {
        false
    }

    /// Whether a format shows its numbers in thousands or millions, so that they are not in the unit of its title.
    fn has_scaled_numbers(&self) -> bool {
        false
    }

    /// What it noticed about itself while its rows were read. Some of these may have a count of zero.
    fn remarks(&self) -> Vec<Remark>;
}

pub trait Rows {
    /// Fills `row` with the next one that is not blank, and returns whether there was one.
    fn read(&mut self, row: &mut Row) -> Result<bool>;
}

/// The first rows from the start of `lines` on, with their cells classified. They reach at least to its end.
pub fn head(grid: &dyn Grid, lines: RangeInclusive<u64>, max_columns: usize) -> Result<Vec<Row>> {
    let mut rows = grid.rows()?;
    let mut row = Row::default();
    let mut head = Vec::new();
    while (head.len() < HEAD_ROWS || row.line < *lines.end()) && rows.read(&mut row)? {
        if row.line >= *lines.start() {
            row.classify();
            check_width(row.width(), grid.max_width(max_columns))?;
            head.push(row.clone());
        }
    }
    Ok(head)
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// As an editor or a spreadsheet numbers it.
    pub line: u64,
    pub blanks_before: u64,
    pub fields: Fields,
    /// Empty for a text file.
    pub origins: Vec<Origin>,
    pub style: RowStyle,
    /// Set by [`Self::classify`].
    pub cells: Vec<Cell>,
    /// Where the trimmed text of each cell is in the fields.
    text_ranges: Vec<Range<usize>>,
    filled_count: usize,
}

/// What a workbook shows of a row's place among the others.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RowStyle {
    pub outline_level: u8,
    /// That of its first text.
    pub indent: u8,
    pub is_bold: bool,
    pub formula: Option<RowFormula>,
}

/// How one of a row's figures is worked out from other rows of the same column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RowFormula {
    Other,
    Sum,
}

/// A cell that a row takes from another, such as the name of its group.
#[derive(Clone)]
pub struct Label {
    pub column: usize,
    pub text: String,
    pub cell: Cell,
}

impl Row {
    pub fn label(&self, column: usize) -> Label {
        Label {
            column,
            text: self.text(column).into(),
            cell: *self.cell(column),
        }
    }

    pub fn with_labels<'a>(&'a self, labels: impl IntoIterator<Item = &'a Label>) -> Self {
        let mut cells = self.cells.clone();
        let mut texts: Vec<_> = (0..cells.len()).map(|index| self.text(index)).collect();
        for label in labels {
            let width = cells.len().max(label.column + 1);
            cells.resize(width, Cell::Empty);
            texts.resize(width, "");
            cells[label.column] = label.cell;
            texts[label.column] = &label.text;
        }
        let fields = Fields::from_iter(texts);
        Self {
            line: self.line,
            text_ranges: fields.ranges().collect(),
            filled_count: fields.iter().filter(|field| !field.is_empty()).count(),
            fields,
            cells,
            ..Self::default()
        }
    }

    pub fn is_empty_at(&self, index: usize) -> bool {
        matches!(self.cell(index), Cell::Empty)
    }

    pub fn has_date(&self) -> bool {
        self.cells
            .iter()
            .any(|cell| matches!(cell, Cell::Moment(_)))
    }

    pub fn classify(&mut self) {
        self.cells.resize(self.fields.len(), Cell::Empty);
        self.text_ranges.resize(self.fields.len(), 0..0);
        let joined = self.fields.joined();
        let mut filled_count = 0;
        let mut origins = self.origins.iter();
        let targets = self.cells.iter_mut().zip(&mut self.text_ranges);
        for (field, (cell, text_range)) in self.fields.iter().zip(targets) {
            let text = trim_field(field);
            let start = text.as_ptr().addr() - joined.as_ptr().addr();
            *text_range = start..start + text.len();
            cell.set(text, *origins.next().unwrap_or(&Origin::Text));
            filled_count += usize::from(!text.is_empty());
        }
        self.filled_count = filled_count;
    }

    #[inline]
    pub fn text(&self, index: usize) -> &str {
        let range = self.text_ranges.get(index);
        range
            .and_then(|range| self.fields.joined().get(range.clone()))
            .unwrap_or_default()
    }

    /// In bytes. It is quicker than asking for the text.
    #[inline]
    pub fn text_length(&self, index: usize) -> usize {
        self.text_ranges
            .get(index)
            .map_or(0, |range| range.end - range.start)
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
        self.filled_count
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
    let is_plain = |byte: u8| byte.is_ascii_graphic() && byte != b'=';
    match *field.as_bytes() {
        [first, .., last]
            if (is_plain(first) || first == ACCENTED_LETTER_START) && is_plain(last) =>
        {
            field
        }
        [only] if is_plain(only) => field,
        [] => field,
        _ => trim_unusual_field(field),
    }
}

#[inline(never)]
fn trim_unusual_field(field: &str) -> &str {
    let text = field.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}');
    // Exports write `="01400"` to keep a spreadsheet from dropping leading zeros.
    text.strip_prefix("=\"")
        .and_then(|rest| rest.strip_suffix('"'))
        .filter(|code| !code.contains('"'))
        .unwrap_or(text)
}
