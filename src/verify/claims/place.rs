//! Links a place in an answer to the names and the periods around it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::evidence::Evidence;
use super::named::Named;
use super::prose::{Clause, Opening, Prose};
use crate::language::lexicon::WordList;

#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub named: &'a Named,
    /// The text says that the place is about it. Otherwise it only may be.
    pub is_asserted: bool,
}

impl<'a> Link<'a> {
    fn new(named: &'a Named, is_asserted: bool) -> Self {
        Self { named, is_asserted }
    }
}

pub struct Place<'a> {
    prose: &'a Prose<'a>,
    word: usize,
    clause: usize,
    /// The clauses of its sentence.
    sentence: Range<usize>,
}

impl<'a> Place<'a> {
    pub fn new(prose: &'a Prose, word: usize) -> Self {
        let clause = prose.clause_of(word);
        Self {
            prose,
            word,
            clause,
            sentence: prose.sentences[prose.clauses[clause].sentence].clone(),
        }
    }

    /// The labels of its row and the header of its column, if it is in a table.
    pub fn in_table(&self) -> Option<Vec<Link<'a>>> {
        let prose = self.prose;
        let header = prose.clauses[self.clause].header.clone()?;
        let is_label = |&cell: &usize| cell == self.clause || !prose.clauses[cell].has_figure;
        let mut links = Vec::new();
        for cell in self.sentence.clone().filter(is_label).chain(header) {
            let named = prose.named_in(prose.clauses[cell].words.clone());
            links.extend(named.map(|named| Link::new(named, !named.is_reference)));
        }
        Some(links)
    }

    /// After « respectivement », pairs the names of the sentence with its figures, if it has as many of each.
    pub fn in_order(&self, evidence: &Evidence) -> Option<Vec<Link<'a>>> {
        let prose = self.prose;
        let words = prose.sentence_around(self.word);
        prose.find(words.clone(), WordList::Respectively)?;
        let starts_figure = |&index: &usize| prose.starts_figure(index);
        let figures: Vec<_> = words.clone().filter(starts_figure).collect();
        let position = figures.iter().position(|&start| start == self.word);

        let mut by_dimension: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for named in prose.named_in(words) {
            let list = by_dimension.entry(named.dimension(evidence)).or_default();
            list.push(named);
        }
        let mut links = Vec::new();
        for list in by_dimension.into_values() {
            match position.filter(|_| list.len() == figures.len()) {
                Some(position) => links.push(Link::new(list[position], true)),
                None => links.extend(list.into_iter().map(|named| Link::new(named, false))),
            }
        }
        Some(links)
    }

    /// What leads to it, what follows it, and what the question names.
    pub fn in_prose(&self, asked: &[&'a Named]) -> Vec<Vec<Link<'a>>> {
        let prose = self.prose;
        let leading = prose.named_in(self.leading_words());
        let mut nearest: Vec<_> = leading.map(|named| self.leading_link(named)).collect();
        let mut following = Vec::new();
        for next in self.clause + 1..self.sentence.end {
            let clause = &prose.clauses[next];
            if clause.has_figure || clause.opening == Opening::Contrast {
                break;
            }
            let is_attached = self.is_attached(next);
            for named in prose.named_in(clause.words.clone()) {
                if is_attached {
                    nearest.push(Link::new(named, false));
                }
                following.push(Link::new(named, is_attached && !named.is_reference));
            }
        }

        let mut tiers = vec![nearest, following];
        tiers.push(self.antecedent());
        let mut earlier = prose.clauses[..self.clause].iter().rev();
        if !earlier.any(|clause| clause.has_figure) && !self.is_starting_value() {
            tiers.push(asked.iter().map(|named| Link::new(named, true)).collect());
        }
        tiers
    }

    /// What the sentence before names, if that is one thing, and the place's own goes on about it with a pronoun.
    fn antecedent(&self) -> Vec<Link<'a>> {
        let prose = self.prose;
        let words = prose.sentence_around(self.word);
        let mut clauses = prose.clauses[self.sentence.start..=self.clause].iter();
        let goes_on = words.start > 0
            && prose.is(words.start, WordList::Pronoun)
            && !prose.is(words.start + 1, WordList::Impersonal)
            && !prose.gap_before(words.start).contains('\n')
            && prose.named_in(words.clone()).next().is_none()
            && !clauses.any(|clause| clause.opening == Opening::Contrast)
            && !self.is_starting_value();
        if !goes_on {
            return Vec::new();
        }
        match prose
            .named_in(prose.sentence_around(words.start - 1))
            .as_slice()
        {
            [only] if !only.is_reference => vec![Link::new(only, true)],
            _ => Vec::new(),
        }
    }

    /// Those of its clause, and of the clauses with no figure before it. After a figure, they start at a contrast.
    pub fn leading_words(&self) -> Range<usize> {
        let clauses = &self.prose.clauses;
        let mut start = self.sentence.start;
        if let Some(last) = (start..self.clause).rfind(|&other| clauses[other].has_figure) {
            let is_contrast = |&other: &usize| {
                let clause = &clauses[other];
                clause.opening == Opening::Contrast
                    || self.prose.is(clause.words.start, WordList::ThatIs)
            };
            start = (last + 1..=self.clause)
                .rfind(is_contrast)
                .unwrap_or(last + 1);
            // A parenthesis belongs to the figure before it.
            while start < self.clause && clauses[start].opening == Opening::Parenthesis {
                start += 1;
            }
        }
        self.prose.words_of(start..self.clause + 1)
    }

    fn leading_link(&self, named: &'a Named) -> Link<'a> {
        let prose = self.prose;
        // As in « devant Brest (1 153 mm) ».
        let is_just_before = named.words.end == self.word
            && !prose.gap_before(self.word).contains([',', '.', ';', '\n']);
        let is_subject = !named.is_reference || is_just_before;
        let is_elsewhere = if named.words.start < self.word {
            self.is_starting_value() || self.opens_pair()
        } else {
            // A name beyond another figure is that figure's.
            (self.word + 1..named.words.start).any(|other| prose.starts_figure(other))
        };
        Link::new(named, is_subject && !is_elsewhere)
    }

    /// In « …, et un appartement 236 k€, pour 135 m² et 63 m² », the last two figures go with two earlier rows.
    fn opens_pair(&self) -> bool {
        let prose = self.prose;
        let next = prose.clauses[self.clause + 1..self.sentence.end].first();
        let has_twin = next.is_some_and(|next| {
            prose.is(next.words.start, WordList::And) && prose.starts_figure(next.words.start + 1)
        });
        let earlier = &prose.clauses[self.sentence.start..self.clause];
        has_twin && earlier.iter().filter(|clause| clause.has_figure).count() > 1
    }

    /// Whether a later clause only adds names to the place's, as a parenthesis or the rest of a list does.
    fn is_attached(&self, index: usize) -> bool {
        let clauses = &self.prose.clauses;
        if clauses[index].opening == Opening::Parenthesis {
            return index - 1 == self.clause || !self.names_next_subject(index - 1);
        }
        self.has_only_names(index) && !self.names_next_subject(index)
    }

    fn has_only_names(&self, index: usize) -> bool {
        let words = self.prose.plain(self.prose.clauses[index].words.clone());
        let is_filler =
            |word: &&str| WordList::StopWord.contains(word) || WordList::And.contains(word);
        words.iter().all(is_filler)
    }

    /// As « et Lyon » does in « …, et Lyon (Rhône) en compte 12 ».
    fn names_next_subject(&self, index: usize) -> bool {
        let is_aside =
            |clause: &&Clause| clause.opening == Opening::Parenthesis && !clause.has_figure;
        let mut later = self.prose.clauses[index + 1..self.sentence.end].iter();
        let next = later.find(|clause| !is_aside(clause));
        self.has_only_names(index)
            && next.is_some_and(|next| next.has_figure && next.opening != Opening::Contrast)
    }

    /// Whether it is the figure that another is set against, as 450 is in « de 450 à 500 » and "up from 450".
    fn is_starting_value(&self) -> bool {
        let prose = self.prose;
        let clause = prose.clause_around(self.word);
        let previous = (clause.start..self.word).rfind(|&index| {
            !prose.is(index, WordList::DefiniteArticle) && !prose.is(index, WordList::Approximately)
        });
        let Some(previous) = previous else {
            return prose.gap_before(clause.end).contains('→');
        };
        let has_second_value = prose.clauses.get(self.clause + 1).is_some_and(|next| {
            matches!(next.opening, Opening::Contrast | Opening::Continuation)
                && next.has_figure
                && prose.is(next.words.start, WordList::RangeConnector)
        });
        let follows_reference = prose.is(previous, WordList::Reference)
            || (prose.is(previous, WordList::Of) && prose.follows(previous, WordList::Reference));
        follows_reference
            || prose.is(previous, WordList::From)
            || (prose.is(previous, WordList::BeforeRangeStart) && has_second_value)
    }
}
