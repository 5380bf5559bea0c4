//! Runs the calls of a reply, and tells the model what came of each.

use super::{Misstep, Run};
use crate::agent::context::disclosure::Layout;
use crate::agent::context::prompt;
use crate::agent::query::Queries;
use crate::agent::review::Review;
use crate::agent::{Ending, catalog, spans};
use crate::domain::text::{clip, one_line};
use crate::domain::{
    Activity, ChartKind, Event, Failure, FailureKind, QueryError, QueryErrorKind, Step,
};
use crate::model::{
    AssistantMessage, DESCRIBE_TOOL, LIST_TOOL, Message, PYTHON_TOOL, SQL_TOOL, ToolCall,
};
use crate::source::QueryLimits;
use crate::telemetry::Span;

const CALLS_PER_REPLY: usize = 8;
const ROWS_FOR_THE_MODEL: usize = 100;
const ROWS_FOR_A_WEAK_MODEL: usize = 5;

/// A query, and the Python that its rows go to.
struct Work {
    sql: String,
    code: Option<String>,
}

impl Work {
    /// The same for two calls that do the same.
    fn key(&self) -> String {
        one_line(&self.sql) + self.code.as_deref().unwrap_or_default()
    }
}

impl Run<'_> {
    pub(super) async fn act(
        &mut self,
        mut said: AssistantMessage,
    ) -> Result<Option<Ending>, Failure> {
        self.show("");
        said.calls.truncate(CALLS_PER_REPLY);
        let (calls, already_told) = (said.calls.clone(), self.missteps.clone());
        self.messages.push(Message::Assistant(said));
        for call in calls {
            let span = spans::tool(self.span, &call, self.question.conversation_id);
            let text = match self.checked(&call) {
                _ if [LIST_TOOL, DESCRIBE_TOOL].contains(&call.name.as_str()) => {
                    self.look_up(&call, &span)
                }
                // Having its result, a small model that asks again would go on asking.
                Ok(work) if self.is_text_mode() && self.tried.contains(&(work.key(), true)) => {
                    return Ok(Some(Ending::Answered(Review::table_alone())));
                }
                Ok(work) => {
                    self.run(&work, super::arguments::chart_argument(&call), &span)
                        .await
                }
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
            self.messages.push(Message::ToolResult {
                call_id: call.id,
                text,
            });
        }
        // From the first rows of many, a weak model draws a false conclusion, with figures that are all in the table.
        let is_beyond_it = self.model.profile().is_weak
            && self.review.steps.last().is_some_and(|step| {
                step.has_result() && step.table.rows.len() > ROWS_FOR_A_WEAK_MODEL
            });
        Ok(is_beyond_it.then(|| Ending::Answered(Review::table_alone())))
    }

    /// A small model answers the last thing that it read, so that must be the question.
    fn error_message(&self, error: String) -> String {
        if self.is_text_mode() {
            format!("{error}\nTry another query: {}", self.asked_with_hints())
        } else {
            error
        }
    }

    fn checked(&self, call: &ToolCall) -> Result<Work, (Misstep, String)> {
        let is_python = call.name == PYTHON_TOOL && self.agent.sandbox.is_some();
        if call.name != SQL_TOOL && !is_python {
            let names: Vec<_> = self.prompt.tools.iter().map(|tool| tool.name).collect();
            return Err((
                Misstep::UnknownTool,
                format!("there is no such tool. Use {}.", names.join(" or ")),
            ));
        }
        let example = if is_python {
            r#"{"sql": "SELECT 1 AS n", "code": "result = df.n.sum()"}"#
        } else {
            r#"{"sql": "SELECT 1"}"#
        };
        let bad_arguments = || {
            (
                Misstep::BadArguments,
                format!("the arguments must be JSON, such as {example}."),
            )
        };
        let code = is_python
            .then(|| super::arguments::code_argument(call).ok_or_else(bad_arguments))
            .transpose()?;
        let work = Work {
            sql: super::arguments::sql_argument(call).ok_or_else(bad_arguments)?,
            code,
        };
        if self.tried.contains(&(work.key(), false)) {
            return Err((
                Misstep::RepeatedFailure,
                "this query has already failed. Write a different one, or say that you cannot."
                    .into(),
            ));
        }
        Ok(work)
    }

    /// It is answered even when the schema is in the prompt and it was not offered, since it tells nothing more.
    fn look_up(&mut self, call: &ToolCall, span: &Span) -> String {
        let (arguments, room) = (
            serde_json::from_str(&call.arguments).unwrap_or_default(),
            self.result_bytes(),
        );
        let found = match call.name.as_str() {
            LIST_TOOL => Ok(catalog::list(self.knowledge, &arguments, room / 2)),
            _ => catalog::describe(self.knowledge, &arguments, room),
        };
        let mut step = Step {
            tool: call.name.clone(),
            kind: crate::domain::StepKind::Lookup,
            ..Step::default()
        };
        let text = match found {
            Ok(found) => {
                step.table = found.tables;
                found.text
            }
            Err(message) => self.agent.disclosure.error(
                step.error
                    .insert(QueryError::new(QueryErrorKind::Refused, message)),
            ),
        };
        spans::end_tool(span, &step);
        (self.emit)(Event::Step(self.review.add_lookup(step)));
        if self.is_text_mode() {
            format!("{text}\nNow go on with this: {}", self.asked_with_hints())
        } else {
            text
        }
    }

    pub(super) fn queries(&self, limits: QueryLimits) -> Queries<'_> {
        Queries {
            source: &*self.agent.source,
            notes: &self.knowledge.notes,
            values: &self.knowledge.values,
            limits,
            mends_spelling: self.agent.disclosure.hides_values() || self.is_text_mode(),
            mends_slips: self.is_text_mode(),
        }
    }

    async fn run(&mut self, work: &Work, chart_hint: Option<ChartKind>, span: &Span) -> String {
        (self.emit)(Event::Activity(Activity::Querying {
            sql: clip(&work.sql, 10_000).into(),
        }));
        let (disclosure, is_text_mode) = (self.agent.disclosure, self.is_text_mode());
        let (mut outcome, of_python) = match work.code.as_ref().zip(self.agent.sandbox.as_ref()) {
            Some((code, sandbox)) => self.analyse(sandbox, &work.sql, code, span).await,
            None => (
                self.queries(self.agent.limits).run(&work.sql, span).await,
                None,
            ),
        };
        outcome.step.chart_hint = chart_hint;
        spans::end_tool(span, &outcome.step);
        self.tried.push((work.key(), outcome.step.error.is_none()));

        let (text, rows_read) = match &outcome.step.error {
            Some(error) => (
                self.error_message(of_python.unwrap_or_else(|| disclosure.error(error))),
                0,
            ),
            None => {
                let mut told = disclosure.result(&outcome, self.layout());
                told.text
                    .extend(of_python.map(|printed| format!("\n{printed}")));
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
            spelled_out: self
                .is_text_mode()
                .then(|| self.language.unwrap_or_default()),
            schema: &self.knowledge.schema,
            notes: &self.knowledge.notes,
        }
    }
}
