//! `run_python`: gives a query's rows to the model's code, in the sandbox. The code's result is the
//! step's table.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::output::ToolOutput;
use super::run_sql::announce_query;
use super::{TextForm, Tool, ToolContext, ToolSpec, arguments};
use crate::agent::query::PythonOutcome;
use crate::domain::ChartKind;
use crate::domain::text::one_line;

pub const NAME: &str = "run_python";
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
            name: NAME,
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
        let queries = &context.queries;
        let PythonOutcome { mut outcome, run } = queries
            .run_python(&self.sql, &self.code, sandbox, context.asker, context.span)
            .await;
        outcome.step.chart_hint = self.chart;
        let disclosure = context.knowledge.disclosure;
        if let Some(Err(fault)) = &run {
            return ToolOutput {
                outcome,
                text: disclosure.fault(fault),
                rows_shown: 0,
            };
        }
        let mut output = ToolOutput::of_query(outcome, disclosure, context.layout);
        if let Some(printed) = run.and_then(|printed| disclosure.printed(&printed.ok()?)) {
            output.text += &format!("\n{printed}");
        }
        output
    }
}
