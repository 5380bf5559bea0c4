//! Finds the tables that stand side by side, with an empty column between them.

use std::ops::Range;

use super::classes::Class;
use super::layout::{Givens, Layout};
use super::row::{Grid, Row, Rows, head};
use crate::domain::Remark;
use crate::import::Result;

/// More blocks than this are the groups of columns of one wide table.
const MAX_BLOCKS: usize = 20;

/// Some columns of a grid, which are read as a grid of their own.
pub struct Block<'a> {
    grid: &'a dyn Grid,
    columns: Range<usize>,
    /// Its title, or else the name of one of its columns.
    pub name: String,
}

/// What the first rows of a block look like.
struct Sketch {
    layout: Layout,
    has_holes: bool,
}

/// None if the grid holds one table across.
pub fn find(grid: &dyn Grid, max_columns: usize) -> Result<Vec<Block<'_>>> {
    let rows = head(grid, 0..=0, max_columns)?;
    let width = rows.iter().map(Row::width).max().unwrap_or(0);
    let is_used = |column: usize| rows.iter().any(|row| !row.is_empty_at(column));
    let starts =
        (0..width).filter(|&column| is_used(column) && (column == 0 || !is_used(column - 1)));
    let starts: Vec<_> = starts.collect();
    if !(2..=MAX_BLOCKS).contains(&starts.len()) {
        return Ok(Vec::new());
    }

    let mut blocks: Vec<Block> = Vec::new();
    let mut first = None;
    let ends = starts[1..].iter().copied().chain([usize::MAX]);
    for (start, end) in starts.iter().copied().zip(ends) {
        let mut block = Block {
            grid,
            columns: start..end,
            name: String::new(),
        };
        let sketch = Sketch::of(&block, max_columns)?;
        let is_free = |name: &&str| blocks.iter().all(|other| other.name != *name);
        block.name = sketch
            .names()
            .find(is_free)
            .map_or((blocks.len() + 1).to_string(), String::from);
        match (&first, blocks.last_mut()) {
            (Some(first), Some(last)) if !sketch.stands_apart_from(first) => last.columns.end = end,
            _ => blocks.push(block),
        }
        first.get_or_insert(sketch);
    }
    if blocks.len() == 1 {
        blocks.clear();
    }
    Ok(blocks)
}

impl Sketch {
    fn of(block: &Block, max_columns: usize) -> Result<Self> {
        let rows = head(block, 0..=0, max_columns)?;
        let layout = Layout::find(&rows, Givens::default());
        let mut records = rows
            .iter()
            .filter(|row| row.line > layout.first_data_line && row.filled_count() > 1);
        Ok(Self {
            has_holes: records.any(|row| {
                row.blanks_before > 0 && layout.classes.fit(row).clashes == 0 && row.has_date()
            }),
            layout,
        })
    }

    fn title(&self) -> Option<&str> {
        let title = self
            .layout
            .titles
            .last()
            .filter(|row| row.filled_count() == 1);
        title.map(Row::first_text)
    }

    /// What it could be called, the best first.
    fn names(&self) -> impl Iterator<Item = &str> {
        let columns = self.layout.names.iter().map(String::as_str);
        self.title()
            .into_iter()
            .chain(columns)
            .filter(|name| !name.is_empty())
    }

    fn is_a_table(&self) -> bool {
        self.layout.names.len() > 1 && !self.has_holes
    }

    /// An empty column may also just space out the columns of one table. Those after it then name nothing.
    fn stands_apart_from(&self, first: &Self) -> bool {
        let has_figures = |sketch: &Self| sketch.layout.classes.columns.contains(&Class::Number);
        let has_labels = self.layout.classes.get(0) == Class::Text;
        let has_same_start = self.layout.names.first() == first.layout.names.first()
            && !self.layout.roles.measures.contains(&0);
        let have_titles = self.title().is_some() && first.title().is_some();
        self.is_a_table()
            && first.is_a_table()
            && (has_same_start
                || (has_labels && has_figures(self) && has_figures(first))
                || (have_titles && self.layout.classes.get(0) != Class::Number))
    }
}

impl Grid for Block<'_> {
    fn rows(&self) -> Result<Box<dyn Rows + Send + '_>> {
        Ok(Box::new(BlockRows {
            rows: self.grid.rows()?,
            columns: self.columns.clone(),
            whole: Row::default(),
        }))
    }

    /// The shorter table leaves its rows short.
    fn is_delimited(&self) -> bool {
        false
    }

    fn separator(&self) -> Option<u8> {
        self.grid.separator()
    }

    fn max_width(&self, max_columns: usize) -> usize {
        self.grid.max_width(max_columns)
    }

    fn counts_from_1904(&self) -> bool {
        self.grid.counts_from_1904()
    }

    fn has_scaled_numbers(&self) -> bool {
        self.grid.has_scaled_numbers()
    }

    /// They go with the table that the blocks make together.
    fn remarks(&self) -> Vec<Remark> {
        Vec::new()
    }
}

struct BlockRows<'a> {
    rows: Box<dyn Rows + Send + 'a>,
    columns: Range<usize>,
    whole: Row,
}

impl Rows for BlockRows<'_> {
    /// The style of a whole row may be that of the other table, so it is dropped.
    fn read(&mut self, row: &mut Row) -> Result<bool> {
        let (start, count) = (self.columns.start, self.columns.len());
        row.blanks_before = 0;
        while self.rows.read(&mut self.whole)? {
            let whole = &self.whole;
            row.blanks_before += whole.blanks_before;
            row.fields = whole.fields.iter().skip(start).take(count).collect();
            if !row.fields.is_blank() {
                row.line = whole.line;
                row.origins = whole
                    .origins
                    .iter()
                    .copied()
                    .skip(start)
                    .take(count)
                    .collect();
                return Ok(true);
            }
            row.blanks_before += 1;
        }
        Ok(false)
    }
}
