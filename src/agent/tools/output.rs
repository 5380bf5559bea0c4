//! What a tool returns.

use crate::agent::context::disclosure::{Disclosure, ResultLayout};
use crate::agent::query::QueryOutcome;
use crate::domain::{Column, QueryError, Schema, Step, StepKind, Table, TableSchema};

pub struct ToolOutput {
    /// The step that people see, and what the check of the answer needs to know about it.
    pub outcome: QueryOutcome,
    /// What the model reads.
    pub text: String,
    /// How many rows of the data are in the text.
    pub rows_shown: usize,
}

impl ToolOutput {
    /// The rows of a query, or its error.
    pub fn of_query(
        mut outcome: QueryOutcome,
        disclosure: Disclosure,
        layout: ResultLayout,
    ) -> Self {
        if let Some(error) = &outcome.step.error {
            let text = disclosure.error(error, &outcome.written_sql, layout.schema);
            return Self {
                outcome,
                text,
                rows_shown: 0,
            };
        }
        let result = disclosure.result(&outcome, layout);
        outcome.step.excerpted = result.is_excerpt;
        Self {
            outcome,
            text: result.text,
            rows_shown: result.rows_shown,
        }
    }

    /// A look at the schema. People see the names of the tables that the text is about.
    pub fn of_lookup(text: String, tables: &[&TableSchema]) -> Self {
        let table = Table {
            columns: vec![Column {
                name: "table".into(),
                sql_type: "VARCHAR".into(),
            }],
            rows: tables
                .iter()
                .map(|table| vec![table.name.as_str().into()])
                .collect(),
            ..Table::default()
        };
        Self::lookup(
            text,
            Step {
                table,
                ..Step::default()
            },
        )
    }

    pub fn of_failed_lookup(error: QueryError, disclosure: Disclosure) -> Self {
        let text = disclosure.error(&error, "", &Schema::default());
        Self::lookup(
            text,
            Step {
                error: Some(error),
                ..Step::default()
            },
        )
    }

    fn lookup(text: String, step: Step) -> Self {
        let outcome = QueryOutcome {
            step: Step {
                kind: StepKind::Lookup,
                ..step
            },
            ..QueryOutcome::default()
        };
        Self {
            outcome,
            text,
            rows_shown: 0,
        }
    }
}
