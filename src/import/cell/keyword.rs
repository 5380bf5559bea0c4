//! Words that stand for a value, or for the lack of one, such as « vrai » and `N/A`.

use std::sync::LazyLock;

use super::{Cell, Missing};
use crate::language::lexicon::WordList;

/// If a word is in several lists, the first wins.
const LISTS: [(WordList, Cell); 7] = [
    (WordList::AlwaysMissing, Cell::Missing(Missing::Always)),
    (WordList::SpreadsheetError, Cell::Missing(Missing::Always)),
    (
        WordList::MissingUnlessCode,
        Cell::Missing(Missing::UnlessCode),
    ),
    (
        WordList::MissingUnlessText,
        Cell::Missing(Missing::UnlessText),
    ),
    (WordList::True, Cell::Boolean(true)),
    (WordList::False, Cell::Boolean(false)),
    (WordList::TraceAmount, Cell::Bound),
];
const LONGEST_KEYWORD: usize = 8;
const GROUPS: usize = 1024;

/// Millions of cells are looked up, and most fall in a group that is empty.
static KEYWORDS: LazyLock<Vec<Vec<(&str, Cell)>>> = LazyLock::new(|| {
    let mut groups = vec![Vec::new(); GROUPS];
    for (list, cell) in LISTS {
        for word in list.words() {
            groups[group_of(word)].push((*word, cell));
        }
    }
    groups
});

/// Only the case of ASCII letters is ignored.
#[inline]
pub fn read(text: &str) -> Option<&'static Cell> {
    if text.len() > LONGEST_KEYWORD {
        return None;
    }
    let mut group = KEYWORDS[group_of(text)].iter();
    let (_, cell) = group.find(|(word, _)| word.eq_ignore_ascii_case(text))?;
    Some(cell)
}

#[inline]
fn group_of(text: &str) -> usize {
    // These bits of a letter are the same in both cases.
    let letter = |byte: Option<&u8>| usize::from(byte.map_or(0, |byte| byte % 32));
    let bytes = text.as_bytes();
    (letter(bytes.first()) * 32 + letter(bytes.last()) + text.len()) % GROUPS
}
