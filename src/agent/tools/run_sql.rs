//! `run_sql`: runs one read-only query.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::output::ToolOutput;
use super::{TextForm, Tool, ToolContext, ToolSpec, arguments};
use crate::domain::text::{clip, one_line};
use crate::domain::{Activity, ChartKind, Event};

pub const NAME: &str = "run_sql";
const MAX_WORDING_BYTES: usize = 160;
const MAX_ANNOUNCED_SQL_BYTES: usize = 10_000;

#[derive(Deserialize, JsonSchema)]
pub struct RunSql {
    /// One SELECT or WITH statement.
    #[serde(deserialize_with = "arguments::sql")]
    sql: String,
    /// Only if the user asks for one kind.
    #[serde(default, deserialize_with = "arguments::or_default")]
    #[schemars(with = "String", extend("enum" = ["line", "bar", "stacked_bar", "heatmap", "waterfall", "scatter", "none"]))]
    chart: Option<ChartKind>,
    /// For a result that the user will see: what it measures, in their language, with no finding.
    #[serde(default, deserialize_with = "arguments::or_default")]
    title: String,
    /// With a title: a short label for each column, in order, with no unit.
    #[serde(default, deserialize_with = "arguments::or_default")]
    labels: Vec<String>,
}

#[async_trait]
impl Tool for RunSql {
    fn spec() -> ToolSpec {
        ToolSpec {
            name: NAME,
            description: |dialect| {
                format!(
                    "Runs one read-only {} SELECT query and returns its rows.",
                    dialect.name
                )
            },
            example_arguments: r#"{"sql": "SELECT 1"}"#,
            is_offered: |_| true,
            runs_unoffered: false,
            text_form: TextForm::SqlBlock,
            text_instructions: Some(
                "To run a query, reply with the query alone. A query that needs a subquery \
                 or a window goes in a ```sql block, starts with WITH, and reads the tables themselves.",
            ),
        }
    }

    fn fingerprint(&self) -> Option<String> {
        Some(one_line(&self.sql))
    }

    async fn call(&self, context: &ToolContext<'_>) -> ToolOutput {
        announce_query(context, &self.sql);
        let mut outcome = context.queries.run(&self.sql, context.span).await;
        outcome.step.chart_hint = self.chart;
        outcome.step.title = self.wording(&self.title);
        if self.labels.len() == outcome.step.headings.len() {
            for (heading, label) in outcome.step.headings.iter_mut().zip(&self.labels) {
                heading.label = self.wording(label);
            }
        }
        ToolOutput::of_query(outcome, context.knowledge.disclosure, context.layout)
    }
}

impl RunSql {
    /// Nothing checks a title or a label against the rows, so one with a number that the query lacks is dropped.
    fn wording(&self, text: &str) -> Option<String> {
        let text = one_line(text);
        let in_query = numbers_in(&self.sql);
        let is_from_query = numbers_in(&text)
            .iter()
            .all(|number| in_query.contains(number));
        let is_usable = !text.is_empty() && text.len() <= MAX_WORDING_BYTES && !text.contains("{{");
        (is_usable && is_from_query).then_some(text)
    }
}

fn numbers_in(text: &str) -> Vec<&str> {
    let runs = text.split(|letter: char| !letter.is_ascii_digit());
    runs.filter(|digits| !digits.is_empty()).collect()
}

/// Shows readers the query while it runs.
pub fn announce_query(context: &ToolContext, sql: &str) {
    let sql = clip(sql, MAX_ANNOUNCED_SQL_BYTES).into();
    (context.emit)(Event::Activity(Activity::Querying { sql }));
}
