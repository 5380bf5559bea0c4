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
    /// With several series, the bars are grouped.
    Bar,
    StackedBar,
    /// A line for each year, over the months or the quarters.
    Years,
    Heatmap,
    Waterfall,
    Scatter,
    /// No chart: only the table is shown.
    None,
}

/// What the query and the notes tell about a column of a result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    /// A name for people. `None` when the column's own name, such as an alias, is the best there is.
    pub subject: Option<Wording>,
    /// The function that was applied to the subject.
    pub function: Option<Function>,
    /// The name that the model gave it for readers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Its alias says more than its subject does, such as which rows it is about.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub prefers_alias: bool,
    /// It has no alias, so the engine named it after its SQL.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unnamed: bool,
    pub unit: Option<String>,
    #[serde(default)]
    pub quantity: Quantity,
    /// The number of decimals that the query rounded it to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decimals: Option<usize>,
    /// The sum of its values means something, unlike that of averages or of prices.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub adds_up: bool,
    /// It is how much something rose or fell.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_change: bool,
    /// The query numbers its periods itself, so its month 1 may not be January.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_custom_period: bool,
    #[serde(default)]
    pub role: Role,
    /// What the column holds, whatever its alias. `None` for a stored value that is only listed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub computation: Option<Computation>,
    /// The name of the metric of the notes that it computes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub metric: Option<String>,
}

/// What the numbers of a measure stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quantity {
    #[default]
    Other,
    Count,
    Money,
    /// 12.5 stands for 12.5 %.
    Percent,
    /// 0.125 stands for 12.5 %.
    Fraction,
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

impl Computation {
    /// The stored columns that it is made from.
    pub fn columns(&self) -> &[String] {
        match self {
            Self::Aggregate { columns, .. } | Self::Formula { columns } => columns,
            Self::Group => &[],
        }
    }
}

/// A follow-up that the data can answer, and that is offered under an answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NextQuestion {
    /// The same, for another period.
    Period {
        year: i16,
        quarter: Option<i8>,
        month: Option<i8>,
    },
    /// The same, period by period.
    ByPeriod(Grain),
    /// The same, for each value of a column.
    ByLabel(Wording),
    /// The same, for another stored value than the one that was asked about.
    Value(String),
}
