//! Periods that are written as dates, such as `'2026-11-01'`, or as months, such as `'2026-11'`.

use std::collections::HashMap;
use std::ops::Range;

use jiff::ToSpan;
use jiff::civil::Date;
use sqlparser::tokenizer::Token;

use super::motion::{Mover, Stretch, Wording};
use super::names::month_renamed;
use super::text::QueryText;
use super::{Context, Edit};
use crate::domain::{Grain, MONTHS_IN_YEAR, Month, Months, Obstacle, Operator, Role};
use crate::language::period_names::MonthName;
use crate::language::when::iso_day;
use crate::sql::analysis::{Form, WrittenTest, WrittenValue};

const ISO_DAY_BYTES: usize = "YYYY-MM-DD".len();

pub struct DateLiterals {
    literals: Vec<Literal>,
    periods: Vec<Period>,
}

struct Literal {
    range: Range<usize>,
    written: Written,
}

enum Written {
    /// With any time that follows it.
    Day(Date, String),
    /// `make_date(2026, 11, 1)`
    Call(Date),
    Month(Month, String),
}

/// A literal, as one end of a period.
#[derive(Clone, Copy)]
struct Bound {
    literal: usize,
    /// The first or the last month that it lets through.
    month: Month,
    /// The index of its test, if it is in one.
    test: Option<usize>,
}

struct Period {
    stretch: Stretch,
    shape: Shape,
}

enum Shape {
    /// At least one of them is there.
    Between(Option<Bound>, Option<Bound>),
    /// It has a start and no end, so it must be given one.
    Open(Bound, TestSql),
    /// A literal for each month, and their test if it has no other.
    Listed {
        bounds: Vec<Bound>,
        test: Option<TestSql>,
    },
}

/// The pieces from which a test can be written again.
struct TestSql {
    whole: String,
    subject: String,
    first_value: String,
}

impl From<&WrittenTest> for TestSql {
    fn from(test: &WrittenTest) -> Self {
        Self {
            whole: test.sql.clone(),
            subject: test.subject_sql.clone(),
            first_value: test.values[0].sql.clone(),
        }
    }
}

impl DateLiterals {
    pub fn read(
        text: &QueryText,
        tests: &[WrittenTest],
        context: &Context,
        wording: &Wording,
    ) -> Self {
        let mut reader = Reader {
            literals: literals(text, tests),
            tests,
            context,
            wording,
            starts: Vec::new(),
            ends: Vec::new(),
            periods: Vec::new(),
        };
        let mut loose: Vec<_> = (0..reader.literals.len()).collect();
        for (index, test) in tests.iter().enumerate() {
            let position = |value: &WrittenValue| {
                reader
                    .literals
                    .iter()
                    .position(|literal| literal.range.contains(&value.position))
            };
            if let Some(own) = test.values.iter().map(position).collect::<Option<Vec<_>>>() {
                loose.retain(|literal| !own.contains(literal));
                reader.add_test(index, &own);
            }
        }
        reader.add_loose(&loose);
        reader.pair_bounds(!loose.is_empty());
        Self {
            literals: reader.literals,
            periods: reader.periods,
        }
    }

    pub fn stretches(&self) -> Vec<Stretch> {
        self.periods.iter().map(|period| period.stretch).collect()
    }

    pub fn edits(
        &self,
        text: &QueryText,
        mover: &Mover,
        context: &Context,
    ) -> Result<Vec<Edit>, Obstacle> {
        let mut shifts = HashMap::new();
        let mut edits = Vec::new();
        for period in &self.periods {
            let (from, to) = (period.stretch.months, mover.moved(period.stretch));
            let mut shift = |bound: &Bound, months: i32| match shifts.insert(bound.literal, months)
            {
                // It bounds two periods that do not move together.
                Some(other) if other != months => Err(Obstacle::Unclear),
                _ => Ok(()),
            };
            match &period.shape {
                Shape::Between(start, end) => {
                    start
                        .iter()
                        .try_for_each(|start| shift(start, to.first - start.month))?;
                    end.iter()
                        .try_for_each(|end| shift(end, to.last - end.month))?;
                }
                Shape::Open(start, test) => {
                    let literal = &self.literals[start.literal];
                    let place = text
                        .place_of(&test.whole, literal.range.start)
                        .ok_or(Obstacle::Unclear)?;
                    let own = literal.in_sql(&test.whole, text, to.first - start.month, context);
                    let end = literal.start_of(to.last + 1, &test.first_value, text, context);
                    edits.push((place, format!("({own} AND {} < {end})", test.subject)));
                }
                Shape::Listed { bounds, .. } if from.count() == to.count() => {
                    bounds
                        .iter()
                        .try_for_each(|bound| shift(bound, to.last - from.last))?;
                }
                Shape::Listed { bounds, test } => {
                    let test = test.as_ref().ok_or(Obstacle::Unclear)?;
                    let literal = &self.literals[bounds[0].literal];
                    let place = text
                        .place_of(&test.whole, literal.range.start)
                        .ok_or(Obstacle::Unclear)?;
                    let values: Vec<_> = to
                        .iter()
                        .map(|month| {
                            literal.in_sql(
                                &test.first_value,
                                text,
                                month - bounds[0].month,
                                context,
                            )
                        })
                        .collect();
                    edits.push((
                        place,
                        format!("{} IN ({})", test.subject, values.join(", ")),
                    ));
                }
            }
        }
        for (literal, months) in shifts {
            let literal = &self.literals[literal];
            edits.push((
                literal.range.clone(),
                literal.shifted(text, months, context),
            ));
        }
        Ok(edits)
    }
}

