//! What is worked out once about a data set, and the reading of a message against it.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use jiff::civil::Date;
use parking_lot::Mutex;

use super::disclosure::{Disclosure, Samples};
use super::linking::{Vocabulary, most_similar};
use super::table_search::{TableSearch, column_stems};
use crate::agent::view::View;
use crate::domain::text::folded_words;
use crate::domain::{Example, Notes, Origin, SavedQuestion, Schema, TableSchema};
use crate::language::lexicon::WordList;
use crate::language::mentions::overlap;
use crate::language::periods::{Period, periods};
use crate::language::stemming::{Stems, stems};
use crate::source::Source;
use crate::source::values::{ValueIndex, ValueMention};
use crate::sql::Dialect;
use crate::verify::audit::{Definition, Facts};
use crate::verify::claims::Sources;

/// Past this many, the stems of examples are worked out anew.
const MAX_REMEMBERED_EXAMPLES: usize = 20_000;

pub struct Knowledge {
    pub schema: Arc<Schema>,
    pub dialect: &'static Dialect,
    pub notes: Arc<Notes>,
    pub values: Arc<ValueIndex>,
    pub facts: Facts,
    pub definitions: Vec<Definition>,
    pub vocabulary: Vocabulary,
    /// The figures that the model is told without a query.
    pub figures_in_prompt: Sources,
    pub disclosure: Disclosure,
    /// By the question of an example, whether from the notes or saved by someone.
    example_stems: Mutex<HashMap<String, Arc<Stems>>>,
    table_search: TableSearch,
}

/// A message, with the stored values and the periods that it names.
pub struct Linked<'a> {
    pub text: &'a str,
    pub values: Vec<ValueMention>,
    pub periods: Vec<Period>,
}

impl Linked<'_> {
    /// The text with spaces in place of its values and periods, so that offsets still hold.
    pub fn rest(&self) -> String {
        let values = self.values.iter().map(|value| &value.range);
        let periods = self.periods.iter().map(|period| &period.range);
        let mut rest = self.text.to_owned();
        for range in values.chain(periods) {
            rest.replace_range(range.clone(), &" ".repeat(range.len()));
        }
        rest
    }
}

impl Knowledge {
    pub async fn gather(source: &dyn Source, notes: Arc<Notes>, disclosure: Disclosure) -> Self {
        let schema = source.schema().clone();
        Self {
            dialect: source.dialect(),
            values: Arc::new(ValueIndex::build(source).await),
            facts: Facts::default(),
            definitions: Definition::all(&notes, &schema, source.dialect()),
            vocabulary: Vocabulary::new(&schema, &notes),
            figures_in_prompt: figures_in_prompt(&schema, &notes, disclosure),
            table_search: TableSearch::new(&schema, &notes),
            example_stems: Mutex::default(),
            schema,
            notes,
            disclosure,
        }
    }

