//! One column of numbers in a result, with what it measures.

use crate::domain::{Function, Role, Table, cell_number};
use crate::language::lexicon::WordList;
use crate::language::stemming::stem;
use crate::language::units::{Dimension, Unit, name_words};
use crate::language::when::When;
use crate::sql::analysis::{Form, Meaning, StoredColumn};

const MAX_FRACTION: f64 = 10.0;

/// What a row or a column is about.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tags {
    /// Indexes in [`Evidence::names`](super::evidence::Evidence::names).
    pub names: Vec<usize>,
    pub when: When,
}

impl Tags {
    /// Whether rows with these tags are among those that have the other ones.
    pub fn is_within(&self, other: &Self) -> bool {
        self.when.is_within(other.when) && other.names.iter().all(|name| self.names.contains(name))
    }

    pub fn with(&self, other: &Self) -> Self {
        Self {
            names: [&self.names[..], &other.names].concat(),
            when: self.when.with(other.when),
        }
    }
}

#[derive(Clone)]
pub struct Series {
    /// An index in [`Evidence::results`](super::evidence::Evidence::results).
    pub result: usize,
    pub column: usize,
    pub meaning: Meaning,
    /// What all its cells are about.
    pub tags: Tags,
    /// One for each row.
    pub values: Vec<Option<f64>>,
    /// No other column labels the rows.
    pub is_only_key: bool,
    /// The size of its largest value.
    largest: f64,
    /// The folded words of its name.
    words: Vec<String>,
    /// Those of the stored columns and tables that it comes from.
    source_words: Vec<String>,
}

impl Series {
    pub fn new(
        result: usize,
        column: usize,
        table: &Table,
        rows: usize,
        meaning: &Meaning,
        tags: Tags,
    ) -> Self {
        let mut source_words = Vec::new();
        for source in &meaning.sources {
            source_words.extend(name_words(&source.column.name));
        }
        let cells = table.rows.iter().take(rows).map(|row| &row[column]);
        let values: Vec<_> = cells.map(cell_number).collect();
        let sizes = values.iter().flatten().map(|value| value.abs());
        Self {
            largest: sizes.fold(0.0, f64::max),
            result,
            column,
            meaning: meaning.clone(),
            tags,
            is_only_key: false,
            values,
            words: name_words(&table.columns[column].name),
            source_words,
        }
    }

    /// Whether its name, or that of a column it comes from, has a word of the list.
    pub fn has_word(&self, list: WordList) -> bool {
        list.contains_any(self.words.iter().chain(&self.source_words))
    }

    /// Whether one of these folded words is a word of its own name, or they spell it with their initials.
    pub fn is_named_by(&self, words: &[&str]) -> bool {
        self.words.iter().any(|own| is_among(own, words))
    }

    /// Whether these words name a word of its own name that the other's lacks.
    pub fn is_told_from(&self, other: &Self, words: &[&str]) -> bool {
        let is_shared =
            |own: &String| other.words.contains(own) || other.source_words.contains(own);
        let mut distinctive = self.words.iter().filter(|own| !is_shared(own));
        let is_shorter_name = self.words.iter().all(|own| other.words.contains(own));
        distinctive.any(|own| is_among(own, words)) || (is_shorter_name && self.is_named_by(words))
    }

    /// The same for the names of the columns that it comes from.
    pub fn has_source_told_from(&self, other: &Self, words: &[&str]) -> bool {
        let mut distinctive = self
            .source_words
            .iter()
            .filter(|own| !other.words.contains(own) && !other.source_words.contains(own));
        distinctive.any(|own| is_among(own, words))
    }

    /// How well these words describe it: by its name, then by its aggregate and its unit.
    pub fn likeness_to(&self, words: &[&str]) -> usize {
        let is_money = self
            .meaning
            .unit
            .map_or(self.has_word(WordList::MoneyColumn), Unit::is_money);
        let traits = [
            (self.is_mean(), WordList::MeanWord),
            (is_money && !self.is_named_by(words), WordList::Costly),
            (self.is_share(), WordList::RatioColumn),
        ];
        let is_said = |(has_it, list): &&(bool, WordList)| *has_it && list.contains_any(words);
        self.words_named(words) + traits.iter().filter(is_said).count()
    }

    pub fn is_mean(&self) -> bool {
        self.meaning.aggregate() == Some(Function::Avg)
    }

    pub fn is_extreme_of_group(&self) -> bool {
        matches!(
            self.meaning.aggregate(),
            Some(Function::Min | Function::Max)
        )
    }

    /// Whether the query worked it out from two other figures.
    pub fn is_derived(&self) -> bool {
        matches!(self.meaning.form, Form::Ratio | Form::Difference)
            || self.meaning.is_mean_of_condition
    }

    /// How many words of its name are among these.
    pub fn words_named(&self, words: &[&str]) -> usize {
        self.words.iter().filter(|own| is_among(own, words)).count()
    }

    pub fn has_source_named_by(&self, words: &[&str]) -> bool {
        self.source_words.iter().any(|own| is_among(own, words))
    }

    /// The unit that the last word of its name, or of its source's, could be.
    pub fn possible_unit(&self) -> Option<Unit> {
        let mut last_words = [self.words.last(), self.source_words.last()]
            .into_iter()
            .flatten();
        last_words.find_map(|word| Unit::written(word))
    }

