//! How a file was read, and what a person can change about that. The sentences are in `locales/`.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::file_format::FileFormat;
use super::text::{clip, one_line};

/// The columns that take the place of a column for each month.
pub const MONTH_COLUMN: &str = "mois";
pub const VALUE_COLUMN: &str = "valeur";

const KEPT_EXAMPLES: usize = 3;
const KEPT_LINES: usize = 5;
const EXAMPLE_BYTES: usize = 60;
/// Looking for new examples in more cases than this would cost time on every cell of a large file.
const CASES_SEARCHED_FOR_EXAMPLES: u64 = 100;
const MAX_DETAIL_BYTES: usize = 300;

/// How one table, or a file as a whole, was read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub file: String,
    pub table: Option<String>,
    pub format: FileFormat,
    /// By column name, the sign that was taken off its numbers, such as €.
    pub units: BTreeMap<String, String>,
    pub remarks: Vec<Remark>,
    /// The first of the rows that were taken for summaries, or nearly.
    pub judged_rows: Vec<JudgedRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JudgedRow {
    pub line: u64,
    /// Its first cells, by which [`Choices::keep_rows`] knows it.
    pub text: String,
    pub is_kept: bool,
}

impl Reading {
    pub fn sheet(&self) -> Option<&str> {
        match &self.format {
            FileFormat::Sheet { name, .. } => Some(name),
            _ => None,
        }
    }

    /// Whether [`Choices`] apply, as they do to text files and sheets.
    pub fn takes_choices(&self) -> bool {
        matches!(
            self.format,
            FileFormat::Csv { .. } | FileFormat::Sheet { .. }
        )
    }

    /// Whether its texts were given types, which [`Choices::columns`] can change.
    pub fn takes_column_choices(&self) -> bool {
        self.takes_choices() || matches!(self.format, FileFormat::Json | FileFormat::Sqlite)
    }

    pub fn has_remark(&self, kind: RemarkKind) -> bool {
        self.remarks.iter().any(|remark| remark.kind == kind)
    }

    pub fn is_duckdb_database(&self) -> bool {
        self.format == FileFormat::Duckdb
    }
}

/// Something that was guessed, left out or noticed while a file was read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub kind: RemarkKind,
    /// A column, a sheet or a table.
    pub subject: String,
    pub count: u64,
    /// The lines of the first few cases.
    pub lines: Vec<u64>,
    pub examples: Vec<String>,
    /// By how much the rows exceed a total. It is negative if they fall short of it.
    pub excess: f64,
}

/// The order matters: remarks are shown in it, and [`Remark::is_warning`] and [`Remark::is_doubt`] depend on it.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::EnumIter,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RemarkKind {
    // Guesses that the person should check.
    TotalDiffers,
    RepeatedKeys,
    UnmatchedKeys,
    Spellings,
    SharedRows,
    MissingMonths,
    JoinedColumns,
    PartialColumn,
    MaybeDayFirst,
    MaybeMonthFirst,
    MaybeFraction,
    MaybeThousands,
    MaybeTotals,
    PartialRows,
    FilledDown,
    MaybeHeader,
    AssumedHeader,
    MaybeEncoding,
    MergedNumbers,
    OneRecord,
    NoHeader,
    ExcelDates,
    TwoDigitYears,
    MixedOffsets,
    MixedMarks,
    MixedUnits,
    SomePercents,
    MixedTypes,
    MostlyNumbers,
    MostlyDates,
    DoubledMark,
    LongRows,
    ShortRows,
    RowsInCell,
    // What was left out.
    Strays,
    UnsavedFormulas,
    ErrorCells,
    BadBytes,
    Totals,
    UnprovenTotals,
    GroupRows,
    Summaries,
    Headings,
    MergedAmounts,
    BlankTexts,
    Titles,
    Footers,
    RepeatedHeaders,
    OtherKeys,
    NoTable,
    SkippedFile,
    SkippedTable,
    // What was added or renamed.
    Stacked,
    SideBySide,
    HiddenRows,
    HiddenSheet,
    SecondTable,
    RenamedTable,
    // Plain facts.
    Header,
    TwoRowHeader,
    ThreeRowHeader,
    TotalAgrees,
    TotalsAgree,
    Levels,
    MergedSpellings,
    RenamedColumns,
    MergedCells,
    EmptyRows,
    MissingMarks,
    DecimalComma,
    DayFirst,
    MonthFirst,
    Offsets,
    Months,
    CompactDates,
    Durations,
    Fractions,
    Unit,
    TitleUnit,
    TypedTexts,
    Codes,
    MonthColumns,
    Unpivoted,
}

