//! Chooses the order and the type of a column of dates.

use jiff::Timestamp;

use super::{Column, ColumnType};
use crate::domain::RemarkKind;
use crate::domain::text::folded_words;
use crate::import::cell::{DateOrder, Moment};
use crate::import::grid::tally::Tally;
use crate::language::lexicon::WordList;

const SUMMER_TIME_MINUTES: i16 = 60;

/// The order that the columns of a file prove, unless they disagree.
pub fn proven_order(tallies: &[Tally]) -> Option<DateOrder> {
    let fits_better = |order, other| {
        tallies
            .iter()
            .any(|tally| tally.dates.valid[order] > tally.dates.valid[other])
    };
    let day_first = fits_better(DateOrder::DayFirst, DateOrder::MonthFirst);
    let month_first = fits_better(DateOrder::MonthFirst, DateOrder::DayFirst);
    match (day_first, month_first) {
        (true, false) => Some(DateOrder::DayFirst),
        (false, true) => Some(DateOrder::MonthFirst),
        _ => None,
    }
}

impl Column<'_> {
    /// How many cells are dates in the best order. Numbers count only beside dates, or under the name of a date.
    pub(super) fn readable_dates(&self) -> u64 {
        let dates = &self.tally.dates;
        let mut count = dates
            .valid
            .day_first
            .max(dates.valid.month_first)
            .max(dates.valid.year_first);
        if dates.count > 0 || is_name_of_date(self.name) {
            count += self.tally.numbers.serial_dates;
        }
        count
    }

    pub(super) fn date_type(&mut self, chosen: Option<DateOrder>) -> ColumnType {
        let Tally { dates, numbers, .. } = self.tally;
        let order = chosen.unwrap_or_else(|| self.guess_order());
        let is_in_doubt = chosen.is_none() && dates.ambiguous.is_some() && !self.proves(order);
        let kind = match order {
            DateOrder::DayFirst if is_in_doubt => Some(RemarkKind::MaybeDayFirst),
            DateOrder::DayFirst => Some(RemarkKind::DayFirst),
            DateOrder::MonthFirst if is_in_doubt => Some(RemarkKind::MaybeMonthFirst),
            DateOrder::MonthFirst => Some(RemarkKind::MonthFirst),
            DateOrder::YearFirst => None,
        };
        if let Some(kind) = kind
            && dates.uncertain > 0
        {
            let mut remark = self.remark(kind);
            remark.examples.extend(dates.ambiguous.clone());
            self.remarks.push(remark);
        }
        if let Some((text, moment)) = &dates.short_year {
            let date = iso_date(moment, order).unwrap_or_else(|| "?".into());
            self.remarks.push(
                self.remark(RemarkKind::TwoDigitYears)
                    .quoting(&format!("{text} → {date}")),
            );
        }
        self.remarks.extend(
            self.remark(RemarkKind::ExcelDates)
                .counting(numbers.serial_dates)
                .if_any(),
        );

        if let Some((lowest, highest)) = dates.offsets {
            let is_one_zone = highest - lowest <= SUMMER_TIME_MINUTES;
            self.remarks.push(self.remark(match is_one_zone {
                true => RemarkKind::Offsets,
                false => RemarkKind::MixedOffsets,
            }));
        }

        let has_serial_times = numbers.serial_dates > 0 && numbers.most_decimals > 0;
        if dates.has_time || dates.offsets.is_some() || has_serial_times {
            ColumnType::Timestamp(order)
        } else {
            ColumnType::Date(order)
        }
    }

    fn guess_order(&self) -> DateOrder {
        let dates = &self.tally.dates;
        let valid = dates.valid;
        if valid.year_first > valid.day_first.max(valid.month_first) {
            DateOrder::YearFirst
        } else if valid.month_first > valid.day_first {
            DateOrder::MonthFirst
        } else if valid.month_first == valid.day_first && dates.uncertain > 0 {
            self.conventions.order.unwrap_or(self.likelier_order())
        } else {
            DateOrder::DayFirst
        }
    }

    /// For dates that either order can read, in a file that proves neither.
    fn likelier_order(&self) -> DateOrder {
        let dates = &self.tally.dates;
        let Some(example) = &dates.ambiguous else {
            return DateOrder::DayFirst;
        };
        // The first days of January are likely only within one year. American spreadsheets write no leading zero.
        let are_months = dates.januaries.is_some_and(|(first_year, last_year)| {
            first_year != last_year || example.contains("/1/")
        });
        if are_months || self.conventions.has_dollars {
            DateOrder::MonthFirst
        } else {
            DateOrder::DayFirst
        }
    }

    /// All the dates must fit the order, since any that fit only the other one put the ambiguous ones in doubt.
    fn proves(&self, order: DateOrder) -> bool {
        let dates = &self.tally.dates;
        dates.valid.day_first != dates.valid.month_first && dates.valid[order] == dates.count
    }
}

/// "Sales to date" and « ventes à date » are not.
pub fn is_name_of_date(name: &str) -> bool {
    let words = folded_words(name);
    let Some(index) = words
        .iter()
        .position(|word| WordList::DateColumn.contains(word))
    else {
        return false;
    };
    !words[..index]
        .last()
        .is_some_and(|before| before == "to" || before == "a")
}

fn iso_date(moment: &Moment, order: DateOrder) -> Option<String> {
    let timestamp = Timestamp::from_microsecond(moment.microseconds(order)?).ok()?;
    Some(timestamp.strftime("%F").to_string())
}
