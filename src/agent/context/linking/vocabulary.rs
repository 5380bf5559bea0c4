//! The words of the schema and the notes, to find the columns, terms and examples that a question is about.

use std::collections::BTreeSet;

use crate::domain::text::{folded_words, is_among};
use crate::domain::{Column, Example, Language, Notes, Schema};
use crate::language::calendar;

type Stems = BTreeSet<String>;

const GRAMMAR: &str = "le la les l un une des du de d a au aux en et ou est sont etait ete il elle t y on ce c s n qu que qui \
    quel quelle quels quelles dans sur pour avec par se sa son ses moi je j m me mon ma mes tu fait the an of in on at to is are \
    was were what which did do does for with it i my";

/// Stems that describe any column as well as another.
const VAGUE: &str = "plus moin fort grand haut ba bas nom nombr relev mesur jour journ nivea souve hor highe lowes stron nam readi level day";
/// Stems that name a column only when nothing else does: « la maximale », but « la pression maximale ».
const QUALIFIERS: &str = "max min moyen total avera";

/// The first letters of each word that carries meaning, which is enough to join « pluie » and « pluies ».
pub fn stems(text: &str) -> Stems {
    let is_content = |word: &String| {
        !is_among(word, GRAMMAR)
            && !word.starts_with(char::is_numeric)
            && calendar::month(word).is_none()
    };
    folded_words(text)
        .into_iter()
        .filter(is_content)
        .map(|word| stem(&word))
        .collect()
}

fn stem(word: &str) -> String {
    let word = ["max", "min"]
        .into_iter()
        .find(|short| word.starts_with(&format!("{short}im")))
        .unwrap_or(word);
    let singular = if word.len() > 3 && word != "plus" {
        word.trim_end_matches(['s', 'x']).trim_end_matches('e')
    } else {
        word
    };
    // « Venteuse » is about « vent ».
    let root = singular
        .strip_suffix("eus")
        .or(singular.strip_suffix("eu"))
        .filter(|root| root.len() > 3);
    root.unwrap_or(singular).chars().take(5).collect()
}

struct ColumnWords {
    column: Column,
    /// Of its name.
    named: Stems,
    /// Of its name and its description.
    described: Stems,
    /// The same words, whole.
    words: BTreeSet<String>,
}

/// An entry of the glossary, under one of its names.
pub struct Term {
    pub name: String,
    pub meaning: String,
    stems: Stems,
}

pub struct Vocabulary {
    columns: Vec<ColumnWords>,
    glossary: Vec<Term>,
    /// Every stem of the tables, the columns and the glossary.
    all: Stems,
}

impl Vocabulary {
    pub fn new(schema: &Schema, notes: &Notes) -> Self {
        let columns: Vec<_> = (schema.columns())
            .map(|(table, column)| {
                let description = notes
                    .column(&table.name, &column.name)
                    .and_then(|notes| notes.description.as_ref());
                let texts = description
                    .into_iter()
                    .flat_map(|text| [text.text(Language::French), text.text(Language::English)]);
                let text = texts
                    .chain([column.name.as_str()])
                    .collect::<Vec<_>>()
                    .join(" ");
                let words = folded_words(&text)
                    .into_iter()
                    .filter(|word| !is_among(word, GRAMMAR))
                    .collect();
                ColumnWords {
                    column: column.clone(),
                    named: stems(&column.name),
                    described: stems(&text),
                    words,
                }
            })
            .collect();
        let names = notes
            .glossary
            .iter()
            .flat_map(|(names, meaning)| names.split(',').map(move |name| (name.trim(), meaning)));
        let glossary: Vec<_> = names
            .map(|(name, meaning)| Term {
                name: name.into(),
                meaning: meaning.clone(),
                stems: stems(name),
            })
            .collect();
        let known = columns
            .iter()
            .map(|column| &column.described)
            .chain(glossary.iter().map(|term| &term.stems));
        let all = known
            .flatten()
            .cloned()
            .chain(schema.tables.iter().flat_map(|table| stems(&table.name)));
        Self {
            all: all.filter(|stem| !is_among(stem, VAGUE)).collect(),
            columns,
            glossary,
        }
    }

    /// Whether a folded word is about the data.
    pub fn knows(&self, word: &str) -> bool {
        !is_among(word, GRAMMAR) && self.all.contains(&stem(word))
    }

