//! What is worked out once about a data set, and the reading of a message against it.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::civil::Date;

use super::disclosure::Disclosure;
use super::linking::{ValueIndex, ValueMention, Vocabulary, stems};
use crate::domain::text::{folded_words, is_among};
use crate::domain::{Example, Language, Notes, Origin, SavedQuestion, Schema, TableSchema};
use crate::language::periods::{Period, periods};
use crate::source::Source;
use crate::sql::Dialect;
use crate::verify::claims::Sources;

pub struct Knowledge {
    pub schema: Arc<Schema>,
    pub dialect: &'static Dialect,
    pub notes: Arc<Notes>,
    pub values: ValueIndex,
    pub vocabulary: Vocabulary,
    /// The figures that the model is told without a query.
    pub stated: Sources,
    pub disclosure: Disclosure,
    examples: Vec<(Example, BTreeSet<String>)>,
    /// For each table, the stems of its name, and those of its columns and descriptions too.
    table_stems: Vec<[BTreeSet<String>; 2]>,
}

/// A message, with the stored values and the periods that it names.
pub struct Linked<'a> {
    pub text: &'a str,
    pub values: Vec<ValueMention>,
    pub periods: Vec<Period>,
}

impl Linked<'_> {
    /// What the message says besides them.
    pub fn rest(&self) -> String {
        let mut rest = self.text.to_owned();
        for range in self
            .values
            .iter()
            .map(|value| &value.range)
            .chain(self.periods.iter().map(|period| &period.range))
        {
            rest.replace_range(range.clone(), &" ".repeat(range.len()));
        }
        rest
    }
}

impl Knowledge {
    pub async fn gather(source: &dyn Source, notes: Arc<Notes>, disclosure: Disclosure) -> Self {
        let schema = source.schema().clone();
        let mut stated = Sources::default();
        let names = schema.columns().map(|(_, column)| column.name.as_str());
        for text in notes
            .statements()
            .into_iter()
            .chain(names)
            .chain([disclosure.stated_facts(&schema).as_str()])
        {
            stated.add_text(text, Origin::Notes);
        }
        notes
            .glossary
            .values()
            .for_each(|meaning| stated.add_text(meaning, Origin::Filter));
        let (values, vocabulary) = (
            ValueIndex::build(source).await,
            Vocabulary::new(&schema, &notes),
        );
        let table_stems = |table: &TableSchema| {
            let mut all = stems(&described(&notes, table, None));
            all.extend(
                table
                    .columns
                    .iter()
                    .flat_map(|one| stems(&described(&notes, table, Some(&one.column.name)))),
            );
            [stems(&parted(&table.name)), all]
        };
        let table_stems = schema.tables.iter().map(table_stems).collect();
        let mut knowledge = Self {
            schema,
            dialect: source.dialect(),
            notes,
            values,
            vocabulary,
            stated,
            disclosure,
            examples: Vec::new(),
            table_stems,
        };
        knowledge.examples = knowledge
            .notes
            .examples
            .iter()
            .map(|example| knowledge.with_stems(example.clone()))
            .collect();
        knowledge
    }

