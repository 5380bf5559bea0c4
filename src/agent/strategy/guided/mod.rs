//! `--tool-calls text`: a small model gets worked examples and hints, and writes its calls as text.
//!
//! Such a model answers the last thing that it read. So every message to it ends with the question,
//! or with what to do next.

mod numbers;
mod preamble;
mod restating;
mod text_calls;
mod text_forms;
mod wording;

use async_trait::async_trait;

use self::preamble::Preamble;
use self::text_calls::TextCalls;
use super::safeguards::Safeguards;
use super::{Opening, Setup, Strategy};
use crate::agent::context::disclosure::RowFormat;
use crate::agent::context::history::Exchange;
use crate::agent::context::knowledge::Linked;
use crate::agent::context::prompt::{Prompt, system_prompt};
use crate::agent::context::turn::TurnContext;
use crate::agent::context::window::Window;
use crate::agent::model_calls::ModelCalls;
use crate::domain::{Answer, Example, Failure, Language, Step};
use crate::model::{Message, Model};

/// A small model follows examples, and gets lost in rules.
const RULES: &str = "Get every figure from a query. Never invent one. Small talk needs no query.";
const SIMILAR_EXAMPLES: usize = 2;

pub struct Guided {
    prompt: Prompt,
    safeguards: Safeguards,
    /// How many of the notes' examples, from the first, are in the preamble.
    examples_in_preamble: usize,
}

impl Guided {
    pub fn new(setup: &Setup) -> Self {
        let schema = setup.schema_section();
        let preamble = Preamble::new(setup.knowledge, Window::of(setup.profile).example_bytes());
        Self {
            prompt: Prompt {
                system: system_prompt(setup.knowledge, RULES, &schema),
                preamble: preamble.messages,
                tools: setup.tools(&schema),
                likely_tables_bytes: schema.likely_tables_bytes,
            },
            safeguards: Safeguards {
                repairs_queries: true,
                shows_table_when_stuck: true,
                ..Safeguards::for_model(setup.profile)
            },
            examples_in_preamble: preamble.examples_from_notes,
        }
    }

    /// Reading an example again takes a small model seconds. That helps only if some history has
    /// come between the preamble and the question.
    fn similar_examples(
        &self,
        turn: &TurnContext,
        question: &Linked,
        history: &[&Exchange],
    ) -> Vec<Example> {
        let mut examples =
            turn.knowledge
                .similar_examples(question, turn.question.saved, SIMILAR_EXAMPLES);
        if history.is_empty() {
            let already_shown = &turn.knowledge.notes.examples[..self.examples_in_preamble];
            examples.retain(|example| already_shown.iter().all(|shown| shown.sql != example.sql));
        }
        examples
    }

    fn question_message(&self, turn: &TurnContext, question: &Linked) -> Message {
        let mut text = String::new();
        for table in self.prompt.likely_tables(turn.knowledge, question.text) {
            text += &table;
            text += "\n\n";
        }
        text += &wording::with_hints(turn.knowledge, question);
        // A small model filters on any date that it sees, so it gets today's only when needed.
        if wording::is_relative_to_today(question.text) {
            text += &format!("\n(Today is {}.)", turn.question.today);
        }
        Message::User(text)
    }
}

#[async_trait]
impl Strategy for Guided {
    fn prompt(&self) -> &Prompt {
        &self.prompt
    }

    fn safeguards(&self) -> &Safeguards {
        &self.safeguards
    }

    fn adapt<'a>(&self, model: &'a dyn Model) -> Box<dyn Model + 'a> {
        Box::new(TextCalls(model))
    }

    async fn restate(
        &self,
        turn: &TurnContext<'_>,
        model: &mut ModelCalls<'_>,
    ) -> Result<Option<String>, Failure> {
        restating::whole_question(turn, model).await
    }

    fn opening(&self, turn: &TurnContext, history: &[Exchange]) -> Opening {
        let question = turn.link(&turn.whole_question);
        let mut messages = self.prompt.preamble.clone();
        let mut history: Vec<_> = history.iter().collect();
        if turn.knowledge.is_about_data(&question) {
            // A small model imitates the latest messages, and the history answers with no query.
            history.retain(|exchange| exchange.is_personal);
            messages.extend(history.iter().flat_map(|exchange| exchange.messages()));
            for example in self.similar_examples(turn, &question, &history) {
                messages.extend(preamble::worked_example(turn.knowledge, &example));
            }
        } else {
            messages.extend(preamble::small_talk());
            messages.extend(history.iter().flat_map(|exchange| exchange.messages()));
        }
        messages.push(self.question_message(turn, &question));
        Opening {
            messages,
            remembered_turns: history.len(),
        }
    }

    fn row_format(&self, turn: &TurnContext) -> RowFormat {
        RowFormat::SpelledOut(turn.language.unwrap_or_default())
    }

    fn tool_message(&self, turn: &TurnContext, step: &Step, text: String) -> String {
        if step.is_lookup() {
            format!("{text}\nNow go on with this: {}", question_with_hints(turn))
        } else if step.error.is_some() {
            self.error_message(turn, text)
        } else {
            wording::result_message(&turn.whole_question, &text, turn.language)
        }
    }

    fn error_message(&self, turn: &TurnContext, error: String) -> String {
        format!("{error}\nTry another query: {}", question_with_hints(turn))
    }

    fn objection_message(
        &self,
        turn: &TurnContext,
        _explanation: String,
        last_result: Option<&str>,
    ) -> String {
        match last_result {
            Some(result) => format!("Wrong: copy from the result only.\n{result}"),
            None => format!("Write a query for this: {}", question_with_hints(turn)),
        }
    }

    fn polish(&self, turn: &TurnContext, mut answer: Answer) -> Answer {
        if turn.language == Some(Language::French) {
            numbers::write_in_french(&mut answer);
        }
        answer
    }
}

fn question_with_hints(turn: &TurnContext) -> String {
    wording::with_hints(turn.knowledge, &turn.link(&turn.whole_question))
}