/// A month in a string counts wherever it is compared. Elsewhere it is a label, unless it is all digits.
fn literals(text: &QueryText, tests: &[WrittenTest]) -> Vec<Literal> {
    let mut literals = Vec::new();
    for (index, (range, token)) in text.tokens.iter().enumerate() {
        let test = tests.iter().find(|test| {
            test.values
                .iter()
                .any(|value| range.contains(&value.position))
        });
        let follows_equals = index > 0 && text.tokens[index - 1].1 == Token::Eq;
        let as_month = |written: &String| {
            Some(Written::Month(
                MonthName::only(written)?.month()?,
                written.clone(),
            ))
        };
        let written = match token {
            Token::SingleQuotedString(string) => match iso_day(string) {
                Some(day) => Some(Written::Day(day, string[ISO_DAY_BYTES..].into())),
                None if test.is_some()
                    || follows_equals
                    || !string.contains(char::is_alphabetic) =>
                {
                    as_month(string)
                }
                None => None,
            },
            Token::Number(digits, _) if test.is_some_and(is_on_time) => as_month(digits),
            Token::Word(word) if word.value.eq_ignore_ascii_case("make_date") => {
                literals.extend(call(&text.tokens[index..]));
                None
            }
            _ => None,
        };
        literals.extend(written.map(|written| Literal {
            range: range.clone(),
            written,
        }));
    }
    literals
}

fn is_on_time(test: &WrittenTest) -> bool {
    let subject = &test.subject;
    matches!(subject.role, Role::Period(_))
        || subject.sources.iter().any(|source| source.column.is_date())
}

fn call(tokens: &[(Range<usize>, Token)]) -> Option<Literal> {
    use Token::{Comma, LParen, Number, RParen};
    let [
        (name, _),
        (_, LParen),
        (_, Number(year, _)),
        (_, Comma),
        (_, Number(month, _)),
        (_, Comma),
        (_, Number(day, _)),
        (end, RParen),
        ..,
    ] = tokens
    else {
        return None;
    };
    let day = Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?).ok()?;
    Some(Literal {
        range: name.start..end.end,
        written: Written::Call(day),
    })
}

impl Literal {
    fn day(&self) -> Option<Date> {
        match self.written {
            Written::Day(day, _) | Written::Call(day) => Some(day),
            Written::Month(..) => None,
        }
    }

    fn month(&self) -> Month {
        match self.written {
            Written::Day(day, _) | Written::Call(day) => day.into(),
            Written::Month(month, _) => month,
        }
    }

    /// As SQL, that many months later. The last day of a month stays the last.
    fn shifted(&self, text: &QueryText, months: i32, context: &Context) -> String {
        let month = self.month() + months;
        let later = |day: Date| match day == day.last_of_month() {
            true => month.last_day(),
            false => month
                .first_day()
                .saturating_add((day.day() - 1).days())
                .min(month.last_day()),
        };
        match &self.written {
            Written::Day(day, time) => context.dialect.literal(&format!("{}{time}", later(*day))),
            Written::Call(day) => format!(
                "make_date({}, {}, {})",
                month.year(),
                month.number(),
                later(*day).day()
            ),
            Written::Month(_, written) if text.sql[self.range.clone()] == *written => {
                month_renamed(written, month, context)
            }
            Written::Month(_, written) => context
                .dialect
                .literal(&month_renamed(written, month, context)),
        }
    }

