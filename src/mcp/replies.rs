//! The results of `ask` and `run_sql`. Their fields are those of the API's JSON, without what only a page can use.

use std::sync::Arc;

use rmcp::model::CallToolResult;
use serde_json::{Map, Value, json};
use url::Url;

use crate::domain::{DiscreetTurn, Status, Step, Table, Turn, row_bytes};
use crate::render::json;

/// The rows of one reply, which all go into a model's context.
const MAX_ROW_BYTES: usize = 200_000;

#[rustfmt::skip]
const TURN_FIELDS: &[&str] = &[
    "answer", "status", "error", "basis", "figures", "cautions", "cited_steps", "approved_by", "restricted", "privacy",
];
#[rustfmt::skip]
const STEP_FIELDS: &[&str] = &[
    "sql", "error", "columns", "rows", "truncated", "nothing_matched", "substitutions", "suggestions", "skipped_checks",
];
const HIDDEN_VALUES: &str = "You may see no stored value, so a reference such as {{A1}} stands for each. The user \
    sees them at the link: give it, and guess none.";

type Fields = Map<String, Value>;
pub type Writer = fn(&Turn) -> Fields;

pub fn answer(turn: &Turn) -> Fields {
    let whole = public_json(turn);
    let mut fields = only(&whole, TURN_FIELDS);
    let steps = whole["steps"].as_array().into_iter().flatten();
    fields.insert(
        "steps".into(),
        steps.map(|step| only(step, STEP_FIELDS)).collect(),
    );
    fields
}

pub fn rows(turn: &Turn) -> Fields {
    let whole = public_json(turn);
    let mut fields = only(&whole["steps"][0], STEP_FIELDS);
    fields.extend(only(
        &whole,
        &["status", "error", "cautions", "restricted", "privacy"],
    ));
    fields
}

pub fn discreet(turn: &Turn, told: DiscreetTurn) -> Fields {
    let cautions = told
        .cautions
        .iter()
        .map(|(check, advice)| json!({"code": check.code(), "message": advice}));
    // The detail of a failure may quote a value.
    let message = told
        .error
        .as_deref()
        .unwrap_or("The page at the link says why.");
    let error = turn
        .failure
        .as_ref()
        .map(|failure| json!({"code": failure.kind.code(), "message": message}));

    let mut fields = Fields::new();
    if let Some(answer) = told.answer {
        fields.insert("answer".into(), answer.into());
    }
    if let Some(result) = told.result {
        fields.insert(
            "columns".into(),
            result
                .columns
                .iter()
                .map(|name| json!({"name": name}))
                .collect(),
        );
        fields.insert("row_count".into(), result.row_count.into());
    }
    fields.insert("status".into(), turn.status.code().into());
    fields.insert("error".into(), error.into());
    fields.insert("cautions".into(), cautions.collect());
    fields.insert("privacy".into(), "schema".into());
    fields.insert("note".into(), HIDDEN_VALUES.into());
    fields
}

pub fn result(
    turn: &Turn,
    mut fields: Fields,
    conversation_id: &str,
    link: &Url,
) -> CallToolResult {
    fields.insert("conversation".into(), conversation_id.into());
    fields.insert("link".into(), link.as_str().into());
    match turn.status {
        Status::Answered => CallToolResult::structured(fields.into()),
        _ => CallToolResult::structured_error(fields.into()),
    }
}

pub fn refusal(code: &str, message: &str) -> CallToolResult {
    CallToolResult::structured_error(json!({"error": {"code": code, "message": message}}))
}

fn public_json(turn: &Turn) -> Value {
    let bytes_each = MAX_ROW_BYTES / turn.steps.len().max(1);
    let steps = turn
        .steps
        .iter()
        .map(|step| Arc::new(cut(step, bytes_each)));
    let turn = Turn {
        steps: steps.collect(),
        ..turn.clone()
    };
    json!(json::Turn::from(&turn))
}

fn cut(step: &Step, max_bytes: usize) -> Step {
    let mut bytes = 0;
    let fitting = step.table.rows.iter().take_while(|row| {
        bytes += row_bytes(row);
        bytes <= max_bytes
    });
    let kept = fitting.count();
    let mut step = step.clone();
    let Table {
        rows, truncated, ..
    } = &mut step.table;
    *truncated |= kept < rows.len();
    rows.truncate(kept);
    step
}

fn only(object: &Value, names: &[&str]) -> Fields {
    let field = |name: &&str| Some(((*name).to_owned(), object.get(name)?.clone()));
    names.iter().filter_map(field).collect()
}
