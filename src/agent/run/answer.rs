//! What to do with a reply that calls no tool.

use super::Next;
use super::attempts::Mistake;
use super::state::State;
use crate::agent::review::Verdict;
use crate::agent::{Ending, spans};
use crate::domain::{Answer, Failure, FailureKind};
use crate::model::Message;

pub fn review(state: &mut State, written: String) -> Result<Next, Failure> {
    let states_result = state.strategy.safeguards().states_result && state.review.has_result();
    if state.last_result_is_too_long() || (states_result && state.review.objects_to(&written)) {
        return Ok(Next::End(state_result(state)));
    }
    let may_send_back = state.model.has_steps_left();
    match state.review.judge(&written, may_send_back) {
        Verdict::Stands(answer) => Ok(Next::End(accept(state, answer))),
        Verdict::Withheld => {
            state.draft.clear();
            Err(Failure::new(
                FailureKind::AnswerWithheld,
                "The model stated figures that no query supports.",
            ))
        }
        Verdict::SendBack(objection, explanation) => {
            spans::sent_back(state.span, objection.into(), state.review.times_sent_back());
            let message = state.strategy.objection_message(&state.turn, explanation);
            state.messages.push(Message::assistant(written));
            state.messages.push(Message::User(message));
            Ok(Next::AskAgain)
        }
    }
}

/// Ends the turn on its last result, with no sentence from the model.
pub fn state_result(state: &mut State) -> Ending {
    let answer = state.review.stated_result();
    state.draft.show(&answer.text);
    Ending::Answered(answer)
}

fn accept(state: &mut State, answer: Answer) -> Ending {
    let every_query_failed = state.attempts.has_queried() && !state.review.has_result();
    if every_query_failed && state.strategy.safeguards().drops_answer_after_failures {
        state.draft.clear();
        return Ending::OutOfSteps;
    }
    let answer = state.strategy.polish(&state.turn, answer);
    // An unverified figure reaches readers only in the finished turn, where it is marked.
    let verified_end = match answer.unverified().next() {
        Some(figure) => figure.range.start,
        None => answer.text.len(),
    };
    state.draft.show(&answer.text[..verified_end]);
    Ending::Answered(answer)
}

pub fn empty(state: &mut State) -> Result<Next, Failure> {
    if state.attempts.mistakes.contains(&Mistake::EmptyReply) {
        return Err(Failure::new(
            FailureKind::ModelConfused,
            "The model sent two empty replies. --tool-calls text may suit it.",
        ));
    }
    state.attempts.mistakes.push(Mistake::EmptyReply);
    state.tell_model("Your reply was empty. Run a query, or answer the question.");
    Ok(Next::AskAgain)
}

/// The reply reached the limit on tokens.
pub fn cut_short(state: &mut State) -> Result<Next, Failure> {
    if state.strategy.safeguards().shows_table_when_stuck && state.review.has_result() {
        return Ok(Next::End(state_result(state)));
    }
    let limit = state.model.profile().max_output_tokens;
    Err(Failure::new(
        FailureKind::OutputLimit,
        format!("The reply reached {limit} tokens (--max-output-tokens)."),
    ))
}

pub fn filtered(state: &mut State) -> Result<Next, Failure> {
    state.draft.clear();
    Err(Failure::new(
        FailureKind::ContentFiltered,
        "The provider's filter stopped the reply.",
    ))
}
