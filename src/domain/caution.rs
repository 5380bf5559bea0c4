//! A measured reason why an answer may not mean what was asked.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Caution {
    /// The index of the step that it is about.
    pub step: usize,
    /// The row of that step's result, if it is about one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub row: Option<usize>,
    pub doubt: Doubt,
    /// A query that lists the rows concerned.
    pub rows_sql: Option<String>,
}

/// A kind of caution. Its name is the caution's public code.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Check {
    RepeatedRows,
    DroppedRows,
    MissingValues,
    PartialPeriod,
    IgnoredCondition,
    OtherSpellings,
    DateBound,
    MeanOfMeans,
    OtherDefinition,
    Contradiction,
    UncertainQuery,
}

impl Check {
    pub fn code(self) -> &'static str {
        self.into()
    }

    /// Whether the fault is in the query. The others are facts about the data, which the answer should mention.
    pub fn calls_for_another_query(self) -> bool {
        matches!(
            self,
            Self::RepeatedRows
                | Self::IgnoredCondition
                | Self::OtherSpellings
                | Self::DateBound
                | Self::OtherDefinition
        )
    }
}

/// What was measured. It holds stored values, so only `Disclosure` may show it to a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    /// Rows of `table` meet several rows of `joined`.
    RepeatedRows {
        table: String,
        joined: String,
        keys: Keys,
        /// The most times that one row is counted.
        times: u64,
        extra_rows: u64,
        amount: Option<Amount>,
    },
    /// Rows of `table` meet no row of `joined`.
    DroppedRows {
        table: String,
        joined: String,
        keys: Keys,
        rows: u64,
        amount: Option<Amount>,
    },
    /// Some of the rows behind a figure have no value.
    MissingValues {
        column: String,
        /// The labels of the result's row. It is empty if the result has only one.
        group: String,
        missing_rows: u64,
        rows: u64,
    },
    /// A negative filter also leaves out the rows that have no value.
    MissingExcluded {
        column: String,
        missing_rows: u64,
        rows: u64,
    },
    PartialPeriod {
        edge: Edge,
        /// The data's first or last day, as ISO writes it.
        day: String,
        covered_days: u64,
        days: u64,
    },
    IgnoredCondition {
        /// In the question's words.
        condition: String,
    },
    /// A filter misses the other spellings of its value.
    OtherSpellings {
        column: String,
        spellings: Vec<String>,
        rows: u64,
        amount: Option<Amount>,
    },
    /// One thing has several rows in a result, because it has several spellings.
    SplitSpellings { spellings: Vec<String> },
    DateBound {
        column: String,
        /// As ISO writes it.
        day: String,
        rows: u64,
        amount: Option<Amount>,
    },
    MeanOfMeans {
        smallest_group: u64,
        largest_group: u64,
        /// The mean of the rows themselves, if the query gives one figure.
        mean_of_rows: Option<Amount>,
    },
    /// The question names a metric of the notes, and the query computes something else.
    OtherDefinition { metric: String, sql: String },
    Contradiction {
        objected: Objected,
        /// The answer's own words.
        passage: String,
    },
    /// A small model nearly wrote another query.
    UncertainQuery { about: Uncertainty },
}

impl Doubt {
    /// The counts, amounts and shares that it gives.
    pub fn numbers(&self) -> Vec<f64> {
        const PERCENT: f64 = 100.0;
        let with_amount = |counts: &[u64], amount: &Option<Amount>| {
            let counts = counts.iter().map(|&count| count as f64);
            counts
                .chain(amount.as_ref().map(|amount| amount.value))
                .collect()
        };
        match self {
            Self::RepeatedRows {
                keys,
                extra_rows: rows,
                amount,
                ..
            }
            | Self::DroppedRows {
                keys, rows, amount, ..
            } => with_amount(&[keys.count, *rows], amount),
            Self::OtherSpellings { rows, amount, .. } | Self::DateBound { rows, amount, .. } => {
                with_amount(&[*rows], amount)
            }
            Self::MissingValues {
                missing_rows: part,
                rows: whole,
                ..
            }
            | Self::MissingExcluded {
                missing_rows: part,
                rows: whole,
                ..
            }
            | Self::PartialPeriod {
                covered_days: part,
                days: whole,
                ..
            } => {
                let (part, whole) = (*part as f64, *whole as f64);
                vec![
                    part,
                    whole,
                    whole - part,
                    part / whole * PERCENT,
                    (whole - part) / whole * PERCENT,
                ]
            }
            _ => Vec::new(),
        }
    }

    pub fn check(&self) -> Check {
        match self {
            Self::RepeatedRows { .. } => Check::RepeatedRows,
            Self::DroppedRows { .. } => Check::DroppedRows,
            Self::MissingValues { .. } | Self::MissingExcluded { .. } => Check::MissingValues,
            Self::PartialPeriod { .. } => Check::PartialPeriod,
            Self::IgnoredCondition { .. } => Check::IgnoredCondition,
            Self::OtherSpellings { .. } | Self::SplitSpellings { .. } => Check::OtherSpellings,
            Self::DateBound { .. } => Check::DateBound,
            Self::MeanOfMeans { .. } => Check::MeanOfMeans,
            Self::OtherDefinition { .. } => Check::OtherDefinition,
            Self::Contradiction { .. } => Check::Contradiction,
            Self::UncertainQuery { .. } => Check::UncertainQuery,
        }
    }
}

/// The values of a join's key that are at fault.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Keys {
    pub column: String,
    /// A few of them, those that weigh most first.
    pub examples: Vec<String>,
    pub count: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Amount {
    pub value: f64,
    pub unit: Option<String>,
}

/// The end of the data that a period overlaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Edge {
    Start,
    End,
}

/// What the rows contradict in a passage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Objected {
    Direction,
    Rank,
    /// Such as « le double ».
    Multiple,
    Name,
}

/// The part of a query that could well have been different.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Uncertainty {
    Measure,
    Filters,
    Groups,
    Order,
    /// The model wrote it with no grammar.
    Whole,
}
