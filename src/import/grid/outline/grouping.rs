//! Finds the rows whose figures are the sums of the rows before them. Given the rows in reverse, it finds those that
//! stand above their group.

use std::ops::Range;

use super::entry::{Entry, Subtotal};
use crate::import::cell::{Cell, DecimalMark};
use crate::import::grid::row::RowFormula;
use crate::import::grid::total_labels::TotalLabel;

/// Groups that are less likely than this to add up by chance are real.
const PROVEN: f64 = 1e-4;
/// Less likely than this, they deserve a warning.
const SUSPECT: f64 = 1e-2;
/// About one row in three is large enough to be the sum of its neighbours.
const SHARE_OF_LARGE_ROWS: f64 = 1.0 / 3.0;
const GROUPS_PER_FAILURE: usize = 2;
/// How many groups a larger one may be made of.
const MAX_INNER_GROUPS: usize = 200;

pub struct Group<'a> {
    pub head: &'a Entry<'a>,
    /// The member that is next to the head.
    neighbour: &'a Entry<'a>,
    /// Places among all the rows.
    pub members: Range<usize>,
    /// How likely a row is to be such a sum by chance.
    chance: f64,
}

#[derive(Default)]
pub struct Grouping<'a> {
    pub groups: Vec<Group<'a>>,
    /// The rows that are formatted as the head of a group, and are not its sum.
    pub mismatches: Vec<&'a Entry<'a>>,
    failures: usize,
    /// How many rows are in no group.
    ungrouped: usize,
    rows: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    None,
    Suspect,
    Proven,
}

pub struct Search<'a> {
    entries: Vec<&'a Entry<'a>>,
    /// For each column of amounts, the unit of the last digit that its figures use, such as 10 or 0.01.
    steps: &'a [f64],
}

/// Rows that follow each other, and count for one sum: a group with its head, or some that are in none.
struct Block<'a> {
    /// The positions of its entries.
    span: Range<usize>,
    sum: Subtotal,
    head: Option<&'a Entry<'a>>,
    ungrouped: usize,
}

impl<'a> Search<'a> {
    pub fn new(entries: impl Iterator<Item = &'a Entry<'a>>, steps: &'a [f64]) -> Self {
        // A total that comes first belongs to the search in the other direction.
        let entries = entries.skip_while(|entry| entry.total_label == Some(TotalLabel::Plain));
        Self {
            entries: entries.collect(),
            steps,
        }
    }

    /// Takes a row that is less deep than those before it for their head.
    pub fn by_depth(&self) -> Grouping<'a> {
        let mut grouping = Grouping::default();
        let mut blocks: Vec<Block> = Vec::new();
        for (position, &entry) in self.entries.iter().enumerate() {
            let mut inner = Block::empty_at(position);
            while let Some(block) =
                blocks.pop_if(|block| block.head.is_some_and(|head| head.depth > entry.depth))
            {
                inner.prepend(&block);
            }
            let mut block = Block::of(entry, position);
            block.head = Some(entry);
            if !inner.span.is_empty() {
                block.span.start = inner.span.start;
                // Half of the figures are enough, since the head may hold means too.
                let (agreeing, figures) = agreement(entry, &inner.sum);
                if agreeing > 0 && agreeing * 2 >= figures {
                    grouping.groups.push(self.group(position, &inner));
                    block.ungrouped = 0;
                } else {
                    self.note_mismatch(&mut grouping, &mut block, &inner);
                }
            }
            blocks.push(block);
        }
        self.complete(grouping, &blocks)
    }

    fn note_mismatch(&self, grouping: &mut Grouping<'a>, block: &mut Block<'a>, inner: &Block) {
        let (head, neighbour) = (
            self.entries[inner.span.end],
            self.entries[inner.span.end - 1],
        );
        grouping.failures += 1;
        block.ungrouped += inner.ungrouped;
        if head.depth.is_shown_above(neighbour.depth) {
            grouping.mismatches.push(head);
        } else {
            // It is a record that lacks a key.
            block.sum.add(&inner.sum);
        }
    }

    /// Goes by the figures alone. A head must be the sum of all the rows since the last group, and maybe of groups too.
    pub fn by_sums(&self, min_terms: usize) -> Grouping<'a> {
        let mut grouping = Grouping::default();
        let mut blocks: Vec<Block> = Vec::new();
        for (position, &entry) in self.entries.iter().enumerate() {
            let mut block = Block::of(entry, position);
            if let Some((count, inner)) = blocks_adding_up(&blocks, entry, position, min_terms) {
                grouping.groups.push(self.group(position, &inner));
                blocks.truncate(blocks.len() - count);
                block.span.start = inner.span.start;
                block.head = Some(entry);
                block.ungrouped = 0;
            } else if let Some(records) = blocks.pop_if(|block| block.head.is_none()) {
                block.prepend(&records);
            }
            blocks.push(block);
        }
        self.complete(grouping, &blocks)
    }

    fn complete(&self, grouping: Grouping<'a>, blocks: &[Block]) -> Grouping<'a> {
        Grouping {
            ungrouped: blocks.iter().map(|block| block.ungrouped).sum(),
            rows: self.entries.len(),
            ..grouping
        }
    }

    fn group(&self, position: usize, inner: &Block) -> Group<'a> {
        let head = self.entries[position];
        let neighbour = self.entries[position - 1];
        let farthest = self.entries[inner.span.start];
        // The sums of a run of rows are about one row's figure apart, and a figure can be any number of steps.
        let chance_in = |(column, _): (usize, bool)| {
            let mean = inner.sum.figures[column].abs() / inner.sum.terms as f64;
            (self.steps[column] / mean).min(1.0) * SHARE_OF_LARGE_ROWS
        };
        let agreeing = head.compare(&inner.sum).filter(|(_, agrees)| *agrees);
        // Columns often follow from each other, so only the best counts. Two equal rows prove nothing.
        let chance = match inner.sum.terms {
            1 => 1.0,
            _ => agreeing.map(chance_in).fold(1.0, f64::min),
        };
        Group {
            members: farthest.index.min(neighbour.index)..farthest.index.max(neighbour.index) + 1,
            head,
            neighbour,
            chance,
        }
    }
}

