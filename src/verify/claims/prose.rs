//! Cuts an answer into sentences and clauses, and its Markdown tables into rows and cells.

use std::ops::Range;

use super::evidence::Evidence;
use super::finder::Finder;
use super::named::Named;
use crate::domain::text::{Word, words};
use crate::language::fiscal::fiscal_periods;
use crate::language::lexicon::WordList;
use crate::language::mentions::{Mention, Mentioned};
use crate::language::units::Unit;
use crate::source::values::ValueIndex;

const CLAUSE_MARKS: [char; 6] = [',', ':', ')', '—', '–', '·'];
const CONTRAST_MARKS: [char; 2] = [';', '→'];
/// A longer sentence is read as several, so that the work on each figure is bounded.
const MAX_CLAUSES_IN_SENTENCE: usize = 24;
const MAX_WORDS_IN_CLAUSE: usize = 40;

pub struct Prose<'a> {
    pub text: &'a str,
    pub words: Vec<Word>,
    /// One for each word.
    pub parts: Vec<Part>,
    pub named: Vec<Named>,
    pub clauses: Vec<Clause>,
    /// Each is a range of `clauses`. A line of a list or of a table is a sentence.
    pub sentences: Vec<Range<usize>>,
    /// The results measure how long things take, so that faster is less.
    is_about_durations: bool,
}

/// What a word is a part of.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Plain,
    Name,
    /// The number that starts at this word.
    Figure(usize),
}

pub struct Clause {
    pub words: Range<usize>,
    pub sentence: usize,
    pub opening: Opening,
    pub has_figure: bool,
    /// For a cell of a table, the clauses of its column's header.
    pub header: Option<Range<usize>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Opening {
    Sentence,
    /// It may go on about the same row, as after a comma.
    Continuation,
    /// It turns to another row, as after « contre ».
    Contrast,
    Parenthesis,
    Cell,
}

/// Where the reading of a table has got to.
#[derive(Default)]
struct TablePosition {
    /// The clauses of each cell of its first row.
    headers: Vec<Range<usize>>,
    row: usize,
    column: usize,
}

impl<'a> Prose<'a> {
    pub fn new(
        text: &'a str,
        mentions: &[Mention],
        evidence: &Evidence,
        values: &ValueIndex,
    ) -> Self {
        let words = words(text);
        let fiscal_periods = evidence
            .fiscal_calendar
            .map(|(start, today)| fiscal_periods(text, Some(start), today));
        let finder = Finder {
            fiscal_periods: &fiscal_periods.unwrap_or_default(),
            text,
            words: &words,
            mentions,
            evidence,
            values,
        };
        let mut prose = Self {
            text,
            parts: vec![Part::Plain; words.len()],
            named: finder.find(),
            words,
            clauses: Vec::new(),
            sentences: Vec::new(),
            is_about_durations: evidence.measures_durations(),
        };
        for mention in mentions {
            if !matches!(mention.value, Mentioned::Date(_)) {
                let words = prose.words_in(&mention.range);
                prose.parts[words.clone()].fill(Part::Figure(words.start));
            }
        }
        for named in &prose.named {
            prose.parts[named.words.clone()].fill(Part::Name);
        }
        prose.cut();
        prose
    }

    fn cut(&mut self) {
        let mut table: Option<TablePosition> = None;
        for index in 0..self.words.len() {
            let gap = self.gap_before(index);
            let opening = if index == 0 || gap.contains('\n') {
                table = next_line(table, gap);
                Some(Opening::Sentence)
            } else if let Some(table) = table.as_mut().filter(|_| gap.contains('|')) {
                table.column += gap.matches('|').count();
                Some(Opening::Cell)
            } else {
                self.opening_at(index, table.is_some())
            };
            if let Some(opening) = opening {
                self.open_clause(index, opening, table.as_mut());
            }
            if let Some(clause) = self.clauses.last_mut() {
                clause.words.end = index + 1;
                clause.has_figure |= matches!(self.parts[index], Part::Figure(_));
            }
        }
    }

