//! Which rows a place in an answer is about, going by the names and the periods around it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::evidence::Evidence;
use super::named::{Named, Subject};
use super::prose::{Opening, Part, Prose};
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

#[derive(Clone, Copy)]
struct Link<'a> {
    named: &'a Named,
    /// The text says that the place is about it. Otherwise it only may be.
    is_asserted: bool,
}

impl<'a> Scope<'a> {
    /// `asked` is what the question names. It counts if the answer names nothing of the sort.
    pub fn at(prose: &'a Prose, word: usize, evidence: &'a Evidence, asked: &[&'a Named]) -> Self {
        let clause = prose.clause_of(word);
        let own = &prose.clauses[clause];
        let sentence = prose.sentences[own.sentence].clone();
        let mut scope = Self {
            evidence,
            tiers: Vec::new(),
            words: own.words.clone(),
            is_vague: false,
            has_unknown_name: false,
        };
        if let Some(header) = own.header.clone() {
            let labels =
                sentence.filter(|&other| other == clause || !prose.clauses[other].has_figure);
            let words = labels
                .chain(header)
                .map(|other| prose.clauses[other].words.clone());
            let named = words.flat_map(|words| prose.named_in(words));
            scope.tiers.push(
                named
                    .map(|named| Link {
                        named,
                        is_asserted: !named.is_reference,
                    })
                    .collect(),
            );
            return scope;
        }
        let sentence_words = prose.words_of(sentence.clone());
        if prose.has(sentence_words.clone(), WordList::Respectively) {
            scope
                .tiers
                .push(in_order(prose, sentence_words, word, evidence));
            return scope;
        }

        let leading = leading_clauses(prose, clause);
        scope.words = prose.words_of(leading.start..clause + 1);
        let is_starting_value = is_starting_value(prose, word);
        let link = |named: &'a Named| {
            let is_subject = !named.is_reference || has_figure_next(prose, named, word);
            // A name beyond another figure is that figure's.
            let mut between = named.words.end.min(word + 1)..named.words.start.max(word);
            let is_beyond =
                between.any(|other| other != word && prose.parts[other] == Part::Figure(other));
            let is_elsewhere = (is_starting_value && named.words.start < word)
                || (is_beyond && named.words.start > word);
            Link {
                named,
                is_asserted: is_subject && !is_elsewhere,
            }
        };
        let mut nearest: Vec<_> = prose.named_in(scope.words.clone()).map(link).collect();
        let mut following = Vec::new();
        for next in clause + 1..sentence.end {
            let other = &prose.clauses[next];
            let leads_to_figure = prose.clauses[next + 1..sentence.end]
                .first()
                .is_some_and(|after| after.has_figure && after.opening != Opening::Contrast);
            if other.has_figure || other.opening == Opening::Contrast {
                break;
            }
            let is_aside = other.opening == Opening::Parenthesis;
            let is_listed = WordList::StopWord.contains_all(prose.plain(other.words.clone()));
            for named in prose.named_in(other.words.clone()) {
                if is_aside || (is_listed && !leads_to_figure) {
                    nearest.push(Link {
                        named,
                        is_asserted: false,
                    });
                }
                let is_asserted =
                    !named.is_reference && (is_aside || (is_listed && !leads_to_figure));
                following.push(Link { named, is_asserted });
            }
        }
        scope.tiers = vec![nearest, following];
        let is_first_figure = !prose.clauses[..clause]
            .iter()
            .rev()
            .any(|earlier| earlier.has_figure);
        if is_first_figure && !is_starting_value {
            scope.tiers.push(
                asked
                    .iter()
                    .map(|named| Link {
                        named,
                        is_asserted: true,
                    })
                    .collect(),
            );
        }
        scope.is_vague = prose.has(scope.words.clone(), WordList::OtherRow);
        scope.has_unknown_name = scope
            .words
            .clone()
            .any(|index| prose.is_unknown_name(index));
        scope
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
        tags.names.iter().any(|&name| {
            let dimension = &self.evidence.names[name].dimension;
            self.settles(|named| match &named.subject {
                Subject::Names(names) if names.contains(&name) => Some(true),
                // The same word may be a value of two columns.
                Subject::Names(names) if names.iter().any(|other| tags.names.contains(other)) => {
                    None
                }
                Subject::Names(names) => {
                    let mut others = names.iter().map(|&other| &self.evidence.names[other]);
                    others
                        .any(|other| other.dimension == *dimension)
                        .then_some(false)
                }
                Subject::Absent(other) => (other == dimension).then_some(false),
                Subject::Periods(..) => None,
            }) == Some(false)
        })
    }

    fn excludes_period(&self, tags: &Tags) -> bool {
        PERIOD_PARTS.iter().any(|part| {
            let Some(own) = part(tags.when) else {
                return false;
            };
            self.settles(|named| {
                let Subject::Periods(first, last) = named.subject else {
                    return None;
                };
                let (start, end) = (part(first)?, part(last)?);
                Some(named.matches(tags) || start == own || end == own)
            }) == Some(false)
        })
    }

