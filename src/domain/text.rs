//! Small operations on text that never split a character.

use std::borrow::Cow;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// At most `max_bytes` of the text, with an ellipsis if that is not all of it.
pub fn clip(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes {
        return text.into();
    }
    format!(
        "{}…",
        text[..text.floor_char_boundary(max_bytes)].trim_end()
    )
    .into()
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Text that Markdown will show as it is, on one line.
pub fn escaped_for_markdown(text: &str) -> String {
    let escape = |letter: char| {
        "\\`*_[]<>|#&"
            .contains(letter)
            .then_some('\\')
            .into_iter()
            .chain([if letter == '\n' { ' ' } else { letter }])
    };
    text.chars().flat_map(escape).collect()
}

/// A run of letters and digits.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub range: Range<usize>,
    /// In lower case and without accents.
    pub folded: String,
    pub is_capitalised: bool,
}

pub fn words(text: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    for (start, letter) in text
        .char_indices()
        .filter(|&(_, letter)| letter.is_alphanumeric() || is_combining_mark(letter))
    {
        if words.last().is_none_or(|word| word.range.end != start) {
            words.push(Word {
                range: start..start,
                folded: String::new(),
                is_capitalised: letter.is_uppercase(),
            });
        }
        if let Some(word) = words.last_mut() {
            word.range.end = start + letter.len_utf8();
            word.folded.extend(
                letter
                    .nfkd()
                    .filter(|&part| !is_combining_mark(part))
                    .flat_map(char::to_lowercase),
            );
        }
    }
    words
}

pub fn folded_words(text: &str) -> Vec<String> {
    words(text).into_iter().map(|word| word.folded).collect()
}

/// Whether `word` is in a list of words separated by spaces.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}
