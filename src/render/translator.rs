//! The interface's sentences, from `locales/`.

use std::borrow::Cow;
use std::collections::HashMap;

use fluent_templates::fluent_bundle::FluentValue;
use fluent_templates::{Loader, langid};

use crate::domain::{
    Activity, Answer, Basis, Column, ColumnSchema, Language, Notes, SetupStage, Status, Step, Turn,
    Usage, Value, cell_text,
};
use crate::language::numbers;

fluent_templates::static_loader! {
    static LOCALES = {
        locales: "./locales",
        fallback_language: "fr",
        // Direction marks show as boxes in terminals, and neither language needs them.
        customise: |bundle| bundle.set_use_isolating(false),
    };
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Translator(pub Language);

impl Translator {
    /// For a reader of whom nothing is known but what they asked.
    pub fn for_question(question: &str) -> Self {
        Self(crate::language::detection::language_of(question).unwrap_or_default())
    }

    pub fn get(self, id: &str) -> String {
        self.with(id, [])
    }

    pub fn with<const N: usize>(
        self,
        id: &str,
        arguments: [(&'static str, FluentValue); N],
    ) -> String {
        let language = match self.0 {
            Language::French => langid!("fr"),
            Language::English => langid!("en"),
        };
        let arguments: HashMap<_, _> = arguments
            .map(|(name, value)| (Cow::from(name), value))
            .into();
        LOCALES.lookup_with_args(&language, id, &arguments)
    }

    /// A message that has `$count` to choose its plural, and `$number` to print.
    pub fn count(self, id: &str, count: impl TryInto<u64>) -> String {
        let count = count.try_into().unwrap_or(u64::MAX);
        self.with(
            id,
            [
                ("count", count.into()),
                (
                    "number",
                    numbers::localised(&count.to_string(), self.0).into(),
                ),
            ],
        )
    }

    pub fn decimal(self, number: f64, places: usize) -> String {
        numbers::localised(&format!("{number:.places$}"), self.0)
    }

    pub fn cell(self, value: &Value, column: &Column) -> String {
        numbers::cell(value, column, self.0)
    }

    /// What the notes say of a column, and the dates that it spans.
    pub fn column_description(
        self,
        table: &str,
        ColumnSchema { column, range, .. }: &ColumnSchema,
        notes: &Notes,
    ) -> String {
        let noted = notes
            .column(table, &column.name)
            .and_then(|notes| notes.description.as_ref());
        let range = range.as_ref().map(|(first, last)| {
            self.with(
                "date-range",
                [("first", first.into()), ("last", last.into())],
            )
        });
        noted
            .map(|text| text.text(self.0).to_owned())
            .into_iter()
            .chain(range)
            .collect::<Vec<_>>()
            .join(", ")
    }

    pub fn activity(self, activity: &Activity) -> String {
        self.get(&format!("activity-{}", activity.code()))
    }

    /// What to tell the person about a turn that did not end well.
    pub fn problem(self, turn: &Turn) -> Option<String> {
        let id = match (turn.status, &turn.failure) {
            (Status::Running, _) => return None,
            (_, Some(failure)) => format!("failure-{}", failure.kind.code()),
            (Status::Answered | Status::StepLimit, None) if turn.last_query_timed_out() => {
                "query-timeout".into()
            }
            (Status::Answered, None) => return None,
            (status, None) => format!("status-{}", status.code()),
        };
        Some(self.get(&id))
    }

    /// The answer for a reader that has only text: each unverified figure is followed by its mark.
    pub fn marked_answer(self, answer: &Answer) -> String {
        match answer.basis {
            Basis::Table => self.get("basis-table"),
            _ => answer.with_unverified(|figure| format!("{figure} [{}]", self.get("unverified"))),
        }
    }

    /// What a look at the catalogue found.
    pub fn lookup(self, step: &Step) -> String {
        let names: Vec<_> = step
            .table
            .rows
            .iter()
            .flatten()
            .take(12)
            .map(cell_text)
            .collect();
        let more = if step.table.rows.len() > names.len() {
            "…"
        } else {
            ""
        };
        self.with(
            &format!("step-{}", step.tool),
            [("tables", (names.join(", ") + more).into())],
        )
    }

    /// Such as « 1 requête · 12 lignes · 1,8 s ».
    pub fn summary(self, turn: &Turn) -> String {
        let mut parts = vec![self.count(
            "queries",
            turn.steps.iter().filter(|step| !step.is_lookup()).count(),
        )];
        parts.extend(turn.main_step().map(|(_, step)| {
            self.count(
                "rows",
                if step.nothing_matched {
                    0
                } else {
                    step.table.rows.len()
                },
            )
        }));
        parts.extend((turn.duration_ms > 0).then(|| self.seconds(turn.duration_ms)));
        parts.join(" · ")
    }

    /// Every way in which a reader, or the model, got less than the step's whole result.
    pub fn cuts(self, step: &Step, shown_rows: usize, max_cell_bytes: usize) -> Vec<String> {
        let table = &step.table;
        let mut cells = table.rows.iter().take(shown_rows).flatten();
        [
            (table.rows.len() > shown_rows).then(|| self.count("rows-shown", shown_rows)),
            table
                .truncated
                .then(|| self.count("rows-truncated", table.rows.len())),
            table
                .limit_reached
                .then(|| self.count("limit-reached", table.rows.len())),
            cells
                .any(|cell| cell_text(cell).len() > max_cell_bytes)
                .then(|| self.get("cells-clipped")),
            step.excerpted.then(|| self.get("excerpted")),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    pub fn usage(self, usage: Usage) -> Option<String> {
        let tokens = |count: u64| numbers::localised(&count.to_string(), self.0).into();
        let text = self.with(
            "tokens",
            [
                ("input", tokens(usage.input_tokens)),
                ("output", tokens(usage.output_tokens)),
            ],
        );
        let cost = usage
            .cost_usd
            .map(|usd| format!(" · {}\u{a0}USD", self.decimal(usd, 4)));
        (usage.input_tokens > 0).then(|| text + &cost.unwrap_or_default())
    }

    pub fn setup_stage(self, stage: &SetupStage) -> String {
        let gigabytes = |bytes: u64| self.decimal(bytes as f64 / 1e9, 1).into();
        let text = match stage {
            SetupStage::InstallingOllama => self.get("setup-installing"),
            SetupStage::Starting => self.get("setup-starting"),
            SetupStage::Queued => self.get("setup-queued"),
            SetupStage::Downloading { model, .. } => {
                self.with("setup-downloading", [("model", model.into())])
            }
            SetupStage::Converting { model } => {
                self.with("setup-converting", [("model", model.into())])
            }
        };
        match stage.bytes() {
            Some((done, total)) => {
                format!(
                    "{text} {}",
                    self.with(
                        "setup-size",
                        [("done", gigabytes(done)), ("total", gigabytes(total))]
                    )
                )
            }
            None => text,
        }
    }

    pub fn seconds(self, milliseconds: u64) -> String {
        match milliseconds {
            0..100 => format!("{milliseconds}\u{a0}ms"),
            _ => format!("{}\u{a0}s", self.decimal(milliseconds as f64 / 1000.0, 1)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use strum::IntoEnumIterator;

    use super::*;
    use crate::domain::FailureKind;

    fn ids(source: &str) -> BTreeSet<&str> {
        source
            .lines()
            .filter(|line| line.starts_with(char::is_alphabetic))
            .filter_map(|line| line.split(' ').next())
            .collect()
    }

    #[test]
    fn both_languages_have_every_message() {
        let french = ids(include_str!("../../locales/fr/main.ftl"));
        assert_eq!(french, ids(include_str!("../../locales/en/main.ftl")));
        for kind in FailureKind::iter() {
            assert!(
                french.contains(format!("failure-{}", kind.code()).as_str()),
                "{kind:?}"
            );
        }
    }

    #[test]
    fn plurals_follow_the_language() {
        assert_eq!(Translator(Language::French).count("rows", 0), "0 ligne");
        assert_eq!(Translator(Language::English).count("rows", 0), "0 rows");
        assert_eq!(
            Translator(Language::French).count("rows", 345_170),
            "345\u{202f}170 lignes"
        );
    }
}
