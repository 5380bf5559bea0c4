//! Helpers for unit tests.

use jiff::Timestamp;
use proptest::test_runner::{Config, RngSeed};

use crate::domain::{
    Answer, Column, ColumnSchema, Notes, Privacy, Schema, Status, Step, Table, TableSchema, Turn,
};
use crate::sql::DUCKDB;
use crate::sql::analysis::Analysis;

/// Property tests draw the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(2026),
        failure_persistence: None,
        ..Config::default()
    }
}

/// One table, `ventes`, with no samples.
pub fn schema() -> Schema {
    let columns = ["client", "date DATE", "montant DOUBLE"].map(|definition| ColumnSchema {
        column: column(definition),
        ..Default::default()
    });
    let table = TableSchema {
        name: "ventes".into(),
        rows: Some(340),
        columns: columns.into(),
        ..Default::default()
    };
    Schema {
        tables: vec![table],
        ..Schema::default()
    }
}

/// A turn that was answered with no query.
pub fn answered(question: &str, answer: &str) -> Turn {
    let mut turn = Turn::new(question.into(), Privacy::Results, Timestamp::now());
    turn.answer = Answer {
        text: answer.into(),
        as_written: answer.into(),
        ..Answer::default()
    };
    turn.end(Status::Answered, None);
    turn
}

/// A step that worked. Each column is defined as for [`column`].
pub fn step(columns: &[impl AsRef<str>], rows: serde_json::Value) -> Step {
    let table = Table {
        columns: columns
            .iter()
            .map(|definition| column(definition.as_ref()))
            .collect(),
        rows: serde_json::from_value(rows).unwrap(),
        ..Table::default()
    };
    Step {
        table,
        ..Step::default()
    }
}

/// A step of a query on [`schema`], with what its analysis says.
pub fn analysed(sql: &str, columns: &[&str], rows: serde_json::Value) -> Step {
    let notes = Notes::parse("[tables.ventes.columns]\nmontant = { unit = \"€\" }").unwrap();
    let analysis = Analysis::of(sql, &DUCKDB, &schema(), &notes).unwrap();
    let mut step = step(columns, rows);
    step.headings = analysis.headings(&step.table, &notes);
    step.filters = Some(analysis.filters);
    step
}

/// `definition` is a name, followed by a space and a type unless the type is VARCHAR.
fn column(definition: &str) -> Column {
    let (name, sql_type) = definition
        .split_once(' ')
        .unwrap_or((definition, "VARCHAR"));
    Column {
        name: name.into(),
        sql_type: sql_type.into(),
    }
}