    pub fn link<'a>(&self, text: &'a str, today: Date) -> Linked<'a> {
        let periods = periods(text, today);
        let mut values = self
            .values
            .mentions(text, &|word| self.vocabulary.knows(word));
        values.retain(|value| {
            !periods
                .iter()
                .any(|period| overlap(&period.range, &value.range))
        });
        Linked {
            text,
            values,
            periods,
        }
    }

    pub fn is_about_data(&self, message: &Linked) -> bool {
        if !message.values.is_empty() || !message.periods.is_empty() {
            return true;
        }
        let words = folded_words(message.text);
        words
            .iter()
            .any(|word| self.vocabulary.knows(word) || WordList::AsksQuantity.contains(word))
    }

    /// The closest comes last. Values are not compared, since it is the kind of question that counts.
    pub fn similar_examples(
        &self,
        message: &Linked,
        saved: &[SavedQuestion],
        count: usize,
    ) -> Vec<Example> {
        let in_notes = &self.notes.examples;
        let questions = in_notes.iter().map(|example| &example.question);
        let questions = questions.chain(saved.iter().map(|saved| &saved.question));
        let wanted = stems(&message.rest());
        // Linking a question takes words away and adds none, so this spares a greeting that work.
        let has_no_word_in_common = |question: &String| stems(question).is_disjoint(&wanted);
        if questions.clone().all(has_no_word_in_common) {
            return Vec::new();
        }
        let all_stems: Vec<_> = questions
            .map(|question| self.stems_of_example(question))
            .collect();
        let all_stems: Vec<&Stems> = all_stems.iter().map(Arc::as_ref).collect();
        let examples = |position: usize| match position.checked_sub(in_notes.len()) {
            None => vec![in_notes[position].clone()],
            Some(index) => self.disclosure.examples(&saved[index], &self.schema),
        };
        most_similar(&all_stems, &wanted, count)
            .into_iter()
            .flat_map(examples)
            .collect()
    }

    fn stems_of_example(&self, question: &str) -> Arc<Stems> {
        if let Some(known) = self.example_stems.lock().get(question) {
            return known.clone();
        }
        let found = Arc::new(stems(&self.link(question, Date::default()).rest()));
        let mut remembered = self.example_stems.lock();
        if remembered.len() >= MAX_REMEMBERED_EXAMPLES {
            remembered.clear();
        }
        remembered.insert(question.into(), found.clone());
        found
    }

    /// The tables that share words with a text, the best first.
    pub fn tables_about(&self, text: &str) -> Vec<&TableSchema> {
        let positions = self.table_search.search(text).into_iter();
        positions
            .map(|position| &self.schema.tables[position])
            .collect()
    }

    pub fn table_definition(&self, table: &TableSchema, samples: Samples) -> String {
        self.disclosure
            .table(table, &self.schema, &self.notes, samples)
    }

    /// The columns of the flat view, with their values if there is room. `None` if they do not fit.
    pub fn describe_view(&self, view: &View, max_bytes: usize) -> Option<String> {
        let describe = |samples| {
            self.disclosure
                .view(view, &self.notes, &self.values, samples)
        };
        [Samples::Included, Samples::Omitted]
            .into_iter()
            .map(describe)
            .find(|text| text.len() <= max_bytes)
    }

    /// Describes a table in about `max_bytes`. If it is too wide for that, the columns that have
    /// the `wanted` stems are kept first.
    pub fn describe(
        &self,
        table: &TableSchema,
        wanted: &BTreeSet<String>,
        max_bytes: usize,
    ) -> String {
        let with_samples = self.table_definition(table, Samples::Included);
        if with_samples.len() <= max_bytes {
            return with_samples;
        }
        let without_samples = self.table_definition(table, Samples::Omitted);
        if without_samples.len() <= max_bytes {
            return without_samples;
        }

        let mut shortened = table.clone();
        shortened.columns.sort_by_cached_key(|described| {
            let stems = column_stems(&self.notes, table, &described.column.name);
            Reverse(stems.intersection(wanted).count())
        });
        let columns_that_fit = table.columns.len() * max_bytes / without_samples.len();
        shortened.columns.truncate(columns_that_fit.max(1));
        format!(
            "{}\n-- {} more columns: describe this table alone, with a search.",
            self.table_definition(&shortened, Samples::Omitted),
            table.columns.len() - shortened.columns.len()
        )
    }
}

fn figures_in_prompt(schema: &Schema, notes: &Notes, disclosure: Disclosure) -> Sources {
    let mut sources = Sources::default();
    for statement in notes.statements() {
        sources.add_text(statement, Origin::Notes);
    }
    for (_, column) in schema.columns() {
        sources.add_text(&column.name, Origin::Notes);
    }
    sources.add_text(&disclosure.stated_facts(schema), Origin::Notes);
    // The numbers of a definition are conditions, not facts.
    let formulas = notes.metrics.values().map(|metric| &metric.sql);
    for meaning in notes.glossary.values().chain(formulas) {
        sources.add_text(meaning, Origin::Filter);
    }
    sources
}
