//! What the company has agreed on: how its measures are computed, and how its tables join.

use serde::{Deserialize, Serialize};

use super::Notes;
use crate::domain::text::{folded_words, one_line};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Metric {
    /// What people call it. With none, they use its key.
    #[serde(default)]
    pub names: Vec<String>,
    pub table: String,
    /// An expression that aggregates the rows of the table.
    pub sql: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
}

impl Metric {
    /// There is at least one, and the first is the one that is shown.
    pub fn names_or_key(&self, key: &str) -> Vec<String> {
        if self.names.is_empty() {
            return vec![key.replace('_', " ")];
        }
        self.names.clone()
    }
}

/// The number of the month with which the fiscal year starts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "i32", into = "i32")]
pub struct FiscalStart(i32);

impl TryFrom<i32> for FiscalStart {
    type Error = &'static str;

    fn try_from(number: i32) -> Result<Self, Self::Error> {
        match number {
            1..=12 => Ok(Self(number)),
            _ => Err("fiscal_year_starts must be a month, from 1 to 12"),
        }
    }
}

impl From<FiscalStart> for i32 {
    fn from(start: FiscalStart) -> Self {
        start.0
    }
}

/// The definitions as the fields of a form. The name of each variant, in snake case, is that of its field.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum DefinitionField {
    FiscalYearStarts,
    Joins,
    /// This one and those below are about one metric.
    MetricNames,
    MetricTable,
    MetricSql,
    MetricUnit,
}

impl DefinitionField {
    pub fn is_about_a_metric(self) -> bool {
        !matches!(self, Self::FiscalYearStarts | Self::Joins)
    }

    /// Its text in the form. `key` is that of its metric.
    pub fn read(self, notes: &Notes, key: &str) -> String {
        let metric = notes.metrics.get(key);
        let text = match self {
            Self::FiscalYearStarts => notes.fiscal_year_starts.map(|start| start.0.to_string()),
            Self::Joins => Some(notes.joins.join("\n")),
            Self::MetricNames => metric.map(|metric| metric.names_or_key(key).join(", ")),
            Self::MetricTable => metric.map(|metric| metric.table.clone()),
            Self::MetricSql => metric.map(|metric| one_line(&metric.sql)),
            Self::MetricUnit => metric.and_then(|metric| metric.unit.clone()),
        };
        text.unwrap_or_default()
    }

    /// Call [`Notes::settle_metrics`] once all the fields are written.
    pub fn write(self, notes: &mut Notes, key: &str, text: &str) {
        let parts = |separator| -> Vec<String> {
            text.split(separator)
                .map(str::trim)
                .filter(|part| !part.is_empty())
                .map(String::from)
                .collect()
        };
        match self {
            Self::FiscalYearStarts => {
                notes.fiscal_year_starts = text
                    .parse::<i32>()
                    .ok()
                    .and_then(|number| number.try_into().ok())
            }
            Self::Joins => notes.joins = parts('\n'),
            Self::MetricNames => notes.metric_mut(key).names = parts(','),
            Self::MetricTable => notes.metric_mut(key).table = text.into(),
            Self::MetricSql => notes.metric_mut(key).sql = text.trim().into(),
            Self::MetricUnit => notes.metric_mut(key).unit = parts('\n').pop(),
        }
    }
}

impl Notes {
    fn metric_mut(&mut self, key: &str) -> &mut Metric {
        self.metrics.entry(key.into()).or_default()
    }

    /// Drops the metrics that were emptied, and gives a key to the new one, which has the empty key.
    pub fn settle_metrics(&mut self) {
        self.metrics
            .retain(|_, metric| !metric.names.is_empty() || !metric.sql.is_empty());
        let Some(metric) = self.metrics.remove("") else {
            return;
        };
        let mut key = folded_words(metric.names.first().unwrap_or(&metric.sql)).join("_");
        while key.is_empty() || self.metrics.contains_key(&key) {
            key.push('_');
        }
        self.metrics.insert(key, metric);
    }
}

/// A definition that cannot be used. It displays in English, with its remedy.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("The {} \"{name}\" of the notes is wrong: {fault}", <&str>::from(kind))]
pub struct BadDefinition {
    pub kind: DefinitionKind,
    /// The key of a metric, the text of a join, or the term of the glossary.
    pub name: String,
    pub fault: DefinitionFault,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum DefinitionKind {
    Metric,
    Join,
    Term,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum DefinitionFault {
    #[error("there is no table {0}. Check its name.")]
    NoTable(String),
    #[error(
        "there is no column {0}. Check its name, and put it in double quotes if it has a space."
    )]
    NoColumn(String),
    #[error("it is not one SQL expression. Write it like sum(amount) - sum(cost).")]
    NotAnExpression,
    #[error("it does not give one number for the whole table. Use sum, count or avg.")]
    NotOneNumber,
    #[error(
        "it does not set a column of one table equal to one of another. Write it like sales.customer = customers.id."
    )]
    NotAJoin,
    #[error("no row of one table matches a row of the other. Check the two columns.")]
    NoMatch,
    #[error("the metric {0} is also called that. Give each name to one metric.")]
    NameTaken(String),
    #[error("it fails with: {0}")]
    Fails(String),
}

impl DefinitionFault {
    /// The name that a translated message quotes.
    pub fn name(&self) -> &str {
        match self {
            Self::NoTable(name) | Self::NoColumn(name) | Self::NameTaken(name) => name,
            _ => "",
        }
    }
}
