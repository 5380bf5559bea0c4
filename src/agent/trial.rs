//! One round of tool calling on made-up data, which shows whether a model and its server can work with Causette.

use super::tools::{self, Capabilities};
use crate::config::ToolCalls;
use crate::domain::{Failure, FailureKind, Owner, random_id};
use crate::model::{Finish, Message, Model, Reply, Request};
use crate::sql::DUCKDB;

const SYSTEM: &str = "You answer questions about a database, with the run_sql tool. Its one table is orders(id INTEGER).";
const QUESTION: &str = "How many orders are there? Run a query.";
const RESULT: &str = r#"{"columns":["count"],"rows":[[42]]}"#;

/// Returns the last reply. Nothing of the user's data is sent, and the model's query is not run.
pub async fn try_model(model: &dyn Model) -> Result<Reply, Failure> {
    let capabilities = Capabilities {
        schema_is_in_prompt: true,
        has_sandbox: false,
    };
    let calls_tools = model.profile().tool_calls == ToolCalls::Native;
    let tools = match calls_tools {
        true => tools::offered(&capabilities, &DUCKDB),
        false => Vec::new(),
    };
    let cache_key = random_id();
    let ask = async |messages: &[Message]| {
        let request = Request {
            system: SYSTEM,
            messages,
            tools: &tools,
            // Any few words show that a model with no tool calls is there.
            max_output_tokens: (!calls_tools).then_some(8),
            asker: &Owner::local(),
            cache_key: &cache_key,
            dataset: "",
            policy: "",
            stable_messages: 0,
            grammar: None,
        };
        model.reply(&request, &mut |_| {}).await
    };

    let mut messages = vec![Message::User(QUESTION.into())];
    let first = ask(&messages).await?;
    if !calls_tools {
        return Ok(first);
    }
    check_finish(&first)?;
    let calls = first.message.calls.clone();
    let is_usable =
        |name, arguments| tools::find(name).is_some_and(|tool| tool.parse(arguments).is_some());
    if !calls
        .iter()
        .any(|call| is_usable(&call.name, &call.arguments))
    {
        return Err(no_usable_call());
    }
    messages.push(Message::Assistant(first.message));
    messages.extend(calls.into_iter().map(|call| Message::ToolResult {
        call_id: call.id,
        text: RESULT.into(),
    }));
    let second = ask(&messages).await?;
    check_finish(&second)?;
    Ok(second)
}

fn check_finish(reply: &Reply) -> Result<(), Failure> {
    match reply.finish {
        Finish::Complete => Ok(()),
        Finish::MalformedCall => Err(no_usable_call()),
        Finish::Length => Err(Failure::new(
            FailureKind::OutputLimit,
            "The reply reached its limit on tokens. Raise --max-output-tokens, or lower --reasoning-effort.",
        )),
        Finish::Filtered => Err(Failure::new(
            FailureKind::ContentFiltered,
            "The provider's filter stopped a harmless reply. Check the filter's settings.",
        )),
    }
}

fn no_usable_call() -> Failure {
    Failure::new(
        FailureKind::ModelConfused,
        "The model replied, but with no usable tool call. Turn tool calls on in its server (for vLLM, \
         --enable-auto-tool-choice and --tool-call-parser), or use --tool-calls text.",
    )
}
