//! Figures that had a source in an earlier answer.
//!
//! Such a figure counts only when it is repeated about the same thing: Toulouse's maximum is no source for Lyon's.

use std::collections::HashSet;

use super::claim::{Claim, sentence_around};
use super::dates::covers;
use crate::domain::text::{Word, folded_words, words};
use crate::domain::{Filter, Origin, Turn};
use crate::language::calendar;
use crate::language::lexicon::WordList;
use crate::language::mentions::{Mentioned, mentions};

const RECENT_TURNS: usize = 30;
/// A word this short at the start of a sentence is an article or a pronoun, such as « Le » or "It".
const MAX_OPENING_WORD_BYTES: usize = 2;

#[derive(Clone, Default)]
pub struct EarlierFigures {
    figures: Vec<EarlierFigure>,
    /// What the current question is about.
    asked: HashSet<Subject>,
}

#[derive(Clone)]
struct EarlierFigure {
    value: Mentioned,
    subjects: HashSet<Subject>,
}

/// A word that says what a figure or a question is about.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Subject {
    kind: SubjectKind,
    /// In lower case and without accents.
    word: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum SubjectKind {
    Name,
    Number,
    Month,
    Measure,
}

impl EarlierFigures {
    pub fn new(turns: &[Turn], question: &str, is_measure: &dyn Fn(&str) -> bool) -> Self {
        let recent_turns = turns.iter().rev().take(RECENT_TURNS);
        Self {
            figures: recent_turns
                .flat_map(|turn| sourced_figures(turn, is_measure))
                .collect(),
            asked: subjects(question, is_measure),
        }
    }

    pub fn is_repeated_by(&self, claim: &Claim) -> bool {
        self.figures.iter().any(|earlier| {
            has_same_value(claim, &earlier.value) && self.keeps_subjects(claim, earlier)
        })
    }

    /// Where the question brings up something new, such as another town, the claim's sentence must show that the
    /// figure is still about the old one.
    fn keeps_subjects(&self, claim: &Claim, earlier: &EarlierFigure) -> bool {
        let sentence = folded_words(claim.sentence());
        let own_digits = claim.number().map_or("", |number| &number.digits);
        // The figure's own digits do not count as naming a number.
        let is_named = |subject: &Subject| {
            sentence.contains(&subject.word) && !own_digits.contains(&subject.word)
        };
        let points_back = WordList::EarlierAnswer.contains_any(&sentence);

        for asked in &self.asked {
            let is_new = !earlier.subjects.iter().any(|old| old.word == asked.word);
            if !is_new {
                continue;
            }
            let mut old_subjects = earlier.subjects.difference(&self.asked);
            let names_old_subject = old_subjects.any(|old| old.kind == asked.kind && is_named(old));
            let is_clear = match asked.kind {
                // A new measure matters only if the sentence names it.
                SubjectKind::Measure => names_old_subject || !is_named(asked),
                _ => names_old_subject || points_back,
            };
            if !is_clear {
                return false;
            }
        }
        true
    }
}

/// The figures of a turn's answer that had a source. Their subjects come from its question, its filters and their own
/// sentences.
fn sourced_figures(turn: &Turn, is_measure: &dyn Fn(&str) -> bool) -> Vec<EarlierFigure> {
    let question = turn.whole_question();
    let filters = turn
        .steps
        .iter()
        .flat_map(|step| step.filters.iter().flatten());
    let constants = filters
        .flat_map(Filter::constants)
        .collect::<Vec<_>>()
        .join(", ");

    let mut figures = Vec::new();
    for figure in &turn.answer.figures {
        // A figure from a message or from the notes is still found there.
        if matches!(figure.origin, None | Some(Origin::Message | Origin::Notes)) {
            continue;
        }
        let sentence = sentence_around(&turn.answer.text, figure.range.clone());
        let subjects = subjects(
            &format!("{question} : {constants} : {sentence}"),
            is_measure,
        );
        for mention in mentions(turn.answer.text_of(figure)) {
            figures.push(EarlierFigure {
                value: mention.value,
                subjects: subjects.clone(),
            });
        }
    }
    figures
}

fn has_same_value(claim: &Claim, earlier: &Mentioned) -> bool {
    match earlier {
        Mentioned::Number(number) => claim.could_mean_number(number),
        Mentioned::Date(dates) => dates.iter().any(|known| match claim.value() {
            Mentioned::Date(readings) => readings.iter().any(|claimed| covers(known, claimed)),
            _ => claim.is_part_of(known),
        }),
        Mentioned::Time { .. } => claim.value() == earlier,
    }
}

fn subjects(text: &str, is_measure: &dyn Fn(&str) -> bool) -> HashSet<Subject> {
    let words = words(text);
    let mut subjects = HashSet::new();
    for (index, Word { folded, .. }) in words.iter().enumerate() {
        let kind = if folded.starts_with(|letter: char| letter.is_ascii_digit()) {
            SubjectKind::Number
        } else if calendar::month(folded).is_some() {
            SubjectKind::Month
        } else if is_measure(folded) {
            SubjectKind::Measure
        } else if is_name(text, &words, index) {
            SubjectKind::Name
        } else {
            continue;
        };
        subjects.insert(Subject {
            kind,
            word: folded.clone(),
        });
    }
    subjects
}

/// Whether the word at `index` looks like a proper name.
fn is_name(text: &str, words: &[Word], index: usize) -> bool {
    let word = &words[index];
    if word.folded.len() < 2 {
        return false;
    }
    // A name typed in lower case is recognised at the end of the text, as in « et pour lyon ».
    let is_last = index + 1 == words.len();
    if is_last && index > 0 && WordList::BeforeFinalName.contains(&words[index - 1].folded) {
        return true;
    }
    // These words would have a capital in any case.
    let opens_text = index == 0 && !is_last;
    let opens_sentence = text[..word.range.start]
        .trim_end()
        .ends_with(['.', '!', '?', ':']);
    let is_short_opening = opens_sentence && word.folded.len() <= MAX_OPENING_WORD_BYTES;
    word.is_capitalised && !opens_text && !is_short_opening
}
