//! Finds the hierarchy of a table: its sections, and the rows that stand for a group of others, as in a pivot table.
//!
//! Those rows are left out, and their names become columns. A plain total under its rows needs no look ahead, so it is
//! left to `totals`.

mod entry;
mod grouping;
mod headings;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::{ControlFlow, Range};

use self::entry::Entry;
use self::grouping::{Confidence, Grouping, Search};
use super::batches::for_each_batch;
use super::layout::Layout;
use super::row::{Grid, Label, Row};
use super::summary_labels::SummaryLabel;
use super::total_labels::{TotalLabel, without_total};
use crate::domain::RemarkKind;
use crate::import::Result;
use crate::import::cell::{Cell, DecimalMark};
use crate::language::spelling::are_spelled_alike;

/// Most tables have no hierarchy, which this many rows are enough to tell.
const FIRST_ROWS: usize = 2000;
/// The rows are held in memory, so in a larger table the heads of groups only get a warning.
const MAX_CELLS: usize = 2_000_000;
const MAX_LEVELS: usize = 12;

/// Rows are known by their lines.
#[derive(Default)]
pub struct Outline {
    /// The rows to leave out, with the remark that each gets.
    pub summaries: HashMap<u64, RemarkKind>,
    /// The same, for those that are kept although they may count twice.
    pub doubtful: HashMap<u64, RemarkKind>,
    /// What each record takes from the heads of its groups.
    pub labels: HashMap<u64, Vec<Label>>,
    /// The positions of the columns that are added, one for each level.
    pub levels: Range<usize>,
    pub has_summaries_below: bool,
}

/// The head of a section or a group, and its members. Both are places among all the rows.
struct Branch {
    head: usize,
    members: Range<usize>,
}

impl Outline {
    pub fn find(grid: &dyn Grid, layout: &Layout, keeps_totals: bool) -> Result<Self> {
        let first_rows = read(grid, layout, FIRST_ROWS)?;
        let outline = Self::of(&first_rows, layout, keeps_totals);
        if first_rows.len() < FIRST_ROWS {
            return Ok(outline);
        }
        let depth =
            |index| Entry::new(&first_rows[index], index, &layout.roles, DecimalMark::Point).depth;
        if outline.summaries.is_empty() && outline.doubtful.is_empty() && depth(0) >= depth(1) {
            return Ok(Self::default());
        }
        let max_rows = MAX_CELLS / layout.classes.columns.len().max(1);
        let rows = read(grid, layout, max_rows)?;
        if rows.len() < max_rows {
            return Ok(Self::of(&rows, layout, keeps_totals));
        }
        let mut warnings = Self::default();
        warnings.doubt(outline.summaries.into_keys());
        warnings.doubtful.extend(outline.doubtful);
        Ok(warnings)
    }

    #[inline]
    pub fn concerns(&self, row: &Row) -> bool {
        self.summaries.contains_key(&row.line)
            || self.doubtful.contains_key(&row.line)
            || self.labels.contains_key(&row.line)
    }

    fn of(rows: &[Row], layout: &Layout, keeps_totals: bool) -> Self {
        let with_mark = |mark| Self::with_mark(rows, layout, keeps_totals, mark);
        let outline = with_mark(DecimalMark::Point);
        let is_ambiguous =
            |cell: &Cell| matches!(cell, Cell::Number(number) if number.is_ambiguous());
        if !rows.iter().flat_map(|row| &row.cells).any(is_ambiguous) {
            return outline;
        }
        let other = with_mark(DecimalMark::Comma);
        if other.summaries.len() > outline.summaries.len() {
            other
        } else {
            outline
        }
    }

