//! Reads what follows a number: a scale such as « millions », and a unit.

use super::Reading;
use crate::domain::text::words;
use crate::language::lexicon::WordList;

pub const CURRENCY_SYMBOLS: [char; 4] = ['€', '$', '£', '¥'];
const OTHER_SYMBOLS: [char; 2] = ['%', '°'];
/// The ordinary, no-break and narrow no-break spaces.
const SPACES: [char; 3] = [' ', '\u{a0}', '\u{202f}'];
const MARKDOWN_EMPHASIS: [char; 2] = ['*', '_'];
/// Only this much of the text after a number is read for its unit.
const MAX_UNIT_BYTES: usize = 24;
const CJK_CHARACTER_BYTES: usize = '万'.len_utf8();
/// The Unicode blocks of ordinary Latin letters end here.
const END_OF_LATIN_LETTERS: char = '\u{250}';

const SCALES: [(WordList, f64); 6] = [
    (WordList::Thousand, 1e3),
    (WordList::TenThousand, 1e4),
    (WordList::Million, 1e6),
    (WordList::HundredMillion, 1e8),
    (WordList::Billion, 1e9),
    (WordList::Trillion, 1e12),
];
const UNIT_NAMES: [(WordList, &str); 3] = [
    (WordList::Percent, "%"),
    (WordList::Degree, "°"),
    (WordList::Euro, "€"),
];

/// A word that multiplies the number before it.
pub struct Scale {
    /// In bytes, with the space before it.
    pub length: usize,
    pub factor: f64,
}

impl Scale {
    /// Reads the scale at the start of the text that follows a number.
    pub fn read(after: &str, follows_currency: bool) -> Option<Self> {
        let rest = after.strip_prefix(SPACES).unwrap_or(after);
        let mut word_length = rest.len() - rest.trim_start_matches(is_latin_letter).len();
        if word_length == 0 {
            // Japanese writes a scale as one character, with no space after it.
            word_length = CJK_CHARACTER_BYTES;
        }
        let word = match rest.get(..word_length)? {
            // In "£1.2m" these are millions, and not metres.
            "m" if follows_currency => "M",
            word => word,
        };
        let (_, factor) = SCALES.into_iter().find(|(names, _)| names.contains(word))?;
        let length = after.len() - rest.len() + word_length;
        Some(Self { length, factor })
    }

    pub fn apply(&self, reading: Reading) -> Reading {
        Reading {
            value: reading.value * self.factor,
            step: reading.step * self.factor,
        }
    }
}

/// The unit at the start of the text that follows a number: a symbol, a folded word or nothing.
/// The names of common units are replaced by their symbols.
pub fn read_unit(after: &str) -> String {
    let after = after.trim_start_matches(|character| {
        SPACES.contains(&character) || MARKDOWN_EMPHASIS.contains(&character)
    });
    if starts_with_per_cent(after) {
        return "%".into();
    }
    if let Some(word) = leading_word(after) {
        return match UNIT_NAMES.iter().find(|(names, _)| names.contains(&word)) {
            Some(&(_, symbol)) => symbol.into(),
            None => word,
        };
    }
    match after.chars().next() {
        Some(symbol) if CURRENCY_SYMBOLS.contains(&symbol) || OTHER_SYMBOLS.contains(&symbol) => {
            symbol.into()
        }
        _ => String::new(),
    }
}

fn starts_with_per_cent(text: &str) -> bool {
    let prepositions = WordList::Per.words().iter();
    prepositions
        .filter_map(|per| text.strip_prefix(per))
        .any(|rest| rest.starts_with(" cent"))
}

/// The folded word at the very start of a text.
fn leading_word(text: &str) -> Option<String> {
    let start = &text[..text.floor_char_boundary(MAX_UNIT_BYTES)];
    let word = words(start)
        .into_iter()
        .find(|word| word.range.start == 0)?;
    Some(word.folded)
}

pub fn is_latin_letter(character: char) -> bool {
    character.is_alphabetic() && character < END_OF_LATIN_LETTERS
}
