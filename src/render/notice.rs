//! Says what went wrong to someone who knows no SQL, and keeps the engine's or the library's own words apart.

use std::sync::LazyLock;

use regex::Regex;

use super::Translator;
use crate::domain::{
    BadDefinition, DefinitionFault, LoadProblem, LoadProblemKind, QueryError, QueryErrorKind,
    Warning,
};

/// The usual faults of a query, as the engines word them, each with the id of its message.
static QUERY_FAULTS: LazyLock<[(&str, Regex); 7]> = LazyLock::new(|| {
    [
        ("column", r#"(?i)(?:referenced column|column named|^(?:\w+ error: )?(?:line \S+ )?column) ["']([^"']{1,80})["'](?: not found| does not exist| cannot be resolved|\s*$|\n)"#),
        ("column", r"Unknown column '([^']{1,80})'"),
        ("column", r"\[UNRESOLVED_COLUMN\S+ [^`]+ (?:`[^`]+`\.)*`([^`]{1,80})` cannot be resolved"),
        ("table", r#"(?i)(?:table with name|there is no table(?: named)?|relation) "?([^\s",]{1,80}?)"?[ .,]"#),
        ("syntax", r"(?i)parser error|syntax error|mismatched input"),
        ("conversion", r"(?i)conversion error|invalid input syntax|cannot cast"),
        ("memory", r"(?i)out of memory"),
    ]
    .map(|(id, pattern)| (id, Regex::new(pattern).expect("a valid pattern")))
});

#[derive(Clone, Debug, Default)]
pub struct Notice {
    /// In the reader's language.
    pub text: String,
    /// In English, for whoever can act on it.
    pub technical: Option<String>,
    /// That of the error, for the page's script.
    pub code: Option<&'static str>,
}

impl Notice {
    pub fn new(text: String, technical: Option<&str>) -> Self {
        Self {
            text,
            technical: technical.filter(|text| !text.is_empty()).map(String::from),
            code: None,
        }
    }
}

impl Notice {
    /// For where nothing can be folded away.
    pub fn in_full(&self) -> String {
        match &self.technical {
            Some(cause) => format!("{} ({cause})", self.text),
            None => self.text.clone(),
        }
    }
}

impl Translator {
    pub fn query_notice(self, error: &QueryError) -> Notice {
        let mut faults = QUERY_FAULTS.iter();
        let known = faults.find_map(|(id, pattern)| Some((*id, pattern.captures(&error.message)?)));
        let text = match (known, error.kind) {
            (_, QueryErrorKind::Timeout) => self.get("query-error-timeout"),
            (Some((id, captures)), _) => {
                let name = captures
                    .get(1)
                    .map(|name| name.as_str())
                    .unwrap_or_default();
                self.with(&format!("query-error-{id}"), [("name", name.into())])
            }
            (None, QueryErrorKind::Refused) => self.get("query-error-refused"),
            (None, QueryErrorKind::Invalid) => self.get("query-error-invalid"),
            (None, QueryErrorKind::Failed) => self.get("query-error-failed"),
        };
        Notice::new(text, Some(&error.message))
    }

    pub fn warning_notice(self, warning: &Warning) -> Notice {
        let text = self.get(&format!("warning-{}", <&str>::from(warning.kind)));
        Notice::new(text, Some(&warning.message))
    }

    pub fn definition_notice(self, bad: &BadDefinition) -> Notice {
        let fault = self.with(
            &format!("definition-{}", <&str>::from(&bad.fault)),
            [("name", bad.fault.name().into())],
        );
        let arguments = [
            ("kind", <&str>::from(bad.kind).into()),
            ("name", bad.name.as_str().into()),
            ("fault", fault.into()),
        ];
        let cause = match &bad.fault {
            DefinitionFault::Fails(cause) => Some(cause.as_str()),
            _ => None,
        };
        Notice::new(self.with("error-bad_definition", arguments), cause)
    }

    pub fn load_notice(self, problem: &LoadProblem) -> Notice {
        let id = match problem.kind {
            LoadProblemKind::Unreadable | LoadProblemKind::Engine => "load-failed",
            LoadProblemKind::Damaged => "load-damaged-plainly",
            LoadProblemKind::BadChoice if problem.detail.starts_with("header_row") => {
                "load-bad-header-row"
            }
            _ => return Notice::new(self.load_problem(problem), None),
        };
        let text = self.with(id, [("file", problem.file.as_str().into())]);
        Notice::new(text, Some(&problem.detail))
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;
    use crate::domain::WarningKind;

    #[test]
    fn each_engines_usual_errors_are_put_in_plain_words() {
        for (message, expected) in [
            (
                "Binder Error: Referenced column \"ca\" not found in FROM clause!",
                "colonne « ca »",
            ),
            (
                "Binder Error: Table \"v\" does not have a column named \"ca\"\n\nLINE 1",
                "colonne « ca »",
            ),
            ("column \"ca\" does not exist", "colonne « ca »"),
            ("line 1:8: Column 'ca' cannot be resolved", "colonne « ca »"),
            (
                "Catalog Error: Table with name vente does not exist!",
                "table « vente »",
            ),
            (
                "Parser Error: syntax error at or near \"FORM\"",
                "mal écrite",
            ),
            (
                "Binder Error: column \"a\" must appear in the GROUP BY clause",
                "ne convient pas",
            ),
        ] {
            let notice = Translator::default()
                .query_notice(&QueryError::new(QueryErrorKind::Invalid, message));
            assert!(notice.text.contains(expected), "{message}: {}", notice.text);
            assert_eq!(notice.technical.as_deref(), Some(message));
        }
    }

    #[test]
    fn every_warning_has_its_sentence() {
        for kind in WarningKind::iter() {
            assert!(
                Translator::default()
                    .warning_notice(&kind.saying("x"))
                    .text
                    .ends_with('.'),
                "{kind:?}"
            );
        }
    }
}
