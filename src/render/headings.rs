//! Titles for a result's columns.

use super::Translator;
use crate::domain::text::{folded_words, is_among};
use crate::domain::{Heading, Step};

impl Translator {
    /// For a table, where a name that needs no explaining stays as it is.
    pub fn heading(self, step: &Step, column: usize) -> String {
        let Heading {
            subject, function, ..
        } = step.headings.get(column).cloned().unwrap_or_default();
        let subject = subject.map(|subject| subject.text(self.0).to_owned());
        let Some(function) = function else {
            return subject.unwrap_or_else(|| step.table.columns[column].name.clone());
        };
        let word = self.get(&format!("function-{function}"));
        let begins_alike = |other: &String| {
            other
                .chars()
                .take(5)
                .eq(folded_words(&word).concat().chars().take(5))
        };
        match subject.filter(|_| !is_among(&function, "year quarter month day")) {
            // « Température moyenne, moyenne » says no more than its first half.
            Some(subject) if folded_words(&subject).iter().any(begins_alike) => readable(&subject),
            Some(subject) => format!("{}, {word}", readable(&subject)),
            None => readable(&word),
        }
    }

    /// For a chart: always in words, and with the unit.
    pub fn title(self, step: &Step, column: usize) -> String {
        let title = readable(&self.heading(step, column));
        step.unit(column)
            .map_or_else(|| title.clone(), |unit| format!("{title} ({unit})"))
    }
}

fn readable(name: &str) -> String {
    let spaced = name.replace('_', " ");
    let mut letters = spaced.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}
