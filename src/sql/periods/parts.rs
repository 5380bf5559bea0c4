//! Periods that are written as a year and a part of it, such as `year(day) = 2026 AND month(day) = 11`.

use std::collections::BTreeSet;

use sqlparser::tokenizer::Token;

use super::motion::{Mover, Stretch};
use super::text::QueryText;
use super::{Context, Edit};
use crate::domain::{
    DatePart, Grain, Language, MONTHS_IN_YEAR, Month, Months, Obstacle, Operator, Role,
};
use crate::language::lexicon::WordList;
use crate::language::period_names::{MonthName, year_in};
use crate::language::units::name_words;
use crate::language::when::iso_day;
use crate::sql::analysis::{Aggregation, Analysis, Form, WrittenTest};

/// A query that names more years than this is taken to name them all.
const MAX_YEARS: i32 = 200;

#[derive(Default)]
pub struct DateParts {
    years: Vec<YearTest>,
    parts: Vec<PartTest>,
}

/// What is needed to write a test again.
struct Written {
    sql: String,
    position: usize,
    subject: String,
    /// Its first value, as SQL and without its quotes.
    value_sql: String,
    value: String,
}

struct YearTest {
    written: Written,
    operator: Operator,
    /// Each with its position in the query.
    values: Vec<(usize, i32)>,
    /// The number of the month with which its years start.
    first_month: i32,
    /// Those that it lets through with the tests beside it, unless they have no start or no end.
    years: Option<Vec<i32>>,
    /// The indexes of the tests on months that take their years from it, and whether each narrows all its rows.
    narrowed_by: Vec<(usize, bool)>,
    /// Other tests narrow its rows to some months.
    is_narrowed: bool,
    /// Some figure is of its whole years.
    has_whole_total: bool,
}

/// A test on a month or on a quarter.
struct PartTest {
    written: Written,
    months_in_part: i32,
    first_month: i32,
    stretches: Vec<Months>,
    /// The SQL of the year that goes with its subject.
    year_sql: Option<String>,
    /// No test gives its year. The data had it in one year only, and will not for ever.
    lacks_year: bool,
}

impl DateParts {
    /// `dated` are the periods that the query writes as dates. `None` if it has a period that cannot be followed.
    pub fn read(
        text: &QueryText,
        analysis: &Analysis,
        dated: &[Stretch],
        context: &Context,
    ) -> Option<Self> {
        let tests = &analysis.written_tests;
        let has_week = tests.iter().any(|test| {
            test.subject.role == Role::Period(Grain::Week)
                && iso_day(&test.values[0].text).is_none()
        });
        if has_week || has_short_case_on_months(text) {
            return None;
        }
        let on_years: Vec<_> = tests.iter().filter(|test| is_on_years(test)).collect();
        let mut on_parts: Vec<_> = tests
            .iter()
            .filter_map(|test| Some((test, numbers_of(test)?)))
            .collect();
        // Tests that sort the months into seasons, or that give each its name, hold for any period.
        let named: BTreeSet<_> = on_parts
            .iter()
            .filter(|(test, _)| test.place.path.is_empty())
            .flat_map(|(_, (_, numbers))| numbers.clone())
            .collect();
        let is_calendar = |test: &WrittenTest, numbers: &[i32]| {
            test.place.path.is_empty() && (numbers.len() > 1 || named.len() >= 11)
        };
        on_parts.retain(|(test, (_, numbers))| !is_calendar(test, numbers));

        let mut found = Self::default();
        for test in &on_years {
            let is_of_whole_years = |aggregation: &Aggregation| {
                aggregation.block == test.place.block && aggregation.filters.is_empty()
            };
            found.years.push(YearTest {
                written: Written::of(test),
                operator: test.operator,
                values: test
                    .values
                    .iter()
                    .filter_map(|value| Some((value.position, year_in(&value.text)?)))
                    .collect(),
                first_month: first_month(test, context),
                years: years_of(test, &on_years),
                narrowed_by: Vec::new(),
                is_narrowed: on_parts
                    .iter()
                    .any(|(part, _)| test.distance_to(part).is_some()),
                has_whole_total: analysis.aggregations.iter().any(is_of_whole_years),
            });
        }
        for (test, (months_in_part, own)) in &on_parts {
            let beside = on_parts.iter().filter(|(other, (count, _))| {
                count == months_in_part
                    && !test.place.path.is_empty()
                    && test.distance_to(other) == Some(0)
            });
            let mut numbers = own.clone();
            beside.for_each(|(_, (_, others))| numbers.retain(|number| others.contains(number)));
            found.add_part(test, *months_in_part, &numbers, &on_years, dated, context)?;
        }
        found.without_split_years()
    }