    /// The terms of the glossary that a message uses. Of two that share their words, the longer one wins.
    pub fn terms(&self, message: &str) -> Vec<&Term> {
        let (asked, words) = (stems(message), folded_words(message));
        let is_used = |term: &&Term| match folded_words(&term.name) {
            // « En été » is made of grammar alone, so it must be there word for word.
            name if term.stems.is_empty() => {
                !name.is_empty() && words.windows(name.len()).any(|run| run == name)
            }
            _ => term.stems.is_subset(&asked),
        };
        let used: Vec<_> = self.glossary.iter().filter(is_used).collect();
        let is_outdone = |term: &Term| {
            used.iter().any(|other| {
                !term.stems.is_empty()
                    && term.stems.len() < other.stems.len()
                    && term.stems.is_subset(&other.stems)
            })
        };
        let mut kept: Vec<_> = used
            .iter()
            .copied()
            .filter(|term| !is_outdone(term))
            .collect();
        kept.dedup_by_key(|term| &term.meaning);
        kept
    }

    /// The columns that a word of the message points to more than to any other, besides the words of its terms.
    /// `leaning` is a stem that only breaks ties: "min" for « la plus basse ».
    pub fn columns(&self, message: &str, terms: &[&Term], leaning: Option<&str>) -> Vec<&Column> {
        let (mut asked, words) = (stems(message), folded_words(message));
        asked.retain(|stem| !terms.iter().any(|term| term.stems.contains(stem)));
        let score = |column: &ColumnWords| {
            let is_whole_name = !column.named.is_empty() && column.named.is_subset(&asked);
            let shared: usize = column
                .described
                .intersection(&asked)
                .map(|stem| self.rarity(stem))
                .sum();
            let is_leaned_to = leaning.is_some_and(|stem| column.named.contains(stem));
            (
                is_whole_name,
                shared,
                is_leaned_to,
                words
                    .iter()
                    .filter(|word| column.words.contains(*word))
                    .count(),
            )
        };
        let is_a_name = |stem: &String| {
            self.columns
                .iter()
                .any(|column| column.named.iter().eq([stem]))
        };
        let mut telling: Vec<_> = asked
            .iter()
            .filter(|stem| is_a_name(stem) || (self.rarity(stem) > 0 && !is_among(stem, VAGUE)))
            .collect();
        telling.sort_by_key(|stem| is_among(stem, QUALIFIERS));
        let (mut found, mut names_a_measure) = (Vec::new(), !terms.is_empty());
        for stem in telling {
            let mut holders: Vec<_> = self
                .columns
                .iter()
                .filter(|column| column.described.contains(stem))
                .collect();
            holders.sort_by_key(|column| std::cmp::Reverse(score(column)));
            let (best, is_qualifier) = (&holders[0].column, is_among(stem, QUALIFIERS));
            let stands_out = holders
                .get(1)
                .is_none_or(|second| score(second) < score(holders[0]));
            if stands_out && !(is_qualifier && names_a_measure) && !found.contains(&best) {
                found.push(best);
            }
            names_a_measure |= !is_qualifier && best.is_numeric();
        }
        found
    }

    /// 0 for a stem that no column has, or that so many have that it says nothing.
    fn rarity(&self, stem: &str) -> usize {
        let holders = self
            .columns
            .iter()
            .filter(|column| column.described.contains(stem))
            .count();
        if holders == 0 {
            0
        } else {
            4_usize.saturating_sub(holders)
        }
    }

    /// The examples whose questions are most like the message, the closest last.
    pub fn similar<'a>(
        examples: &'a [(Example, Stems)],
        message: &Stems,
        count: usize,
    ) -> Vec<&'a Example> {
        const WORTH_SHOWING: f64 = 0.2;
        let weight = |stem: &String| {
            (1.0 + examples.len() as f64
                / (1 + examples
                    .iter()
                    .filter(|(_, own)| own.contains(stem))
                    .count()) as f64)
                .ln()
        };
        let norm = |stems: &Stems| {
            stems
                .iter()
                .map(|stem| weight(stem).powi(2))
                .sum::<f64>()
                .sqrt()
        };
        let cosine = |own: &Stems| {
            own.intersection(message)
                .map(|stem| weight(stem).powi(2))
                .sum::<f64>()
                / (norm(own) * norm(message))
        };
        let mut scored: Vec<_> = examples
            .iter()
            .map(|(example, own)| (cosine(own), example))
            .filter(|(score, _)| *score >= WORTH_SHOWING)
            .collect();
        scored.sort_by(|one, other| one.0.total_cmp(&other.0));
        scored
            .split_off(scored.len().saturating_sub(count))
            .into_iter()
            .map(|(_, example)| example)
            .collect()
    }
}
