//! Turns the cells of one column into values of its type.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use super::tally::SERIAL_DAYS;
use super::typing::Kind;
use crate::domain::{Remark, RemarkKind};
use crate::import::cell::{Cell, Mark, Number};
use crate::import::writer::{Builder, DAY, Storage};

/// The 1st of January 1970, as a spreadsheet counts days.
const SERIAL_EPOCH: f64 = 25_569.0;

pub struct Converter {
    kind: Kind,
    pub builder: Builder,
    /// The cells that were emptied because they do not fit the type, and those that meant "missing".
    pub strays: Remark,
    pub marks: Remark,
}

impl Kind {
    pub fn storage(self) -> Storage {
        match self {
            Self::Text(_) => Storage::Text,
            Self::Integer(_) => Storage::Integer,
            Self::Float(_) => Storage::Float,
            Self::Exact(_, decimals) => Storage::Exact(decimals),
            Self::Date(_) => Storage::Date,
            Self::Timestamp { is_zoned, .. } => Storage::Timestamp { is_zoned },
            Self::Time => Storage::Time,
            Self::Boolean => Storage::Boolean,
        }
    }
}

impl Converter {
    pub fn new(name: &str, kind: Kind) -> Self {
        let (strays, marks) = (
            Remark::new(RemarkKind::Strays, name),
            Remark::new(RemarkKind::MissingMarks, ""),
        );
        Self {
            kind,
            builder: Builder::new(kind.storage()),
            strays,
            marks,
        }
    }

    pub fn push(&mut self, cell: &Cell, text: &str, line: u64) {
        match (cell, self.kind) {
            (Cell::Empty, _) => {}
            (Cell::Missing(missing), Kind::Text(least)) if Some(*missing) > least => {
                return self.builder.text(text);
            }
            (Cell::Missing(_), _) => self.marks.add(line, text),
            (_, Kind::Text(_)) => return self.builder.text(&composed(text)),
            _ if self.convert(cell).is_some() => return,
            _ => self.strays.add(line, text),
        }
        self.builder.null();
    }

    fn convert(&mut self, cell: &Cell) -> Option<()> {
        match (self.kind, cell) {
            (Kind::Integer(mark), Cell::Number(number)) if number.scale(mark) == 0 => {
                self.builder.integer(number.digits.try_into().ok()?);
            }
            (Kind::Float(mark), Cell::Number(number)) => self.builder.float(number.value(mark)),
            (Kind::Exact(mark, decimals), Cell::Number(number)) => {
                let shift = u32::try_from(i16::from(decimals) - number.scale(mark)).ok()?;
                let digits = number.digits.checked_mul(10_i128.checked_pow(shift)?)?;
                self.builder
                    .exact(Some(digits).filter(|digits| digits.unsigned_abs() < 10_u128.pow(38))?);
            }
            (Kind::Date(order) | Kind::Timestamp { order, .. }, Cell::Moment(moment)) => {
                self.builder.moment(moment.microseconds(order)?);
            }
            (Kind::Date(_) | Kind::Timestamp { .. }, Cell::Number(number)) => {
                self.builder.moment(serial(number)?)
            }
            (Kind::Time, Cell::Time(time)) => self.builder.moment(*time),
            (Kind::Boolean, Cell::Boolean(value)) => self.builder.integer((*value).into()),
            _ => return None,
        }
        Some(())
    }
}

fn serial(number: &Number) -> Option<i64> {
    let days = Some(number.value(Mark::Point)).filter(|days| SERIAL_DAYS.contains(days))?;
    Some(((days - SERIAL_EPOCH) * 86_400.0).round() as i64 * (DAY / 86_400))
}

/// macOS saves « é » as two characters, which no question would match.
fn composed(text: &str) -> Cow<'_, str> {
    if !text.is_ascii() && text.as_bytes().contains(&0xcc) {
        text.nfc().collect::<String>().into()
    } else {
        text.into()
    }
}
