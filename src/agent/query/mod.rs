//! Runs the model's query, mends simple mistakes in it, works out what an empty result means, and has it audited.

mod diagnosis;
mod miss;
mod next_questions;
mod probe;
mod python;
mod spelling;

use std::convert::Infallible;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use self::diagnosis::{Diagnosis, looks_empty};
pub use self::miss::Miss;
use self::next_questions::Asked;
use self::probe::Probe;
pub use self::python::PythonOutcome;
use super::spans;
use crate::domain::{Filter, Notes, QueryError, QueryErrorKind, Step, Table, Value};
use crate::source::values::ValueIndex;
use crate::source::{QueryLimits, QueryRequest, Source};
use crate::sql::analysis::{Analysis, Block, Clause};
use crate::sql::tree::with_group_by_all;
use crate::telemetry::Span;
use crate::verify::audit::{self, Answers, Definition, Facts, Finding, MetricUse, Prober, Subject};

/// Unless a time is set, the audit has this many times the query's own, and at least [`MIN_AUDIT_TIME`].
const AUDIT_TIME_FACTOR: u32 = 2;
const MIN_AUDIT_TIME: Duration = Duration::from_millis(200);
/// Nobody waits for a report as for an answer, and more people rely on it. On a warehouse, less would be too little
/// for a single check.
const MIN_PATIENT_AUDIT_TIME: Duration = Duration::from_secs(5);
/// A result made of more identical rows than this comes from a query that forgot DISTINCT.
const MAX_IDENTICAL_ROWS: usize = 10;

pub struct QueryRunner<'a> {
    pub source: &'a dyn Source,
    pub notes: &'a Notes,
    pub values: &'a ValueIndex,
    pub facts: &'a Facts,
    pub definitions: &'a [Definition],
    pub limits: QueryLimits,
    pub audit_time: Option<Duration>,
    /// Whether to replace a value with the stored one that differs only by case, accents or punctuation. This is for
    /// a model that may not be told the stored spelling, or that could not act on it.
    pub corrects_spelling: bool,
    /// Whether to add a forgotten GROUP BY or DISTINCT, for a model that could not do so itself.
    pub adds_missing_clauses: bool,
    /// See [`Subject::is_for_report`].
    pub is_for_report: bool,
}

#[derive(Default)]
pub struct QueryOutcome {
    pub step: Step,
    /// The query as the model wrote it. Unlike the step's, it never holds a stored value that was put in.
    pub written_sql: String,
    /// The conditions of `written_sql`.
    pub written_filters: Vec<Filter>,
    pub misses: Vec<Miss>,
    /// Of the step's query. `None` if it failed, or cannot be parsed.
    pub analysis: Option<Arc<Analysis>>,
    pub findings: Vec<Finding>,
    /// One for each of the runner's definitions. It is empty if the query was not analysed.
    pub metric_uses: Vec<MetricUse>,
}

/// A query as it was written, with what is learned about it while it runs.
struct Written<'a> {
    sql: &'a str,
    analysis: OnceLock<Option<Arc<Analysis>>>,
    answers: Answers,
}

