//! Turns the name of a column into words, such as `nb_salaries` into « Nombre de salariés ».

use std::collections::HashMap;
use std::sync::LazyLock;

use super::lexicon::{WordList, english, french};
use super::units::Unit;
use crate::domain::Language;
use crate::domain::text::{folded_words, split_camel_case};

/// French nouns that « de » joins to the next word of a name, unless that is one of these adjectives.
const NOUNS_BEFORE_OF: &[&str] = &["nombre", "taux", "variation"];
const ADJECTIVES: &[&str] = &[
    "total", "moyen", "annuel", "mensuel", "horaire", "journali", "global", "max", "min", "relati",
    "absolu", "pct",
];

/// A word that only repeats `unit` is left out, since the unit is shown beside the name.
pub fn in_words(name: &str, unit: Option<&str>, language: Language) -> String {
    // It was written to be read.
    if name.contains(' ') {
        return capitalised(name);
    }
    let spaced = split_camel_case(name).replace('_', " ");
    let mut words: Vec<_> = spaced.split_whitespace().collect();
    if let [_, .., last] = words[..]
        && unit.is_some_and(|unit| is_same_unit(last, unit))
    {
        words.pop();
    }
    let mut words: Vec<_> = words
        .into_iter()
        .map(|word| spelled_out(word, language))
        .collect();
    if let ([_, middle @ .., _], Language::French) = (&mut words[..], language) {
        middle
            .iter_mut()
            .filter(|word| *word == "a")
            .for_each(|word| *word = "à".into());
    }
    if let [first, counted, ..] = &mut words[..]
        && NOUNS_BEFORE_OF.contains(&first.as_str())
        && language == Language::French
        && !WordList::StopWord.contains(counted)
        && !ADJECTIVES.iter().any(|start| counted.starts_with(start))
    {
        *counted = with_french_of(counted);
    }
    match words.join(" ") {
        text if text.is_empty() => name.into(),
        text => capitalised(&text),
    }
}

fn is_same_unit(word: &str, unit: &str) -> bool {
    let named = Unit::written(&word.to_lowercase());
    named.is_some() && named == Unit::written(unit)
}

fn spelled_out(word: &str, language: Language) -> String {
    static ACCENTED: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
        let words = french::ACCENTED_WORDS.split_whitespace();
        words
            .map(|word| (folded_words(word).concat(), word))
            .collect()
    });
    let lower = word.to_lowercase();
    let abbreviations = match language {
        Language::French => french::ABBREVIATIONS,
        Language::English => english::ABBREVIATIONS,
    };
    if let Some((_, whole)) = abbreviations.iter().find(|(short, _)| *short == lower) {
        return (*whole).into();
    }
    match ACCENTED.get(&lower) {
        Some(accented) if language == Language::French => (*accented).into(),
        _ => uncapitalised(word),
    }
}

/// « de pluie », or « d'altitude ».
pub fn with_french_of(noun: &str) -> String {
    let starts_with_vowel = folded_words(noun).first().is_some_and(|word| {
        word.starts_with(['a', 'e', 'i', 'o', 'u', 'h']) && !word.starts_with("hau")
    });
    if starts_with_vowel {
        format!("d'{noun}")
    } else {
        format!("de {noun}")
    }
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    match letters.next() {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => String::new(),
    }
}

/// The text as it is written inside a sentence. An acronym keeps its capitals.
pub fn uncapitalised(text: &str) -> String {
    let mut letters = text.chars();
    match (letters.next(), letters.clone().next()) {
        (Some(first), Some(second)) if second.is_lowercase() => {
            first.to_lowercase().chain(letters).collect()
        }
        _ => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gets_its_accents_and_loses_its_abbreviations_and_its_unit() {
        for (name, unit, expected) in [
            ("annee", None, "Année"),
            ("ca_ht", Some("€"), "Chiffre d'affaires HT"),
            ("nb_employes", None, "Nombre d'employés"),
            ("nombre_de_lignes", None, "Nombre de lignes"),
            ("taux_marge", None, "Taux de marge"),
            ("variation_annuelle", None, "Variation annuelle"),
            ("cumul_mm", Some("mm"), "Cumul"),
            ("marge_pct", Some("%"), "Marge"),
            ("poids_kg", None, "Poids kg"),
            ("UnitPrice", None, "Unit price"),
            ("SIRET", None, "SIRET"),
            ("Durée (h)", None, "Durée (h)"),
            ("_", None, "_"),
        ] {
            assert_eq!(in_words(name, unit, Language::French), expected);
        }
        assert_eq!(
            in_words("avg_qty_region", None, Language::English),
            "Average quantity region"
        );
    }
}
