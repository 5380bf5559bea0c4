//! `ignored_condition`: the question names a stored value or a period that no query of the turn applies.

use std::ops::Range;

use jiff::ToSpan;
use jiff::civil::Date;

use crate::domain::text::{Word, words};
use crate::domain::{Doubt, Filter, Grain, Role, Schema, Table};
use crate::language::lexicon::WordList;
use crate::language::mentions::overlap;
use crate::language::periods::{Span, periods};
use crate::language::spelling::key;
use crate::language::stemming::without_inflection;
use crate::language::when::{When, iso_day};
use crate::source::values::{StoredValue, ValueIndex};
use crate::sql::analysis::{Analysis, Form, Meaning};
use crate::verify::days::Days;

/// A real question has fewer conditions than this.
const MAX_CONDITIONS: usize = 12;
/// How many words before a value can turn it into one to leave out.
const NEGATION_LOOKBACK: usize = 4;
const ENDINGS: [&str; 6] = ["", "e", "s", "es", "ee", "ees"];
/// Each season, with a month that it has however it is defined.
const SEASONS: [(WordList, i8); 4] = [
    (WordList::Winter, 2),
    (WordList::Spring, 4),
    (WordList::Summer, 7),
    (WordList::Autumn, 10),
];
/// No range that a query names reaches this far on both sides of a year.
const FAR_YEARS: i16 = 100;
/// A shorter constant is a part of too many values.
const MIN_FRAGMENT_BYTES: usize = 3;

/// What a question names, and the queries so far have not applied.
#[derive(Default)]
pub struct Conditions(Vec<Condition>);

struct Condition {
    text: String,
    wanted: Wanted,
    /// A query has read a table that it could apply to.
    is_relevant: bool,
}

enum Wanted {
    Value {
        /// The columns that hold it.
        stored: Vec<StoredValue>,
        /// It is written as a proper name, so it counts even in a table that the query does not read.
        is_name: bool,
        is_excluded: bool,
    },
    Period {
        when: When,
        /// It only bounds the wanted period, as in « avant 2020 ».
        is_bound: bool,
    },
}

impl Conditions {
    /// `is_schema_word` tells the folded words that are about the columns, and so name no value.
    pub fn of(
        question: &str,
        today: Date,
        values: &ValueIndex,
        is_schema_word: &dyn Fn(&str) -> bool,
    ) -> Self {
        let words = words(question);
        let periods = named_periods(question, &words, today);
        let before = |range: &Range<usize>| {
            let earlier = words
                .iter()
                .rev()
                .filter(|word| word.range.end <= range.start);
            earlier
                .take(NEGATION_LOOKBACK)
                .map(|word| word.folded.as_str())
                .collect::<Vec<_>>()
        };
        let mut found = Vec::new();
        for (range, when) in periods.iter().take(MAX_CONDITIONS) {
            let bounds = [
                WordList::Before,
                WordList::After,
                WordList::Since,
                WordList::Excluding,
            ];
            let is_bound = bounds.iter().any(|list| list.contains_any(before(range)));
            found.push((
                range.clone(),
                Wanted::Period {
                    when: *when,
                    is_bound,
                },
            ));
        }
        for (range, stored) in named_values(question, &words, values, is_schema_word)
            .into_iter()
            .take(MAX_CONDITIONS)
        {
            // « Résiliés compris » asks for no condition.
            let next = words
                .iter()
                .find(|word| word.range.start >= range.end)
                .map(|word| word.folded.as_str());
            let is_included =
                WordList::Including.contains_any(before(&range).into_iter().chain(next));
            if is_included || periods.iter().any(|(period, _)| overlap(period, &range)) {
                continue;
            }
            let wanted = Wanted::Value {
                is_name: range.start > 0 && question[range.clone()].starts_with(char::is_uppercase),
                is_excluded: WordList::Excluding.contains_any(before(&range)),
                stored,
            };
            found.push((range, wanted));
        }
        let condition = |(range, wanted): (Range<usize>, Wanted)| Condition {
            text: question[range].into(),
            wanted,
            is_relevant: false,
        };
        Self(found.into_iter().map(condition).collect())
    }

