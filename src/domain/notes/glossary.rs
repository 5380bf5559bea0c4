//! The glossary as people type it: `term = meaning` on each line, with any further lines of a meaning indented.

use std::collections::{BTreeMap, HashSet};

use crate::domain::text::folded_words;

const INDENT: &str = "  ";
/// No term starts with these, so a line that does goes on with a query.
const SQL_CONTINUATIONS: &[&str] = &["where", "and", "when", "then", "else"];
const SQL_CONTINUATIONS_IN_CAPITALS: &[&str] = &["OR", "END", "FROM", "FILTER", "CASE"];

#[derive(Debug, PartialEq)]
pub enum GlossaryError {
    Repeated(String),
    /// That line could be a term with no meaning, or the rest of the meaning above it.
    NoMeaning(String),
}

pub fn to_text(glossary: &BTreeMap<String, String>) -> String {
    let entry = |(term, meaning): (&String, &String)| {
        let lines: Vec<_> = meaning.lines().collect();
        format!("{term} = {}", lines.join(&format!("\n{INDENT}")))
    };
    let entries: Vec<_> = glossary.iter().map(entry).collect();
    entries.join("\n")
}

pub fn parse(text: &str) -> Result<BTreeMap<String, String>, GlossaryError> {
    let mut entries: Vec<(String, String)> = Vec::new();
    let mut terms = HashSet::new();
    let mut entry_indent = 0;
    let mut open_brackets = 0;
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let indent = line.len() - line.trim_start().len();
        let line = line.trim();
        let entry = split(line);
        // A stray space before a term is no indentation.
        let is_indented =
            indent >= entry_indent + INDENT.len() || (indent > entry_indent && entry.is_none());
        let goes_on =
            is_indented || continues_query(line) || (open_brackets > 0 && line.contains(')'));
        match (entries.last_mut(), entry) {
            (Some((_, meaning)), _) if goes_on => {
                *meaning = format!("{meaning}\n{line}").trim().into()
            }
            (_, Some((term, meaning))) => {
                if !terms.insert(term.to_lowercase()) {
                    return Err(GlossaryError::Repeated(term.into()));
                }
                entries.push((term.into(), meaning.into()));
                entry_indent = indent;
                open_brackets = 0;
            }
            (_, None) => return Err(GlossaryError::NoMeaning(line.into())),
        }
        open_brackets += line.matches('(').count() as isize - line.matches(')').count() as isize;
    }
    Ok(entries.into_iter().collect())
}

/// A sign that has spaces around it wins, so that `ratio 1:2 = …` keeps its term.
fn split(line: &str) -> Option<(&str, &str)> {
    let spaced = [" = ", ": "]
        .iter()
        .filter_map(|sign| Some((line.find(sign)?, sign.len())))
        .min();
    let first_equals = line.find('=').map(|start| (start, 1));
    let (start, length) = [spaced, first_equals]
        .into_iter()
        .flatten()
        .min()
        .or(line.find(':').map(|start| (start, 1)))?;
    let term = line[..start].trim();
    (!term.is_empty()).then(|| (term, line[start + length..].trim()))
}

fn continues_query(line: &str) -> bool {
    let first = line.split([' ', '(']).next().unwrap_or_default();
    SQL_CONTINUATIONS_IN_CAPITALS.contains(&first)
        || SQL_CONTINUATIONS.contains(&folded_words(first).concat().as_str())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn a_meaning_may_take_several_lines() {
        let typed = "CA = sum(montant)\r\nWHERE statut = 'payé'\r\n\r\n ratio 1:2 = un\n   pour deux\ngel: t <= 0\nnet=a-b";
        let expected = [
            ("CA", "sum(montant)\nWHERE statut = 'payé'"),
            ("ratio 1:2", "un\npour deux"),
            ("gel", "t <= 0"),
            ("net", "a-b"),
        ];
        assert_eq!(
            parse(typed),
            Ok(expected
                .map(|(term, meaning)| (term.into(), meaning.into()))
                .into())
        );
    }

    #[test]
    fn what_would_be_altered_is_refused() {
        assert_eq!(
            parse("CA = a\nca = b"),
            Err(GlossaryError::Repeated("ca".into()))
        );
        assert_eq!(
            parse("CA = les ventes\nhors taxes"),
            Err(GlossaryError::NoMeaning("hors taxes".into()))
        );
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn what_is_shown_is_read_back_the_same(
            glossary in prop::collection::btree_map("[b-dé]([b-d, ]{0,6}[b-d])?", r"[a=:]([a=: ]{0,5}a)?(\n[a=:(]([a=: ]{0,5}a)?){0,2}", 0..5),
        ) {
            prop_assert_eq!(parse(&to_text(&glossary)), Ok(glossary));
        }
    }
}