    fn open_clause(&mut self, word: usize, opening: Opening, table: Option<&mut TablePosition>) {
        let index = self.clauses.len();
        let is_full = self
            .sentences
            .last()
            .is_none_or(|sentence| sentence.len() >= MAX_CLAUSES_IN_SENTENCE);
        if opening == Opening::Sentence || is_full {
            self.sentences.push(index..index);
        }
        let sentence = self.sentences.len() - 1;
        self.sentences[sentence].end = index + 1;
        let header = table.map(|table| {
            if table.row == 0 {
                table.headers.resize(table.column + 1, index..index);
                table.headers[table.column].end = index + 1;
                return index..index;
            }
            table.headers.get(table.column).cloned().unwrap_or_default()
        });
        self.clauses.push(Clause {
            words: word..word,
            sentence,
            opening,
            has_figure: false,
            header,
        });
    }

    /// The kind of clause that a word in the middle of a line opens, if it opens one.
    fn opening_at(&self, index: usize, is_in_table: bool) -> Option<Opening> {
        let clause = self.clauses.last()?;
        let starts_part = match self.parts[index] {
            Part::Plain => true,
            Part::Name => self.named_in(index..index + 1).next().is_some(),
            Part::Figure(start) => start == index,
        };
        if !starts_part {
            return None;
        }
        let gap = self.gap_before(index);
        let word = &self.words[index];
        let ends_sentence = gap.contains(['!', '?'])
            || (gap.contains(". ")
                && (word.is_capitalised
                    || gap.contains('*')
                    || self.parts[index] != Part::Plain && self.parts[index - 1] != Part::Name));
        if ends_sentence && !is_in_table {
            return Some(Opening::Sentence);
        }
        let is_plain = self.parts[index] == Part::Plain;
        if gap.contains(CONTRAST_MARKS) || (is_plain && WordList::Contrast.contains(&word.folded)) {
            return Some(Opening::Contrast);
        }
        if gap.contains('(') {
            return Some(Opening::Parenthesis);
        }
        let leads_to_figure = is_plain && clause.has_figure && self.has_figure_soon_after(index);
        let ends_range = leads_to_figure && WordList::To.contains(&word.folded);
        if ends_range && self.has(clause.words.clone(), WordList::BeforeRangeStart) {
            return Some(Opening::Contrast);
        }
        let is_conjunction = is_plain && WordList::And.contains(&word.folded);
        let continues = gap.contains(CLAUSE_MARKS)
            || is_conjunction
            || (leads_to_figure && WordList::ClauseBreak.contains(&word.folded))
            || clause.words.len() >= MAX_WORDS_IN_CLAUSE;
        continues.then_some(Opening::Continuation)
    }

    /// Whether a figure follows within a few plain words, with no punctuation.
    fn has_figure_soon_after(&self, index: usize) -> bool {
        const LOOKAHEAD: usize = 5;
        for next in (index + 1..self.words.len()).take(LOOKAHEAD) {
            if self
                .gap_before(next)
                .contains([',', ';', ':', '.', '(', '\n', '|'])
            {
                return false;
            }
            if self.parts[next] != Part::Plain {
                return self.parts[next] != Part::Name;
            }
        }
        false
    }

    /// What stands between a word and the one before it.
    pub fn gap_before(&self, index: usize) -> &'a str {
        let start = index
            .checked_sub(1)
            .map_or(0, |previous| self.words[previous].range.end);
        let end = self
            .words
            .get(index)
            .map_or(self.text.len(), |word| word.range.start);
        &self.text[start..end]
    }

    /// The indexes of the words that a range of bytes touches.
    pub fn words_in(&self, bytes: &Range<usize>) -> Range<usize> {
        let start = self
            .words
            .partition_point(|word| word.range.end <= bytes.start);
        let end = self
            .words
            .partition_point(|word| word.range.start < bytes.end);
        start..end.max(start)
    }

    /// The index of the clause that holds a word.
    pub fn clause_of(&self, word: usize) -> usize {
        let next = self
            .clauses
            .partition_point(|clause| clause.words.start <= word);
        next.saturating_sub(1)
    }

    pub fn words_of(&self, clauses: Range<usize>) -> Range<usize> {
        match &self.clauses[clauses] {
            [] => 0..0,
            [only] => only.words.clone(),
            [first, .., last] => first.words.start..last.words.end,
        }
    }

