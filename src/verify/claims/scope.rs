//! Which rows a place in an answer is about, going by the names and the periods around it.

use std::ops::Range;

use super::evidence::Evidence;
use super::named::{Named, Subject};
use super::place::{Link, Place};
use super::prose::Prose;
use super::series::Tags;
use crate::language::lexicon::WordList;
use crate::language::when::When;

/// Reads one part of a period.
type PeriodPart = fn(When) -> Option<i16>;

const PERIOD_PARTS: [PeriodPart; 5] = [
    |when| when.year,
    |when| when.half.map(i16::from),
    |when| when.quarter.map(i16::from),
    |when| when.month.map(i16::from),
    |when| when.day.map(i16::from),
];

pub struct Scope<'a> {
    evidence: &'a Evidence,
    /// What is named, the nearest first. The first tier that speaks of a dimension settles it.
    tiers: Vec<Vec<Link<'a>>>,
    /// The words of the place's clause, with those of the clauses that lead to it.
    pub words: Range<usize>,
    /// The text points to a row without naming it, or names one in words that the result lacks.
    is_vague: bool,
    has_unknown_name: bool,
}

impl<'a> Scope<'a> {
    /// `asked` is what the question names. It counts if the answer names nothing of the sort.
    pub fn at(prose: &'a Prose, word: usize, evidence: &'a Evidence, asked: &[&'a Named]) -> Self {
        let place = Place::new(prose, word);
        if let Some(links) = place.in_table().or_else(|| place.in_order(evidence)) {
            return Self {
                evidence,
                tiers: vec![links],
                words: prose.clause_around(word),
                is_vague: false,
                has_unknown_name: false,
            };
        }
        let words = place.leading_words();
        Self {
            evidence,
            tiers: place.in_prose(asked),
            is_vague: words
                .clone()
                .any(|index| index != word && prose.is(index, WordList::OtherRow)),
            has_unknown_name: words.clone().any(|index| prose.is_unknown_name(index)),
            words,
        }
    }

    /// Whether the text gives the place to other rows than those with these tags.
    pub fn excludes(&self, tags: &Tags) -> bool {
        !self.is_vague
            && (self.excludes_period(tags) || (!self.has_unknown_name && self.excludes_name(tags)))
    }

    /// Whether these tags have something that the text gives the place to, and nothing against it.
    pub fn selects(&self, tags: &Tags) -> bool {
        let is_matched = |link: &Link| link.is_asserted && link.named.matches(tags);
        self.tiers.iter().flatten().any(is_matched)
            && !self.excludes_period(tags)
            && !self.excludes_name(tags)
    }

    /// Higher for tags that more of the nearest words name.
    pub fn support(&self, tags: &Tags) -> usize {
        let weights = (1..=self.tiers.len()).rev();
        let matches =
            |tier: &Vec<Link>| tier.iter().filter(|link| link.named.matches(tags)).count();
        self.tiers
            .iter()
            .zip(weights)
            .map(|(tier, weight)| weight * matches(tier))
            .sum()
    }

    pub fn asserted(&self) -> impl Iterator<Item = &'a Named> {
        let links = self.tiers.iter().flatten();
        links.filter(|link| link.is_asserted).map(|link| link.named)
    }

    pub fn is_sure(&self) -> bool {
        !self.is_vague && !self.has_unknown_name
    }

    fn excludes_name(&self, tags: &Tags) -> bool {
        let mut names = tags.names.iter();
        names.any(|&name| self.denies(|named| self.agrees_on_name(named, name, tags)))
    }

    /// Whether `named` is this one of the tags' names. `None` if it is of another dimension.
    fn agrees_on_name(&self, named: &Named, name: usize, tags: &Tags) -> Option<bool> {
        let dimension = |name: usize| &self.evidence.names[name].dimension;
        let is_rival = match &named.subject {
            Subject::Names(names) if names.contains(&name) => return Some(true),
            // The same word may be a value of two columns.
            Subject::Names(_) if named.matches(tags) => false,
            Subject::Names(names) => names
                .iter()
                .any(|&other| dimension(other) == dimension(name)),
            Subject::Absent(other) => other == dimension(name),
            Subject::Periods(..) => false,
        };
        is_rival.then_some(false)
    }

    fn excludes_period(&self, tags: &Tags) -> bool {
        PERIOD_PARTS.iter().any(|part| {
            let Some(own) = part(tags.when) else {
                return false;
            };
            self.denies(|named| {
                let Subject::Periods(first, last) = named.subject else {
                    return None;
                };
                let (start, end) = (part(first)?, part(last)?);
                Some(named.matches(tags) || start == own || end == own)
            })
        })
    }

    /// Whether the first tier that asserts anything of a dimension disagrees. `agrees` gives `None` for another one.
    fn denies(&self, agrees: impl Fn(&Named) -> Option<bool>) -> bool {
        for tier in &self.tiers {
            if tier.iter().any(|link| agrees(link.named) == Some(true)) {
                return false;
            }
            let mut asserted = tier.iter().filter(|link| link.is_asserted);
            if asserted.any(|link| agrees(link.named) == Some(false)) {
                return true;
            }
        }
        false
    }
}
