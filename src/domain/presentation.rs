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
    /// The table alone.
    None,
}

/// What a result's column is, as far as its query and the notes tell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    /// A name for people. `None` when the column's own name, such as an alias, is the best there is.
    pub subject: Option<Wording>,
    /// What was done to the subject: `avg`, `count`, `year`… Set only where the query gave no alias.
    pub function: Option<String>,
    pub unit: Option<String>,
}
