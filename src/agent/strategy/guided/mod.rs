//! The strategy for a small model. It gets worked examples and hints, and writes short queries on one flat view of the
//! data, as text. On Causette's own engine, a grammar made for each question keeps those queries valid.
//!
//! Such a model answers the last thing that it read. So every message to it ends with the question,
//! or with what to do next.

mod gbnf;
mod grammar;
mod numbers;
mod preamble;
mod reading;
mod text_calls;
mod uncertainty;
mod wording;

use std::sync::Arc;

use self::preamble::Preamble;
use self::reading::{Asked, Reading};
use self::text_calls::TextCalls;
use super::safeguards::Safeguards;
use super::{Brief, Opening, Setup, Strategy};
use crate::agent::context::disclosure::RowFormat;
use crate::agent::context::history::Exchange;
use crate::agent::context::prompt::{Prompt, SchemaSection, system_prompt};
use crate::agent::context::restating;
use crate::agent::context::turn::TurnContext;
use crate::agent::context::window::Window;
use crate::agent::view::{Unanswerable, View};
use crate::domain::{Answer, Example, Language, Step, Uncertainty};
use crate::language::intent;
use crate::model::{Message, Model, Reply};

const SIMILAR_EXAMPLES: usize = 2;

pub struct Guided {
    view: Arc<View>,
    prompt: Prompt,
    safeguards: Safeguards,
    /// The grammar needs the model to know every column.
    uses_grammar: bool,
    /// How many of the notes' examples, from the first, are in the preamble.
    examples_in_preamble: usize,
}

impl Guided {
    pub fn new(setup: &Setup, view: Arc<View>) -> Self {
        let knowledge = setup.knowledge;
        let max_bytes = setup.schema_bytes();
        let schema = match knowledge.describe_view(&view, max_bytes) {
            Some(columns) => SchemaSection::whole(columns),
            None => SchemaSection::new(knowledge, max_bytes),
        };
        let uses_grammar = setup.profile.takes_grammar && schema.is_whole();
        let preamble = Preamble::new(
            knowledge,
            &view,
            uses_grammar,
            Window::of(setup.profile).example_bytes(),
        );
        Self {
            prompt: Prompt {
                system: system_prompt(
                    knowledge,
                    &preamble::instructions(&view, knowledge.disclosure),
                    &schema,
                ),
                preamble: preamble.messages,
                tools: setup.tools(&schema),
                likely_tables_bytes: schema.likely_tables_bytes,
            },
            safeguards: Safeguards {
                repairs_queries: true,
                shows_table_when_stuck: true,
                states_result: true,
                ..Safeguards::for_model(setup.profile)
            },
            uses_grammar,
            examples_in_preamble: preamble.examples_from_notes,
            view,
        }
    }

    /// Reading an example takes a small model a second, so those of the preamble are not given again.
    fn similar_examples(&self, turn: &TurnContext) -> Vec<Example> {
        let question = turn.link(&turn.whole_question);
        let mut examples =
            turn.knowledge
                .similar_examples(&question, turn.question.saved, SIMILAR_EXAMPLES);
        let already_shown = &turn.knowledge.notes.examples[..self.examples_in_preamble];
        examples.retain(|example| already_shown.iter().all(|shown| shown.sql != example.sql));
        examples
    }
}

impl Strategy for Guided {
    fn prompt(&self) -> &Prompt {
        &self.prompt
    }

    fn safeguards(&self) -> &Safeguards {
        &self.safeguards
    }

    fn adapt<'a>(&'a self, model: &'a dyn Model) -> Box<dyn Model + 'a> {
        Box::new(TextCalls(model))
    }

