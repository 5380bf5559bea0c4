//! The one exit for data. Whatever a model learns of a schema, a result, an error or an earlier answer is written
//! here, and `--privacy` is enforced nowhere else.

use std::fmt::Write;

use serde_json::json;

use super::linking::StoredValue;
use crate::agent::query::{Miss, Outcome};
use crate::agent::references::reference;
use crate::domain::text::{clip, folded_words, one_line};
use crate::domain::{
    Column, ColumnSchema, Example, ForeignKey, Language, Notes, Privacy, QueryError,
    QueryErrorKind, SavedQuestion, Schema, Table, TableSchema, Turn, Value, cell_text, identifier,
    literal,
};
use crate::language::numbers;
use crate::sandbox::Fault;
use crate::sql::masking::Statement;

const SAMPLE_CELL_BYTES: usize = 40;
const RESULT_CELL_BYTES: usize = 500;
const EXAMPLE_BYTES: usize = 2000;
const TRACEBACK_BYTES: usize = 3000;
const ERROR_BYTES: usize = 600;

#[derive(Clone, Copy)]
pub struct Disclosure {
    pub privacy: Privacy,
}

/// How a result is put to the model.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub step: usize,
    pub max_rows: usize,
    pub max_bytes: usize,
    /// Spell each row out in this language, with its units, for a model that copies better than it reads.
    pub spelled_out: Option<Language>,
    pub schema: &'a Schema,
    pub notes: &'a Notes,
}

pub struct Told {
    pub text: String,
    /// How many rows the model can read in the text.
    pub rows: usize,
    pub is_excerpt: bool,
}

impl Disclosure {
    pub const fn new(privacy: Privacy) -> Self {
        Self { privacy }
    }

    pub fn hides_values(self) -> bool {
        self.privacy == Privacy::Schema
    }

    pub fn table(self, table: &TableSchema, notes: &Notes, with_samples: bool) -> String {
        let description = notes
            .table(&table.name)
            .and_then(|notes| notes.description.as_ref());
        let size = table
            .rows
            .filter(|_| !self.hides_values())
            .map(|rows| format!("{rows} rows."));
        let about = description
            .map(|text| text.text(Language::French).to_owned())
            .into_iter()
            .chain(size);
        let mut text = format!(
            "CREATE TABLE {} ({}\n",
            table.sql_name(),
            comment(about, " ")
        );
        for ColumnSchema { column, range, .. } in &table.columns {
            let notes = notes
                .column(&table.name, &column.name)
                .cloned()
                .unwrap_or_default();
            let range = range
                .as_ref()
                .filter(|_| !self.hides_values())
                .map(|(first, last)| format!("{first} to {last}"));
            let about = notes
                .description
                .map(|text| text.text(Language::French).to_owned())
                .into_iter()
                .chain(notes.unit)
                .chain(range);
            // An ENUM's type lists its values.
            let sql_type = if self.hides_values() && column.sql_type.contains("ENUM(") {
                "ENUM"
            } else {
                &column.sql_type
            };
            let _ = writeln!(
                text,
                "  {} {sql_type},{}",
                identifier(&column.name),
                comment(about, ", ")
            );
        }
        let list = |names: &[String]| {
            names
                .iter()
                .map(|name| identifier(name))
                .collect::<Vec<_>>()
                .join(", ")
        };
        if !table.primary_key.is_empty() {
            let _ = writeln!(text, "  PRIMARY KEY ({}),", list(&table.primary_key));
        }
        for ForeignKey {
            columns,
            table: other,
            references,
        } in &table.foreign_keys
        {
            let other: Vec<_> = other.split('.').map(identifier).collect();
            let _ = writeln!(
                text,
                "  FOREIGN KEY ({}) REFERENCES {} ({}),",
                list(columns),
                other.join("."),
                list(references)
            );
        }
        text += ");";
        for row in table
            .samples
            .iter()
            .filter(|_| with_samples && !self.hides_values())
        {
            let cells: Vec<_> = row
                .iter()
                .map(|cell| one_line(&clip(&cell_text(cell), SAMPLE_CELL_BYTES)))
                .collect();
            let _ = write!(text, "\n-- Sample row: {}", cells.join("|"));
        }
        text
    }

    /// What an answer may state of the data's size and range without a query, because [`Self::table`] said it.
    pub fn stated_facts(self, schema: &Schema) -> String {
        let mut facts = format!("{} tables.", schema.tables.len());
        for table in &schema.tables {
            let _ = write!(facts, " {0} columns, {0} colonnes.", table.columns.len());
            if !self.hides_values() {
                let ranges = table
                    .columns
                    .iter()
                    .flat_map(|column| &column.range)
                    .map(|(first, last)| format!(" {first} to {last}."));
                facts.extend(
                    table
                        .rows
                        .map(|rows| format!(" {rows} rows, {rows} lignes."))
                        .into_iter()
                        .chain(ranges),
                );
            }
        }
        facts
    }

