//! Reads which way a figure goes: from its sign, or from words such as « en hausse » and "less".

use super::cues::Cues;
use super::prose::{Opening, Part, Prose};
use super::superlative::superlative_at;
use crate::language::lexicon::{WordList, english};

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

impl Cues<'_> {
    pub fn direction(&self) -> Option<Direction> {
        if let Some(sign) = self.sign() {
            return Some(sign);
        }
        let prose = self.prose;
        if prose.has(self.before.clone(), WordList::Negation) {
            return None;
        }
        let at = |index| direction_at(prose, index);
        let before = self.before.clone().rev().find_map(at);
        if before.is_some_and(Direction::is_trend) {
            return before;
        }
        let after = self
            .against_target()
            .or_else(|| self.after.clone().find_map(at));
        let before = before.filter(|_| !self.is_bound());
        let earlier = || self.of_clause_before().or_else(|| self.trend_of_sentence());
        after.or(before).or_else(earlier)
    }

    fn sign(&self) -> Option<Direction> {
        let gap = self.prose.gap_before(self.figure.start);
        let mark = gap.trim_end_matches(['€', '$', '£', ' ', '\u{a0}', '\u{202f}']);
        // The hyphen of `10-15`, or of a list's item, is no sign.
        let stands_apart = mark.chars().count() > 1 || self.figure.start == 0;
        let is_hyphen_a_sign = mark.ends_with(['-', '–']) && stands_apart && !gap.ends_with(' ');
        let has_minus = mark.ends_with('−') || is_hyphen_a_sign;
        (has_minus || mark.ends_with('+')).then_some(Direction {
            is_up: !has_minus,
            kind: DirectionKind::Sign,
        })
    }

    /// In « plus de 30 », the comparative is a bound. In « inférieur de 30 », it is not.
    fn is_bound(&self) -> bool {
        let is_bounding = |index: usize| {
            self.prose.is(index, WordList::MoreBeforeThan)
                || self.prose.is(index, WordList::LessBeforeThan)
        };
        let bounds = [WordList::Than, WordList::Over, WordList::Under];
        bounds.iter().any(|list| self.follow(*list))
            && (self.before.len() <= 2 || is_bounding(self.figure.start - 2))
    }

    /// As in "£1,329 over budget".
    fn against_target(&self) -> Option<Direction> {
        let prose = self.prose;
        let word = prose.find(self.after.clone(), WordList::Target)?;
        let is_up = prose.follows(word, WordList::Over);
        let kind = DirectionKind::Comparison;
        (is_up || prose.follows(word, WordList::Under)).then_some(Direction { is_up, kind })
    }

    /// As in « supérieure à celle de 2020, d'environ 10 t ».
    fn of_clause_before(&self) -> Option<Direction> {
        let prose = self.prose;
        let index = prose.clause_of(self.figure.start);
        let clause = &prose.clauses[index];
        let previous = &prose.clauses[index.checked_sub(1)?];
        let gives_size = clause.opening == Opening::Continuation
            && prose.is(clause.words.start, WordList::By)
            && !self.starts_range();
        let mut words = previous
            .words
            .clone()
            .filter(|_| gives_size && !previous.has_figure);
        words.find_map(|word| direction_at(prose, word))
    }

    /// In "both fell: Leeds by 5 % and Derby by 4 %", one verb serves for each figure.
    fn trend_of_sentence(&self) -> Option<Direction> {
        let earlier = self.sentence.start..self.figure.start;
        let is_denied = self.prose.has(earlier.clone(), WordList::Contrast)
            || self.prose.has(self.before.clone(), WordList::Copula);
        if !self.follow(WordList::By) || self.starts_range() || is_denied {
            return None;
        }
        let directions = earlier.filter_map(|index| direction_at(self.prose, index));
        let mut trends = directions.filter(|direction| direction.is_trend());
        let first = trends.next()?;
        trends.all(|other| other == first).then_some(first)
    }
}

impl Direction {
    pub fn is_trend(self) -> bool {
        self.kind == DirectionKind::Trend
    }
}

/// The direction that one word gives.
pub fn direction_at(prose: &Prose, index: usize) -> Option<Direction> {
    if let Some(direction) = comparative_of_speed(prose, index) {
        return Some(direction);
    }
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
        || superlative_at(prose, index).is_some()
        || (prose.words[index].folded.len() == 2 && next_is(WordList::To))
    {
        return None;
    }
    // Whether « plus froid » is more or less depends on what is measured.
    let is_adverb = prose.is(index, WordList::More) || prose.is(index, WordList::Less);
    let has_next_word = prose.parts.get(index + 1) == Some(&Part::Plain)
        && prose.gap_before(index + 1).trim().is_empty();
    if is_adverb && has_next_word && !next_is(WordList::StopWord) {
        return Some(Direction {
            is_up: is_up == prose.is_high(index + 1)?,
            kind: kind_of_comparative(prose, index),
        });
    }
    Some(Direction { is_up, kind })
}

/// "Faster" and "slower".
fn comparative_of_speed(prose: &Prose, index: usize) -> Option<Direction> {
    if !prose.words[index]
        .folded
        .ends_with(english::COMPARATIVE_ENDING)
    {
        return None;
    }
    Some(Direction {
        is_up: prose.is_high(index)?,
        kind: kind_of_comparative(prose, index),
    })
}

/// « Est devenu plus lent » is a change over time.
fn kind_of_comparative(prose: &Prose, index: usize) -> DirectionKind {
    if prose.has(prose.clause_around(index).start..index, WordList::Becomes) {
        return DirectionKind::Trend;
    }
    DirectionKind::Comparison
}
