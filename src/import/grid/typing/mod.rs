//! Chooses a column's type from its tally, and says what was guessed.

mod dates;
mod numbers;

pub use self::dates::is_name_of_date;
use super::tally::Tally;
use crate::domain::text::folded_words;
use crate::domain::{ReadAs, Remark, RemarkKind};
use crate::import::cell::{DateOrder, DecimalMark, Missing, Unit};
use crate::import::writer::SqlType;
use crate::language::lexicon::WordList;

/// A column of numbers or dates may have one other cell in this many, which is emptied and reported.
const VALUES_PER_STRAY: u64 = 10;
const LONGEST_CODE: usize = 3;
const LONGEST_CODE_IN_CAPITALS: usize = 5;

/// A column's type, with what it takes to read its cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColumnType {
    /// The marks that are at least as sure as `empties` are read as missing values.
    Text {
        empties: Option<Missing>,
    },
    Integer(DecimalMark),
    Float(DecimalMark),
    /// For numbers that a float would round.
    Decimal {
        mark: DecimalMark,
        scale: i8,
    },
    Date(DateOrder),
    Timestamp(DateOrder),
    Time,
    Boolean,
}

impl ColumnType {
    pub fn sql_type(self) -> SqlType {
        match self {
            Self::Text { .. } => SqlType::Text,
            Self::Integer(_) => SqlType::Integer,
            Self::Float(_) => SqlType::Float,
            Self::Decimal { scale, .. } => SqlType::Decimal { scale },
            Self::Date(_) => SqlType::Date,
            Self::Timestamp(_) => SqlType::Timestamp,
            Self::Time => SqlType::Time,
            Self::Boolean => SqlType::Boolean,
        }
    }
}

/// What the file's other columns prove, for a column that proves nothing itself.
#[derive(Clone, Copy)]
pub struct FileConventions {
    mark: Option<DecimalMark>,
    order: Option<DateOrder>,
    separator: Option<u8>,
    has_dollars: bool,
}

impl FileConventions {
    pub fn of(tallies: &[Tally], separator: Option<u8>) -> Self {
        Self {
            mark: numbers::proven_mark(tallies),
            order: dates::proven_order(tallies),
            separator,
            has_dollars: tallies
                .iter()
                .any(|tally| tally.numbers.units == [Unit::Dollar]),
        }
    }
}

pub struct Inference {
    pub column_type: ColumnType,
    pub remarks: Vec<Remark>,
    pub unit: Option<Unit>,
}

pub fn infer(
    name: &str,
    tally: &Tally,
    conventions: FileConventions,
    choice: Option<ReadAs>,
) -> Inference {
    let mut column = Column {
        name,
        tally,
        conventions,
        remarks: Vec::new(),
        unit: None,
    };
    let column_type = match choice {
        Some(ReadAs::Text) => ColumnType::Text { empties: None },
        Some(ReadAs::DecimalComma) => column.number_type(Some(DecimalMark::Comma)),
        Some(ReadAs::DecimalPoint) => column.number_type(Some(DecimalMark::Point)),
        Some(ReadAs::DayFirst) => column.date_type(Some(DateOrder::DayFirst)),
        Some(ReadAs::MonthFirst) => column.date_type(Some(DateOrder::MonthFirst)),
        Some(ReadAs::YearFirst) => column.date_type(Some(DateOrder::YearFirst)),
        None => column.guess_type(),
    };
    Inference {
        column_type,
        remarks: column.remarks,
        unit: column.unit,
    }
}

/// A column whose type is being chosen.
struct Column<'a> {
    name: &'a str,
    tally: &'a Tally,
    conventions: FileConventions,
    remarks: Vec<Remark>,
    unit: Option<Unit>,
}

impl Column<'_> {
    fn guess_type(&mut self) -> ColumnType {
        let tally = self.tally;
        let numbers = &tally.numbers;
        let is_all = |count: u64| count > 0 && count == tally.values;
        let is_nearly_all =
            |count: u64| count > 0 && (tally.values - count) * VALUES_PER_STRAY <= tally.values;
        if is_nearly_all(self.readable_dates()) {
            return self.date_type(None);
        }
        if is_all(tally.times) {
            return ColumnType::Time;
        }
        if is_all(tally.booleans) {
            return ColumnType::Boolean;
        }

        let holds_codes = self.holds_codes();
        if numbers.count > 0 && is_nearly_all(numbers.count + tally.bounds) && !holds_codes {
            if numbers.units.len() <= 1 {
                return self.number_type(None);
            }
            let mut remark = self.remark(RemarkKind::MixedUnits);
            remark.examples = numbers
                .units
                .iter()
                .map(|unit| unit.symbol().into())
                .collect();
            self.remarks.push(remark);
        } else if holds_codes && (tally.codes > 0 || numbers.count == tally.values) {
            self.remarks.push(self.remark(RemarkKind::Codes));
        } else if numbers.count.max(tally.dates.count) * 2 > tally.values {
            let kind = if numbers.count > tally.dates.count {
                RemarkKind::MostlyNumbers
            } else {
                RemarkKind::MostlyDates
            };
            self.remarks.push(Remark {
                kind,
                subject: self.name.into(),
                ..tally.texts.clone()
            });
        }
        self.text_type()
    }

    /// Whether its numbers are codes, and so must stay as they are written.
    fn holds_codes(&self) -> bool {
        let numbers = &self.tally.numbers;
        if self.tally.codes > 0 {
            return true;
        }
        if !numbers.has_fraction.point && !numbers.has_fraction.comma {
            return self.tally.has_lettered_code;
        }
        let are_months = numbers.months == numbers.count;
        // Under a name such as « compte », 401.10 is not 401.1.
        let is_named_as_code = matches!(&folded_words(self.name)[..], [word] if WordList::ImportedCodeColumn.contains(word));
        are_months
            || numbers.outline.is_likely()
            || (is_named_as_code && numbers.only_with.comma == 0)
    }

    fn text_type(&self) -> ColumnType {
        let longest_code = if self.tally.has_lower_case {
            LONGEST_CODE
        } else {
            LONGEST_CODE_IN_CAPITALS
        };
        let may_be_codes = self.tally.values > 0 && self.tally.longest <= longest_code;
        let empties = if may_be_codes {
            Missing::Always
        } else {
            Missing::UnlessCode
        };
        ColumnType::Text {
            empties: Some(empties),
        }
    }

    fn remark(&self, kind: RemarkKind) -> Remark {
        Remark::new(kind, self.name)
    }
}