    pub fn link<'a>(&self, text: &'a str, today: Date) -> Linked<'a> {
        let periods = periods(text, today);
        let mut values = self
            .values
            .mentions(text, &|word| self.vocabulary.knows(word));
        values.retain(|value| {
            !periods
                .iter()
                .any(|period| crate::language::mentions::overlap(&period.range, &value.range))
        });
        Linked {
            text,
            values,
            periods,
        }
    }

    /// The closest last. Values are left out of the comparison: it is the kind of question that matters.
    pub fn similar_examples(
        &self,
        message: &Linked,
        saved: &[SavedQuestion],
        count: usize,
    ) -> Vec<Example> {
        let saved = saved
            .iter()
            .map(|saved| self.with_stems(self.disclosure.example(saved, &self.schema)));
        let examples: Vec<_> = self.examples.iter().cloned().chain(saved).collect();
        Vocabulary::similar(&examples, &stems(&message.rest()), count)
            .into_iter()
            .cloned()
            .collect()
    }

    fn with_stems(&self, example: Example) -> (Example, BTreeSet<String>) {
        let stems = stems(&self.link(&example.question, Date::default()).rest());
        (example, stems)
    }

    /// The tables that share words with a text, the best first.
    pub fn tables_about(&self, text: &str) -> Vec<&TableSchema> {
        let (asked, words) = (stems(&parted(text)), folded_words(text));
        let holders = |stem: &String| {
            self.table_stems
                .iter()
                .filter(|[_, all]| all.contains(stem))
                .count()
        };
        let weights: Vec<_> = asked
            .iter()
            .take(50)
            .map(|stem| (stem, 1.0 / (1.0 + holders(stem) as f64).sqrt()))
            .collect();
        let score = |table: &TableSchema, [named, all]: &[BTreeSet<String>; 2]| {
            let sum = |stems: &BTreeSet<String>| {
                weights
                    .iter()
                    .filter(|(stem, _)| stems.contains(*stem))
                    .map(|(_, weight)| weight)
                    .sum::<f64>()
            };
            // Stems drop numbers and endings, which may be all that tells two tables apart.
            let name = folded_words(&table.name);
            let is_spelled = words
                .iter()
                .all(|word| name.iter().any(|part| part.contains(word.as_str())))
                && !words.is_empty();
            let is_named = !name.is_empty() && name.iter().all(|word| words.contains(word));
            sum(all)
                + 2.0 * sum(named) / named.len().max(1) as f64
                + f64::from(u8::from(is_spelled) + 3 * u8::from(is_named))
        };
        let mut scored: Vec<_> = self
            .schema
            .tables
            .iter()
            .zip(&self.table_stems)
            .map(|(table, stems)| (score(table, stems), table))
            .collect();
        scored.retain(|(score, _)| *score > 0.0);
        scored.sort_by(|one, other| other.0.total_cmp(&one.0));
        scored.into_iter().map(|(_, table)| table).collect()
    }

    /// A table in about `max_bytes`. If it is too wide for that, the columns that are `wanted` are kept first.
    pub fn describe(
        &self,
        table: &TableSchema,
        wanted: &BTreeSet<String>,
        max_bytes: usize,
    ) -> String {
        let whole = [true, false]
            .map(|with_samples| self.disclosure.table(table, &self.notes, with_samples));
        if let Some(text) = whole.iter().find(|text| text.len() <= max_bytes) {
            return text.clone();
        }
        let mut columns = table.columns.clone();
        columns.sort_by_cached_key(|one| {
            std::cmp::Reverse(
                stems(&described(&self.notes, table, Some(&one.column.name)))
                    .intersection(wanted)
                    .count(),
            )
        });
        columns.truncate((columns.len() * max_bytes / whole[1].len()).max(1));
        let left = table.columns.len() - columns.len();
        let text = self.disclosure.table(
            &TableSchema {
                columns,
                ..table.clone()
            },
            &self.notes,
            false,
        );
        format!("{text}\n-- {left} more columns: describe this table alone, with a search.")
    }

    pub fn is_about_data(&self, message: &Linked) -> bool {
        let names_something = !message.values.is_empty() || !message.periods.is_empty();
        names_something
            || folded_words(message.text)
                .iter()
                .any(|word| self.vocabulary.knows(word) || is_among(word, "combien many much"))
    }
}

/// The name of a table or of one of its columns, and what the notes say of it.
fn described(notes: &Notes, table: &TableSchema, column: Option<&str>) -> String {
    let description = match column {
        Some(column) => notes
            .column(&table.name, column)
            .and_then(|notes| notes.description.as_ref()),
        None => notes
            .table(&table.name)
            .and_then(|notes| notes.description.as_ref()),
    };
    let texts = description
        .into_iter()
        .flat_map(|text| [text.text(Language::French), text.text(Language::English)]);
    texts
        .chain([parted(column.unwrap_or(&table.name)).as_str()])
        .collect::<Vec<_>>()
        .join(" ")
}

/// `InvoiceLine` as two words.
fn parted(name: &str) -> String {
    let mut text = String::new();
    for letter in name.chars() {
        text.extend((letter.is_uppercase() && text.ends_with(char::is_lowercase)).then_some(' '));
        text.push(letter);
    }
    text
}
