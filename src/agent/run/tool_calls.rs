//! Runs the tool calls of a reply, and tells the model what came of each.

use super::{Next, answer};
use serde_json::Value;

use super::attempts::Mistake;
use super::state::State;
use crate::agent::context::disclosure::ResultLayout;
use crate::agent::query::QueryRunner;
use crate::agent::tools::{self, Tool, ToolContext, ToolOutput};
use crate::agent::view::Unanswerable;
use crate::agent::{Ending, spans};
use crate::domain::{Event, Failure, FailureKind};
use crate::model::{AssistantMessage, Message, ToolCall};
use crate::telemetry::Span;

const MAX_CALLS_PER_REPLY: usize = 8;

/// A call that is not run, and what the model should do instead.
struct Rejection {
    mistake: Mistake,
    advice: String,
}

pub async fn run_all(
    state: &mut State<'_>,
    mut message: AssistantMessage,
) -> Result<Next, Failure> {
    state.draft.clear();
    message.calls.truncate(MAX_CALLS_PER_REPLY);
    let calls = message.calls.clone();
    state.messages.push(Message::Assistant(message));
    // A mistake counts as repeated only if the model had been told about it before this reply.
    let earlier_mistakes = state.attempts.mistakes.clone();

    for call in calls {
        // A name that the model made up could hold anything, so it stays out of the trace.
        let name = tools::find(&call.name).map_or("unknown", |tool| tool.spec.name);
        let span = spans::tool(state.span, name, &call, state.turn.question.conversation_id);
        let text = match check(state, &call) {
            Ok(tool) if is_stuck(state, &*tool) => return Ok(end_with_table(state)),
            Ok(tool) => run_one(state, name, &*tool, &span).await,
            Err(Rejection { mistake, advice }) => {
                span.fail("invalid_call", &advice, &advice);
                if earlier_mistakes.contains(&mistake) {
                    return give_up(mistake);
                }
                state.attempts.mistakes.push(mistake);
                state
                    .strategy
                    .error_message(&state.turn, format!("Error: {advice}"))
            }
        };
        span.content("gen_ai.tool.call.result", || text.clone());
        state.messages.push(Message::ToolResult {
            call_id: call.id,
            text,
        });
    }

    if state.last_result_is_too_long() && !may_be_mended(state) {
        return Ok(end_with_table(state));
    }
    Ok(Next::AskAgain)
}

/// The model's server could not parse its call, so there is none to send back.
pub fn malformed(state: &mut State) -> Result<Next, Failure> {
    if state.attempts.mistakes.contains(&Mistake::BadArguments) {
        return give_up(Mistake::BadArguments);
    }
    state.attempts.mistakes.push(Mistake::BadArguments);
    state.tell_model(
        "Your tool call was malformed, and did not run. Write it again, with valid arguments.",
    );
    Ok(Next::AskAgain)
}

/// Reads the call's arguments, and refuses a query that has already failed.
fn check(state: &State, call: &ToolCall) -> Result<Box<dyn Tool>, Rejection> {
    let offered = &state.strategy.prompt().tools;
    let is_offered = offered.iter().any(|tool| tool.name == call.name);
    let Some(registered) =
        tools::find(&call.name).filter(|tool| is_offered || tool.spec.runs_unoffered)
    else {
        let names: Vec<_> = offered.iter().map(|tool| tool.name).collect();
        return Err(Rejection {
            mistake: Mistake::UnknownTool,
            advice: format!("there is no such tool. Use {}.", names.join(" or ")),
        });
    };
    let Some(tool) = registered.parse(&with_real_sql(state, &call.arguments)?) else {
        return Err(Rejection {
            mistake: Mistake::BadArguments,
            advice: format!(
                "the arguments must be JSON, such as {}.",
                registered.spec.example_arguments
            ),
        });
    };
    if tool
        .fingerprint()
        .is_some_and(|query| state.attempts.failed_queries.contains(&query))
    {
        return Err(Rejection {
            mistake: Mistake::RepeatedFailure,
            advice: "this query has already failed. Write a different one, or say that you cannot."
                .into(),
        });
    }
    Ok(tool)
}

