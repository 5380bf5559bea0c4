//! Runs a query, and gives its rows to Python code in the sandbox.

use std::time::Instant;

use super::{QueryOutcome, QueryRunner};
use crate::agent::spans;
use crate::domain::{Heading, Owner, QueryError, QueryErrorKind};
use crate::sandbox::{Fault, FaultKind, Sandbox};
use crate::source::QueryLimits;
use crate::telemetry::Span;

const MAX_INPUT_ROWS: usize = 500_000;

pub struct PythonOutcome {
    /// Its table is the result of the code.
    pub outcome: QueryOutcome,
    /// What the code printed, or how it failed. `None` if it did not run.
    pub run: Option<Result<String, Fault>>,
}

impl QueryRunner<'_> {
    pub async fn run_python(
        &self,
        sql: &str,
        code: &str,
        sandbox: &Sandbox,
        asker: &Owner,
        span: &Span,
    ) -> PythonOutcome {
        let started = Instant::now();
        // Held until the code ends. It bounds how many large inputs are in memory at once.
        let _permit = sandbox.room_for_input(asker).await;
        let for_input = Self {
            limits: QueryLimits {
                max_rows: MAX_INPUT_ROWS,
                ..self.limits
            },
            // Repeated rows must not be merged, since the code may be meant to count them.
            adds_missing_clauses: false,
            ..*self
        };
        let mut outcome = for_input.run(sql, span).await;
        outcome.written_sql = format!("{sql}\n{code}");
        outcome.step.code = Some(code.into());
        if outcome.step.error.is_some() || outcome.step.nothing_matched {
            return PythonOutcome { outcome, run: None };
        }
        let run = replace_rows(&mut outcome, code, sandbox, span).await;
        outcome.step.duration_ms = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
        PythonOutcome { outcome, run }
    }
}

/// Replaces the query's rows with the result of the code.
async fn replace_rows(
    outcome: &mut QueryOutcome,
    code: &str,
    sandbox: &Sandbox,
    parent: &Span,
) -> Option<Result<String, Fault>> {
    let step = &mut outcome.step;
    let input = std::mem::take(&mut step.table);
    step.headings.clear();
    // The code may compute any metric.
    outcome.metric_uses.clear();
    if input.truncated {
        step.error = Some(too_much_input());
        return None;
    }

    let span = spans::python(parent, code, input.rows.len());
    match sandbox.run(code, &input).await {
        Ok(result) => {
            step.headings = vec![Heading::default(); result.table.columns.len()];
            step.table = result.table;
            // What the audit found in the input bears on all that was computed from it.
            for finding in &mut outcome.findings {
                finding.columns.clear();
                finding.row = None;
            }
            Some(Ok(result.printed))
        }
        Err(fault) => {
            span.fail("python_failed", &fault.redacted, &fault.message);
            step.error = Some(error_of(&fault));
            Some(Err(fault))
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
