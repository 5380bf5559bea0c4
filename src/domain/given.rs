//! Queries that come with their question, so that no model has to write them.

use serde::{Deserialize, Serialize};

use super::{ChartKind, Heading, Step};

/// All that is needed to get a result again, and to show it in the same way.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GivenQuery {
    pub sql: String,
    /// The Python code that is given its rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chart: Option<ChartKind>,
    /// The column that its chart draws.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measure: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Empty, or one for each column.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<Option<String>>,
    /// For a query that Causette wrote, and so knows better than its analysis does.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub headings: Vec<Heading>,
}

impl GivenQuery {
    pub fn of_step(step: &Step) -> Self {
        Self {
            sql: step.sql.clone(),
            code: step.code.clone(),
            chart: step.chart_hint,
            measure: step.chart_measure,
            title: step.title.clone(),
            labels: step
                .headings
                .iter()
                .map(|heading| heading.label.clone())
                .collect(),
            headings: Vec::new(),
        }
    }

    /// Only what it runs.
    pub fn bare(self) -> Self {
        Self {
            code: self.code,
            ..self.sql.into()
        }
    }

    /// Gives its look to the step that it led to.
    pub fn dress(&self, step: &mut Step) {
        step.chart_hint = self.chart;
        step.chart_measure = self.measure;
        step.title.clone_from(&self.title);
        if self.headings.len() == step.headings.len() {
            step.headings.clone_from(&self.headings);
        }
        if self.labels.len() == step.headings.len() {
            for (heading, label) in step.headings.iter_mut().zip(&self.labels) {
                heading.label = label.clone().or(heading.label.take());
            }
        }
    }
}

impl From<String> for GivenQuery {
    fn from(sql: String) -> Self {
        Self {
            sql,
            ..Self::default()
        }
    }
}

/// What a turn is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    #[default]
    Answer,
    /// Its queries break down a change.
    Explanation,
    /// It is a block of a report's run.
    Block { wants_commentary: bool },
}

impl Purpose {
    pub fn is_answer(&self) -> bool {
        *self == Self::Answer
    }

    pub fn is_block(self) -> bool {
        matches!(self, Self::Block { .. })
    }
}