    /// Crosses off what a query applies. One that cannot be analysed may apply anything.
    pub fn apply(&mut self, analysis: Option<&Analysis>, table: &Table, schema: &Schema) {
        let Some(analysis) = analysis else {
            self.0.clear();
            return;
        };
        let query = Query {
            analysis,
            table,
            schema,
            meanings: analysis.meanings(&table.columns),
        };
        self.0.retain_mut(|condition| {
            let is_applied = query.applies(&condition.wanted);
            condition.is_relevant |= is_applied.is_some();
            is_applied != Some(true)
        });
    }

    pub fn ignored(&self) -> impl Iterator<Item = Doubt> {
        let relevant = self.0.iter().filter(|condition| condition.is_relevant);
        relevant.map(|condition| Doubt::IgnoredCondition {
            condition: condition.text.clone(),
        })
    }
}

fn named_periods(question: &str, words: &[Word], today: Date) -> Vec<(Range<usize>, When)> {
    let mut found = Vec::new();
    for period in periods(question, today) {
        let when = match period.span {
            Span::Day(day) => When::around(day, Grain::Day),
            Span::Month(month) => When::month(month),
            Span::Year(year) => When::year(year),
        };
        found.push((period.range, when));
    }
    for (index, word) in words.iter().enumerate() {
        // « Été » is also "been".
        let may_be_noun = index > 0 && WordList::BeforeSeason.contains(&words[index - 1].folded);
        let season = SEASONS
            .iter()
            .find(|(names, _)| may_be_noun && names.contains(&word.folded));
        found.extend(season.map(|&(_, month)| (word.range.clone(), When::month(month))));

        let next: Vec<_> = words[index..]
            .iter()
            .take(2)
            .map(|word| &word.folded)
            .collect();
        if let Some((when, length)) =
            When::starting(&next).filter(|(when, _)| when.quarter.is_some() && when.month.is_none())
        {
            found.push((word.range.start..words[index + length - 1].range.end, when));
        }
    }
    found
}

fn named_values(
    question: &str,
    words: &[Word],
    values: &ValueIndex,
    is_schema_word: &dyn Fn(&str) -> bool,
) -> Vec<(Range<usize>, Vec<StoredValue>)> {
    let exact = values.exact_mentions(question).into_iter();
    let mut found: Vec<_> = exact
        .map(|mention| (mention.range, values.with_key(&key(&mention.stored.value))))
        .collect();
    // « Les commandes annulées » names the status `annulée`.
    for word in words {
        if word.folded.len() > MIN_FRAGMENT_BYTES
            && !found.iter().any(|(range, _)| overlap(range, &word.range))
        {
            let root = without_inflection(&word.folded);
            let mut stored: Vec<_> = ENDINGS
                .iter()
                .flat_map(|ending| values.with_key(&format!("{root}{ending}")))
                .collect();
            // A code in capitals, such as `NAM`, is not a word.
            stored.retain(|stored| stored.value.contains(char::is_lowercase));
            if !stored.is_empty() && found.len() < MAX_CONDITIONS {
                found.push((word.range.clone(), stored));
            }
        }
    }
    let is_ordinary = |word: &Word| {
        use WordList::*;
        let lists = [
            StopWord,
            CommonWord,
            MeanWord,
            SumWord,
            High,
            Low,
            OtherRow,
            Rise,
            Fall,
            Request,
            Leads,
            Ordinary,
            UsualHeader,
            Greater,
            Lesser,
        ];
        is_schema_word(&word.folded) || lists.iter().any(|list| list.contains(&word.folded))
    };
    found.retain(|(range, _)| {
        !words
            .iter()
            .filter(|word| overlap(&word.range, range))
            .all(is_ordinary)
    });
    found
}

struct Query<'a> {
    analysis: &'a Analysis,
    table: &'a Table,
    schema: &'a Schema,
    meanings: Vec<Meaning>,
}

