//! Every list of natural-language words that the program reads, with one file for each language.
//!
//! A lookup searches all the languages at once, since a message or a file can mix them. Words are
//! folded (in lower case and without accents) unless their list says otherwise. The two words of a
//! phrase are joined by `_`.
//!
//! To add a list, name it in `list.rs`. The compiler then asks for its French and English words.

pub mod english;
pub mod french;
mod list;
pub mod other;

use std::sync::OnceLock;

use rustc_hash::FxHashSet;
use strum::VariantArray;

pub use self::list::WordList;
use crate::domain::Language;

/// A list in the forms that its lookups need.
struct Index {
    sorted: Vec<&'static str>,
    all: FxHashSet<&'static str>,
    french: FxHashSet<&'static str>,
    english: FxHashSet<&'static str>,
    phrases: Vec<(&'static str, &'static str)>,
}

impl Index {
    fn of(list: WordList) -> Self {
        let [french, english, other] = [french::words, english::words, other::words]
            .map(|words| words(list).split_whitespace());
        let all: FxHashSet<_> = french.clone().chain(english.clone()).chain(other).collect();
        let mut sorted = Vec::from_iter(all.iter().copied());
        sorted.sort_unstable();
        Self {
            phrases: sorted
                .iter()
                .filter_map(|word| word.split_once('_'))
                .collect(),
            sorted,
            all,
            french: french.collect(),
            english: english.collect(),
        }
    }
}

impl WordList {
    fn index(self) -> &'static Index {
        // Each list is split only once, because an import looks up millions of cells.
        static INDEXES: [OnceLock<Index>; WordList::VARIANTS.len()] =
            [const { OnceLock::new() }; _];
        INDEXES[self as usize].get_or_init(|| Index::of(self))
    }

    /// The words of this list in every language, sorted.
    pub fn words(self) -> &'static [&'static str] {
        &self.index().sorted
    }

    pub fn contains(self, word: &str) -> bool {
        self.index().all.contains(word)
    }

    pub fn contains_any(self, words: impl IntoIterator<Item = impl AsRef<str>>) -> bool {
        words.into_iter().any(|word| self.contains(word.as_ref()))
    }

    pub fn contains_all(self, words: impl IntoIterator<Item = impl AsRef<str>>) -> bool {
        words.into_iter().all(|word| self.contains(word.as_ref()))
    }

    pub fn contains_phrase(self, first: &str, second: &str) -> bool {
        self.index().phrases.contains(&(first, second))
    }

    /// Looks in one language only.
    pub fn contains_in(self, language: Language, word: &str) -> bool {
        match language {
            Language::French => self.index().french.contains(word),
            Language::English => self.index().english.contains(word),
        }
    }
}

/// The number from two to ten that a folded word spells.
pub fn small_number(word: &str) -> Option<usize> {
    const FIRST: usize = 2;
    let position = [french::SMALL_NUMBERS, english::SMALL_NUMBERS]
        .iter()
        .find_map(|names| names.iter().position(|name| *name == word))?;
    Some(FIRST + position)
}

/// The rank that a folded word gives, such as « troisième » or "3rd".
pub fn ordinal(word: &str) -> Option<usize> {
    const SECOND: usize = 2;
    if WordList::First.contains(word) {
        return Some(1);
    }
    let suffix = word.trim_start_matches(|letter: char| letter.is_ascii_digit());
    if WordList::OrdinalSuffix.contains(suffix) {
        return word[..word.len() - suffix.len()].parse().ok();
    }
    let has_word = |names: &&str| names.split(' ').any(|name| name == word);
    let position = [french::ORDINALS, english::ORDINALS]
        .iter()
        .find_map(|ranks| ranks.iter().position(has_word))?;
    Some(SECOND + position)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::WordList::*;
    use super::*;
    use crate::domain::text::folded_words;

    const NOT_FOLDED: [WordList; 11] = [
        OrdinalSuffix,
        Thousand,
        TenThousand,
        Million,
        HundredMillion,
        Billion,
        Trillion,
        AlwaysMissing,
        SpreadsheetError,
        MissingUnlessCode,
        MissingUnlessText,
    ];

    #[test]
    fn every_list_has_words_and_no_language_repeats_one() {
        for &list in WordList::VARIANTS {
            assert!(!list.words().is_empty(), "{list:?}");
            for words in [
                french::words(list),
                english::words(list),
                other::words(list),
            ] {
                let mut seen = HashSet::new();
                for word in words.split_whitespace() {
                    assert!(seen.insert(word), "{list:?} repeats {word}");
                    assert!(list.contains(word), "{list:?} lost {word}");
                }
            }
        }
    }

    /// A word with an accent or a capital would never match.
    #[test]
    fn words_are_folded() {
        for list in WordList::VARIANTS {
            if NOT_FOLDED.contains(list) {
                continue;
            }
            for word in list.words() {
                assert_eq!(folded_words(word).join("_"), *word, "{list:?}");
            }
        }
    }

    #[test]
    fn a_common_word_belongs_to_one_language() {
        for word in french::words(CommonWord).split_whitespace() {
            assert!(!CommonWord.contains_in(Language::English, word), "{word}");
        }
        assert!(!CommonWord.contains_any(ForeignWord.words()));
    }

    #[test]
    fn phrases_and_numbers_are_found_in_each_language() {
        assert!(LastYear.contains_phrase("an", "dernier"));
        assert!(!LastYear.contains_phrase("last", "dernier"));
        assert_eq!(["dix", "ten"].map(small_number), [Some(10); 2]);
    }
}
