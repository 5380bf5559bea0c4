//! Has the model comment on results that it did not ask for. It may run no query of its own.

use super::state::State;
use super::{Next, answer, opening, tool_calls};
use crate::agent::Ending;
use crate::agent::query::QueryOutcome;
use crate::agent::tools::ToolOutput;
use crate::domain::{Answer, Failure, FailureKind};
use crate::model::Finish;

/// One for the commentary, one to correct it, and one after a query that was refused.
const MAX_CALLS: usize = 3;

/// If the model fails, the tables stand alone.
pub async fn comment(mut state: State<'_>, outcomes: Vec<QueryOutcome>) -> Answer {
    let opened = opening::open(&mut state);
    for mut outcome in outcomes {
        let knowledge = state.turn.knowledge;
        let sql = knowledge
            .disclosure
            .given_sql(&outcome.step.sql, &knowledge.schema);
        // Only the names that the model has been shown may be repeated to it.
        outcome.written_sql.clone_from(&sql);
        let output = ToolOutput::of_query(
            outcome,
            knowledge.disclosure,
            tool_calls::result_layout(&state),
        );
        let result = tool_calls::add_step(&mut state, output);
        state.strategy.recount(&mut state.messages, sql, result);
    }
    let written = match opened {
        Ok(()) => write(&mut state).await,
        Err(failure) => Err(failure),
    };
    written.unwrap_or_else(|failure| {
        tracing::warn!(
            "A block of a report has no commentary. {}",
            failure.headline()
        );
        state.draft.clear();
        Answer {
            commentary_failure: Some(failure.kind),
            ..state.review.table_alone()
        }
    })
}

async fn write(state: &mut State<'_>) -> Result<Answer, Failure> {
    if state.last_result_is_too_long() {
        return Ok(state.review.stated_result());
    }
    for _ in 0..MAX_CALLS {
        let reply = state.ask_model().await?;
        let message = reply.message;
        let next = match reply.finish {
            Finish::Filtered => answer::filtered(state)?,
            Finish::Length => answer::cut_short(state)?,
            Finish::Complete if message.calls.is_empty() && !message.text.is_empty() => {
                answer::review(state, message.text)?
            }
            _ if state.strategy.safeguards().states_result => {
                return Ok(state.review.stated_result());
            }
            _ => {
                state.tell_model("Run no query. Answer from the results that you were given.");
                Next::AskAgain
            }
        };
        match next {
            Next::End(Ending::Answered(answer)) => return Ok(answer),
            _ => state.draft.clear(),
        }
    }
    Err(Failure::new(
        FailureKind::ModelConfused,
        "The model kept asking for other queries.",
    ))
}
