//! The worked examples that a small model reads before every question.

use jiff::civil::Date;

use super::text_calls::query_call;
use super::wording::{result_message, with_hints};
use crate::agent::context::disclosure::Disclosure;
use crate::agent::context::examples;
use crate::agent::context::knowledge::Knowledge;
use crate::domain::{Example, Language};
use crate::model::Message;

/// Examples are read as if on this day, so that the prompt does not change with the date.
const EXAMPLE_DAY: Date = Date::constant(2000, 1, 1);

pub struct Preamble {
    pub messages: Vec<Message>,
    /// How many of the notes' examples fitted. With none, examples are derived from the schema.
    pub examples_from_notes: usize,
}

impl Preamble {
    pub fn new(knowledge: &Knowledge, max_example_bytes: usize) -> Self {
        let from_notes = first_that_fit(&knowledge.notes.examples, max_example_bytes);
        let examples = if from_notes.is_empty() {
            examples::derived(knowledge)
        } else {
            from_notes.to_vec()
        };
        let mut messages = example_answers(knowledge.disclosure);
        for example in &examples {
            messages.extend(worked_example(knowledge, example));
        }
        Self {
            messages,
            examples_from_notes: from_notes.len(),
        }
    }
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
pub fn worked_example(knowledge: &Knowledge, example: &Example) -> [Message; 2] {
    let question = knowledge.link(&example.question, EXAMPLE_DAY);
    [
        Message::User(with_hints(knowledge, &question)),
        Message::Assistant(query_call(String::new(), &example.sql)),
    ]
}

/// Shows how to turn a result into a sentence.
fn example_answers(disclosure: Disclosure) -> Vec<Message> {
    let mut price = "412,5";
    let mut count = "73";
    let mut ranking = "magasin = Pau, sum(ventes) = 871\nmagasin = Metz, sum(ventes) = 655";
    let mut shops = "Pau et Metz";
    if disclosure.hides_values() {
        price = "{{A1}}";
        count = "{{A1}}";
        ranking = "Several rows: magasin = {{A}}, sum(ventes) = {{B}}";
        shops = "{{A}}";
    }

    let mut messages = Vec::new();
    let mut add = |question: &str, result: &str, answer: &str| {
        messages.push(Message::User(result_message(
            question,
            result,
            Some(Language::French),
        )));
        messages.push(Message::assistant(answer));
    };
    add(
        "Quel est le prix moyen à Metz ?",
        &format!("avg(prix) = {price} €"),
        &format!("Le prix moyen à Metz est de {price} €."),
    );
    add(
        "Combien de colis livrés à Pau ?",
        &format!("count = {count}"),
        &format!("Il y a eu {count} colis livrés à Pau."),
    );
    add(
        "Quels sont les meilleurs magasins ?",
        ranking,
        &format!("Les meilleurs magasins sont {shops}."),
    );
    add(
        "Quel est le stock à Agen ?",
        "No rows: nothing matched.",
        "Je n'ai aucune donnée pour cette question.",
    );
    messages
}

/// Shows how to reply with no query. It comes only before a message that is not about the data.
pub fn small_talk() -> [Message; 6] {
    [
        Message::User("Salut !".into()),
        Message::assistant("Bonjour ! Que voulez-vous savoir ?"),
        Message::User("Je prépare une réunion.".into()),
        Message::assistant("C'est noté."),
        Message::User("Qu'est-ce que je prépare ?".into()),
        Message::assistant("Vous préparez une réunion."),
    ]
}
