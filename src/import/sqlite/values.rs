//! Finds one type for a SQLite column, which may hold values of any type, and converts its values.

use encoding_rs::WINDOWS_1252;
use rusqlite::types::ValueRef;

use crate::domain::{Remark, RemarkKind};
use crate::import::cell::{Cell, DateOrder, MAX_EXACT_FLOAT, Moment};
use crate::import::writer::{Builder, SqlType};

/// What a number or a null counts for, against the limit on a table's size.
const NUMBER_BYTES: usize = 4;
const LONGEST_MISSING_MARK: usize = 7;

/// Counts the kinds of value in a column.
#[derive(Clone, Default)]
pub struct Tally {
    integers: u64,
    /// Whether there is an integer that a float would round.
    has_large_integer: bool,
    floats: u64,
    blobs: u64,
    dates: u64,
    has_time: bool,
    /// Empty texts, `null` and the like.
    missing_marks: u64,
    texts: u64,
}

impl Tally {
    pub fn add(&mut self, value: ValueRef) {
        match value {
            ValueRef::Null => {}
            ValueRef::Integer(number) => {
                self.integers += 1;
                self.has_large_integer |= number.unsigned_abs() > MAX_EXACT_FLOAT;
            }
            ValueRef::Real(_) => self.floats += 1,
            ValueRef::Blob(_) => self.blobs += 1,
            ValueRef::Text(text) => self.add_text(text),
        }
    }

    fn add_text(&mut self, text: &[u8]) {
        if let Some(moment) = iso_moment(text) {
            self.dates += 1;
            self.has_time |= moment.time != 0 || moment.offset.is_some();
        } else if is_missing_mark(text) {
            self.missing_marks += 1;
        } else {
            self.texts += 1;
        }
    }

    fn has_numbers(&self) -> bool {
        self.integers + self.floats > 0
    }

    /// `declared` is the type that the table gives the column, in upper case.
    pub fn sql_type(&self, declared: &str) -> SqlType {
        if self.blobs > 0 {
            SqlType::Bytes
        } else if self.texts > 0 || (self.has_numbers() && self.dates > 0) {
            SqlType::Text
        } else if self.has_numbers() {
            self.type_of_numbers(declared)
        } else if self.has_time {
            SqlType::Timestamp
        } else if self.dates > 0 {
            SqlType::Date
        } else {
            type_of_empty_column(declared)
        }
    }

    fn type_of_numbers(&self, declared: &str) -> SqlType {
        if self.has_large_integer {
            // No type of number holds both these and fractions without loss.
            return if self.floats > 0 {
                SqlType::Text
            } else {
                SqlType::Integer
            };
        }
        if self.floats > 0 || is_float_type(declared) {
            SqlType::Float
        } else {
            SqlType::Integer
        }
    }

    pub fn remark(&self, column: &str, sql_type: SqlType) -> Option<Remark> {
        match sql_type {
            SqlType::Text | SqlType::Bytes if self.has_numbers() => {
                Some(Remark::new(RemarkKind::MixedTypes, column))
            }
            SqlType::Text | SqlType::Bytes => None,
            _ => Remark::new(RemarkKind::BlankTexts, column)
                .counting(self.missing_marks)
                .if_any(),
        }
    }
}

fn type_of_empty_column(declared: &str) -> SqlType {
    if declared.contains("INT") {
        SqlType::Integer
    } else if is_float_type(declared) || declared.contains("NUM") || declared.contains("DEC") {
        SqlType::Float
    } else if declared.contains("DATE") || declared.contains("TIMESTAMP") {
        SqlType::Date
    } else {
        SqlType::Text
    }
}

/// SQLite's own rule.
fn is_float_type(declared: &str) -> bool {
    ["REAL", "FLOA", "DOUB"]
        .iter()
        .any(|part| declared.contains(part))
}

fn is_missing_mark(text: &[u8]) -> bool {
    text.len() <= LONGEST_MISSING_MARK
        && Cell::of_text(String::from_utf8_lossy(text).trim()).is_blank()
}

/// A text that begins like `2024-01-31`. Other dates need the whole column to tell their order.
fn iso_moment(text: &[u8]) -> Option<Moment> {
    if !matches!(text, [_, _, _, _, b'-', _, _, b'-', _, b'0'..=b'9', ..]) {
        return None;
    }
    match Cell::of_text(str::from_utf8(text).ok()?) {
        Cell::Moment(moment) => Some(moment),
        _ => None,
    }
}

/// Roughly, in bytes. It is never zero, so that endless rows reach any limit.
pub fn size(value: ValueRef) -> usize {
    value.as_bytes().map_or(NUMBER_BYTES, <[u8]>::len).max(1)
}

pub fn append(builder: &mut Builder, value: ValueRef) {
    let takes_text = matches!(builder, Builder::Text(_) | Builder::Bytes(_));
    match value {
        ValueRef::Null => builder.null(),
        ValueRef::Integer(number) if takes_text => builder.text(&number.to_string()),
        ValueRef::Integer(number) => builder.integer(number),
        ValueRef::Real(number) if takes_text => builder.text(&format!("{number:?}")),
        ValueRef::Real(number) => builder.float(number),
        ValueRef::Blob(bytes) => builder.bytes(bytes),
        ValueRef::Text(text) if takes_text => append_text(builder, text),
        ValueRef::Text(text) => {
            match iso_moment(text).and_then(|moment| moment.microseconds(DateOrder::YearFirst)) {
                Some(microseconds) => builder.moment(microseconds),
                None => builder.null(),
            }
        }
    }
}

fn append_text(builder: &mut Builder, bytes: &[u8]) {
    if let Ok(text) = str::from_utf8(bytes) {
        builder.text(text);
    } else {
        // SQLite stores whatever bytes an older program gave it.
        let (text, _) = WINDOWS_1252.decode_without_bom_handling(bytes);
        builder.text(&text);
    }
}
