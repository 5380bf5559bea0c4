//! Finds the labels of rows in a text, and the other stored values of their columns.

use super::{Finder, PADDING};
use crate::language::lexicon::WordList;
use crate::language::spelling::key;
use crate::language::stemming::stem;
use crate::language::units::name_words;
use crate::verify::claims::evidence::name_key;
use crate::verify::claims::named::Subject;

const MAX_WORDS_IN_NAME: usize = 10;
/// A shorter word must be written with a capital to be a name, or it could be an article.
const MIN_LOWER_CASE_BYTES: usize = 3;
/// With fewer, it may be a period, as T4 and FY24 are.
const MIN_DIGITS_IN_CODE: usize = 3;

impl Finder<'_> {
    /// The runs of words from one on, each with its end. The longest comes first.
    fn phrases(&self, start: usize) -> impl Iterator<Item = (usize, Vec<&str>)> {
        let last_end = self.words.len().min(start + MAX_WORDS_IN_NAME);
        (start + 1..=last_end).rev().map(move |end| {
            let words = self.words[start..end].iter();
            (end, words.map(|word| word.folded.as_str()).collect())
        })
    }

    pub(super) fn name_at(&self, start: usize) -> Option<(Subject, usize)> {
        self.phrases(start).find_map(|(end, phrase)| {
            let mut names = self.evidence.by_key.get(&name_key(&phrase))?.clone();
            if end == start + 1 {
                names.retain(|&name| self.may_be_whole_name(start, name));
            }
            (!names.is_empty()).then_some((Subject::Names(names), end))
        })
    }

    fn may_be_whole_name(&self, index: usize, name: usize) -> bool {
        let word = &self.words[index];
        let name = &self.evidence.names[name];
        if name.is_number {
            return self.is_numbered_thing(index, &name.dimension);
        }
        let is_common =
            word.folded.len() < MIN_LOWER_CASE_BYTES || WordList::StopWord.contains(&word.folded);
        let has_digit = word.folded.contains(char::is_numeric);
        let written = &self.text[word.range.clone()];
        let is_acronym = word.folded.len() > 1 && written.chars().all(char::is_uppercase);
        !is_common
            || has_digit
            || is_acronym
            || (word.is_capitalised && !self.opens_sentence(index))
    }

    /// As in « client 102 », « n° 102 » or the first cell of a table's row.
    fn is_numbered_thing(&self, index: usize, dimension: &str) -> bool {
        let word = &self.words[index];
        let is_whole_number = self
            .mention_at(index)
            .is_none_or(|mention| mention.range == word.range);
        let before = self.text[..word.range.start].trim_end_matches(PADDING);
        let opens_row = before
            .strip_suffix('|')
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('\n'));
        let follows_noun = index.checked_sub(1).is_some_and(|previous| {
            let previous = stem(&self.words[previous].folded);
            name_words(dimension)
                .iter()
                .any(|own| stem(own) == previous)
        });
        is_whole_number
            && (opens_row
                || before.ends_with(['#', '°'])
                || (follows_noun && before.ends_with(char::is_alphabetic)))
    }

    /// One word of a longer name, such as a first name.
    pub(super) fn part_of_name_at(&self, index: usize) -> Option<(Subject, usize)> {
        let word = &self.words[index];
        let is_distinctive = word.is_capitalised
            && word.folded.len() >= MIN_LOWER_CASE_BYTES
            && !WordList::StopWord.contains(&word.folded);
        let names = self
            .evidence
            .by_word
            .get(&word.folded)
            .filter(|_| is_distinctive)?;
        Some((Subject::Names(names.clone()), index + 1))
    }

    /// A code of the same form as those of the rows, such as D120 beside D064, which none of them has.
    pub(super) fn absent_code_at(&self, index: usize) -> Option<(Subject, usize)> {
        let code = &self.words[index].folded;
        let letters = code.trim_end_matches(|letter: char| letter.is_ascii_digit());
        if letters.is_empty() || code.len() - letters.len() < MIN_DIGITS_IN_CODE {
            return None;
        }
        let has_same_form = |key: &str| {
            let digits = key.strip_prefix(letters);
            key.len() == code.len() && digits.is_some_and(|digits| digits.parse::<u64>().is_ok())
        };
        let known = self.evidence.by_key.iter();
        let alike = known.filter(|(key, _)| has_same_form(key));
        let name = alike.flat_map(|(_, names)| names).min()?;
        let dimension = self.evidence.names[*name].dimension.clone();
        Some((Subject::Absent(dimension), index + 1))
    }

    pub(super) fn absent_name_at(&self, start: usize) -> Option<(Subject, usize)> {
        if !self.words[start].is_capitalised
            || WordList::StopWord.contains(&self.words[start].folded)
        {
            return None;
        }
        self.phrases(start).find_map(|(end, phrase)| {
            let is_in_a_label = |word: &&str| self.evidence.by_word.contains_key(*word);
            let is_label = self.evidence.by_key.contains_key(&name_key(&phrase));
            if is_label || phrase.iter().all(is_in_a_label) {
                return None;
            }
            let stored = self.values.with_key(&key(&phrase.join(" ")));
            let mut columns = stored.iter().map(|stored| stored.column.to_lowercase());
            let dimension = columns.find(|column| self.evidence.has_dimension(column))?;
            Some((Subject::Absent(dimension), end))
        })
    }
}
