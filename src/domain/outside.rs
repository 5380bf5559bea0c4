//! What a model outside Causette, such as the client of MCP, is told of a turn when it may see no stored value.

use super::Check;

pub struct DiscreetTurn {
    /// As the model wrote it, with references in the place of values. `None` if no model wrote one.
    pub answer: Option<String>,
    /// That of a query that the outside model wrote itself.
    pub result: Option<ResultOutline>,
    /// Why that query failed.
    pub error: Option<String>,
    /// Each with how to mend it.
    pub cautions: Vec<(Check, &'static str)>,
}

pub struct ResultOutline {
    pub columns: Vec<String>,
    /// `none`, `one` or `several`.
    pub row_count: &'static str,
}
