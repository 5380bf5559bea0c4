//! Runs the model's query, mends simple mistakes in it, and works out what an empty result means.

mod diagnosis;
mod miss;
mod probe;
mod spelling;

use std::time::Instant;

use self::diagnosis::{Diagnosis, looks_empty};
pub use self::miss::Miss;
use self::probe::Probe;
use super::context::linking::ValueIndex;
use super::spans;
use crate::domain::{Filter, Notes, QueryError, QueryErrorKind, Step, Table, Value};
use crate::source::{QueryLimits, QueryRequest, Source};
use crate::sql::filters::Conditions;
use crate::sql::headings::headings;
use crate::sql::tree::with_group_by_all;
use crate::telemetry::Span;

/// A result made of more identical rows than this comes from a query that forgot DISTINCT.
const MAX_IDENTICAL_ROWS: usize = 10;

pub struct QueryRunner<'a> {
    pub source: &'a dyn Source,
    pub notes: &'a Notes,
    pub values: &'a ValueIndex,
    pub limits: QueryLimits,
    /// Whether to replace a misspelled value with the stored one. This is for a model that may not be told the stored
    /// spelling, or that could not act on it.
    pub corrects_spelling: bool,
    /// Whether to add a forgotten GROUP BY or DISTINCT, for a model that could not do so itself.
    pub adds_missing_clauses: bool,
}

pub struct QueryOutcome {
    pub step: Step,
    /// The query as the model wrote it. Unlike the step's, it never holds a stored value that was put in.
    pub written_sql: String,
    /// The conditions of `written_sql`.
    pub written_filters: Vec<Filter>,
    pub misses: Vec<Miss>,
}

impl QueryRunner<'_> {
    pub async fn run(&self, sql: &str, span: &Span) -> QueryOutcome {
        let started = Instant::now();
        let mut outcome = QueryOutcome {
            step: self.first_attempt(sql, span).await,
            written_sql: sql.into(),
            written_filters: Vec::new(),
            misses: Vec::new(),
        };
        if outcome.step.error.is_none() {
            self.examine_conditions(&mut outcome, span).await;
            let step = &mut outcome.step;
            step.headings = headings(
                &step.sql,
                self.source.dialect(),
                &step.table.columns,
                self.source.schema(),
                self.notes,
            );
            if self.adds_missing_clauses {
                self.mend_identical_rows(step, span).await;
            }
            step.nothing_matched = nothing_matched(&step.table, &outcome.misses);
        }
        outcome.step.duration_ms = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
        outcome
    }

    /// Runs the query as it is written, and again with a GROUP BY if it failed for lack of one.
    async fn first_attempt(&self, sql: &str, span: &Span) -> Step {
        let mut step = Step {
            sql: sql.into(),
            ..Step::default()
        };
        match self.execute(sql, span).await {
            Ok(table) => step.table = table,
            Err(error) => step.error = Some(error),
        }
        if self.adds_missing_clauses
            && step.error.as_ref().is_some_and(lacks_group_by)
            && let Some(grouped) = with_group_by_all(sql, self.source.dialect())
        {
            self.try_instead(&mut step, grouped, span).await;
        }
        step
    }

    /// Records the query's conditions and those of them that match nothing, after mending any misspelled values.
    async fn examine_conditions(&self, outcome: &mut QueryOutcome, span: &Span) {
        let step = &mut outcome.step;
        let dialect = self.source.dialect();
        let Some(mut conditions) = Conditions::read(&step.sql, dialect) else {
            return;
        };
        outcome.written_filters = conditions.filters.clone();

        let probe = Probe::new(self.source, self.values, self.limits);
        let mut diagnosis = Diagnosis::of(&conditions, &step.table, &probe).await;
        if self.corrects_spelling && !diagnosis.substitutions.is_empty() {
            let corrected = diagnosis.corrected(&step.sql);
            if self.try_instead(step, corrected, span).await {
                step.substitutions = diagnosis.substitutions;
                conditions = Conditions::read(&step.sql, dialect).unwrap_or(conditions);
                diagnosis = Diagnosis::of(&conditions, &step.table, &probe).await;
            }
        }
        step.filters = Some(conditions.filters);
        outcome.misses = diagnosis.misses;
    }

    async fn mend_identical_rows(&self, step: &mut Step, span: &Span) {
        let rows = &step.table.rows;
        if rows.len() > MAX_IDENTICAL_ROWS && rows.iter().all(|row| *row == rows[0]) {
            let query = step.sql.trim_end_matches(';');
            let distinct = format!("SELECT DISTINCT * FROM (\n{query}\n) AS found");
            self.try_instead(step, distinct, span).await;
        }
    }

    /// Runs a mended query, and returns whether it worked. If so, it becomes the step's query. If not, its error is
    /// dropped, because it could quote a stored value that was put in the query.
    async fn try_instead(&self, step: &mut Step, sql: String, span: &Span) -> bool {
        let Ok(table) = self.execute(&sql, span).await else {
            return false;
        };
        step.sql = sql;
        step.table = table;
        step.error = None;
        true
    }

    async fn execute(&self, sql: &str, parent: &Span) -> Result<Table, QueryError> {
        let span = spans::query(parent, sql, self.source);
        let request = QueryRequest {
            sql: sql.into(),
            limits: self.limits,
        };
        let result = self.source.query(request).await;
        spans::end_query(span, &result);
        result
    }
}

fn lacks_group_by(error: &QueryError) -> bool {
    error.kind == QueryErrorKind::Invalid && error.message.contains("GROUP BY")
}

/// A count of 0 is a real result, unless the query asked for something that the data lacks.
fn nothing_matched(table: &Table, misses: &[Miss]) -> bool {
    let has_no_value = table.rows.len() <= 1 && table.rows.iter().flatten().all(Value::is_null);
    has_no_value || (looks_empty(table) && misses.iter().any(Miss::is_absence))
}
