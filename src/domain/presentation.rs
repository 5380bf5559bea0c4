//! How a result is meant to be shown.

use serde::{Deserialize, Serialize};

use super::Wording;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ChartKind {
    Line,
    Bar,
    Scatter,
    /// No chart: only the table is shown.
    None,
}

/// What the query and the notes tell about a column of a result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    /// A name for people. `None` when the column's own name, such as an alias, is the best there is.
    pub subject: Option<Wording>,
    /// The function that was applied to the subject. It is set only if the query gave the column no alias.
    pub function: Option<Function>,
    pub unit: Option<String>,
    #[serde(default)]
    pub role: Role,
    /// What the column holds, whatever its alias. `None` for a stored value that is only listed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub computation: Option<Computation>,
}

/// What a column of a result is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    #[default]
    Unknown,
    Label,
    /// A number that names something.
    Identifier,
    Period(Grain),
    Measure,
    Rank,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Grain {
    Year,
    Quarter,
    Month,
    Week,
    Day,
    /// An hour, or a day of the week.
    Other,
}

/// A function that a title can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Function {
    Avg,
    Sum,
    Min,
    Max,
    Median,
    Count,
    Year,
    Quarter,
    Month,
    Day,
}

impl Function {
    pub fn is_date_part(self) -> bool {
        matches!(self, Self::Year | Self::Quarter | Self::Month | Self::Day)
    }
}

/// One item of the line that says what a query computed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Computation {
    /// An aggregate of one stored column, of the product of several, or of none for a count of rows.
    Aggregate {
        function: Function,
        columns: Vec<String>,
        is_distinct: bool,
    },
    /// Any other calculation on these stored columns.
    Formula { columns: Vec<String> },
    /// The rows are grouped by this column.
    Group,
}