impl QueryRunner<'_> {
    pub async fn run(&self, sql: &str, span: &Span) -> QueryOutcome {
        let written = Written {
            sql,
            analysis: OnceLock::new(),
            answers: Answers::default(),
        };
        tokio::select! {
            biased;
            outcome = self.run_and_audit(&written, span) => outcome,
            never = self.begin_audit(&written) => match never {},
        }
    }

    /// Uses the time in which the query runs.
    async fn begin_audit(&self, written: &Written<'_>) -> Infallible {
        // Another task sends the query, and should do so first.
        tokio::task::yield_now().await;
        if let Some(analysis) = self.analyse(written.sql, written) {
            let budget = self.audit_time.unwrap_or(MIN_AUDIT_TIME);
            let prober = Prober::new(self.source, self.facts, &written.answers, budget);
            audit::head_start(&analysis, self.values, &prober).await;
        }
        std::future::pending().await
    }

    /// `sql` is the written query, or a mended one.
    fn analyse(&self, sql: &str, written: &Written) -> Option<Arc<Analysis>> {
        let analyse = || {
            Analysis::of(sql, self.source.dialect(), self.source.schema(), self.notes).map(Arc::new)
        };
        if sql == written.sql {
            return written.analysis.get_or_init(analyse).clone();
        }
        analyse()
    }

    async fn run_and_audit(&self, written: &Written<'_>, span: &Span) -> QueryOutcome {
        let sql = written.sql;
        let started = Instant::now();
        let mut outcome = QueryOutcome {
            step: self.first_attempt(sql, span).await,
            written_sql: sql.into(),
            ..QueryOutcome::default()
        };
        let query_time = started.elapsed();
        if outcome.step.error.is_none() {
            self.examine_conditions(&mut outcome, written, span).await;
            if self.adds_missing_clauses {
                self.mend_identical_rows(&mut outcome.step, span).await;
            }
            outcome.step.nothing_matched = self.nothing_matched(&outcome).await;
            self.audit(&mut outcome, &written.answers, query_time, span)
                .await;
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

    /// Analyses the query, and finds its conditions that match nothing, after mending any misspelled values.
    async fn examine_conditions(
        &self,
        outcome: &mut QueryOutcome,
        written: &Written<'_>,
        span: &Span,
    ) {
        let step = &mut outcome.step;
        let Some(mut analysis) = self.analyse(&step.sql, written) else {
            step.headings = vec![Default::default(); step.table.columns.len()];
            return;
        };
        outcome.written_filters = analysis.filters.clone();

        let probe = self.probe();
        let mut diagnosis = Diagnosis::of(&analysis, &step.table, &probe).await;
        if self.corrects_spelling && !diagnosis.substitutions.is_empty() {
            let corrected = diagnosis.corrected(&step.sql);
            if self.try_instead(step, corrected, span).await {
                step.substitutions = diagnosis.substitutions;
                analysis = self.analyse(&step.sql, written).unwrap_or(analysis);
                diagnosis = Diagnosis::of(&analysis, &step.table, &probe).await;
            }
        }
        step.filters = Some(analysis.filters.clone());
        step.headings = analysis.headings(&step.table, self.notes);
        step.suggestions = diagnosis.suggestions;
        outcome.misses = diagnosis.misses;
        outcome.analysis = Some(analysis);
    }

    fn probe(&self) -> Probe<'_> {
        Probe::new(self.source, self.values, self.limits)
    }

    /// A count of 0 is a real result, unless the query asked for something that the data lacks. So is a row whose
    /// values are missing.
    async fn nothing_matched(&self, outcome: &QueryOutcome) -> bool {
        let table = &outcome.step.table;
        if table.rows.is_empty()
            || (looks_empty(table) && outcome.misses.iter().any(Miss::is_absence))
        {
            return true;
        }
        if table.rows.len() > 1 || !table.rows[0].iter().all(Value::is_null) {
            return false;
        }
        let Some(analysis) = &outcome.analysis else {
            return true;
        };
        if !analysis.is_single_row {
            return false;
        }
        // An aggregate gives NULL both for no rows and for rows with no value.
        let Some(block) = analysis
            .aggregations
            .first()
            .map(|first| &analysis.blocks[first.block])
        else {
            return true;
        };
        let conditions = Block::all_of(block.clause(Clause::Where));
        let sql = format!(
            "{}SELECT 1 FROM {} WHERE {conditions} LIMIT 1",
            block.with,
            block.joined()
        );
        !self.probe().finds_a_row(sql).await
    }

    async fn audit(
        &self,
        outcome: &mut QueryOutcome,
        answers: &Answers,
        query_time: Duration,
        span: &Span,
    ) {
        let step = &mut outcome.step;
        let Some(analysis) = &outcome.analysis else {
            step.skipped_checks = audit::ALL_CHECKS.into();
            spans::audited(span, 0, &step.skipped_checks);
            return;
        };
        let min_time = if self.is_for_report || self.source.is_warehouse() {
            MIN_PATIENT_AUDIT_TIME
        } else {
            MIN_AUDIT_TIME
        };
        let budget = self
            .audit_time
            .unwrap_or(min_time.max(query_time * AUDIT_TIME_FACTOR));
        let prober = Prober::new(self.source, self.facts, answers, budget);
        let meanings = analysis.meanings(&step.table);
        let subject = Subject {
            analysis,
            table: &step.table,
            meanings: &meanings,
            values: self.values,
            prober: &prober,
            is_for_report: self.is_for_report,
        };
        let report = audit::audit(&subject).await;
        spans::audited(span, prober.probes(), &report.skipped);
        step.skipped_checks = report.skipped;
        for definition in self.definitions {
            definition.name_columns(analysis, &meanings, &mut step.headings);
            outcome
                .metric_uses
                .push(definition.use_in(analysis, &meanings));
        }
        outcome.findings = report.findings;

        // This has what time the audit has left.
        let asked = Asked {
            analysis,
            meanings: &meanings,
            notes: self.notes,
            values: self.values,
            prober: &prober,
        };
        step.next_questions = asked.next_questions().await;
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
        let request = QueryRequest::new(sql.into(), self.limits);
        let result = self.source.query(request).await;
        spans::end_query(span, &result);
        result
    }
}

fn lacks_group_by(error: &QueryError) -> bool {
    error.kind == QueryErrorKind::Invalid && error.message.contains("GROUP BY")
}
