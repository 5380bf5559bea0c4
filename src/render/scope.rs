//! The line under an answer, which says what a query computed and on which rows.

use super::Translator;
use crate::domain::{Computation, Function, Grain, Role, Step, Substitution, Turn};

/// How many of a result's measures are named.
const MAX_MEASURES: usize = 4;

impl Translator {
    /// The lines that let a person judge an answer without reading its queries.
    pub fn scopes(self, turn: &Turn) -> Vec<String> {
        let steps = turn.cited_steps().into_iter();
        steps.flat_map(|(_, step)| self.scope(step)).collect()
    }

    /// The values that were corrected, then a line such as "sum of amount · by region · year = 2025".
    pub fn scope(self, step: &Step) -> Vec<String> {
        let substitutions = step.substitutions.iter();
        let mut lines: Vec<_> = substitutions
            .map(|substitution| self.substitution("substitution", substitution))
            .collect();
        lines.push(self.description(step));
        lines
    }

    pub fn description(self, step: &Step) -> String {
        let mut measures = Vec::new();
        let mut groups = Vec::new();
        for (column, heading) in step.headings.iter().enumerate() {
            let measure = match &heading.computation {
                None => continue,
                Some(Computation::Group) => {
                    groups.push(self.group(step, column));
                    continue;
                }
                Some(Computation::Aggregate {
                    function,
                    columns,
                    is_distinct,
                }) => self.aggregate(*function, columns, *is_distinct),
                Some(Computation::Formula { columns }) if columns.is_empty() => {
                    self.get("computed-on-rows")
                }
                Some(Computation::Formula { columns }) => {
                    self.with("computed-formula", [("columns", columns.join(", ").into())])
                }
            };
            if !measures.contains(&measure) {
                measures.push(measure);
            }
        }
        if measures.len() > MAX_MEASURES {
            measures.truncate(MAX_MEASURES);
            measures.push("…".into());
        }

        let mut parts = Vec::new();
        if !measures.is_empty() {
            parts.push(measures.join(", "));
        }
        if !groups.is_empty() {
            parts.push(self.with("computed-by", [("groups", groups.join(", ").into())]));
        }
        parts.push(match step.filters.as_deref() {
            None => self.get("filters-unknown"),
            Some([]) if parts.is_empty() => self.get("filters-none"),
            Some([]) => self.get("filters-none").to_lowercase(),
            Some(filters) => self.filters(filters),
        });
        parts.join(" · ")
    }

    /// Such as "sum of amount". With no column, it is a count of rows.
    pub(super) fn aggregate(
        self,
        function: Function,
        columns: &[String],
        is_distinct: bool,
    ) -> String {
        let id = match (columns, is_distinct) {
            ([], _) if function == Function::Count => "computed-rows".into(),
            ([], _) => "computed-on-rows".into(),
            (_, true) => "computed-distinct".into(),
            (_, false) => format!("computed-{function}"),
        };
        self.with(&id, [("columns", columns.join(" × ").into())])
    }

    fn group(self, step: &Step, column: usize) -> String {
        if let Role::Period(grain) = step.headings[column].role
            && grain != Grain::Other
        {
            return self.get(&format!("part-{}", <&str>::from(grain)));
        }
        let heading = self.heading(step, column).replace('_', " ").to_lowercase();
        // An engine names a column that has no alias after its SQL.
        if heading.contains(['(', '\'']) {
            self.get("computed-category")
        } else {
            heading
        }
    }

    /// A question to the person for each value that the data lacks, and that is near a stored one.
    pub fn suggestion(self, suggestion: &Substitution) -> String {
        self.substitution("suggestion", suggestion)
    }

    fn substitution(self, id: &str, substitution: &Substitution) -> String {
        let arguments = [
            ("written", substitution.written.as_str().into()),
            ("stored", substitution.stored.as_str().into()),
            ("column", substitution.column.as_str().into()),
        ];
        self.with(id, arguments)
    }
}
