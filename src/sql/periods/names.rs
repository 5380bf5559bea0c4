//! Periods that are in names: those of stored columns and tables, such as `"nov.-26"`, and the query's own labels.

use std::collections::BTreeSet;
use std::ops::{ControlFlow, Range};

use sqlparser::ast::{BinaryOperator, Expr, visit_expressions};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::Token;

use super::motion::{Mover, Stretch};
use super::text::QueryText;
use super::{Context, Edit};
use crate::domain::{Month, Months, Obstacle, TableSchema};
use crate::language::detection::language_of;
use crate::language::period_names::{MonthName, Rewording};
use crate::sql::analysis::Analysis;
use crate::sql::tree::{operands, parse};

/// Fewer columns than this that are named like months are not a calendar.
const MIN_MONTH_COLUMNS: usize = 3;
/// A query that spells out this many months is giving each its name.
const MIN_MONTHS_IN_CALENDAR: usize = 11;

/// The names that differ only by their month, such as the columns of a budget.
type Family = Vec<(Month, String)>;

pub struct StoredNames {
    uses: Vec<NameUse>,
    /// The values that are compared with stored ones.
    stored_values: Vec<String>,
}

struct NameUse {
    range: Range<usize>,
    months: Months,
    family: Family,
    /// For a sum of several months, the SQL of the first term.
    term: Option<String>,
}

impl StoredNames {
    /// A column that has a month and no year is taken for the latest such month, up to `latest`.
    pub fn read(
        text: &QueryText,
        analysis: Option<&Analysis>,
        latest: Month,
        context: &Context,
    ) -> Self {
        let mut uses = Vec::new();
        for family in families(text, latest, context) {
            let month_of = |name: &str| {
                family
                    .iter()
                    .find(|(_, own)| own.eq_ignore_ascii_case(name))
                    .map(|(month, _)| *month)
            };
            let mut own: Vec<_> = names_in(text)
                .filter_map(|(range, name)| Some((range, month_of(name)?)))
                .collect();
            // One that reads them all, as UNPIVOT does, chooses its month in another way.
            let used: BTreeSet<_> = own.iter().map(|(_, month)| *month).collect();
            if used.len() == family.len() && used.len() >= MIN_MONTHS_IN_CALENDAR {
                continue;
            }
            for (range, months, term) in sums(text, &month_of, context) {
                own.retain(|(inner, _)| !range.contains(&inner.start));
                uses.push(NameUse {
                    range,
                    months,
                    family: family.clone(),
                    term: Some(term),
                });
            }
            uses.extend(own.into_iter().map(|(range, month)| NameUse {
                range,
                months: month.into(),
                family: family.clone(),
                term: None,
            }));
        }
        let tests = analysis
            .into_iter()
            .flat_map(|analysis| &analysis.written_tests);
        let on_stored = tests.filter(|test| test.subject.stored().is_some());
        let stored_values = on_stored
            .flat_map(|test| &test.values)
            .map(|value| value.text.clone())
            .collect();
        Self {
            uses,
            stored_values,
        }
    }

    pub fn stretches(&self) -> Vec<Stretch> {
        self.uses
            .iter()
            .map(|used| Stretch::closed(used.months))
            .collect()
    }