    /// A value to build an example on.
    pub fn sample(self, table: &TableSchema, column: &Column, row: usize) -> Option<String> {
        let position = table
            .columns
            .iter()
            .position(|described| described.column == *column)?;
        let value = table
            .samples
            .get(row)
            .or(table.samples.first())?
            .get(position)?
            .as_str()?;
        (!self.hides_values() && value.len() <= SAMPLE_CELL_BYTES).then(|| value.into())
    }

    /// The stored spelling of something that the person named.
    pub fn spelling(self, stored: &StoredValue) -> Option<String> {
        (!self.hides_values()).then(|| {
            format!(
                "{} = {}",
                identifier(&stored.column),
                literal(&stored.value)
            )
        })
    }

    /// A saved query may hold a stored spelling that was put in its place.
    pub fn example(self, saved: &SavedQuestion, schema: &Schema) -> Example {
        let sql = if self.hides_values() {
            Statement::read(&saved.sql, schema).masked
        } else {
            saved.sql.clone()
        };
        Example {
            question: saved.question.clone(),
            sql: clip(&sql, EXAMPLE_BYTES).into(),
        }
    }

    /// An answer written while values were allowed may hold some.
    pub fn may_recall(self, turn: &Turn) -> bool {
        !self.hides_values() || turn.privacy == Privacy::Schema
    }

    pub fn earlier_answer(self, turn: &Turn) -> &str {
        if self.may_recall(turn) {
            &turn.answer.as_written
        } else {
            "(answered from the data)"
        }
    }

    pub fn error(self, error: &QueryError) -> String {
        if self.hides_values() && error.kind == QueryErrorKind::Failed {
            let advice = "The details would quote stored values. Check casts and formats; TRY_CAST gives NULL instead of failing.";
            return format!("Error: {} while reading the rows. {advice}", error.class());
        }
        // What follows repeats the query.
        format!(
            "Error: {}",
            clip(
                error.message.split("\n\nLINE ").next().unwrap_or_default(),
                ERROR_BYTES
            )
        )
    }

    /// A traceback can quote any value.
    pub fn fault(self, fault: &Fault) -> String {
        format!(
            "Error: {}",
            clip(
                if self.hides_values() {
                    &fault.redacted
                } else {
                    &fault.message
                },
                TRACEBACK_BYTES
            )
        )
    }

    pub fn printed(self, text: &str) -> Option<String> {
        (!self.hides_values() && !text.trim().is_empty())
            .then(|| format!("Printed, and not to be cited:\n{}", clip(text, ERROR_BYTES)))
    }

    pub fn result(self, outcome: &Outcome, layout: Layout) -> Told {
        let step = &outcome.step;
        let misses = outcome
            .misses
            .iter()
            .filter(|_| !self.hides_values())
            .map(|miss| format!("\n{}", describe_miss(miss)));
        let misses = clip(&misses.collect::<String>(), layout.max_bytes / 2).into_owned();
        if step.nothing_matched {
            let text = format!(
                "No rows: nothing matched. That is missing data, not a value of zero.{misses}"
            );
            Told {
                text,
                rows: 0,
                is_excerpt: false,
            }
        } else if self.hides_values() {
            Told {
                text: references(outcome, layout),
                rows: 0,
                is_excerpt: false,
            }
        } else {
            let told = rows(
                &step.table,
                Layout {
                    max_bytes: layout.max_bytes - misses.len(),
                    ..layout
                },
            );
            Told {
                text: told.text + &misses,
                ..told
            }
        }
    }
}

fn comment(parts: impl Iterator<Item = String>, separator: &str) -> String {
    let text = one_line(&parts.collect::<Vec<_>>().join(separator));
    if text.is_empty() {
        text
    } else {
        format!(" -- {text}")
    }
}

