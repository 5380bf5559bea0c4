//! Makes one table of the files or sheets that have the same shape, such as twelve monthly exports.
//!
//! The stack is a view of its parts, so it takes no memory, and each part still answers to its own name.

mod checks;
mod columns;
mod part;

use std::collections::BTreeMap;

use duckdb::Connection;

use self::columns::StackedColumn;
use self::part::{Part, topic_words};
use super::grid::distinct_names;
use super::naming::{TableNames, table_for_file};
use super::problem::engine_problem;
use super::{Result, spellings};
use crate::domain::{Choices, FileFormat, Reading, Remark, RemarkKind, Schema, TableSchema};
use crate::sql::DUCKDB;

/// The name of the column that says where each row came from.
const FILE_COLUMN: &str = "fichier";
const SHEET_COLUMN: &str = "feuille";
/// The name of a stack whose parts have no word in common, and the end of one whose name a part has taken.
const WHOLE: &str = "ensemble";

/// `choices` are by table name, in lower case.
pub fn stack_tables(
    connection: &Connection,
    schema: &mut Schema,
    names: &mut TableNames,
    choices: &BTreeMap<String, Choices>,
) -> Result<()> {
    let choices_for = |table: &str| {
        choices
            .get(&table.to_lowercase())
            .cloned()
            .unwrap_or_default()
    };
    let is_free = |part: &Part| {
        let mut tables = schema.tables.iter();
        tables.any(|table| table.name == part.table) && !choices_for(part.table).keep_apart
    };
    let parts = schema.readings.iter().filter(|_| schema.tables.len() > 1);
    let parts: Vec<_> = parts
        .filter_map(|reading| Part::new(connection, reading))
        .filter(is_free)
        .collect();

    let mut stacks = Vec::new();
    for mut family in families(&parts) {
        if let Some(position) = checks::consolidation(connection, &family) {
            family.remove(position);
        }
        let wanted = name_of(&family);
        let name = names.reserve_or(&wanted, &format!("{wanted}_{WHOLE}"));
        let choices = choices_for(&name);
        stacks.push(create(connection, name, family, &choices).map_err(engine_problem)?);
    }
    for (mut stack, reading) in stacks {
        let is_part = |table: &TableSchema| stack.read_from.contains(&table.name);
        let place = schema.tables.iter().position(is_part).unwrap_or_default();
        let parts: Vec<_> = schema
            .tables
            .extract_if(.., |table| is_part(table))
            .collect();
        let title = &parts[0].title;
        stack.title = title
            .clone()
            .filter(|_| parts.iter().all(|part| part.title == *title));
        schema.tables.insert(place, stack);
        schema.hidden_tables.extend(parts);
        schema.readings.push(reading);
    }
    Ok(())
}

/// The groups of two parts or more that go together.
fn families<'a>(parts: &'a [Part<'a>]) -> Vec<Vec<&'a Part<'a>>> {
    let mut families: Vec<Vec<&Part>> = Vec::new();
    for part in parts {
        // Two tables of one sheet, such as this year's and last year's, have no file or sheet to tell them apart.
        let takes = |family: &&mut Vec<&Part>| {
            let ends = [family[0], family[family.len() - 1]];
            ends.iter().any(|end| part.goes_with(end)) && ends[1].source() != part.source()
        };
        match families.iter_mut().find(takes) {
            Some(family) => family.push(part),
            None => families.push(vec![part]),
        }
    }
    families.iter_mut().for_each(drop_likely_summaries);
    families.retain(|family| family.len() > 1);
    families
}

/// Beside « Janvier » and « Février », a sheet called « Année » holds their rows again.
fn drop_likely_summaries(family: &mut Vec<&Part>) {
    let shares_topic = |part: &Part| {
        family
            .iter()
            .filter(|other| other.topic == part.topic)
            .count()
            > 1
    };
    let in_a_series: Vec<_> = family
        .iter()
        .copied()
        .filter(|part| shares_topic(part))
        .collect();
    if in_a_series.len() * 2 > family.len() && in_a_series.iter().any(|part| part.is_numbered) {
        *family = in_a_series;
    }
}

/// The words that all the sheets have in common, or else all the files.
fn name_of(parts: &[&Part]) -> String {
    let sheets = parts
        .iter()
        .map(|part| part.sheet().unwrap_or_default().to_owned());
    let files = parts.iter().map(|part| table_for_file(&part.reading.file));
    let common = [sheets.collect::<Vec<_>>(), files.collect()]
        .into_iter()
        .find_map(|names| {
            let is_in = |word: &str, name: &String| {
                topic_words(name)
                    .iter()
                    .any(|other| other.to_lowercase() == word.to_lowercase())
            };
            let mut words = topic_words(&names[0]);
            words.retain(|word| names.iter().all(|name| is_in(word, name)));
            (!words.is_empty()).then(|| words.join("_"))
        });
    common.unwrap_or_else(|| WHOLE.into())
}

