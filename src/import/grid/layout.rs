//! Finds the header among the first rows, and so the titles above it and the first row of data.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::classes::{Class, Classes, has_values};
use super::names;
use super::row::{Origin, Row};
use crate::domain::{Remark, RemarkKind};
use crate::import::cell::Cell;

pub const HEAD_ROWS: usize = 100;
const MAX_TITLE_ROWS: usize = 20;

pub struct Layout {
    /// As the header has them: some may be blank or repeated.
    pub names: Vec<String>,
    /// One row, two, or none.
    pub header: Vec<Row>,
    pub first_line: u64,
    pub classes: Classes,
    pub remarks: Vec<Remark>,
}

impl Layout {
    pub fn find(head: &[Row], header_row: Option<u64>) -> Self {
        let start = match header_row {
            Some(line) => head.iter().position(|row| row.line >= line).unwrap_or(0),
            None => after_preamble(head),
        };
        let (titles, rows) = head[..start + table_length(&head[start..])].split_at(start);
        let classes = Classes::of(rows);
        let header = match header_row {
            Some(0) => None,
            Some(_) => Some(0..1),
            None => guess_header(rows, &classes),
        };
        let is_data =
            |row: &Row| row.count() > 1 || classes.usual_count == 1 || classes.fit(row).matches > 0;
        let first_data = if header_row == Some(0) {
            0
        } else {
            rows.iter().position(is_data).unwrap_or(0)
        };
        let header = header.unwrap_or(first_data..first_data);
        let is_caption =
            |row: &&Row| !header.is_empty() && header_row.is_none() && is_caption(row, &classes);
        let captions = rows[header.end..]
            .iter()
            .take(5)
            .take_while(is_caption)
            .count();

        let mut left_out = Remark::new(RemarkKind::Titles, "");
        let skipped = titles
            .iter()
            .chain(&rows[..header.start])
            .chain(&rows[header.end..][..captions]);
        skipped.for_each(|row| left_out.add(row.line, &row.quote()));
        let first_line = match (header.end + captions).checked_sub(1) {
            Some(last) => rows[last].line + 1,
            None => rows.first().map_or(0, |row| row.line),
        };
        let header = rows[header].to_vec();
        let has_numbers = |row: &Row| classes.fit(row).matches == 1;
        let mut about_header = Remark::new(
            match &header[..] {
                [] => RemarkKind::NoHeader,
                [row] if header_row.is_none() && has_numbers(row) => RemarkKind::MaybeHeader,
                [row]
                    if header_row.is_none()
                        && classes.are_all_text()
                        && !names::look_like_names(row, &head[start..]) =>
                {
                    RemarkKind::AssumedHeader
                }
                [_] => RemarkKind::Header,
                _ => RemarkKind::TwoRowHeader,
            },
            "",
        );
        header
            .iter()
            .for_each(|row| about_header.add(row.line, &row.quote()));
        let remarks = [
            Some(about_header),
            Some(left_out).filter(|remark| remark.count > 0),
        ];
        Self {
            names: names::of(&header),
            header,
            first_line,
            classes,
            remarks: remarks.into_iter().flatten().collect(),
        }
    }
}

/// « Source : », or a comment.
pub fn is_note(row: &Row) -> bool {
    let first = row.first_text().to_lowercase();
    let is_cited = |cue: &&str| {
        first.strip_prefix(cue).is_some_and(|rest| {
            rest.trim_start_matches(['s', ' ', '\u{a0}'])
                .starts_with(':')
        })
    };
    row.count() <= 2
        && (first.ends_with(':')
            || first.starts_with("# ")
            || first.starts_with("* ")
            || ["source", "note", "champ", "lecture"].iter().any(is_cited))
}

/// Whether the rows hold a column of numbers, as a table does and a list of details about an export does not.
fn are_a_table(rows: &[Row]) -> bool {
    let has_number = |row: &&Row| {
        !is_note(row)
            && row
                .cells
                .iter()
                .skip(1)
                .any(|cell| matches!(cell, Cell::Number(_)))
    };
    rows.iter().filter(has_number).count() >= 2
}

/// A few narrow rows, then a blank one, are a preamble even if they hold values.
fn after_preamble(head: &[Row]) -> usize {
    let is_start = |&index: &usize| {
        let width = head[index..]
            .iter()
            .take(2)
            .map(Row::count)
            .max()
            .unwrap_or(0);
        let is_narrow = |row: &Row| is_note(row) || (row.count() <= 2 && row.count() < width);
        head[index].blanks_before > 0
            && width > 1
            && (!has_values(&head[index]) || !head[..index].iter().any(has_values))
            && !is_note(&head[index])
            && head[..index].iter().all(is_narrow)
            && !are_a_table(&head[..index])
            // A blank row may also part a header from its data.
            && !(has_values(&head[index]) && head[index - 1].count() > 1 && !is_note(&head[index - 1]))
    };
    (1..head.len().min(MAX_TITLE_ROWS))
        .rfind(is_start)
        .unwrap_or(0)
}

/// Stops at a second table, whose columns may hold other things.
fn table_length(rows: &[Row]) -> usize {
    let is_next = |&index: &usize| {
        let row = &rows[index];
        row.blanks_before > 0 && row.count() > 1 && !has_values(row) && are_a_table(&rows[..index])
    };
    (1..rows.len()).find(is_next).unwrap_or(rows.len())
}