    fn with_mark(rows: &[Row], layout: &Layout, keeps_totals: bool, mark: DecimalMark) -> Self {
        let roles = &layout.roles;
        let entries = rows.iter().enumerate();
        let entries: Vec<_> = entries
            .map(|(index, row)| Entry::new(row, index, roles, mark))
            .collect();
        let mut outline = Self::default();
        let mut branches = headings::find(&entries, &layout.classes);
        for section in &branches {
            outline
                .summaries
                .insert(rows[section.head].line, RemarkKind::Headings);
        }
        let steps = roles.amounts.iter();
        let steps: Vec<_> = steps
            .map(|&column| grouping::step(&entries, column, mark))
            .collect();
        if !keeps_totals
            && let Some(grouping) = best_grouping(without_closing_rows(&entries), &steps)
        {
            branches.extend(outline.add_groups(&grouping, &entries));
        }
        for entry in entries.iter().filter(|entry| entry.is_part_of_another()) {
            outline
                .doubtful
                .insert(entry.row.line, RemarkKind::PartialRows);
        }
        let width = rows.iter().map(Row::width).max().unwrap_or(0);
        outline.add_labels(rows, branches, layout, width.max(layout.names.len()));
        outline
    }

    fn doubt(&mut self, lines: impl Iterator<Item = u64>) {
        self.doubtful
            .extend(lines.map(|line| (line, RemarkKind::MaybeTotals)));
    }

    /// Returns the groups whose names their members should take.
    fn add_groups(&mut self, grouping: &Grouping, entries: &[Entry]) -> Vec<Branch> {
        let groups = &grouping.groups;
        if grouping.confidence() != Confidence::Proven {
            self.doubt(groups.iter().map(|group| group.head.row.line));
            return Vec::new();
        }
        self.has_summaries_below = has_heads_below(grouping);
        self.doubt(grouping.mismatches.iter().map(|entry| entry.row.line));
        if self.has_summaries_below
            && let Some(last) = groups.last()
        {
            // Such as a profit, which is the difference of two groups.
            let after = entries[last.head.index + 1..]
                .iter()
                .filter(|entry| entry.has_figures());
            self.doubt(after.map(|entry| entry.row.line));
        }
        let is_record = |entry: &&Entry| entry.has_figures() && entry.total_label.is_none();
        let mut branches = Vec::new();
        for group in groups {
            if !self.has_summaries_below || group.head.total_label.is_none() {
                self.summaries
                    .insert(group.head.row.line, RemarkKind::GroupRows);
            }
            let before = entries[..group.members.start].iter().rev();
            let others = before.chain(&entries[group.members.end..]);
            // The name of a grand total would be the same on every row.
            if others
                .filter(is_record)
                .any(|other| other.index != group.head.index)
            {
                branches.push(Branch {
                    head: group.head.index,
                    members: group.members.clone(),
                });
            }
        }
        branches
    }

    /// A head's name goes into its members' own column if that is empty, and otherwise into a new one.
    fn add_labels(
        &mut self,
        rows: &[Row],
        mut branches: Vec<Branch>,
        layout: &Layout,
        width: usize,
    ) {
        self.levels = width..width;
        branches.sort_by_key(|branch| Reverse(branch.members.len()));
        let mut depths = vec![0; rows.len()];
        for branch in branches {
            let mut ends = [branch.members.start, branch.members.end - 1].into_iter();
            if ends.any(|index| depths.get(index) == Some(&MAX_LEVELS)) {
                continue;
            }
            let head = &rows[branch.head];
            let is_name = |column: &usize| {
                !layout.roles.measures.contains(column) || *head.cell(*column) == Cell::Text
            };
            let names: Vec<_> = head
                .filled()
                .filter(is_name)
                .map(|column| name_in(head, column))
                .collect();
            for index in branch.members {
                let row = &rows[index];
                depths[index] += 1;
                if self.summaries.contains_key(&row.line) {
                    continue;
                }
                let labels = self.labels.entry(row.line).or_default();
                let level = width + labels.iter().filter(|label| label.column >= width).count();
                labels.extend(labels_for(row, &names, level));
                if labels.last().is_some_and(|label| label.column == level) {
                    self.levels.end = self.levels.end.max(level + 1);
                }
            }
        }
    }
}

fn name_in(head: &Row, column: usize) -> Label {
    let mut label = head.label(column);
    label.text = without_total(label.text.trim_end_matches(':'));
    label
}

