//! Finds the headings of sections: rows that hold a name, and nothing else.

use super::Branch;
use super::entry::Entry;
use crate::import::cell::Cell;
use crate::import::grid::classes::{Class, Classes};

/// How many headings may stand one above the other, less one.
const MAX_HEIGHT: usize = 5;

/// A record may also have only its name. So the table must begin with a heading, have two, and set each apart.
pub fn find(entries: &[Entry], classes: &Classes) -> Vec<Branch> {
    let has_name_alone = |entry: &Entry| {
        let row = entry.row;
        let is_text = row.filled().all(|index| *row.cell(index) == Cell::Text);
        row.filled_count() == 1 && is_text && entry.total_label.is_none()
    };
    let mut next_record = None;
    let mut headings = Vec::new();
    for entry in entries.iter().rev() {
        if !has_name_alone(entry) {
            next_record = Some(entry);
        } else if next_record.is_some_and(|record| is_set_apart(entry, record, classes)) {
            headings.push(entry);
        }
    }
    headings.reverse();
    let begins_with_one = entries.first().is_some_and(has_name_alone);
    // No blank row sets the first one apart.
    if begins_with_one && headings.first().is_some_and(|first| first.index > 0) {
        headings.insert(0, &entries[0]);
    }
    if !begins_with_one || headings.len() < 2 || classes.is_single_column() {
        return Vec::new();
    }
    sections(entries, &headings)
}

fn is_set_apart(heading: &Entry, record: &Entry, classes: &Classes) -> bool {
    let row = heading.row;
    let column = row.width() - 1;
    let text = row.text(column);
    let is_in_capitals = |text: &str| !text.contains(char::is_lowercase);
    row.blanks_before > 0
        || row.has_merged_cells()
        || text.ends_with(':')
        || classes.get(column) != Class::Text
        || record.row.is_empty_at(column)
        || heading.depth.is_shown_above(record.depth)
        || (is_in_capitals(text) && !is_in_capitals(record.row.text(column)))
}

/// A heading that another follows at once is that of a larger section.
fn sections(entries: &[Entry], headings: &[&Entry]) -> Vec<Branch> {
    let mut sections = Vec::new();
    // For each height, where the next section of that height or more begins.
    let mut ends = vec![entries.len()];
    let mut height = 0;
    for (position, heading) in headings.iter().enumerate().rev() {
        let next = headings.get(position + 1);
        let is_above_another = next.is_some_and(|next| next.index == heading.index + 1);
        height = if is_above_another {
            MAX_HEIGHT.min(height + 1)
        } else {
            0
        };
        ends.resize(ends.len().max(height + 1), entries.len());
        sections.push(Branch {
            head: heading.index,
            members: heading.index + 1..ends[height],
        });
        ends[..=height].fill(heading.index);
    }
    sections
}
