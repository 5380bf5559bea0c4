//! What a model outside Causette, such as the client of MCP, is told of the data. It gets the tools and the disclosure
//! of our own.

use super::Agent;
use super::context::disclosure::{ResultLayout, RowFormat};
use super::context::prompt::about_the_data;
use super::tools::{self, ToolContext};
use crate::domain::{DiscreetTurn, Owner, Turn};
use crate::model::ToolDefinition;
use crate::sql::Dialect;
use crate::telemetry::Span;

const MAX_LOOKUP_BYTES: usize = 40_000;

/// The tools that read the schema and no row.
pub fn lookup_tools() -> Vec<ToolDefinition> {
    let lookups = tools::REGISTRY
        .iter()
        .filter(|tool| tool.spec.runs_unoffered);
    lookups
        .map(|tool| tool.definition(&Dialect::STANDARD))
        .collect()
}

impl Agent {
    /// Calls one of [`lookup_tools`]. The text is an `Err` if the call failed, and there is none for any other name.
    pub async fn look_up(
        &self,
        asker: &Owner,
        name: &str,
        arguments: &str,
    ) -> Option<Result<String, String>> {
        let tool = tools::find(name)
            .filter(|tool| tool.spec.runs_unoffered)?
            .parse(arguments)?;
        let knowledge = self.knowledge().await;
        let source = self.source.share_of(asker);
        let context = ToolContext {
            knowledge,
            queries: self.queries(&source, knowledge),
            asker,
            sandbox: None,
            layout: ResultLayout {
                step: 0,
                max_bytes: MAX_LOOKUP_BYTES,
                format: RowFormat::Json,
                schema: &knowledge.schema,
                notes: &knowledge.notes,
            },
            span: &Span::default(),
            emit: &drop,
        };
        let output = tool.call(&context).await;
        Some(match output.outcome.step.error {
            None => Ok(output.text),
            Some(_) => Err(output.text),
        })
    }

    /// What our own model has in its prompt besides the tables: the dialect, and what the company has agreed.
    pub fn briefing(&self) -> String {
        let dialect = self.source.whole().dialect();
        let notes = &self.notes;
        let mut lines = vec![
            format!("This is a {} database. {}", dialect.name, dialect.advice)
                .trim_end()
                .to_owned(),
        ];
        lines.push(about_the_data(notes));
        for (name, metric) in &notes.metrics {
            lines.push(format!(
                "- Agreed definition of \"{name}\": {} on {}",
                metric.sql, metric.table
            ));
        }
        lines.extend(notes.joins.iter().map(|join| format!("- Join on {join}")));
        lines.extend(
            notes
                .glossary
                .iter()
                .map(|(term, meaning)| format!("- {term}: {meaning}")),
        );
        lines.retain(|line| !line.is_empty());
        lines.join("\n")
    }

    /// `None` if that model may see the whole turn. `own_sql` is the turn's query, if that model wrote it.
    pub fn discreet_turn(&self, turn: &Turn, own_sql: Option<&str>) -> Option<DiscreetTurn> {
        self.disclosure
            .to_outside_model(turn, own_sql, self.source.whole().schema())
    }
}
