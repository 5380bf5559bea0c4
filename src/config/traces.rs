//! What traces hold, and where people read them. The collector is set by the standard `OTEL_*` variables.

use clap::Args;
use clap::builder::BoolishValueParser;
use url::Url;

use super::parsers::web_address;

#[derive(Args, Clone, Debug)]
pub struct TraceSettings {
    /// Put questions, answers, rows and whole queries in traces [default: on for the weather table only]
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_TRACE_CONTENT",
        value_name = "on|off",
        value_parser = BoolishValueParser::new(),
        hide_possible_values = true
    )]
    pub trace_content: Option<bool>,

    /// The address of Jaeger's page, so that each turn links to its trace
    #[arg(
        long,
        global = true,
        env = "CAUSETTE_JAEGER_URL",
        value_name = "URL",
        value_parser = web_address
    )]
    pub jaeger_url: Option<Url>,
}
