//! `run_python`: gives a query's rows to the model's code, in the sandbox. The code's result is the
//! step's table.

use std::time::Instant;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::output::ToolOutput;
use super::run_sql::announce_query;
use super::{TextForm, Tool, ToolContext, ToolSpec, arguments};
use crate::agent::query::{QueryOutcome, QueryRunner};
use crate::agent::spans;
use crate::domain::text::one_line;
use crate::domain::{ChartKind, Heading, QueryError, QueryErrorKind};
use crate::sandbox::{Fault, FaultKind, Sandbox};
use crate::source::QueryLimits;

const MAX_INPUT_ROWS: usize = 500_000;
const DESCRIPTION: &str = "For what SQL cannot do, such as a regression or a clustering. \
    Runs a query, then Python with all its rows as the pandas 2 DataFrame `df`. \
    numpy, scipy and statsmodels are there; no other library, file or network. \
    Leave the answer in `result`: a DataFrame, a Series, a dict or a scalar. \
    Only figures in `result` may be cited. \
    A last result with a date or year column and numeric columns is drawn as a chart.";

#[derive(Deserialize, JsonSchema)]
pub struct RunPython {
    /// One SELECT, with only the columns needed.
    #[serde(deserialize_with = "arguments::sql")]
    sql: String,
    /// `pd` and `np` are imported.
    code: String,
    // It is not offered, but a model that knows it from `run_sql` may send it.
    #[serde(default, deserialize_with = "arguments::or_default")]
    #[schemars(skip)]
    chart: Option<ChartKind>,
}

#[async_trait]
impl Tool for RunPython {
    fn spec() -> ToolSpec {
        ToolSpec {
            name: "run_python",
            description: |_| DESCRIPTION.into(),
            example_arguments: r#"{"sql": "SELECT 1 AS n", "code": "result = df.n.sum()"}"#,
            is_offered: |capabilities| capabilities.has_sandbox,
            runs_unoffered: false,
            text_form: TextForm::SqlAndPythonBlocks,
            text_instructions: Some(
                "For statistics that SQL cannot do, follow the query with a ```python block. \
                 It gets the rows as the pandas DataFrame `df`, and leaves its answer in `result`.",
            ),
        }
    }

    fn fingerprint(&self) -> Option<String> {
        Some(one_line(&self.sql) + &self.code)
    }

    async fn call(&self, context: &ToolContext<'_>) -> ToolOutput {
        let sandbox = context
            .sandbox
            .expect("this tool is offered only when there is a sandbox");
        announce_query(context, &self.sql);
        let started = Instant::now();
        // Held until the code ends. It bounds how many large inputs are in memory at once.
        let _permit = sandbox.room_for_input(context.asker).await;

        let outcome = self.query_input(context).await;
        if outcome.step.error.is_some() || outcome.step.nothing_matched {
            return ToolOutput::of_query(outcome, context.knowledge.disclosure, context.layout);
        }
        let mut output = self.run_code(sandbox, outcome, context).await;
        output.outcome.step.duration_ms =
            started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
        output
    }
}

impl RunPython {
    async fn query_input(&self, context: &ToolContext<'_>) -> QueryOutcome {
        let queries = QueryRunner {
            limits: QueryLimits {
                max_rows: MAX_INPUT_ROWS,
                ..context.queries.limits
            },
            // Repeated rows must not be merged, since the code may be meant to count them.
            adds_missing_clauses: false,
            ..context.queries
        };
        let mut outcome = queries.run(&self.sql, context.span).await;
        outcome.written_sql = format!("{}\n{}", self.sql, self.code);
        outcome.step.code = Some(self.code.clone());
        outcome.step.chart_hint = self.chart;
        outcome
    }

    /// Replaces the query's rows with the result of the code.
    async fn run_code(
        &self,
        sandbox: &Sandbox,
        mut outcome: QueryOutcome,
        context: &ToolContext<'_>,
    ) -> ToolOutput {
        let disclosure = context.knowledge.disclosure;
        let step = &mut outcome.step;
        let input = std::mem::take(&mut step.table);
        step.headings.clear();
        if input.truncated {
            step.error = Some(too_much_input());
            return ToolOutput::of_query(outcome, disclosure, context.layout);
        }

        let span = spans::python(context.span, &self.code, input.rows.len());
        match sandbox.run(&self.code, &input).await {
            Ok(result) => {
                step.headings = vec![Heading::default(); result.table.columns.len()];
                step.table = result.table;
                // What the audit found in the input bears on all that was computed from it.
                for finding in &mut outcome.findings {
                    finding.columns.clear();
                    finding.row = None;
                }
                let mut output = ToolOutput::of_query(outcome, disclosure, context.layout);
                if let Some(printed) = disclosure.printed(&result.printed) {
                    output.text += &format!("\n{printed}");
                }
                output
            }
            Err(fault) => {
                span.fail("python_failed", &fault.redacted, &fault.message);
                step.error = Some(error_of(&fault));
                ToolOutput {
                    outcome,
                    text: disclosure.fault(&fault),
                    rows_shown: 0,
                }
            }
        }
    }
}

fn too_much_input() -> QueryError {
    let message = format!(
        "The query gives more than {MAX_INPUT_ROWS} rows or 128 MB, so the code did not run. \
         Aggregate it first."
    );
    QueryError::new(QueryErrorKind::Refused, message)
}

fn error_of(fault: &Fault) -> QueryError {
    let kind = match fault.kind {
        FaultKind::Timeout => QueryErrorKind::Timeout,
        _ => QueryErrorKind::Failed,
    };
    QueryError::new(kind, format!("Python Error: {}", fault.message))
}
