//! Small operations on text that never split a character.

use std::borrow::Cow;
use std::ops::Range;

use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const DIGEST_DIGITS: usize = 32;
const MARKDOWN_SYMBOLS: &str = r"\`*_[]<>|#&";

/// At most `max_bytes` of the text, with an ellipsis if that is not all of it.
pub fn clip(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes {
        return text.into();
    }
    let kept = &text[..text.floor_char_boundary(max_bytes)];
    format!("{}…", kept.trim_end()).into()
}

/// The text with each run of white space turned into one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Stands for a text, as 32 hexadecimal digits.
pub fn digest(text: &str) -> String {
    let mut digits = format!("{:x}", Sha256::digest(text));
    digits.truncate(DIGEST_DIGITS);
    digits
}

/// Text that Markdown will show as it is, on one line.
pub fn escaped_for_markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        if MARKDOWN_SYMBOLS.contains(letter) {
            escaped.push('\\');
        }
        escaped.push(if letter == '\n' { ' ' } else { letter });
    }
    escaped
}

/// `InvoiceLine` becomes `Invoice Line`.
pub fn split_camel_case(name: &str) -> String {
    let mut text = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && text.ends_with(char::is_lowercase) {
            text.push(' ');
        }
        text.push(letter);
    }
    text
}

/// A run of letters and digits.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub range: Range<usize>,
    /// In lower case and without accents.
    pub folded: String,
    pub is_capitalised: bool,
}

impl Word {
    fn push(&mut self, letter: char) {
        self.range.end += letter.len_utf8();
        if letter.is_ascii() {
            self.folded.push(letter.to_ascii_lowercase());
            return;
        }
        // Decomposing a letter separates it from its accents.
        for part in letter.nfkd() {
            if !is_combining_mark(part) {
                self.folded.extend(part.to_lowercase());
            }
        }
    }
}

pub fn words(text: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    for (offset, letter) in text.char_indices() {
        let is_accent = !letter.is_ascii() && is_combining_mark(letter);
        if !letter.is_alphanumeric() && !is_accent {
            continue;
        }
        match words.last_mut() {
            Some(word) if word.range.end == offset => word.push(letter),
            _ => {
                let mut word = Word {
                    range: offset..offset,
                    folded: String::new(),
                    is_capitalised: letter.is_uppercase(),
                };
                word.push(letter);
                words.push(word);
            }
        }
    }
    words
}

/// The words of a text, in lower case and without accents.
pub fn folded_words(text: &str) -> Vec<String> {
    words(text).into_iter().map(|word| word.folded).collect()
}
