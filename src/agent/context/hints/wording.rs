//! Reads the words of a question that say what to do with a column: count it, add it up or rank
//! by it.

use crate::domain::Column;
use crate::domain::text::folded_words;
use crate::language::lexicon::WordList;
use crate::language::periods::{Period, Span};

#[derive(Clone, Copy, PartialEq)]
pub enum Extreme {
    Min,
    Max,
}

impl Extreme {
    /// Its SQL function, which is also the stem that columns such as `temperature_min` have.
    pub fn name(self) -> &'static str {
        match self {
            Self::Min => "min",
            Self::Max => "max",
        }
    }
}

pub struct Wording {
    /// Folded.
    words: Vec<String>,
    is_about_one_day: bool,
}

impl Wording {
    /// `text` is the question without its values and its periods.
    pub fn new(text: &str, periods: &[Period]) -> Self {
        Self {
            words: folded_words(text),
            is_about_one_day: matches!(periods, [only] if matches!(only.span, Span::Day(_))),
        }
    }

    /// The extreme that a superlative such as « la plus basse » or "highest" asks for.
    pub fn superlative(&self) -> Option<Extreme> {
        if self.has_pair(WordList::More, WordList::Low)
            || self.has_pair(WordList::Less, WordList::High)
            || self.has(WordList::Lowest)
        {
            Some(Extreme::Min)
        } else if self.has_pair(WordList::More, WordList::High) || self.has(WordList::Highest) {
            Some(Extreme::Max)
        } else {
            None
        }
    }

    /// Whether the question asks for the day on which something happened.
    pub fn asks_when(&self) -> bool {
        !self.is_about_one_day
            && (self.has(WordList::When) || self.has_pair(WordList::Which, WordList::DayOrDate))
    }

    /// Whether the question asks for a single count, rather than one for each group.
    pub fn asks_for_count(&self) -> bool {
        self.has(WordList::AsksCount) && !self.has(WordList::AsksGroups)
    }

    /// The SQL keyword that sorts the wanted row first.
    pub fn sort_direction(&self) -> &'static str {
        if self.extreme() == Some(Extreme::Min) || self.has(WordList::Less) {
            "ASC"
        } else {
            "DESC"
        }
    }

    /// The SQL function to apply to the measure, given the label columns that the question names.
    pub fn aggregate(&self, labels: &[&Column]) -> Option<&'static str> {
        if self.is_about_one_day {
            return None;
        }
        let extreme = self.extreme().map(Extreme::name);
        let ranks_groups =
            !labels.is_empty() || self.has_pair(WordList::WhichOrThe, WordList::YearOrMonth);
        // In a ranking, « le plus fort » orders the groups. Elsewhere it is the aggregate itself.
        if ranks_groups {
            self.average_or_sum().or(extreme)
        } else {
            extreme.or(self.average_or_sum())
        }
    }

    fn average_or_sum(&self) -> Option<&'static str> {
        if self.has(WordList::AsksAverage) {
            Some("avg")
        } else if self.has(WordList::AsksSum) {
            Some("sum")
        } else {
            None
        }
    }

    /// The extreme that the question asks for, by a superlative or by name.
    fn extreme(&self) -> Option<Extreme> {
        let mut extremes = [Extreme::Max, Extreme::Min].into_iter();
        self.superlative()
            .or_else(|| extremes.find(|&extreme| self.names(extreme)))
    }

    /// Whether a word is "max", "maximum", « maximale » or the like.
    fn names(&self, extreme: Extreme) -> bool {
        self.words
            .iter()
            .filter_map(|word| word.strip_prefix(extreme.name()))
            .any(|ending| ending.is_empty() || ending.starts_with("im"))
    }

    fn has(&self, list: WordList) -> bool {
        list.contains_any(&self.words)
    }

    fn has_pair(&self, first: WordList, second: WordList) -> bool {
        let mut pairs = self.words.array_windows();
        pairs.any(|[one, next]| first.contains(one) && second.contains(next))
    }
}
