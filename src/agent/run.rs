//! The loop of one turn: ask the model, act on its reply, and repeat until it answers or runs out
//! of steps.

mod answer;
mod attempts;
mod commentary;
mod draft;
mod opening;
mod state;
mod tool_calls;

pub use self::commentary::comment;
pub use self::state::State;
use super::Ending;
use super::context::history::is_placeholder;
use super::context::restating;
use crate::domain::Failure;
use crate::model::{Finish, Reply};

/// What follows a reply.
enum Next {
    AskAgain,
    End(Ending),
}

pub async fn run(mut state: State<'_>) -> Result<Ending, Failure> {
    opening::open(&mut state)?;
    while state.model.has_steps_left() {
        let reply = state.ask_model().await?;
        match act(&mut state, reply).await? {
            Next::AskAgain => state.draft.clear(),
            Next::End(ending) => return Ok(with_whole_question(ending, &state)),
        }
    }
    Ok(Ending::OutOfSteps)
}

/// A follow-up is saved, and its files are named, under the question that it stands for.
fn with_whole_question(mut ending: Ending, state: &State) -> Ending {
    if let Ending::Answered(answer) = &mut ending
        && state.review.has_result()
        && state.turn.brief.restated.is_none()
    {
        answer.whole_question = restating::follow_up(&state.turn).map(|found| found.whole_question);
    }
    ending
}

async fn act(state: &mut State<'_>, reply: Reply) -> Result<Next, Failure> {
    if !reply.message.calls.is_empty() {
        state.review.uncertainty = state.strategy.uncertainty(&state.turn, &reply);
    }
    let message = reply.message;
    match reply.finish {
        Finish::Filtered => answer::filtered(state),
        Finish::MalformedCall => tool_calls::malformed(state),
        Finish::Length => answer::cut_short(state),
        Finish::Complete if !message.calls.is_empty() => tool_calls::run_all(state, message).await,
        Finish::Complete if message.text.is_empty() || is_placeholder(&message.text) => {
            answer::empty(state)
        }
        Finish::Complete => answer::review(state, message.text),
    }
}
