//! Questions to click, for data whose notes offer none.

use super::Translator;
use crate::domain::{Column, Notes, Schema};
use crate::language::outline::Outline;

const STARTERS: usize = 4;

impl Translator {
    pub fn starters(self, schema: &Schema, notes: &Notes) -> Vec<String> {
        if !notes.starters.is_empty() {
            return notes
                .starters
                .iter()
                .map(|starter| starter.text(self.0).into())
                .collect();
        }
        let outlines = Outline::of(schema);
        let mut starters = outlines
            .first()
            .map(|main| self.about(main))
            .unwrap_or_default();
        let count =
            |one: &Outline| self.with("starter-count", [("table", one.table.name.as_str().into())]);
        starters.extend(
            outlines
                .iter()
                .take(2)
                .map(count)
                .chain([self.get("starter-describe")]),
        );
        starters.truncate(STARTERS);
        starters
    }

    fn about(
        self,
        Outline {
            table,
            measures,
            categories,
            date,
        }: &Outline,
    ) -> Vec<String> {
        let ask = |id: &str, measure: Option<&&Column>, category: Option<&&Column>| {
            let name = |column: Option<&&Column>| {
                column.map_or(String::new(), |column| column.name.replace('_', " "))
            };
            self.with(
                id,
                [
                    ("table", table.name.as_str().into()),
                    ("measure", name(measure).into()),
                    ("category", name(category).into()),
                ],
            )
        };
        let (measure, first, second) = (measures.first(), categories.first(), categories.get(1));
        let starters = match measure {
            Some(_) => [
                Some(ask(
                    if first.is_some() {
                        "starter-by"
                    } else {
                        "starter-total"
                    },
                    measure,
                    first,
                )),
                date.map(|_| ask("starter-trend", measure, None)),
                second.map(|_| ask("starter-top", measure, second)),
            ],
            None => [
                first.map(|_| ask("starter-count-by", None, first)),
                None,
                None,
            ],
        };
        starters.into_iter().flatten().collect()
    }
}
