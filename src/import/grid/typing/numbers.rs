//! Chooses the decimal mark and the type of a column of numbers.

use super::{Column, ColumnType};
use crate::domain::{Remark, RemarkKind};
use crate::import::cell::{DecimalMark, Unit};
use crate::import::grid::tally::{Numbers, SAFE_FLOAT_DIGITS, Tally};
use crate::import::writer::DECIMAL_DIGITS;

/// Programs write a float with up to this many digits, so such a number was probably a float to begin with.
const WRITTEN_FLOAT_DIGITS: i16 = 17;

/// The decimal mark that the numeric columns of a file prove, unless they disagree.
pub fn proven_mark(tallies: &[Tally]) -> Option<DecimalMark> {
    let is_proven = |mark| {
        let mut numeric = tallies
            .iter()
            .filter(|tally| tally.numbers.count * 2 > tally.values);
        numeric.any(|tally| tally.numbers.only_with[mark] > 0)
    };
    match (is_proven(DecimalMark::Point), is_proven(DecimalMark::Comma)) {
        (true, false) => Some(DecimalMark::Point),
        (false, true) => Some(DecimalMark::Comma),
        _ => None,
    }
}

impl Column<'_> {
    pub(super) fn number_type(&mut self, chosen: Option<DecimalMark>) -> ColumnType {
        let numbers = &self.tally.numbers;
        let mark = chosen.unwrap_or_else(|| self.guess_mark());
        let doubt = if chosen.is_none() {
            self.doubt_about_mark(mark)
        } else {
            None
        };
        self.remarks
            .extend(doubt.or_else(|| self.fact_about_mark(mark)));
        if let Some(doubled) = &numbers.doubled_marks {
            self.remarks.push(Remark {
                subject: self.name.into(),
                ..doubled.clone()
            });
        }
        if let [unit] = numbers.units[..] {
            self.set_unit(unit);
        }
        type_that_holds(numbers, mark)
    }

    fn guess_mark(&self) -> DecimalMark {
        let only_with = self.tally.numbers.only_with;
        if only_with.comma > only_with.point {
            DecimalMark::Comma
        } else if only_with.point > only_with.comma {
            DecimalMark::Point
        } else if let Some(mark) = self.conventions.mark {
            mark
        } else if self.conventions.separator == Some(b',') {
            // Where commas separate the cells, they seldom mark the decimals too.
            DecimalMark::Point
        } else {
            self.tally
                .numbers
                .ambiguous
                .as_deref()
                .map_or(DecimalMark::Point, mark_in)
        }
    }

    /// A warning, if some numbers depend on a mark that nothing proves.
    fn doubt_about_mark(&self, mark: DecimalMark) -> Option<Remark> {
        let numbers = &self.tally.numbers;
        let example = numbers.ambiguous.as_ref()?;
        let written = mark_in(example);
        let is_proven_by_column = numbers.only_with.point + numbers.only_with.comma > 0;
        // Between semicolons, another column's points may be those of a date or of an outline.
        let is_suspect = mark == DecimalMark::Point && self.conventions.separator == Some(b';');
        let is_proven_by_file = self.conventions.mark == Some(written) && !is_suspect;
        if (is_proven_by_column || is_proven_by_file) && !has_both_marks(numbers) {
            return None;
        }
        let kind = if written == mark {
            RemarkKind::MaybeFraction
        } else {
            RemarkKind::MaybeThousands
        };
        Some(self.remark(kind).quoting(example))
    }

    fn fact_about_mark(&self, mark: DecimalMark) -> Option<Remark> {
        let numbers = &self.tally.numbers;
        if has_both_marks(numbers) {
            Some(self.remark(RemarkKind::MixedMarks))
        } else if mark == DecimalMark::Comma && numbers.has_fraction.comma {
            Some(self.remark(RemarkKind::DecimalComma))
        } else {
            None
        }
    }

    fn set_unit(&mut self, unit: Unit) {
        let numbers = &self.tally.numbers;
        // 0.5 beside 50 % may be the same rate.
        let is_mixed = unit == Unit::Percent && numbers.with_unit < numbers.count;
        let kind = match unit {
            _ if is_mixed => RemarkKind::SomePercents,
            Unit::Fraction => RemarkKind::Fractions,
            Unit::Hour => RemarkKind::Durations,
            _ => RemarkKind::Unit,
        };
        self.remarks.push(
            self.remark(kind)
                .counting(numbers.with_unit)
                .quoting(unit.symbol()),
        );
        self.unit = Some(unit);
    }
}

/// The mark that an ambiguous number, such as `1,234`, is written with.
fn mark_in(text: &str) -> DecimalMark {
    if text.contains(',') {
        DecimalMark::Comma
    } else {
        DecimalMark::Point
    }
}

fn has_both_marks(numbers: &Numbers) -> bool {
    numbers.only_with.point > 0 && numbers.only_with.comma > 0
}

fn type_that_holds(numbers: &Numbers, mark: DecimalMark) -> ColumnType {
    let has_fraction = numbers.has_fraction[mark];
    // The mark matters only to ambiguous numbers. A plan that does not depend on it needs a second pass less often.
    let mark = if numbers.ambiguous.is_some() {
        mark
    } else {
        DecimalMark::Point
    };
    if !has_fraction && !numbers.overflows {
        return ColumnType::Integer(mark);
    }
    let float_would_round = numbers.most_digits > WRITTEN_FLOAT_DIGITS
        || (numbers.most_whole_digits > SAFE_FLOAT_DIGITS
            && numbers.most_digits > SAFE_FLOAT_DIGITS);
    let needed_digits = numbers.most_whole_digits.max(SAFE_FLOAT_DIGITS) + numbers.most_decimals;
    if float_would_round
        && needed_digits <= i16::from(DECIMAL_DIGITS)
        && let Ok(scale) = i8::try_from(numbers.most_decimals)
    {
        return ColumnType::Decimal { mark, scale };
    }
    ColumnType::Float(mark)
}
