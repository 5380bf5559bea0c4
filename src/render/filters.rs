//! A query's conditions in plain words, such as "city = Lyon · year = 2023".

use super::Translator;
use crate::domain::text::clip;
use crate::domain::{Comparison, DatePart, Filter, Operator};
use crate::language::column_names::{in_words, uncapitalised};
use crate::language::when::{When, iso_day};
use crate::language::{calendar, numbers};

/// The most that is shown of a condition that has no plainer form than its SQL.
const MAX_SQL_BYTES: usize = 160;

impl Translator {
    pub fn filters(self, filters: &[Filter]) -> String {
        let texts: Vec<_> = filters.iter().map(|filter| self.filter(filter)).collect();
        texts.join(" · ")
    }

    /// The same, for a reader who does not have the names of the columns in front of them.
    pub fn filters_in_words(self, mut filters: Vec<Filter>) -> String {
        let rename =
            |name: &mut String| *name = uncapitalised(&in_words(name, None, self.language()));
        filters
            .iter_mut()
            .for_each(|filter| filter.rename_columns(&rename));
        self.filters(&filters)
    }

    fn filter(self, filter: &Filter) -> String {
        match filter {
            Filter::Comparison(comparison) => {
                self.comparison(&self.comparison_subject(comparison), comparison)
            }
            Filter::OnAggregate(function, comparison) => {
                let columns = Some(comparison.column.clone()).filter(|column| !column.is_empty());
                self.comparison(
                    &self.aggregate(*function, columns.as_slice(), false),
                    comparison,
                )
            }
            Filter::FirstRanks { count, within } => {
                let ranks = self.count("filter-ranks", count.parse::<u64>().unwrap_or_default());
                if within.is_empty() {
                    return ranks;
                }
                format!(
                    "{ranks} {}",
                    self.with("computed-by", [("groups", within.join(", ").into())])
                )
            }
            Filter::Other { columns, .. } if columns.is_empty() => self.get("filter-other"),
            Filter::Other { columns, .. } => {
                self.with("filter-other-on", [("columns", columns.join(", ").into())])
            }
            Filter::Sql(sql) => clip(sql, MAX_SQL_BYTES).into(),
            Filter::AnyOf(filters) => self.joined_filters(filters, &self.get("or")),
            Filter::AllOf(filters) => self.joined_filters(filters, &self.get("and")),
            Filter::Part(filters) => {
                let text = self.joined_filters(filters, &self.get("and"));
                self.with("filter-part", [("filters", text.into())])
            }
        }
    }

    /// Joins filters with "and" or "or". A group inside the group gets parentheses.
    fn joined_filters(self, filters: &[Filter], conjunction: &str) -> String {
        let operand = |filter: &Filter| match filter {
            Filter::AnyOf(_) | Filter::AllOf(_) => format!("({})", self.filter(filter)),
            _ => self.filter(filter),
        };
        let operands: Vec<_> = filters.iter().map(operand).collect();
        operands.join(&format!(" {conjunction} "))
    }

    fn comparison(self, subject: &str, comparison: &Comparison) -> String {
        let mut values = Vec::new();
        for value in &comparison.values {
            let mut text = self.compared_value(value, comparison.part);
            if comparison.operator == Operator::Like {
                text = text.replace('%', "…");
            }
            values.push(text);
        }
        let conjunction = match comparison.operator {
            Operator::IsNot => self.get("and"),
            _ => self.get("or"),
        };
        let is_on_days = comparison
            .values
            .iter()
            .all(|value| iso_day(value).is_some());
        let arguments = [
            ("subject", subject.into()),
            ("kind", if is_on_days { "day" } else { "other" }.into()),
            ("values", values.join(&format!(" {conjunction} ")).into()),
            ("first", values.first().cloned().unwrap_or_default().into()),
            ("last", values.last().cloned().unwrap_or_default().into()),
        ];
        let operator: &str = comparison.operator.into();
        self.with(&format!("filter-{operator}"), arguments)
    }

    /// The column that is compared, or the part of it, such as its year.
    pub(super) fn comparison_subject(self, comparison: &Comparison) -> String {
        let column = &comparison.column;
        let Some(part) = comparison.part else {
            return column.clone();
        };
        let part = self.get(&format!("part-{}", <&str>::from(part)));
        // "Year" says as much as "year of date".
        if column.eq_ignore_ascii_case("date") {
            return part;
        }
        let arguments = [("part", part.into()), ("column", column.into())];
        self.with("part-of", arguments)
    }

    pub(super) fn compared_value(self, value: &str, part: Option<DatePart>) -> String {
        if part == Some(DatePart::Month)
            && let Ok(month) = value.parse()
            && let Some(name) = calendar::month_name(month, self.language())
        {
            return name.into();
        }
        if let Some(When {
            year: Some(year),
            month: Some(month),
            ..
        }) = When::in_label(value)
            && let Some(name) = calendar::month_name(month, self.language())
        {
            return format!("{name} {year}");
        }
        if let Some(date) = calendar::in_words(value, self.language()) {
            return date;
        }
        // A whole number may be a year or a code, so its digits are not grouped.
        if value.contains('.') {
            return numbers::localised(value, self.language());
        }
        value.into()
    }
}
