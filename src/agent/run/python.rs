//! The `run_python` tool: a query's rows go to the model's code in the jail, and its result is the step's table.

use std::time::Instant;

use serde_json::json;

use super::Run;
use crate::agent::query::Outcome;
use crate::agent::spans;
use crate::domain::{Heading, QueryError, QueryErrorKind};
use crate::model::{PYTHON_TOOL, ToolDefinition};
use crate::sandbox::{FaultKind, Sandbox};
use crate::source::QueryLimits;
use crate::telemetry::Span;

const MAX_INPUT_ROWS: usize = 500_000;

pub fn tool() -> ToolDefinition {
    let description = "For what SQL cannot do, such as a regression or a clustering. Runs a query, then Python with all its \
        rows as the pandas 2 DataFrame `df`. numpy, scipy and statsmodels are there; no other library, file or network. \
        Leave the answer in `result`: a DataFrame, a Series, a dict or a scalar. Only figures in `result` may be cited. \
        A last result with a date or year column and numeric columns is drawn as a chart.";
    let text = |description| json!({"type": "string", "description": description});
    let properties = json!({"sql": text("One SELECT, with only the columns needed."), "code": text("`pd` and `np` are imported.")});
    let parameters =
        json!({"type": "object", "properties": properties, "required": ["sql", "code"]});
    ToolDefinition {
        name: PYTHON_TOOL,
        description: description.into(),
        parameters,
    }
}

impl Run<'_> {
    /// Also returns what the model is told besides the result, or in place of the error.
    pub(super) async fn analyse(
        &self,
        sandbox: &Sandbox,
        sql: &str,
        code: &str,
        span: &Span,
    ) -> (Outcome, Option<String>) {
        let (started, disclosure) = (Instant::now(), self.agent.disclosure);
        let _room = sandbox.room_for_input().await;
        let queries = self.queries(QueryLimits {
            max_rows: MAX_INPUT_ROWS,
            ..self.agent.limits
        });
        // Rows that repeat are what the code is meant to count.
        let mut outcome = crate::agent::query::Queries {
            mends_slips: false,
            ..queries
        }
        .run(sql, span)
        .await;
        outcome.written_sql = format!("{sql}\n{code}");
        let step = &mut outcome.step;
        (step.tool, step.code) = (PYTHON_TOOL.into(), Some(code.into()));
        if step.error.is_some() || step.nothing_matched {
            return (outcome, None);
        }
        let input = std::mem::take(&mut step.table);
        step.headings.clear();
        if input.truncated {
            let message = format!(
                "The query gives more than {MAX_INPUT_ROWS} rows or 128 MB, so the code did not run. Aggregate it first."
            );
            step.error = Some(QueryError::new(QueryErrorKind::Refused, message));
            return (outcome, None);
        }
        let jailed = spans::python(span, code, input.rows.len());
        let told = match sandbox.run(code, &input).await {
            Ok(output) => {
                step.headings = vec![Heading::default(); output.table.columns.len()];
                step.table = output.table;
                disclosure.printed(&output.printed)
            }
            Err(fault) => {
                jailed.fail("python_failed", &fault.redacted, &fault.message);
                let kind = if fault.kind == FaultKind::Timeout {
                    QueryErrorKind::Timeout
                } else {
                    QueryErrorKind::Failed
                };
                step.error = Some(QueryError::new(
                    kind,
                    format!("Python Error: {}", fault.message),
                ));
                Some(disclosure.fault(&fault))
            }
        };
        step.duration_ms = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
        (outcome, told)
    }
}