    /// Whether its numbers name the groups of the result, as marks from 1 to 5 do.
    pub fn is_class(&self) -> bool {
        !self.meaning.group_keys.is_empty() && self.is_only_key && self.values.len() > 2
    }

    pub fn is_count(&self) -> bool {
        self.meaning
            .unit
            .is_some_and(|unit| unit.dimension == Dimension::Count)
    }

    /// Whether it is the time that one thing takes, rather than a total of times.
    pub fn is_duration(&self) -> bool {
        let is_time = match self.meaning.unit {
            Some(unit) => unit.dimension == Dimension::Time,
            None => self.has_word(WordList::DurationColumn) && !self.is_share(),
        };
        is_time && self.meaning.aggregate() != Some(Function::Sum)
    }

    /// Whether it is a share or a rate, which may be stored as a fraction or in percent.
    pub fn may_be_percent(&self) -> bool {
        match self.meaning.unit {
            Some(unit) => unit.dimension == Dimension::Percent,
            None => !self.is_plain_total(),
        }
    }

    /// Whether it is known to be a share or a rate.
    pub fn is_share(&self) -> bool {
        let is_calculated = self.meaning.form == Form::Ratio
            || self.meaning.is_rescaled
            || self.meaning.unit.is_some();
        self.may_be_percent() && (is_calculated || self.has_word(WordList::RatioColumn))
    }

    /// As fractions, its values would be more than a thousand percent.
    pub fn is_too_large_for_fractions(&self) -> bool {
        self.largest > MAX_FRACTION
    }

    fn is_plain_total(&self) -> bool {
        let meaning = &self.meaning;
        meaning.aggregate() == Some(Function::Sum)
            && !meaning.is_rescaled
            && !self.has_word(WordList::RatioColumn)
    }

    /// Whether the sum of its cells means something.
    pub fn is_additive(&self) -> bool {
        let meaning = &self.meaning;
        if meaning.role != Role::Measure {
            return false;
        }
        if meaning.form == Form::Ratio {
            return meaning.is_share;
        }
        let is_temperature = meaning
            .unit
            .is_some_and(|unit| unit.dimension == Dimension::Temperature);
        let aggregate = match meaning.aggregates[..] {
            // `max(total) FILTER (WHERE year = 2024)` only moves a total into a column of its own.
            [.., inner, Function::Max | Function::Min] if !meaning.filters.is_empty() => {
                Some(inner)
            }
            _ => meaning.aggregate(),
        };
        !is_temperature && matches!(aggregate, None | Some(Function::Sum | Function::Count))
    }

    /// Whether it holds changes, which are positive for a rise.
    pub fn is_change(&self) -> bool {
        let is_calculated = matches!(self.meaning.form, Form::Difference | Form::Ratio);
        let is_change = (self.meaning.compares_rows && is_calculated)
            || WordList::ChangeColumn.contains_any(&self.words);
        is_change && !self.has_word(WordList::Fall)
    }

    /// Whether it is so much for each of something, as a price is.
    pub fn is_rate(&self) -> bool {
        self.meaning.form == Form::Ratio || self.has_word(WordList::UnitRateColumn)
    }

    pub fn is_target(&self) -> bool {
        self.meaning.form == Form::Unchanged && WordList::Target.contains_any(&self.words)
    }

    /// Whether it is a result less its budget, which is positive when the budget is passed.
    pub fn is_gap_to_target(&self) -> bool {
        let is_target =
            |source: &StoredColumn| WordList::Target.contains_any(name_words(&source.column.name));
        let [result, target] = &self.meaning.sources[..] else {
            return false;
        };
        self.meaning.form == Form::Difference && is_target(target) && !is_target(result)
    }

    /// Whether both hold the same aggregate of the same thing, under conditions that may differ.
    pub fn measures_same_as(&self, other: &Self) -> bool {
        let (own, theirs) = (&self.meaning, &other.meaning);
        let is_known = !own.sources.is_empty() || self.is_count();
        let has_same_origin = own.sources == theirs.sources
            && own.aggregate() == theirs.aggregate()
            && own.form == theirs.form;
        (is_known && has_same_origin) || self.words == other.words
    }

    /// Whether nothing says that their values cannot be subtracted from each other.
    pub fn may_have_unit_of(&self, other: &Self) -> bool {
        match (self.meaning.unit, other.meaning.unit) {
            (Some(own), Some(theirs)) => own.is_like(theirs),
            _ => true,
        }
    }
}

fn is_among(own: &str, words: &[&str]) -> bool {
    if !names_a_measure(own) {
        return false;
    }
    let own_stem = stem(own);
    let content: Vec<_> = words
        .iter()
        .filter(|word| !WordList::StopWord.contains(word))
        .collect();
    // « Chiffre d'affaires » is `ca`.
    let spells_it = |pair: &[&&str]| {
        own.chars()
            .eq(pair.iter().filter_map(|word| word.chars().next()))
    };
    content.iter().any(|word| stem(word) == own_stem) || content.windows(2).any(spells_it)
}

/// Words such as "total" say how a thing is measured, and not which thing.
fn names_a_measure(word: &str) -> bool {
    use WordList::*;
    let lists = [
        StopWord, SumWord, MeanWord, MaxWord, MinWord, Percent, AsksCount, AsksGroups,
    ];
    word.len() > 1
        && !word.starts_with(char::is_numeric)
        && !lists.iter().any(|list| list.contains(word))
}