    pub fn edits(&self, mover: &Mover, context: &Context) -> Result<Vec<Edit>, Obstacle> {
        // Months that are listed one by one cannot grow into a longer year to date.
        let singles = self
            .uses
            .iter()
            .filter(|used| used.term.is_none())
            .map(|used| used.months.first);
        if Months::runs(singles)
            .into_iter()
            .any(|run| run.count() > 1 && mover.moved(Stretch::closed(run)).count() != run.count())
        {
            return Err(Obstacle::Unclear);
        }
        let mut edits = Vec::new();
        for used in &self.uses {
            let name_of = |month: Month| {
                let found = used.family.iter().find(|(own, _)| *own == month);
                found
                    .map(|(_, name)| context.dialect.quoted_identifier(name))
                    .ok_or(Obstacle::NoMonth(month))
            };
            let moved = mover.moved(Stretch::closed(used.months));
            let Some(term) = &used.term else {
                // A year to date that was pinned in its first month has one name, and no sum to add others to.
                if moved.count() > 1 {
                    return Err(Obstacle::Unclear);
                }
                edits.push((used.range.clone(), name_of(moved.first)?));
                continue;
            };
            let first = QueryText::new(term, context.dialect).ok_or(Obstacle::Unclear)?;
            let is_month = |(_, name): &(_, &str)| {
                used.family
                    .iter()
                    .any(|(_, own)| own.eq_ignore_ascii_case(name))
            };
            let (name, _) = names_in(&first).find(is_month).ok_or(Obstacle::Unclear)?;
            let term_of = |month| {
                Ok(format!(
                    "{}{}{}",
                    &term[..name.start],
                    name_of(month)?,
                    &term[name.end..]
                ))
            };
            let terms: Vec<_> = moved.iter().map(term_of).collect::<Result<_, _>>()?;
            edits.push((used.range.clone(), terms.join(" + ")));
        }
        Ok(edits)
    }

    /// Rewords the aliases and the strings that no other edit covers. The same name gets the same words everywhere.
    pub fn label_edits(
        &self,
        text: &QueryText,
        others: &[Edit],
        rewording: &Rewording,
        context: &Context,
    ) -> Vec<Edit> {
        let tables = tables_in(text, context);
        let is_stored = |name: &str| {
            context.schema.table(name).is_some()
                || tables.iter().any(|table| table.column(name).is_some())
        };
        let strings = text.tokens.iter().filter_map(|(range, token)| match token {
            Token::SingleQuotedString(string) => Some((range.clone(), string.as_str())),
            _ => None,
        });
        let spelled: BTreeSet<_> = strings
            .clone()
            .filter_map(|(_, string)| Some(MonthName::only(string)?.number))
            .collect();
        let is_label = |string: &str| {
            spelled.len() < MIN_MONTHS_IN_CALENDAR
                && !self.stored_values.iter().any(|value| value == string)
        };

        let reworded = |written: &str| Some(rewording.apply(written)).filter(|new| new != written);
        let dialect = context.dialect;
        let of_names = names_in(text)
            .filter(|(_, name)| !is_stored(name) && !is_table_alias(name))
            .filter_map(|(range, name)| {
                let new = reworded(name)?;
                let is_quoted = range.len() > name.len();
                Some((
                    range,
                    if is_quoted {
                        dialect.quoted_identifier(&new)
                    } else {
                        new
                    },
                ))
            });
        let of_strings = strings
            .filter(|(_, string)| is_label(string))
            .filter_map(|(range, string)| Some((range, dialect.literal(&reworded(string)?))));
        let is_free =
            |(range, _): &Edit| !others.iter().any(|(other, _)| other.contains(&range.start));
        of_names.chain(of_strings).filter(is_free).collect()
    }
}

/// `t1` and `s2` are not periods.
fn is_table_alias(name: &str) -> bool {
    name.len() <= 2
}

fn names_in<'a>(text: &'a QueryText) -> impl Iterator<Item = (Range<usize>, &'a str)> {
    text.tokens.iter().filter_map(|(range, token)| match token {
        Token::Word(word) if word.keyword == Keyword::NoKeyword => {
            Some((range.clone(), word.value.as_str()))
        }
        _ => None,
    })
}

fn tables_in<'a>(text: &QueryText, context: &'a Context) -> Vec<&'a TableSchema> {
    let is_named = |table: &&TableSchema| {
        text.tokens.iter().any(|(_, token)| matches!(token, Token::Word(word) if word.value.eq_ignore_ascii_case(table.own_name())))
    };
    context
        .schema
        .all_tables()
        .into_iter()
        .filter(is_named)
        .collect()
}

