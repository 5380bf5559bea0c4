//! One run of a report, as it is kept. Its serialised form is the stored one.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{Clearance, Months, Obstacle, RunPeriod, Turn};

/// The result of each block is a turn, in a conversation that has the run's id and is listed nowhere.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub id: String,
    pub report_id: String,
    /// The report's title and its [`super::Report::version`], as they were.
    pub title: String,
    pub report_version: String,
    /// `None` if no block follows a period, and none was asked for.
    pub period: Option<RunPeriod>,
    pub started_at: Timestamp,
    pub is_finished: bool,
    /// The rows that whoever made it could see.
    #[serde(default, skip_serializing_if = "Clearance::is_unrestricted")]
    pub clearance: Clearance,
    /// It was made by a reader of the report, and is for them alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_private: bool,
    /// It is being read by someone who has other rows than its maker had.
    #[serde(skip)]
    pub is_retold: bool,
    pub data: DataState,
    pub blocks: Vec<RunBlock>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunBlock {
    /// That of the report's block.
    pub id: String,
    /// Worded for the run's period.
    pub title: String,
    pub content: RunContent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunContent {
    Text(String),
    Answer {
        question: String,
        turn_id: String,
        /// Those that its queries were about.
        periods: Vec<Months>,
        is_fixed: bool,
    },
    Blocked(Obstacle),
}

/// What the tables of a report held.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DataState {
    pub tables: Vec<TableState>,
    pub last_day: Option<Date>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableState {
    pub name: String,
    /// `None` if it could not be read.
    pub rows: Option<u64>,
    /// Of all its cells. A live database is not read for one.
    pub digest: Option<String>,
}

/// A run with the results of its blocks.
#[derive(Clone)]
pub struct RunResults {
    pub run: Run,
    /// One for each block. It is `None` for a block that has not run, or whose result was deleted.
    pub turns: Vec<Option<Turn>>,
    pub is_running: bool,
}

impl RunResults {
    pub fn blocks(&self) -> impl Iterator<Item = (&RunBlock, Option<&Turn>)> {
        self.run
            .blocks
            .iter()
            .zip(self.turns.iter().map(Option::as_ref))
    }

    pub fn has_failure(&self) -> bool {
        self.blocks().any(|(block, turn)| {
            !matches!(block.content, RunContent::Text(_)) && turn.is_none_or(Turn::went_wrong)
        })
    }

    /// Roughly the size of its tables as JSON.
    pub fn table_bytes(&self) -> usize {
        self.turns.iter().flatten().map(Turn::table_bytes).sum()
    }
}
