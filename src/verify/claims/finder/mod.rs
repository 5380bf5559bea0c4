//! Finds where a text names rows.

mod labels;
mod periods;

use super::evidence::Evidence;
use super::named::{Named, Subject};
use crate::domain::text::Word;
use crate::language::fiscal::FiscalPeriod;
use crate::language::lexicon::WordList;
use crate::language::mentions::{Mention, Mentioned};
use crate::language::units::Unit;
use crate::source::values::ValueIndex;

/// How many words before a name can make it the thing that another is compared with.
const REFERENCE_LOOKBACK: usize = 4;
/// Spaces, and the stars of Markdown's emphasis.
const PADDING: [char; 3] = [' ', '*', '\u{a0}'];

pub struct Finder<'a> {
    pub text: &'a str,
    pub words: &'a [Word],
    pub mentions: &'a [Mention],
    pub fiscal_periods: &'a [FiscalPeriod],
    pub evidence: &'a Evidence,
    pub values: &'a ValueIndex,
}

impl Finder<'_> {
    /// In the order of the text, with no overlap.
    pub fn find(&self) -> Vec<Named> {
        let mut found: Vec<Named> = Vec::new();
        let mut index = 0;
        while index < self.words.len() {
            let Some((subject, end)) = self.subject_at(index) else {
                index += 1;
                continue;
            };
            let named = Named {
                words: index..end,
                is_reference: self.is_reference(index, found.last()),
                subject,
            };
            index = end;
            if !found
                .last_mut()
                .is_some_and(|last| self.extend_period(last, &named))
            {
                found.push(named);
            }
        }
        found
    }

    /// What is named from a word on, and the index of the word that follows.
    fn subject_at(&self, start: usize) -> Option<(Subject, usize)> {
        if self.is_unit(start) {
            return None;
        }
        let period = self
            .period_at(start)
            .map(|(when, end)| (Subject::Periods(when, when), end));
        let candidates = [
            self.absent_code_at(start),
            period,
            self.absent_name_at(start),
            self.name_at(start),
        ];
        // The longest wins, and the last of those that tie.
        let longest = candidates.into_iter().flatten().max_by_key(|(_, end)| *end);
        longest.or_else(|| self.part_of_name_at(start))
    }

    /// « Go » and « M » may be stored values, but after a number they are its unit.
    fn is_unit(&self, index: usize) -> bool {
        let previous = index
            .checked_sub(1)
            .and_then(|index| self.mention_at(index));
        let Some(Mentioned::Number(number)) = previous.map(|mention| &mention.value) else {
            return false;
        };
        let number_end = self.words[index - 1].range.end;
        let Some((_, length)) = Unit::starting(&self.text[number_end..]) else {
            return false;
        };
        number.year().is_none() && number_end + length > self.words[index].range.start
    }

    fn is_reference(&self, start: usize, previous: Option<&Named>) -> bool {
        for index in (start.saturating_sub(REFERENCE_LOOKBACK)..start).rev() {
            if self.opens_sentence(index + 1) {
                return false;
            }
            // The second of « devant Brest et Nice » is one too.
            if let Some(previous) = previous.filter(|previous| previous.words.contains(&index)) {
                return previous.is_reference && !self.between(index, index + 1).contains(';');
            }
            let word = &self.words[index].folded;
            if WordList::Reference.contains(word) {
                // « Tandis que » compares nothing.
                return index == 0 || !WordList::Contrast.contains(&self.words[index - 1].folded);
            }
            let gap = self.between(index, index + 1);
            let breaks_clause = gap.contains([',', ';', ':', '(', ')', '|'])
                || (WordList::ClauseBreak.contains(word) && !WordList::And.contains(word));
            if breaks_clause || self.mention_at(index).is_some() {
                return false;
            }
        }
        false
    }

    fn mention_at(&self, index: usize) -> Option<&Mention> {
        let start = self.words[index].range.start;
        let next = self
            .mentions
            .partition_point(|mention| mention.range.end <= start);
        self.mentions
            .get(next)
            .filter(|mention| mention.range.start <= start)
    }

    /// The text between two words.
    fn between(&self, first: usize, second: usize) -> &str {
        &self.text[self.words[first].range.end..self.words[second].range.start]
    }

    fn opens_sentence(&self, index: usize) -> bool {
        let Some(previous) = index.checked_sub(1) else {
            return true;
        };
        let gap = self.between(previous, index);
        gap.contains(['.', '!', '?']) || (gap.contains('\n') && !gap.contains(['|', '-', '*']))
    }
}
