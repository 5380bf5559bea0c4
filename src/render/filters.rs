//! A query's conditions in plain words: « ville = Lyon · année = 2023 ».

use super::Translator;
use crate::domain::text::clip;
use crate::domain::{Comparison, DatePart, Filter, Operator, Step};
use crate::language::{calendar, numbers};

impl Translator {
    /// What a person needs to judge whether the query was the right one, without reading it.
    pub fn scope(self, step: &Step) -> Vec<String> {
        let substitutions = step.substitutions.iter().map(|swap| {
            self.with(
                "substitution",
                [
                    ("written", (&swap.written).into()),
                    ("stored", (&swap.stored).into()),
                    ("column", (&swap.column).into()),
                ],
            )
        });
        let filters = match step.filters.as_deref() {
            None => self.get("filters-unknown"),
            Some([]) => self.get("filters-none"),
            Some(filters) => self.filters(filters),
        };
        substitutions.chain([filters]).collect()
    }

    pub fn filters(self, filters: &[Filter]) -> String {
        filters
            .iter()
            .map(|filter| self.filter(filter, false))
            .collect::<Vec<_>>()
            .join(" · ")
    }

    fn filter(self, filter: &Filter, is_nested: bool) -> String {
        let (parts, link) = match filter {
            Filter::Comparison(comparison) => return self.comparison(comparison),
            Filter::Sql(sql) => return clip(sql, 160).into(),
            Filter::Part(parts) => {
                let text = self.filter(&Filter::AllOf(parts.clone()), false);
                return self.with("filter-part", [("filters", text.into())]);
            }
            Filter::AnyOf(parts) => (parts, "or"),
            Filter::AllOf(parts) => (parts, "and"),
        };
        let text = parts
            .iter()
            .map(|part| self.filter(part, true))
            .collect::<Vec<_>>()
            .join(&format!(" {} ", self.get(link)));
        if is_nested { format!("({text})") } else { text }
    }

    fn comparison(
        self,
        Comparison {
            column,
            part,
            operator,
            values,
        }: &Comparison,
    ) -> String {
        let subject = match part.map(|part| self.get(&format!("part-{}", <&str>::from(part)))) {
            None => column.clone(),
            Some(part) if column.eq_ignore_ascii_case("date") => part,
            Some(part) => self.with(
                "part-of",
                [("part", part.into()), ("column", column.into())],
            ),
        };
        let word = |value: &String| {
            let month = value
                .parse()
                .ok()
                .filter(|_| *part == Some(DatePart::Month))
                .and_then(|month| calendar::month_name(month, self.0));
            let plain = || {
                if value.contains('.') {
                    numbers::localised(value, self.0)
                } else {
                    value.clone()
                }
            };
            let text = month
                .map(String::from)
                .or_else(|| calendar::in_words(value, self.0))
                .unwrap_or_else(plain);
            if *operator == Operator::Like {
                text.replace('%', "…")
            } else {
                text
            }
        };
        let words: Vec<_> = values.iter().map(word).collect();
        let link = format!(
            " {} ",
            self.get(if *operator == Operator::IsNot {
                "and"
            } else {
                "or"
            })
        );
        let (first, last) = (
            words.first().cloned().unwrap_or_default(),
            words.last().cloned().unwrap_or_default(),
        );
        let arguments = [
            ("subject", subject.into()),
            ("values", words.join(&link).into()),
            ("first", first.into()),
            ("last", last.into()),
        ];
        self.with(&format!("filter-{}", <&str>::from(*operator)), arguments)
    }
}