impl Query<'_> {
    /// `None` if the condition has nothing to do with the tables that the query reads.
    fn applies(&self, wanted: &Wanted) -> Option<bool> {
        match wanted {
            Wanted::Value {
                stored,
                is_name,
                is_excluded,
            } => {
                let is_read = stored
                    .iter()
                    .any(|stored| self.tables().any(|table| table == stored.table));
                let is_applied = stored
                    .iter()
                    .any(|stored| self.applies_value(stored, *is_excluded || !is_name));
                (is_applied || is_read || *is_name).then_some(is_applied)
            }
            Wanted::Period { when, is_bound } => self.applies_period(*when, *is_bound),
        }
    }

    fn tables(&self) -> impl Iterator<Item = &str> {
        let relations = self
            .analysis
            .blocks
            .iter()
            .flat_map(|block| &block.relations);
        relations.filter_map(|relation| relation.table.as_deref())
    }

    /// `by_any_condition` accepts any condition on the value's column, such as one that names the other values.
    fn applies_value(&self, stored: &StoredValue, by_any_condition: bool) -> bool {
        let wanted = key(&stored.value);
        let is_written = self
            .analysis
            .constants
            .iter()
            .map(|constant| key(constant))
            .any(|constant| {
                constant.contains(&wanted)
                    || (constant.len() >= MIN_FRAGMENT_BYTES && wanted.contains(&constant))
            });
        let is_its_column = |column: &str| column.eq_ignore_ascii_case(&stored.column);
        let is_shown = self.meanings.iter().any(|meaning| {
            meaning.role != Role::Measure
                && meaning
                    .sources
                    .iter()
                    .any(|source| is_its_column(&source.column.name))
        });
        let is_in_rows = self
            .table
            .rows
            .iter()
            .flatten()
            .any(|cell| cell.as_str() == Some(&stored.value));
        let mut inputs = self
            .analysis
            .predicates()
            .filter(|(_, predicate)| predicate.filter.is_some())
            .flat_map(|(_, predicate)| &predicate.condition.inputs);
        is_written
            || is_shown
            || is_in_rows
            || (by_any_condition && inputs.any(|input| is_its_column(&input.name)))
    }

    fn applies_period(&self, when: When, is_bound: bool) -> Option<bool> {
        let tables = self.tables().filter_map(|table| self.schema.table(table));
        let columns: Vec<_> = tables.flat_map(|table| &table.columns).collect();
        let is_period = |meaning: &Meaning| matches!(meaning.role, Role::Period(_));
        let definitions: Vec<_> = columns
            .iter()
            .map(|described| described.column.clone())
            .collect();
        let period_columns: Vec<_> = Meaning::of_unknown_columns(&definitions)
            .iter()
            .zip(&definitions)
            .filter(|(meaning, _)| is_period(meaning))
            .map(|(_, column)| &column.name)
            .collect();
        if period_columns.is_empty() {
            return None;
        }
        // The data may hold nothing but that period, or stop on that day.
        let ranges = columns.iter().filter_map(|column| column.range.as_ref());
        let mut ranges = ranges.filter_map(|(first, last)| iso_day(first).zip(iso_day(last)));
        let covers_no_more = ranges.any(|(first, last)| {
            (when.year.is_some() || first.year() == last.year())
                && when.holds(first)
                && when.holds(last)
                || when.day.is_some() && When::around(last, Grain::Day) <= when
        });

        let groups = self.condition_groups();
        let is_unread = |filter: &&Filter| match filter {
            Filter::Other { columns, .. } => columns
                .iter()
                .any(|column| period_columns.contains(&column)),
            Filter::Comparison(comparison) => {
                period_columns.contains(&&comparison.column)
                    && !Days::new([*filter]).are_bounded()
                    && comparison.values.len() != 1
            }
            _ => false,
        };
        let has_unread_condition = groups.iter().flatten().any(is_unread);
        let is_bounded = |group: &Vec<&Filter>| Days::new(group.iter().copied()).are_bounded();
        Some(
            covers_no_more
                || has_unread_condition
                || self.writes_period(when)
                || self.shows_period(when)
                || groups
                    .iter()
                    .filter(|group| is_bounded(group))
                    .any(|group| {
                        is_bound
                            || selects(
                                &Days::new(group.iter().copied()),
                                when,
                                &self.analysis.constants,
                            )
                    }),
        )
    }

    /// The conditions of the whole query, then those of each of its parts.
    fn condition_groups(&self) -> Vec<Vec<&Filter>> {
        let filters = &self.analysis.filters;
        let mut groups = vec![filters.iter().collect()];
        for filter in filters {
            if let Filter::Part(part) = filter {
                groups.push(part.iter().collect());
            }
        }
        groups
    }

    /// Whether a constant that is not a whole date, or a stored name, gives the period.
    fn writes_period(&self, when: When) -> bool {
        let sources = self.meanings.iter().flat_map(|meaning| &meaning.sources);
        let names = sources
            .map(|source| source.column.name.as_str())
            .chain(self.tables());
        let constants = self
            .analysis
            .constants
            .iter()
            .map(String::as_str)
            .filter(|constant| iso_day(constant).is_none());
        let number = when
            .month
            .or(when.quarter)
            .filter(|_| when.year.is_none())
            .map(i16::from);
        let is_compared = self
            .analysis
            .predicates()
            .filter_map(|(_, predicate)| predicate.comparison.as_ref())
            .any(|located| {
                located.comparison.part.is_none()
                    && number.is_some()
                    && located
                        .comparison
                        .values
                        .iter()
                        .any(|value| value.parse().ok() == number)
            });
        is_compared
            || constants.chain(names).any(|text| {
                let parts = words(text)
                    .into_iter()
                    .filter_map(|word| When::starting(&[word.folded]).map(|(part, _)| part));
                parts
                    .chain(When::in_label(text))
                    .any(|part| part.is_within(when))
            })
    }

    /// Whether rows of the result are labelled with the period or a part of it, or with periods of the query's own.
    fn shows_period(&self, when: When) -> bool {
        self.meanings.iter().enumerate().any(|(column, meaning)| {
            let is_from_date = meaning.sources.iter().any(|source| source.column.is_date());
            let is_shifted = matches!(meaning.form, Form::DatePart { shift_months } | Form::TruncatedDate { shift_months } if shift_months != 0);
            let is_own_period = is_from_date && meaning.aggregations.is_empty() && (is_shifted || meaning.form == Form::Other);
            let mut cells = self.table.rows.iter().filter_map(|row| When::in_cell(&row[column], meaning.role));
            is_own_period || (meaning.aggregations.is_empty() && cells.any(|cell| cell.is_within(when)))
        })
    }
}