fn describe_miss(miss: &Miss) -> String {
    match miss {
        Miss::Value {
            column,
            written,
            elsewhere,
            ..
        } if !elsewhere.is_empty() => {
            let StoredValue {
                table,
                column: holder,
                value,
            } = &elsewhere[0];
            format!(
                "No row has {column} = {}, but {table}.{holder} holds {}.",
                literal(written),
                literal(value)
            )
        }
        Miss::Value {
            column,
            written,
            nearest,
            ..
        } => {
            let nearest: Vec<_> = nearest.iter().map(|value| literal(value)).collect();
            format!(
                "No row has {column} = {}. The nearest values are {}.",
                literal(written),
                nearest.join(", ")
            )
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

fn rows(table: &Table, layout: Layout) -> Told {
    let mut is_excerpt = false;
    let mut lines = Vec::new();
    let names = || table.columns.iter().map(|column| clip(&column.name, 100));
    let header = layout.spelled_out.is_none().then(|| {
        clip(
            &json!(names().collect::<Vec<_>>()).to_string(),
            layout.max_bytes / 2,
        )
        .into_owned()
    });
    let mut room = layout.max_bytes - header.as_ref().map_or(0, String::len).min(layout.max_bytes);
    for row in table.rows.iter().take(layout.max_rows) {
        is_excerpt |= row
            .iter()
            .any(|cell| cell_text(cell).len() > RESULT_CELL_BYTES);
        let cells = row.iter().zip(&table.columns);
        let line = match layout.spelled_out {
            None => cells
                .map(|(cell, _)| shortened(cell))
                .collect::<Value>()
                .to_string(),
            Some(language) => {
                let spelled = |(cell, column)| {
                    pair(
                        column,
                        &clip(&numbers::cell(cell, column, language), RESULT_CELL_BYTES),
                        layout,
                    )
                };
                cells.map(spelled).collect::<Vec<_>>().join(", ")
            }
        };
        if line.len() > room && !lines.is_empty() {
            break;
        }
        is_excerpt |= line.len() > room;
        lines.push(clip(&line, room).into_owned());
        room = room.saturating_sub(line.len() + 1);
    }

    let (shown, count) = (lines.len(), table.rows.len());
    let cautions = [
        table.truncated.then(|| {
            format!(
                "The result was cut at {count} rows: there are more. Use count(*) to know how many."
            )
        }),
        table
            .limit_reached
            .then(|| format!("LIMIT {count} was reached, so {count} is not a total.")),
        (shown < count).then(|| {
            format!("This is an excerpt: {shown} of {count} rows. The user sees the table.")
        }),
        is_excerpt.then(|| "Long values were cut, at the mark ….".into()),
    ];
    let text = header
        .into_iter()
        .chain(lines)
        .chain(cautions.into_iter().flatten())
        .collect::<Vec<_>>()
        .join("\n");
    Told {
        text,
        rows: shown,
        is_excerpt: is_excerpt || shown < count,
    }
}

fn shortened(cell: &Value) -> Value {
    match (cell.as_f64().filter(|_| cell.is_f64()), cell_text(cell)) {
        // Ten digits are more than any sentence needs, and the rest costs tokens.
        (Some(number), _) if number.abs() < 1e8 => format!("{number:.9e}")
            .parse::<f64>()
            .map_or_else(|_| cell.clone(), Value::from),
        (_, text) if text.len() > RESULT_CELL_BYTES => clip(&text, RESULT_CELL_BYTES).into(),
        _ => cell.clone(),
    }
}

/// `name = value`, with the unit of the stored column that the name mentions.
fn pair(column: &Column, value: &str, Layout { schema, notes, .. }: Layout) -> String {
    let name = column.name.replace("count_star()", "count");
    let is_mentioned = |stored: &Column| {
        name.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .any(|word| word == stored.name)
    };
    let unit = (schema
        .columns()
        .filter(|(_, stored)| is_mentioned(stored) && !name.contains("count")))
    .find_map(|(table, stored)| notes.column(&table.name, &stored.name)?.unit.as_deref());
    format!(
        "{} = {value} {}",
        clip(&name, 100),
        unit.unwrap_or_default()
    )
    .trim_end()
    .into()
}

/// A result without its values: whether it has one row or several, and how to refer to its cells.
fn references(
    Outcome {
        step, written_sql, ..
    }: &Outcome,
    layout: Layout,
) -> String {
    const MAX_COLUMNS: usize = 26;
    let is_single = step.table.rows.len() == 1;
    let cells = step
        .table
        .columns
        .iter()
        .take(MAX_COLUMNS)
        .enumerate()
        .map(|(index, column)| {
            let name = if is_known_name(&column.name, written_sql, layout.schema)
                && (step.code.is_none() || written_sql.contains(&column.name))
            {
                column.name.clone()
            } else {
                format!("column {}", index + 1)
            };
            pair(
                &Column {
                    name,
                    sql_type: String::new(),
                },
                &reference(layout.step, index, is_single.then_some(0)),
                layout,
            )
        });
    let cells = cells.collect::<Vec<_>>().join(", ");
    let text = match (is_single, layout.spelled_out) {
        (true, Some(_)) => cells,
        (false, Some(_)) => format!("Several rows: {cells}"),
        (true, None) => {
            format!("One row, hidden from you. Write these references where its values go: {cells}")
        }
        (false, None) => format!(
            "Several rows, hidden from you; the user sees the table. Each of these lists a whole column: {cells}. \
             For one cell, add its row: {} is the first.",
            reference(layout.step, 0, Some(0))
        ),
    };
    clip(&text, layout.max_bytes).into()
}

/// A pivot, an ENUM or a substitution turns stored values into column names. A name is safe if the schema has it, or
/// if the model wrote its words, in that order.
fn is_known_name(name: &str, written_sql: &str, schema: &Schema) -> bool {
    let (words, written) = (
        folded_words(&name.replace("count_star", "count")),
        folded_words(written_sql),
    );
    let is_written = !words.is_empty() && written.windows(words.len()).any(|run| run == words);
    let is_verbatim = name.contains('(') || written_sql.contains(name);
    schema.columns().any(|(_, column)| column.name == name)
        || (is_written && is_verbatim && !name.contains('\''))
}
