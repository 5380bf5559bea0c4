//! The words around a figure that say what it measures, and which way it goes.

use std::ops::Range;

use super::prose::{Opening, Part, Prose};
use crate::language::lexicon::WordList;

/// How many words after a figure can still be about it, as in « 26 jours de gel de moins ».
const WORDS_AFTER: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Direction {
    pub is_up: bool,
    pub kind: DirectionKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DirectionKind {
    /// A plus or a minus sign.
    Sign,
    /// A change over time, such as « en hausse ».
    Trend,
    /// A comparison, such as « de plus ».
    Comparison,
}

/// Ranges of words.
pub struct Cues<'a> {
    pub prose: &'a Prose<'a>,
    pub figure: Range<usize>,
    /// In its clause, since the last figure. If there is none of note, the clause before counts, as in « Total : 12 ».
    pub before: Range<usize>,
    /// In its clause, up to the next figure.
    pub after: Range<usize>,
    /// The header of its column and the labels of its row, if it is in a table.
    pub table: Vec<Range<usize>>,
    /// The first header of that table.
    pub corner: Option<Range<usize>>,
    pub sentence: Range<usize>,
}

impl<'a> Cues<'a> {
    pub fn new(prose: &'a Prose, figure: Range<usize>) -> Self {
        let index = prose.clause_of(figure.start);
        let clause = &prose.clauses[index];
        let is_figure = |&word: &usize| matches!(prose.parts[word], Part::Figure(_));
        let last_figure = (clause.words.start..figure.start).rfind(is_figure);
        let mut before = last_figure.map_or(clause.words.start, |word| word + 1)..figure.start;
        let is_attached = matches!(clause.opening, Opening::Continuation | Opening::Parenthesis);
        if is_attached
            && before.is_empty()
            && last_figure.is_none()
            && index > 0
            && !prose.clauses[index - 1].has_figure
        {
            before.start = prose.clauses[index - 1].words.start;
        }
        let end = clause
            .words
            .end
            .min(figure.end + WORDS_AFTER)
            .max(figure.end);
        // In « 219 € pour un coût de 118 € », the cost is the next figure's.
        let has_next_figure = (figure.end..clause.words.end).any(|word| is_figure(&word));
        let ends_cues = |word: &usize| {
            is_figure(word) || (has_next_figure && prose.is(*word, WordList::ClauseBreak))
        };
        let after = figure.end..(figure.end..end).find(ends_cues).unwrap_or(end);

        let first_cell = &prose.clauses[prose.sentences[clause.sentence].start];
        let mut table = Vec::new();
        if let Some(header) = &clause.header {
            table.push(prose.words_of(header.clone()));

            table.extend(Some(first_cell.words.clone()).filter(|_| !first_cell.has_figure));
        }
        Self {
            prose,
            figure,
            before,
            after,
            table,
            corner: first_cell
                .header
                .clone()
                .map(|header| prose.words_of(header)),
            sentence: prose.words_of_sentence(clause.sentence),
        }
    }

    /// All the plain words that are about the figure.
    pub fn words(&self) -> Vec<&'a str> {
        let ranges = [&self.before, &self.after].into_iter().chain(&self.table);
        ranges
            .flat_map(|range| self.prose.plain(range.clone()))
            .collect()
    }

    pub fn have(&self, list: WordList) -> bool {
        list.contains_any(self.words())
    }

    pub fn sentence_has(&self, list: WordList) -> bool {
        self.have(list) || self.prose.has(self.sentence.clone(), list)
    }

    /// Whether the word just before the figure is in the list.
    pub fn follow(&self, list: WordList) -> bool {
        !self.before.is_empty() && self.prose.is(self.figure.start - 1, list)
    }

    /// As in « 8 % du total ».
    pub fn is_followed_by_of(&self) -> bool {
        !self.after.is_empty() && self.prose.is(self.after.start, WordList::Of)
    }

    pub fn clause_end(&self) -> usize {
        self.prose.clauses[self.prose.clause_of(self.figure.start)]
            .words
            .end
    }

    /// Whether the word at an index is that unit, in a phrase such as « par jour ».
    pub fn is_per(&self, index: usize, unit: WordList) -> bool {
        self.prose.is(index, unit) && index > 0 && self.prose.is(index - 1, WordList::PerUnit)
    }

    pub fn direction(&self) -> Option<Direction> {
        let prose = self.prose;
        let gap = prose
            .gap_before(self.figure.start)
            .trim_end_matches(['€', '$', '£', ' ', '\u{a0}', '\u{202f}']);
        let is_attached = !prose.gap_before(self.figure.start).ends_with(' ');
        // The hyphen of `10-15`, or of a list's item, is no sign.
        let has_minus = gap.ends_with('−')
            || (is_attached
                && gap.ends_with(['-', '–'])
                && (gap.chars().count() > 1 || self.figure.start == 0));
        if has_minus || gap.ends_with('+') {
            return Some(Direction {
                is_up: !has_minus,
                kind: DirectionKind::Sign,
            });
        }
        if prose.has(self.before.clone(), WordList::Negation) {
            return None;
        }
        let after = self
            .after
            .clone()
            .find_map(|index| direction_at(prose, index));
        let before = || {
            self.before
                .clone()
                .rev()
                .find_map(|index| direction_at(prose, index))
        };
        // In « plus de 30 », the comparative is a bound.
        let is_bound = self.follow(WordList::Than)
            || self.follow(WordList::Over)
            || self.follow(WordList::Under);
        let before = before().filter(|found| {
            found.kind == DirectionKind::Trend
                || !is_bound
                || self.before.len() > 2
                    && !prose.is(self.figure.start - 2, WordList::MoreBeforeThan)
                    && !prose.is(self.figure.start - 2, WordList::LessBeforeThan)
        });
        match before {
            Some(Direction {
                kind: DirectionKind::Trend,
                ..
            }) => before,
            _ => after.or(before),
        }
    }
}

/// The direction that one word gives.
pub fn direction_at(prose: &Prose, index: usize) -> Option<Direction> {
    let lists = [
        (WordList::Rise, true, DirectionKind::Trend),
        (WordList::Fall, false, DirectionKind::Trend),
        (WordList::Greater, true, DirectionKind::Comparison),
        (WordList::Lesser, false, DirectionKind::Comparison),
    ];
    let (_, is_up, kind) = lists
        .into_iter()
        .find(|(list, ..)| prose.is(index, *list))?;
    let next_is = |list| prose.is(index + 1, list);
    let is_particle = index > 0 && prose.is(index - 1, WordList::BeforeParticle);
    // Neither "up to 12" nor "adds up" is a rise.
    // Nor is "fell short" a fall.
    let misses_target = kind == DirectionKind::Trend
        && (1..=2).any(|offset| prose.is(index + offset, WordList::Short));
    if is_particle
        || misses_target
        || (prose.words[index].folded.len() == 2 && next_is(WordList::To))
    {
        return None;
    }
    // Whether « plus froid » is more or less depends on what is measured.
    let is_adverb = prose.is(index, WordList::More) || prose.is(index, WordList::Less);
    let has_next_word = prose.parts.get(index + 1) == Some(&Part::Plain)
        && prose.gap_before(index + 1).trim().is_empty();
    if is_adverb && has_next_word && !next_is(WordList::StopWord) && !next_is(WordList::High) {
        return next_is(WordList::Low).then_some(Direction {
            is_up: !is_up,
            kind,
        });
    }
    Some(Direction { is_up, kind })
}