    /// A piece of SQL that has this literal, with it shifted.
    fn in_sql(&self, sql: &str, text: &QueryText, months: i32, context: &Context) -> String {
        sql.replace(
            &text.sql[self.range.clone()],
            &self.shifted(text, months, context),
        )
    }

    /// The same, with the start of a month in its place.
    fn start_of(&self, month: Month, sql: &str, text: &QueryText, context: &Context) -> String {
        match self.day() {
            Some(_) => format!("DATE '{}'", month.first_day()),
            None => self.in_sql(sql, text, month - self.month(), context),
        }
    }
}

struct Reader<'a> {
    literals: Vec<Literal>,
    tests: &'a [WrittenTest],
    context: &'a Context<'a>,
    wording: &'a Wording,
    starts: Vec<Bound>,
    ends: Vec<Bound>,
    periods: Vec<Period>,
}

impl Reader<'_> {
    /// `own` has the index of the literal of each of its values.
    fn add_test(&mut self, index: usize, own: &[usize]) {
        let test = &self.tests[index];
        let bound = |value: usize| Bound {
            literal: own[value],
            month: self.literals[own[value]].month() + test.values[value].added_months,
            test: Some(index),
        };
        let bounds: Vec<_> = (0..own.len()).map(bound).collect();
        // A date that is cut down to its quarter stands for three months.
        let months_in_value = match (
            test.subject.form,
            test.subject.role,
            self.literals[own[0]].day(),
        ) {
            (Form::TruncatedDate { .. }, Role::Period(Grain::Year), Some(_)) => {
                Some(MONTHS_IN_YEAR)
            }
            (Form::TruncatedDate { .. }, Role::Period(Grain::Quarter), Some(_)) => Some(3),
            (_, Role::Period(Grain::Month), _) | (_, _, None) => Some(1),
            _ => None,
        };
        let through = |bound: Bound| Bound {
            month: bound.month + (months_in_value.unwrap_or(1) - 1),
            ..bound
        };
        let day = self.literals[own[0]].day();
        match (test.operator, &bounds[..]) {
            (Operator::AtLeast, &[start]) => self.starts.push(start),
            (Operator::Above, &[bound]) => {
                let ends_month =
                    months_in_value.is_some() || day.is_some_and(|day| day == day.last_of_month());
                self.starts.push(Bound {
                    month: through(bound).month + i32::from(ends_month),
                    ..bound
                });
            }
            (Operator::Below, &[bound]) => {
                let starts_month = day.is_none_or(|day| day.day() == 1);
                self.add_end(
                    Bound {
                        month: bound.month - i32::from(starts_month),
                        ..bound
                    },
                    false,
                );
            }
            (Operator::AtMost, &[end]) => self.add_end(through(end), true),
            (Operator::Between, &[start, end]) => {
                self.starts.push(start);
                self.add_end(through(end), true);
            }
            _ if months_in_value.is_some_and(|count| count > 1) => {
                for &bound in &bounds {
                    let months = Months {
                        first: bound.month,
                        last: through(bound).month,
                    };
                    self.add_period(months, Shape::Between(Some(bound), None));
                }
            }
            _ => self.add_listed(bounds, test),
        }
    }

    fn add_listed(&mut self, bounds: Vec<Bound>, test: &WrittenTest) {
        let runs = Months::runs(bounds.iter().map(|bound| bound.month));
        let is_whole_test = runs.len() == 1 && test.operator == Operator::Is;
        for run in runs {
            let mut bounds = bounds.clone();
            bounds.retain(|bound| run.contains(bound.month));
            let test = is_whole_test.then(|| test.into());
            self.add_period(run, Shape::Listed { bounds, test });
        }
    }

    /// A day in the middle of a month that the data had not passed meant "up to now", so it becomes the month's end.
    fn add_end(&mut self, end: Bound, is_inclusive: bool) {
        let last_day = self.context.data_days.map(|(_, last)| last);
        let literal = &mut self.literals[end.literal];
        if let Written::Day(day, _) = &mut literal.written
            && last_day.is_some_and(|last| *day >= last)
            && end
                .test
                .is_some_and(|test| self.tests[test].subject.role == Role::Period(Grain::Day))
        {
            let month = Month::from(*day);
            match is_inclusive {
                true if *day != month.last_day() && (day.day() > 1 || self.wording.is_to_date) => {
                    *day = month.last_day()
                }
                false if day.day() > 1 => *day = (month + 1).first_day(),
                _ => {}
            }
        }
        self.ends.push(end);
    }

    /// Nothing says what these are compared with, so their days tell.
    fn add_loose(&mut self, loose: &[usize]) {
        let latest = self.literals.iter().map(Literal::month).max();
        let has_several = self
            .literals
            .iter()
            .any(|literal| Some(literal.month()) != latest);
        for &index in loose {
            let (month, day) = (self.literals[index].month(), self.literals[index].day());
            let bound = Bound {
                literal: index,
                month,
                test: None,
            };
            let is_named = |month: Month| self.wording.months.contains(&month.number());
            let is_past_data = self
                .context
                .data_days
                .is_some_and(|(_, last)| month.first_day() > last);
            let is_next_month = has_several
                && Some(month) == latest
                && (is_past_data || (is_named(month - 1) && !is_named(month)));
            match day {
                Some(day) if day.day() == 1 && is_next_month => self.ends.push(Bound {
                    month: month - 1,
                    ..bound
                }),
                Some(day) if day.day() == 1 => self.starts.push(bound),
                Some(day) if day == month.last_day() => self.ends.push(bound),
                _ => self.add_period(month.into(), Shape::Between(Some(bound), None)),
            }
        }
    }

    fn pair_bounds(&mut self, has_loose: bool) {
        let mut unpaired = self.ends.clone();
        for start in self.starts.clone() {
            let later = self.ends.iter().filter(|end| end.month >= start.month);
            let nearest = later
                .filter_map(|end| Some((self.distance(start, *end)?, end.month, *end)))
                .min_by_key(|(distance, month, _)| (*distance, *month));
            match nearest {
                Some((_, _, end)) => {
                    unpaired.retain(|other| other.literal != end.literal);
                    self.add_between(start, end);
                }
                None => self.add_open(start, has_loose),
            }
        }
        for end in unpaired {
            let earlier = self
                .starts
                .iter()
                .filter(|start| start.month <= end.month && self.distance(end, **start).is_some());
            let first = earlier.map(|start| start.month).max().unwrap_or(end.month);
            self.add_period(
                Months {
                    first,
                    last: end.month,
                },
                Shape::Between(None, Some(end)),
            );
        }
    }

    /// How far from a bound another is written. `None` if the other does not apply to the same rows.
    fn distance(&self, bound: Bound, other: Bound) -> Option<usize> {
        match bound.test.zip(other.test) {
            Some((own, other)) if own == other => Some(0),
            Some((own, other)) => self.tests[own]
                .distance_to(&self.tests[other])
                .map(|distance| distance + 1),
            None => Some(usize::MAX),
        }
    }

    /// « Depuis avril » may be written with the end of the year, and still means up to the last month of the data.
    fn add_between(&mut self, start: Bound, end: Bound) {
        let data_end = self.context.data_days.map(|(_, last)| Month::from(last));
        let reached = data_end
            .filter(|last| self.wording.is_to_date && (start.month..end.month).contains(last));
        let months = Months {
            first: start.month,
            last: reached.unwrap_or(end.month),
        };
        self.add_period(months, Shape::Between(Some(start), Some(end)));
    }

    fn add_open(&mut self, start: Bound, has_loose: bool) {
        let data_end = self
            .context
            .data_days
            .map_or(self.context.today, |(_, last)| last.min(self.context.today));
        let test = start
            .test
            .map(|test| &self.tests[test])
            .filter(|_| !has_loose);
        let Some(test) = test.filter(|test| !test.place.path.is_empty()) else {
            // What ends it is not known, so it is taken to run to the latest month that the query has.
            let latest = self
                .literals
                .iter()
                .map(Literal::month)
                .max()
                .unwrap_or(start.month);
            let last = if self.wording.is_to_date {
                latest
            } else {
                start.month
            };
            return self.add_period(
                Months {
                    first: start.month,
                    last: last.max(start.month),
                },
                Shape::Between(Some(start), None),
            );
        };
        self.periods.push(Period {
            stretch: Stretch {
                months: Months {
                    first: start.month,
                    last: start.month.max(data_end.into()),
                },
                is_open: true,
            },
            shape: Shape::Open(start, test.into()),
        });
    }

    fn add_period(&mut self, months: Months, shape: Shape) {
        self.periods.push(Period {
            stretch: Stretch::closed(months),
            shape,
        });
    }
}
