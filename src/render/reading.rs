//! How files were read, and why one could not be, in words.

use super::Translator;
use crate::domain::{Language, LoadProblem, Reading, Remark, Schema};
use crate::language::numbers;

impl Translator {
    pub fn remark(self, remark: &Remark) -> String {
        let kind: &str = remark.kind.into();
        let number = numbers::localised(&remark.count.to_string(), self.0);
        self.with(
            &format!("remark-{kind}"),
            [
                ("subject", remark.subject.as_str().into()),
                ("count", remark.count.into()),
                ("number", number.into()),
                (
                    "sign",
                    if remark.excess > 0.0 { "plus" } else { "minus" }.into(),
                ),
                (
                    "gap",
                    numbers::localised(&format!("{:.2}", remark.excess.abs()), self.0).into(),
                ),
                ("lines", self.remark_lines(remark).into()),
                ("examples", self.remark_examples(remark).into()),
            ],
        )
    }

    fn remark_lines(self, remark: &Remark) -> String {
        let lines: Vec<_> = remark.lines.iter().map(u64::to_string).collect();
        let mut list = lines.join(", ");
        if remark.has_more_lines() {
            list.push('…');
        }
        self.with(
            "lines",
            [("count", lines.len().into()), ("list", list.into())],
        )
    }

    fn remark_examples(self, remark: &Remark) -> String {
        let quote = |text: &String| match self.0 {
            Language::French => format!("«\u{a0}{text}\u{a0}»"),
            Language::English => format!("\"{text}\""),
        };
        let examples: Vec<_> = remark.examples.iter().map(quote).collect();
        examples.join(", ")
    }

    /// Such as `ventes.csv → ventes · 340 rows · CSV · UTF-8 · ";"`.
    pub fn reading(self, reading: &Reading, schema: &Schema) -> String {
        let Some(table) = reading.table.as_ref().and_then(|name| schema.table(name)) else {
            return reading.file.clone();
        };
        let mut parts = vec![
            table.name.clone(),
            self.size(table.rows),
            reading.format.to_string(),
        ];
        parts.retain(|part| !part.is_empty());
        format!("{} → {}", reading.file, parts.join(" · "))
    }

    /// Everything that was guessed or left out, each with its place.
    pub fn reading_warnings(self, schema: &Schema) -> Vec<String> {
        let mut warnings = Vec::new();
        for reading in &schema.readings {
            let place = match &reading.table {
                Some(table) => format!("{} ({table})", reading.file),
                None => reading.file.clone(),
            };
            for remark in reading.remarks.iter().filter(|remark| remark.is_warning()) {
                warnings.push(format!("{place}: {}", self.remark(remark)));
            }
        }
        warnings
    }

    pub fn load_problem(self, problem: &LoadProblem) -> String {
        let LoadProblem { kind, file, detail } = problem;
        let kind: &str = kind.into();
        self.with(
            &format!("load-{kind}"),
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
            let problems = LoadProblemKind::iter().map(|kind| t.load_problem(&kind.into()));
            for sentence in remarks.chain(problems) {
                assert!(
                    sentence.ends_with('.') && !sentence.contains("Unknown localization"),
                    "{sentence}"
                );
            }
        }
    }
}
