//! The tools that a model may call. To add one, write its file and list it in [`REGISTRY`].

mod arguments;
mod describe_tables;
mod list_tables;
mod output;
pub mod run_python;
pub mod run_sql;

use std::sync::LazyLock;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::output::ToolOutput;
use super::Emit;
use super::context::disclosure::ResultLayout;
use super::context::knowledge::Knowledge;
use super::query::QueryRunner;
use crate::domain::Owner;
use crate::model::ToolDefinition;
use crate::sandbox::Sandbox;
use crate::sql::Dialect;
use crate::telemetry::Span;

/// In the order in which the model reads about them.
pub static REGISTRY: LazyLock<Vec<RegisteredTool>> = LazyLock::new(|| {
    vec![
        register::<run_sql::RunSql>(),
        register::<list_tables::ListTables>(),
        register::<describe_tables::DescribeTables>(),
        register::<run_python::RunPython>(),
    ]
});

/// A tool is the struct of its arguments. The JSON Schema that the model gets is derived from that
/// struct, so **the doc comments of its fields are part of the prompt**.
#[async_trait]
pub trait Tool: Send + Sync {
    fn spec() -> ToolSpec
    where
        Self: Sized;

    /// What to run when the arguments cannot be read. With `None`, the call is rejected.
    fn fallback() -> Option<Self>
    where
        Self: Sized,
    {
        None
    }

    /// For a tool that queries the data, a text that is the same for two calls that do the same.
    fn fingerprint(&self) -> Option<String> {
        None
    }

    async fn call(&self, context: &ToolContext<'_>) -> ToolOutput;
}

pub struct ToolSpec {
    pub name: &'static str,
    pub description: fn(&Dialect) -> String,
    /// Shown to a model whose arguments could not be read.
    pub example_arguments: &'static str,
    pub is_offered: fn(&Capabilities) -> bool,
    /// Whether a call runs even if the tool was not offered, because it can do no harm.
    pub runs_unoffered: bool,
    pub text_form: TextForm,
    /// Tells a model without tool calls how to write the text form.
    pub text_instructions: Option<&'static str>,
}

/// How a model without tool calls writes a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextForm {
    /// A `sql` code block, which is the argument `sql`.
    SqlBlock,
    /// The same, followed by a `python` block, which is the argument `code`.
    SqlAndPythonBlocks,
    /// One line, with the tool's name, a colon and this argument's value.
    Line { argument: &'static str },
}

/// What decides which tools are offered.
pub struct Capabilities {
    pub schema_is_in_prompt: bool,
    pub has_sandbox: bool,
}

/// What a call may use.
pub struct ToolContext<'a> {
    pub knowledge: &'a Knowledge,
    pub queries: QueryRunner<'a>,
    pub asker: &'a Owner,
    pub sandbox: Option<&'a Sandbox>,
    pub layout: ResultLayout<'a>,
    pub span: &'a Span,
    pub emit: Emit<'a>,
}

pub struct RegisteredTool {
    pub spec: ToolSpec,
    parameters: Value,
    parse: fn(&str) -> Option<Box<dyn Tool>>,
}

impl RegisteredTool {
    pub fn definition(&self, dialect: &Dialect) -> ToolDefinition {
        ToolDefinition {
            name: self.spec.name,
            description: (self.spec.description)(dialect),
            parameters: self.parameters.clone(),
        }
    }

    pub fn parse(&self, arguments: &str) -> Option<Box<dyn Tool>> {
        (self.parse)(arguments)
    }
}

fn register<T: Tool + DeserializeOwned + JsonSchema + 'static>() -> RegisteredTool {
    RegisteredTool {
        spec: T::spec(),
        parameters: arguments::schema::<T>(),
        parse: |json| {
            let tool = arguments::parse::<T>(json).or_else(T::fallback)?;
            Some(Box::new(tool))
        },
    }
}

pub fn find(name: &str) -> Option<&'static RegisteredTool> {
    REGISTRY.iter().find(|tool| tool.spec.name == name)
}

/// The tools to tell the model about.
pub fn offered(capabilities: &Capabilities, dialect: &Dialect) -> Vec<ToolDefinition> {
    REGISTRY
        .iter()
        .filter(|tool| (tool.spec.is_offered)(capabilities))
        .map(|tool| tool.definition(dialect))
        .collect()
}
