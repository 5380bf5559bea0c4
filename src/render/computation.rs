//! What a query computed, in words.

use super::Translator;
use crate::domain::{Computation, Function, Grain};

impl Translator {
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

    /// Such as "sum of amount" or "calculation on price, quantity".
    pub(super) fn computation(self, computation: &Computation) -> String {
        match computation {
            Computation::Aggregate {
                function,
                columns,
                is_distinct,
            } => self.aggregate(*function, columns, *is_distinct),
            _ if computation.columns().is_empty() => self.get("computed-on-rows"),
            _ => self.with(
                "computed-formula",
                [("columns", computation.columns().join(", ").into())],
            ),
        }
    }

    pub fn grain(self, grain: Grain) -> String {
        self.get(&format!("part-{}", <&str>::from(grain)))
    }

    pub fn named_value(self, name: &str, value: &str) -> String {
        self.with(
            "statement-value",
            [("name", name.into()), ("value", value.into())],
        )
    }
}
