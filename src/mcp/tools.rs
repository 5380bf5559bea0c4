//! The tools that a client is told of. The doc comments of their arguments are read by its model.

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::service::lookup_tools;

pub const ASK: &str = "ask";
pub const RUN_SQL: &str = "run_sql";
pub const LIST_TABLES: &str = "list_tables";

#[derive(Deserialize, JsonSchema)]
pub struct Ask {
    /// In the user's own words and language.
    pub question: String,
    /// For a follow-up, the conversation that an earlier call returned.
    pub conversation: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct RunSql {
    /// One SELECT or WITH statement.
    pub sql: String,
    /// The conversation that an earlier call returned, to keep the queries together.
    pub conversation: Option<String>,
}

pub fn all() -> Vec<Tool> {
    let ask = "Answers a question about the data. Returns the answer, where each of its figures comes from, cautions, \
               the queries with their rows, and a link.";
    let run_sql = "Runs one read-only query, in the dialect that list_tables names. Returns its rows, and cautions if \
                   it may not mean what it seems to.";
    let mut tools = vec![
        Tool::new(ASK, ask, JsonObject::new()).with_input_schema::<Ask>(),
        Tool::new(RUN_SQL, run_sql, JsonObject::new()).with_input_schema::<RunSql>(),
    ];
    for lookup in lookup_tools() {
        let schema = lookup.parameters.as_object().cloned().unwrap_or_default();
        tools.push(Tool::new(lookup.name, lookup.description, schema));
    }
    let only_reads = || ToolAnnotations::new().read_only(true).open_world(false);
    tools
        .into_iter()
        .map(|tool| tool.with_annotations(only_reads()))
        .collect()
}
