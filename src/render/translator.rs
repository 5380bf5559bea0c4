//! Looks up the messages of `locales/`, and writes numbers in the reader's language.
//!
//! The files beside this one add methods to [`Translator`], each for one subject.

use std::borrow::Cow;
use std::collections::HashMap;

use fluent_templates::fluent_bundle::FluentValue;
use fluent_templates::{Loader, langid};

use crate::domain::{Language, Wording};
use crate::language::detection::language_of;
use crate::language::numbers;

fluent_templates::static_loader! {
    static LOCALES = {
        locales: "./locales",
        fallback_language: "fr",
        // Direction marks show as boxes in terminals, and neither language needs them.
        customise: |bundle| bundle.set_use_isolating(false),
    };
}

/// A shorter duration is written in milliseconds, since it would round to almost no seconds.
const MIN_MILLISECONDS_AS_SECONDS: u64 = 100;

#[derive(Clone, Copy, Debug, Default)]
pub struct Translator(pub Language);

impl Translator {
    /// Uses the language of the question, for when the reader's own is not known.
    pub fn for_question(question: &str) -> Self {
        Self(language_of(question).unwrap_or_default())
    }

    pub fn language(self) -> Language {
        self.0
    }

    /// A message that has no arguments.
    pub fn get(self, id: &str) -> String {
        self.with(id, [])
    }

    /// A message with its named arguments.
    pub fn with<const N: usize>(
        self,
        id: &str,
        arguments: [(&'static str, FluentValue); N],
    ) -> String {
        let language = match self.language() {
            Language::French => langid!("fr"),
            Language::English => langid!("en"),
        };
        let arguments = HashMap::from(arguments.map(|(name, value)| (Cow::from(name), value)));
        LOCALES.lookup_with_args(&language, id, &arguments)
    }

    /// A message that chooses its plural from `$count`, and prints the same value as `$number`.
    pub fn count(self, id: &str, count: impl TryInto<u64>) -> String {
        let count = count.try_into().unwrap_or(u64::MAX);
        let number = self.integer(count);
        self.with(id, [("count", count.into()), ("number", number.into())])
    }

    /// A text from the notes, which may have a version for each language.
    pub fn wording(self, wording: &Wording) -> String {
        wording.text(self.language()).to_owned()
    }

    pub fn integer(self, number: u64) -> String {
        numbers::localised(&number.to_string(), self.language())
    }

    pub fn decimal(self, number: f64, places: usize) -> String {
        numbers::localised(&format!("{number:.places$}"), self.language())
    }

    pub fn seconds(self, milliseconds: u64) -> String {
        if milliseconds < MIN_MILLISECONDS_AS_SECONDS {
            return format!("{milliseconds}\u{a0}ms");
        }
        let seconds = self.decimal(milliseconds as f64 / 1000.0, 1);
        format!("{seconds}\u{a0}s")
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