    fn add_part(
        &mut self,
        test: &WrittenTest,
        months_in_part: i32,
        numbers: &[i32],
        on_years: &[&WrittenTest],
        dated: &[Stretch],
        context: &Context,
    ) -> Option<()> {
        let first_month = first_month(test, context);
        let distances: Vec<_> = on_years
            .iter()
            .map(|year| test.distance_to(year).unwrap_or(usize::MAX))
            .collect();
        let nearest =
            (0..on_years.len()).filter(|&index| Some(&distances[index]) == distances.iter().min());
        let giving: Vec<_> = nearest
            .filter(|&index| self.years[index].years.is_some())
            .collect();
        let months_of = |year: i32| {
            numbers.iter().flat_map(move |number| {
                Months::starting(
                    Month::new(year, first_month + (number - 1) * months_in_part),
                    months_in_part,
                )
                .iter()
            })
        };
        let mut part = PartTest {
            written: Written::of(test),
            months_in_part,
            first_month,
            stretches: Vec::new(),
            year_sql: test
                .date_sql
                .as_ref()
                .map(|date| context.dialect.date_part(DatePart::Year, date)),
            lacks_year: giving.is_empty(),
        };
        if part.lacks_year {
            let in_data = context.data_days.map(|(first, last)| Months {
                first: first.into(),
                last: last.into(),
            });
            let Some(within) = dated
                .iter()
                .map(|stretch| stretch.months)
                .max_by_key(|months| months.count())
                .or(in_data)
            else {
                return Some(());
            };
            let years =
                within.first.year() - 1..=within.last.year().min(within.first.year() + MAX_YEARS);
            let months: Vec<_> = years
                .flat_map(months_of)
                .filter(|month| within.contains(*month))
                .collect();
            let seen: BTreeSet<_> = months.iter().map(|month| month.number()).collect();
            if seen.len() < months.len() {
                // It is about a season of every year, which cannot go with dates that move.
                return dated.is_empty().then_some(());
            }
            part.stretches = Months::runs(months);
        }
        for &index in &giving {
            let year = &mut self.years[index];
            if year.first_month != first_month {
                return None;
            }
            year.narrowed_by
                .push((self.parts.len(), distances[index] <= 1));
            part.stretches.extend(
                year.years
                    .iter()
                    .flatten()
                    .flat_map(|&year| Months::runs(months_of(year))),
            );
            if on_years[index].place.block == test.place.block {
                part.year_sql = Some(year.written.subject.clone());
            }
        }
        part.stretches.sort_unstable();
        part.stretches.dedup();
        self.parts
            .extend((!part.stretches.is_empty()).then_some(part));
        Some(())
    }

    /// April to December of one year and January to March of the next are one fiscal year, which moves as a whole.
    fn without_split_years(mut self) -> Option<Self> {
        let all: Vec<_> = self
            .parts
            .iter()
            .flat_map(|part| part.stretches.clone())
            .collect();
        for part in &mut self.parts {
            for stretch in &mut part.stretches {
                let is_other_half = |other: &&Months| {
                    let (earlier, later) = (
                        Months::min(**other, *stretch),
                        Months::max(**other, *stretch),
                    );
                    earlier.last + 1 == later.first
                        && later.first.number() == 1
                        && (2..MONTHS_IN_YEAR).contains(&earlier.count())
                };
                if let Some(other) = all.iter().find(is_other_half) {
                    *stretch = Months {
                        first: stretch.first.min(other.first),
                        last: stretch.last.max(other.last),
                    };
                    if stretch.count() != MONTHS_IN_YEAR {
                        return None;
                    }
                }
            }
        }
        Some(self)
    }

    pub fn stretches(&self) -> Vec<Stretch> {
        let whole = self
            .years
            .iter()
            .filter(|test| !test.is_narrowed && test.narrowed_by.is_empty());
        let of_years = whole.flat_map(|test| {
            let years = test.years.iter().flatten();
            Months::runs(years.flat_map(|&year| {
                Months::starting(Month::new(year, test.first_month), MONTHS_IN_YEAR).iter()
            }))
        });
        let of_parts = self.parts.iter().flat_map(|part| part.stretches.clone());
        of_parts.chain(of_years).map(Stretch::closed).collect()
    }

