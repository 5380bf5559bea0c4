//! Gives types to the numbers and dates that a JSON or SQLite file holds as text, as if they were cells of a CSV file.

use std::slice;

use duckdb::Connection;

use super::converter::{self, Converter};
use super::notations::Notations;
use super::plan::PlannedColumn;
use super::row::Row;
use super::tally::Tallies;
use super::typing::{self, ColumnType, FileConventions};
use crate::domain::{Choices, Reading, Remark, RemarkKind, random_id};
use crate::import::problem::engine_problem;
use crate::import::writer::{self, BATCH_ROWS, NewColumn};
use crate::import::{Result, native};
use crate::sql::DUCKDB;

/// A column that is text in its first rows is not read any further.
const FIRST_ROWS: usize = 1000;

pub struct Texts<'a> {
    pub connection: &'a Connection,
    pub table: &'a str,
    pub choices: &'a Choices,
    /// They must stay comparable with the columns that they are joined to.
    pub keys: Vec<String>,
    /// The first release typed only the times that have an offset.
    pub keeps_first_columns: bool,
}

impl Texts<'_> {
    pub fn give_types(&self, reading: &mut Reading) -> Result<()> {
        let table = DUCKDB.quoted_identifier(self.table);
        let columns = native::columns(self.connection, &table).map_err(engine_problem)?;
        let is_key = |name: &String| self.keys.iter().any(|key| key.eq_ignore_ascii_case(name));
        let texts = columns
            .into_iter()
            .filter(|column| column.sql_type == "VARCHAR");
        let names: Vec<_> = texts
            .map(|column| column.name)
            .filter(|name| !is_key(name))
            .collect();

        let limit = format!("LIMIT {FIRST_ROWS}");
        let likely = self.plan(&names, &limit, &mut Reading::default())?;
        let names: Vec<_> = likely
            .columns
            .into_iter()
            .map(|column| column.name)
            .collect();
        let plan = self.plan(&names, "", reading)?;
        if plan.columns.is_empty() {
            return Ok(());
        }
        let typed: Vec<_> = plan
            .columns
            .iter()
            .map(|column| column.name.as_str())
            .collect();
        reading.remarks.retain(|remark| {
            remark.kind != RemarkKind::MixedTypes || !typed.contains(&remark.subject.as_str())
        });
        reading
            .remarks
            .push(Remark::new(RemarkKind::TypedTexts, &typed.join(", ")));
        reading.remarks.extend(self.convert(&names, &plan)?);
        Ok(())
    }

    /// Plans the columns that hold numbers or dates, and adds what it guessed to `reading`.
    fn plan(&self, names: &[String], limit: &str, reading: &mut Reading) -> Result<Plan> {
        let mut plan = Plan::default();
        if names.is_empty() {
            return Ok(plan);
        }
        let mut first_rows = Vec::new();
        self.for_each_row(
            names,
            &format!("LIMIT {FIRST_ROWS}"),
            &plan.notations,
            |row| {
                first_rows.push(row.clone());
                Ok(())
            },
        )?;
        plan.notations = Notations::find(&first_rows, names, false);
        let mut tallies = Tallies::new(names.len(), names.len());
        self.for_each_row(names, limit, &plan.notations, |row| {
            tallies.add(slice::from_ref(row))
        })?;

        let conventions = FileConventions::of(&tallies.columns, None);
        for (position, (name, tally)) in names.iter().zip(&tallies.columns).enumerate() {
            let choice = self.choices.columns.get(&name.to_lowercase()).copied();
            let inference = typing::infer(name, tally, conventions, choice);
            let is_kept =
                self.keeps_first_columns && choice.is_none() && tally.dates.offsets.is_none();
            if is_kept
                || matches!(
                    inference.column_type,
                    ColumnType::Text { .. } | ColumnType::Boolean
                )
            {
                continue;
            }
            reading.remarks.extend(inference.remarks);
            reading.units.extend(
                inference
                    .unit
                    .map(|unit| (name.clone(), unit.symbol().into())),
            );
            plan.columns.push(PlannedColumn {
                position,
                name: name.clone(),
                column_type: inference.column_type,
            });
        }
        Ok(plan)
    }

    fn convert(&self, names: &[String], plan: &Plan) -> Result<Vec<Remark>> {
        let mut converters: Vec<_> = plan.columns.iter().map(Converter::new).collect();
        let mut batches = Vec::new();
        self.for_each_row(names, "", &plan.notations, |row| {
            converters
                .iter_mut()
                .for_each(|converter| converter.push(slice::from_ref(row)));
            if row.line.is_multiple_of(BATCH_ROWS as u64) {
                batches.push(converter::take_batch(&mut converters));
            }
            Ok(())
        })?;
        batches.push(converter::take_batch(&mut converters));

        let values = format!("values_{}", random_id());
        let columns: Vec<NewColumn> = plan.columns.iter().map(PlannedColumn::as_new).collect();
        writer::write(self.connection, &values, &columns, batches.into_iter())?;
        let replacement = |column: &NewColumn| {
            let name = DUCKDB.quoted_identifier(column.name);
            format!("{values}.{name} AS {name}")
        };
        let replacements: Vec<_> = columns.iter().map(replacement).collect();
        let table = DUCKDB.quoted_identifier(self.table);
        let replace = format!(
            "CREATE OR REPLACE TABLE {table} AS SELECT texts.* REPLACE ({})
             FROM {table} AS texts POSITIONAL JOIN {values}; DROP TABLE {values}",
            replacements.join(", ")
        );
        self.connection
            .execute_batch(&replace)
            .map_err(engine_problem)?;
        Ok(converter::remarks(converters))
    }

    /// The line of a row is its place in the table.
    fn for_each_row(
        &self,
        names: &[String],
        limit: &str,
        notations: &Notations,
        mut visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let columns: Vec<_> = names
            .iter()
            .map(|name| DUCKDB.quoted_identifier(name))
            .collect();
        let table = DUCKDB.quoted_identifier(self.table);
        let select = format!("SELECT {} FROM {table} {limit}", columns.join(", "));
        let mut statement = self.connection.prepare(&select).map_err(engine_problem)?;
        let mut records = statement.query([]).map_err(engine_problem)?;
        let mut row = Row::default();
        while let Some(record) = records.next().map_err(engine_problem)? {
            row.line += 1;
            row.fields.clear();
            for index in 0..names.len() {
                let value = record.get_ref(index).map_err(engine_problem)?;
                row.fields.push(value.as_str().unwrap_or_default());
            }
            row.classify();
            notations.apply(&mut row);
            visit(&row)?;
        }
        Ok(())
    }
}

#[derive(Default)]
struct Plan {
    notations: Notations,
    columns: Vec<PlannedColumn>,
}