    fn brief(&self, turn: &TurnContext) -> Brief {
        let follow_up = restating::follow_up(turn);
        let whole = follow_up
            .as_ref()
            .map_or(turn.question.text, |found| &found.whole_question);
        let earlier = follow_up.as_ref().and_then(|found| found.earlier.as_ref());
        let asked = Asked {
            message: turn.question.text,
            whole,
            earlier: earlier.map(String::as_str),
            previous: follow_up.as_ref().map(|found| found.previous),
            today: turn.question.today,
        };
        let reading = Reading::of(turn.knowledge, &self.view, asked);
        let question = match earlier {
            Some(_) if reading.only_filters => wording::with_hints(
                &whole.replace(" ?", ",").replace('?', ","),
                &reading,
                self.uses_grammar,
            ),
            Some(earlier) => format!(
                "Before: {earlier}\n{}",
                wording::with_hints(asked.message, &reading, self.uses_grammar)
            ),
            None => wording::with_hints(whole, &reading, self.uses_grammar),
        };
        let is_about_data = follow_up.is_some() || turn.knowledge.is_about_data(&turn.link(whole));
        Brief {
            grammar: self
                .uses_grammar
                .then(|| grammar::grammar(&self.view, &reading, is_about_data)),
            later_grammar: self.uses_grammar.then(grammar::after_a_step),
            is_about_data,
            wishes: reading.wishes,
            inherited_doubt: asked
                .previous
                .filter(|_| reading.only_filters)
                .and_then(uncertainty::of_turn),
            restated: follow_up.map(|found| found.whole_question),
            question,
        }
    }

    fn opening(&self, turn: &TurnContext, history: &[Exchange]) -> Opening {
        let mut messages = self.prompt.preamble.clone();
        let mut history: Vec<_> = history.iter().collect();
        let is_about_data = turn.brief.is_about_data;
        // A small model imitates the latest messages, and the history answers with no query.
        if is_about_data || !intent::is_personal(turn.question.text) {
            history.retain(|exchange| exchange.is_personal && !exchange.has_query);
        }
        messages.extend(history.iter().flat_map(|exchange| exchange.messages()));
        if is_about_data {
            for example in self.similar_examples(turn) {
                messages.extend(preamble::worked_example(
                    turn.knowledge,
                    &self.view,
                    &example,
                    self.uses_grammar,
                ));
            }
        }

        let mut paragraphs = self
            .prompt
            .likely_tables(turn.knowledge, &turn.whole_question);
        paragraphs.push(turn.brief.question.clone());
        let mut text = paragraphs.join("\n\n");
        if intent::depends_on_today(&turn.whole_question) {
            text += &format!("\n(Today is {}.)", turn.question.today);
        }
        messages.push(Message::User(text));
        Opening {
            messages,
            remembered_turns: history.len(),
        }
    }

    fn real_sql(&self, turn: &TurnContext, sql: &str) -> Result<Option<String>, Unanswerable> {
        self.view.real_sql(sql, turn.brief.wishes)
    }

    fn uncertainty(&self, turn: &TurnContext, reply: &Reply) -> Option<Uncertainty> {
        let sql = text_calls::argument(reply.message.calls.first()?, "sql")?;
        uncertainty::of(&self.view, &turn.brief, &sql, &reply.forks)
            .or(turn.brief.inherited_doubt)
            .filter(|_| self.uses_grammar)
    }

    fn row_format(&self, turn: &TurnContext) -> RowFormat {
        RowFormat::SpelledOut(turn.language.unwrap_or_default())
    }

    fn tool_message(&self, turn: &TurnContext, step: &Step, text: String) -> String {
        if step.is_lookup() {
            format!("{text}\nNow go on with this:\n{}", turn.brief.question)
        } else if step.error.is_some() {
            let advice = self.view.advice(&text);
            self.error_message(turn, text + &advice)
        } else {
            wording::result_message(&text, turn.language)
        }
    }

    fn recount(&self, messages: &mut Vec<Message>, sql: String, result: String) {
        messages.extend([Message::assistant(sql), Message::User(result)]);
    }

    fn error_message(&self, turn: &TurnContext, error: String) -> String {
        format!("{error}\nTry another query.\n{}", turn.brief.question)
    }

    fn objection_message(&self, turn: &TurnContext, _explanation: String) -> String {
        format!("Write a query for this.\n{}", turn.brief.question)
    }

    fn polish(&self, turn: &TurnContext, mut answer: Answer) -> Answer {
        if turn.language == Some(Language::French) {
            numbers::write_in_french(&mut answer);
        }
        answer
    }
}
