//! The messages that a turn begins with, fitted to the context window.

use super::state::State;
use crate::agent::context::history;
use crate::agent::spans;
use crate::domain::{Event, Failure, FailureKind, Turn};

pub fn open(state: &mut State<'_>) -> Result<(), Failure> {
    let question = state.turn.question;
    let opening_bytes = state.strategy.prompt().bytes() + question.text.len();
    let Some(history_bytes) = state.window.history_bytes(opening_bytes) else {
        return Err(Failure::new(
            FailureKind::ContextOverflow,
            "The description of the data and the question do not fit in the context window. \
             Raise --context-tokens.",
        ));
    };

    state.turn.brief = state.strategy.brief(&state.turn);
    if let Some(whole) = state.turn.brief.restated.clone() {
        (state.emit)(Event::Restated(whole.clone()));
        state.turn.whole_question = whole;
    }

    let history = history::recall(question.earlier, state.agent.disclosure, history_bytes);
    let opening = state.strategy.opening(&state.turn, &history);
    state.messages = opening.messages;
    let pruned = pruned_messages(question.earlier, opening.remembered_turns);
    spans::opened(state.span, state.model.profile(), pruned);
    Ok(())
}

/// Each step was a call and its result, and each turn a question and its answer.
fn pruned_messages(earlier: &[Turn], remembered_turns: usize) -> usize {
    let steps: usize = earlier.iter().map(|turn| turn.steps.len()).sum();
    let forgotten_turns = earlier.len() - remembered_turns;
    2 * (steps + forgotten_turns)
}