/// How many of a row's figures are the sums, and how many figures it has.
fn agreement(entry: &Entry, sum: &Subtotal) -> (usize, usize) {
    let agreeing = entry.compare(sum).filter(|(_, agrees)| *agrees);
    (agreeing.count(), entry.compare(sum).count())
}

/// How many of the last blocks an entry is the sum of, and those blocks as one.
fn blocks_adding_up<'a>(
    blocks: &[Block<'a>],
    entry: &Entry,
    position: usize,
    min_terms: usize,
) -> Option<(usize, Block<'a>)> {
    let mut inner = Block::empty_at(position);
    for (count, block) in (1..=MAX_INNER_GROUPS).zip(blocks.iter().rev()) {
        inner.prepend(block);
        let needed_terms = if block.head.is_some() { 2 } else { min_terms };
        let (agreeing, figures) = agreement(entry, &inner.sum);
        if agreeing > 0 && agreeing == figures && inner.sum.terms >= needed_terms {
            return Some((count, inner));
        }
    }
    None
}

impl<'a> Block<'a> {
    fn empty_at(position: usize) -> Self {
        Self {
            span: position..position,
            sum: Subtotal::default(),
            head: None,
            ungrouped: 0,
        }
    }

    fn of(entry: &Entry, position: usize) -> Self {
        Self {
            span: position..position + 1,
            sum: Subtotal::of(entry),
            head: None,
            ungrouped: 1,
        }
    }

    fn prepend(&mut self, earlier: &Self) {
        self.span.start = earlier.span.start;
        self.sum.add(&earlier.sum);
        self.ungrouped += earlier.ungrouped;
    }
}

impl Group<'_> {
    /// The same as a chance, for what marks its head apart from its figures.
    fn sign(&self) -> f64 {
        let (head, neighbour) = (self.head, self.neighbour);
        let (code, member_code) = (head.row.first_text(), neighbour.row.first_text());
        let starts_its_codes = code.starts_with(char::is_numeric)
            && member_code.len() > code.len()
            && member_code.starts_with(code);
        if head.depth.is_outside(neighbour.depth)
            || head.row.style.formula == Some(RowFormula::Sum)
            || head.total_label == Some(TotalLabel::Plain)
            || (head.total_label.is_some() && head.index == 0)
        {
            PROVEN
        } else if starts_its_codes
            || head.depth.is_shown_above(neighbour.depth)
            || (self.looks_like_a_total() && !head.has_identifier)
        {
            SUSPECT
        } else {
            1.0
        }
    }

    /// Whether its head is labelled as a total, or lacks the keys of a record.
    pub fn looks_like_a_total(&self) -> bool {
        self.head.total_label.is_some() || self.head.depth.keys < self.neighbour.depth.keys
    }
}

impl Grouping<'_> {
    pub fn confidence(&self) -> Confidence {
        let groups = self.groups.iter();
        let sign = groups.clone().map(Group::sign).fold(1.0, f64::min);
        let is_widespread = self.ungrouped * 2 < self.rows || sign == PROVEN;
        if self.groups.is_empty() || self.failures > self.groups.len() || !is_widespread {
            return Confidence::None;
        }
        let chance = sign * groups.clone().map(|group| group.chance).product::<f64>();
        // A payment is the sum of its invoices by no chance, and a record all the same.
        let is_unmarked_record = |group: &Group| {
            group.head.has_identifier && group.sign() == 1.0 && !group.looks_like_a_total()
        };
        let may_be_records =
            groups.clone().any(is_unmarked_record) || (sign == 1.0 && self.groups.len() == 1);
        // The same formatting on rows that are no sums shows that it means something else.
        let is_consistent = self.failures * GROUPS_PER_FAILURE <= self.groups.len();
        if chance <= PROVEN && !may_be_records && is_consistent {
            Confidence::Proven
        } else if chance <= SUSPECT {
            Confidence::Suspect
        } else {
            Confidence::None
        }
    }

    /// How many rows it accounts for.
    pub fn grouped_rows(&self) -> usize {
        self.rows - self.ungrouped
    }
}

/// The unit of the last digit that a column's figures use.
pub fn step(entries: &[Entry], column: usize, mark: DecimalMark) -> f64 {
    let exponents = entries
        .iter()
        .filter_map(|entry| match entry.row.cell(column) {
            Cell::Number(number) if number.digits != 0 => {
                let zeros = (1..).take_while(|&power| {
                    10_i128
                        .checked_pow(power)
                        .is_some_and(|ten| number.digits % ten == 0)
                });
                Some(zeros.count() as i32 - i32::from(number.scale(mark)))
            }
            _ => None,
        });
    10_f64.powi(exponents.min().unwrap_or(0))
}
