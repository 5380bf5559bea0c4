//! Chooses a column's type from its tally, and says what was guessed.

use super::tally::{SHORT_DIGITS, Tally};
use crate::domain::text::{folded_words, is_among};
use crate::domain::{ReadAs, Remark, RemarkKind};
use crate::import::cell::{Mark, Missing, Order};

/// A column of numbers or dates may have one other cell in so many, which is emptied and reported.
const STRAY_ONE_IN: u64 = 10;
const LONGEST_CODE: usize = 3;
const LONGEST_CODE_IN_CAPITALS: usize = 5;
/// Under these names, 401.10 is not 401.1.
const CODE_NAMES: &str = "code compte account konto ref reference version pos position";
/// A float keeps any 15 digits, and is written back with up to 17.
const FLOAT_DIGITS: i16 = 17;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// With the least sure mark that still means missing.
    Text(Option<Missing>),
    Integer(Mark),
    Float(Mark),
    /// With its decimals; for numbers that a float would round.
    Exact(Mark, i8),
    Date(Order),
    Timestamp {
        order: Order,
        is_zoned: bool,
    },
    Time,
    Boolean,
}

/// What the file's other columns prove, for a column that proves nothing itself.
#[derive(Clone, Copy)]
pub struct Habits {
    mark: Option<Mark>,
    order: Option<Order>,
    separator: Option<u8>,
}

impl Habits {
    pub fn of(tallies: &[Tally], separator: Option<u8>) -> Self {
        let numeric = || {
            tallies
                .iter()
                .filter(|tally| tally.numbers.count * 2 > tally.values)
        };
        let with = |mark: Mark| numeric().any(|tally| tally.numbers.only_with[mark as usize] > 0);
        let more = |one: Order, other: Order| {
            tallies
                .iter()
                .any(|tally| tally.dates.valid[one as usize] > tally.dates.valid[other as usize])
        };
        fn alone<T>(one: (bool, T), other: (bool, T)) -> Option<T> {
            (one.0 != other.0).then_some(if one.0 { one.1 } else { other.1 })
        }
        Self {
            mark: alone(
                (with(Mark::Point), Mark::Point),
                (with(Mark::Comma), Mark::Comma),
            ),
            order: alone(
                (more(Order::Day, Order::Month), Order::Day),
                (more(Order::Month, Order::Day), Order::Month),
            ),
            separator,
        }
    }
}

pub struct Typing<'a> {
    pub name: &'a str,
    pub tally: &'a Tally,
    pub habits: Habits,
    pub choice: Option<ReadAs>,
    pub remarks: Vec<Remark>,
    pub unit: Option<String>,
}

