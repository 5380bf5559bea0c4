//! The JSON of one step of a turn.

use serde::Serialize;
use utoipa::ToSchema;

use super::table::Table;
use crate::domain::{self, Value};
use crate::render::Translator;
use crate::render::chart::Charts;

#[derive(Serialize, ToSchema)]
pub struct Step<'a> {
    tool: &'a str,
    sql: &'a str,
    /// For `run_python`, whose result the rows are.
    code: Option<&'a str>,
    error: Option<&'a str>,
    #[serde(flatten)]
    table: Table<'a>,
    filters: Option<String>,
    /// What was computed and on which rows, in words.
    description: Option<String>,
    /// The metrics of the notes that it computes.
    metrics: Vec<&'a str>,
    substitutions: Vec<Substitution<'a>>,
    /// Stored values that are near one which the data lacks. They were not used.
    suggestions: Vec<Substitution<'a>>,
    /// The codes of the cautions that the query could not be checked for.
    skipped_checks: Vec<&'static str>,
    nothing_matched: bool,
    excerpted: bool,
    /// Vega-Lite, with its rows.
    #[schema(value_type = Option<Object>)]
    chart: Option<Value>,
}

impl<'a> Step<'a> {
    pub fn new(step: &'a domain::Step, t: Translator) -> Self {
        let charts = Charts::of(step, t);
        let default_chart = charts
            .default_kind()
            .and_then(|kind| charts.specification(kind, None, None));
        Self {
            tool: &step.tool,
            sql: &step.sql,
            code: step.code.as_deref(),
            error: step.error.as_ref().map(|error| error.message.as_str()),
            table: Table::from(&step.table),
            filters: step.filters.as_deref().map(|filters| t.filters(filters)),
            substitutions: step.substitutions.iter().map(Substitution::from).collect(),
            description: step.has_result().then(|| t.description(step)),
            suggestions: step.suggestions.iter().map(Substitution::from).collect(),
            skipped_checks: step
                .skipped_checks
                .iter()
                .map(|check| check.code())
                .collect(),
            metrics: step.metrics(),
            nothing_matched: step.nothing_matched,
            excerpted: step.excerpted,
            chart: default_chart,
        }
    }
}

#[derive(Serialize, ToSchema)]
struct Substitution<'a> {
    written: &'a str,
    stored: &'a str,
    column: &'a str,
}

impl<'a> From<&'a domain::Substitution> for Substitution<'a> {
    fn from(substitution: &'a domain::Substitution) -> Self {
        Self {
            written: &substitution.written,
            stored: &substitution.stored,
            column: &substitution.column,
        }
    }
}
