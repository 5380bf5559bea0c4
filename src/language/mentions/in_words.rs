//! Finds the numbers that are written in words, such as « quarante-deux ».

use std::sync::LazyLock;

use text2num::{Language, text2digits};

use super::units::read_unit;
use super::{Mention, Mentioned, Number, Reading};
use crate::domain::text::{Word, words};
use crate::language::lexicon::WordList;

/// Smaller numbers are more often grammar than figures, as in « les deux ».
const SMALLEST_FIGURE: u64 = 11;
const MAX_WORDS_IN_NUMBER: usize = 12;

struct SpelledNumber {
    value: u64,
    word_count: usize,
}

pub fn find_numbers(text: &str) -> Vec<Mention> {
    let words = words(text);
    let mut found = Vec::new();
    let mut index = 0;
    while index < words.len() {
        let Some(number) = longest_number_at(text, &words, index) else {
            index += 1;
            continue;
        };
        let end = index + number.word_count;
        if number.value >= SMALLEST_FIGURE {
            found.push(mention(text, &words[index], &words[end - 1], number.value));
        }
        index = end;
    }
    found
}

fn longest_number_at(text: &str, words: &[Word], index: usize) -> Option<SpelledNumber> {
    let first = &words[index];
    // The « cent » of « 5 pour cent » is not a hundred.
    let follows_per = index > 0 && WordList::Per.contains(&words[index - 1].folded);
    if follows_per || WordList::VagueNumber.contains(&first.folded) {
        return None;
    }
    // Most words start no number, which spares trying the longer phrases.
    parse(&text[first.range.clone()])?;

    let candidates = words[index..].iter().take(MAX_WORDS_IN_NUMBER);
    for (offset, last) in candidates.enumerate().rev() {
        if WordList::And.contains(&last.folded) {
            continue;
        }
        if let Some(value) = parse(&text[first.range.start..last.range.end]) {
            let word_count = offset + 1;
            return Some(SpelledNumber { value, word_count });
        }
    }
    None
}

fn parse(phrase: &str) -> Option<u64> {
    static LANGUAGES: LazyLock<[Language; 2]> =
        LazyLock::new(|| [Language::french(), Language::english()]);
    let phrase = phrase.to_lowercase();
    LANGUAGES
        .iter()
        .find_map(|language| text2digits(&phrase, language).ok()?.parse().ok())
}

fn mention(text: &str, first: &Word, last: &Word, value: u64) -> Mention {
    let reading = Reading {
        value: value as f64,
        step: 1.0,
    };
    let number = Number {
        readings: vec![reading],
        scale: 1.0,
        is_grouped: false,
        digits: value.to_string(),
        unit: read_unit(&text[last.range.end..]),
    };
    Mention {
        range: first.range.start..last.range.end,
        value: Mentioned::Number(number),
    }
}
