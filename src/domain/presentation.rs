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
    /// The function that was applied to the subject, such as `avg`, `count` or `year`. It is set only if the query
    /// gave the column no alias.
    pub function: Option<String>,
    pub unit: Option<String>,
}