/// Whether some conditions let days of a period through, and not the whole year around it.
fn selects(days: &Days, when: When, constants: &[String]) -> bool {
    let years_written = constants
        .iter()
        .filter_map(|constant| constant.get(.."YYYY".len())?.parse().ok());
    let mut years: Vec<i16> = when.year.into_iter().collect();
    if years.is_empty() {
        // With no year written, any year will do.
        years.extend(years_written.take(MAX_CONDITIONS).chain([2000]));
    }
    years
        .into_iter()
        .filter_map(|year| Date::new(year, 1, 1).ok())
        .any(|new_year| {
            let year = || {
                new_year
                    .series(1.day())
                    .take_while(move |day| day.year() == new_year.year())
            };
            let is_an_end = matches!(when.month, Some(1 | 12)) || when.half.is_none();
            let admits_some = year().any(|day| {
                (when.holds(day) || when.day.is_some() && when.holds(day.saturating_add(1.day())))
                    && days.admit(day)
            });
            // A condition on the month alone lets that month through in every year.
            let is_admitted_in =
                |day: Date, years: i16| days.admit(day.saturating_add(years.years()));
            let recurs = when.year.is_some()
                && year()
                    .filter(|&day| days.admit(day))
                    .all(|day| is_admitted_in(day, -FAR_YEARS) && is_admitted_in(day, FAR_YEARS));
            admits_some && !recurs && (is_an_end || !year().all(|day| days.admit(day)))
        })
}
