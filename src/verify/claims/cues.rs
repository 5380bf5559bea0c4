//! The words around a figure that say what it measures, and which way it goes.

use std::ops::Range;

use super::prose::{Opening, Part, Prose};
use crate::language::lexicon::{self, WordList};

/// How many words after a figure can still be about it, as in « 26 jours de gel de moins ».
const WORDS_AFTER: usize = 5;
/// Those of « une commande sur ».
const WORDS_IN_FRACTION: usize = 3;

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
        let is_spelled = |word: usize| lexicon::small_number(&prose.words[word].folded).is_some();
        let has_next_figure =
            (figure.end..clause.words.end).any(|word| is_figure(&word) || is_spelled(word));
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

    /// As in « une commande sur 12 » and "one in 12".
    pub fn follows_one_in(&self) -> bool {
        let start = self.figure.start;
        let numerator = start
            .saturating_sub(WORDS_IN_FRACTION)
            .max(self.before.start)..start;
        self.follow(WordList::FractionBar) && self.prose.has(numerator, WordList::One)
    }

    /// As in « 8 % du total ».
    pub fn is_followed_by_of(&self) -> bool {
        !self.after.is_empty() && self.prose.is(self.after.start, WordList::Of)
    }

    /// Whether it is a share with no subject of its own, as in « 40 €, soit 8 % du total » and "€40 (8% of it)".
    pub fn restates_as_share(&self) -> bool {
        use WordList::{Approximately, StopWord, ThatIs};
        let prose = self.prose;
        let is_filler = |index| prose.has_any(index..index + 1, &[ThatIs, Approximately, StopWord]);
        self.is_followed_by_of() && self.table.is_empty() && self.before.clone().all(is_filler)
    }

    /// Whether its words say no more than which way it goes, as in « soit une hausse de 8 % ».
    pub fn has_no_subject(&self) -> bool {
        use WordList::{Approximately, ClauseBreak, Fall, Rise, StopWord};
        let fillers = [Approximately, ClauseBreak, Fall, Rise, StopWord];
        let is_filler = |word: &&str| fillers.iter().any(|list| list.contains(word));
        let clause = self.prose.clause_around(self.figure.start);
        self.table.is_empty()
            && self.prose.named_in(clause.clone()).next().is_none()
            && self.prose.plain(clause).iter().all(is_filler)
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

    /// The word that the figure is given for each of, as in « 12 € par mois » and « 8 kg/ha ».
    pub fn divisor(&self) -> Option<&'a str> {
        let prose = self.prose;
        let mut after = self.after.clone().take(WORDS_IN_FRACTION);
        let is_divisor = |&index: &usize| {
            prose.gap_before(index).ends_with('/') || prose.follows(index, WordList::AsksGroups)
        };
        Some(&prose.words[after.find(is_divisor)?].folded)
    }

    /// As the first figure of « de 26 % à 45 % » does, and not that of « en hausse de 5 % à 450 € ».
    pub fn starts_range(&self) -> bool {
        let prose = self.prose;
        let is_percent = |start: usize| {
            let mut after = start..prose.words.len();
            let end = after.find(|&index| prose.parts[index] != Part::Figure(start));
            prose
                .gap_before(end.unwrap_or(prose.words.len()))
                .contains('%')
        };
        let next = prose.clauses.get(prose.clause_of(self.figure.start) + 1);
        let Some(to) = next.map(|next| next.words.start) else {
            return false;
        };
        self.follow(WordList::BeforeRangeStart)
            && prose.is(to, WordList::To)
            && prose.parts.get(to + 1) == Some(&Part::Figure(to + 1))
            && !prose.gap_before(to).contains(',')
            && (!is_percent(self.figure.start) || is_percent(to + 1))
    }

    /// Whether the figure is where a change starts or ends, rather than its size.
    pub fn is_level(&self) -> bool {
        self.follow(WordList::To) || self.follow(WordList::From) || self.starts_range()
    }

    /// As in « 45 % de la hausse ».
    pub fn is_followed_by_of_the(&self) -> bool {
        self.is_followed_by_of()
            && self
                .prose
                .is(self.after.start + 1, WordList::DefiniteArticle)
    }
}
