//! The conditions of a query, in a form that can be put into words.

use serde::{Deserialize, Serialize};

use super::Function;

/// A condition that a query really applied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    Comparison(Comparison),
    AnyOf(Vec<Filter>),
    AllOf(Vec<Filter>),
    /// Conditions that bound one part of the query, such as a subquery, and not its whole result.
    Part(Vec<Filter>),
    /// Compares an aggregate with constants. The column is empty for a count of rows.
    OnAggregate(Function, Comparison),
    /// Keeps the first rows of a ranking, within each group of these columns if there are any.
    FirstRanks {
        count: String,
        within: Vec<String>,
    },
    /// A condition that has no plainer form than the columns and the constants that it uses.
    Other {
        columns: Vec<String>,
        constants: Vec<String>,
    },
    /// Such a condition, as release 856fd24 stored it.
    Sql(String),
}

/// Compares a column, or a part of a date column, with constants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub column: String,
    pub part: Option<DatePart>,
    pub operator: Operator,
    /// Beside [`DatePart::Month`], a value is a number, or a year and a month such as `2023-08`.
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

impl Operator {
    /// As SQL writes it.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Is => "=",
            Self::IsNot => "!=",
            Self::Below => "<",
            Self::AtMost => "<=",
            Self::Above => ">",
            Self::AtLeast => ">=",
            Self::Between => "BETWEEN",
            Self::Like => "LIKE",
            Self::IsMissing => "IS NULL",
            Self::IsPresent => "IS NOT NULL",
        }
    }

    /// The operator that keeps the other values, if this one is a bound.
    pub fn opposite(self) -> Self {
        match self {
            Self::Below => Self::AtLeast,
            Self::AtMost => Self::Above,
            Self::Above => Self::AtMost,
            Self::AtLeast => Self::Below,
            other => other,
        }
    }
}

impl Filter {
    pub fn rename_columns(&mut self, rename: &impl Fn(&mut String)) {
        match self {
            Self::Comparison(comparison) | Self::OnAggregate(_, comparison) => {
                rename(&mut comparison.column)
            }
            Self::FirstRanks {
                within: columns, ..
            }
            | Self::Other { columns, .. } => columns.iter_mut().for_each(rename),
            Self::AnyOf(filters) | Self::AllOf(filters) | Self::Part(filters) => {
                filters
                    .iter_mut()
                    .for_each(|filter| filter.rename_columns(rename));
            }
            Self::Sql(_) => {}
        }
    }

    /// Every constant of the filter, as text.
    pub fn constants(&self) -> Vec<&str> {
        match self {
            Self::Comparison(Comparison { values, .. })
            | Self::OnAggregate(_, Comparison { values, .. })
            | Self::Other {
                constants: values, ..
            } => values.iter().map(String::as_str).collect(),
            Self::FirstRanks { count, .. } => vec![count],
            Self::AnyOf(filters) | Self::AllOf(filters) | Self::Part(filters) => {
                filters.iter().flat_map(Self::constants).collect()
            }
            Self::Sql(sql) => vec![sql],
        }
    }
}
