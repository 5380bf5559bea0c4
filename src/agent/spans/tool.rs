//! The spans of a tool call, and of the query and the Python code inside it.

use super::{CONVERSATION, OPERATION};
use crate::domain::{Check, QueryError, Step, Table};
use crate::model::ToolCall;
use crate::source::Source;
use crate::sql::masking::Statement;
use crate::telemetry::{Kind, SERVICE, Span};

pub fn tool(parent: &Span, name: &'static str, call: &ToolCall, conversation_id: &str) -> Span {
    let span = parent.child(format!("execute_tool {name}"), Kind::Internal);
    span.set(OPERATION, "execute_tool");
    span.set(CONVERSATION, conversation_id.to_owned());
    span.set("gen_ai.agent.name", SERVICE);
    span.set("gen_ai.tool.name", name);
    span.set("gen_ai.tool.type", "function");
    span.set("gen_ai.tool.call.id", call.id.clone());
    span.content("gen_ai.tool.call.arguments", || call.arguments.clone());
    span
}

pub fn end_tool(span: &Span, step: &Step) {
    if let Some(error) = &step.error {
        fail_query(span, error);
    }
    span.set("causette.nothing_matched", step.nothing_matched);
    span.count("causette.substitutions", step.substitutions.len());
}

pub fn audited(span: &Span, probes: usize, skipped: &[Check]) {
    span.count("causette.probes", probes);
    for check in skipped {
        span.set(format!("causette.skipped_check.{}", check.code()), true);
    }
}

pub fn python(parent: &Span, code: &str, input_rows: usize) -> Span {
    let span = parent.child("python".into(), Kind::Internal);
    span.count("causette.python.input_rows", input_rows);
    span.content("causette.python.code", || code.into());
    span
}

pub fn query(parent: &Span, sql: &str, source: &dyn Source) -> Span {
    if !parent.is_recording() {
        return Span::default();
    }
    let Statement { masked, tables } = Statement::read(sql, source.schema(), source.dialect());
    let summary = format!("SELECT {}", tables.join(" ")).trim_end().to_owned();
    let is_embedded = source.is_embedded();
    let span = parent.child(
        summary.clone(),
        if is_embedded {
            Kind::Internal
        } else {
            Kind::Client
        },
    );
    span.set("db.system.name", source.dialect().name.to_lowercase());
    if is_embedded {
        span.set("db.namespace", "memory");
    }
    span.set("db.operation.name", "SELECT");
    span.set("db.query.summary", summary);
    span.set(
        "db.query.text",
        if span.has_content() {
            sql.into()
        } else {
            masked
        },
    );
    span
}

pub fn end_query(span: Span, result: &Result<Table, QueryError>) {
    match result {
        Ok(table) => {
            span.count("db.response.returned_rows", table.rows.len());
            span.set("causette.truncated", table.truncated);
        }
        Err(error) => fail_query(&span, error),
    }
}

fn fail_query(span: &Span, error: &QueryError) {
    span.fail(error.code(), error.class(), &error.message);
}
