//! Recognises the texts that label a row or a column of totals.

use std::sync::LazyLock;

use regex_automata::util::prefilter::Prefilter;
use regex_automata::{MatchKind, Span};

use crate::domain::text::folded_words;
use crate::language::lexicon::WordList;

const MAX_LABEL_BYTES: usize = 80;
/// Each label in the lexicon contains one of these, whether or not it begins with a capital. A test checks that.
const FRAGMENTS: &str = "ota|ebnis|samt|Sum|sum|umul|semble|omme|oyenne|verage|計|S/T|s/t|S.T|olde|alance|eport|aximum|inimum|dian";

/// From the weakest sign of a total to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TotalLabel {
    /// Such as « Somme », which is also a département.
    Ambiguous,
    Average,
    /// Such as « Total Nord ».
    WithName,
    /// Such as « Total » or « Sous-total HT ».
    Plain,
}

impl TotalLabel {
    pub fn of(text: &str) -> Option<Self> {
        if text.len() > MAX_LABEL_BYTES || !may_contain_label(text) {
            return None;
        }
        let mut words = folded_words(text);
        // « S/T » is short for « sous-total ».
        if words.starts_with(&["s".into(), "t".into()]) {
            words.splice(..2, ["total".into()]);
        }
        if words.iter().any(|word| is_total(word)) {
            let is_plain = words
                .iter()
                .all(|word| is_total(word) || WordList::TotalQualifier.contains(word));
            return Some(if is_plain {
                Self::Plain
            } else {
                Self::WithName
            });
        }
        match &words[..] {
            [word] if WordList::AverageLabel.contains(word) => Some(Self::Average),
            [word] if WordList::AmbiguousTotal.contains(word) => Some(Self::Ambiguous),
            [.., last] if last.ends_with('計') => Some(Self::Ambiguous),
            // SAP marks its totals with asterisks alone.
            [] if text.starts_with('*') => Some(Self::Ambiguous),
            _ => None,
        }
    }
}

/// A quick look at a text, such as a whole row, which spares most rows from being read word by word.
pub fn may_contain_label(text: &str) -> bool {
    // A whole regex takes twice as long, and far longer if it ignores case.
    static SEARCHER: LazyLock<Prefilter> = LazyLock::new(|| {
        let fragments = format!("{FRAGMENTS}|{}", FRAGMENTS.to_uppercase());
        let fragments: Vec<_> = fragments.split('|').collect();
        Prefilter::new(MatchKind::LeftmostFirst, &fragments).expect("fragments that are not empty")
    });
    let whole = Span::from(0..text.len());
    SEARCHER.find(text.as_bytes(), whole).is_some() || text.starts_with('*')
}

/// « Total Nord » gives « Nord ».
pub fn without_total(text: &str) -> String {
    let is_name = |word: &&str| TotalLabel::of(word) != Some(TotalLabel::Plain);
    let names: Vec<_> = text.split_whitespace().filter(is_name).collect();
    names.join(" ")
}

fn is_total(word: &str) -> bool {
    let mut suffixes = WordList::TotalSuffix.words().iter();
    WordList::Total.contains(word) || suffixes.any(|suffix| word.ends_with(suffix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_look_misses_no_label_of_the_lexicon() {
        use WordList::{AmbiguousTotal, AverageLabel, Total, TotalSuffix};
        for word in [Total, TotalSuffix, AverageLabel, AmbiguousTotal]
            .into_iter()
            .flat_map(WordList::words)
        {
            assert!(TotalLabel::of(word).is_some(), "{word}");
            assert!(TotalLabel::of(&word.to_uppercase()).is_some(), "{word}");
        }
    }
}
