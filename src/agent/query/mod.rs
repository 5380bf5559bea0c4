//! The `run_sql` tool: runs the model's query, and works out what an empty result means.

mod diagnosis;

use std::time::Instant;

use serde_json::Value;

pub use self::diagnosis::Miss;
use self::diagnosis::looks_empty;
use super::context::linking::ValueIndex;
use super::spans;
use crate::domain::{Filter, Notes, QueryError, QueryErrorKind, Step, Table};
use crate::model::SQL_TOOL;
use crate::source::{QueryLimits, QueryRequest, Source};
use crate::sql::filters::Conditions;
use crate::sql::headings;
use crate::sql::tree::grouped;
use crate::telemetry::Span;

pub struct Queries<'a> {
    pub source: &'a dyn Source,
    pub notes: &'a Notes,
    pub values: &'a ValueIndex,
    pub limits: QueryLimits,
    /// Mend the query here, for a model that may not be told the stored spelling, or could not act on it.
    pub mends_spelling: bool,
    /// The same for a forgotten GROUP BY or DISTINCT.
    pub mends_slips: bool,
}

pub struct Outcome {
    pub step: Step,
    /// The query as the model wrote it, and its conditions. Unlike the step's, they hold no stored value.
    pub written_sql: String,
    pub written_filters: Vec<Filter>,
    pub misses: Vec<Miss>,
}

impl Queries<'_> {
    pub async fn run(&self, sql: &str, span: &Span) -> Outcome {
        let started = Instant::now();
        let step = Step {
            tool: SQL_TOOL.into(),
            sql: sql.into(),
            ..Step::default()
        };
        let mut outcome = Outcome {
            step,
            written_sql: sql.into(),
            written_filters: Vec::new(),
            misses: Vec::new(),
        };
        let mut result = self.execute(sql, span).await;
        let lacks_grouping = |error: &QueryError| {
            error.kind == QueryErrorKind::Invalid && error.message.contains("GROUP BY")
        };
        if self.mends_slips
            && result.as_ref().is_err_and(lacks_grouping)
            && let Some(grouped) = grouped(sql)
            && let Ok(table) = self.execute(&grouped, span).await
        {
            (outcome.step.sql, result) = (grouped, Ok(table));
        }
        match result {
            Ok(table) => {
                outcome.step.table = table;
                self.examine(&mut outcome, span).await;
            }
            Err(error) => outcome.step.error = Some(error),
        }
        outcome.step.duration_ms = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
        outcome
    }

    async fn examine(
        &self,
        Outcome {
            step,
            written_filters,
            misses,
            ..
        }: &mut Outcome,
        span: &Span,
    ) {
        if let Some(mut conditions) = Conditions::read(&step.sql) {
            written_filters.clone_from(&conditions.filters);
            let mut diagnosis = self.diagnose(&conditions, &step.table).await;
            if self.mends_spelling
                && !diagnosis.substitutions.is_empty()
                && self.rerun(step, diagnosis.corrected(&step.sql), span).await
            {
                step.substitutions = diagnosis.substitutions;
                conditions = Conditions::read(&step.sql).unwrap_or(conditions);
                diagnosis = self.diagnose(&conditions, &step.table).await;
            }
            (step.filters, *misses) = (Some(conditions.filters), diagnosis.misses);
        }
        step.headings = headings::headings(
            &step.sql,
            &step.table.columns,
            self.source.schema(),
            self.notes,
        );
        let rows = &step.table.rows;
        if self.mends_slips && rows.len() > 10 && rows.iter().all(|row| *row == rows[0]) {
            self.rerun(
                step,
                format!(
                    "SELECT DISTINCT * FROM (\n{}\n) AS found",
                    step.sql.trim_end_matches(';')
                ),
                span,
            )
            .await;
        }
        let has_no_value =
            step.table.rows.len() <= 1 && step.table.rows.iter().flatten().all(Value::is_null);
        step.nothing_matched =
            has_no_value || (looks_empty(&step.table) && misses.iter().any(Miss::is_absence));
    }

    /// A mended query that fails is dropped, since its error could quote the stored value that was put in it.
    async fn rerun(&self, step: &mut Step, sql: String, span: &Span) -> bool {
        self.execute(&sql, span)
            .await
            .map(|table| (step.sql, step.table) = (sql, table))
            .is_ok()
    }

    async fn execute(&self, sql: &str, parent: &Span) -> Result<Table, QueryError> {
        let span = spans::query(parent, sql, self.source);
        let result = self
            .source
            .query(QueryRequest {
                sql: sql.into(),
                limits: self.limits,
            })
            .await;
        spans::end_query(span, &result);
        result
    }
}
