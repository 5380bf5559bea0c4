//! What a small model reads before every question: instructions, the columns of the view, and worked examples.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;

use super::reading::{Asked, Reading};
use super::wording::{result_message, with_hints};
use crate::agent::context::disclosure::Disclosure;
use crate::agent::context::knowledge::Knowledge;
use crate::agent::strategy::text_forms::query_call;
use crate::agent::view::{Field, View, name_words};
use crate::domain::{Column, Example, Language};
use crate::language::lexicon::WordList;
use crate::language::outline::Outline;
use crate::model::Message;

/// Its examples are about bicycles for hire, so that none can be mistaken for the real data.
const INSTRUCTIONS: &str = include_str!("instructions.txt");
/// Examples are read as if on this day, so that the prompt does not change with the date.
const EXAMPLE_DAY: Date = Date::constant(2000, 1, 1);

pub struct Preamble {
    pub messages: Vec<Message>,
    /// How many of the notes' examples fitted. With none, examples are derived from the schema.
    pub examples_from_notes: usize,
}

/// With one table, `*` has no table in front, in the examples as in earnest.
pub fn instructions(view: &View, disclosure: Disclosure) -> String {
    static TABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b(usagers|velos|locations)\.\*").expect("a valid pattern"));
    let text = INSTRUCTIONS.replace("FROM data", &format!("FROM {}", view.name));
    let mut paragraphs: Vec<_> = text.trim().split("\n\n").collect();
    let answers = example_answers(disclosure);
    paragraphs.extend([&answers, "Now for the real database."]);
    if !view.is_one_table() {
        return paragraphs.join("\n\n");
    }
    paragraphs.retain(|paragraph| !paragraph.contains("NOT EXISTS"));
    TABLE.replace_all(&paragraphs.join("\n\n"), "*").into()
}

impl Preamble {
    pub fn new(
        knowledge: &Knowledge,
        view: &View,
        has_grammar: bool,
        max_example_bytes: usize,
    ) -> Self {
        let from_notes = first_that_fit(&knowledge.notes.examples, max_example_bytes);
        let mut messages = Vec::new();
        for example in from_notes {
            messages.extend(worked_example(knowledge, view, example, has_grammar));
        }
        if from_notes.is_empty() {
            for example in derived_examples(knowledge, view) {
                messages.extend(worked_example(knowledge, view, &example, has_grammar));
            }
        }
        Self {
            messages,
            examples_from_notes: from_notes.len(),
        }
    }
}

/// A small model imitates what it read last, so that must be a few queries on the real columns.
fn derived_examples(knowledge: &Knowledge, view: &View) -> Vec<Example> {
    let outlines = Outline::of(&knowledge.schema);
    let fields = |outline: &Outline, columns: &[&Column]| -> Vec<Field> {
        let fields = columns.iter().filter_map(|column| {
            view.fields_named(&outline.table.name, &column.name)
                .first()
                .copied()
        });
        fields.filter(|&field| !view.is_identifier(field)).collect()
    };
    let measures: Vec<_> = outlines
        .iter()
        .flat_map(|outline| fields(outline, &outline.measures))
        .collect();
    let is_amount = |field: &&Field| {
        WordList::AmountColumn.contains_any(name_words(&view.column(**field).name))
    };
    let measure = measures.iter().find(is_amount).or(measures.first());
    let categories: Vec<_> = outlines
        .iter()
        .flat_map(|outline| fields(outline, &outline.categories))
        .collect();

    let words = |field: Field| name_words(&view.column(field).name).join(" ");
    let from = &view.name;
    let mut examples = Vec::new();
    let mut add = |question: String, sql: String| examples.push(Example { question, sql });
    if let Some((&measure, &category)) = measure.zip(categories.last()) {
        let (measure_sql, category_sql) = (view.field_sql(measure), view.field_sql(category));
        add(
            format!("Total de {} par {}", words(measure), words(category)),
            format!(
                "SELECT {category_sql}, sum({measure_sql}) FROM {from} GROUP BY {category_sql}"
            ),
        );
    }
    if let Some((&measure, &category)) = measures.last().zip(categories.first()) {
        add(
            format!(
                "Which {} has the lowest {}?",
                words(category),
                words(measure)
            ),
            format!(
                "SELECT {} FROM {from} ORDER BY {} ASC LIMIT 1",
                view.field_sql(category),
                view.field_sql(measure)
            ),
        );
    }
    if let Some(part) = view.parts.first() {
        let rows = if view.is_one_table() {
            "*".into()
        } else {
            format!("{}.*", view.part_sql(0))
        };
        add(
            format!("Combien de {} ?", part.name),
            format!("SELECT count({rows}) FROM {from}"),
        );
    }
    examples
}

fn first_that_fit(examples: &[Example], max_bytes: usize) -> &[Example] {
    let mut used = 0;
    for (index, example) in examples.iter().enumerate() {
        // A question's hints take about as much room as the question.
        used += 2 * example.question.len() + example.sql.len();
        if used > max_bytes {
            return &examples[..index];
        }
    }
    examples
}

/// A question, and the query that the model should reply with.
pub fn worked_example(
    knowledge: &Knowledge,
    view: &View,
    example: &Example,
    has_grammar: bool,
) -> [Message; 2] {
    let asked = Asked {
        message: &example.question,
        whole: &example.question,
        earlier: None,
        previous: None,
        today: EXAMPLE_DAY,
    };
    let sql = view
        .flat_sql(&example.sql)
        .unwrap_or_else(|| example.sql.clone());
    [
        Message::User(with_hints(
            &example.question,
            &Reading::of(knowledge, view, asked),
            has_grammar,
        )),
        Message::Assistant(query_call(String::new(), &sql)),
    ]
}

/// Shows how to turn a result into a sentence.
fn example_answers(disclosure: Disclosure) -> String {
    let (amount, town, count) = match disclosure.hides_values() {
        true => ("{{A1}}", "{{A1}}", "{{B1}}"),
        false => ("412,5", "Agen", "73"),
    };
    let example = |question: &str, result: &str, answer: &str| {
        format!(
            "Q: {question}\n{}\nA: {answer}",
            result_message(result, Some(Language::French))
        )
    };
    [
        example(
            "Combien avons-nous encaissé à Pau ?",
            &format!("sum(recette) = {amount} €"),
            &format!("Nous avons encaissé {amount} € à Pau."),
        ),
        example(
            "Quelle commune loue le moins souvent ?",
            &format!("commune = {town}, count = {count}"),
            &format!("C'est {town}, avec {count} locations."),
        ),
    ]
    .join("\n\n")
}
