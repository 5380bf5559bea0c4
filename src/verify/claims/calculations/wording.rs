//! What the words around a figure say of how it was made.

use crate::language::lexicon::WordList;
use crate::verify::claims::binding::Statement;
use crate::verify::claims::direction::{Direction, DirectionKind};
use crate::verify::claims::evidence::Point;
use crate::verify::claims::surroundings::Surroundings;

pub struct Wording {
    pub direction: Option<Direction>,
    /// The figure itself is called a change.
    pub says_change: bool,
    /// It gives again the change before it, as in "a fall of £40, or 8%".
    pub restates_change: bool,
    /// It is a percentage "of" something, or is called a share.
    pub says_share: bool,
    /// As in « 8 % du total ».
    pub says_of_total: bool,
    /// It is about what the rows that are named leave.
    pub says_rest: bool,
    /// Its clause goes on to name a row, which may be what it is a share of.
    pub names_whole: bool,
    /// Its sentence, its table or the question compares things.
    pub compares: bool,
    /// The cells of the sentence before, if its own names no subject, as in "that is £40 more".
    pub goes_on_about: Vec<Point>,
    pub adds: bool,
    pub divides: bool,
    pub multiplies: bool,
    /// It is how many times one thing is another.
    pub is_multiple: bool,
    pub is_per_thousand: bool,
    /// The sentence limits itself to the rows that are listed.
    pub is_about_listed_rows: bool,
    /// With the sentence before, it names each row of a result.
    pub names_every_row: bool,
    /// The small numbers of the sentence and of the question, which may say how many rows are meant.
    pub counts: Vec<usize>,
}

impl Wording {
    pub fn of(statement: &Statement, around: &Surroundings) -> Self {
        use WordList::{Excluding, Fall, Gap, Negation, OtherRow, Reference, Rise};
        let cues = &statement.cues;
        let sentence_has_any =
            |lists: &[WordList]| lists.iter().any(|list| cues.sentence_has(*list));
        let is_size_of_change = !cues.is_level() && !cues.is_followed_by_of_the();
        let is_signed = |direction: &Direction| direction.kind == DirectionKind::Sign;
        let direction = cues
            .direction()
            .filter(|direction| is_size_of_change || is_signed(direction));
        let says_change = direction.is_some() || (is_size_of_change && cues.have(Gap));
        let mut sentence = cues.sentence.clone();
        let is_per_day = sentence.any(|index| cues.is_per(index, WordList::DayUnit));
        let mut named_after = cues.prose.named_in(cues.figure.end..cues.clause_end());
        let has_thousand = around.figures.iter().any(|figure| figure.value == 1000.0);
        let has_subject = cues
            .prose
            .named_in(cues.sentence.start..cues.figure.start)
            .next()
            .is_some();
        Self {
            direction,
            says_change,
            restates_change: cues.has_no_subject() && sentence_has_any(&[Rise, Fall]),
            says_share: !says_change && (cues.is_followed_by_of() || cues.have(WordList::Share)),
            says_of_total: cues.is_followed_by_of()
                && cues.prose.has(cues.after.clone(), WordList::Total),
            says_rest: sentence_has_any(&[OtherRow, Negation, Excluding]),
            names_whole: named_after.next().is_some()
                || cues.prose.has(cues.after.clone(), WordList::EarlierAnswer),
            compares: says_change
                || around.asks_gap
                || around.has_change
                || cues.have(WordList::Under)
                || cues.have(WordList::Over)
                || !cues.table.is_empty()
                || sentence_has_any(&[Gap, Rise, Fall, Reference]),
            goes_on_about: if has_subject {
                Vec::new()
            } else {
                around.cited_earlier.clone()
            },
            adds: cues.sentence_has(WordList::SumWord),
            divides: around.has_ratio
                || around.asks_what_if
                || is_per_day
                || cues.sentence_has(WordList::Ratio),
            multiplies: around.asks_what_if || cues.sentence_has(WordList::Product),
            is_multiple: cues.have(WordList::Multiplied),
            is_per_thousand: has_thousand || cues.sentence_has(WordList::Thousand),
            is_about_listed_rows: cues.sentence_has(WordList::Listed),
            names_every_row: statement
                .evidence
                .results
                .iter()
                .any(|rows| around.names_all(&rows.tags)),
            counts: around.counts.clone(),
        }
    }
}
