//! Ways to write a value that only its column reveals: `20240115` may be a date, and `07:30` a duration.

use super::row::Row;
use super::tally::SERIAL_DAYS;
use super::typing::is_name_of_date;
use crate::domain::RemarkKind;
use crate::domain::text::split_camel_case;
use crate::import::cell::{
    Cell, DecimalMark, Duration, Number, Origin, Unit, read_compact, read_month,
};
use crate::language::lexicon::WordList;
use crate::language::units::name_words;

/// A workbook that counts days from 1904 has this many fewer.
const DAYS_FROM_1900_TO_1904: i128 = 1462;
/// One cell in this many may be written otherwise, as the label of a total is.
const CELLS_PER_EXCEPTION: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Notation {
    Duration,
    /// The name of its column says that `03:20` is three minutes.
    MinutesAndSeconds,
    Month,
    CompactDate,
    /// As `0000000069,60` is in a French FEC.
    PaddedAmount,
    /// A typed `15 %`, among a workbook's own percentages.
    Percentage,
    DaysSince1904,
}

/// By the position of their column.
#[derive(Default)]
pub struct Notations(Vec<(usize, Notation)>);

impl Notations {
    /// `rows` are the first ones under the header.
    pub fn find(rows: &[Row], names: &[String], counts_from_1904: bool) -> Self {
        let width = rows.iter().map(Row::width).max().unwrap_or(0);
        let notations = (0..width.max(names.len())).filter_map(|position| {
            let filled = rows.iter().filter(|row| !row.cell(position).is_blank());
            let column = Column {
                rows: filled.collect(),
                position,
                name: names.get(position).map_or("", String::as_str),
            };
            Some((position, column.notation(counts_from_1904)?))
        });
        Self(notations.collect())
    }

    /// Gives the cells of a row their values. Their texts stay as they are.
    #[inline]
    pub fn apply(&self, row: &mut Row) {
        for &(position, notation) in &self.0 {
            if let Some(cell) = notation.read(row, position) {
                row.cells[position] = cell;
            }
        }
    }

    /// What to say of a column that has become one of dates.
    pub fn remark_on_dates(&self, position: usize) -> Option<RemarkKind> {
        match self.0.iter().find(|(column, _)| *column == position)?.1 {
            Notation::Month => Some(RemarkKind::Months),
            Notation::CompactDate => Some(RemarkKind::CompactDates),
            _ => None,
        }
    }
}

impl Notation {
    /// `None` if the cell is not written in this way.
    fn read(self, row: &Row, position: usize) -> Option<Cell> {
        let text = row.text(position);
        match (self, row.cell(position)) {
            (Self::Duration, Cell::Text | Cell::Time(_)) => {
                Some(Cell::Number(Duration::read(text)?.in_hours()))
            }
            (Self::MinutesAndSeconds, Cell::Text | Cell::Time(_)) => {
                Some(Cell::Number(Duration::read_as_minutes(text)?.in_hours()))
            }
            (Self::Month, Cell::Text) => read_month(text),
            (Self::CompactDate, Cell::Number(_)) => read_compact(text),
            (Self::PaddedAmount, Cell::Code) => Some(Cell::of_text(&without_padding(text))),
            (Self::Percentage, Cell::Number(number)) if number.unit == Some(Unit::Percent) => {
                let scale = number
                    .scale(DecimalMark::Point)
                    .max(number.scale(DecimalMark::Comma));
                let fraction = Number::computed(number.digits, scale + 2, Some(Unit::Fraction));
                Some(Cell::Number(fraction))
            }
            (Self::DaysSince1904, Cell::Number(number)) => since_1900(number).map(Cell::Number),
            _ => None,
        }
    }
}

fn without_padding(text: &str) -> String {
    let digits = text.trim_start_matches(['+', '-']);
    let sign = &text[..text.len() - digits.len()];
    let digits = digits.trim_start_matches('0');
    let zero = if digits.starts_with(char::is_numeric) {
        ""
    } else {
        "0"
    };
    format!("{sign}{zero}{digits}")
}

