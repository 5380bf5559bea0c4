//! The line under an answer, which says what a query computed and on which rows.

use super::Translator;
use super::field::Field;
use crate::domain::{Computation, Grain, Role, Step, Substitution, Turn};
use crate::language::column_names::uncapitalised;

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
        let metrics = step.metrics();
        if !metrics.is_empty() {
            let names = [
                ("count", metrics.len().into()),
                ("names", self.list(&metrics).into()),
            ];
            lines.push(self.with("agreed-definition", names));
        }
        lines
    }

    pub fn description(self, step: &Step) -> String {
        let mut measures = Vec::new();
        let mut groups = Vec::new();
        for (heading, field) in step.headings.iter().zip(self.fields(step)) {
            let measure = match &heading.computation {
                None => continue,
                Some(Computation::Group) => {
                    groups.push(self.group(&field));
                    continue;
                }
                Some(computation) => self.computation(computation),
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

    fn group(self, field: &Field) -> String {
        match field.heading.role {
            Role::Period(grain) if grain != Grain::Other => self.grain(grain),
            _ => uncapitalised(&field.name),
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
