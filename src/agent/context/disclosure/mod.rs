//! The one exit for data. Whatever a model learns of a schema, a result, an error or an earlier
//! answer is written in this module, and `--privacy` is enforced nowhere else.
//!
//! This file decides what may be told. The files below it put that into words.

mod cautions;
mod hidden_names;
mod hidden_rows;
mod layout;
mod rows;
mod table_definition;
mod view_columns;

pub use self::layout::{ResultLayout, ResultText, RowFormat};
use self::table_definition::{Detail, MAX_SAMPLE_BYTES, TableWriter};
use self::view_columns::ViewWriter;
use crate::agent::query::{Miss, QueryOutcome};
use crate::agent::view::View;
use crate::domain::text::clip;
use crate::domain::{
    Check, Column, DiscreetTurn, Doubt, Example, Filter, Notes, Privacy, QueryError,
    QueryErrorKind, SavedQuestion, Schema, Status, Step, TableSchema, Turn,
};
use crate::sandbox::Fault;
use crate::source::values::{StoredValue, ValueIndex};
use crate::sql::Dialect;
use crate::sql::masking::Statement;

/// What the model reads in the place of an earlier answer that it may not see.
pub const UNDISCLOSED_ANSWER: &str = "(answered from the data)";

const MAX_FOUND_KEYS: usize = 50;
const MAX_QUERIES_OF_EXAMPLE: usize = 2;
const MAX_EXAMPLE_BYTES: usize = 2000;
const MAX_TRACEBACK_BYTES: usize = 3000;
const MAX_ERROR_BYTES: usize = 600;
const MAX_CAUTION_BYTES: usize = 400;
const MAX_PRINTED_BYTES: usize = 600;

#[derive(Clone, Copy)]
pub struct Disclosure {
    pub privacy: Privacy,
    dialect: &'static Dialect,
}

/// Whether there is room for a table's sample rows.
#[derive(Clone, Copy)]
pub enum Samples {
    Included,
    Omitted,
}

impl Disclosure {
    pub const fn new(privacy: Privacy, dialect: &'static Dialect) -> Self {
        Self { privacy, dialect }
    }

    pub fn hides_values(self) -> bool {
        self.privacy == Privacy::Schema
    }

    pub fn table(
        self,
        table: &TableSchema,
        schema: &Schema,
        notes: &Notes,
        samples: Samples,
    ) -> String {
        TableWriter {
            dialect: self.dialect,
            schema,
            notes,
            detail: self.detail(samples),
        }
        .write(table)
    }

    pub fn view(self, view: &View, notes: &Notes, values: &ValueIndex, samples: Samples) -> String {
        ViewWriter {
            view,
            notes,
            values,
            disclosure: self,
            detail: self.detail(samples),
        }
        .write()
    }

    /// How the tables join where they declare no key. That a key is repeated comes from the rows.
    pub fn found_keys(self, view: &View) -> Option<String> {
        let mut lines = Vec::new();
        for key in view.found_keys().into_iter().take(MAX_FOUND_KEYS) {
            let mut line = format!("\n- {}", key.condition);
            if !key.is_parent_unique && !self.hides_values() {
                line += " (some keys on the right are repeated, so this join repeats rows)";
            }
            lines.push(line);
        }
        (!lines.is_empty()).then(|| format!("The tables join on:{}", lines.concat()))
    }

    fn detail(self, samples: Samples) -> Detail {
        match samples {
            _ if self.hides_values() => Detail::Structure,
            Samples::Omitted => Detail::Statistics,
            Samples::Included => Detail::Samples,
        }
    }

    /// The sizes and ranges that an answer may state without a query, because [`Self::table`] gave
    /// them. The text is for the check of figures, and the model never reads it.
    pub fn stated_facts(self, schema: &Schema) -> String {
        let mut facts = format!("{} tables.", schema.tables.len());
        for table in &schema.tables {
            facts += &format!(" {0} columns, {0} colonnes.", table.columns.len());
            if self.hides_values() {
                continue;
            }
            if let Some(title) = &table.title {
                facts += &format!(" {title}.");
            }
            if let Some(rows) = table.rows {
                facts += &format!(" {rows} rows, {rows} lignes.");
            }
            for (first, last) in table.columns.iter().flat_map(|column| &column.range) {
                facts += &format!(" {first} to {last}.");
            }
        }
        facts
    }

