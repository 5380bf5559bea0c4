//! Checks a whole answer: traces its figures, then reads what its sentences say with no figure.

use std::ops::Range;

use super::evidence::Evidence;
use super::named::Named;
use super::prose::Prose;
use super::sources::Sources;
use super::statements::Reader;
use super::surroundings::NEIGHBOURS;
use super::text::Text;
use super::traced::Traced;
use super::tracer::Tracer;
use crate::domain::{CellRef, Figure, Objected, Operation};
use crate::language::when::When;

/// The rows of further names are not looked for.
const MAX_NAMES: usize = 36;

#[derive(Default)]
pub struct Checked {
    /// In the order of the text.
    pub figures: Vec<Figure>,
    pub contradictions: Vec<Contradiction>,
    /// The cells of measures that the figures are, or are calculated from, in the order of the text.
    pub cited: Vec<Cited>,
    /// A cell of each row that the text names.
    pub named: Vec<Cited>,
}

#[derive(Clone, Copy)]
pub struct Cited {
    pub cell: CellRef,
    /// The period that it stands for in the text. It is not set for a cell that is only added to others.
    pub when: When,
}

/// A sentence that the rows contradict, where no figure carries the mark.
pub struct Contradiction {
    /// In bytes.
    pub range: Range<usize>,
    pub objected: Objected,
}

/// `filled` holds the figures that were put into the text from known cells. Only their words are checked.
pub fn check(text: &str, filled: &[Figure], sources: &Sources) -> Checked {
    let evidence = &sources.evidence;
    let answer = Text::new(text, sources);
    let question = Text::new(&sources.question, sources);
    let asked = asked_only(&question.prose, &answer.prose, evidence);
    let tracer = Tracer {
        sources,
        answer: &answer,
        question: &question,
        asked: &asked,
        first_figures: answer.figures().take(2).collect(),
    };
    let traced = tracer.trace(filled);
    let reader = Reader::new(&answer, &question.prose, &asked, &traced, evidence);
    Checked {
        figures: figures(&answer, &traced),
        contradictions: contradictions(&answer, &traced, &reader),
        cited: cited_cells(&traced, evidence),
        named: named_cells(&answer.prose, evidence),
    }
}

/// What the question alone names: the values of a sort, where the answer names none.
fn asked_only<'a>(question: &'a Prose, answer: &Prose, evidence: &Evidence) -> Vec<&'a Named> {
    if (0..answer.words.len()).any(|index| answer.is_unknown_name(index)) {
        return Vec::new();
    }
    let is_only = |named: &&Named| {
        let is_of_same_sort =
            |other: &&Named| other.dimension(evidence) == named.dimension(evidence);
        let mut in_question = question.named.iter().filter(is_of_same_sort);
        let mut in_answer = answer.named.iter().filter(is_of_same_sort);
        !in_question.any(|other| other.is_reference) && in_answer.next().is_none()
    };
    let named = question.named.iter().take(NEIGHBOURS);
    named.filter(is_only).collect()
}

fn figures(answer: &Text, traced: &[Traced]) -> Vec<Figure> {
    let mut figures: Vec<Figure> = Vec::new();
    for (index, traced) in traced.iter().enumerate() {
        if answer.continues_previous(index) {
            if let Some(whole) = figures.last_mut() {
                whole.range.end = traced.figure.range.end;
            }
        } else if !traced.is_no_figure {
            figures.push(traced.figure.clone());
        }
    }
    figures
}

fn contradictions(answer: &Text, traced: &[Traced], reader: &Reader) -> Vec<Contradiction> {
    let prose = &answer.prose;
    let mut is_marked = vec![false; prose.sentences.len()];
    for (index, traced) in traced.iter().enumerate() {
        is_marked[answer.sentence_of(index)] |=
            traced.figure.is_contradicted && !answer.continues_previous(index);
    }
    let mut found = Vec::new();
    for sentence in (0..prose.sentences.len()).filter(|&sentence| !is_marked[sentence]) {
        if let Some(objected) = reader.objection(sentence) {
            let words = prose.words_of_sentence(sentence);
            // The unit or the parenthesis that closes it is no word.
            let after = prose.gap_before(words.end);
            let closing = after.find(['.', '!', '\n']).unwrap_or(after.len());
            let end = prose.words[words.end - 1].range.end + after[..closing].trim_end().len();
            let range = prose.words[words.start].range.start..end;
            found.push(Contradiction { range, objected });
        }
    }
    found
}

fn cited_cells(traced: &[Traced], evidence: &Evidence) -> Vec<Cited> {
    let mut cited = Vec::new();
    for traced in traced {
        let is_merged = matches!(
            traced.operation(),
            Some(Operation::Sum | Operation::Ratio | Operation::Remainder)
        );
        for &point in traced.point.iter().chain(&traced.operands) {
            let when = if is_merged {
                When::default()
            } else {
                evidence.tags(point).when
            };
            let cell = evidence.cell(point);
            cited.push(Cited { cell, when });
        }
    }
    cited
}

fn named_cells(prose: &Prose, evidence: &Evidence) -> Vec<Cited> {
    let mut cells = Vec::new();
    for rows in &evidence.results {
        let tells_rows_apart = |named: &&Named| {
            rows.tags.len() == 1 || !rows.tags.iter().all(|tags| named.matches(tags))
        };
        let named = prose.named.iter().take(MAX_NAMES);
        let named: Vec<_> = named.filter(tells_rows_apart).collect();
        for (row, tags) in rows.tags.iter().enumerate() {
            if named.iter().any(|named| named.matches(tags)) {
                let cell = CellRef {
                    step: rows.step,
                    row,
                    column: 0,
                };
                let when = tags.when;
                cells.push(Cited { cell, when });
            }
        }
    }
    cells
}