fn create(
    connection: &Connection,
    name: String,
    parts: Vec<&Part>,
    choices: &Choices,
) -> duckdb::Result<(TableSchema, Reading)> {
    let mut dated: Vec<_> = parts
        .into_iter()
        .map(|part| (checks::month_of(connection, part), part))
        .collect();
    if dated.iter().all(|(month, _)| month.is_some()) {
        dated.sort_by_key(|(month, _)| *month);
    }
    let (months, parts): (Vec<_>, Vec<_>) = dated.into_iter().unzip();
    let (source_column, sources) = sources(&parts);

    let mut reading = Reading {
        file: format!("{} … {}", sources[0], sources[sources.len() - 1]),
        table: Some(name.clone()),
        format: FileFormat::Stack,
        ..Reading::default()
    };
    let mut columns = columns::by_name(&parts);
    if !choices.keep_renamed_columns {
        reading
            .remarks
            .extend(columns::join_renamed(&mut columns, &parts));
    }
    let mut names: Vec<_> = columns
        .iter()
        .map(|column| column.name.to_owned())
        .collect();
    names.push(source_column.into());
    let names = distinct_names(&names, names.len());

    let mut selections = vec![Vec::new(); parts.len()];
    for (column, name) in columns.iter().zip(&names) {
        if choices.merged_columns.contains(&name.to_lowercase()) {
            reading
                .remarks
                .extend(spellings::merge(connection, name, &column.places(&parts))?);
        }
        let (expressions, is_mixed) = column.expressions(connection, &parts);
        for (selection, expression) in selections.iter_mut().zip(expressions) {
            selection.push(expression);
        }
        reading
            .remarks
            .extend(is_mixed.then(|| Remark::new(RemarkKind::MixedTypes, name)));
        reading.remarks.extend(absences(column, &sources));
        reading
            .units
            .extend(column.unit(&parts).map(|unit| (name.clone(), unit)));
    }
    let select = |((part, selection), source): ((&&Part, Vec<String>), &String)| {
        let table = DUCKDB.quoted_identifier(part.table);
        format!(
            "SELECT {}, {} FROM {table}",
            selection.join(", "),
            DUCKDB.literal(source)
        )
    };
    let selects: Vec<_> = parts
        .iter()
        .zip(selections)
        .zip(&sources)
        .map(select)
        .collect();
    let view = DUCKDB.quoted_identifier(&name);
    let quoted: Vec<_> = names
        .iter()
        .map(|name| DUCKDB.quoted_identifier(name))
        .collect();
    connection.execute_batch(&format!(
        "CREATE VIEW {view} ({}) AS {}",
        quoted.join(", "),
        selects.join(" UNION ALL ")
    ))?;

    let remarks = &mut reading.remarks;
    remarks.push(Remark::new(RemarkKind::Stacked, &names[names.len() - 1]).counting(parts.len()));
    remarks.extend(checks::missing_months(&months));
    remarks.extend(checks::shared_rows(connection, &view, &quoted)?);
    remarks.extend(checks::agreeing_totals(&parts));
    let table = TableSchema {
        name,
        read_from: parts.iter().map(|part| part.table.to_owned()).collect(),
        ..TableSchema::default()
    };
    Ok((table, reading))
}

/// The name of the column that tells the parts apart, and its value for each.
fn sources(parts: &[&Part]) -> (&'static str, Vec<String>) {
    let mut files: Vec<_> = parts.iter().map(|part| &part.reading.file).collect();
    files.sort();
    files.dedup();
    let source = |part: &&Part| match files.len() {
        1 => part.reading.sheet().unwrap_or(part.table).to_owned(),
        count if count == parts.len() => part.reading.file.clone(),
        _ => part.source(),
    };
    let column = if files.len() == 1 {
        SHEET_COLUMN
    } else {
        FILE_COLUMN
    };
    (column, parts.iter().map(source).collect())
}

/// The parts that lack a column.
fn absences(column: &StackedColumn, sources: &[String]) -> Option<Remark> {
    let mut remark = Remark::new(RemarkKind::PartialColumn, column.name);
    for (position, source) in column.positions.iter().zip(sources) {
        if position.is_none() {
            remark.add(0, source);
        }
    }
    remark.if_any()
}
