//! Turns the cells of one column into values of its type.

use std::sync::Arc;

use duckdb::arrow::array::{ArrayRef, AsArray, RecordBatch, StringArray};
use memchr::memchr;
use unicode_normalization::UnicodeNormalization;

use super::plan::PlannedColumn;
use super::row::Row;
use super::tally::SERIAL_DAYS;
use super::typing::ColumnType;
use crate::domain::{Remark, RemarkKind};
use crate::import::Result;
use crate::import::cell::{Cell, DecimalMark, MICROSECONDS_PER_SECOND, Number, SECONDS_PER_DAY};
use crate::import::writer::{self, Builder, DECIMAL_DIGITS};

/// The 1st of January 1970, as a spreadsheet counts days.
const SERIAL_EPOCH: f64 = 25_569.0;
/// The first byte of the usual combining accents, in UTF-8.
const COMBINING_ACCENT_START: u8 = 0xcc;

pub struct Converter {
    position: usize,
    column_type: ColumnType,
    builder: Builder,
    /// The cells that were emptied because they do not fit the type.
    strays: Remark,
    /// The cells that were emptied because they mean "missing".
    missing_marks: Remark,
}

impl Converter {
    pub fn new(column: &PlannedColumn) -> Self {
        Self {
            position: column.position,
            column_type: column.column_type,
            builder: Builder::new(column.column_type.sql_type()),
            strays: Remark::new(RemarkKind::Strays, &column.name),
            missing_marks: Remark::new(RemarkKind::MissingMarks, ""),
        }
    }

    /// Appends this column's cell of each row.
    pub fn push(&mut self, rows: &[Row]) {
        for row in rows {
            self.push_cell(row);
        }
    }

    #[inline]
    fn push_cell(&mut self, row: &Row) {
        let text = || row.text(self.position);
        match (row.cell(self.position), self.column_type) {
            (Cell::Empty, _) => self.builder.null(),
            (Cell::Missing(missing), ColumnType::Text { empties }) if Some(*missing) > empties => {
                self.builder.text(text());
            }
            (Cell::Missing(_), _) => {
                self.missing_marks.add(row.line, text());
                self.builder.null();
            }
            (_, ColumnType::Text { .. }) => self.builder.text(text()),
            (cell, column_type) => {
                if append_value(&mut self.builder, column_type, cell).is_none() {
                    self.strays.add(row.line, text());
                    self.builder.null();
                }
            }
        }
    }
}

/// Takes the values that the converters hold, and leaves them empty.
pub fn take_batch(converters: &mut [Converter]) -> Result<RecordBatch> {
    let columns = converters
        .iter_mut()
        .map(|converter| converter.builder.finish());
    writer::batch(columns.map(with_composed_accents))
}

/// One remark for each column that had strays, and one for the missing marks of all the columns.
pub fn remarks(converters: Vec<Converter>) -> Vec<Remark> {
    let mut remarks = Vec::new();
    let mut missing_marks = Remark::new(RemarkKind::MissingMarks, "");
    for converter in converters {
        remarks.extend(converter.strays.if_any());
        missing_marks.count += converter.missing_marks.count;
        missing_marks
            .examples
            .extend(converter.missing_marks.examples);
    }
    missing_marks.examples.sort();
    missing_marks.examples.dedup();
    remarks.extend(missing_marks.if_any());
    remarks
}

/// Returns `None`, and appends nothing, if the cell does not fit the type.
#[inline]
fn append_value(builder: &mut Builder, column_type: ColumnType, cell: &Cell) -> Option<()> {
    match (column_type, cell) {
        (ColumnType::Integer(mark), Cell::Number(number)) if number.scale(mark) == 0 => {
            builder.integer(number.digits.try_into().ok()?);
        }
        (ColumnType::Float(mark), Cell::Number(number)) => builder.float(number.value(mark)),
        (ColumnType::Decimal { mark, scale }, Cell::Number(number)) => {
            builder.decimal(rescaled(number, mark, scale)?)
        }
        (ColumnType::Date(order) | ColumnType::Timestamp(order), Cell::Moment(moment)) => {
            builder.moment(moment.microseconds(order)?);
        }
        (ColumnType::Date(_) | ColumnType::Timestamp(_), Cell::Number(number)) => {
            builder.moment(serial_date_microseconds(number)?);
        }
        (ColumnType::Time, Cell::Time(time)) => builder.moment(*time),
        (ColumnType::Boolean, Cell::Boolean(value)) => builder.boolean(*value),
        _ => return None,
    }
    Some(())
}

/// The number's digits when it is written with `scale` decimals, if a `DECIMAL` holds them.
fn rescaled(number: &Number, mark: DecimalMark, scale: i8) -> Option<i128> {
    let added_zeros = u32::try_from(i16::from(scale) - number.scale(mark)).ok()?;
    let digits = number
        .digits
        .checked_mul(10_i128.checked_pow(added_zeros)?)?;
    if digits.unsigned_abs() >= 10_u128.pow(DECIMAL_DIGITS.into()) {
        return None;
    }
    Some(digits)
}

/// A spreadsheet's count of days, as a time since 1970 that is rounded to the second.
fn serial_date_microseconds(number: &Number) -> Option<i64> {
    let days = number.value(DecimalMark::Point);
    if !SERIAL_DAYS.contains(&days) {
        return None;
    }
    let seconds = (days - SERIAL_EPOCH) * SECONDS_PER_DAY as f64;
    Some(seconds.round() as i64 * MICROSECONDS_PER_SECOND)
}

/// macOS saves « é » as two characters, which no question would match.
fn with_composed_accents(column: ArrayRef) -> ArrayRef {
    match column.as_string_opt::<i32>() {
        Some(texts) if memchr(COMBINING_ACCENT_START, texts.value_data()).is_some() => {
            let compose = |text: &str| match text.as_bytes().contains(&COMBINING_ACCENT_START) {
                true => text.nfc().collect(),
                false => text.to_owned(),
            };
            let composed: StringArray = texts.iter().map(|text| text.map(compose)).collect();
            Arc::new(composed)
        }
        _ => column,
    }
}
