//! An answer, the figures in it, and where each of them came from.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Calculation, Caution, Change, FailureKind};

/// What the model may see of the data.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Privacy {
    /// Names, types, notes, sample rows and the results of its queries
    Results,
    /// Names, types and notes, and no stored value
    Schema,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// Markdown.
    pub text: String,
    /// In the order of the text.
    pub figures: Vec<Figure>,
    pub basis: Basis,
    /// The answer as the model sees it in later turns. Its references are not filled in, and its unverified figures
    /// are removed.
    pub as_written: String,
    /// The indexes of the steps that it rests on, in the order in which it cites them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cautions: Vec<Caution>,
    /// If it answers a follow-up, the question that this stands for. The model was not given it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub whole_question: Option<String>,
    /// Those that it shows and that can be broken down, the most telling first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    /// Why a block of a report has no commentary, if the model was asked for one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commentary_failure: Option<FailureKind>,
}

/// What an answer rests on.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Basis {
    /// Small talk, or something said earlier.
    #[default]
    Conversation,
    /// A query succeeded.
    Data,
    /// The person asked something, and the model answered with no query.
    NotFromData,
    /// The model wrote no usable sentence, so the rows stand as the answer.
    Table,
}

/// A number or a date in an answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    /// In bytes of the answer's text.
    pub range: Range<usize>,
    /// `None` when the figure is unverified.
    pub origin: Option<Origin>,
    /// For a figure that was computed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calculation: Option<Calculation>,
    /// The figure is unverified because the rows give it to something else, or say the opposite.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_contradicted: bool,
}

/// Where a figure came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Origin {
    Cell(CellRef),
    /// One of the person's messages.
    Message,
    /// The notes, the data's range and size, or today's date.
    Notes,
    /// A condition of a query that ran.
    Filter,
    /// How many rows a result has, or a rank among them.
    RowCount,
    /// An earlier answer, where it had a source.
    Earlier,
    /// A calculation on cells, or on other figures of the same answer.
    Computed,
}

/// A cell in one of a turn's results. All three indexes count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CellRef {
    pub step: usize,
    pub row: usize,
    pub column: usize,
}

impl Figure {
    pub fn cell(&self) -> Option<CellRef> {
        match self.origin {
            Some(Origin::Cell(cell)) => Some(cell),
            _ => None,
        }
    }
}

impl Answer {
    pub fn text_of(&self, figure: &Figure) -> &str {
        self.text.get(figure.range.clone()).unwrap_or_default()
    }

    pub fn unverified(&self) -> impl Iterator<Item = &Figure> {
        self.figures.iter().filter(|figure| figure.origin.is_none())
    }

    /// Whether the sentence cannot be relied on to carry the result.
    pub fn needs_table(&self) -> bool {
        let has_unverified_figure = self.unverified().next().is_some();
        let cites_a_cell = self.figures.iter().any(|figure| figure.cell().is_some());
        let is_in_doubt = has_unverified_figure || !self.cautions.is_empty();
        self.basis == Basis::Table || is_in_doubt || !cites_a_cell
    }

    /// The text with each unverified figure rewritten.
    pub fn with_unverified(&self, rewrite: impl Fn(&str) -> String) -> String {
        let mut text = String::new();
        let mut copied_up_to = 0;
        for figure in self.unverified() {
            let before = self.text.get(copied_up_to..figure.range.start);
            text += before.unwrap_or_default();
            text += &rewrite(self.text_of(figure));
            copied_up_to = figure.range.end;
        }
        text + self.text.get(copied_up_to..).unwrap_or_default()
    }
}