    /// What the first tier that asserts anything of a dimension says. `agrees` gives `None` for another dimension.
    fn settles(&self, agrees: impl Fn(&Named) -> Option<bool>) -> Option<bool> {
        for tier in &self.tiers {
            let mut verdict = None;
            for link in tier {
                match agrees(link.named) {
                    Some(true) => return Some(true),
                    Some(false) if link.is_asserted => verdict = Some(false),
                    _ => {}
                }
            }
            if verdict.is_some() {
                return verdict;
            }
        }
        None
    }
}

impl Named {
    /// Whether rows with these tags are among those that it names.
    pub fn matches(&self, tags: &Tags) -> bool {
        match &self.subject {
            Subject::Names(names) => names.iter().any(|name| tags.names.contains(name)),
            Subject::Absent(_) => false,
            Subject::Periods(first, last) => {
                let (Some(own), Some(start), Some(end)) = (
                    shared_parts(tags.when, *first),
                    shared_parts(*first, tags.when),
                    shared_parts(*last, tags.when),
                ) else {
                    return false;
                };
                // A range of months with no year can run over the new year.
                if start <= end {
                    start <= own && own <= end
                } else {
                    start <= own || own <= end
                }
            }
        }
    }
}

/// The parts of a period that another also fixes, if there are any.
fn shared_parts(when: When, other: When) -> Option<When> {
    let shared = When {
        year: other.year.and(when.year),
        half: other.half.and(when.half),
        quarter: other.quarter.and(when.quarter),
        month: other.month.and(when.month),
        day: other.day.and(when.day),
    };
    shared.is_set().then_some(shared)
}

/// The clauses with no figure that lead to a clause. After an earlier figure, they start at the last contrast.
fn leading_clauses(prose: &Prose, clause: usize) -> Range<usize> {
    let sentence_start = prose.sentences[prose.clauses[clause].sentence].start;
    let last_figure = (sentence_start..clause).rfind(|&earlier| prose.clauses[earlier].has_figure);
    let Some(last_figure) = last_figure else {
        return sentence_start..clause;
    };
    let last_contrast = (last_figure + 1..=clause)
        .rfind(|&other| prose.clauses[other].opening == Opening::Contrast);
    let mut start = last_contrast.unwrap_or(last_figure + 1);
    // A parenthesis belongs to the figure before it.
    while start < clause && prose.clauses[start].opening == Opening::Parenthesis {
        start += 1;
    }
    start..clause
}

/// Whether a figure is the one that another is set against, as 450 is in « de 450 à 500 » and "up from 450".
fn is_starting_value(prose: &Prose, word: usize) -> bool {
    let clause = prose.clause_of(word);
    let mut before = (prose.clauses[clause].words.start..word).rev();
    let Some(previous) = before.find(|&index| {
        !prose.is(index, WordList::DefiniteArticle) && !prose.is(index, WordList::Approximately)
    }) else {
        return prose
            .gap_before(prose.clauses[clause].words.end)
            .contains('→');
    };
    let next = prose
        .clauses
        .get(clause + 1)
        .filter(|next| next.opening == Opening::Contrast || next.opening == Opening::Continuation);
    let has_second_value = next.is_some_and(|next| {
        next.has_figure && prose.is(next.words.start, WordList::RangeConnector)
    });
    let follows_reference = prose.is(previous, WordList::Reference)
        || (prose.is(previous, WordList::Of)
            && previous > 0
            && prose.is(previous - 1, WordList::Reference));
    follows_reference
        || prose.is(previous, WordList::From)
        || (prose.is(previous, WordList::BeforeRangeStart) && has_second_value)
}

/// As in « devant Brest (1 153 mm) ».
fn has_figure_next(prose: &Prose, named: &Named, figure: usize) -> bool {
    let next = named.words.end;
    next == figure && !prose.gap_before(next).contains([',', '.', ';', '\n'])
}

/// Pairs the names of a sentence with its figures, if it has as many of each.
fn in_order<'a>(
    prose: &'a Prose,
    sentence: Range<usize>,
    word: usize,
    evidence: &Evidence,
) -> Vec<Link<'a>> {
    let figures: Vec<_> = sentence
        .clone()
        .filter(|&index| prose.parts[index] == Part::Figure(index))
        .collect();
    let position = figures.iter().position(|&start| start == word);
    let mut by_dimension: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for named in prose.named_in(sentence) {
        by_dimension
            .entry(named.dimension(evidence))
            .or_default()
            .push(named);
    }
    let mut links = Vec::new();
    for list in by_dimension.into_values() {
        match position.filter(|_| list.len() == figures.len()) {
            Some(position) => links.push(Link {
                named: list[position],
                is_asserted: true,
            }),
            None => links.extend(list.into_iter().map(|named| Link {
                named,
                is_asserted: false,
            })),
        }
    }
    links
}