    pub fn edits(
        &self,
        text: &QueryText,
        mover: &Mover,
        dated: &[Stretch],
    ) -> Result<Vec<Edit>, Obstacle> {
        let moved: Vec<_> = self.parts.iter().map(|part| part.moved(mover)).collect();
        let mut must_name_year: Vec<_> = self
            .parts
            .iter()
            .zip(&moved)
            .map(|(part, moved)| part.lacks_year || moved.years_later.is_none())
            .collect();
        let mut edits = Vec::new();
        for test in &self.years {
            let Some(years) = &test.years else {
                continue;
            };
            let with_anchor =
                mover.steps_of(Month::new(years[0], test.first_month), MONTHS_IN_YEAR);
            let has_own_months = test.narrowed_by.iter().any(|(_, narrows_all)| *narrows_all);
            let mut carries: BTreeSet<_> = test
                .narrowed_by
                .iter()
                .map(|(part, _)| moved[*part].years_later)
                .collect();
            if carries.is_empty() || (!has_own_months && test.has_whole_total) {
                carries.insert(Some(with_anchor));
            }
            if let [Some(years_later)] = Vec::from_iter(carries)[..] {
                edits.extend(test.shifted(text, years_later, mover.is_to_date()));
                continue;
            }
            // Its months now lie on both sides of a new year, so each must say which year it is of.
            let is_only_context = test
                .narrowed_by
                .iter()
                .all(|(part, _)| self.parts[*part].years().len() == 1);
            let tells_years_apart = self
                .years
                .iter()
                .any(|other| other.is_narrowed && other.narrowed_by.is_empty());
            if (!has_own_months && test.has_whole_total)
                || tells_years_apart
                || !(has_own_months || is_only_context)
            {
                return Err(Obstacle::Unclear);
            }
            let mut needed = BTreeSet::new();
            for (part, _) in &test.narrowed_by {
                must_name_year[*part] = true;
                needed.extend(moved[*part].numbers.iter().map(|(year, _)| *year));
            }
            edits.push((
                test.written.place(text)?,
                test.written
                    .among(&Vec::from_iter(needed), |year| year.to_string()),
            ));
        }
        for ((part, moved), must_name_year) in self.parts.iter().zip(&moved).zip(must_name_year) {
            let mut months = part
                .stretches
                .iter()
                .flat_map(|&stretch| mover.moved(Stretch::closed(stretch)).iter());
            let is_let_through = |month| {
                dated.is_empty()
                    || dated
                        .iter()
                        .any(|&stretch| mover.moved(stretch).contains(month))
            };
            if part.lacks_year && !months.all(is_let_through) {
                return Err(Obstacle::Unclear);
            }
            if !moved.is_same_test || must_name_year {
                edits.push((
                    part.written.place(text)?,
                    part.rewritten(moved, must_name_year)?,
                ));
            }
        }
        Ok(edits)
    }
}

/// The months of a test, once they have moved.
struct MovedPart {
    /// Each year, with the numbers of its months or of its quarters.
    numbers: Vec<(i32, Vec<i32>)>,
    /// `None` unless every year has moved by the same number, and has the same months as the others.
    years_later: Option<i32>,
    is_same_test: bool,
}

impl PartTest {
    fn year_of(&self, month: Month) -> i32 {
        month.start_of_year(self.first_month).year()
    }

    fn years(&self) -> BTreeSet<i32> {
        self.stretches
            .iter()
            .map(|stretch| self.year_of(stretch.first))
            .collect()
    }

    fn moved(&self, mover: &Mover) -> MovedPart {
        let after: Vec<_> = self
            .stretches
            .iter()
            .map(|&stretch| mover.moved(Stretch::closed(stretch)))
            .collect();
        let shifts: BTreeSet<_> = self
            .stretches
            .iter()
            .zip(&after)
            .flat_map(|(from, to)| [to.first - from.first, to.last - from.last])
            .collect();
        if let [shift] = Vec::from_iter(shifts)[..]
            && shift % MONTHS_IN_YEAR == 0
            && !self.lacks_year
        {
            return MovedPart {
                numbers: self.numbers(&after),
                years_later: Some(shift / MONTHS_IN_YEAR),
                is_same_test: true,
            };
        }
        let numbers = self.numbers(&after);
        let years = self.years();
        let carries: BTreeSet<_> = numbers
            .iter()
            .zip(&years)
            .map(|((to, _), from)| to - from)
            .collect();
        let is_regular = numbers.len() == years.len()
            && carries.len() == 1
            && numbers.iter().all(|(_, own)| *own == numbers[0].1);
        MovedPart {
            years_later: carries.first().copied().filter(|_| is_regular),
            numbers,
            is_same_test: false,
        }
    }