impl Typing<'_> {
    pub fn kind(&mut self) -> Kind {
        let Tally {
            values,
            numbers,
            dates,
            bounds,
            codes,
            ..
        } = self.tally;
        match self.choice {
            Some(ReadAs::Text) => return Kind::Text(None),
            Some(ReadAs::DecimalComma | ReadAs::DecimalPoint) => return self.number(),
            Some(ReadAs::DayFirst | ReadAs::MonthFirst | ReadAs::YearFirst) => return self.date(),
            None => {}
        }
        let is_nearly_all = |count: u64| (values - count) * STRAY_ONE_IN <= *values;
        let serials = if dates.count > 0 || self.is_named_date() {
            numbers.serials
        } else {
            0
        };
        let days = dates.valid.iter().max().unwrap_or(&0) + serials;
        let is_named_code =
            || matches!(&folded_words(self.name)[..], [word] if is_among(word, CODE_NAMES));
        let are_codes = *codes > 0
            || match numbers.has_fraction.contains(&true) {
                true => {
                    numbers.months == numbers.count
                        || (numbers.only_with[Mark::Comma as usize] == 0 && is_named_code())
                }
                false => self.tally.has_lettered_code,
            };

        if days > 0 && is_nearly_all(days) {
            return self.date();
        } else if *values > 0 && self.tally.times == *values {
            return Kind::Time;
        } else if *values > 0 && self.tally.booleans == *values {
            return Kind::Boolean;
        } else if numbers.count > 0 && is_nearly_all(numbers.count + bounds) && !are_codes {
            if numbers.units.len() <= 1 {
                return self.number();
            }
            self.remarks.push(Remark {
                examples: numbers.units.iter().map(|sign| unit(*sign)).collect(),
                ..self.remark(RemarkKind::MixedUnits)
            });
        } else if are_codes && (*codes > 0 || numbers.count == *values) {
            self.remarks.push(self.remark(RemarkKind::Codes));
        } else if numbers.count.max(dates.count) * 2 > *values {
            let kind = if numbers.count > dates.count {
                RemarkKind::MostlyNumbers
            } else {
                RemarkKind::MostlyDates
            };
            self.remarks.push(Remark {
                kind,
                subject: self.name.into(),
                ..self.tally.texts.clone()
            });
        }
        let may_be_codes = *values > 0
            && self.tally.longest
                <= if self.tally.has_lower_case {
                    LONGEST_CODE
                } else {
                    LONGEST_CODE_IN_CAPITALS
                };
        Kind::Text(Some(if may_be_codes {
            Missing::Always
        } else {
            Missing::UnlessCode
        }))
    }

    fn is_named_date(&self) -> bool {
        // Not "sales to date".
        let words = folded_words(self.name);
        words
            .iter()
            .position(|word| word == "date")
            .is_some_and(|at| at == 0 || !["to", "a"].contains(&&*words[at - 1]))
    }

    fn number(&mut self) -> Kind {
        let numbers = &self.tally.numbers;
        let mark = self.mark();
        self.remarks
            .extend(numbers.doubled.clone().map(|remark| Remark {
                subject: self.name.into(),
                ..remark
            }));
        if let [sign] = numbers.units[..] {
            // 0.5 beside 50 % may be the same rate.
            let is_mixed = sign == '%' && numbers.with_unit < numbers.count;
            let kind = if is_mixed {
                RemarkKind::SomePercents
            } else {
                RemarkKind::Unit
            };
            self.remarks.push(
                self.remark(kind)
                    .counting(numbers.with_unit)
                    .quoting(&unit(sign)),
            );
            self.unit = Some(unit(sign));
        }
        let has_fraction = numbers.has_fraction[mark as usize];
        let is_long = numbers.most_digits > FLOAT_DIGITS
            || (numbers.most_whole_digits > 15 && numbers.most_digits > 15);
        // The mark matters only to ambiguous numbers, and a plan that does not depend on it is changed less often.
        let mark = if numbers.ambiguous.is_some() {
            mark
        } else {
            Mark::Point
        };
        match i8::try_from(numbers.most_decimals) {
            _ if !has_fraction && !numbers.overflows => Kind::Integer(mark),
            Ok(decimals)
                if is_long
                    && numbers.most_whole_digits.max(SHORT_DIGITS as i16)
                        + numbers.most_decimals
                        <= 38 =>
            {
                Kind::Exact(mark, decimals)
            }
            _ => Kind::Float(mark),
        }
    }

    fn mark(&mut self) -> Mark {
        let numbers = &self.tally.numbers;
        let [points, commas] = numbers.only_with;
        let written = numbers.ambiguous.as_ref().map(|text| {
            if text.contains(',') {
                Mark::Comma
            } else {
                Mark::Point
            }
        });
        let mark = match self.choice {
            Some(ReadAs::DecimalComma) => Mark::Comma,
            Some(_) => Mark::Point,
            None if points != commas => {
                if commas > points {
                    Mark::Comma
                } else {
                    Mark::Point
                }
            }
            // Where commas part the cells, they seldom part the decimals too.
            None => self
                .habits
                .mark
                .or(written.filter(|_| self.habits.separator != Some(b',')))
                .unwrap_or(Mark::Point),
        };
        let is_mixed = points > 0 && commas > 0;
        // Between semicolons, another column's points may be those of a date or of an outline.
        let is_usual = self.habits.mark == written
            && (mark == Mark::Comma || self.habits.separator != Some(b';'));
        let is_proven = (points + commas > 0 || is_usual) && !is_mixed;
        match &numbers.ambiguous {
            Some(example) if self.choice.is_none() && !is_proven => {
                let kind = if written == Some(mark) {
                    RemarkKind::MaybeFraction
                } else {
                    RemarkKind::MaybeThousands
                };
                self.remarks.push(self.remark(kind).quoting(example));
            }
            _ if is_mixed => self.remarks.push(self.remark(RemarkKind::MixedMarks)),
            _ if mark == Mark::Comma && numbers.has_fraction[Mark::Comma as usize] => {
                self.remarks.push(self.remark(RemarkKind::DecimalComma));
            }
            _ => {}
        }
        mark
    }

    fn date(&mut self) -> Kind {
        let Tally { dates, numbers, .. } = self.tally;
        let valid = |order: Order| dates.valid[order as usize];
        let order = match self.choice {
            Some(ReadAs::DayFirst) => Order::Day,
            Some(ReadAs::MonthFirst) => Order::Month,
            Some(_) => Order::Year,
            None if valid(Order::Year) > valid(Order::Day).max(valid(Order::Month)) => Order::Year,
            None if valid(Order::Month) > valid(Order::Day) => Order::Month,
            None if valid(Order::Month) == valid(Order::Day) && dates.uncertain > 0 => {
                self.habits.order.unwrap_or(Order::Day)
            }
            None => Order::Day,
        };
        // Dates that fit only the other order put the ambiguous ones in doubt.
        let is_proven = self.choice.is_some()
            || (valid(Order::Day) != valid(Order::Month) && valid(order) == dates.count);
        let kind = match (order, dates.ambiguous.is_some() && !is_proven) {
            (Order::Day, true) => Some(RemarkKind::MaybeDayFirst),
            (Order::Month, true) => Some(RemarkKind::MaybeMonthFirst),
            (Order::Day, false) => Some(RemarkKind::DayFirst),
            (Order::Month, false) => Some(RemarkKind::MonthFirst),
            (Order::Year, _) => None,
        };
        if let Some(kind) = kind.filter(|_| dates.uncertain > 0) {
            self.remarks.push(Remark {
                examples: dates.ambiguous.iter().cloned().collect(),
                ..self.remark(kind)
            });
        }
        if let Some((text, moment)) = &dates.short_year {
            let read = moment
                .microseconds(order)
                .and_then(|time| jiff::Timestamp::from_microsecond(time).ok());
            let example = format!(
                "{text} → {}",
                read.map_or("?".into(), |read| read.strftime("%F").to_string())
            );
            self.remarks
                .push(self.remark(RemarkKind::TwoDigitYears).quoting(&example));
        }
        if numbers.serials > 0 {
            self.remarks.push(
                self.remark(RemarkKind::ExcelDates)
                    .counting(numbers.serials),
            );
        }
        match dates.has_time || dates.is_zoned || (numbers.serials > 0 && numbers.most_decimals > 0)
        {
            true => Kind::Timestamp {
                order,
                is_zoned: dates.is_zoned,
            },
            false => Kind::Date(order),
        }
    }

    fn remark(&self, kind: RemarkKind) -> Remark {
        Remark::new(kind, self.name)
    }
}

fn unit(sign: char) -> String {
    if sign == '₣' {
        "CHF".into()
    } else {
        sign.into()
    }
}
