//! The conditions of a query, in a form that can be put into words.

use serde::{Deserialize, Serialize};

/// A condition that a query really applied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    Comparison(Comparison),
    AnyOf(Vec<Filter>),
    AllOf(Vec<Filter>),
    /// Conditions that bound one part of the query, such as a subquery, and not its whole result.
    Part(Vec<Filter>),
    /// A condition that has no plainer form than its SQL.
    Sql(String),
}

/// Compares a column, or a part of a date column, with constants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub column: String,
    pub part: Option<DatePart>,
    pub operator: Operator,
    pub values: Vec<String>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum DatePart {
    Year,
    Quarter,
    Month,
    Day,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Operator {
    /// Equal to one of the values.
    Is,
    IsNot,
    Below,
    AtMost,
    Above,
    AtLeast,
    Between,
    Like,
    IsMissing,
    IsPresent,
}

impl Filter {
    /// Every constant of the filter, as text.
    pub fn constants(&self) -> Vec<&str> {
        match self {
            Self::Comparison(comparison) => comparison.values.iter().map(String::as_str).collect(),
            Self::AnyOf(filters) | Self::AllOf(filters) | Self::Part(filters) => {
                filters.iter().flat_map(Self::constants).collect()
            }
            Self::Sql(sql) => vec![sql],
        }
    }
}
