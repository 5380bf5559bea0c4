//! Works out, with no model, which follow-ups to a query the data can answer.

use jiff::ToSpan;
use jiff::civil::Date;

use crate::domain::{Filter, Grain, NextQuestion, Notes, Operator, Role, Wording, cell_text};
use crate::language::outline::Outline;
use crate::language::when::{MONTHS_IN_QUARTER, When, iso_day};
use crate::source::values::ValueIndex;
use crate::sql::analysis::{Analysis, LocatedComparison, Meaning, StoredColumn};
use crate::verify::audit::Prober;
use crate::verify::days::Days;

const MAX_QUESTIONS: usize = 3;
/// A column with more values than this makes a list, and not a breakdown.
const MAX_GROUPS: usize = 60;

pub struct Asked<'a> {
    pub analysis: &'a Analysis,
    pub meanings: &'a [Meaning],
    pub notes: &'a Notes,
    pub values: &'a ValueIndex,
    pub prober: &'a Prober<'a>,
}

impl Asked<'_> {
    pub async fn next_questions(&self) -> Vec<NextQuestion> {
        let period = Days::new(&self.analysis.filters).period();
        let mut questions = Vec::from_iter(self.other_period(period).await);
        let is_measured =
            |meaning: &Meaning| meaning.role == Role::Measure && !meaning.aggregations.is_empty();
        if self.meanings.iter().any(is_measured) {
            questions.extend(self.other_grain(period).map(NextQuestion::ByPeriod));
            questions.extend(self.breakdowns().into_iter().map(NextQuestion::ByLabel));
        }
        questions.extend(self.other_value().map(NextQuestion::Value));
        questions.truncate(MAX_QUESTIONS);
        questions
    }

    /// The latest period before this one that has rows, or else the first one after it.
    async fn other_period(&self, period: When) -> Option<NextQuestion> {
        if period.year.is_none() {
            return self.latest_year();
        }
        let (grain, first_month, months) = match period {
            When { day: Some(_), .. } => return None,
            // « T2 » would be read as the company's own second quarter.
            When {
                month: None,
                quarter: Some(_),
                ..
            } if self.notes.first_month() != 1 => return None,
            When {
                month: Some(month), ..
            } => (Grain::Month, month, 1),
            When {
                quarter: Some(quarter),
                ..
            } => (
                Grain::Quarter,
                (quarter - 1) * MONTHS_IN_QUARTER + 1,
                MONTHS_IN_QUARTER,
            ),
            _ => (Grain::Year, 1, 12),
        };
        let start = Date::new(period.year?, first_month, 1).ok()?;
        let end = start.checked_add(months.months()).ok()?;
        let mut compared = self.comparisons().map(|located| &located.stored);
        let day = self
            .day_outside(compared.find(|stored| stored.column.is_date())?, start, end)
            .await?;
        let other = When::around(day, grain);
        Some(NextQuestion::Period {
            year: day.year(),
            quarter: other.quarter,
            month: other.month,
        })
    }

    /// For a query on several years, unless it already shows that one.
    fn latest_year(&self) -> Option<NextQuestion> {
        let (first, last) = self.dates()?;
        let is_by_year = self
            .meanings
            .iter()
            .any(|meaning| meaning.role == Role::Period(Grain::Year));
        let is_shown = is_by_year && Days::new(&self.analysis.filters).admit(last);
        (first.year() < last.year() && !is_shown).then_some(NextQuestion::Period {
            year: last.year(),
            quarter: None,
            month: None,
        })
    }

    /// The first and the last day of the tables that were read.
    fn dates(&self) -> Option<(Date, Date)> {
        let schema = self.prober.source.schema();
        let mut columns = self
            .tables()
            .filter_map(|name| schema.table(name))
            .flat_map(|table| &table.columns);
        let (first, last) = columns.find_map(|column| column.range.as_ref())?;
        iso_day(first).zip(iso_day(last))
    }

    /// The commonest other value of the one label that the query holds fixed. With two, it might not go with the other.
    fn other_value(&self) -> Option<String> {
        let [fixed] = self.fixed_labels()[..] else {
            return None;
        };
        let mut values = self
            .values
            .all_of(&fixed.stored.table, &fixed.stored.column.name)?;
        let is_asked = |value: &str| {
            fixed
                .comparison
                .values
                .iter()
                .any(|asked| asked.eq_ignore_ascii_case(value))
        };
        values
            .find(|value| !is_asked(value) && !value.trim().is_empty())
            .map(String::from)
    }

    async fn day_outside(&self, date: &StoredColumn, start: Date, end: Date) -> Option<Date> {
        let source = self.prober.source;
        let table = source.schema().table(&date.table)?;
        let (first, last) = table.column(&date.column.name)?.range.as_ref()?;
        if iso_day(first)? >= start {
            return (iso_day(last)? >= end).then_some(end);
        }
        // A scan of a live database is not worth a suggestion, so a gap in its dates goes unseen.
        if !source.is_embedded() {
            return iso_day(last).min(start.yesterday().ok());
        }
        let dialect = source.dialect();
        let (table, column) = (
            dialect.table_name(table),
            dialect.quoted_identifier(&date.column.name),
        );
        let sql = format!("SELECT max({column}) FROM {table} WHERE {column} < DATE '{start}'");
        let [latest] = self.prober.fact(sql).await.ok()?;
        iso_day(&cell_text(&latest))
    }

    /// The periods to split the result into, if it is not split into them yet.
    fn other_grain(&self, period: When) -> Option<Grain> {
        let (first, last) = self.dates()?;
        let has_several_years = first.year() < last.year();
        let grains = match period {
            When { day: Some(_), .. } => return None,
            When {
                year: Some(_),
                month: Some(_),
                ..
            } => vec![Grain::Day],
            When { month: Some(_), .. } => vec![Grain::Year],
            When { year: None, .. } if has_several_years => {
                vec![Grain::Year, Grain::Month, Grain::Quarter]
            }
            _ => vec![Grain::Month, Grain::Quarter],
        };
        let is_used = |grain: &Grain| {
            self.meanings
                .iter()
                .any(|meaning| meaning.role == Role::Period(*grain))
        };
        grains.into_iter().find(|grain| !is_used(grain))
    }

    /// The labels of the tables that were read, those with the fewest values first.
    fn breakdowns(&self) -> Vec<Wording> {
        let count = |table: &str, column: &str| Some(self.values.all_of(table, column)?.count());
        let shown: Vec<_> = self.meanings.iter().filter_map(Meaning::stored).collect();
        // Once a town is chosen, its region has one value too. So may any column that has no more values.
        let fixed = self
            .fixed_labels()
            .into_iter()
            .map(|located| &located.stored);
        let finest_fixed = fixed
            .filter_map(|stored| count(&stored.table, &stored.column.name))
            .max();
        let shown_counts: Vec<_> = shown
            .iter()
            .filter_map(|stored| count(&stored.table, &stored.column.name))
            .collect();

        let tables: Vec<_> = self.tables().collect();
        let outlines = tables
            .iter()
            .filter_map(|name| self.prober.source.schema().table(name))
            .map(Outline::of_table);
        let mut found = Vec::new();
        for outline in outlines {
            let table = &outline.table.name;
            for column in outline.categories {
                let is_shown = shown.iter().any(|stored| stored.column.name == column.name);
                let Some(count) = count(table, &column.name).filter(|_| !is_shown) else {
                    continue;
                };
                // A column with as many values as another is likely to be another name for it.
                let is_new = !shown_counts.contains(&count)
                    && !found.iter().any(|(known, _)| *known == count);
                if is_new && count > finest_fixed.unwrap_or(1) && count <= MAX_GROUPS {
                    let label = self
                        .notes
                        .column(table, &column.name)
                        .and_then(|notes| notes.label.clone());
                    found.push((
                        count,
                        label.unwrap_or_else(|| Wording::Plain(column.name.clone())),
                    ));
                }
            }
        }
        found.sort_by_key(|(count, _)| *count);
        found.into_iter().map(|(_, name)| name).collect()
    }

    fn tables(&self) -> impl Iterator<Item = &str> {
        let relations = self
            .analysis
            .blocks
            .iter()
            .flat_map(|block| &block.relations);
        relations.filter_map(|relation| relation.table.as_deref())
    }

    /// The comparisons that bound the whole result.
    fn comparisons(&self) -> impl Iterator<Item = &LocatedComparison> {
        let located = self
            .analysis
            .predicates()
            .filter_map(|(_, predicate)| predicate.comparison.as_ref());
        located.filter(|located| {
            self.analysis
                .filters
                .contains(&Filter::Comparison(located.comparison.clone()))
        })
    }

    fn fixed_labels(&self) -> Vec<&LocatedComparison> {
        let is_fixed = |located: &&LocatedComparison| {
            located.stored.column.is_text() && located.comparison.operator == Operator::Is
        };
        self.comparisons().filter(is_fixed).collect()
    }
}