fn since_1900(days: &Number) -> Option<Number> {
    if days.unit.is_some() || !SERIAL_DAYS.contains(&days.value(DecimalMark::Point)) {
        return None;
    }
    let scale = days.scale(DecimalMark::Point);
    let one_day = 10_i128.checked_pow(scale.try_into().ok()?)?;
    let digits = DAYS_FROM_1900_TO_1904
        .checked_mul(one_day)?
        .checked_add(days.digits)?;
    Some(Number::computed(digits, scale, None))
}

struct Column<'a> {
    /// Those that have a value in it.
    rows: Vec<&'a Row>,
    position: usize,
    name: &'a str,
}

impl Column<'_> {
    fn notation(&self, counts_from_1904: bool) -> Option<Notation> {
        let has_date = self.has(|row| matches!(row.cell(self.position), Cell::Moment(_)));
        // A FEC's `DateLet` may well be empty in the first rows.
        let is_compact = self.rows.is_empty() || self.is_mostly(Notation::CompactDate);
        if is_compact && is_name_of_date(&split_camel_case(self.name)) {
            Some(Notation::CompactDate)
        } else if self.has(|row| row.origin(self.position) == Origin::Formatted(Unit::Fraction)) {
            Some(Notation::Percentage)
        } else if self.is_mostly(Notation::Month) {
            Some(Notation::Month)
        } else if self.is_named_in_minutes() && self.is_mostly(Notation::MinutesAndSeconds) {
            Some(Notation::MinutesAndSeconds)
        } else if self.is_mostly(Notation::Duration) && self.holds_lengths_of_time() {
            Some(Notation::Duration)
        } else if self.holds_padded_amounts() {
            Some(Notation::PaddedAmount)
        } else if counts_from_1904 && (has_date || is_name_of_date(self.name)) {
            Some(Notation::DaysSince1904)
        } else {
            None
        }
    }

    fn has(&self, test: impl Fn(&Row) -> bool) -> bool {
        self.rows.iter().any(|row| test(row))
    }

    fn is_mostly(&self, notation: Notation) -> bool {
        let is_other = |row: &&&Row| notation.read(row, self.position).is_none();
        let others = self.rows.iter().filter(is_other).count();
        others < self.rows.len() && others * CELLS_PER_EXCEPTION <= self.rows.len()
    }

    /// As « Durée (mm:ss) » is.
    fn is_named_in_minutes(&self) -> bool {
        let words = name_words(self.name);
        let has = |units: &[&str]| words.iter().any(|word| units.contains(&word.as_str()));
        has(&["m", "mm", "mn", "min", "minutes"])
            && has(&["s", "ss", "sec"])
            && !has(&["h", "hh", "heures", "hours"])
    }

    fn holds_lengths_of_time(&self) -> bool {
        let is_no_time_of_day = |row: &Row| {
            let duration = Duration::read(row.text(self.position));
            row.origin(self.position) == Origin::Formatted(Unit::Hour)
                || duration.is_some_and(|duration| !duration.may_be_time_of_day())
        };
        WordList::LengthOfTime.contains_any(name_words(self.name)) || self.has(is_no_time_of_day)
    }

    /// A code such as `01.11` has the same form, so the name must be that of an amount.
    fn holds_padded_amounts(&self) -> bool {
        let words = name_words(self.name);
        let is_amount = [WordList::MoneyColumn, WordList::LedgerColumn]
            .iter()
            .any(|list| list.contains_any(&words));
        let is_padded = |row: &Row| {
            *row.cell(self.position) == Cell::Code && row.text(self.position).contains([',', '.'])
        };
        is_amount && !WordList::KeyColumn.contains_any(&words) && self.has(is_padded)
    }
}