    pub fn words_of_sentence(&self, sentence: usize) -> Range<usize> {
        self.words_of(self.sentences[sentence].clone())
    }

    /// The words of the clause that holds a word.
    pub fn clause_around(&self, word: usize) -> Range<usize> {
        self.clauses[self.clause_of(word)].words.clone()
    }

    /// The words of the sentence that holds a word.
    pub fn sentence_around(&self, word: usize) -> Range<usize> {
        self.words_of_sentence(self.clauses[self.clause_of(word)].sentence)
    }

    /// The names and the periods that start among these words.
    pub fn named_in(&self, words: Range<usize>) -> std::slice::Iter<'_, Named> {
        let start = self
            .named
            .partition_point(|named| named.words.start < words.start);
        let end = self
            .named
            .partition_point(|named| named.words.start < words.end);
        self.named[start..end.max(start)].iter()
    }

    /// The folded words that are neither figures nor names.
    pub fn plain(&self, words: Range<usize>) -> Vec<&str> {
        let plain = words.filter(|&index| self.parts[index] == Part::Plain);
        plain
            .map(|index| self.words[index].folded.as_str())
            .collect()
    }

    pub fn has(&self, words: Range<usize>, list: WordList) -> bool {
        list.contains_any(self.plain(words))
    }

    pub fn has_any(&self, words: Range<usize>, lists: &[WordList]) -> bool {
        lists.iter().any(|&list| self.has(words.clone(), list))
    }

    /// The index of the first of these words that is in the list.
    pub fn find(&self, mut words: Range<usize>, list: WordList) -> Option<usize> {
        words.find(|&index| self.is(index, list))
    }

    /// Whether the word at an index is a plain word of the list.
    pub fn is(&self, index: usize, list: WordList) -> bool {
        if self.parts.get(index) != Some(&Part::Plain) {
            return false;
        }
        let word = &self.words[index];
        // Folded, « à » is the article of "a 21% increase".
        let is_article = list == WordList::To && &self.text[word.range.clone()] == "a";
        list.contains(&word.folded) && !is_article
    }

    /// Whether an adjective stands for a large figure, as « élevé » does, or for a small one.
    pub fn is_high(&self, index: usize) -> Option<bool> {
        let is_of_speed = |list| self.is_about_durations && self.is(index, list);
        if self.is(index, WordList::High) || is_of_speed(WordList::Slow) {
            return Some(true);
        }
        (self.is(index, WordList::Low) || is_of_speed(WordList::Fast)).then_some(false)
    }

    /// Whether the word before an index is a plain word of the list.
    pub fn follows(&self, index: usize, list: WordList) -> bool {
        index > 0 && self.is(index - 1, list)
    }

    pub fn starts_figure(&self, index: usize) -> bool {
        self.parts.get(index) == Some(&Part::Figure(index))
    }

    /// Whether a word looks like a proper name that no result holds. It may be a translation of one that does.
    pub fn is_unknown_name(&self, index: usize) -> bool {
        let word = &self.words[index];
        let written = &self.text[word.range.clone()];
        // « CA » and « °C » are abbreviations.
        let has_lower_case = written.contains(char::is_lowercase);
        let clause = &self.clauses[self.clause_of(index)];
        let opens_line = clause.words.start == index
            && matches!(clause.opening, Opening::Sentence | Opening::Cell);
        let is_emphasised = self.gap_before(index).ends_with("**");
        self.parts[index] == Part::Plain
            && word.is_capitalised
            && has_lower_case
            && Unit::written(written).is_none()
            && (!opens_line || is_emphasised)
            && !WordList::StopWord.contains(&word.folded)
            && !WordList::All.contains(&word.folded)
    }
}

/// `gap` is what stands before the first word of the line.
fn next_line(table: Option<TablePosition>, gap: &str) -> Option<TablePosition> {
    let line_start = gap.rsplit('\n').next().unwrap_or_default().trim_start();
    if !line_start.starts_with('|') {
        return None;
    }
    let column = line_start.matches('|').count() - 1;
    Some(match table.filter(|_| !gap.contains("\n\n")) {
        Some(table) => TablePosition {
            row: table.row + 1,
            column,
            ..table
        },
        None => TablePosition {
            column,
            ..TablePosition::default()
        },
    })
}
