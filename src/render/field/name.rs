//! Names the columns of a result in the reader's language, with no SQL.

use std::collections::HashSet;

use crate::domain::text::{clip, folded_words};
use crate::domain::{Column, Computation, Function, Grain, Heading, Language, Role};
use crate::language::column_names::{capitalised, in_words, uncapitalised, with_french_of};
use crate::language::detection::language_of;
use crate::render::Translator;

/// Words that share this many first letters are taken as forms of one word.
const STEM_LETTERS: usize = 5;
const MAX_NAME_BYTES: usize = 200;

type Naming = fn(&Column, &Heading, Translator) -> String;

/// A name that two columns would share gives way to a plainer one, down to the column's own.
pub fn names(columns: &[Column], headings: &[Heading], t: Translator) -> Vec<String> {
    let pairs = || columns.iter().zip(headings);
    let mut names: Vec<_> = pairs()
        .map(|(column, heading)| best_name(column, heading, t))
        .collect();
    let plainer: [Naming; 2] = [own_name, |column, _, _| column.name.clone()];
    for name_of in plainer {
        let repeated = repeated(&names);
        for (name, (column, heading)) in names.iter_mut().zip(pairs()) {
            if repeated.contains(name) {
                *name = name_of(column, heading, t);
            }
        }
    }
    names
        .iter()
        .map(|name| clip(name, MAX_NAME_BYTES).into())
        .collect()
}

fn repeated(names: &[String]) -> HashSet<String> {
    let mut seen = HashSet::new();
    names
        .iter()
        .filter(|name| !seen.insert(*name))
        .cloned()
        .collect()
}

fn best_name(column: &Column, heading: &Heading, t: Translator) -> String {
    let is_readable =
        |label: &&String| language_of(label).is_none_or(|language| language == t.language());
    if let Some(label) = heading.label.as_ref().filter(is_readable) {
        return capitalised(label);
    }
    let subject = subject(heading, t).filter(|_| !heading.prefers_alias);
    subject.unwrap_or_else(|| own_name(column, heading, t))
}

/// What the notes and the query say that a column holds, whatever its alias.
pub fn subject(heading: &Heading, t: Translator) -> Option<String> {
    let subject = heading.subject.as_ref();
    let subject =
        subject.map(|subject| in_words(&t.wording(subject), heading.unit.as_deref(), t.language()));
    let Some(function) = heading.function else {
        return subject;
    };
    let function_name = t.get(&format!("function-{function}"));
    let Some(subject) = subject.filter(|_| !function.is_date_part()) else {
        return Some(capitalised(&function_name));
    };
    // A total is what readers expect, and "average temperature" says the rest already.
    if function == Function::Sum || mentions(&subject, &function_name) {
        return Some(subject);
    }
    let inside = uncapitalised(&subject);
    let of_subject = match t.language() {
        Language::French => with_french_of(&inside),
        Language::English => inside.clone(),
    };
    let arguments = [("subject", inside.into()), ("of", of_subject.into())];
    Some(capitalised(&t.with(&format!("name-{function}"), arguments)))
}

fn own_name(column: &Column, heading: &Heading, t: Translator) -> String {
    let grain = match heading.role {
        Role::Period(Grain::Other) => None,
        Role::Period(grain) => Some(grain),
        _ => None,
    };
    // An alias such as `n` tells a reader nothing.
    let is_one_letter = column.name.len() == 1
        && (grain.is_some() || matches!(heading.computation, Some(Computation::Aggregate { .. })));
    let is_unnamed = heading.is_unnamed || is_one_letter;
    // « exercice » says more than "year", and « annee » does not.
    let only_names_grain = |grain| {
        let names =
            [Language::French, Language::English].map(|language| Translator(language).grain(grain));
        names
            .iter()
            .any(|name| folded_words(name) == folded_words(&column.name))
    };
    if let Some(grain) = grain
        && (is_unnamed || only_names_grain(grain))
    {
        return capitalised(&t.grain(grain));
    }
    if !is_unnamed {
        return in_words(&column.name, heading.unit.as_deref(), t.language());
    }
    let description = match &heading.computation {
        Some(computation @ (Computation::Aggregate { .. } | Computation::Formula { .. })) => {
            t.computation(computation)
        }
        _ if heading.role == Role::Rank => t.get("name-rank"),
        _ if heading.role == Role::Label => t.get("computed-category"),
        _ => t.get("name-value"),
    };
    capitalised(&description.replace('_', " "))
}

/// Whether the text has some form of the word.
fn mentions(text: &str, word: &str) -> bool {
    let stem = |word: &str| word.chars().take(STEM_LETTERS).collect::<String>();
    let wanted = stem(&folded_words(word).concat());
    folded_words(text).iter().any(|word| stem(word) == wanted)
}