/// The families of tables, and those of the columns of the tables that the query reads.
fn families(text: &QueryText, latest: Month, context: &Context) -> Vec<Family> {
    let all_tables = context.schema.all_tables();
    let mut families = families_among(all_tables.iter().map(|table| table.own_name()), None);
    for table in tables_in(text, context) {
        let names = table
            .columns
            .iter()
            .map(|described| described.column.name.as_str());
        let of_columns = families_among(names, Some(latest)).into_iter();
        families.extend(of_columns.filter(|family| family.len() >= MIN_MONTH_COLUMNS));
    }
    families
}

/// With no `latest`, a name counts only if it has its year.
fn families_among<'a>(names: impl Iterator<Item = &'a str>, latest: Option<Month>) -> Vec<Family> {
    let mut families: Vec<(Vec<String>, Family)> = Vec::new();
    for name in names {
        let Some(found) = MonthName::only(name) else {
            continue;
        };
        let rest = found.rest(name);
        let position = families.iter().position(|(own, _)| *own == rest);
        // Columns that have no year are the months of one year, which starts with the first of them.
        let first = position.map(|position| families[position].1[0].0);
        let in_first_year = first.map(|first| (first + 11).start_of_year(found.number));
        let Some(month) = found
            .month()
            .or(latest.map(|latest| in_first_year.unwrap_or(latest.start_of_year(found.number))))
        else {
            continue;
        };
        match position {
            Some(position) => families[position].1.push((month, name.into())),
            None => families.push((rest, vec![(month, name.into())])),
        }
    }
    families.into_iter().map(|(_, family)| family).collect()
}

/// Each sum of consecutive months, such as `"avr.-26" + "mai-26"`, with its months and its first term.
fn sums(
    text: &QueryText,
    month_of: &impl Fn(&str) -> Option<Month>,
    context: &Context,
) -> Vec<(Range<usize>, Months, String)> {
    let mut found: Vec<(Range<usize>, Months, String)> = Vec::new();
    let month_in = |term: &&Expr| {
        let sql = term.to_string();
        let text = QueryText::new(&sql, context.dialect)?;
        let mut months = names_in(&text).filter_map(|(_, name)| month_of(name));
        months.next().filter(|_| months.next().is_none())
    };
    let _ = visit_expressions(
        &parse(text.sql, context.dialect).unwrap_or_default(),
        |expression| {
            if let Expr::BinaryOp {
                op: BinaryOperator::Plus,
                ..
            } = expression
                && let terms = operands(expression, &BinaryOperator::Plus)
                && let Some(months) = terms.iter().map(month_in).collect::<Option<Vec<_>>>()
                && let [run] = Months::runs(months)[..]
                && run.count() as usize == terms.len()
            {
                for range in text.places_of(&expression.to_string()) {
                    if !found.iter().any(|(outer, ..)| outer.contains(&range.start)) {
                        found.push((range, run, terms[0].to_string()));
                    }
                }
            }
            ControlFlow::<()>::Continue(())
        },
    );
    found
}

/// A text that names a month, for another month. If it is the name of a column, so is the result.
pub fn month_renamed(written: &str, month: Month, context: &Context) -> String {
    let tables = context
        .schema
        .tables
        .iter()
        .filter(|table| table.column(written).is_some());
    let of_columns = tables.flat_map(|table| {
        families_among(
            table
                .columns
                .iter()
                .map(|described| described.column.name.as_str()),
            None,
        )
    });
    let mut namesakes = of_columns
        .filter(|family| family.iter().any(|(_, name)| name == written))
        .flatten();
    match (
        namesakes.find(|(own, _)| *own == month),
        MonthName::only(written),
    ) {
        (Some((_, name)), _) => name,
        (None, Some(name)) => name.replaced(
            written,
            month,
            language_of(context.question).unwrap_or_default(),
        ),
        (None, None) => written.into(),
    }
}
