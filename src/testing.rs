//! Helpers for unit tests.

use proptest::test_runner::{Config, RngSeed};

use crate::domain::{
    Answer, Column, ColumnSchema, Privacy, Schema, Status, Step, Table, TableSchema, Turn,
};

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
    let columns = [
        ("client", "VARCHAR"),
        ("date", "DATE"),
        ("montant", "DOUBLE"),
    ]
    .map(|(name, sql_type)| ColumnSchema {
        column: Column {
            name: name.into(),
            sql_type: sql_type.into(),
        },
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
    let mut turn = Turn::new(question.into(), Privacy::Results, jiff::Timestamp::now());
    turn.answer = Answer {
        text: answer.into(),
        as_written: answer.into(),
        ..Answer::default()
    };
    turn.end(Status::Answered, None);
    turn
}

/// A step that worked. Each column is its name, then its type unless that is VARCHAR.
pub fn step(columns: &[impl AsRef<str>], rows: serde_json::Value) -> Step {
    let column = |text: &str| {
        let (name, sql_type) = text.split_once(' ').unwrap_or((text, "VARCHAR"));
        Column {
            name: name.into(),
            sql_type: sql_type.into(),
        }
    };
    let columns = columns.iter().map(|text| column(text.as_ref())).collect();
    Step {
        table: Table {
            columns,
            rows: serde_json::from_value(rows).unwrap(),
            ..Table::default()
        },
        ..Step::default()
    }
}
