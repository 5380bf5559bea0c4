//! Figures that had a source in an earlier answer. They count only when repeated as such: Toulouse's maximum is no
//! source for Lyon's.

use std::collections::HashSet;

use super::covers;
use super::written::{Written, sentence_around};
use crate::domain::text::{Word, is_among, words};
use crate::domain::{Filter, Origin, Turn};
use crate::language::calendar;
use crate::language::mentions::{Mentioned, mentions};

const RECENT_TURNS: usize = 30;

/// What a figure is about.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Aspect {
    Name,
    Number,
    Month,
    Measure,
}

type Subjects = HashSet<(Aspect, String)>;

#[derive(Clone, Default)]
pub struct EarlierFigures {
    figures: Vec<(Mentioned, Subjects)>,
    asked: Subjects,
}

impl EarlierFigures {
    pub fn new(turns: &[Turn], question: &str, is_measure: &dyn Fn(&str) -> bool) -> Self {
        let mut figures = Vec::new();
        for turn in turns.iter().rev().take(RECENT_TURNS) {
            let filters = turn
                .steps
                .iter()
                .flat_map(|step| step.filters.iter().flatten())
                .flat_map(Filter::constants);
            let asked = format!(
                "{} : {}",
                turn.whole_question(),
                filters.collect::<Vec<_>>().join(", ")
            );
            // What came from a message or the notes is still found there.
            for figure in turn.answer.figures.iter().filter(|figure| {
                !matches!(figure.origin, None | Some(Origin::Message | Origin::Notes))
            }) {
                let sentence =
                    sentence_around(&turn.answer.text, figure.range.start, figure.range.end);
                let about = subjects(&format!("{asked} : {sentence}"), is_measure);
                figures.extend(
                    mentions(turn.answer.text_of(figure))
                        .into_iter()
                        .map(|mention| (mention.value, about.clone())),
                );
            }
        }
        Self {
            figures,
            asked: subjects(question, is_measure),
        }
    }

    pub fn repeats(&self, figure: &Written) -> bool {
        let is_same = |earlier: &Mentioned| match (earlier, figure.value()) {
            (Mentioned::Number(earlier), _) => earlier
                .readings
                .iter()
                .any(|reading| figure.states(reading.value)),
            (Mentioned::Date(earlier), Mentioned::Date(dates)) => dates
                .iter()
                .any(|date| earlier.iter().any(|known| covers(known, date))),
            (Mentioned::Date(earlier), _) => earlier.iter().any(|date| figure.is_part_of(date)),
            (time, other) => time == other,
        };
        self.figures
            .iter()
            .any(|(earlier, about)| is_same(earlier) && self.keeps_its_subject(figure, about))
    }

    /// Wherever the question brings up something new, the sentence must also name what the figure was first about.
    fn keeps_its_subject(&self, figure: &Written, about: &Subjects) -> bool {
        let said: Vec<_> = words(figure.sentence())
            .into_iter()
            .map(|word| word.folded)
            .collect();
        let own_digits = if let Mentioned::Number(number) = figure.value() {
            number.digits.as_str()
        } else {
            ""
        };
        let is_said = |word: &String| said.contains(word) && !own_digits.contains(word.as_str());
        let is_known = |word: &String| about.iter().any(|(_, known)| known == word);
        let names_the_old = |aspect| {
            about
                .difference(&self.asked)
                .any(|(old, word)| *old == aspect && is_said(word))
        };
        // A new measure matters only if the sentence claims the figure for it.
        let mut new = self.asked.iter().filter(|(aspect, word)| {
            !is_known(word) && (*aspect != Aspect::Measure || is_said(word))
        });
        new.all(|(aspect, _)| {
            names_the_old(*aspect)
                || (*aspect != Aspect::Measure && said.iter().any(|word| is_among(word, BACKWARDS)))
        })
    }
}

/// Words that point back to an earlier answer.
const BACKWARDS: &str = "precedemment precedent precedente auparavant previously previous earlier";
/// Words that introduce a name, even one typed in lower case.
const BEFORE_A_NAME: &str = "a pour chez sur for at about";

fn subjects(text: &str, is_measure: &dyn Fn(&str) -> bool) -> Subjects {
    let words = words(text);
    let aspect = |(index, word): (usize, &Word)| {
        let opens_sentence = text[..word.range.start]
            .trim_end()
            .ends_with(['.', '!', '?', ':'])
            && word.folded.len() < 3;
        let is_last_and_introduced = index > 0
            && index + 1 == words.len()
            && is_among(&words[index - 1].folded, BEFORE_A_NAME);
        let aspect = if word
            .folded
            .starts_with(|letter: char| letter.is_ascii_digit())
        {
            Aspect::Number
        } else if calendar::month(&word.folded).is_some() {
            Aspect::Month
        } else if is_measure(&word.folded) {
            Aspect::Measure
        } else if word.folded.len() > 1
            && (is_last_and_introduced
                || (word.is_capitalised && !opens_sentence && (index > 0 || words.len() == 1)))
        {
            Aspect::Name
        } else {
            return None;
        };
        Some((aspect, word.folded.clone()))
    };
    words.iter().enumerate().filter_map(aspect).collect()
}
