//! Decides whether a message is a follow-up, and how to make a whole question of it.

use crate::agent::context::follow_up;
use crate::agent::context::knowledge::Linked;
use crate::agent::context::turn::TurnContext;
use crate::agent::model_calls::ModelCalls;
use crate::domain::Failure;
use crate::domain::text::clip;
use crate::language::intent;

const MAX_PREVIOUS_QUESTION_BYTES: usize = 600;
/// One call for the query, and one for the answer.
const STEPS_TO_ANSWER: usize = 2;

/// `None` if the message stands by itself.
pub async fn whole_question(
    turn: &TurnContext<'_>,
    model: &mut ModelCalls<'_>,
) -> Result<Option<String>, Failure> {
    let Some(previous) = previous_question(turn) else {
        return Ok(None);
    };
    let previous = clip(previous, MAX_PREVIOUS_QUESTION_BYTES);
    let previous = turn.link(&previous);
    let message = turn.link(turn.question.text);

    if let Some(whole) = follow_up::by_substitution(&previous, &message) {
        return Ok(Some(whole));
    }
    if !is_follow_up(turn, &message) {
        return Ok(None);
    }
    // With no rewriting to check, the two questions are put end to end.
    let mut rewritten = String::new();
    if model.steps_left() > STEPS_TO_ANSWER && !follow_up::only_asks_for_more(&message) {
        let task = follow_up::request(previous.text, message.text);
        rewritten = model.ask_side_task(task).await?;
    }
    Ok(Some(follow_up::checked(
        &turn.link(&rewritten),
        &previous,
        &message,
    )))
}

/// The latest question about the data, in its whole form.
fn previous_question<'a>(turn: &TurnContext<'a>) -> Option<&'a str> {
    let knowledge = turn.knowledge;
    for earlier in turn.question.earlier.iter().rev() {
        if earlier.steps.is_empty() && earlier.restated.is_none() {
            continue;
        }
        // A query that the person edited may have a title in place of a question.
        if earlier.given_sql.is_some() && !knowledge.is_about_data(&turn.link(&earlier.question)) {
            continue;
        }
        return match &earlier.restated {
            Some(whole) if knowledge.disclosure.may_recall(earlier) => Some(whole),
            _ => Some(&earlier.question),
        };
    }
    None
}

fn is_follow_up(turn: &TurnContext, message: &Linked) -> bool {
    if intent::is_personal(message.text) && !turn.knowledge.is_about_data(message) {
        return false;
    }
    intent::asks_something(message.text) && intent::is_elliptical(message.text)
}