    /// The values of a column that is a short list of categories.
    pub fn few_values<'a>(
        self,
        values: &'a ValueIndex,
        table: &TableSchema,
        column: &Column,
    ) -> Vec<&'a str> {
        let few = values
            .few_of(&table.name, &column.name)
            .filter(|_| !self.hides_values());
        let are_short = |few: &Vec<&str>| few.iter().all(|value| value.len() <= MAX_SAMPLE_BYTES);
        few.filter(are_short).unwrap_or_default()
    }

    /// A filter of an earlier turn, for a follow-up to keep. Where it took a stored spelling, it gets the typed one back.
    pub fn carried_filter(self, turn: &Turn, step: &Step, filter: &Filter) -> Option<Filter> {
        let mut filter = filter.clone();
        if !self.hides_values() {
            return Some(filter);
        }
        // A saved query may hold a stored value.
        if !self.may_recall(turn) || turn.given_sql.is_some() {
            return None;
        }
        if let Filter::Comparison(comparison) = &mut filter {
            for value in &mut comparison.values {
                if let Some(substitution) = step
                    .substitutions
                    .iter()
                    .find(|known| known.stored == *value)
                {
                    value.clone_from(&substitution.written);
                }
            }
        }
        Some(filter)
    }

    /// The stored spelling of something that the person named, as a condition.
    pub fn spelling(self, stored: &StoredValue) -> Option<String> {
        if self.hides_values() {
            return None;
        }
        Some(format!(
            "{} = {}",
            self.dialect.identifier(&stored.column),
            self.dialect.literal(&stored.value)
        ))
    }

    /// A saved query may hold a stored value, which replaced a misspelled one when it first ran.
    pub fn examples(self, saved: &SavedQuestion, schema: &Schema) -> Vec<Example> {
        let example = |sql: &String| Example {
            question: saved.question.clone(),
            sql: self.given_sql(sql, schema),
        };
        saved
            .plain_sql()
            .into_iter()
            .take(MAX_QUERIES_OF_EXAMPLE)
            .map(example)
            .collect()
    }

    /// A query that the model did not just write. Its literals may be stored values.
    pub fn given_sql(self, sql: &str, schema: &Schema) -> String {
        let shown = if self.hides_values() {
            Statement::read(sql, schema, self.dialect).masked
        } else {
            sql.into()
        };
        clip(&shown, MAX_EXAMPLE_BYTES).into()
    }

    /// What the model wrote while it could see values may hold some.
    pub fn may_recall(self, turn: &Turn) -> bool {
        !self.hides_values() || turn.privacy == Privacy::Schema
    }

    pub fn earlier_answer(self, turn: &Turn) -> &str {
        if self.may_recall(turn) {
            &turn.answer.as_written
        } else {
            UNDISCLOSED_ANSWER
        }
    }

    /// All that a model outside Causette may learn of a turn. `None` if it may see everything. `own_sql` is the turn's
    /// query, if that model wrote it.
    pub fn to_outside_model(
        self,
        turn: &Turn,
        own_sql: Option<&str>,
        schema: &Schema,
    ) -> Option<DiscreetTurn> {
        if !self.hides_values() {
            return None;
        }
        let mut checks: Vec<_> = turn
            .answer
            .cautions
            .iter()
            .map(|caution| caution.doubt.check())
            .collect();
        // Whether the rows contradict a sentence would tell what they hold.
        checks.retain(|check| *check != Check::Contradiction);
        checks.sort_by_key(|check| check.code());
        checks.dedup();
        let mut told = DiscreetTurn {
            answer: None,
            result: None,
            error: None,
            cautions: checks
                .into_iter()
                .map(|check| (check, cautions::advice(check)))
                .collect(),
        };
        match (own_sql, turn.steps.last()) {
            (None, _) if turn.status == Status::Answered => {
                told.answer = Some(self.earlier_answer(turn).into())
            }
            (Some(sql), Some(step)) => match &step.error {
                Some(error) => told.error = Some(self.error(error, sql, schema)),
                None => told.result = Some(hidden_rows::outline(step, sql, schema)),
            },
            _ => {}
        }
        Some(told)
    }

    /// `sql` is the query as the model wrote it.
    pub fn error(self, error: &QueryError, sql: &str, schema: &Schema) -> String {
        if self.hides_values() && error.is_of_connection() {
            return "Error: the database cannot be reached. No other query would work: tell the user so.".into();
        }
        if self.hides_values() && error.kind == QueryErrorKind::Failed {
            return format!(
                "Error: {} while reading the rows. The details would quote stored values. \
                 Check casts and formats; TRY_CAST, if the dialect has it, gives NULL instead of failing.",
                error.class()
            );
        }
        // From "LINE" on, the message only repeats the query.
        let message = error.message.split("\n\nLINE ").next().unwrap_or_default();
        let message = match self.hides_values() {
            true => hidden_names::redact(message, sql, schema),
            false => message.into(),
        };
        format!("Error: {}", clip(&message, MAX_ERROR_BYTES))
    }

    /// A Python traceback can quote any value.
    pub fn fault(self, fault: &Fault) -> String {
        let traceback = if self.hides_values() {
            &fault.redacted
        } else {
            &fault.message
        };
        format!("Error: {}", clip(traceback, MAX_TRACEBACK_BYTES))
    }

    /// What the model's Python code printed.
    pub fn printed(self, text: &str) -> Option<String> {
        if self.hides_values() || text.trim().is_empty() {
            return None;
        }
        Some(format!(
            "Printed, and not to be cited:\n{}",
            clip(text, MAX_PRINTED_BYTES)
        ))
    }

    pub fn result(self, outcome: &QueryOutcome, layout: ResultLayout) -> ResultText {
        let misses = self.misses(&outcome.misses, layout.max_bytes / 2);
        if outcome.step.nothing_matched {
            let text = format!(
                "No rows: nothing matched. That is missing data, not a value of zero.{misses}"
            );
            return ResultText::without_rows(text);
        }
        if self.hides_values() {
            return ResultText::without_rows(hidden_rows::write(outcome, layout));
        }
        let max_bytes = layout.max_bytes - misses.len();
        let mut result = rows::write(
            &outcome.step.table,
            ResultLayout {
                max_bytes,
                ..layout
            },
        );
        result.text += &misses;
        result
    }

    /// A line for each doubt about a query. Only its kind is told if values are hidden.
    pub fn cautions(self, doubts: &[Doubt]) -> String {
        let mut lines = Vec::new();
        for doubt in doubts {
            let measured = if self.hides_values() {
                String::new()
            } else {
                clip(&cautions::measured(doubt), MAX_CAUTION_BYTES).into_owned() + " "
            };
            let check = doubt.check();
            let line = format!(
                "\nCaution ({}): {measured}{}",
                check.code(),
                cautions::advice(check)
            );
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
        // The order would tell which was found first, and so something of the rows.
        lines.sort();
        lines.concat()
    }

    /// A line for each filter that matched nothing, with what the data holds instead.
    fn misses(self, misses: &[Miss], max_bytes: usize) -> String {
        if self.hides_values() {
            return String::new();
        }
        let lines: String = misses
            .iter()
            .map(|miss| format!("\n{}", self.miss(miss)))
            .collect();
        clip(&lines, max_bytes).into()
    }

    fn miss(self, miss: &Miss) -> String {
        let literal = |text: &String| self.dialect.literal(text);
        match miss {
            Miss::Value {
                column,
                written,
                nearest,
                elsewhere,
            } => {
                let absence = format!("No row has {column} = {}", literal(written));
                if let Some(StoredValue {
                    table,
                    column,
                    value,
                }) = elsewhere.first()
                {
                    return format!("{absence}, but {table}.{column} holds {}.", literal(value));
                }
                let nearest: Vec<_> = nearest.iter().map(literal).collect();
                format!("{absence}. The nearest values are {}.", nearest.join(", "))
            }
            Miss::Range {
                condition,
                column,
                first,
                last,
                ..
            } => {
                format!("No row has {condition}. {column} goes from {first} to {last}.")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::ForeignKey;
    use crate::sql::DUCKDB;
    use crate::testing;

    #[test]
    fn a_lost_connection_is_not_blamed_on_the_query() {
        let error = QueryError::new(
            QueryErrorKind::Failed,
            "Connection Error: db.example answered 403.",
        );
        let told =
            Disclosure::new(Privacy::Schema, &DUCKDB).error(&error, "SELECT 1", &testing::schema());
        assert!(
            told.contains("cannot be reached") && !told.contains("db.example"),
            "{told}"
        );
    }

    #[test]
    fn a_dot_in_the_name_of_a_referenced_table_is_not_a_namespace() {
        let mut schema = testing::schema();
        schema.tables.push(TableSchema {
            name: "clients.2024".into(),
            ..TableSchema::default()
        });
        schema.tables[0].foreign_keys.push(ForeignKey {
            columns: vec!["client".into()],
            table: "clients.2024".into(),
            references: vec!["nom".into()],
        });

        let disclosure = Disclosure::new(Privacy::Results, &DUCKDB);
        let text = disclosure.table(
            &schema.tables[0],
            &schema,
            &Notes::default(),
            Samples::Omitted,
        );

        assert!(
            text.contains(r#"REFERENCES "clients.2024" (nom)"#),
            "{text}"
        );
    }
}
