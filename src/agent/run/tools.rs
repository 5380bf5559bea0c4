//! Runs the calls of a reply, and tells the model what came of each.

use super::{Misstep, Run};
use crate::agent::disclosure::Layout;
use crate::agent::query::{self, Queries};
use crate::agent::review::Review;
use crate::agent::{Ending, catalog, prompt, spans};
use crate::domain::text::{clip, one_line};
use crate::domain::{Activity, ChartKind, Event, Failure, FailureKind, QueryError, QueryErrorKind, Step};
use crate::model::{DESCRIBE_TOOL, LIST_TOOL, Message, SQL_TOOL, Said, ToolCall};
use crate::telemetry::Span;

const CALLS_PER_REPLY: usize = 8;
const ROWS_FOR_THE_MODEL: usize = 100;
const ROWS_FOR_A_WEAK_MODEL: usize = 5;

impl Run<'_> {
    pub(super) async fn act(&mut self, mut said: Said) -> Result<Option<Ending>, Failure> {
        self.show("");
        said.calls.truncate(CALLS_PER_REPLY);
        let (calls, already_told) = (said.calls.clone(), self.missteps.clone());
        self.messages.push(Message::Assistant(said));
        for call in calls {
            let span = spans::tool(self.span, &call, self.question.conversation_id);
            let text = match self.checked_sql(&call) {
                _ if [LIST_TOOL, DESCRIBE_TOOL].contains(&call.name.as_str()) => self.look_up(&call, &span),
                // Having its result, a small model that asks again would go on asking.
                Ok(sql) if self.is_text_mode() && self.tried.contains(&(one_line(&sql), true)) => {
                    return Ok(Some(Ending::Answered(Review::table_alone())));
                }
                Ok(sql) => self.run_sql(&sql, query::chart_argument(&call), &span).await,
                Err((misstep, advice)) => {
                    span.fail("invalid_call", &advice, &advice);
                    match misstep {
                        _ if !already_told.contains(&misstep) => self.missteps.push(misstep),
                        Misstep::RepeatedFailure => return Ok(Some(Ending::OutOfSteps)),
                        _ => {
                            return Err(Failure::new(
                                FailureKind::ModelConfused,
                                "The model's tool calls are malformed. --tool-calls text may suit it.",
                            ));
                        }
                    }
                    self.error_message(format!("Error: {advice}"))
                }
            };
            span.content("gen_ai.tool.call.result", || text.clone());
            self.messages.push(Message::ToolResult { call_id: call.id, text });
        }
        // From the first rows of many, a weak model draws a false conclusion, with figures that are all in the table.
        let is_beyond_it = self.model.profile().is_weak
            && self
                .review
                .steps
                .last()
                .is_some_and(|step| step.has_result() && step.table.rows.len() > ROWS_FOR_A_WEAK_MODEL);
        Ok(is_beyond_it.then(|| Ending::Answered(Review::table_alone())))
    }

    /// A small model answers the last thing that it read, so that must be the question.
    fn error_message(&self, error: String) -> String {
        if self.is_text_mode() { format!("{error}\nTry another query: {}", self.asked_with_hints()) } else { error }
    }

    fn checked_sql(&self, call: &ToolCall) -> Result<String, (Misstep, String)> {
        if call.name != SQL_TOOL {
            let names: Vec<_> = self.prompt.tools.iter().map(|tool| tool.name).collect();
            return Err((Misstep::UnknownTool, format!("there is no such tool. Use {}.", names.join(" or "))));
        }
        let bad_arguments =
            || (Misstep::BadArguments, r#"the arguments must be JSON, such as {"sql": "SELECT 1"}."#.into());
        let sql = query::sql_argument(call).ok_or_else(bad_arguments)?;
        if self.tried.contains(&(one_line(&sql), false)) {
            return Err((
                Misstep::RepeatedFailure,
                "this query has already failed. Write a different one, or say that you cannot.".into(),
            ));
        }
        Ok(sql)
    }

    /// It is answered even when the schema is in the prompt and it was not offered, since it tells nothing more.
    fn look_up(&mut self, call: &ToolCall, span: &Span) -> String {
        let (arguments, room) = (serde_json::from_str(&call.arguments).unwrap_or_default(), self.result_bytes());
        let found = match call.name.as_str() {
            LIST_TOOL => Ok(catalog::list(self.knowledge, &arguments, room / 2)),
            _ => catalog::describe(self.knowledge, &arguments, room),
        };
        let mut step = Step { tool: call.name.clone(), ..Step::default() };
        let text = match found {
            Ok(found) => {
                step.table = found.tables;
                found.text
            }
            Err(message) => {
                self.agent.disclosure.error(step.error.insert(QueryError::new(QueryErrorKind::Refused, message)))
            }
        };
        spans::end_tool(span, &step);
        (self.emit)(Event::Step(self.review.add_lookup(step)));
        if self.is_text_mode() { format!("{text}\nNow go on with this: {}", self.asked_with_hints()) } else { text }
    }

    async fn run_sql(&mut self, sql: &str, chart_hint: Option<ChartKind>, span: &Span) -> String {
        (self.emit)(Event::Activity(Activity::Querying { sql: clip(sql, 10_000).into() }));
        let (disclosure, is_text_mode) = (self.agent.disclosure, self.is_text_mode());
        let queries = Queries {
            source: &*self.agent.source,
            notes: &self.knowledge.notes,
            values: &self.knowledge.values,
            limits: self.agent.limits,
            mends_spelling: disclosure.hides_values() || is_text_mode,
            mends_slips: is_text_mode,
        };
        let mut outcome = queries.run(sql, span).await;
        outcome.step.chart_hint = chart_hint;
        spans::end_tool(span, &outcome.step);
        self.tried.push((one_line(sql), outcome.step.error.is_none()));

        let (text, rows_read) = match &outcome.step.error {
            Some(error) => (self.error_message(disclosure.error(error)), 0),
            None => {
                let told = disclosure.result(&outcome, self.layout());
                outcome.step.excerpted = told.is_excerpt && !self.model.profile().is_weak;
                (
                    if is_text_mode {
                        prompt::result_message(&told.text, &self.asked, self.language)
                    } else {
                        told.text
                    },
                    told.rows,
                )
            }
        };
        (self.emit)(Event::Step(self.review.add_step(outcome, rows_read)));
        text
    }

    fn layout(&self) -> Layout<'_> {
        Layout {
            step: self.review.steps.len(),
            max_rows: ROWS_FOR_THE_MODEL,
            max_bytes: self.result_bytes(),
            spelled_out: self.is_text_mode().then(|| self.language.unwrap_or_default()),
            schema: &self.knowledge.schema,
            notes: &self.knowledge.notes,
        }
    }
}
