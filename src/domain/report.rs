//! A report: answers that were pinned, to be run again for any period. Its serialised form is the stored one.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::text::digest;
use super::{GivenQuery, MONTHS_IN_YEAR, Month, Months};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub id: String,
    pub title: String,
    /// The id of its data set, which never changes.
    pub dataset: String,
    pub blocks: Vec<Block>,
    /// The block that the last change removed, with its place.
    pub removed: Option<(usize, Block)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub id: String,
    /// It may be empty. An answer then goes by its question.
    pub title: String,
    pub content: BlockContent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BlockContent {
    /// Markdown.
    Text(String),
    Answer(Pinned),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pinned {
    /// The id of the turn that it came from, which may be gone.
    pub turn_id: String,
    pub question: String,
    pub queries: Vec<GivenQuery>,
    pub asked_on: Date,
    /// The column that dates its rows, as it was then.
    pub dates: Option<DateColumn>,
    /// It keeps its own period, whatever the run's.
    pub is_fixed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DateColumn {
    pub table: String,
    pub column: String,
    pub first: Date,
    pub last: Date,
}

impl Block {
    pub fn pinned(&self) -> Option<&Pinned> {
        match &self.content {
            BlockContent::Answer(pinned) => Some(pinned),
            BlockContent::Text(_) => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.content {
            BlockContent::Text(text) => Some(text),
            BlockContent::Answer(_) => None,
        }
    }

    pub fn heading(&self) -> &str {
        match self.pinned() {
            Some(pinned) if self.title.is_empty() => &pinned.question,
            _ => &self.title,
        }
    }
}

impl Report {
    /// It changes whenever a run would.
    pub fn version(&self) -> String {
        digest(&serde_json::to_string(&(&self.title, &self.blocks)).unwrap_or_default())
    }

    pub fn has_turn(&self, turn_id: &str) -> bool {
        self.blocks
            .iter()
            .filter_map(Block::pinned)
            .any(|pinned| pinned.turn_id == turn_id)
    }
}

/// What the queries of a block say about time.
#[derive(Clone, Debug, PartialEq)]
pub enum Timing {
    Follows {
        /// The period that becomes the run's.
        latest: Months,
        periods: Vec<(Months, Motion)>,
    },
    /// They name no period, so they run as they are.
    Timeless,
    /// They name one in a way that cannot be followed.
    Unclear,
}

/// How a period moves with the run's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    /// By this many months at a time.
    Steps(i32),
    /// Its end moves, and it starts again with each year.
    YearToDate,
    /// The same, with each quarter.
    QuarterToDate,
    /// Only its end moves.
    FromFixedStart,
}

impl Motion {
    pub fn step(self) -> i32 {
        match self {
            Self::Steps(months) => months,
            Self::YearToDate | Self::QuarterToDate | Self::FromFixedStart => 1,
        }
    }
}

/// Why a block cannot be run for a period.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Obstacle {
    /// See [`Timing::Unclear`].
    #[strum(serialize = "unclear_period")]
    Unclear,
    /// It is about a month, say, and the run is for a quarter.
    ShorterPeriod,
    /// It reads a column or a table for each month, and there is none for this one.
    #[strum(serialize = "missing_month")]
    NoMonth(Month),
}

/// The period of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunPeriod {
    /// Such as `2026-12`, `2026-Q3` or `2026`.
    pub name: String,
    pub months: Months,
}

impl RunPeriod {
    /// Quarters are those of a year that starts with `first_month`.
    pub fn parse(text: &str, first_month: i32) -> Option<Self> {
        let text = text.trim().to_uppercase();
        let (year, part) = text
            .split_once('-')
            .map_or((&*text, None), |(year, part)| (year, Some(part)));
        let year: i32 = year
            .parse()
            .ok()
            .filter(|year| (1900..=2100).contains(year))?;
        let Some(part) = part else {
            return Some(Self {
                name: year.to_string(),
                months: Months::starting(Month::new(year, 1), MONTHS_IN_YEAR),
            });
        };
        let Some(quarter) = part.strip_prefix(['Q', 'T']) else {
            let month = part
                .parse()
                .ok()
                .filter(|month| (1..=MONTHS_IN_YEAR).contains(month))?;
            return Some(Month::new(year, month).into());
        };
        let quarter: i32 = quarter
            .parse()
            .ok()
            .filter(|quarter| (1..=4).contains(quarter))?;
        Some(Self {
            name: format!("{year}-Q{quarter}"),
            months: Months::starting(Month::new(year, first_month) + 3 * (quarter - 1), 3),
        })
    }
}

impl From<Month> for RunPeriod {
    fn from(month: Month) -> Self {
        Self {
            name: month.to_string(),
            months: month.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_is_a_month_a_fiscal_quarter_or_a_year() {
        let read = |text| {
            RunPeriod::parse(text, 4).map(|period| {
                format!(
                    "{} {} {}",
                    period.name, period.months.first, period.months.last
                )
            })
        };
        assert_eq!(read(" 2026-2").unwrap(), "2026-02 2026-02 2026-02");
        assert_eq!(read("2026-t4").unwrap(), "2026-Q4 2027-01 2027-03");
        assert_eq!(read("2026").unwrap(), "2026 2026-01 2026-12");
        for wrong in [
            "",
            "2026-13",
            "2026-Q5",
            "26-01",
            "2026-12-01",
            "décembre",
            "99999999999",
        ] {
            assert_eq!(read(wrong), None, "{wrong}");
        }
    }
}
