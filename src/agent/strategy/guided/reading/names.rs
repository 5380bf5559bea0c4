//! The names in a question that match no stored value, or whose match the model may not be told.
//!
//! Without a condition for each, a small model drops the filter and answers for the whole table. The name is compared
//! as it was typed. If that finds nothing, the diagnosis of the query finds the stored spelling, or says there is none.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::sql::membership;
use super::values::{condition, is_excluded};
use super::{Condition, Text};
use crate::agent::view::{Field, name_words};
use crate::domain::text::Word;
use crate::language::lexicon::WordList;

/// A shorter word with a capital is not taken for a name.
const MIN_NAME_BYTES: usize = 3;

pub fn read(text: &mut Text) -> Vec<Condition> {
    let view = text.view;
    let fields: Vec<Field> = view
        .fields()
        .filter(|&field| view.column(field).is_text())
        .collect();
    let mut names = quoted(text);
    text.taken
        .extend(names.iter().map(|(range, _)| range.clone()));
    names.extend(unknown(text));

    let mut conditions = Vec::new();
    for (range, is_certain) in names.into_iter().filter(|_| !fields.is_empty()) {
        let name = &text.message[range.clone()];
        let values = fields
            .iter()
            .map(|&field| (field, name.to_owned()))
            .collect();
        let mut found = condition(view, &[values], is_excluded(text, &range), is_certain);
        found.fields.clear();
        found.hint = found
            .choices
            .first()
            .cloned()
            .filter(|_| view.is_one_table() && is_certain);
        found.choices.extend(translations(text, &fields));
        if text.has(WordList::PartOfText) {
            found.hint = None;
            for pattern in [format!("%{name}%"), format!("{name}%"), format!("%{name}")] {
                let like = |&field: &Field| {
                    format!(
                        "{} LIKE {}",
                        view.field_sql(field),
                        view.literal(field, &pattern)
                    )
                };
                found.choices.extend(fields.iter().map(like));
            }
        }
        text.taken.push(range);
        conditions.push(found);
    }
    conditions
}

/// « Allemagne » may be stored as `Germany`, which only the model can tell.
fn translations(text: &Text, fields: &[Field]) -> Vec<String> {
    let (view, knowledge) = (text.view, text.knowledge);
    let mut choices = Vec::new();
    for &field in fields
        .iter()
        .filter(|_| !knowledge.disclosure.hides_values())
    {
        let column = &view.column(field).name;
        if WordList::TranslatedColumn.contains_any(name_words(column)) {
            let values = knowledge
                .values
                .all_of(&view.table(field.part).name, column)
                .into_iter()
                .flatten();
            choices.extend(
                values
                    .take(MAX_TRANSLATIONS)
                    .map(|value| membership(view, field, &[value.into()], false)),
            );
        }
    }
    choices
}

/// There are about this many countries.
const MAX_TRANSLATIONS: usize = 250;

fn quoted(text: &Text) -> Vec<(Range<usize>, bool)> {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""([^"]{1,80})"|«\s*([^»]{1,80}?)\s*»|“([^”]{1,80})”|(?:^|\s)'([^']{1,80})'"#)
            .expect("a valid pattern")
    });
    let inner = QUOTED
        .captures_iter(text.message)
        .filter_map(|found| found.iter().skip(1).flatten().next());
    let ranges = inner
        .map(|found| found.range())
        .filter(|range| text.is_free(range));
    ranges.map(|range| (range, true)).collect()
}

/// The runs of words that look like a name, each with whether it surely is one.
fn unknown(text: &Text) -> Vec<(Range<usize>, bool)> {
    let hides_values = text.knowledge.disclosure.hides_values();
    let is_unknown = |word: &&Word| {
        word.folded.len() >= MIN_NAME_BYTES
            && word.folded.starts_with(char::is_alphabetic)
            && text.is_free(&word.range)
            && !text.knowledge.vocabulary.knows(&word.folded)
            && !WordList::CommonWord.contains(&word.folded)
    };
    let mut names: Vec<(Range<usize>, bool)> = Vec::new();
    for (index, word) in text.words.iter().enumerate().skip(1) {
        let previous = &text.words[index - 1];
        let starts_sentence =
            text.message[previous.range.end..word.range.start].contains(['.', '?', '!', ':']);
        let is_in_last_name = names
            .last()
            .is_some_and(|(last, _)| last.end >= word.range.end);
        if starts_sentence || is_in_last_name {
            continue;
        }
        let follows_preposition = WordList::BeforeCapitalisedName.contains(&previous.folded);
        let run = text.words[index..].iter().take_while(is_unknown);
        if let Some(last) = run.clone().take_while(|word| word.is_capitalised).last() {
            let range = word.range.start..last.range.end;
            // A word in capitals, such as « TTC », is more often a term of the trade.
            let is_acronym = !text.message[range.clone()].contains(char::is_lowercase);
            names.push((range, (follows_preposition || hides_values) && !is_acronym));
        } else if hides_values && is_unknown(&word) {
            // With no index to go by, any word that the schema lacks may be a value.
            names.push((word.range.clone(), false));
        }
    }
    names.sort_by_key(|(_, is_certain)| !is_certain);
    names
}