/// The arguments of a call, with the query that will run in the place of the one that was written.
fn with_real_sql(state: &State, arguments: &str) -> Result<String, Rejection> {
    let mut parsed: Value = serde_json::from_str(arguments).unwrap_or_default();
    let Some(sql) = parsed["sql"].as_str() else {
        return Ok(arguments.into());
    };
    match state.strategy.real_sql(&state.turn, sql) {
        Ok(None) => Ok(arguments.into()),
        Ok(Some(real_sql)) => {
            parsed["sql"] = real_sql.into();
            Ok(parsed.to_string())
        }
        Err(Unanswerable(advice)) => Err(Rejection {
            mistake: Mistake::Unanswerable,
            advice,
        }),
    }
}

async fn run_one(state: &mut State<'_>, name: &str, tool: &dyn Tool, span: &Span) -> String {
    let mut output = tool.call(&tool_context(state, span)).await;
    let step = &mut output.outcome.step;
    step.tool = name.into();
    spans::end_tool(span, step);

    if let Some(query) = tool.fingerprint() {
        match step.error {
            None => state.attempts.successful_queries.push(query),
            Some(_) => state.attempts.failed_queries.push(query),
        }
    }
    add_step(state, output)
}

/// Shows readers the step, and returns what the model reads of it.
pub fn add_step(state: &mut State, mut output: ToolOutput) -> String {
    if state.strategy.safeguards().max_rows_to_describe.is_some() {
        // Such a model does not answer from an excerpt, so readers need no warning about one.
        output.outcome.step.excerpted = false;
    }
    let step = state.review.add_step(output.outcome, output.rows_shown);
    let doubts = state.review.doubts_about_last_step();
    let cautions = state.agent.disclosure.cautions(&doubts);
    let text = state
        .strategy
        .tool_message(&state.turn, &step, output.text + &cautions);
    (state.emit)(Event::Step(step));
    text
}

fn tool_context<'a>(state: &'a State, span: &'a Span) -> ToolContext<'a> {
    let knowledge = state.turn.knowledge;
    let repairs_queries = state.strategy.safeguards().repairs_queries;
    ToolContext {
        knowledge,
        queries: QueryRunner {
            // A model that may not be told the stored spelling cannot correct it.
            corrects_spelling: repairs_queries || knowledge.disclosure.hides_values(),
            adds_missing_clauses: repairs_queries,
            ..state.agent.queries(&state.source, knowledge)
        },
        asker: state.turn.question.asker,
        sandbox: state.agent.sandbox.as_ref(),
        layout: result_layout(state),
        span,
        emit: state.emit,
    }
}

pub fn result_layout<'a>(state: &State<'a>) -> ResultLayout<'a> {
    let knowledge = state.turn.knowledge;
    let message_bytes: usize = state.messages.iter().map(Message::bytes).sum();
    let used_bytes = state.strategy.prompt().system.len() + message_bytes;
    let max_bytes = state.window.result_bytes(used_bytes);
    ResultLayout {
        step: state.review.steps().len(),
        max_bytes: max_bytes.min(
            state
                .strategy
                .safeguards()
                .max_result_bytes
                .unwrap_or(max_bytes),
        ),
        format: state.strategy.row_format(&state.turn),
        schema: &knowledge.schema,
        notes: &knowledge.notes,
    }
}

/// Whether the model asks again for a result that it already has, and would go on asking.
fn is_stuck(state: &State, tool: &dyn Tool) -> bool {
    let has_result = |query| state.attempts.successful_queries.contains(&query);
    state.strategy.safeguards().shows_table_when_stuck && tool.fingerprint().is_some_and(has_result)
}

/// Whether the model has been told of a fault in its last query that another query can mend.
fn may_be_mended(state: &State) -> bool {
    let doubts = state.review.doubts_about_last_step();
    state.model.has_steps_left()
        && doubts
            .iter()
            .any(|doubt| doubt.check().calls_for_another_query())
}

fn end_with_table(state: &mut State) -> Next {
    Next::End(answer::state_result(state))
}

fn give_up(repeated: Mistake) -> Result<Next, Failure> {
    if matches!(repeated, Mistake::RepeatedFailure | Mistake::Unanswerable) {
        return Ok(Next::End(Ending::OutOfSteps));
    }
    Err(Failure::new(
        FailureKind::ModelConfused,
        "The model's tool calls are malformed. --tool-calls text may suit it.",
    ))
}
