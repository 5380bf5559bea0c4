//! How files were read, and why one could not be, in words.

use super::Translator;
use crate::domain::{Language, LoadProblem, Reading, Remark, Schema};
use crate::language::numbers;

impl Translator {
    pub fn remark(self, remark: &Remark) -> String {
        let quoted = |text: &String| match self.0 {
            Language::French => format!("«\u{a0}{text}\u{a0}»"),
            Language::English => format!("\"{text}\""),
        };
        let more = if remark.count > remark.lines.len() as u64 && remark.lines.len() > 4 {
            "…"
        } else {
            ""
        };
        let lines = remark
            .lines
            .iter()
            .map(u64::to_string)
            .collect::<Vec<_>>()
            .join(", ")
            + more;
        self.with(
            &format!("remark-{}", <&str>::from(remark.kind)),
            [
                ("subject", remark.subject.as_str().into()),
                ("count", remark.count.into()),
                (
                    "number",
                    numbers::localised(&remark.count.to_string(), self.0).into(),
                ),
                (
                    "lines",
                    self.with(
                        "lines",
                        [("count", remark.lines.len().into()), ("list", lines.into())],
                    )
                    .into(),
                ),
                (
                    "examples",
                    remark
                        .examples
                        .iter()
                        .map(quoted)
                        .collect::<Vec<_>>()
                        .join(", ")
                        .into(),
                ),
            ],
        )
    }

    /// Such as `ventes.csv → ventes · 340 rows · CSV · UTF-8 · ";"`.
    pub fn reading(self, reading: &Reading, schema: &Schema) -> String {
        let Some(table) = reading.table.as_ref().and_then(|name| schema.table(name)) else {
            return reading.file.clone();
        };
        format!(
            "{} → {} · {} · {}",
            reading.file,
            table.name,
            self.size(table.rows),
            reading.format
        )
    }

    /// Everything that was guessed or left out, each with its place.
    pub fn reading_warnings(self, schema: &Schema) -> Vec<String> {
        let warnings = |reading: &Reading| {
            let place = reading
                .table
                .as_ref()
                .map_or(reading.file.clone(), |table| {
                    format!("{} ({table})", reading.file)
                });
            let remarks = reading.remarks.iter().filter(|remark| remark.is_warning());
            remarks
                .map(|remark| format!("{place}: {}", self.remark(remark)))
                .collect::<Vec<_>>()
        };
        schema.readings.iter().flat_map(warnings).collect()
    }

    pub fn load_problem(self, LoadProblem { kind, file, detail }: &LoadProblem) -> String {
        self.with(
            &format!("load-{}", <&str>::from(kind)),
            [("file", file.into()), ("detail", detail.into())],
        )
    }

    /// Empty when the rows were not counted.
    pub fn size(self, rows: Option<u64>) -> String {
        rows.map(|rows| self.count("rows", rows))
            .unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;
    use crate::domain::{LoadProblemKind, RemarkKind};

    #[test]
    fn every_remark_and_problem_has_its_sentence() {
        for t in [Language::French, Language::English].map(Translator) {
            let remarks = RemarkKind::iter().map(|kind| t.remark(&Remark::new(kind, "x")));
            for sentence in remarks.chain(
                LoadProblemKind::iter().map(|kind| t.load_problem(&LoadProblem::new(kind, ""))),
            ) {
                assert!(
                    sentence.ends_with('.') && !sentence.contains("Unknown localization"),
                    "{sentence}"
                );
            }
        }
    }
}