    fn numbers(&self, stretches: &[Months]) -> Vec<(i32, Vec<i32>)> {
        let number = |month: Month| {
            (month - month.start_of_year(self.first_month)) / self.months_in_part + 1
        };
        let months = stretches.iter().flat_map(|stretch| stretch.iter());
        let pairs = Vec::from_iter(BTreeSet::from_iter(
            months.map(|month| (self.year_of(month), number(month))),
        ));
        let by_year = pairs.chunk_by(|one, next| one.0 == next.0);
        by_year
            .map(|own| (own[0].0, own.iter().map(|(_, number)| *number).collect()))
            .collect()
    }

    fn rewritten(&self, moved: &MovedPart, must_name_year: bool) -> Result<String, Obstacle> {
        let written = &self.written;
        let in_style = |number: i32| match MonthName::only(&written.value) {
            Some(name) => {
                name.replaced(&written.value, Month::new(2000, number), Language::English)
            }
            None if written.value_sql.contains('\'') && self.months_in_part == 1 => {
                format!("{number:02}")
            }
            None => number.to_string(),
        };
        let among = |numbers: &[i32]| written.among(numbers, in_style);
        if !must_name_year {
            return Ok(among(&moved.numbers[0].1));
        }
        let year_sql = self.year_sql.as_ref().ok_or(Obstacle::Unclear)?;
        // A year may be stored as text, which a number is not equal to on every engine.
        let quote = if ["%Y", "YYYY", "yyyy"]
            .iter()
            .any(|format| year_sql.contains(format))
        {
            "'"
        } else {
            ""
        };
        let alternatives: Vec<_> = moved
            .numbers
            .iter()
            .map(|(year, numbers)| {
                format!("({year_sql} = {quote}{year}{quote} AND {})", among(numbers))
            })
            .collect();
        Ok(match &alternatives[..] {
            [only] => only.clone(),
            several => format!("({})", several.join(" OR ")),
        })
    }
}

impl YearTest {
    /// « Depuis 2020 » keeps its start.
    fn shifted(&self, text: &QueryText, years_later: i32, is_to_date: bool) -> Vec<Edit> {
        let has_start = matches!(
            self.operator,
            Operator::Between | Operator::AtLeast | Operator::Above
        );
        let keeps_start = is_to_date && has_start && self.narrowed_by.is_empty();
        let values = self.values.iter().skip(usize::from(keeps_start));
        let edit = |&(position, year): &(usize, i32)| {
            let (range, _) = text
                .tokens
                .iter()
                .find(|(range, _)| range.contains(&position))?;
            Some((
                range.clone(),
                text.sql[range.clone()]
                    .replace(&year.to_string(), &(year + years_later).to_string()),
            ))
        };
        values.filter_map(edit).collect()
    }
}

impl Written {
    fn of(test: &WrittenTest) -> Self {
        Self {
            sql: test.sql.clone(),
            position: test.values[0].position,
            subject: test.subject_sql.clone(),
            value_sql: test.values[0].sql.clone(),
            value: test.values[0].text.clone(),
        }
    }

    fn place(&self, text: &QueryText) -> Result<std::ops::Range<usize>, Obstacle> {
        text.place_of(&self.sql, self.position)
            .ok_or(Obstacle::Unclear)
    }

    /// The test that its subject has one of these numbers, which are in order.
    fn among(&self, numbers: &[i32], in_style: impl Fn(i32) -> String) -> String {
        let subject = &self.subject;
        let values: Vec<_> = numbers
            .iter()
            .map(|&number| self.value_sql.replace(&self.value, &in_style(number)))
            .collect();
        let is_run = numbers
            .last()
            .zip(numbers.first())
            .is_some_and(|(last, first)| (last - first + 1) as usize == numbers.len());
        match &values[..] {
            [only] => format!("{subject} = {only}"),
            [first, _, .., last] if is_run && self.value.parse::<i32>().is_ok() => {
                format!("{subject} BETWEEN {first} AND {last}")
            }
            _ => format!("{subject} IN ({})", values.join(", ")),
        }
    }
}

/// Whether the subject is a column whose name is one word of that list.
fn is_column_named(test: &WrittenTest, list: WordList) -> bool {
    let words = test
        .subject
        .stored()
        .map(|stored| name_words(&stored.column.name));
    matches!(words.as_deref(), Some([word]) if list.contains(word))
}

