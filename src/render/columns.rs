//! Headings, titles and descriptions for columns.

use super::Translator;
use crate::domain::text::folded_words;
use crate::domain::{ColumnSchema, Heading, Notes, Step};

/// Words that share this many first letters are taken as forms of one word.
const STEM_LETTERS: usize = 5;

impl Translator {
    /// The heading of a result's column in a table. A name that needs no explaining stays as it is.
    pub fn heading(self, step: &Step, column: usize) -> String {
        let Heading {
            subject, function, ..
        } = step.headings.get(column).cloned().unwrap_or_default();
        let subject = subject.map(|subject| self.wording(&subject));
        let Some(function) = function else {
            return subject.unwrap_or_else(|| step.table.columns[column].name.clone());
        };

        let function_name = self.get(&format!("function-{function}"));
        let Some(subject) = subject else {
            return readable(&function_name);
        };
        // "Year" is a better heading than "Date, year".
        if function.is_date_part() {
            readable(&function_name)
        } else if mentions(&subject, &function_name) {
            // "Average temperature, average" would repeat itself.
            readable(&subject)
        } else {
            format!("{}, {function_name}", readable(&subject))
        }
    }

    /// The heading of a result's column, always in words.
    pub fn name(self, step: &Step, column: usize) -> String {
        readable(&self.heading(step, column))
    }

    /// The title of a result's column in a chart. It is always in words, and includes the unit.
    pub fn title(self, step: &Step, column: usize) -> String {
        let title = self.name(step, column);
        match step.unit(column) {
            Some(unit) => format!("{title} ({unit})"),
            None => title,
        }
    }

    /// What the notes say about a table's column, and the dates that it spans.
    pub fn column_description(self, table: &str, column: &ColumnSchema, notes: &Notes) -> String {
        let mut parts = Vec::new();
        if let Some(column_notes) = notes.column(table, &column.column.name)
            && let Some(description) = &column_notes.description
        {
            parts.push(self.wording(description));
        }
        if let Some((first, last)) = &column.range {
            let dates = [("first", first.into()), ("last", last.into())];
            parts.push(self.with("date-range", dates));
        }
        parts.join(", ")
    }
}

/// Whether the text has some form of the word.
fn mentions(text: &str, word: &str) -> bool {
    let stem = |word: &str| word.chars().take(STEM_LETTERS).collect::<String>();
    let wanted = stem(&folded_words(word).concat());
    folded_words(text).iter().any(|word| stem(word) == wanted)
}

/// Turns `total_sales` into `Total sales`.
fn readable(name: &str) -> String {
    let spaced = name.replace('_', " ");
    let mut letters = spaced.chars();
    match letters.next() {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => String::new(),
    }
}
