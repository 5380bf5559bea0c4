//! Writes the queries that share out a change among the values of a label.
//!
//! For a sum, the effect of a value is its own change. For a ratio, it is the change in how far that value pulls the
//! whole from the earlier ratio. So a customer who only buys more, at the usual margin, has no effect. Either way, the
//! effects add up to the change.

use super::figures::Rows;
use super::labels::Label;
use crate::sql::Dialect;

/// The other values share one bar.
const MAX_NAMED_VALUES: usize = 8;

pub struct Breakdown<'a> {
    pub before: &'a Rows,
    pub after: &'a Rows,
    /// 100 for a fraction, which is shown in percent.
    pub scale: f64,
    pub dialect: &'a Dialect,
}

impl Breakdown<'_> {
    fn is_ratio(&self) -> bool {
        self.after.denominator.is_some()
    }

    /// The figure before, the figure after, and the change.
    pub fn totals(&self) -> String {
        let [before, after] = ["before", "after"].map(|period| self.figure(period));
        format!(
            "{}\nSELECT {before} AS before_value, {after} AS after_value, {after} - {before} AS {} FROM by_label",
            self.by_label(None),
            self.dialect.identifier("change")
        )
    }

    /// For the value that does most to explain a change in that `direction`: its effect and its weight. Then the sum of
    /// all the effects, the number of values, and the share of the rows whose value is in both periods.
    pub fn strongest(&self, labels: [&Label; 2], direction: &str) -> String {
        format!(
            "{}\nSELECT effect, weight, sum(effect) OVER (), count(*) OVER (), \
             sum(CASE WHEN periods = 2 THEN row_count ELSE 0 END) OVER () / sum(row_count) OVER () \
             FROM effects ORDER BY effect {direction} LIMIT 1",
            self.effects(labels)
        )
    }

    /// A row for each of the values that have most effect, and one for the `others`.
    pub fn waterfall(
        &self,
        labels: [&Label; 2],
        direction: &str,
        missing: &str,
        others: &str,
    ) -> String {
        let [missing, others] = [missing, others].map(|text| self.dialect.literal(text));
        let [before, after] = ["before", "after"].map(|period| self.figure(period));
        format!(
            "{},\nranked AS (SELECT *, sum(effect) OVER () AS total_effect, row_number() OVER (ORDER BY abs(effect) DESC, label) AS place FROM effects)\n\
             SELECT CASE WHEN place <= {MAX_NAMED_VALUES} THEN coalesce(label, {missing}) ELSE {others} END AS label, \
             sum(effect) AS effect, 100 * sum(effect) / nullif(max(total_effect), 0) AS share_of_change, 100 * sum(weight) AS weight, \
             {before} AS before_value, {after} AS after_value\n\
             FROM ranked GROUP BY 1 ORDER BY CASE WHEN min(place) <= {MAX_NAMED_VALUES} THEN 0 ELSE 1 END, 2 {direction}",
            self.effects(labels)
        )
    }

    /// 1 if the values of one label are groups of those of the other, as families are of products.
    pub fn nesting(&self, [one, other]: [&Label; 2]) -> String {
        let rows = self.after;
        let joins = match (
            one.joins.contains(&other.joins),
            other.joins.contains(&one.joins),
        ) {
            (true, _) => one.joins.clone(),
            (_, true) => other.joins.clone(),
            _ => format!("{}{}", one.joins, other.joins),
        };
        format!(
            "{}SELECT CASE WHEN count(*) IN (count(DISTINCT a), count(DISTINCT b)) THEN 1 ELSE 0 END \
             FROM (SELECT DISTINCT {} AS a, {} AS b FROM {}{joins} WHERE {}) AS pairs",
            rows.with,
            one.sql,
            other.sql,
            rows.from,
            rows.condition()
        )
    }

    fn figure(&self, period: &str) -> String {
        if self.is_ratio() {
            return format!("sum({period}_part) / nullif(sum({period}_whole), 0)");
        }
        format!("sum({period}_part)")
    }

    fn effects(&self, labels: [&Label; 2]) -> String {
        let (effect, weight) = if self.is_ratio() {
            let ratio = "sum(before_part) OVER () / nullif(sum(before_whole) OVER (), 0)";
            let pull = |period| {
                format!(
                    "({period}_part - {period}_whole * {ratio}) / nullif(sum({period}_whole) OVER (), 0)"
                )
            };
            (
                format!("{} - {}", pull("after"), pull("before")),
                "abs(before_whole) + abs(after_whole)",
            )
        } else {
            ("after_part - before_part".into(), "abs(before_part)")
        };
        format!(
            "{},\neffects AS (SELECT *, {effect} AS effect, ({weight}) / nullif(sum({weight}) OVER (), 0) AS weight FROM by_label)",
            self.by_label(Some(labels))
        )
    }

    fn by_label(&self, labels: Option<[&Label; 2]>) -> String {
        let mut sums = Vec::new();
        for column in ["part", "whole"]
            .into_iter()
            .take(1 + usize::from(self.is_ratio()))
        {
            sums.extend(["before", "after"].map(|period| format!("sum(CASE WHEN period = '{period}' THEN {column} ELSE 0 END) AS {period}_{column}")));
        }
        let (label, group) = if labels.is_some() {
            (
                "label, count(*) AS periods, sum(row_count) AS row_count, ",
                " GROUP BY label",
            )
        } else {
            ("", "")
        };
        format!(
            "WITH both_periods AS (\n{}\nUNION ALL\n{}),\nby_label AS (SELECT {label}{} FROM both_periods{group})",
            self.period("before", self.before, labels.map(|[label, _]| label)),
            self.period("after", self.after, labels.map(|[_, label]| label)),
            sums.join(", ")
        )
    }

    fn period(&self, name: &str, rows: &Rows, label: Option<&Label>) -> String {
        let number = |sql: &str| self.dialect.as_float(sql);
        let scale = if self.scale == 1.0 {
            String::new()
        } else {
            format!("{} * ", self.scale)
        };
        let mut columns = Vec::from_iter(label.map(|label| {
            format!(
                "{} AS label, {} AS row_count",
                self.dialect.as_text(&label.sql),
                number("count(*)")
            )
        }));
        columns.push(format!(
            "'{name}' AS period, {scale}{} AS part",
            number(&rows.numerator)
        ));
        columns.extend(
            rows.denominator
                .iter()
                .map(|sql| format!("{} AS whole", number(sql))),
        );
        let (joins, group) = label.map_or(("", ""), |label| (&label.joins, " GROUP BY 1"));
        let conditions = rows.condition();
        let select = format!(
            "SELECT {} FROM {}{joins} WHERE {conditions}{group}",
            columns.join(", "),
            rows.from
        );
        if rows.with.is_empty() {
            return select;
        }
        format!("SELECT * FROM ({}{select}) AS {name}_rows", rows.with)
    }
}