fn is_on_years(test: &WrittenTest) -> bool {
    let subject = &test.subject;
    let is_from_date = subject.sources.iter().any(|source| source.column.is_date());
    let is_year = subject.role == Role::Period(Grain::Year)
        || is_from_date
        || is_column_named(test, WordList::YearColumn);
    is_year
        && test.operator != Operator::Like
        && test
            .values
            .iter()
            .all(|value| year_in(&value.text).is_some())
}

/// The number of the month with which the subject's year starts.
fn first_month(test: &WrittenTest, context: &Context) -> i32 {
    match test.subject.form {
        Form::DatePart { shift_months } => (-shift_months).rem_euclid(MONTHS_IN_YEAR) + 1,
        Form::Unchanged if !is_column_named(test, WordList::FiscalYear) => 1,
        // The query works out a year of its own, which can only be the fiscal one.
        _ if is_on_years(test) => context.notes.first_month(),
        _ => 1,
    }
}

fn years_of(test: &WrittenTest, on_years: &[&WrittenTest]) -> Option<Vec<i32>> {
    let beside: Vec<_> = on_years
        .iter()
        .filter(|other| {
            std::ptr::eq(**other, test)
                || (!test.place.path.is_empty() && test.distance_to(other) == Some(0))
        })
        .collect();
    let values = |test: &WrittenTest| {
        test.values
            .iter()
            .filter_map(|value| year_in(&value.text))
            .collect::<Vec<_>>()
    };
    let middle = values(test)[0];
    let years: Vec<_> = (middle - MAX_YEARS..=middle + MAX_YEARS)
        .filter(|&year| {
            beside
                .iter()
                .all(|other| admits(other.operator, &values(other), year))
        })
        .collect();
    let is_bounded =
        years.first()? > &(middle - MAX_YEARS) && years.last()? < &(middle + MAX_YEARS);
    is_bounded.then_some(years)
}

/// For a test on months or on quarters: how many months one has, and the numbers that it lets through.
fn numbers_of(test: &WrittenTest) -> Option<(i32, Vec<i32>)> {
    let months_in_part = match (test.subject.role, test.subject.form) {
        (_, Form::TruncatedDate { .. }) => return None,
        (Role::Period(Grain::Quarter), _) => 3,
        (Role::Period(Grain::Month), _) => 1,
        _ if is_column_named(test, WordList::MonthColumn) => 1,
        _ => return None,
    };
    let count = MONTHS_IN_YEAR / months_in_part;
    let number = |text: &str| match MonthName::only(text) {
        Some(name) => name.month().is_none().then_some(name.number),
        None => text
            .parse()
            .ok()
            .filter(|number| (0..=count + 1).contains(number)),
    };
    let values: Vec<_> = test
        .values
        .iter()
        .map(|value| number(&value.text))
        .collect::<Option<_>>()?;
    Some((
        months_in_part,
        (1..=count)
            .filter(|&number| admits(test.operator, &values, number))
            .collect(),
    ))
}

fn admits(operator: Operator, values: &[i32], number: i32) -> bool {
    match (operator, values) {
        (Operator::Below, &[bound]) => number < bound,
        (Operator::AtMost, &[bound]) => number <= bound,
        (Operator::Above, &[bound]) => number > bound,
        (Operator::AtLeast, &[bound]) => number >= bound,
        (Operator::Between, &[first, last]) => (first..=last).contains(&number),
        (Operator::IsNot, _) => !values.contains(&number),
        _ => values.contains(&number),
    }
}

/// `CASE month(day) WHEN 10 THEN … WHEN 11 THEN … END` has tests that the analysis does not list.
fn has_short_case_on_months(text: &QueryText) -> bool {
    let is = |token: &Token, wanted: &str| matches!(token, Token::Word(word) if word.value.eq_ignore_ascii_case(wanted));
    let branches = text
        .tokens
        .array_windows()
        .filter(|[(_, when), (_, value), (_, then)]| {
            is(when, "when") && matches!(value, Token::Number(..)) && is(then, "then")
        });
    let has_period_as_operand = text.tokens.array_windows().any(|[(_, case), (_, next)]| {
        is(case, "case")
            && ["month", "year", "extract", "date_part", "mois", "annee"]
                .iter()
                .any(|name| is(next, name))
    });
    has_period_as_operand && (1..MONTHS_IN_YEAR as usize).contains(&branches.count())
}