/// What a record takes from the names of one of its heads. `level` is the column for those that have no place.
fn labels_for(row: &Row, names: &[Label], level: usize) -> Vec<Label> {
    let new_names = names.iter().filter(|name| {
        !name.text.is_empty() && !are_spelled_alike(&name.text, row.text(name.column))
    });
    let (mut labels, displaced): (Vec<_>, Vec<_>) = new_names
        .cloned()
        .partition(|name| row.is_empty_at(name.column));
    if !displaced.is_empty() {
        let texts: Vec<_> = displaced.into_iter().map(|name| name.text).collect();
        labels.push(Label {
            column: level,
            text: texts.join(" "),
            cell: Cell::Text,
        });
    }
    labels
}

fn has_heads_below(grouping: &Grouping) -> bool {
    let first = grouping.groups.first();
    first.is_some_and(|group| group.head.index >= group.members.end)
}

/// The discounts, taxes and means that follow the last total add up in their own way, and make no hierarchy.
fn without_closing_rows<'a>(entries: &'a [Entry<'a>]) -> &'a [Entry<'a>] {
    let is_closing =
        |entry: &&Entry| entry.total_label.is_some() || SummaryLabel::in_row(entry.row).is_some();
    let closing: Vec<_> = entries.iter().rev().take_while(is_closing).collect();
    let has_summary = closing.iter().any(|entry| entry.total_label.is_none());
    let total = closing
        .iter()
        .rfind(|entry| entry.total_label == Some(TotalLabel::Plain));
    match total {
        Some(total) if has_summary => &entries[..=total.index],
        _ => entries,
    }
}

fn best_grouping<'a>(entries: &'a [Entry<'a>], steps: &'a [f64]) -> Option<Grouping<'a>> {
    let with_figures = || entries.iter().filter(|entry| entry.has_figures());
    let searches = [
        Search::new(with_figures(), steps),
        Search::new(with_figures().rev(), steps),
    ];
    let by_sums = [1, 2]
        .into_iter()
        .flat_map(|min_terms| searches.iter().map(move |search| search.by_sums(min_terms)));
    // Of equals, `max_by_key` gives the last, which is the one that the formatting shows.
    let best = by_sums
        .chain(searches.iter().map(Search::by_depth))
        .filter(|grouping| grouping.confidence() != Confidence::None)
        // A last total may have added up the heads of the groups too, so it says nothing against them.
        .filter(|grouping| grouping.groups.len() > 1 || !has_only_totals_below(grouping))
        .max_by_key(|grouping| (grouping.confidence(), grouping.grouped_rows()))?;
    (!has_only_totals_below(&best)).then_some(best)
}

fn has_only_totals_below(grouping: &Grouping) -> bool {
    has_heads_below(grouping)
        && grouping
            .groups
            .iter()
            .all(|group| group.looks_like_a_total())
}

/// The rows under the header, as far as the next table.
fn read(grid: &dyn Grid, layout: &Layout, max_rows: usize) -> Result<Vec<Row>> {
    let mut rows: Vec<Row> = Vec::new();
    let mut first_heading = layout
        .titles
        .last()
        .filter(|title| title.filled_count() == 1);
    let mut visit = |row: &Row| {
        if layout.repeats_header(row) {
            // Where each section has its own header, the first heading was taken for a title.
            let follows_heading = rows.last().is_some_and(|last| last.filled_count() == 1);
            if follows_heading && let Some(title) = first_heading.take() {
                rows.insert(0, title.clone());
            }
            return ControlFlow::Continue(());
        }
        let follows_a_break =
            row.blanks_before > 0 || rows.last().is_some_and(|last| last.filled_count() == 1);
        if follows_a_break && layout.classes.look_like_header(row) {
            return ControlFlow::Break(());
        }
        rows.push(row.clone());
        match rows.len() < max_rows {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        }
    };
    for_each_batch(grid, layout.first_data_line, &layout.notations, |batch| {
        Ok(batch.iter().try_for_each(&mut visit))
    })?;
    Ok(rows)
}
