//! What the guard needs to know about one kind of database.

use crate::domain::QueryError;
use crate::sql::Dialect;

#[derive(Debug)]
pub struct GuardRules {
    /// Gives the grammar, the quoting, the case of names, and the functions that are allowed.
    pub dialect: &'static Dialect,
    /// What ends a subquery so that no condition from outside it is tried on its rows, if anything does.
    pub fence: &'static str,
    /// The schema of the engine's own functions, if a query may name it. A call that names any other
    /// schema is refused.
    pub builtin_schema: Option<&'static str>,
    /// The only functions that a query may call, in lower case, where others could reach beyond the data.
    pub allowed_functions: Option<&'static [&'static str]>,
    /// Whether a name is that of a type that reaches beyond the data. Such a name is refused wherever
    /// it stands.
    pub is_refused_type: fn(name: &str) -> bool,
    /// The words that the server reads as a call even without brackets. A table or a column of such
    /// a name is quoted, so that the query means what it seems to.
    pub implicit_calls: &'static [&'static str],
    /// Whether the server may look for a table where the guard sees a CTE.
    pub renames_ctes: bool,
    /// Whether the server calculates on a text or a date, where others raise an error.
    pub reads_anything_as_a_number: bool,
    /// Refuses what is particular to this engine, in the query as it was written.
    pub check_text: fn(written: &str) -> Result<(), QueryError>,
}

impl GuardRules {
    /// An engine's rules list what it does differently.
    pub const STANDARD: Self = Self {
        dialect: &Dialect::STANDARD,
        fence: "",
        builtin_schema: None,
        allowed_functions: None,
        is_refused_type: |_| false,
        implicit_calls: &[],
        renames_ctes: false,
        reads_anything_as_a_number: false,
        check_text: |_| Ok(()),
    };
}
