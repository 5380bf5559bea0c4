//! Lines up the columns of a stack's parts.

use std::collections::HashSet;

use duckdb::Connection;

use super::part::Part;
use crate::domain::{Column, Remark, RemarkKind};
use crate::import::cell::is_month;
use crate::import::native::is_empty_column;
use crate::language::lexicon::WordList;
use crate::language::units::{Unit, name_words};
use crate::sql::DUCKDB;

pub struct StackedColumn<'a> {
    /// The one that it has in the earliest part, so that it stays the same as parts are added.
    pub name: &'a str,
    /// For each part, the position of the column there.
    pub positions: Vec<Option<usize>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Family<'a> {
    Number,
    Date,
    Other(&'a str),
}

fn family(column: &Column) -> Family<'_> {
    if column.is_numeric() {
        Family::Number
    } else if column.is_date() {
        Family::Date
    } else {
        Family::Other(&column.sql_type)
    }
}

/// One for each name that any part has.
pub fn by_name<'a>(parts: &[&'a Part]) -> Vec<StackedColumn<'a>> {
    let mut keys = HashSet::new();
    let mut columns = Vec::new();
    for part in parts {
        for (key, column) in part.keys.iter().zip(&part.columns) {
            if keys.insert(key) {
                let position_in = |part: &&Part| part.positions.get(key).copied();
                columns.push(StackedColumn {
                    name: &column.name,
                    positions: parts.iter().map(position_in).collect(),
                });
            }
        }
    }
    columns
}

/// Joins the columns that have one place and one type, and are never in the same part.
pub fn join_renamed(columns: &mut Vec<StackedColumn>, parts: &[&Part]) -> Vec<Remark> {
    let mut remarks = Vec::new();
    let mut kept: Vec<StackedColumn> = Vec::new();
    for column in columns.drain(..) {
        let is_everywhere = column.positions.iter().all(Option::is_some);
        let candidates = if is_everywhere {
            &mut []
        } else {
            &mut kept[..]
        };
        let Some(earlier) = candidates
            .iter_mut()
            .find(|earlier| column.renames(earlier, parts))
        else {
            kept.push(column);
            continue;
        };
        for (position, other) in earlier.positions.iter_mut().zip(&column.positions) {
            *position = position.or(*other);
        }
        let count = column.positions.iter().flatten().count();
        remarks.push(
            Remark::new(RemarkKind::JoinedColumns, earlier.name)
                .counting(count)
                .quoting(column.name),
        );
    }
    *columns = kept;
    remarks
}

impl StackedColumn<'_> {
    /// The parts that have it, with its position in each.
    fn in_parts<'p>(&self, parts: &[&'p Part<'p>]) -> Vec<(&'p Part<'p>, usize)> {
        let pairs = parts.iter().zip(&self.positions);
        pairs
            .filter_map(|(&part, &position)| Some((part, position?)))
            .collect()
    }

    fn renames(&self, earlier: &Self, parts: &[&Part]) -> bool {
        let mut pairs = self.positions.iter().zip(&earlier.positions);
        let are_ever_together = pairs.any(|(one, other)| one.is_some() && other.is_some());
        // The column of 2024 is not that of 2023 under a new name.
        let is_period = is_month(self.name) || self.name.parse::<u16>().is_ok();
        if are_ever_together || is_period || name_different_things(self.name, earlier.name) {
            return false;
        }
        let (part, position) = self.in_parts(parts)[0];
        let last = earlier.in_parts(parts).pop();
        last.is_some_and(|(last_part, last_position)| {
            position == last_position
                && family(&part.columns[position]) == family(&last_part.columns[position])
        })
    }

    /// The tables that have it, with the column in each.
    pub fn places<'p>(&self, parts: &[&'p Part<'p>]) -> Vec<(&'p str, &'p Column)> {
        let in_parts = self.in_parts(parts).into_iter();
        in_parts
            .map(|(part, position)| (part.table, &part.columns[position]))
            .collect()
    }

    pub fn unit(&self, parts: &[&Part]) -> Option<String> {
        let mut in_parts = self.in_parts(parts).into_iter();
        let unit = in_parts
            .find_map(|(part, position)| part.reading.units.get(&part.columns[position].name));
        unit.cloned()
    }

    /// What each part gives for it, as SQL, and whether the parts disagree on its type.
    pub fn expressions(&self, connection: &Connection, parts: &[&Part]) -> (Vec<String>, bool) {
        let in_part =
            |(&position, part): (&Option<usize>, &&Part)| Some(part.columns[position?].clone());
        let mut columns: Vec<_> = self.positions.iter().zip(parts).map(in_part).collect();
        if has_several_families(&columns) {
            // A column that is empty in one file is text there.
            for (column, part) in columns.iter_mut().zip(parts) {
                let table = DUCKDB.quoted_identifier(part.table);
                column.take_if(|column| is_empty_column(connection, &table, &column.name));
            }
        }
        let is_mixed = has_several_families(&columns);
        let expression = |column: Option<Column>| match column {
            None => "NULL".to_owned(),
            Some(column) if is_mixed => format!(
                "CAST({} AS VARCHAR)",
                DUCKDB.quoted_identifier(&column.name)
            ),
            Some(column) => DUCKDB.quoted_identifier(&column.name),
        };
        (columns.into_iter().map(expression).collect(), is_mixed)
    }
}

/// As « Montant HT » and « Montant TTC » do, or « CA (€) » and « CA (k€) ».
fn name_different_things(one: &str, other: &str) -> bool {
    let qualifier = |name: &str| {
        let mut words = name_words(name).into_iter();
        words.find(|word| WordList::AmountQualifier.contains(word))
    };
    let unit = |name: &str| name.rsplit([' ', '(', ')', '_']).find_map(Unit::written);
    let differ_by_qualifier = qualifier(one)
        .zip(qualifier(other))
        .is_some_and(|(one, other)| one != other);
    differ_by_qualifier
        || unit(one)
            .zip(unit(other))
            .is_some_and(|(one, other)| one != other)
}

fn has_several_families(columns: &[Option<Column>]) -> bool {
    let mut families = columns.iter().flatten().map(family);
    let first = families.next();
    families.any(|other| Some(other) != first)
}
