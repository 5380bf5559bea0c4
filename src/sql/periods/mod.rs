//! Finds the periods that queries are about, and writes those queries again for another period.
//!
//! The latest period becomes the wanted one, and the others keep their distance from it. Whatever cannot be moved
//! with certainty is an [`Obstacle`], so that no query runs half moved.

mod dates;
mod motion;
mod names;
mod parts;
#[cfg(test)]
mod tests;
mod text;

use jiff::civil::Date;

use self::dates::DateLiterals;
use self::motion::{Mover, Stretch, Wording};
use self::names::StoredNames;
use self::parts::DateParts;
use self::text::QueryText;
use super::Dialect;
use super::analysis::Analysis;
use crate::domain::{Months, Notes, Obstacle, Schema, Timing};
use crate::language::detection::language_of;
use crate::language::period_names::{Move, Rewording, edited};

/// What was known when the queries were written.
pub struct Context<'a> {
    pub question: &'a str,
    pub today: Date,
    /// The first and the last day of the data.
    pub data_days: Option<(Date, Date)>,
    pub dialect: &'a Dialect,
    pub schema: &'a Schema,
    pub notes: &'a Notes,
}

/// The periods of the queries of one answer.
pub struct Periods<'a> {
    context: &'a Context<'a>,
    queries: Vec<Query<'a>>,
    wording: Wording,
    stretches: Vec<Stretch>,
    /// The stretch is that of the question, which the queries work out from today's date.
    follows_clock: bool,
    is_unclear: bool,
}

struct Query<'a> {
    text: QueryText<'a>,
    dates: DateLiterals,
    parts: DateParts,
    names: StoredNames,
}

/// Queries that are about another period.
pub struct Moved {
    pub queries: Vec<String>,
    /// The shortest first, and among those the latest.
    pub moves: Vec<Move>,
}

type Edit = (std::ops::Range<usize>, String);

impl<'a> Periods<'a> {
    pub fn of(queries: impl IntoIterator<Item = &'a str>, context: &'a Context<'a>) -> Self {
        let wording = Wording::of(context);
        let read: Option<Vec<_>> = queries
            .into_iter()
            .map(|sql| Query::read(sql, context, &wording))
            .collect();
        let is_unclear = read.is_none();
        let queries = read.unwrap_or_default();
        let mut stretches: Vec<_> = queries.iter().flat_map(Query::stretches).collect();
        let reads_clock = queries
            .iter()
            .any(|query| !query.text.clock_readings().is_empty());
        let of_clock = wording
            .named
            .filter(|_| reads_clock && stretches.is_empty());
        stretches.extend(of_clock.map(Stretch::closed));
        stretches.sort_by_key(|stretch| {
            (
                stretch.months.count(),
                std::cmp::Reverse(stretch.months.last),
            )
        });
        stretches.dedup();
        Self {
            context,
            queries,
            wording,
            stretches,
            follows_clock: of_clock.is_some(),
            is_unclear,
        }
    }

    fn mover(&self) -> Option<Mover<'_>> {
        Mover::new(
            &self.stretches,
            &self.wording,
            self.context.notes.first_month(),
        )
    }

    pub fn timing(&self) -> Timing {
        match self.mover() {
            _ if self.is_unclear => Timing::Unclear,
            Some(mover) => mover.timing(),
            None => Timing::Timeless,
        }
    }

    pub fn moved_to(&self, period: Months) -> Result<Moved, Obstacle> {
        if self.is_unclear {
            return Err(Obstacle::Unclear);
        }
        let Some(mover) = self.mover() else {
            let queries = self
                .queries
                .iter()
                .map(|query| query.text.sql.into())
                .collect();
            return Ok(Moved {
                queries,
                moves: Vec::new(),
            });
        };
        let mover = mover.towards(period)?;
        let moves: Vec<_> = self
            .stretches
            .iter()
            .map(|&stretch| Move {
                from: stretch.months,
                to: mover.moved(stretch),
            })
            .collect();
        let rewording = self.rewording(&moves);
        let mut queries = Vec::new();
        for query in &self.queries {
            if moves.iter().any(|one| query.depends_on_length(one)) {
                return Err(Obstacle::Unclear);
            }
            let mut edits = query.dates.edits(&query.text, &mover, self.context)?;
            edits.extend(
                query
                    .parts
                    .edits(&query.text, &mover, &query.dates.stretches())?,
            );
            edits.extend(query.names.edits(&mover, self.context)?);
            if self.follows_clock {
                let today = mover.month_after(self.context.today.into()).last_day();
                edits.extend(
                    query
                        .text
                        .clock_readings()
                        .into_iter()
                        .map(|range| (range, format!("DATE '{today}'"))),
                );
            }
            edits.extend(
                query
                    .names
                    .label_edits(&query.text, &edits, &rewording, self.context),
            );
            queries.push(edited(query.text.sql, edits));
        }
        Ok(Moved { queries, moves })
    }

    /// For the question, the titles and the labels that go with the queries.
    pub fn rewording<'m>(&self, moves: &'m [Move]) -> Rewording<'m> {
        Rewording {
            moves,
            first_month: self.context.notes.first_month(),
            language: language_of(self.context.question).unwrap_or_default(),
        }
    }
}

impl<'a> Query<'a> {
    /// `None` if it has a period that cannot be followed.
    fn read(sql: &'a str, context: &Context, wording: &Wording) -> Option<Self> {
        let text = QueryText::new(sql, context.dialect)?;
        let analysis =
            Analysis::with_written_tests(sql, context.dialect, context.schema, context.notes);
        // With no analysis, a number could be a year, and a list of months could be a filter.
        if analysis.is_none() && (text.has_year_number() || text.lists_month()) {
            return None;
        }
        let tests = analysis
            .as_ref()
            .map_or(&[][..], |analysis| &analysis.written_tests);
        let dates = DateLiterals::read(&text, tests, context, wording);
        let parts = match &analysis {
            Some(analysis) => DateParts::read(&text, analysis, &dates.stretches(), context)?,
            None => DateParts::default(),
        };
        let others = dates.stretches().into_iter().chain(parts.stretches());
        let latest = others
            .map(|stretch| stretch.months.last)
            .max()
            .or(wording.named.map(|named| named.last));
        let names = StoredNames::read(
            &text,
            analysis.as_ref(),
            latest.unwrap_or(context.today.into()),
            context,
        );
        Some(Self {
            text,
            dates,
            parts,
            names,
        })
    }

    /// In November, `/ 30` may be the days of the month or a convention, and `/ 8` the months of the year to date.
    fn depends_on_length(&self, one: &Move) -> bool {
        let days =
            |months: Months| (months.last.last_day() - months.first.first_day()).get_days() + 1;
        [
            (days(one.from), days(one.to)),
            (one.from.count(), one.to.count()),
        ]
        .into_iter()
        .any(|(before, after)| before > 1 && before != after && self.text.has_factor(before))
    }

    fn stretches(&self) -> Vec<Stretch> {
        [
            self.dates.stretches(),
            self.parts.stretches(),
            self.names.stretches(),
        ]
        .concat()
    }
}