fn guess_header(rows: &[Row], classes: &Classes) -> Option<std::ops::Range<usize>> {
    if classes.are_all_text() {
        // « Liste du personnel », then nothing, then « Confidentiel ».
        let is_title = |row: &Row| {
            !row.text(0).is_empty()
                && row.count() < row.span().min(classes.usual_count)
                && !row.origins.contains(&Origin::Continued)
        };
        let index = rows.iter().position(|row| {
            classes.is_wide(row) && (rows.len() < 3 || !(is_note(row) || is_title(row)))
        })?;
        let is_merged = rows[index].origins.contains(&Origin::Continued);
        let length = if is_merged
            && rows
                .get(index + 1)
                .is_some_and(|next| are_one_header(&rows[index], next))
        {
            2
        } else {
            1
        };
        return (!recurs(&rows[index], &rows[index + 1..])).then_some(index..index + length);
    }
    let is_labels = |index: usize| {
        let fit = classes.fit(&rows[index]);
        (fit.clashes > 0 && fit.clashes >= fit.matches)
            || is_series(&rows[index], &rows[index + 1..])
    };
    let is_data = |&index: &usize| {
        classes.is_wide(&rows[index])
            && classes.fit(&rows[index]).matches > 0
            && !is_labels(index)
            && !is_note(&rows[index])
            // A title with a date, above the header.
            && !(index < 3 && rows.get(index + 1).is_some_and(|next| next.count() > rows[index].count() && !has_values(next) && is_labels(index + 1)))
    };
    let first_data = (0..rows.len()).find(is_data).unwrap_or(rows.len());
    let may_be_header = |&index: &usize| {
        is_labels(index)
            && (classes.is_wide(&rows[index]) || rows[index].span() * 2 > classes.columns.len())
    };
    // Above a single column, a title is as full as the header.
    let rank = |&index: &usize| {
        (
            !is_note(&rows[index]),
            rows[index].count() + usize::from(rows[index].text(0).is_empty()),
            Reverse(index * usize::from(classes.usual_count > 1)),
        )
    };
    let best = (0..first_data).filter(may_be_header).max_by_key(rank)?;
    let is_pair = |upper: usize| {
        upper + 1 < first_data
            && is_labels(upper + 1)
            && are_one_header(&rows[upper], &rows[upper + 1])
    };
    let upper = best
        .checked_sub(1)
        .into_iter()
        .chain([best])
        .find(|&upper| is_pair(upper));
    Some(upper.map_or(best..best + 1, |upper| upper..upper + 2))
}

/// A name does not come back among its own column's values.
fn recurs(row: &Row, later: &[Row]) -> bool {
    let is_copy = |other: &&Row| other.fields == row.fields;
    row.filled().any(|index| {
        later
            .iter()
            .filter(|other| !is_copy(other) && other.text(index) == row.text(index))
            .count()
            > 1
    })
}

/// Years, or 1, 2, 3…, above columns that hold other numbers.
fn is_series(row: &Row, later: &[Row]) -> bool {
    let whole = |row: &Row, index| {
        if let Cell::Number(number) = row.cell(index) {
            number.whole()
        } else {
            None
        }
    };
    let columns: Vec<_> = row
        .filled()
        .filter(|&index| !matches!(row.cell(index), Cell::Text))
        .collect();
    let is_series = |row: &Row| {
        let Some(values) = columns
            .iter()
            .map(|&index| whole(row, index))
            .collect::<Option<Vec<_>>>()
        else {
            return false;
        };
        let are_years = values.iter().all(|value| (1900..=2100).contains(value));
        let counts_up = values.len() > 3
            && columns[0] > 0
            && values.windows(2).all(|pair| pair[1] - pair[0] == 1);
        are_years || counts_up
    };
    let is_near = |other: &Row| {
        columns
            .iter()
            .all(|&index| whole(other, index).is_some_and(|value| (1500..=2500).contains(&value)))
    };
    // One year alone is weak evidence: the column must be nothing like it.
    let is_alike = |other: &Row| {
        if columns.len() == 1 {
            is_near(other)
        } else {
            is_series(other)
        }
    };
    !columns.is_empty()
        && !later.is_empty()
        && is_series(row)
        && !later.iter().take(3).any(is_alike)
}

/// Whether `upper` names groups of the columns that `lower` names.
fn are_one_header(upper: &Row, lower: &Row) -> bool {
    let has_repeats = |row: &Row| {
        row.filled()
            .map(|index| row.text(index))
            .collect::<HashSet<_>>()
            .len()
            < row.count()
    };
    let completes = |one: &Row, other: &Row| one.filled().any(|index| other.text(index).is_empty());
    let is_not_a_title = upper.count() > 1 || !upper.filled().eq(lower.filled().take(1));
    lower.blanks_before == 0
        && is_not_a_title
        && !is_note(upper)
        && (upper.origins.contains(&Origin::Continued)
            || has_repeats(upper)
            || (upper.count() < lower.count() && has_repeats(lower))
            || (completes(upper, lower) && completes(lower, upper)))
}

/// Units or details under the header: words where there should be values, and nothing else.
fn is_caption(row: &Row, classes: &Classes) -> bool {
    let fit = classes.fit(row);
    let is_unit =
        |index| classes.get(index) != Class::Text || row.text(index).starts_with(['(', '[', '-']);
    let is_rule = row
        .filled()
        .all(|index| row.text(index).bytes().all(|byte| byte == b'-'));
    classes.usual_count > 1
        && fit.matches == 0
        && (fit.clashes > 0 || is_rule)
        && row.filled().all(is_unit)
}
