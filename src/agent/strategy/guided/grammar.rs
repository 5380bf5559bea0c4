//! The grammar of the reply to one question, in llama.cpp's GBNF.
//!
//! A query on the view can only have real columns, and the values, periods and numbers that the person gave. The other
//! replies are a sentence, and free SQL that starts with `WITH`.

use super::gbnf::{any_of, call, quoted, those};
use super::reading::Reading;
use crate::agent::view::{Field, View};

const MAX_OPTIONAL: usize = 3;
/// A rule with no alternative would not parse, so it gets one that no reply can meet.
const NEVER: &str = r#""\U0010FFFF""#;

/// A small model that goes past its first line invents the next question.
const LINE: &str = r#"[^\n]* "\n"?"#;
/// Past the end of its code, it invents the result.
const BLOCK: &str = r#"[^`]+ "```""#;
const STATEMENT: &str = r#"([^;`\n] | "\n" [^;`\n])+ (";" | "\n\n" | "\n```" | "\n")?"#;
/// How a sentence starts. Asked about the data, a model that may say anything talks instead of querying.
const ANY_OPENING: &str = r#"[^SW`\x00-\x20] | "S" [^Ee] | "Se" [^l] | "W" [^I]"#;
const NO_QUERY: &str =
    r#""Désolé, " | "Sorry, " | "Voulez-vous " | "Do you mean " | "Bonjour" | "Hello" | "Merci""#;
/// What a model may write between two clauses, and after the last. A model whose habits are refused goes astray.
const SPACE: &str = r#"[ \n]"#;
const STOP: &str = r#"(";" | "\n" ("\n" | "```")?)?"#;

/// The grammar of a reply to a result: another query, or one line.
pub fn after_a_step() -> String {
    format!(r#"root ::= "```" {BLOCK} | ("SELECT " | "WITH ") {STATEMENT} | [^`\x00-\x20] {LINE}"#)
}

struct Rules<'a> {
    view: &'a View,
    reading: &'a Reading,
    lines: Vec<String>,
    /// How many conditions the model may add. Given more room, it repeats itself.
    optional: usize,
}