impl Remark {
    pub fn new(kind: RemarkKind, subject: &str) -> Self {
        Self {
            kind,
            subject: subject.into(),
            count: 0,
            lines: Vec::new(),
            examples: Vec::new(),
            excess: 0.0,
        }
    }

    pub fn counting(self, count: impl TryInto<u64>) -> Self {
        Self {
            count: count.try_into().unwrap_or(u64::MAX),
            ..self
        }
    }

    pub fn quoting(mut self, example: &str) -> Self {
        self.examples.push(example.into());
        self
    }

    /// Counts one more case.
    pub fn add(&mut self, line: u64, example: &str) {
        self.count += 1;
        if self.lines.len() < KEPT_LINES && self.lines.last() != Some(&line) {
            self.lines.push(line);
        }
        let wants_example =
            self.count <= CASES_SEARCHED_FOR_EXAMPLES && self.examples.len() < KEPT_EXAMPLES;
        if wants_example && !example.is_empty() {
            let example = one_line(&clip(example, EXAMPLE_BYTES));
            if !self.examples.contains(&example) {
                self.examples.push(example);
            }
        }
    }

    /// The remark, unless it counted no case.
    pub fn if_any(self) -> Option<Self> {
        if self.count > 0 { Some(self) } else { None }
    }

    /// Whether there were more cases than it could keep the lines of.
    pub fn has_more_lines(&self) -> bool {
        self.lines.len() >= KEPT_LINES && self.count > self.lines.len() as u64
    }

    /// Whether something was guessed or left out, and is not merely described.
    pub fn is_warning(&self) -> bool {
        self.kind < RemarkKind::Header
    }

    /// Whether the answers may be wrong until the person has looked.
    pub fn is_doubt(&self) -> bool {
        self.kind < RemarkKind::Totals || self.kind == RemarkKind::UnprovenTotals
    }
}

/// What a person has decided about a table, in place of the guesses.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choices {
    /// Counted from 1. With 0, there is no header.
    pub header_row: Option<u64>,
    pub separator: Option<char>,
    pub encoding: Option<String>,
    /// If it is unset, rows of totals are left out unless they may be data.
    pub keep_totals: Option<bool>,
    /// The same for single rows, by their text. A line number would mean another row in next month's file.
    pub keep_rows: BTreeMap<String, bool>,
    pub one_row_per_month: bool,
    pub keep_blank_labels: bool,
    /// Tables that are side by side are read as one.
    pub keep_side_by_side: bool,
    /// The table is not stacked with others of its shape.
    pub keep_apart: bool,
    /// In a stack, a column that seems to have been renamed stays two columns.
    pub keep_renamed_columns: bool,
    /// By column name, in lower case.
    pub columns: BTreeMap<String, ReadAs>,
    /// The columns in which labels that are spelled alike become one, in lower case too.
    pub merged_columns: BTreeSet<String>,
}

impl Choices {
    /// How to read the column of each month, if they are all to become one column.
    pub fn for_month_values(&self) -> Option<ReadAs> {
        self.columns
            .get(VALUE_COLUMN)
            .copied()
            .filter(|_| self.one_row_per_month)
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::EnumIter,
    strum::EnumString,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ReadAs {
    Text,
    DecimalComma,
    DecimalPoint,
    DayFirst,
    MonthFirst,
    YearFirst,
}

/// Why data could not be loaded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{file}: {} {detail}", <&str>::from(kind))]
pub struct LoadProblem {
    pub kind: LoadProblemKind,
    pub file: String,
    /// A limit, a line, or a library's own words.
    pub detail: String,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr, strum::EnumIter,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum LoadProblemKind {
    Unreadable,
    Empty,
    UnknownFormat,
    /// The file has no known signature, and is not text in the encoding that it was read in.
    NotText,
    Markup,
    Damaged,
    Password,
    UnclosedQuote,
    NoTables,
    UnknownTable,
    BadChoice,
    OutOfMemory,
    TooLargeUnpacked,
    TooManyColumns,
    DuckdbUpload,
    Engine,
}

impl From<LoadProblemKind> for LoadProblem {
    fn from(kind: LoadProblemKind) -> Self {
        Self::new(kind, "")
    }
}

impl LoadProblem {
    /// The file's name is left empty, for a caller that knows it to fill in.
    pub fn new(kind: LoadProblemKind, detail: impl ToString) -> Self {
        Self {
            kind,
            file: String::new(),
            detail: clip(&one_line(&detail.to_string()), MAX_DETAIL_BYTES).into(),
        }
    }
}