pub fn grammar(view: &View, reading: &Reading, is_about_data: bool) -> String {
    let mut rules = Rules {
        view,
        reading,
        lines: Vec::new(),
        optional: 0,
    };
    let opening = if is_about_data && !reading.shape.is_foreign {
        NO_QUERY
    } else {
        ANY_OPENING
    };
    let fence = if reading.shape.is_intricate {
        r#""```sql\n"?"#
    } else {
        r#""```sql\n""#
    };
    rules.add(
        "root",
        [
            format!(r#""```sql\n"? query {STOP}"#),
            format!(r#"{fence} "WITH " {STATEMENT}"#),
            format!("({opening}) {LINE}"),
        ],
    );
    rules.add("space", [SPACE.into()]);
    rules.add_columns();
    rules.add_items();
    rules.add_conditions();
    rules.add_query();
    rules.lines.join("\n")
}

impl Rules<'_> {
    fn add(&mut self, name: &str, alternatives: impl IntoIterator<Item = String>) {
        let alternatives: Vec<_> = alternatives.into_iter().collect();
        let body = if alternatives.is_empty() {
            NEVER.into()
        } else {
            alternatives.join(" | ")
        };
        self.lines.push(format!("{name} ::= {body}"));
    }

    fn has(&self, is_wanted: fn(&View, Field) -> bool) -> bool {
        self.view.fields().any(|field| is_wanted(self.view, field))
    }

    fn add_fields(&mut self, name: &str, is_wanted: fn(&View, Field) -> bool) {
        let view = self.view;
        let mut names = Vec::new();
        for field in view
            .fields()
            .filter(|&field| is_wanted(view, field) && !view.repeats_key(field))
        {
            let name = view.field_sql(field);
            let is_bare = !view.is_one_table()
                && !name.starts_with(&format!("{}.", view.part_sql(field.part)));
            names.push(format!(
                "{}{}",
                if is_bare { r#"(table ".")? "# } else { "" },
                quoted(&name)
            ));
        }
        self.add(name, names);
    }

    fn add_columns(&mut self) {
        self.add_fields("column", |_, _| true);
        self.add_fields("measure", View::is_measure);
        self.add_fields("number", is_number);
        self.add_fields("date", is_date);
        self.add_fields("countable", |view, field| !view.is_measure(field));
        let view = self.view;
        self.add(
            "table",
            (0..view.parts.len()).map(|part| quoted(&view.part_sql(part))),
        );
        let has_tables = !view.is_one_table();
        let wishes = self.reading.wishes;
        self.add(
            "rows",
            those([
                (!has_tables || wishes.subject.is_some(), r#""*""#),
                (has_tables, r#"table ".*""#),
            ]),
        );
        // A model that is refused the table it imagines counts another. The view takes such a count for a plain one.
        let needs_share = self.reading.shape.needs_share;
        let is_plain = !has_tables || wishes.counted.is_some() || needs_share;
        let any_table = r#"table ".*" | [a-z]{3,20} ".*""#;
        self.add(
            "counted",
            those([
                (is_plain, r#""*""#),
                (has_tables && !needs_share, any_table),
            ]),
        );
    }

    fn add_items(&mut self) {
        let (has_measure, has_date) = (self.has(View::is_measure), self.has(is_date));
        let mut amounts = those([(
            has_measure,
            r#"measure ((" * " | " - " | " + " | " / ") measure)?"#,
        )]);
        amounts.extend(
            self.reading
                .measures
                .iter()
                .chain(&self.reading.durations)
                .map(|sql| quoted(sql)),
        );
        let has_amount = !amounts.is_empty();
        self.add("amount", amounts);
        self.add(
            "label",
            those([
                (true, "column"),
                (
                    has_date,
                    &format!(r#"{} date ")""#, call(&["year", "quarter", "month"])),
                ),
            ]),
        );
        let count = format!(
            r#"{} (counted | ("DISTINCT " | "distinct ") column | countable) ")""#,
            call(&["count"])
        );
        self.add(
            "total",
            those([
                (true, &count),
                (has_amount, &format!(r#"{} amount ")""#, call(&["sum"]))),
            ]),
        );
        self.add(
            "aggregate",
            those([
                (true, "total"),
                (true, &format!(r#"{} column ")""#, call(&["min", "max"]))),
                (
                    has_amount,
                    &format!(r#"{} amount ")""#, call(&["avg", "min", "max"])),
                ),
            ]),
        );
        let shape = self.reading.shape;
        self.add(
            "item",
            those([
                (true, "label | rows | aggregate"),
                (has_amount, "amount"),
                (shape.averages, &format!(r#"{} total ")""#, call(&["avg"]))),
            ]),
        );
        self.add(
            "key",
            those([(true, "label | aggregate"), (has_amount, "amount")]),
        );
    }

    /// The conditions that the model may add to those that it must write.
    fn add_conditions(&mut self) {
        let (view, reading) = (self.view, self.reading);
        for (index, condition) in reading.conditions.iter().enumerate() {
            let is_bare = |sql: &String| {
                sql.split(' ')
                    .next()
                    .is_some_and(|start| !start.contains(['.', '(']))
            };
            let may_have_table = !condition.is_certain
                && !view.is_one_table()
                && condition.choices.iter().all(is_bare);
            let table = if may_have_table {
                r#"(table ".")? "#
            } else {
                ""
            };
            self.add(
                &format!("condition{index}"),
                [format!("{table}{}", any_of(&condition.choices))],
            );
        }
        for (index, threshold) in reading.thresholds.iter().enumerate() {
            // Nobody asks for the ids above a number.
            let may_be_id = threshold
                .tests
                .iter()
                .any(|test| test.starts_with(['=', 'I']));
            let tested = if may_be_id {
                "(number | amount)"
            } else {
                "amount"
            };
            self.add(
                &format!("test{index}"),
                [format!(r#"" " {}"#, any_of(&threshold.tests))],
            );
            self.add(
                &format!("threshold{index}"),
                [format!("{tested} test{index}")],
            );
        }

        let related: Vec<_> = reading
            .related
            .iter()
            .map(|&part| quoted(&view.part_sql(part)))
            .collect();
        self.add(
            "related",
            if related.is_empty() {
                vec!["table".into()]
            } else {
                related
            },
        );
        let mut optional = self.numbered(|is_certain| !is_certain);
        let uncertain = optional.len();
        optional.extend(those([
            (
                reading.shape.may_mean_zero && self.has(View::is_measure),
                r#"measure " = 0""#,
            ),
            (
                reading.shape.negates,
                r#"column (" IS NULL" | " IS NOT NULL")"#,
            ),
            (
                reading.shape.negates && !view.is_one_table(),
                r#""NOT EXISTS (SELECT * FROM " related ")""#,
            ),
            (
                reading.shape.averages && reading.shape.compares && self.has(View::is_measure),
                r#"measure (" > " | " < ") "avg(" measure ")""#,
            ),
            (
                reading.shape.may_compare_measures && self.has(View::is_measure),
                r#"measure (" > " | " < ") measure"#,
            ),
            (
                reading.shape.may_compare_dates
                    && view.fields().filter(|&field| is_date(view, field)).count() > 1,
                r#"date (" > " | " < ") date"#,
            ),
        ]));
        optional.extend(reading.guesses.iter().map(|sql| quoted(sql)));
        self.optional = uncertain + usize::from(optional.len() > uncertain);
        self.add("optional", optional);
    }

    /// The names of the rules for the conditions and the thresholds whose certainty is wanted.
    fn numbered(&self, is_wanted: fn(bool) -> bool) -> Vec<String> {
        let conditions = self
            .reading
            .conditions
            .iter()
            .map(|condition| condition.is_certain)
            .enumerate();
        let conditions = conditions.filter(|(_, is_certain)| is_wanted(*is_certain));
        let thresholds = self
            .reading
            .thresholds
            .iter()
            .map(|threshold| threshold.is_certain)
            .enumerate();
        let thresholds = thresholds.filter(|(_, is_certain)| is_wanted(*is_certain));
        let conditions = conditions.map(|(index, _)| format!("condition{index}"));
        conditions
            .chain(thresholds.map(|(index, _)| format!("threshold{index}")))
            .collect()
    }

    fn add_query(&mut self) {
        let reading = self.reading;
        let required = self.numbered(|is_certain| is_certain);
        let without = |rule: &str| {
            required
                .iter()
                .filter(|other| *other != rule)
                .cloned()
                .collect::<Vec<_>>()
        };
        let from = quoted(&format!(" FROM {}", self.view.name));
        self.add(
            "groups",
            [r#"space "GROUP BY " label (", " label){0,2}"#.into()],
        );
        let limit = match reading.limit {
            Some(limit) => quoted(&format!(" LIMIT {limit}")),
            None if reading.shape.ranks => r#"(space "LIMIT 1")?"#.into(),
            None => String::new(),
        };
        let order = format!(r#"space "ORDER BY " key (" DESC" | " ASC")? {limit}"#);
        let order = match reading.limit {
            Some(_) => order,
            None if reading.shape.ranks || reading.shape.sorts => format!("({order})?"),
            // The view sorts groups by itself.
            None => quoted(""),
        };
        self.add("order", [order]);

        // A threshold is either on the rows or on the groups.
        let counts_rows = reading.wishes.counted.is_some()
            && reading
                .thresholds
                .iter()
                .any(|threshold| threshold.is_on_count);
        let mut ends = those([(
            !counts_rows,
            &format!("{} groups? order", self.filter(&required)),
        )]);
        for index in 0..reading.thresholds.len() {
            let filter = self.filter(&without(&format!("threshold{index}")));
            ends.push(format!(
                r#"{filter} groups " HAVING " aggregate test{index} order"#
            ));
        }
        self.add("end", ends);
        let mut queries = vec![format!(
            r#"("DISTINCT " | "distinct ")? item (", " item){{0,5}} space {} end"#,
            quoted(&format!("FROM {}", self.view.name))
        )];

        let label = r#"(label ", ")?"#;
        let compares = !reading.compared_periods.is_empty();
        if reading.shape.needs_share || reading.shape.needs_change {
            queries.clear();
        }
        if reading.shape.takes_share && !compares {
            let share = |part: &str, rest: &[String]| {
                format!(
                    r#"{label} "percent(" total {part} ")" {from} {} groups? order"#,
                    self.filter(rest)
                )
            };
            queries.push(format!(
                r#"label ", percent(" total ")" {from} {} groups order"#,
                self.filter(&required)
            ));
            if self.optional > 0 {
                queries.push(share(r#"", " optional"#, &required));
            }
            queries.extend(
                required
                    .iter()
                    .map(|rule| share(&format!(r#"", " {rule}"#), &without(rule))),
            );
        }
        if compares {
            let pairs: Vec<_> = reading
                .compared_periods
                .iter()
                .map(|[earlier, later]| format!(", {earlier}, {later})"))
                .collect();
            let period = format!("condition{}", reading.conditions.len().saturating_sub(1));
            let filter = self.filter(&without(&period));
            queries.push(format!(
                r#"{label} "change(" aggregate {} {from} {filter} groups?"#,
                any_of(&pairs)
            ));
        }
        self.add("query", [format!(r#""SELECT " ({})"#, queries.join(" | "))]);
    }

    /// A `WHERE` clause that has these rules in their order, and maybe some optional ones.
    fn filter(&self, required: &[String]) -> String {
        let and = if self.reading.shape.has_alternatives {
            r#"(" AND " | " OR ")"#
        } else {
            r#"" AND ""#
        };
        let all_required = format!(r#"" WHERE " {}"#, required.join(&format!(" {and} ")));
        if self.optional == 0 {
            return if required.is_empty() {
                String::new()
            } else {
                all_required
            };
        }
        if required.is_empty() {
            return format!(
                r#"(space "WHERE " optional ({and} optional){{0,{}}})?"#,
                self.optional.min(MAX_OPTIONAL) - 1
            );
        }
        format!(
            "{all_required} ({and} optional){{0,{}}}",
            self.optional.min(MAX_OPTIONAL)
        )
    }
}

fn is_date(view: &View, field: Field) -> bool {
    view.column(field).is_date()
}

fn is_number(view: &View, field: Field) -> bool {
    view.column(field).is_numeric() || view.has_numbers_as_text(field)
}
